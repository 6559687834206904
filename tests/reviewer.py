"""A stand-in for `codex exec` that replays an event stream, for tests of `agent:` that need no real client."""

import json
import os

from tests.project import Project

RULES = """
    checks: {review: {agent: codex}}
    gates: {code: {paths: ['**'], checks: [review]}}
"""
FINDING = {"file": "src/app.py", "line": 1, "text": "the limit is off by one"}


class Reviewer(Project):
    def __init__(self, folder, monkeypatch):
        super().__init__(folder)
        self.write("codex", f"#!/bin/sh\ncat > {folder}/brief; echo >> {folder}/runs; . {folder}/script\n")
        (self.path / "codex").chmod(0o755)
        self.write("runs", "")
        self.passes()
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def passes(self, first=":", criteria=0):
        self._answers({"verdict": "pass", "criteria": ["met"] * criteria, "findings": []}, first)

    def fails(self, finding=FINDING):
        self._answers({"verdict": "fail", "criteria": [], "findings": [finding]}, ":")

    def _answers(self, answer, first):
        items = [{"type": "command_execution", "exit_code": 0}, {"type": "agent_message", "text": json.dumps(answer)}]
        events = [*({"type": "item.completed", "item": item} for item in items), {"type": "turn.completed"}]
        self.write("events", "\n".join(map(json.dumps, events)))
        self.write("script", f"{first}\ncat {self.path}/events\n")

    @property
    def brief(self):
        return self.read("brief")

    @property
    def runs(self):
        return len(self.read("runs"))

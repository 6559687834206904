"""An agent whose events reach the real hook's code in this process, and whose commands really run."""

import json
import os

import pytest
from click.testing import CliRunner

from agentgate_hooks.cli import undo as undo_command
from agentgate_hooks.harness import adapters, dispatch
from agentgate_hooks.harness.context import Clock
from agentgate_hooks.messages import Problem
from tests.project import Ran


class Session:
    def __init__(self, project, name="s", results=True):
        self.project, self.name, self.results = project, name, results
        self.told = []

    def send(self, event, **fields):
        payload = {"session_id": self.name, "cwd": str(self.project.path), "hook_event_name": event, **fields}
        adapter = adapters.load("claude")
        reply = dispatch.handle(adapter.read(payload, "claude", ""), adapter, Clock())
        self.told += [line for line in reply.advice if "undo" in line]
        return reply

    def prompt(self):
        self.send("UserPromptSubmit", prompt="Go on.")

    def call(self, tool, arguments, act):
        """Make a call between its events, and return its refusal, if any."""
        if refusal := self.send("PreToolUse", tool_name=tool, tool_input=arguments).refusal:
            return refusal
        act()
        if self.results:
            self.send("PostToolUse", tool_name=tool, tool_input=arguments, tool_response={})
        return None

    def shell(self, line):
        return self.call("Bash", {"command": line}, lambda: self.project.attempt(line))

    def script(self, line):
        """Run a line where the guard cannot see it."""
        assert not self.call("Bash", {"command": "make tidy"}, lambda: self.project.attempt(line))

    def write(self, name, content):
        arguments = {"file_path": str(self.project.path / name), "content": content}
        assert not self.call("Write", arguments, lambda: self.project.write(name, content))

    def undo(self, *arguments):
        os.chdir(self.project.path)  # the fixture `home` goes back
        result = CliRunner().invoke(undo_command.command, arguments, standalone_mode=False)
        if isinstance(result.exception, Problem):
            return Ran(result.exception.code, "", str(result.exception))
        if result.exception:
            raise result.exception
        return Ran(result.return_value, result.stdout, result.stderr)

    def listed(self):
        return [(it["tool"], it["changes"]) for it in json.loads(self.undo("--list", "--json").out)["checkpoints"]]


@pytest.fixture
def session_in(monkeypatch):
    monkeypatch.setenv("AGENTGATE_DEBUG", "1")
    return Session


@pytest.fixture
def agent(repo, session_in):
    return session_in(repo)

"""One run of an agent client as a check's reviewer: how it is started, and the verdict that its events give."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping, Sequence

from agentgate_hooks import harness_specs, state
from agentgate_hooks.checks import brief, clients, environment, reviews, verdict
from agentgate_hooks.checks.results import RunMethod

_MAX_EVENT, _MAX_ERROR = 64 * 2**20, 300
_OUTER_SESSION = (
    *(name for spec in harness_specs.HARNESSES for name in spec.shell_variables),
    *harness_specs.PROJECT_VARIABLES,
    *("CLAUDECODE", "COPILOT_ALLOW_ALL", "AGENTGATE_VERDICT"),
)
"""These would make the reviewer part of the agent's session that asked for it, or give it that one's permissions."""


class AgentRun:
    def __init__(self, way: RunMethod) -> None:
        self.way, self.client = way, clients.BY_NAME[way.checker]()
        self._unfinished_line, self._stderr = bytearray(), bytearray()

    def argv(self, folder: str) -> list[str]:
        """Return the command line. `folder` is outside the project, and lasts as long as the run."""
        model = ["--model", self.way.model] if self.way.model else []
        return [self.client.program, *self.client.arguments(folder, json.dumps(brief.SCHEMA)), *model]

    def prompt(self, text: str) -> str:
        return f"{text}\n{brief.AS_JSON}\n" if self.client.takes_schema else text

    def variables(self, inherited: Mapping[str, str], root: str) -> dict[str, str]:
        kept = {name: value for name, value in inherited.items() if name not in _OUTER_SESSION}
        return {**kept, **self.client.variables, environment.REVIEWER_VARIABLE: "1", "PWD": root}

    def read_stdout(self, data: bytes) -> None:
        self._unfinished_line += data
        if b"\n" in data:
            *lines, self._unfinished_line = self._unfinished_line.split(b"\n")
            for line in lines:
                self._read_event(line)
        del self._unfinished_line[_MAX_EVENT:]

    def read_stderr(self, data: bytes) -> None:
        self._stderr += data
        del self._stderr[: -4 * _MAX_ERROR]

    def _read_event(self, line: bytes | bytearray) -> None:
        try:
            self.client.read(json.loads(line))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return  # not an event that we know; a pass needs the ones that we do

    def weigh(self, status: int, criteria: Sequence[str]) -> verdict.Verdict:
        """Return the verdict of a client that has ended."""
        self._read_event(self._unfinished_line)
        client = self.client
        if status or not client.finished:
            why = client.error or self._stderr.decode(errors="replace") or f"exit status {status}"
            why = " ".join(re.sub(r"\x1b\[[0-9;]*m", "", str(why)).split())
            why = why[:_MAX_ERROR] if client.error else why[-_MAX_ERROR:]
            return verdict.unchecked(f"{client.program} did not finish its review: {why}", verdict.OUTAGE)
        return reviews.require_tool_call(reviews.read(str(client.answer), criteria), client.looked)

    def report_cost(self, path: str | None) -> None:
        """Write the file from which an item's budget is counted."""
        if path and self.client.cost is not None:
            usage = {"model": self.way.model or self.way.checker, "cost": self.client.cost}
            state.write(path, json.dumps(usage).encode())


def obstacle() -> verdict.Verdict | None:
    """Return the outcome where a client must not be started, or could only wait for a network that it lacks."""
    if os.environ.get(environment.REVIEWER_VARIABLE):
        return verdict.unchecked("a reviewer cannot start another reviewer", verdict.NOT_STARTED)
    if os.environ.get("CODEX_SANDBOX_NETWORK_DISABLED"):
        return verdict.unchecked("this shell's sandbox has no network, so no model can be reached", verdict.OUTAGE)
    return None

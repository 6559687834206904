"""All that one job decided."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from agentgate_hooks import messages, record
from agentgate_hooks.ci.pull_request import PullResult, PullState
from agentgate_hooks.gates import formatting
from agentgate_hooks.gates.values import GateResult


class Row(NamedTuple):
    label: str
    """The gate's name, and its pull request if the job was not started for that one."""
    gate: GateResult
    state: PullState


class Outcome(NamedTuple):
    results: Sequence[PullResult] = ()
    advice: Sequence[str] = ()
    problems: Sequence[messages.Problem] = ()
    """What kept the run from deciding. With any, nothing passes."""

    @property
    def ok(self) -> bool:
        return not self.problems and all(result.report.ok for result in self.results)

    @property
    def exit_code(self) -> int:
        return max(map(_exit_code, self.problems), default=messages.PASS if self.ok else messages.FAIL)

    @property
    def rows(self) -> list[Row]:
        """A row for each gate, the shut ones first."""
        return sorted(self._rows(), key=lambda row: not row.gate.blocks)

    def _rows(self) -> Iterator[Row]:
        for state, report in self.results:
            pull = state.target.pull
            suffix = f" (#{pull.number})" if pull and state.target.is_secondary else ""
            yield from (Row(gate.name + suffix, gate, state) for gate in report.gates)

    @property
    def headline(self) -> str:
        rows = self.rows
        closed = sum(row.gate.blocks for row in rows)
        if self.problems:
            return "The gates could not be judged"
        if closed:
            return f"{closed} of {messages.count(len(rows), 'gate')} shut"
        if not rows:
            return formatting.nothing_enforced(self.results[0].report) if self.results else "Nothing to enforce here."
        unverified = "" if all(result.report.verified for result in self.results) else ", unverified"
        return f"{messages.count(len(rows), 'gate')} open{unverified}"

    def to_json(self) -> dict[str, Any]:
        """Return the outcome as `verify --json` gives it, with each gate's pull request."""
        gates = [
            {**gate.to_json(), "pull_request": state.target.pull and state.target.pull.number}
            for _, gate, state in self._rows()
        ]
        verified = bool(self.results) and all(result.report.verified for result in self.results)
        errors = {"error": self.problems[0].headline, "facts": self.problems[0].facts} if self.problems else {}
        return {"ok": self.ok, "gates": gates, "advice": list(self.advice), "verified": verified, **errors}


def _exit_code(problem: messages.Problem) -> int:
    return problem.code if problem.code == messages.USAGE or isinstance(problem, record.Unwritable) else messages.FAIL

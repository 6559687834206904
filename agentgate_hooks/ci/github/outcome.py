"""All that one run decided."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from agentgate_hooks import messages, record
from agentgate_hooks.ci.github.hearing import Hearing
from agentgate_hooks.gates import formatting
from agentgate_hooks.gates.values import GateResult, Report


class Ruling(NamedTuple):
    hearing: Hearing
    report: Report


class Row(NamedTuple):
    label: str
    """The gate's name, and its pull request where that is not the event's own."""
    gate: GateResult
    hearing: Hearing


class Outcome(NamedTuple):
    rulings: Sequence[Ruling] = ()
    advice: Sequence[str] = ()
    problems: Sequence[messages.Problem] = ()
    """What kept the run from deciding. With any, nothing passes."""

    @property
    def ok(self) -> bool:
        return not self.problems and all(ruling.report.ok for ruling in self.rulings)

    @property
    def exit_code(self) -> int:
        return max(map(_code, self.problems), default=messages.PASS if self.ok else messages.FAIL)

    @property
    def rows(self) -> list[Row]:
        """Shut gates first."""
        return sorted(self._rows(), key=lambda row: not row.gate.blocks)

    def _rows(self) -> Iterator[Row]:
        for hearing, report in self.rulings:
            pull = None if hearing.event.pull else hearing.case.pull
            yield from (Row(gate.name + (f" (#{pull.number})" if pull else ""), gate, hearing) for gate in report.gates)

    @property
    def headline(self) -> str:
        rows = self.rows
        shut = sum(row.gate.blocks for row in rows)
        if self.problems:
            return "The gates could not be judged"
        if shut:
            return f"{shut} of {messages.count(len(rows), 'gate')} shut"
        if not rows:
            return formatting.nothing_enforced(self.rulings[0].report) if self.rulings else "Nothing to enforce here."
        unverified = "" if all(ruling.report.verified for ruling in self.rulings) else ", unverified"
        return f"{messages.count(len(rows), 'gate')} open{unverified}"

    def to_json(self) -> dict[str, Any]:
        """As `verify --json` gives it, with each gate's pull request."""
        gates = [
            {**gate.to_json(), "pull_request": hearing.case.pull and hearing.case.pull.number}
            for _, gate, hearing in self._rows()
        ]
        verified = bool(self.rulings) and all(ruling.report.verified for ruling in self.rulings)
        errors = {"error": self.problems[0].headline, "facts": self.problems[0].facts} if self.problems else {}
        return {"ok": self.ok, "gates": gates, "advice": list(self.advice), "verified": verified, **errors}


def _code(problem: messages.Problem) -> int:
    return problem.code if problem.code == messages.USAGE or isinstance(problem, record.Unwritable) else messages.FAIL

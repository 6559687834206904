"""The annotations that GitHub shows beside the changed files."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import NamedTuple

from agentgate_hooks import messages
from agentgate_hooks.ci import next_steps, weakened_tests
from agentgate_hooks.ci.outcome import Outcome, Row
from agentgate_hooks.gates import values

LEVELS = ERROR, WARNING, NOTICE = "error", "warning", "notice"
_MAX_MESSAGE = 2000


class Annotation(NamedTuple):
    level: str
    title: str
    message: str
    path: str = ""
    line: int | None = None


def collect(outcome: Outcome) -> list[Annotation]:
    """Return the annotations with the gates taking turns, so that each is among the few that GitHub shows."""
    found = []
    for problem in outcome.problems:
        lines = [problem.headline, *(f"  {fact}" for fact in problem.facts), *problem.next_step.splitlines()]
        found.append(Annotation(ERROR, "agentgate", "\n".join(map(messages.printable, lines))))
    found += filter(None, chain.from_iterable(zip_longest(*map(_of_gate, outcome.rows))))
    if any(report.has_policy and not report.verified for _, report in outcome.results):
        message = "The base has no policy yet, so the change was judged by its own."
        found.append(Annotation(WARNING, "agentgate: unverified", message))
    texts = {message: next_steps.portable(message)[:_MAX_MESSAGE] for message in {one.message for one in found}}
    return [one._replace(message=texts[one.message]) for one in dict.fromkeys(found)]


def _of_gate(row: Row) -> Iterator[Annotation]:
    gate, title = row.gate, f"agentgate: {row.label}"
    if gate.blocks:
        for found in weakened_tests.of_gate(gate, row.state):
            yield from _of_weakened(found, title)
        message = "\n".join([gate.reason[: _MAX_MESSAGE // 2], *next_steps.to_open(gate, row.state)])
        # A check that fails is about the whole tree, and a note on every changed file would bury the diff.
        at_fault = () if gate.status == values.WEAKENED else gate.at_fault  # there, they are names of tests
        paths = at_fault or (gate.files if gate.approval.status != values.OPEN else ())
        yield from (Annotation(ERROR, f"{title} ({gate.status})", message, path) for path in paths or [""])
    for check in gate.checks:
        if check.how in (values.WAIVED, values.STOOD_IN) or values.OVERRULED in check.flags:
            yield Annotation(WARNING, title, check.finding.reason)
        level = NOTICE if check.finding.status == values.OPEN else ERROR
        for file, line, text in check.verdict.findings if check.verdict else ():
            yield Annotation(level, f"agentgate: {check.name}", text, file, line)
        for path in check.verdict.allowed if check.verdict else ():
            yield Annotation(NOTICE, title, f"The check {check.name} changed this file, as `may_change` allows.", path)


def _of_weakened(found: weakened_tests.Weakened, title: str) -> Iterator[Annotation]:
    room, comparison = _MAX_MESSAGE // 2 - 100, found.comparison
    if comparison.output:
        path = found.tests[0].path if found.tests else ""
        yield Annotation(ERROR, f"{title}: {comparison.weakened}", comparison.output, path)
    for test in found.tests:
        now = "It is gone now." if test.new is None else f"Now:\n{test.new[:room]}"
        yield Annotation(WARNING, f"{title}: {test.name}", f"Before:\n{test.old[:room]}\n\n{now}", test.path)

"""Print a gate evaluation."""

from __future__ import annotations

from collections.abc import Sequence

from agentgate_hooks import messages
from agentgate_hooks.cli import output
from agentgate_hooks.gates import formatting
from agentgate_hooks.gates.values import OPEN, Report

_MAX_ADVICE = 40


def show(reports: Sequence[Report], what: str, *, err: bool = False) -> int:
    """Print the open gates, then the refusal or the advice. Return the exit code."""
    gates = [gate for report in reports for gate in report.gates]
    for line in dict.fromkeys(formatting.summary(gate) for gate in gates if gate.status == OPEN):
        output.say(line, lead="open ", colour="green", err=err)
    problem = formatting.refusal(gates, what)
    if problem:
        # A refusal ends with its next step, so advice joins the facts.
        problem.facts += dict.fromkeys(line for report in reports for line in report.advice)
        output.refuse(problem)
        return problem.code
    idle = [formatting.nothing_enforced(report) for report in reports]
    if idle and all(idle):
        output.say(idle[0], err=err)
    lines = dict.fromkeys(line for report in reports for line in formatting.advice(report))
    output.advise(messages.truncate(list(lines), _MAX_ADVICE))
    return messages.PASS

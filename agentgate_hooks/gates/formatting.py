"""Put a report into words: its refusal and its advice."""

from __future__ import annotations

from collections.abc import Sequence

from agentgate_hooks import messages
from agentgate_hooks.checks import reporting
from agentgate_hooks.gates.values import FAILED, MERGE, OPEN, GateResult, Report


def summary(gate: GateResult) -> str:
    flags = [flag for flag in gate.flags if flag not in gate.reason]
    return f"{gate.name}: {gate.reason}" + "".join(f" ({flag})" for flag in flags)


def refusal(gates: Sequence[GateResult], what: str) -> messages.Problem | None:
    """Return the error for the gates that block, if any. `what` is its headline: `The commit is refused`."""
    if not (closed := [gate for gate in gates if gate.blocks]):
        return None
    facts = [
        line
        for gate in closed
        for line in (
            f"{summary(gate)} [{gate.status}]",
            *(f"  {detail}" for detail in _details(gate)),
        )
    ]
    steps = dict.fromkeys(line for gate in closed for line in gate.next_step.split("\n"))
    names = ", ".join(gate.name for gate in closed)
    headline = f"{what}: the gate {names} is shut." if len(closed) == 1 else f"{what}: the gates {names} are shut."
    return messages.Problem(headline, facts, "\n".join(steps), messages.FAIL)


def _details(gate: GateResult) -> list[str]:
    """Return what the gate's reviewer found, the tests that failed, or else the files concerned."""
    said = [line for one in gate.checks if one.fail_stands and one.verdict for line in reporting.details(one.verdict)]
    runs = [one.verdict.tests for one in gate.checks if one.finding.status == FAILED and one.verdict]
    said += messages.truncate([name for run in runs if run for name in run.failures], 10)
    files = [path for path in messages.truncate(gate.at_fault or gate.files, 10) if path not in gate.reason]
    return messages.truncate(said) or files


def advice(report: Report) -> list[str]:
    """Return the report's advice, with a line for each shut gate that is not enforced yet."""
    return [*report.advice, *(ahead(gate) for gate in report.gates if gate.status != OPEN and not gate.enforced)]


def ahead(gate: GateResult, *, on_base: bool = False) -> str:
    """Return a line that warns of a shut gate which will stop the work later. Work on the base is never merged."""
    if gate.rule.inputs:
        moment = "its command"
    elif gate.rule.deny or (on_base and gate.rule.at == MERGE):
        moment = "the push"
    else:
        moment = f"the {gate.rule.at}"
    return f"The gate {gate.name} will stop {moment}: {gate.reason.rstrip('.')}. {gate.next_step.splitlines()[0]}"


def nothing_enforced(report: Report) -> str:
    """Return a line that says why no gate was enforced, or "" if one was."""
    if any(gate.enforced for gate in report.gates):
        return ""
    if report.gates:
        return "Nothing to enforce yet: no gate holds at this point."
    if not report.has_policy:
        return f"Nothing to enforce: there is no policy. To write one: {messages.command('init')}"
    return f"Nothing to enforce: no gate applies to this change{f' against {report.base}' if report.base else ''}."

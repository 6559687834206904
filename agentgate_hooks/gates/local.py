"""A judgement on this machine: recorded, and its approvals handed on."""

from __future__ import annotations

import time

from agentgate_hooks import record, state
from agentgate_hooks.approvals import handon, statement
from agentgate_hooks.gates import answers, gathering, judging, values
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.gates.values import OPEN, GateResult, Report, Scope, Supplied
from agentgate_hooks.git.repo import Repo


def look(repo: Repo, project: state.State, scope: Scope) -> tuple[Facts, Report]:
    """How the gates stand, for advice. Nothing is recorded, so nothing may be let through on it."""
    facts = gathering.gather(repo, project, scope)
    return facts, judging.judge(facts, Supplied(), time.time())


def evaluate(repo: Repo, project: state.State, scope: Scope, occasion: str, **context: object) -> Report:
    """Judge for an occasion such as `verify` or `commit`. Raises record.Unwritable: no record, no run."""
    facts, report = look(repo, project, scope)
    settle(project, facts, report, occasion, **context)
    return report


def settle(project: state.State, facts: Facts, report: Report, occasion: str, **context: object) -> None:
    """Record a report, and bring the hand-on lines up to date. `context` gives the entries more fields."""
    common = {"required": facts.rules.record.required, "tree_id": report.tree_id, "base": report.base, **context}
    for gate in report.gates:
        details = {"gate": gate.name, "id": gate.id, "reason": gate.reason, "holds": gate.holds, "flags": gate.flags}
        asked = f"{occasion}: {gate.name}"
        record.append(project, "gate", asked=asked, answer=gate.status, by=_who(gate), **details, **common)  # type: ignore[arg-type]
    if not report.gates:
        record.append(project, "gate", asked=occasion, answer="no gate applies", by=record.THE_POLICY, **common)  # type: ignore[arg-type]
    if not facts.scope.ci:
        hand_on(project, facts, report)


def _who(gate: GateResult) -> str:
    deciding = gate.approvals if gate.status == OPEN else gate.noes if gate.status == values.REJECTED else ()
    silence = gate.status == values.REJECTED and not gate.noes
    return ", ".join(answer.by for answer in deciding) or (record.NOBODY if silence else record.THE_POLICY)


def handed_on(gate: GateResult) -> str:
    """The one line that says who approved and when, or that it was automatic; empty if the approvals do not stand."""
    if gate.approval.status != OPEN or not gate.approvals:
        return ""
    return f"{gate.name} ({gate.id[:12]}) was {answers.line(gate.approvals)}"


def hand_on(project: state.State, facts: Facts, report: Report) -> None:
    judged = facts.scope.only or [values.POLICY_GATE, *(name for name, gate in facts.rules.gates.items() if gate.paths)]
    try:
        for name in judged:
            if not report.gate(name):  # its change has been merged, or taken back
                handon.drop(project, name)
        for gate in report.gates:
            if line := handed_on(gate):
                ends = [statement.moment(yes.expires) for yes in gate.approvals if yes.expires]
                handon.keep(project, gate.name, line, min(ends, default=time.time() + gate.rule.expires))
            else:
                handon.drop(project, gate.name)
    except OSError:
        pass  # it is a courtesy to the next agent, and no gate reads it

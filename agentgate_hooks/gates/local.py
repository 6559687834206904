"""Judge the gates on this machine, record the result, and note the approvals for the next agent."""

from __future__ import annotations

import time

from agentgate_hooks import record, state
from agentgate_hooks.approvals import approval_notice, statement
from agentgate_hooks.gates import answers, collect, values
from agentgate_hooks.gates.evaluate import judge
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.gates.values import OPEN, ExternalInputs, GateResult, Report, Scope
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.status import StatusScan


def preview(
    repo: Repo, project: state.State, scope: Scope, status_scan: StatusScan | None = None
) -> tuple[Facts, Report]:
    """Judge the gates for advice only. Nothing is recorded, so nothing may be let through on the result."""
    facts = collect.gather(repo, project, scope, status_scan)
    return facts, judge(facts, ExternalInputs(), time.time())


def evaluate(
    repo: Repo,
    project: state.State,
    scope: Scope,
    occasion: str,
    *,
    status_scan: StatusScan | None = None,
    **context: object,
) -> Report:
    """Judge for an occasion such as `verify` or `commit`. Raises record.Unwritable if it cannot be recorded."""
    facts, report = preview(repo, project, scope, status_scan)
    record_report(project, facts, report, occasion, **context)
    return report


def record_report(project: state.State, facts: Facts, report: Report, occasion: str, **context: object) -> None:
    """Record a report, and bring the approval notices up to date."""
    record_gates(project, facts, report, occasion, **context)
    if not facts.scope.ci:
        update_notices(project, facts, report)


def record_gates(project: state.State, facts: Facts, report: Report, occasion: str, **context: object) -> None:
    """Add an entry to the record for each gate of a report. `context` gives the entries more fields."""
    common = {"required": facts.rules.record.required, "tree_id": report.tree_id, "base": report.base, **context}
    for gate in report.gates:
        details = {"gate": gate.name, "id": gate.id, "reason": gate.reason, "holds": gate.enforced, "flags": gate.flags}
        asked = f"{occasion}: {gate.name}"
        record.append(project, "gate", asked=asked, answer=gate.status, by=_who(gate), **details, **common)  # type: ignore[arg-type]
    if not report.gates:
        record.append(project, "gate", asked=occasion, answer="no gate applies", by=record.THE_POLICY, **common)  # type: ignore[arg-type]


def _who(gate: GateResult) -> str:
    deciding = gate.approvals if gate.status == OPEN else gate.rejections if gate.status == values.REJECTED else ()
    silence = gate.status == values.REJECTED and not gate.rejections
    return ", ".join(answer.by for answer in deciding) or (record.NOBODY if silence else record.THE_POLICY)


def approval_line(gate: GateResult) -> str:
    """Return the line that says who approved a gate and when, or "" if it lacks approvals."""
    if gate.approval.status != OPEN or not gate.approvals:
        return ""
    return f"{gate.name} ({gate.id[:12]}) was {answers.line(gate.approvals)}"


def update_notices(project: state.State, facts: Facts, report: Report) -> None:
    judged = facts.scope.only or [
        values.POLICY_GATE,
        values.TESTS_GATE,
        *(name for name, gate in facts.rules.gates.items() if gate.paths),
    ]
    try:
        for name in judged:
            if not report.gate(name):  # its change has been merged, or taken back
                approval_notice.drop(project, name)
        for gate in report.gates:
            if line := approval_line(gate):
                ends = [statement.parse_time(yes.expires) for yes in gate.approvals if yes.expires]
                approval_notice.keep(project, gate.name, line, min(ends, default=time.time() + gate.rule.expires))
            else:
                approval_notice.drop(project, gate.name)
    except OSError:
        pass  # it is a courtesy to the next agent, and no gate reads it

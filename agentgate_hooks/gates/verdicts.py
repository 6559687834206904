"""Whether a gate's checks have passed on this tree, in the way that the policy declares."""

from __future__ import annotations

from collections.abc import Sequence

from agentgate_hooks import messages
from agentgate_hooks.approvals import signers, statement
from agentgate_hooks.checks import results
from agentgate_hooks.checks.results import Result
from agentgate_hooks.checks.verdict import PASS
from agentgate_hooks.gates import values, waivers
from agentgate_hooks.gates.evidence_files import EvidenceFile
from agentgate_hooks.gates.facts import Facts, GateTarget
from agentgate_hooks.gates.values import (
    FAILED,
    INVALID,
    MISSING,
    OPEN,
    STALE,
    Answer,
    CheckResult,
    ExternalInputs,
    Finding,
)
from agentgate_hooks.policy import Check


def judge(
    subject: GateTarget, facts: Facts, supplied: ExternalInputs, approvals: Sequence[Answer]
) -> list[CheckResult]:
    """In the gate's order. Those after the first that does not pass are marked as not reached."""
    found: list[CheckResult] = []
    for name in subject.gate.checks:
        check = facts.rules.checks[name]
        result = _by_verdict(check, subject, facts, supplied)
        if result.finding.status != OPEN:
            result = _waived(result, check, facts) or _stood_in(result, supplied, approvals) or result
        found.append(result._replace(reached=all(earlier.finding.status == OPEN for earlier in found)))
    return found


def _by_verdict(check: Check, subject: GateTarget, facts: Facts, supplied: ExternalInputs) -> CheckResult:
    known, tree_id, step = facts.checks[check.name], facts.change.tree_id, _next_step(check, facts)
    files = [one for one in facts.evidence.held if one.statement[:3] == (statement.VERDICT, check.name, tree_id)]
    signed = [_signed(one, subject, facts) for one in files]
    ran = [result for result in supplied.results if (result.name, result.tree_id) == (check.name, tree_id)]
    offers = [_offer(ran[-1], values.SUPPLIED)] if ran else [one for one in signed if one.verdict]
    if known.recorded and not ran:
        offers.append(_offer(known.recorded, values.RECORDED))
    if offers:
        return _weighed(max(offers, key=_lateness), check, known.criteria, step)
    if signed:
        return signed[0]._replace(finding=signed[0].finding._replace(next_step=step))
    if known.stale is not None:
        return CheckResult(
            check.name, Finding(STALE, f"the work has changed since {check.name} ran", known.stale, step)
        )
    return CheckResult(check.name, Finding(MISSING, f"the check {check.name} has not run on this work", (), step))


def _offer(verdict: Result, how: str, by: str = "") -> CheckResult:
    finding = Finding(OPEN, f"{verdict.name} passed")
    return CheckResult(verdict.name, finding, how, by or results.checker_name(verdict.name, verdict.way), verdict)


def _lateness(offer: CheckResult) -> tuple[str, bool]:
    """The latest counts; within one second, or where a time was lost, the one that does not pass."""
    assert offer.verdict
    return offer.verdict.time or "~", offer.verdict.outcome != PASS


def _signed(one: EvidenceFile, subject: GateTarget, facts: Facts) -> CheckResult:
    def refused(fault: str, flags: tuple[str, ...] = ()) -> CheckResult:
        finding = Finding(INVALID, f"{one.path} counts for nothing: {fault}", [one.path])
        return CheckResult(one.statement.name, finding, flags=flags)

    agent = signers.owner(facts.rules.agents, one.signed.signature.key)
    if one.fault or not agent:
        return refused(one.fault or "a verdict must be signed by a key listed under `agents`")
    try:
        verdict = Result.from_json(one.statement.details)
    except (KeyError, TypeError):
        return refused("it holds no check's result")
    if (verdict.name, verdict.tree_id, verdict.outcome) != (
        one.statement.name,
        one.statement.hash,
        one.statement.answer,
    ):
        return refused("it contradicts itself")
    own = (values.SELF_APPROVED,) if signers.took_part(agent, subject.authors) else ()
    if own and subject.gate.independent and verdict.outcome == PASS:
        return refused(f"{subject.gate.name} needs an independent checker, and {agent.name} is an author", own)
    return _offer(verdict, values.SIGNED, agent.name)._replace(flags=own)


def _weighed(offer: CheckResult, check: Check, criteria: Sequence[str], step: str) -> CheckResult:
    assert offer.verdict
    if not (objection := results.objection(offer.verdict, check, criteria)):
        return offer
    status, step = (INVALID, step) if offer.verdict.outcome == PASS else (FAILED, f"Put that right. {step}")
    files = [change.path for change in offer.verdict.changed]
    return offer._replace(finding=Finding(status, f"the check {check.name}: {objection}", files, step))


def _waived(result: CheckResult, check: Check, facts: Facts) -> CheckResult | None:
    if not check.waivable or (reason := facts.checks[check.name].waiver) is None:
        return None
    if not reason:
        step = f"Give the reason: {waivers.MARK}: {check.name} REASON"
        return result._replace(finding=Finding(INVALID, f"the waiver of {check.name} gives no reason", (), step))
    finding = Finding(OPEN, f"{check.name} was waived: {reason}")
    return result._replace(finding=finding, how=values.WAIVED, by="", waiver=reason, flags=(values.WAIVED,))


def _stood_in(result: CheckResult, supplied: ExternalInputs, approvals: Sequence[Answer]) -> CheckResult | None:
    """Only for a check that gave no verdict: an approval never overrules one."""
    people = " and ".join(yes.by for yes in approvals if yes.how != values.AUTOMATIC)
    if result.name not in supplied.cannot_run or result.verdict or not people:
        return None
    finding = Finding(OPEN, f"{result.name} could not run here, and the approval of {people} stands in for it")
    return result._replace(finding=finding, how=values.STOOD_IN, by=people, flags=(values.STOOD_IN,))


def _next_step(check: Check, facts: Facts) -> str:
    if check.run:
        step = f"run: {messages.command('check', check.name)}"
    elif check.subagent:
        step = f"have the subagent `{check.subagent}` check the work."
    else:
        step = f"run its checker between `{messages.command('begin', check.name)}` and `end`."
    if facts.scope.head:
        return f"With just that commit in the working tree, {step}"
    if facts.scope.index_file:
        return f"With just what is staged in the working tree (git add -A, or git stash -u --keep-index), {step}"
    return step[0].upper() + step[1:]

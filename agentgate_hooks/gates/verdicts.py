"""Whether a gate's checks have passed on this tree, in the way that the policy declares."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agentgate_hooks import messages
from agentgate_hooks.approvals import signers, statement
from agentgate_hooks.checks import results
from agentgate_hooks.checks.results import Result, RunMethod
from agentgate_hooks.checks.verdict import FAIL, PASS, UNCHECKED
from agentgate_hooks.gates import values, waivers
from agentgate_hooks.gates.answers import Answers
from agentgate_hooks.gates.evidence_files import EvidenceFile
from agentgate_hooks.gates.facts import Facts, GateTarget
from agentgate_hooks.gates.values import (
    FAILED,
    INVALID,
    MISSING,
    OPEN,
    STALE,
    WEAKENED,
    Answer,
    CheckResult,
    ExternalInputs,
    Finding,
    GateResult,
)
from agentgate_hooks.policy import Check, methods


class BuiltInApprovals(NamedTuple):
    """Which of the built-in gates a person has said yes to, with the next step for each that lacks one."""

    policy: bool
    tests: bool
    policy_step: str
    tests_step: str
    overrulings: Mapping[str, Answers]
    """For each reviewer's check, the answers to the gate that overrules it."""


def judge(
    target: GateTarget, facts: Facts, inputs: ExternalInputs, approvals: Sequence[Answer], agreed: BuiltInApprovals
) -> list[CheckResult]:
    """Return each check's result in the gate's order. Those after the first that does not pass are not `reached`."""
    found: list[CheckResult] = []
    for name in target.gate.checks:
        check = facts.rules.checks[name]
        result = _by_verdict(check, target, facts, inputs, agreed)
        if result.finding.status == OPEN:
            result = _by_earlier_tests(result, facts, agreed)
        if result.finding.status != OPEN:
            excused = _dropped(result, facts, agreed) or _waived(result, check, facts)
            result = excused or _stood_in(result, inputs, approvals) or result
        # A question about the tests must not keep a later check from running: the person wants to see its result.
        reached = all(earlier.finding.status in (OPEN, WEAKENED) for earlier in found)
        found.append(result._replace(reached=reached, needs_run=result.needs_run and result.finding.status != OPEN))
    return found


def lacks_only_runs(gate: GateResult, facts: Facts) -> bool:
    """Return whether running test commands that have not failed on this content is all that a shut gate needs."""
    closed = [check for check in gate.checks if check.finding.status != OPEN]
    can_run = all(check.needs_run and RunMethod.of(facts.checks[check.name].to_run).is_test_command for check in closed)
    return bool(closed) and can_run and gate.approval.status == OPEN


def _by_verdict(
    check: Check, target: GateTarget, facts: Facts, inputs: ExternalInputs, agreed: BuiltInApprovals
) -> CheckResult:
    known, tree_id, step = facts.checks[check.name], facts.change.tree_id, _next_step(check.name, facts)
    files = [
        one for one in facts.evidence.signed_files if one.statement[:3] == (statement.VERDICT, check.name, tree_id)
    ]
    signed = [_signed(one, target, facts) for one in files]
    ran = [result for result in inputs.results if (result.name, result.tree_id) == (check.name, tree_id)]
    offers = [_offer(ran[-1], values.SUPPLIED)] if ran else [one for one in signed if one.verdict]
    if known.recorded and not ran:
        offers.append(_offer(known.recorded, values.RECORDED)._replace(flags=(values.FLAKY,) if known.flaky else ()))
    fails = [one for one in (*offers, *signed) if one.verdict and results.is_standing_fail(one.verdict, check)]
    if fails:
        return _failed_by_reviewer(max(fails, key=_lateness), agreed.overrulings[check.name], step)
    if offers:
        return _validated(max(offers, key=_lateness), check, facts, agreed)
    if signed:
        return signed[0]._replace(finding=signed[0].finding._replace(next_step=step), needs_run=True)
    if known.not_shown:
        finding = Finding(MISSING, f"{check.name} was shown only a part of this change", known.not_shown, step)
    elif known.stale is not None:
        finding = Finding(STALE, f"the work has changed since {check.name} ran", known.stale, step)
    else:
        finding = Finding(MISSING, f"the check {check.name} has not run on this work", (), step)
    return CheckResult(check.name, finding, needs_run=True)


def _failed_by_reviewer(offer: CheckResult, overruling: Answers, run_again: str) -> CheckResult:
    result, name = offer.verdict, offer.name
    assert result
    if overruling.finding.status == OPEN:
        people = " and ".join(yes.by for yes in overruling.approvals)
        finding = Finding(OPEN, f"{name} failed, and {people} overruled that")
        return offer._replace(finding=finding, flags=tuple(sorted({values.OVERRULED, *overruling.flags})))
    reason = f"the check {name}: its verdict is fail" + (f": {result.reason}" if result.reason else "")
    step = (
        f"Change the work: this fail stands while it stays as it is. {run_again}\n"
        f"Only a person can overrule the reviewer. {overruling.finding.next_step.splitlines()[0]}"
    )
    return offer._replace(finding=Finding(FAILED, reason, (), step), fail_stands=True)


def _offer(verdict: Result, how: str, by: str = "") -> CheckResult:
    finding = Finding(OPEN, f"{verdict.name} passed")
    return CheckResult(verdict.name, finding, how, by or results.checker_name(verdict.name, verdict.way), verdict)


def _lateness(offer: CheckResult) -> tuple[str, bool]:
    """Return a sort key: the later verdict wins, and on a tie the one that is not a pass."""
    assert offer.verdict
    return offer.verdict.time or "~", offer.verdict.outcome != PASS


def _signed(one: EvidenceFile, target: GateTarget, facts: Facts) -> CheckResult:
    def refused(error: str, flags: tuple[str, ...] = ()) -> CheckResult:
        finding = Finding(INVALID, f"{one.path} counts for nothing: {error}", [one.path])
        return CheckResult(one.statement.name, finding, flags=flags)

    agent = signers.owner(facts.rules.agents, one.signed.signature.key)
    if one.error or not agent:
        return refused(one.error or "a verdict must be signed by a key listed under `agents`")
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
    own = (values.SELF_APPROVED,) if signers.took_part(agent, target.authors) else ()
    if own and target.gate.independent and verdict.outcome == PASS:
        return refused(f"{target.gate.name} needs an independent checker, and {agent.name} is an author", own)
    return _offer(verdict, values.SIGNED, agent.name)._replace(flags=own)


def _validated(offer: CheckResult, check: Check, facts: Facts, agreed: BuiltInApprovals) -> CheckResult:
    result, known, step = offer.verdict, facts.checks[check.name], _next_step(check.name, facts)
    assert result
    if result.outcome == FAIL and result.sandboxed and result.way.is_test_command:
        finding = Finding(FAILED, f"{check.name} failed in an agent's sandbox", (), step)
        return offer._replace(finding=finding, needs_run=True)  # git's hooks try it outside
    objection = results.objection(result, check, known.criteria)
    if objection and not results.objection(result, known.to_run, known.edited_criteria):
        if not agreed.policy:
            reason = f"{check.name} passed as this change declares it, which counts once a person approves that"
            return offer._replace(finding=Finding(INVALID, reason, (), agreed.policy_step))
        objection = None
    if objection:
        files = [change.path for change in result.changed]
        status, step = (INVALID, step) if result.outcome == PASS else (FAILED, f"Put that right. {step}")
        if result.outcome == PASS and result.way.method.can_start and result.way != RunMethod.of(known.to_run):
            # A named check would go by the working tree's policy again, which may be behind the base's.
            step = _run_all_needed(facts)
        if result.outcome == PASS and result.needed:
            step = f"If that is part of the work, `git add` it; if not, remove it. {step}"
        finding = Finding(status, f"the check {check.name}: {objection}", files, step)
        return offer._replace(finding=finding, needs_run=result.outcome in (PASS, UNCHECKED))
    if lacking := known.lacking if offer.how == values.RECORDED else result.needed:
        reason = f"{check.name} passed only with files that it wrote itself, and this work lacks them"
        again = messages.command("check", check.name)
        step = f"Commit them, or ignore them if a build makes them.\nTo have them written again: {again}"
        return offer._replace(finding=Finding(INVALID, reason, lacking, step))
    return offer


def _by_earlier_tests(passed: CheckResult, facts: Facts, agreed: BuiltInApprovals) -> CheckResult:
    """Judge a pass again where test files changed: the base's tests must pass too, or a person must agree."""
    known, name = facts.checks[passed.name], passed.name
    is_replaced = agreed.policy and not RunMethod.of(known.to_run).is_test_command
    if not known.test_files or is_replaced:
        return passed
    assert passed.verdict
    earlier = passed.verdict.earlier
    if earlier is None or earlier.id != known.test_files_id:
        reason = f"test files changed, and the check {name} has not run their earlier versions on this work"
        files = [file.path for file in known.test_files]
        return passed._replace(finding=Finding(MISSING, reason, files, _run_all_needed(facts)), needs_run=True)
    if not earlier.weakened:
        return passed
    if agreed.tests:
        return passed._replace(flags=(*passed.flags, values.TESTS_CHANGED))
    step = "Put the tests back, unless they were meant to change."
    if not earlier.completed:
        step = f"Put that right, unless a person agrees to do without them. {_run_all_needed(facts)}"
    step = f"{step}\n{agreed.tests_step}"
    finding = Finding(WEAKENED, f"{name} passed, but {earlier.weakened}", earlier.tests, step)
    return passed._replace(finding=finding, needs_run=not earlier.completed)


def _dropped(result: CheckResult, facts: Facts, agreed: BuiltInApprovals) -> CheckResult | None:
    """Excuse a check that the approved policy no longer needs. Otherwise a broken check could never be removed."""
    if not (facts.checks[result.name].dropped and agreed.policy):
        return None
    finding = Finding(OPEN, f"{result.name} is no longer needed under the approved policy")
    return result._replace(finding=finding, how=values.WAIVED, by="", flags=(values.WAIVED,))


def _waived(result: CheckResult, check: Check, facts: Facts) -> CheckResult | None:
    if not check.waivable or (reason := facts.checks[check.name].waiver) is None:
        return None
    if not reason:
        step = f"Give the reason: {waivers.MARK}: {check.name} REASON"
        return result._replace(finding=Finding(INVALID, f"the waiver of {check.name} gives no reason", (), step))
    finding = Finding(OPEN, f"{check.name} was waived: {reason}")
    return result._replace(finding=finding, how=values.WAIVED, by="", waiver=reason, flags=(values.WAIVED,))


def _stood_in(result: CheckResult, inputs: ExternalInputs, approvals: Sequence[Answer]) -> CheckResult | None:
    """Let an approval replace a check that cannot run here. It never overrules a verdict."""
    people = " and ".join(yes.by for yes in approvals if yes.how != values.AUTOMATIC)
    if result.name not in inputs.cannot_run or result.verdict or not people:
        return None
    finding = Finding(OPEN, f"{result.name} could not run here, and the approval of {people} stands in for it")
    return result._replace(finding=finding, how=values.STOOD_IN, by=people, flags=(values.STOOD_IN,))


def _run_all_needed(facts: Facts) -> str:
    return f"Run: {messages.command('check', *facts.scope.arguments())}"


def _next_step(name: str, facts: Facts) -> str:
    check = facts.checks[name].to_run
    method = methods.of(check)
    if method.can_start:
        return f"Run: {messages.command('check', name, *facts.scope.arguments())}"
    step = method.manual_step.format(checker=methods.checker(check), begin=messages.command("begin", name)) + "."
    if facts.scope.head:
        return f"With just that commit in the working tree, {step}"
    if facts.scope.index_file:
        return f"With just what is staged in the working tree (git add -A, or git stash -u --keep-index), {step}"
    return step[0].upper() + step[1:]

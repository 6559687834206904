"""Take work through its gates: one check at a time, then the approvals, then the integration."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from agentgate_hooks import messages
from agentgate_hooks.checks import reporting, session, verdict
from agentgate_hooks.checks.results import Result
from agentgate_hooks.checks.running import Launch
from agentgate_hooks.gates import evaluate, formatting, local, run_checks
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.gates.values import (
    COMMIT,
    FAILED,
    INVALID,
    OPEN,
    OVERRULED,
    POLICY_GATE,
    WAIVED,
    WEAKENED,
    CheckResult,
    GateResult,
    Report,
    Scope,
)
from agentgate_hooks.items import approving, briefs, checker_files, integration, leftovers, model, steps, worktree
from agentgate_hooks.items.job import Job
from agentgate_hooks.policy import Check, methods

_MAX_RESTARTS = 3


def review(job: Job) -> None:
    """Judge the gates, and take the next step that they need."""
    facts, report = _preview(job)
    if not facts.change.files or report.tree_id == job.item.unbuilt:
        job.send_back([f"the builder changed nothing against {job.base.ref}"])
    elif report.tree_id == job.item.tampered:
        step = f"Undo it in {job.work.root}, or have the builder go on from it with fresh tries."
        job.hand_over("the work still holds what changed during a check, and no checker may pass its own edit", step)
    elif blocked := [gate for gate in report.gates if _is_blocked(facts, gate)]:
        _refuse(job, facts, report, blocked)
    elif approving.act_on_rejections(job, report.gates):
        return
    elif report.tree_id != job.item.tree:
        _start_review(job, report)
    elif weakened := _newly_weakened(job, report):
        _send_back_weakened(job, weakened)
    elif check := _next_check(job, facts, report):
        _check(job, facts, report, check)
    elif _is_approved(job, facts, report):
        integration.integrate(job, facts, report, _commit(job, report))


def _preview(job: Job) -> tuple[Facts, Report]:
    """Judge the gates, with the item's criteria added to those of each checker that gives a written verdict."""
    written = {name: it for name, it in job.rules.checks.items() if methods.of(it).can_start and not it.by_exit_code}
    planned = list(job.item.criteria or ())
    own = job.preview()[0].checks if planned and any(check.criteria for check in written.values()) else {}
    wanted = {name: [*(own[name].criteria if name in own else ()), *planned] for name in written if planned}
    return job.preview(Scope(criteria=wanted))


def _is_approved(job: Job, facts: Facts, report: Report) -> bool:
    # With nobody listed there may be nobody to wait for, so an edited checker ends the run before anyone is asked.
    if not facts.rules.people and not checker_files.are_untouched(job, facts, report):
        return False
    return approving.ensure_approved(job, facts, report.gates) and checker_files.are_untouched(job, facts, report)


def _is_blocked(facts: Facts, gate: GateResult) -> bool:
    target = facts.target(gate.name)
    return gate.name == evaluate.EVIDENCE_GATE or bool(target and target.blocker)


def _refuse(job: Job, facts: Facts, report: Report, gates: Sequence[GateResult]) -> None:
    local.record_report(job.project, facts, report._replace(gates=gates), "review", item=job.item.number)
    problem = formatting.refusal(gates, "")
    assert problem
    job.send_back([*problem.facts, *problem.next_step.splitlines()], gate=gates[0].name, id=gates[0].id)


def _start_review(job: Job, report: Report) -> None:
    item = job.item
    if _keeps_changing(job):
        return
    # Our own commits fire no hook, so apply the commit hook's rules here.
    if not any(gate.status != OPEN and gate.rule.at == COMMIT for gate in report.gates):
        _commit(job, report)
    if item.tree:
        job.say("the work has changed, so its checks start again")
    job.save_progress("review", "started", tree=report.tree_id, passed={}, restarts=item.restarts + bool(item.tree))


def _keeps_changing(job: Job) -> bool:
    """Return whether the review has started again too often. If so, the item goes to a person."""
    if job.item.restarts >= _MAX_RESTARTS:
        step = "Stop whatever writes there. If a check's `may_change` file differs on every run, ignore it in git."
        job.hand_over("the work keeps changing under review, so no verdict holds for it", step)
    return not job.item.is_active


def _newly_weakened(job: Job, report: Report) -> Result | None:
    """Return a pass that rests on weakened tests, if the builder has not been told of one yet."""
    if job.item.told_weakened:
        return None
    for check in (check for gate in report.gates for check in gate.checks):
        # A second run that could not be made is nothing that the builder can put right.
        if check.name in job.item.passed and check.finding.status == WEAKENED and not check.needs_run:
            return check.verdict
    return None


def _send_back_weakened(job: Job, result: Result) -> None:
    """Give the builder one more try, even if it has none left. After it, a person is asked."""
    assert result.earlier
    reason = f"{result.name} passed, but {result.earlier.weakened}"
    details = [*messages.truncate(result.earlier.tests), *result.earlier.output.splitlines()]
    step = "Put the tests back and make the code pass them. If they had to change, keep them: a person is then asked."
    granted = max(job.item.granted, job.item.tries + 1 - job.rules.items.tries)
    job.send_back([reason, step, *details], told_weakened=True, granted=granted)


def _commit(job: Job, report: Report) -> str:
    item = job.item  # a checker can read the log, so the message says nothing of tries
    whole = "" if item.title == item.text else f"{item.text}\n\n"
    message = f"{item.title}\n\n{whole}Agentgate-Item: {item.number}\n"
    return worktree.commit(job.work, job.project, item, report.tree_id, message)


def _next_check(job: Job, facts: Facts, report: Report) -> CheckResult | None:
    """Return the next check to run. A pass that no run saw does not count: the builder could have made it."""
    for check in (check for gate in report.gates for check in gate.checks):
        is_seen = check.name in job.item.passed
        if is_seen and _waits_for_a_person(check, report):
            continue
        must_be_seen = methods.of(facts.checks[check.name].to_run).can_start and OVERRULED not in check.flags
        if check.finding.status != OPEN or (must_be_seen and not is_seen and check.how != WAIVED):
            return check
    return None


def _waits_for_a_person(check: CheckResult, report: Report) -> bool:
    """Whether a pass may count once a built-in gate is approved: it has other tests, or is declared otherwise."""
    policy_gate = report.gate(POLICY_GATE)
    is_policy_pending = policy_gate is not None and policy_gate.approval.status != OPEN
    return check.finding.status == WEAKENED or (check.finding.status == INVALID and is_policy_pending)


def _check(job: Job, facts: Facts, report: Report, check_result: CheckResult) -> None:
    rule = facts.checks[check_result.name].to_run
    gate = next(gate for gate in report.gates if rule.name in gate.rule.checks)
    if rule.name in job.item.passed or not methods.of(rule).can_start:
        if (
            check_result.finding.status == FAILED
            and check_result.verdict
            and check_result.verdict.outcome != verdict.UNCHECKED
        ):
            _handle_failure(job, rule, check_result.verdict, 0, gate)
        else:
            where = f"In {job.work.root}: {check_result.finding.next_step}"
            job.hand_over(f"{gate.name}: {check_result.finding.reason}", where, gate=gate.name, id=gate.id)
        return
    job.say(f"checking: {rule.name}")
    wanted = facts.checks[rule.name].criteria
    brief = briefs.check(job, wanted, facts.change)
    run = partial(_run, job, run_checks.Work.of(facts, job.work, job.project))
    number, result = steps.check(job, model.CHECK, run, report.tree_id, session.CheckSpec.of(rule, wanted), brief)
    if result.outcome != verdict.PASS:
        _handle_failure(job, rule, result, number, gate)
    elif failure_key(result) in job.item.failed:
        feedback = [f"checkers disagree: {rule.name} passed the very work that it had failed", *job.item.feedback]
        job.send_back(feedback, stuck=True, gate=gate.name, id=gate.id)
    else:
        _keep_pass(job, result)


def _run(job: Job, work: run_checks.Work, spec: session.CheckSpec, launch: Launch) -> Result:
    """Run a check and its earlier tests. The result's `tree_after` is the work that is kept."""
    result = work.run(spec, launch)
    kept = leftovers.settle(job, result)
    if result.earlier and kept != (result.tree_after or result.tree_id):  # a file that was set aside may be a test
        result = work.with_earlier_tests(result, spec, launch, kept)
    return result._replace(tree_after=kept)


def _keep_pass(job: Job, result: Result) -> None:
    """Store a check's pass. If the check edited files, the checks before it have to run again."""
    item, tree_left = job.item, result.tree_after or job.item.tree
    is_restart = tree_left != item.tree and bool(item.passed)
    if is_restart and _keeps_changing(job):
        return
    passed = {} if is_restart else dict(item.passed)
    passed[result.name] = [criterion.text for criterion in result.criteria]
    changes = {"passed": passed, "tree": tree_left, "restarts": item.restarts + is_restart}
    job.save_progress(f"check {result.name}", result.outcome, **changes)
    job.say(f"{result.name} passed")


def failure_key(result: Result) -> str:
    """Return the entry of `Item.failed` for this checker and tree."""
    return f"{result.name} {result.tree_id}"


def _handle_failure(job: Job, rule: Check, result: Result, number: int, gate: GateResult) -> None:
    item = job.item
    about: dict[str, Any] = {"gate": gate.name, "id": gate.id}
    if job.hand_over_if_final(result, **about):
        return
    verb = "failed" if result.outcome == verdict.FAIL else "could not check the work"
    feedback = [f"the check {rule.name} {verb}" + (f": {result.reason}" if result.reason else "")]
    feedback += [*reporting.details(result), *result.facts]
    if result.outcome != verdict.FAIL or rule.by_exit_code:  # an exit code may rightly depend on ignored files
        job.send_back(feedback, output=number, **about)
        return
    unmet = {criterion.text for criterion in result.criteria if criterion.text and criterion.status == verdict.NOT_MET}
    others = [name for name, met in item.passed.items() if name != rule.name and unmet & set(met)]
    if others:
        feedback.insert(0, f"checkers disagree: {others[0]} found a criterion met that {rule.name} did not")
    failed = [*item.failed, failure_key(result)]
    job.send_back(feedback, output=number, failed=failed, stuck=bool(others), **about)

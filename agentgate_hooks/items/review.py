"""Take work through its gates: one check at a time, then the approvals, then the integration."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from agentgate_hooks.checks import reporting, session, verdict
from agentgate_hooks.checks.results import Result
from agentgate_hooks.gates import evaluate, formatting, local
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.gates.values import COMMIT, FAILED, OPEN, CheckResult, GateResult, Report, Scope
from agentgate_hooks.items import approving, briefs, checker_files, integration, model, steps, worktree
from agentgate_hooks.items.job import Job
from agentgate_hooks.policy import Check

_MAX_RESTARTS = 3


def review(job: Job) -> None:
    """Look at the gates, and do the one next thing."""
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
    elif check := _next_check(job, facts, report):
        _check(job, facts, report, check)
    elif approving.ensure_approved(job, facts, report.gates) and checker_files.are_untouched(job, facts, report):
        integration.integrate(job, facts, report, _commit(job, report))


def _preview(job: Job) -> tuple[Facts, Report]:
    """Judge the gates, with the item's criteria added to those of each checker that gives a written verdict."""
    written = {name: check for name, check in job.rules.checks.items() if check.run and check.verdict != "exit-code"}
    planned = list(job.item.criteria or ())
    own = job.preview()[0].checks if planned and any(check.criteria for check in written.values()) else {}
    wanted = {name: [*(own[name].criteria if name in own else ()), *planned] for name in written if planned}
    return job.preview(Scope(criteria=wanted))


def _is_blocked(facts: Facts, gate: GateResult) -> bool:
    target = facts.subject(gate.name)
    return gate.name == evaluate.EVIDENCE_GATE or bool(target and target.blocker)


def _refuse(job: Job, facts: Facts, report: Report, gates: Sequence[GateResult]) -> None:
    local.record_report(job.project, facts, report._replace(gates=gates), "review", item=job.item.number)
    problem = formatting.refusal(gates, "")
    assert problem
    job.send_back([*problem.facts, *problem.next_step.splitlines()], gate=gates[0].name, id=gates[0].id)


def _start_review(job: Job, report: Report) -> None:
    item = job.item
    if item.restarts >= _MAX_RESTARTS:
        step = "Stop whatever writes there. If a check's `may_change` file differs on every run, ignore it in git."
        job.hand_over("the work keeps changing under review, so no verdict holds for it", step)
        return
    # agentgate's git fires no hook, so it holds itself to what the commit hook would ask.
    if not any(gate.status != OPEN and gate.rule.at == COMMIT for gate in report.gates):
        _commit(job, report)
    if item.tree:
        job.say("the work has changed, so its checks start again")
    job.save_progress("review", "started", tree=report.tree_id, passed={}, restarts=item.restarts + bool(item.tree))


def _commit(job: Job, report: Report) -> str:
    item = job.item  # a checker can read the log, so the message says nothing of tries
    whole = "" if item.title == item.text else f"{item.text}\n\n"
    message = f"{item.title}\n\n{whole}Agentgate-Item: {item.number}\n"
    return worktree.commit(job.work, job.project, item, report.tree_id, message)


def _next_check(job: Job, facts: Facts, report: Report) -> CheckResult | None:
    """Return the next check to run. A pass that no run saw does not count: the builder could have made it."""
    for check in (check for gate in report.gates for check in gate.checks):
        unseen = facts.rules.checks[check.name].run and check.name not in job.item.passed
        if check.finding.status != OPEN or (unseen and not check.waiver):
            return check
    return None


def _check(job: Job, facts: Facts, report: Report, check_result: CheckResult) -> None:
    rule = facts.rules.checks[check_result.name]
    gate = next(gate for gate in report.gates if rule.name in gate.rule.checks)
    if rule.name in job.item.passed or not rule.run:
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
    brief = briefs.check(job, wanted, facts.change.start)
    number, result = steps.check(job, model.CHECK, job.work, report.tree_id, session.CheckSpec.of(rule, wanted), brief)
    if result.outcome != verdict.PASS:
        _handle_failure(job, rule, result, number, gate)
    elif failure_key(result) in job.item.failed:
        feedback = [f"checkers disagree: {rule.name} passed the very work that it had failed", *job.item.feedback]
        job.send_back(feedback, stuck=True, gate=gate.name, id=gate.id)
    else:
        met = [criterion.text for criterion in result.criteria]
        job.save_progress(f"check {rule.name}", result.outcome, passed={**job.item.passed, rule.name: met})
        job.say(f"{rule.name} passed")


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
    feedback += [*reporting.criteria_lines(result), *result.facts]
    if result.outcome != verdict.FAIL or rule.verdict == "exit-code":  # an exit code may rightly turn on ignored files
        job.send_back(feedback, output=number, **about)
        return
    unmet = {criterion.text for criterion in result.criteria if criterion.text and criterion.status == verdict.NOT_MET}
    others = [name for name, met in item.passed.items() if name != rule.name and unmet & set(met)]
    if others:
        feedback.insert(0, f"checkers disagree: {others[0]} found a criterion met that {rule.name} did not")
    failed = [*item.failed, failure_key(result)]
    job.send_back(feedback, output=number, failed=failed, stuck=bool(others), **about)

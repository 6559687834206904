"""The last step: a trial merge onto the base, in its own checkout. Only this or `item force` makes an item done."""

from __future__ import annotations

import time
from functools import partial

from agentgate_hooks import messages
from agentgate_hooks.checks import running, session, verdict
from agentgate_hooks.checks.results import Result
from agentgate_hooks.gates import formatting, local
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.gates.values import Report
from agentgate_hooks.git import commits
from agentgate_hooks.items import approving, completion, model, steps, worktree
from agentgate_hooks.items.decisions import POLICY
from agentgate_hooks.items.job import Job
from agentgate_hooks.policy import Check
from agentgate_hooks.state import State
from agentgate_hooks.worktree import tree


def integrate(job: Job, facts: Facts, report: Report, commit: str) -> None:
    base, command = facts.change.base, facts.rules.items.integrate
    assert base
    if not command and not any(gate.checks or gate.approvals for gate in report.gates):
        step = "Give the policy a gate over these files, or `items.integrate`."
        job.hand_over("nothing checked this work: no gate asks anything of it, and there is no `integrate`", step)
        return
    job.say(f"integrating: a trial merge onto {base.ref}")
    merged, conflicts = commits.merge(job.work, base.commit, commit)
    if not merged:
        step = f"Merge it and resolve them: git merge {base.ref}"
        job.send_back([f"the work conflicts with {base.ref}", *messages.truncate(conflicts), step])
    elif not command:
        _finish(job, facts, commit, None)
    elif result := _run_integrate(
        job, facts, command, commits.create(job.work, merged, [base.commit, commit], "Trial")
    ):
        _finish(job, facts, commit, result.tree_id)


def _run_integrate(job: Job, facts: Facts, command: str, merge: str) -> Result | None:
    may_change = [pattern for check in facts.rules.checks.values() for pattern in check.may_change]
    own = {"run": command, "verdict": verdict.EXIT_CODE, "timeout": job.settings.timeout, "may_change": may_change}
    spec = session.CheckSpec.of(Check(name=completion.integration_name(job.item), **own))
    with worktree.trial_checkout(job.board.repo, job.item, merge) as place:
        if not steps.setup(job, place):
            return None
        run = partial(running.run, place, State(place))
        number, result = steps.check(job, model.INTEGRATE, run, tree.tree_id(job.work, job.project, merge), spec, "")
    if result.outcome == verdict.PASS:
        return result
    # Its checkout is gone, so there is nothing to undo.
    step = "Make `items.integrate` leave the project's files alone."
    if not job.hand_over_if_final(result._replace(next_step=step, snapshot=None)):
        job.send_back([f"merged onto {job.base.ref}, the work fails `{command}`: {result.reason}"], output=number)
    return None


def _finish(job: Job, before: Facts, commit: str, integrated: str | None) -> None:
    """Judge once more, on the commit itself: an approval may have expired or been taken back meanwhile."""
    facts, report = job.preview(before.scope._replace(head=commit, answers_on_disk=True))
    local.record_report(job.project, facts, report, "done", item=job.item.number)
    if approving.act_on_rejections(job, report.gates):
        return
    if problem := formatting.refusal(report.gates, "it is not done"):
        job.hand_over(problem.headline.rstrip("."), facts=problem.facts)
        return
    assert before.change.base
    merged = f"merges cleanly onto {before.change.base.ref}"
    reasons = [*map(formatting.summary, report.gates), f"{merged}, and passes `integrate`" if integrated else merged]
    proof = completion.of_gates(report, commit, before.change.base.commit, integrated)
    changes = {"state": model.DONE, "reason": "\n".join(reasons), "proof": proof, "ended": time.time_ns()}
    job.decide("is it done", model.DONE, POLICY, changes, reason=changes["reason"], commit=commit)
    for line in report.advice:
        job.advise(line)
    if not report.gates:
        job.advise("no gate applies to this work, so only `integrate` checked it")
    if job.item.criteria and not any(job.item.passed.values()):
        job.advise("no checker answered its criteria: that takes a gate with a check that gives a written verdict")

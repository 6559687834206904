"""Pick an item up after a run that was killed or interrupted in the middle of a step."""

from __future__ import annotations

from agentgate_hooks.checks import forbidden_files, results, verdict
from agentgate_hooks.git import trees
from agentgate_hooks.items import leftovers, model, orphans, review, steps, worktree
from agentgate_hooks.items.decisions import POLICY
from agentgate_hooks.items.job import Job
from agentgate_hooks.policy import Check
from agentgate_hooks.policy.patterns import matcher
from agentgate_hooks.worktree import tree


def recover(job: Job) -> bool:
    """Close a step that was cut short, and return whether there was one. Its cost counts, but it uses up no try."""
    if not (about := job.item.running):
        return False
    orphans.kill(about["mark"])
    worktree.clear_trial(job.board.repo, job.item)
    steps.close(job, "cut short")
    # A crash must not erase a verdict, nor hide that the checker changed files.
    if "check" in about and job.item.tree:
        result = results.latest(job.project, about["check"], about["tree_id"])
        result = result if result and result.time >= about["time"] else None
        if result and result.outcome == verdict.VOID and job.hand_over_if_final(result):
            return True
        if result and result.outcome == verdict.FAIL and result.way.verdict != verdict.EXIT_CODE:
            job.pending["failed"] = [*job.item.failed, review.failure_key(result)]
        if about["name"] == model.CHECK and (changed := _changed_by(job, about["check"], about["tree_id"])):
            reason = f"files changed during {about['label']}, which was cut short"
            job.hand_over_void(reason, f"Look at them in {job.work.root}.", changed)
            return True
    job.decide(f"{about['label']} was cut short", "carry on", POLICY, {})
    job.say(f"carrying on: {about['label']} was cut short")
    return True


def _changed_by(job: Job, name: str, before: str) -> list[str]:
    rule, now = job.rules.checks.get(name, Check()), tree.working_tree(job.work, job.project, unlimited=True)
    is_allowed, is_forbidden = matcher(rule.may_change), forbidden_files.forbidden(rule.forbid_new)
    files = [file for file in trees.differences(now.repo, before, now.tree_id) if not is_allowed(file.path)]
    leftovers.set_aside(job, [file.path for file in files if not file.old and not is_forbidden(file.path)])
    return [file.path for file in files if file.old or is_forbidden(file.path)]

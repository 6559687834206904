"""Take one item to done or to a person. What comes next follows from the stored item alone, so any run can carry on."""

from __future__ import annotations

import shlex

from agentgate_hooks import messages, record, state
from agentgate_hooks.items import building, planning, recovery, review, worktree
from agentgate_hooks.items.board import ChangedMeanwhile
from agentgate_hooks.items.decisions import POLICY, UNATTENDED
from agentgate_hooks.items.job import Job
from agentgate_hooks.items.model import DONE, IN_PROGRESS, IN_REVIEW, TODO
from agentgate_hooks.items.steps import Interrupted


def work_on(job: Job) -> None:
    """The caller holds the item's claim. Raises Interrupted, ChangedMeanwhile and record.Unwritable."""
    try:
        _open(job)
        cut_short = recovery.recover(job)
        worktree.unlock(job.work, job.item)
        worktree.resume(job.work, job.item)
        while job.item.is_active:
            _advance(job, cut_short)
    except (Interrupted, ChangedMeanwhile, record.Unwritable):
        raise
    except (messages.Problem, OSError) as error:
        _hand_over_error(job, messages.as_problem(error))
    if job.item.state == DONE and not worktree.release(job.board.repo, job.work, _unfinished(job)):
        remove = f"git worktree remove --force {shlex.quote(job.work.root)}"
        job.say(f"its worktree is kept, as it holds ignored or untracked files; to remove it: {remove}")


def _hand_over_error(job: Job, problem: messages.Problem) -> None:
    job.code = max(messages.FAIL, problem.code)
    try:
        job.hand_over(problem.headline.rstrip("."), problem.next_step, facts=problem.facts)
    except OSError as error:  # a record that cannot be read cannot be added to
        raise record.Unwritable(job.board.project, error) from error


def _unfinished(job: Job) -> str:
    return job.board.folder(job.item, "worktree-unfinished")


def _open(job: Job) -> None:
    item, repo = job.item, job.board.repo
    if not item.worktree:
        worktree.require_new_branch(repo, item)
    where = {"worktree": item.worktree or worktree.path_for(repo, item), "base": job.base_name}
    if item.state == TODO:
        job.say(item.title)
        by = UNATTENDED if job.unattended else POLICY
        job.decide("start", "started", by, {**where, "state": IN_PROGRESS, "reason": ""}, reason=f"on {job.base.ref}")
    elif (item.worktree, item.base) != tuple(where.values()):
        job.save_progress("base", job.base_name, **where)
    job.work = worktree.open_for(repo, job.item, job.base.commit, _unfinished(job))
    job.project = state.State(job.work)


def _advance(job: Job, cut_short: bool) -> None:
    item = job.item
    if item.criteria is None:
        planning.plan(job)
    elif item.plan_gates:
        planning.get_approval(job)
    elif item.stuck or (item.state == IN_PROGRESS and item.tries >= job.tries_allowed):
        building.escalate(job)
    elif item.state == IN_REVIEW:
        review.review(job)
    else:
        building.build(job, cut_short)

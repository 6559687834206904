"""Take one item to done or to a person. What comes next follows from the stored item alone, so any run can carry on."""

from __future__ import annotations

import os
import shlex
from typing import Any

from agentgate_hooks import messages, record, state
from agentgate_hooks.items import building, planning, recovery, review, steps, worktree
from agentgate_hooks.items.board import ChangedMeanwhile
from agentgate_hooks.items.decisions import POLICY, UNATTENDED
from agentgate_hooks.items.job import Job
from agentgate_hooks.items.model import DONE, IN_PROGRESS, IN_REVIEW, TODO
from agentgate_hooks.items.steps import Interrupted


def work_on(job: Job) -> None:
    """Advance an item until it is done or needs a person. The caller must hold the item's lock.

    Raises Interrupted, ChangedMeanwhile and record.Unwritable.
    """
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
        job.save_progress("base", job.base_name, worktree=worktree.path_for(repo, item), base=job.base_name)
    elif item.base != job.base_name:
        job.save_progress("base", job.base_name, base=job.base_name)
    job.work = worktree.open_for(repo, job.item, job.base.commit, _unfinished(job))
    job.project = state.State(job.work)


def _start(job: Job) -> None:
    """Start an item. One that a person sent back to todo first gets all that the base has gained since."""
    item = job.item
    job.say(item.title)
    changes: dict[str, Any] = {"state": IN_PROGRESS, "reason": ""}
    if update := worktree.update(job.work, job.project, item, job.base.commit):
        if update.saved_as or update.old_tree == item.unbuilt:
            changes["unbuilt"] = update.new_tree
        if update.saved_as:
            note = (
                f"the earlier work conflicts with {job.base.ref}, so it starts afresh; it is kept as {update.saved_as}"
            )
            changes["feedback"] = [*item.feedback, note]
            job.say(note)
            if item.plan_gates:  # the plan's file went with the rest
                changes["criteria"] = None
    job.decide("start", "started", UNATTENDED if job.unattended else POLICY, changes, reason=f"on {job.base.ref}")


def _advance(job: Job, cut_short: bool) -> None:
    item = job.item
    if item.state == TODO:
        _start(job)
    elif job.rules.setup and not os.path.exists(mark := job.project.local("set-up")):  # it goes with the worktree
        if steps.setup(job, job.work):
            state.write(mark, b"")
    elif item.criteria is None:
        planning.plan(job)
    elif item.plan_gates:
        planning.get_approval(job)
    elif item.stuck or (item.state == IN_PROGRESS and item.tries >= job.tries_allowed):
        building.escalate(job)
    elif item.state == IN_REVIEW:
        review.review(job)
    else:
        building.build(job, cut_short)

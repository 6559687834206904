"""The results of a check that are never retried."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from agentgate_hooks import messages
from agentgate_hooks.checks import verdict
from agentgate_hooks.checks.results import Result
from agentgate_hooks.items.job import Job
from agentgate_hooks.worktree import tree

_NOT_THE_WORK = ("could not be started", "command could not be run")
"""Causes of `unchecked` that no try of the builder's would remove."""


def is_final(job: Job, result: Result, **about: Any) -> bool:
    """Send the item to a person if no further try should follow this result."""
    if result.outcome == verdict.VOID:
        step = f"In {job.work.root}:\n{result.next_step}" if result.snapshot else result.next_step
        void(job, f"{result.name} is void. {result.reason}", step, result.facts, **about)
    elif result.outcome == verdict.UNCHECKED and (not result.tree_id or any(c in result.reason for c in _NOT_THE_WORK)):
        job.code = messages.UNCHECKED
        job.hand_over(f"{result.name} did not run: {result.reason}", facts=result.facts, **about)
    return not job.item.is_active


def void(job: Job, reason: str, next_step: str, files: Sequence[str], **about: Any) -> None:
    """Nothing is undone unasked, so the tree that the checker left is noted."""
    left = tree.working_tree(job.work, job.project, unlimited=True).tree_id
    job.code = messages.VOID
    job.hand_over(reason, next_step, facts=files, tampered="" if left == job.item.tree else left, **about)

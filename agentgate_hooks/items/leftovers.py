"""What becomes of the files that a check leaves in an item's worktree, all of which would be committed as work."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable

from agentgate_hooks import messages, state
from agentgate_hooks.checks import verdict
from agentgate_hooks.checks.results import Result
from agentgate_hooks.git import trees
from agentgate_hooks.items.job import Job
from agentgate_hooks.worktree import scan, tree


def settle(job: Job, result: Result) -> str:
    """Keep what belongs to the work, set the other new files aside, and return the tree id that the check left.

    A check's `may_change` edits belong to the work, and so do the snapshots that passing tests wrote.
    """
    reviewed = job.item.tree
    if result.outcome == verdict.VOID:  # a person must see all that it did
        return reviewed
    is_test_pass = result.outcome == verdict.PASS and result.way.is_test_command
    kept = [*result.allowed, *(result.needed if is_test_pass else ())]
    made = [path.rstrip("/") for path in filter(scan.work_test(job.project), result.made) if path not in kept]
    if made:
        in_work = trees.files(tree.private(job.work, job.project), reviewed, *made)
        set_aside(job, [path for path in made if path not in in_work])
    return tree.with_files_on_disk(job.work, job.project, reviewed, kept) if kept else reviewed


def set_aside(job: Job, paths: Iterable[str]) -> None:
    """Move files from the worktree to the item's own folder."""
    folder = job.board.folder(job.item, "made", str(job.item.steps))
    present = [path for path in paths if os.path.lexists(os.path.join(job.work.root, path))]
    for path in present:
        state.make_folder(os.path.dirname(target := os.path.join(folder, path)))
        shutil.move(os.path.join(job.work.root, path), target)
    if present:
        job.say(f"moved {messages.count(len(present), 'file')} that the check made to {folder}")

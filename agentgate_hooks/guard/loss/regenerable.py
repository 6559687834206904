"""Content that nothing holds and that is still no work, because git made it and can make it again."""

from __future__ import annotations

import os
from collections.abc import Iterable

from agentgate_hooks.git import trees
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.guard.loss.history import changes, lines
from agentgate_hooks.guard.loss.recoverable import MAX_COMMITS, Recoverable
from agentgate_hooks.guard.loss.sim_state import Refs
from agentgate_hooks.guard.loss.worktree import Worktree, on_disk
from agentgate_hooks.messages import Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.guard.loss.losses import Loss

_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "sequencer", "SQUASH_MSG")
_MAX_TRIALS = 10


def excuse(losses: list[Loss], refs: Refs, recoverable: Recoverable) -> None:
    files = [loss for loss in losses if loss.lost and loss.kind in ("file", "staged")]
    for worktree in {loss.worktree for loss in files}:
        merged = _merge_result(worktree, [loss.name for loss in files if loss.worktree is worktree])
        for loss in files:
            if (
                loss.worktree is worktree
                and loss.name in merged
                and _is(worktree, loss, merged[loss.name], recoverable)
            ):
                loss.lost = []
    for loss in losses:
        if loss.lost and loss.commits and _squashed(loss, refs, recoverable):
            loss.lost = []


def _is(worktree: Worktree, loss: Loss, oid: str, recoverable: Recoverable) -> bool:
    if recoverable.id(loss.content) == oid:
        return True
    # git may have written other line ends than the blob has.
    return on_disk(loss.content) and worktree.repo.text("hash-object", "--", loss.name, ok=(0, 128)) == oid


def _merge_result(worktree: Worktree, paths: list[str]) -> dict[str, str]:
    """What an unfinished merge wrote at these paths, conflict markers and all."""
    git_dir = worktree.repo.git_dir
    under_way = any(os.path.exists(os.path.join(git_dir, name)) for name in _UNDER_WAY)
    # A conflicted `stash pop` leaves the same record, but with what was staged beforehand mixed in.
    paths = paths if under_way else [path for path in paths if path in worktree.unmerged]
    if not paths or not (tree := worktree.repo.resolve("AUTO_MERGE")):
        return {}
    return {path: entry.oid for path, entry in trees.files(worktree.repo, tree, *paths[:1000]).items()}


def without_copies(repo: Repo, commits: list[str], tips: Iterable[str]) -> list[str]:
    """The commits of an abandoned rebase that are not copies of ones that stay: a copy keeps its author and date."""

    def described(*options: str, stdin: bytes) -> list[list[str]]:
        listing = repo.text(
            "rev-list", "--no-commit-header", "--format=%H %at %ae %s", *options, "--stdin", stdin=stdin
        )
        return [row.split(" ", 1) for row in listing.split("\n") if row]

    if not commits:
        return []
    originals = {about for _, about in described(f"-n{MAX_COMMITS * 10}", stdin=lines(tips))}
    return [oid for oid, about in described("--no-walk", stdin=lines(commits)) if about not in originals]


def _squashed(loss: Loss, refs: Refs, recoverable: Recoverable) -> bool:
    """Whether the base took in this branch as a whole: merging it again, then or now, changes nothing."""
    from agentgate_hooks.git.base import find_base

    repo, tip = loss.worktree.repo, loss.content
    try:
        base = find_base(repo)
    except Problem:
        return False
    names = (base.ref, f"refs/heads/{base.branch}") if base else ()
    for target in {it for name in names if isinstance(it := refs.get(name), str) and it in recoverable.tips}:
        start = repo.text("merge-base", target, tip, ok=(0, 1))
        paths = list(changes(repo, start, tip)) if start and start != target else []
        if not paths:
            continue
        touching = repo.text(
            "--literal-pathspecs", "rev-list", "--reverse", f"{start}..{target}", "--", *paths[:200]
        ).split()
        if touching and _adds_nothing(repo, tip, [target, *touching[:_MAX_TRIALS], *touching[-_MAX_TRIALS:]]):
            return True
    return False


def _adds_nothing(repo: Repo, tip: str, targets: list[str]) -> bool:
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        for target in dict.fromkeys(targets):
            status, output, _ = repo.writing_to(folder).start("merge-tree", "--write-tree", target, tip).finish()
            if status == 0 and output.decode().strip() == repo.resolve(f"{target}^{{tree}}"):
                return True
    return False

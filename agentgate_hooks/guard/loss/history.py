"""A repository's refs, stash and worktrees as they are now."""

from __future__ import annotations

import os
from functools import cached_property

from agentgate_hooks import spelling
from agentgate_hooks.git import reflog, refs, trees, worktrees
from agentgate_hooks.git.background import in_background
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.guard.loss.worktree import Content, Tree

STASH = "refs/stash"
Changes = dict[str, tuple[Content, Content]]
"""Each path's content before and after."""


def changes(repo: Repo, old: str | None, new: str | None) -> Changes:
    """Return the files that differ between two commits. None stands for the empty tree."""
    empty = trees.empty_tree(repo.object_format)
    found = trees.differences(repo, old or empty, new or empty) if old != new else []
    return {path: (_blob(before), _blob(after)) for path, before, after in found if _blob(before) or _blob(after)}


def _blob(entry: trees.Entry | None) -> Content:
    return entry.oid if entry and entry.mode != trees.SUBMODULE else None


class StashContents:
    """What a stash entry holds."""

    def __init__(self, edits: Changes, staged: Changes, untracked: Tree) -> None:
        self.edits, self.staged, self.untracked = edits, staged, untracked

    def work(self) -> list[tuple[str, str]]:
        """Return each path and content, except for staged versions that the file had since replaced."""
        kept = [(path, new) for path, (_, new) in self.edits.items()] + list(self.untracked.items())
        kept += [(path, new) for path, (_, new) in self.staged.items() if not self.edits.get(path, (None, None))[1]]
        return [(path, content) for path, content in kept if content]


class History:
    """The real refs, stash and worktrees. git starts listing the refs at once; the rest is read on need."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._listing = in_background(refs.listing, repo)
        self.aliases: dict[str, str] = {}
        """Symbolic refs, such as origin/HEAD."""
        self._stash_contents: dict[str, StashContents] = {}

    @cached_property
    def refs(self) -> dict[str, str]:
        listing = self._listing()
        self.aliases = {name: ref.target for name, ref in listing.items() if ref.target}
        return {name: ref.oid for name, ref in listing.items() if not ref.target}

    @cached_property
    def stash(self) -> list[reflog.Entry]:
        return reflog.read(self.repo, STASH) if STASH in self.refs else []

    def entry(self, oid: str) -> reflog.Entry | None:
        return next((entry for entry in self.stash if entry.oid == oid), None)

    def stash_contents(self, oid: str) -> StashContents:
        if oid not in self._stash_contents:
            entry = self.entry(oid)
            base, index, untracked = [*(entry.parents if entry else (f"{oid}^1", f"{oid}^2")), None, None, None][:3]
            added = {path: new for path, (_, new) in changes(self.repo, None, untracked).items()}
            self._stash_contents[oid] = StashContents(
                changes(self.repo, base, oid), changes(self.repo, base, index or base), added
            )
        return self._stash_contents[oid]

    @cached_property
    def worktrees(self) -> dict[str, str]:
        """Each worktree's root, with the ref or commit that it has checked out. Empty if there is only one."""
        if not os.path.isdir(os.path.join(self.repo.common_dir, "worktrees")):
            return {}
        return {
            spelling.real(worktree.path): worktree.branch or worktree.commit or ""
            for worktree in worktrees.listing(self.repo)
        }

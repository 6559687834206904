"""One look at a working tree, for a tree id alone. It copies no index, and may pass over unmoved submodules."""

from __future__ import annotations

import os
import re
from functools import cached_property
from typing import NamedTuple

from agentgate_hooks.git import disk, index, trees
from agentgate_hooks.git.process import fields
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Entry

# Git LFS keeps a copy of whatever it is shown. Without it, a touched file of its own is merely unsure.
_STATUS = (
    *("-c", "filter.lfs.process=", "-c", "filter.lfs.clean=", "-c", "filter.lfs.required=false", "status"),
    *("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "-uno", "--ignore-submodules=dirty"),
)


class Seen(NamedTuple):
    head: str | None
    head_tree: str | None
    staged: dict[str, Entry | None]
    unsure: dict[str, Entry | None]
    untracked: list[str]


class Glance:
    """git starts on it at once, and works on while the caller does something else."""

    def __init__(self, repo: Repo) -> None:
        self._stamp = _stamp(repo)
        self.index = index.FrozenIndex(repo, repo.index_file, None)
        # Each git loads the whole index, so each of these two does two jobs.
        self._walking = self.index.start_untracked("--cached", "--sparse", "-v")
        self._status = self.index.start_threaded(*_STATUS)

    @cached_property
    def head(self) -> tuple[str | None, str | None]:
        """HEAD's commit and tree."""
        return index.start_head(self.index.repo)()

    def read(self) -> Seen | None:
        """None if the index was written or HEAD moved meanwhile: each git may then have seen another."""
        repo = self.index.repo
        # `H` tags an ordinary entry and `?` an untracked file. Only where there are others is the whole listing read.
        tagged = re.findall(rb"\0([^H]) ([^\0]*)", b"\0" + index.complete(self._walking))
        seen = Seen(*self.head, {}, {}, [os.fsdecode(path) for tag, path in tagged if tag == b"?"])
        rows = fields(index.complete(self._status))
        for row in rows:
            _note(seen, row)
        if len(seen.untracked) < len(tagged):
            listing, settings = self.index.start_listing(), index.start_settings(repo)
            seen.unsure.update(index.Listing(listing.output()).unseen(index.is_sparse(settings())))
        return seen if _stamp(repo) == self._stamp and f"# branch.oid {seen.head or '(initial)'}" in rows else None


def _note(seen: Seen, row: str) -> None:
    if row.startswith("1 "):
        _, letters, _, _, mode, _, _, oid, path = row.split(" ", 8)
        entry = trees.entry_of(mode, oid)
        if letters[0] != ".":
            seen.staged[path] = entry
        if letters[1] != ".":
            seen.unsure[path] = entry
    elif row.startswith("u "):  # a conflict, of which `git add` goes by our side
        words = row.split(" ", 10)
        seen.unsure[words[10]] = trees.entry_of(words[4], words[8])


def _stamp(repo: Repo) -> str:
    return disk.stamp(os.stat(repo.index_file)) if os.path.exists(repo.index_file) else ""

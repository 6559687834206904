"""One look at a working tree, for a tree id alone. It copies no index, and enters only the submodules that moved."""

from __future__ import annotations

import os
import re
from functools import cached_property
from typing import NamedTuple

from agentgate_hooks.git import disk, index, trees
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Entry


class Seen(NamedTuple):
    head: str | None
    head_tree: str | None
    staged: dict[str, Entry | None]
    unsure: dict[str, Entry | None]
    untracked: list[str]


class Glance:
    """git starts on it at once, and works on while the caller does something else."""

    def __init__(self, repo: Repo) -> None:
        settings = index.start_settings(repo)
        self._asked_head = index.start_head(repo)
        self._stamp = _stamp(repo)
        self.index = index.FrozenIndex(repo, repo.index_file, index.is_sparse(settings()))
        self._walking = self.index.start_untracked("--cached", "--sparse", "-v")
        self._touching = self.index.start_touched(ignore_submodules="dirty")

    @cached_property
    def head(self) -> tuple[str | None, str | None]:
        """HEAD's commit and tree."""
        return self._asked_head()

    def read(self) -> Seen | None:
        """None if the index was written meanwhile: each git may then have seen another one."""
        head, head_tree = self.head
        staging = self.index.start_staged(head_tree)
        # `H` tags an ordinary entry and `?` an untracked file. Only where there are others is the whole listing read.
        rows = re.findall(rb"\0([^H]) ([^\0]*)", b"\0" + index.complete(self._walking))
        untracked = [os.fsdecode(path) for tag, path in rows if tag == b"?"]
        unsure = index.touched(self._touching)
        if len(untracked) < len(rows):
            unsure.update(index.Listing(self.index.start_listing().output()).unseen(self.index.sparse))
        staged = {change.path: change.new for change in trees.parse_changes(staging.output())}
        return Seen(head, head_tree, staged, unsure, untracked) if _stamp(self.index.repo) == self._stamp else None


def _stamp(repo: Repo) -> str:
    return disk.stamp(os.stat(repo.index_file)) if os.path.exists(repo.index_file) else ""

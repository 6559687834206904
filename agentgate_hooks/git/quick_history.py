"""What a checkpoint asks git about refs and commits. Hook calls load this module: keep it light."""

from __future__ import annotations

import os
import time

from agentgate_hooks.git import packs
from agentgate_hooks.git.command import GitError
from agentgate_hooks.git.process import GitProcess, fields, in_worktree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from agentgate_hooks.git.location import Location

STASH = "refs/stash"


class QuickHistory:
    """Questions to one repository, which must all be answered within `seconds`."""

    def __init__(self, location: Location, seconds: float) -> None:
        self._location, self._deadline = location, time.monotonic() + seconds

    def _start(self, *arguments: str, stdin: bytes | None = None) -> GitProcess:
        return in_worktree(self._location, *arguments, stdin=stdin, deadline=self._deadline)

    def _lines(self, *arguments: str, stdin: bytes | None = None) -> list[str]:
        return os.fsdecode(self._start(*arguments, stdin=stdin).output()).split("\n")[:-1]

    def refs(self) -> dict[str, str]:
        """Return what each branch, tag and remote-tracking ref, and the stash, points to."""
        kinds = ("refs/heads/", "refs/tags/", "refs/remotes/", STASH)
        rows = self._lines("for-each-ref", "--format=%(refname) %(objectname)", *kinds)
        return {name: oid for name, _, oid in (row.partition(" ") for row in rows)}

    def stashes(self) -> list[list[str]]:
        """Return the commit and message of each entry of a stash that exists, newest first."""
        return [
            row.split(" ", 1) for row in self._lines("log", "-g", "--no-show-signature", "--format=%H %gs", STASH, "--")
        ]

    def has_all(self, oids: Iterable[str]) -> bool:
        """Return whether the repository has each of these objects."""
        try:
            self._lines("rev-list", "--no-walk", "--stdin", stdin=packs.revisions(oids, ()))
        except GitError as error:
            if "bad object" not in error.stderr:
                raise
            return False
        return True

    def has_more(self, tips: Iterable[str], others: Iterable[str]) -> bool:
        """Return whether `tips` reach a commit that `others` do not."""
        return bool(self._lines("rev-list", "-n1", "--stdin", stdin=packs.revisions(tips, others)))

    def has_unpushed(self) -> bool:
        """Return whether HEAD, a branch or the stash reaches a commit that no remote has."""
        return bool(
            self._lines("rev-list", "-n1", "--ignore-missing", "--branches", "HEAD", STASH, "--not", "--remotes", "--")
        )

    def changed_paths(self, old: str, new: str) -> set[str] | None:
        """Return the paths that differ between two commits, or None if one is absent or cannot be read."""
        if not (old and new):
            return None
        git = self._start("diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new, "--")
        try:
            return set(fields(git.output()))
        except GitError:
            return None

    def pack(self, tips: Iterable[str], excluding: Iterable[str]) -> Iterator[bytes]:
        """Yield a pack of all the objects that `tips` reach and `excluding` does not."""
        return self._start(*packs.PACK, stdin=packs.revisions(tips, excluding)).chunks()

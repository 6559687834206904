"""A repository's refs, stash and worktrees as they are now."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cached_property

from agentgate_hooks.git import trees
from agentgate_hooks.git.process import GitProcess, fields
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.guard.loss.worktree import Content, Tree

STASH = "refs/stash"
Changes = dict[str, tuple[Content, Content]]
"""Each path's content before and after."""


def changes(repo: Repo, old: str | None, new: str | None) -> Changes:
    empty = trees.empty_tree(repo.object_format)
    found = trees.differences(repo, old or empty, new or empty) if old != new else []
    return {path: (_blob(before), _blob(after)) for path, before, after in found if _blob(before) or _blob(after)}


def _blob(entry: trees.Entry | None) -> Content:
    return entry.oid if entry and entry.mode != trees.SUBMODULE else None


def lines(items: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{item}\n" for item in items))


def versions(repo: Repo, commits: bytes, merges: str, paths: Iterable[str] = ()) -> list[tuple[str, str, list[str]]]:
    """Each commit, path and blobs (the newest last) that these commits change. `merges` is diff-tree's -m or -c."""
    asked = ("--literal-pathspecs", "diff-tree", "--stdin", "-r", "--root", merges, *trees.RAW, "--", *paths)
    found, commit, rows = [], "", iter(fields(repo.without_index().run(*asked, stdin=commits)) if commits else ())
    for row in rows:
        if not row.startswith(":"):
            commit = row
            continue
        *parts, _ = row.lstrip(":").split(" ")
        sides = zip(parts[: len(parts) // 2], parts[len(parts) // 2 :], strict=True)
        found.append((commit, next(rows), ["" if mode in ("000000", trees.SUBMODULE) else oid for mode, oid in sides]))
    return found


class StashContents:
    """What a stash entry holds."""

    def __init__(self, edits: Changes, staged: Changes, untracked: Tree) -> None:
        self.edits, self.staged, self.untracked = edits, staged, untracked

    def work(self) -> list[tuple[str, str]]:
        """Each path and content, but for staged versions that the file had since replaced."""
        kept = [(path, new) for path, (_, new) in self.edits.items()] + list(self.untracked.items())
        kept += [(path, new) for path, (_, new) in self.staged.items() if not self.edits.get(path, (None, None))[1]]
        return [(path, content) for path, content in kept if content]


class StashEntry:
    def __init__(self, oid: str, parents: list[str], time: int, message: str) -> None:
        self.oid, self.parents, self.time, self.message = oid, parents, time, message


class History:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._call: GitProcess | None = repo.start("for-each-ref", "--format=%(refname) %(objectname) %(symref)")
        self.aliases: dict[str, str] = {}
        """Symbolic refs, such as origin/HEAD."""
        self._stash_contents: dict[str, StashContents] = {}

    def close(self) -> None:
        if self._call:
            self._call.cancel()

    @cached_property
    def refs(self) -> dict[str, str]:
        call, self._call = self._call, None
        rows = [row.split(" ") for row in os.fsdecode(call.output() if call else b"").split("\n")[:-1]]
        self.aliases = {name: target for name, _, target in rows if target}
        return {name: oid for name, oid, target in rows if not target}

    @cached_property
    def stash(self) -> list[StashEntry]:
        if STASH not in self.refs:
            return []
        listing = self.repo.fields("log", "-g", "-z", "--no-show-signature", "--format=%H%n%P%n%ct%n%gs", STASH, "--")
        rows = (row.split("\n", 3) for row in listing)
        return [StashEntry(oid, parents.split(), int(time), message) for oid, parents, time, message in rows]

    def entry(self, oid: str) -> StashEntry | None:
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
        """Each worktree's root, with the ref or the commit that it has checked out. Empty if there is only one."""
        if not os.path.isdir(os.path.join(self.repo.common_dir, "worktrees")):
            return {}
        found, root = {}, ""
        for row in self.repo.fields("worktree", "list", "--porcelain", "-z"):
            key, _, value = row.partition(" ")
            if key == "worktree":
                root = os.path.realpath(value)
            elif key in ("HEAD", "branch"):
                found[root] = value
        return found

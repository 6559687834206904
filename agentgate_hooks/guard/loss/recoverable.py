"""Whether some file, index, stash entry, ref or snapshot would still hold a content. The cheap places come first."""

from __future__ import annotations

import os
import time
from functools import cached_property

from agentgate_hooks.git.disk import Disk, stamp
from agentgate_hooks.git.location import locate
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.guard.loss.history import lines, versions
from agentgate_hooks.guard.loss.repo_cache import RepoCache
from agentgate_hooks.guard.loss.sim_state import Checkout, Refs, SimState, UnknownCommit, ancestry
from agentgate_hooks.guard.loss.worktree import NEW, Content, Worktree, on_disk
from agentgate_hooks.state import State
from agentgate_hooks.store import snapshots

MAX_COMMITS = 500
"""How far back in history an old version of a file is looked for."""
MAX_HASHED = 256 * 2**20
"""Past this many bytes, a file that no snapshot has seen unchanged counts as lost without being read."""
_MAX_PATHS, _MAX_LOOKUPS = 200, 20_000
Item = tuple[Worktree, str, str]


class Recoverable:
    def __init__(self, cache: RepoCache, sim: SimState, refs: Refs, checkouts: list[Checkout]) -> None:
        self.cache, self.sim, self.refs, self.checkouts = cache, sim, refs, checkouts
        self.repo: Repo = refs.real.repo
        self.extra_paths: set[str] = set()
        """More paths under which history may hold a content, as it does after a rename."""
        self.ids: dict[str, str] = {}
        self._disk, self._hashed = Disk("/"), 0

    @cached_property
    def _reachable(self) -> tuple[set[str], set[Content]]:
        heads = {**self.refs.real.worktrees, **{it.real.root: it.head for it in self.checkouts}}.values()
        detached = [head for head in heads if not str(head).startswith("refs/") and str(head).strip("0")]
        real, made = ancestry([*self.refs.all().values(), *self.refs.stash, *detached])
        return real, {content for commit in made for content in [*commit.tree.values(), *commit.holds]}

    @property
    def tips(self) -> set[str]:
        """The real commits that would still be named."""
        return self._reachable[0]

    @cached_property
    def _snapshots(self) -> snapshots.Holdings:
        return snapshots.holdings([State(self.repo), State(locate(self.cache.folder))])

    @property
    def kept(self) -> set[str]:
        """The ids of the contents and commits in snapshots."""
        return self._snapshots.ids

    def unrecoverable(self, items: list[Item]) -> set[str]:
        if not items:
            return set()
        live = self._live()
        items = [item for item in items if item[2] not in live]
        for place in (self._in_memory, self._in_git, self._in_other_files):
            if items:
                held = place(items)
                items = [item for item in items if self.id(item[2]) not in held]
        return {content for _, _, content in items}

    def _live(self) -> set[Content]:
        found = {*self._reachable[1], *self.sim.exempt}
        for checkout in self.checkouts:
            known = self._is_known(checkout)
            for path in checkout.paths() if checkout.head else ():
                contents = (checkout.staged(path), checkout.file(path))
                found.update(
                    contents
                    if known
                    else {checkout.real.files[path]}.intersection(contents) - {checkout.real.committed[path]}
                )
        return found

    def _is_known(self, checkout: Checkout) -> bool:
        """Whether it is still there, and it is known which committed files it has."""
        head = self.refs.get(checkout.branch) if checkout.branch else checkout.head
        return checkout.head is not None and not isinstance(head, UnknownCommit)

    def id(self, content: str) -> str:
        """A content as a blob's id, where that can be had at a fair cost."""
        if on_disk(content) and content not in self.ids:
            status = self._disk.status(content[1:])
            known = status and self._snapshots.stamps.get(stamp(status))
            late = self.repo.deadline is not None and time.monotonic() > self.repo.deadline
            if status and not known and self._hashed + status.st_size <= MAX_HASHED and not late:
                self._hashed += status.st_size
                known = self._disk.oid(content[1:], status, self.repo.object_format)
            self.ids[content] = known or content
        return self.ids.get(content, content)

    def _in_memory(self, items: list[Item]) -> set[Content]:
        found = self._live() | self.kept
        for checkout in self.checkouts:
            if self.cache.head(checkout.real) in self.tips:
                found.update(checkout.real.committed.values())
        return found

    def _in_git(self, items: list[Item]) -> set[Content]:
        ids = {self.id(content) for _, _, content in items}
        stored = ids.intersection(self._lookup([oid for oid in ids if not on_disk(oid)]))
        items = [item for item in items if self.id(item[2]) in stored]
        held: set[Content] = set()
        if len(stored) <= _MAX_PATHS:
            held = {
                oid for oid in stored for it in self.checkouts if self._is_known(it) and it.real.has_unchanged_copy(oid)
            }
        if stored <= held or not self.tips:
            return held
        paths = {path for _, path, _ in items} | self.extra_paths
        paths.update(path for it in self.checkouts for path, content in it.real.committed.items() if content in stored)
        tips = [
            *self.tips,
            *(it for entry in self.refs.real.stash if entry.oid in self.tips for it in entry.parents[1:]),
        ]
        recent = self.repo.start("rev-list", f"-n{MAX_COMMITS}", "--stdin", stdin=lines(tips)).output()
        changed = versions(self.repo, recent, "-m", paths if len(paths) <= _MAX_PATHS else ())
        held.update(blob for _, _, blobs in changed for blob in blobs)
        if recent.count(b"\n") == MAX_COMMITS and len(tips) * len(paths) <= _MAX_LOOKUPS:
            held.update(self._lookup([f"{tip}:{path}" for tip in tips for path in paths if "\n" not in path]))
        return held

    def _lookup(self, names: list[str]) -> list[str]:
        """The ids of those that exist."""
        if not names:
            return []
        rows = self.repo.text("cat-file", "--batch-check=%(objectname)", "--buffer", stdin=lines(names), ok=(0, 128))
        return [row for row in rows.split("\n") if " " not in row]

    def _in_other_files(self, items: list[Item]) -> set[Content]:
        others = []
        for checkout in self.checkouts:
            if not checkout.real.large:
                checkout.real.load_untracked()
            elif self._is_known(checkout):
                others += checkout.real.siblings(path for real, path, _ in items[:_MAX_PATHS] if real is checkout.real)
        others += [content for content in self._live() - self.sim.exempt if content and on_disk(content)]
        modelled = {checkout.real.root for checkout in self.checkouts}
        for root in self.refs.real.worktrees.keys() - modelled:
            others += [os.path.join(root, path) for _, path, _ in items[:_MAX_PATHS]]
        for checkout in self.checkouts[: len(self.checkouts) > 1]:
            others += [checkout.real.disk.root + path for _, path, _ in items if path not in checkout.real.committed]
        if not others:
            return set()
        sizes = {self._size(content) for _, _, content in items if on_disk(content)}
        if blobs := [content for _, _, content in items if not on_disk(content) and content != NEW]:
            listing = self.repo.text("cat-file", "--batch-check=%(objectsize)", stdin=lines(blobs), ok=(0, 128))
            sizes.update(int(row) for row in listing.split("\n") if row.isdecimal())
        return {self.id(other) for other in others if self._size(other) in sizes - {None}}

    def _size(self, path: str) -> int | None:
        status = self._disk.status(path[1:])
        return status and status.st_size

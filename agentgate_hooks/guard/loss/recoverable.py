"""Whether content would still be recoverable: held by a file, index, stash entry, ref or snapshot, or made by git."""

from __future__ import annotations

import os
import time
from functools import cached_property

from agentgate_hooks.git import history, trees, versions
from agentgate_hooks.git.disk import Disk, stamp
from agentgate_hooks.git.location import locate
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.guard.loss.history import changes
from agentgate_hooks.guard.loss.repo_cache import RepoCache
from agentgate_hooks.guard.loss.sim_state import Checkout, Refs, SimState, UnknownCommit, ancestry
from agentgate_hooks.guard.loss.worktree import NEW, Content, Worktree, on_disk
from agentgate_hooks.messages import Problem
from agentgate_hooks.state import State
from agentgate_hooks.store import snapshots

MAX_COMMITS = 500
"""How far back in history an old version of a file is looked for."""
MAX_HASHED = 256 * 2**20
"""Past this many bytes, a file that no snapshot has seen unchanged counts as lost without being read."""
_MAX_PATHS, _MAX_LOOKUPS = 200, 20_000
_MAX_TRIAL_MERGES = 10
_MERGE_STATE_FILES = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "sequencer", "SQUASH_MSG")
Item = tuple[Worktree, str, str]
"""A path in a worktree, and the content that it would lose."""


class Recoverable:
    """Looks for other copies of content in one simulated state, the cheap places first."""

    def __init__(self, cache: RepoCache, sim: SimState, refs: Refs, checkouts: list[Checkout]) -> None:
        self.cache, self.sim, self.refs, self.checkouts = cache, sim, refs, checkouts
        self.repo: Repo = refs.real.repo
        self.extra_paths: set[str] = set()
        """More paths under which history may hold a content, as it does after a rename."""
        self.ids: dict[str, str] = {}
        self._disk, self._hashed = Disk("/"), 0

    @cached_property
    def _reachable(self) -> tuple[set[str], set[Content]]:
        """The real commits that refs would still point to, and the contents of the simulated ones."""
        heads = {**self.refs.real.worktrees, **{it.real.root: it.head for it in self.checkouts}}.values()
        detached = [head for head in heads if not str(head).startswith("refs/") and head and str(head).strip("0")]
        real, simulated = ancestry([*self.refs.lasting().values(), *self.refs.stash, *detached])
        return real, {content for commit in simulated for content in [*commit.tree.values(), *commit.holds]}

    @property
    def tips(self) -> set[str]:
        """The real commits that a ref, a stash entry or a detached HEAD would still point to."""
        return self._reachable[0]

    @cached_property
    def _snapshots(self) -> snapshots.Holdings:
        return snapshots.holdings([State(self.repo), State(locate(self.cache.folder))])

    @property
    def kept(self) -> set[str]:
        """The ids of the contents and commits in snapshots."""
        return self._snapshots.ids

    def unrecoverable(self, items: list[Item]) -> set[str]:
        """Return the contents of which no copy would remain."""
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
        """Return the contents that the loaded files, the index and simulated commits would still hold."""
        found = {*self._reachable[1], *self.sim.exempt}
        for checkout in self.checkouts:
            known = self._is_known(checkout)
            if not checkout.head:
                continue
            # A worktree or submodule inside this one answers for its own files.
            root = checkout.real.disk.root
            inner = tuple(it.real.disk.root for it in self.checkouts if len(it.real.disk.root) > len(root))
            for path in checkout.paths():
                if (root + path).startswith(inner):
                    continue
                contents = {checkout.staged(path), checkout.file(path)}
                if not known:  # only an edit that is carried along is sure to stay
                    contents = (contents & {checkout.real.files[path]}) - {checkout.real.committed[path]}
                found |= contents
        return found

    def _is_known(self, checkout: Checkout) -> bool:
        """Return whether it is still there, and it is known which committed files it has."""
        head = self.refs.get(checkout.branch) if checkout.branch else checkout.head
        return checkout.head is not None and not isinstance(head, UnknownCommit)

    def id(self, content: str) -> str:
        """Return a content's blob id; or the content as it is, if hashing it would cost too much."""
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
        """Return the contents that are known to stay without asking git."""
        found = self._live() | self.kept
        for checkout in self.checkouts:
            if self.cache.head(checkout.real) in self.tips:
                found.update(checkout.real.committed.values())
        return found

    def _in_git(self, items: list[Item]) -> set[Content]:
        """Return those of the contents that an unchanged tracked file or the remaining history holds."""
        ids = {self.id(content) for _, _, content in items}
        stored = ids & versions.stored_blobs(self.repo, [oid for oid in ids if not on_disk(oid) and oid != NEW])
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
        recent = versions.newest_commits(self.repo, tips, MAX_COMMITS)
        for version in versions.changed_by(
            self.repo, recent, paths if len(paths) <= _MAX_PATHS else (), each_parent=True
        ):
            held.update([*version.old, version.new])
        if len(recent) == MAX_COMMITS and len(tips) * len(paths) <= _MAX_LOOKUPS:
            at_tips = [f"{tip}:{path}" for tip in tips for path in paths if "\n" not in path]
            held.update(versions.stored_blobs(self.repo, at_tips))
        return held

    def _in_other_files(self, items: list[Item]) -> set[Content]:
        """Return the ids of the files, in any worktree, that have the size of one of the contents."""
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
        if len(self.checkouts) > 1:
            first = self.checkouts[0].real
            others += [first.disk.root + path for _, path, _ in items if path not in first.committed]
        if not others:
            return set()
        sizes = {self._size(content) for _, _, content in items if on_disk(content)}
        blobs = [content for _, _, content in items if not on_disk(content) and content != NEW]
        sizes.update(blob.size for blob in self.repo.lookup(versions.stored_blobs(self.repo, blobs)).values())
        return {self.id(other) for other in others if self._size(other) in sizes - {None}}

    def _size(self, path: str) -> int | None:
        status = self._disk.status(path[1:])
        return status and status.st_size

    def written_by_merge(self, worktree: Worktree, items: list[tuple[str, str]]) -> set[tuple[str, str]]:
        """Return each path and content that is just what an unfinished merge wrote, conflict markers included."""
        paths = [path for path, _ in items]
        if not any(os.path.exists(os.path.join(worktree.repo.git_dir, name)) for name in _MERGE_STATE_FILES):
            # A conflicted `stash pop` leaves an AUTO_MERGE too, but with what was staged beforehand mixed in.
            paths = [path for path in paths if path in worktree.unmerged]
        if not paths or not (tree := worktree.repo.resolve("AUTO_MERGE")):
            return set()
        merged = trees.files(worktree.repo, tree, *paths[:1000])
        return {
            (path, content)
            for path, content in items
            if path in merged and self._is_blob(worktree, path, content, merged[path].oid)
        }

    def _is_blob(self, worktree: Worktree, path: str, content: str, oid: str) -> bool:
        if self.id(content) == oid:
            return True
        # git may have written other line ends than the blob has.
        return on_disk(content) and not os.path.islink(content) and versions.blob_of_file(worktree.repo, path) == oid

    def is_squashed_into_base(self, tip: str) -> bool:
        """Return whether the base took in this branch as a whole: merging it again, then or now, changes nothing."""
        from agentgate_hooks.git.base import find_base

        try:
            base = find_base(self.repo)
        except Problem:  # it is named, but not fetched
            return False
        names = (base.ref, f"refs/heads/{base.branch}") if base else ()
        for target in self.tips.intersection(map(self.refs.get, names)):
            starts = history.merge_bases(self.repo, target, [tip])
            if not starts or starts[0] == target or not (paths := list(changes(self.repo, starts[0], tip))):
                continue
            touching = versions.commits_touching(self.repo, starts[0], target, paths[:_MAX_PATHS])
            trials = [target, *touching[:_MAX_TRIAL_MERGES], *touching[-_MAX_TRIAL_MERGES:]]
            if touching and self._adds_nothing(tip, trials):
                return True
        return False

    def _adds_nothing(self, tip: str, targets: list[str]) -> bool:
        """Return whether merging `tip` into one of these commits leaves its tree as it is."""
        import tempfile

        from agentgate_hooks.git import commits

        with tempfile.TemporaryDirectory() as folder:
            for target in dict.fromkeys(targets):
                tree, _ = commits.merge(self.repo.writing_to(folder), target, tip)
                if tree and tree == self.repo.resolve(f"{target}^{{tree}}"):
                    return True
        return False

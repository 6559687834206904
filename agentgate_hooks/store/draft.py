"""Write a snapshot. It exists whole or not at all."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from functools import cached_property

from agentgate_hooks import fast_stdlib, policy, record, state
from agentgate_hooks.git import blobs, disk, packs
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Entry
from agentgate_hooks.messages import UNCHECKED, Problem
from agentgate_hooks.store import locations, snapshots
from agentgate_hooks.store.content import Holder, Writer
from agentgate_hooks.store.snapshots import SavedWorktree, Snapshot

_MAX_REASON = 500


class Draft(ExitStack):
    """A snapshot in the making. Use it in a `with` block, and call `finish` last: without that, nothing stays."""

    def __init__(self, project: state.State, reason: str, kind: str = locations.SNAPSHOTS) -> None:
        super().__init__()
        self.project, self.reason, self._kind = project, reason[:_MAX_REASON], kind
        self.id, self.time = os.urandom(4).hex(), record.timestamp()
        self.worktrees: list[SavedWorktree] = []

    @cached_property
    def writer(self) -> Writer:
        store, temporary = locations.writable(self.project), self._kind == locations.CHECKS
        return self.enter_context(Writer(store, self._kind, snapshots.LIMITS, temporary=temporary))

    def folder(self, root: str) -> WorktreeDraft:
        """Start on files that are restored without git."""
        self.worktrees.append(SavedWorktree(root))
        return WorktreeDraft(self, self.worktrees[-1], None)

    def worktree(self, repo: Repo, head: str | None = None, commit: str | None = None) -> WorktreeDraft:
        """Start on a worktree. With its `head` and `commit`, it can be checked out again if it is removed."""
        saved = SavedWorktree(repo.root, repo.git_dir, repo.common_dir)
        saved.head, saved.commit = head, commit
        self.worktrees.append(saved)
        return WorktreeDraft(self, saved, repo)

    def keep_blob(self, blob: blobs.Blob, oid: str) -> bool:
        """Keep content whose id is known. Return False if the bytes turn out not to have that id."""
        return self.writer.reuse(oid, blob.size) or self.writer.add(blob, blobs.format_of(oid)) == oid

    def commit(self, made: float | None = None) -> Holder:
        """Publish the snapshot without reading it back."""
        anchor, store = locations.anchor(self.project), self.writer.store
        parts = [saved.to_json(anchor) for saved in self.worktrees]
        manifest = {"version": snapshots.VERSION, "time": self.time, "reason": self.reason, "parts": parts}
        self.writer.write(snapshots.MANIFEST, [fast_stdlib.dumps(manifest).encode()])
        holder = self.writer.commit(self.id, made)
        if self._kind == locations.SNAPSHOTS and os.path.dirname(store.folder) == locations.user_stores():
            with suppress(OSError):  # the link is needed only if the project's path or the environment changes
                state.write(self.project.shared(locations.LINKS, self.id), os.fsencode(store.folder))
        return holder

    def finish(self) -> Snapshot:
        """Publish the snapshot, flushed to disk, and return it."""
        return snapshots.read(self.project, self.commit())


class WorktreeDraft:
    """Fills in what a draft takes from one worktree."""

    def __init__(self, draft: Draft, saved: SavedWorktree, repo: Repo | None) -> None:
        self._draft, self.saved, self._repo = draft, saved, repo
        self._disk = disk.Disk(saved.root)
        self._format = repo.object_format if repo else "sha1"

    def keep_files(self, paths: Iterable[str]) -> None:
        """Keep these files as they are on disk, however large. A missing one is kept as absent."""
        for path in dict.fromkeys(paths):
            status = self._disk.status(path)
            self.saved.files[path] = Entry(disk.mode(status), self._store(path, status)) if status else None
            if status:
                self.saved.permissions[path] = permissions(status)
        self.saved.permissions.update(self._disk.folder_permissions(self.saved.files))

    def _store(self, path: str, status: os.stat_result) -> str:
        writer, stamp, full_path = self._draft.writer, disk.stamp(status), self._disk.root + path
        if oid := writer.unchanged(full_path, stamp, status.st_size, self._format):
            return oid
        settled = disk.is_settled(status.st_ctime_ns, time.time_ns())
        oid = writer.add(self._disk.blob(path, status), self._format)
        after = self._disk.status(path)
        if not after or disk.stamp(after) != stamp:
            step = "Stop what writes it, then try again."
            raise Problem("A file changed while it was being kept.", [path], step, UNCHECKED)
        if settled:
            writer.remember(full_path, stamp, oid)
        return oid

    def keep_staged(self, entries: Mapping[str, Entry | None]) -> None:
        """Keep these entries of the index. None stands for a path that it lacks."""
        assert self._repo
        with self._repo.batched() as repo:
            contents = blobs.in_repo(repo, (entry.oid for entry in entries.values() if entry))
            for path, entry in entries.items():
                if entry and not (entry.oid in contents and self._draft.keep_blob(contents[entry.oid], entry.oid)):
                    step = "Stage it again, or unstage it, then try again."
                    raise Problem("git cannot read a staged version, so it cannot be kept.", [path], step, UNCHECKED)
        self.saved.staged.update(entries)

    def keep_commits(self, tips: Iterable[str], excluding: Iterable[str]) -> None:
        """Keep all the objects that `tips` reach and `excluding` does not."""
        assert self._repo
        self.saved.pack = f"{self._draft.worktrees.index(self.saved)}.pack"
        self._draft.writer.write(self.saved.pack, packs.pack(self._repo, tips, excluding))


def copy(project: state.State, snapshot: Snapshot) -> None:
    """Write a snapshot to the best writable store, with the same id and age. The original stays."""
    if locations.writable(project).holder(locations.SNAPSHOTS, snapshot.id).made():
        return  # by a process that was killed before it could remove the original
    with Draft(project, snapshot.reason) as draft:
        draft.id, draft.time, draft.worktrees = snapshot.id, snapshot.time, snapshot.worktrees
        for saved in snapshot.worktrees:
            for path, entry in saved.contents():
                if not draft.keep_blob(snapshot.blob(path, entry), entry.oid):
                    raise snapshot.damaged(path)
            if saved.pack:
                draft.writer.write(saved.pack, blobs.in_file(snapshot.holder.file(saved.pack)).chunks())
        draft.commit(min(snapshot.holder.made(), time.time()))


def reason_before(project: state.State, command: str) -> str:
    """Return the reason for a snapshot taken before a command. Arguments may hold secrets, so the policy decides."""
    try:
        allowed = policy.load(project).record.arguments
    except (Problem, OSError):  # a broken policy must not stand between the user and a snapshot
        allowed = False
    return f"before {command}" if allowed else "before a command"


def permissions(status: os.stat_result) -> int:
    return status.st_mode & 0o777

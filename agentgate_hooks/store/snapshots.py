"""Find and read snapshots: copies of work that are kept for 30 days, out of reach of git's housekeeping.

A snapshot is a holder in the store, with a `snapshot.json` that lists what it took from each worktree.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from agentgate_hooks import messages, state
from agentgate_hooks.git import blobs
from agentgate_hooks.git.trees import Entry
from agentgate_hooks.store import locations
from agentgate_hooks.store.content import DAY, Holder, Limits, Store
from agentgate_hooks.store.locations import CHECKS, LINKS, SNAPSHOTS

VERSION = 2
MANIFEST = "snapshot.json"
LIMITS = Limits(max_age=state.KEEP_SECONDS, max_size=10 * 2**30, min_age=7 * DAY)


class SavedWorktree:
    """What a snapshot took from one worktree or plain folder."""

    def __init__(self, root: str, git_dir: str | None = None, common_dir: str | None = None) -> None:
        self.root, self.git_dir, self.common_dir = root, git_dir, common_dir
        self.head: str | None = None
        self.commit: str | None = None
        """With `head`, what it takes to check the worktree out again."""
        self.files: dict[str, Entry | None] = {}
        self.staged: dict[str, Entry | None] = {}
        """In both, None stands for a path that was absent."""
        self.permissions: dict[str, int] = {}
        """Of files, and of the folders that lead to them. The root's path is empty."""
        self.stashes: list[tuple[str, str]] = []
        """Each entry's commit and message, newest first."""
        self.refs: list[tuple[str, str]] = []
        self.pack: str | None = None
        """The name of the file that holds the commits."""
        self.held: list[str] = []
        """The commits and blobs for which the pack was made."""
        self.stamps: dict[str, str] = {}
        """In version 1, the id of each large file by its stamp. The store keeps these now."""

    @staticmethod
    def from_json(stored: dict[str, Any], anchor: str) -> SavedWorktree:
        def absolute(key: str) -> str | None:
            return os.path.normpath(os.path.join(anchor, stored[key])) if stored.get(key) else None

        def entries(key: str) -> dict[str, Entry | None]:
            return {path: Entry(*entry) if entry else None for path, entry in stored.get(key, {}).items()}

        root = os.path.normpath(os.path.join(anchor, stored["root"]))
        saved = SavedWorktree(root, absolute("git_dir"), absolute("common_dir"))
        saved.files, saved.staged = entries("files"), entries("staged")
        for key in ("head", "commit", "permissions", "stashes", "refs", "pack", "held", "stamps"):
            setattr(saved, key, stored.get(key, getattr(saved, key)))
        return saved

    def to_json(self, anchor: str) -> dict[str, object]:
        """Return it with paths relative to `anchor`, so that a moved project restores its own files."""
        stored = {key: value for key, value in vars(self).items() if value and key != "stamps"}
        for key in stored.keys() & {"root", "git_dir", "common_dir"}:
            stored[key] = os.path.relpath(stored[key], anchor)
        return stored

    def contents(self) -> Iterator[tuple[str, Entry]]:
        """Yield the path and entry of each file and staged version that was present."""
        for path, entry in [*self.files.items(), *self.staged.items()]:
            if entry:
                yield path, entry


class Snapshot:
    def __init__(self, holder: Holder, stored: dict[str, Any], anchor: str) -> None:
        self.holder, self.id, self.folder = holder, holder.name, holder.folder
        self.time: str = stored["time"]
        self.reason: str = stored["reason"]
        self.worktrees = [SavedWorktree.from_json(part, anchor) for part in stored["parts"]]

    def blob(self, path: str, entry: Entry) -> blobs.Blob:
        """Return an entry's content, not yet verified."""
        blob = self.holder.blob(entry.oid)
        if blob is None:
            raise self.damaged(path)
        return blob

    def verify(self, path: str, entry: Entry) -> None:
        """Raise Problem unless an entry's content is whole."""
        if self.blob(path, entry).oid(blobs.format_of(entry.oid)) != entry.oid:
            raise self.damaged(path)

    def damaged(self, path: str) -> messages.Problem:
        return messages.Problem(f"Snapshot {self.id} is damaged.", [path], code=messages.UNCHECKED)

    def summary(self) -> str:
        numbers = {
            ("file", ""): sum(len(saved.files) for saved in self.worktrees),
            ("staged version", ""): sum(len(saved.staged) for saved in self.worktrees),
            ("stash entry", "stash entries"): sum(len(saved.stashes) for saved in self.worktrees),
            ("branch", "branches"): sum(len(saved.refs) for saved in self.worktrees),
        }
        return ", ".join(messages.count(number, *noun) for noun, number in numbers.items() if number) or "nothing"


class Version1Holder(Holder):
    """A snapshot of release 0.1, which lies in the project's state folder and has its own copy of all its content."""

    def path(self, oid: str) -> str:
        return self.file(f"files/{oid}")


class Holdings:
    """What snapshots hold."""

    def __init__(self) -> None:
        self.ids: set[str] = set()
        """Of blobs and commits."""
        self.stamps: dict[str, str] = {}
        """The id of a file's content by its stamp, so that an unchanged file need not be read."""


def read(project: state.State, holder: Holder) -> Snapshot:
    """Return the snapshot in a holder. Raises Problem if it cannot be used."""
    stored = state.read_json(holder.file(MANIFEST)) or {}
    if stored.get("version", VERSION) not in (1, VERSION):
        headline = f"Snapshot {holder.name} is from another version of agentgate."
        raise messages.Problem(headline, (), "Upgrade agentgate.")
    anchor = project.folder if isinstance(holder, Version1Holder) else locations.anchor(project)
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        snapshot = Snapshot(holder, stored, anchor)
        from_sandbox = holder.folder.startswith(tuple(project.outbox_paths()))
        if not from_sandbox or project.is_sandboxed() or _stays_inside(snapshot, [anchor, project.root]):
            return snapshot
    raise messages.Problem(f"Snapshot {holder.name} is damaged.", [holder.folder], code=messages.UNCHECKED)


def _stays_inside(snapshot: Snapshot, roots: list[str]) -> bool:
    """Return whether restoring would write only the project's own files, as the sandbox that made it may."""
    for saved in snapshot.worktrees:
        folders = filter(None, (saved.root, saved.git_dir, saved.common_dir))
        if not all(any(locations.is_inside(folder, root) for root in roots) for folder in folders):
            return False
        real_root = os.path.realpath(saved.root)
        for path in [*saved.files, *saved.staged, *saved.permissions]:
            full = os.path.join(real_root, path, "")
            in_git_dir = any(full.lower().startswith(f"{root}/.git/".lower()) for root in roots)
            if in_git_dir or path.startswith("/") or (path and {"", ".", ".."} & set(path.split("/"))):
                return False
        if "/" in (saved.pack or "") or not all(entry.oid.isalnum() for _, entry in saved.contents()):
            return False
    return True


def holders(project: state.State, kind: str = SNAPSHOTS) -> list[Holder]:
    """Return the project's holders of a kind, wherever they lie, newest first."""
    stores = [*locations.trusted(project), *locations.in_outbox(project)]
    found = [holder for store in stores for holder in store.holders(kind)]
    if kind == SNAPSHOTS:
        found += [*_linked_holders(project), *version_1_holders(project)]
    by_name = {holder.name: holder for holder in reversed(found) if holder.made()}  # the main store's copy wins
    return sorted(by_name.values(), key=Holder.made, reverse=True)


def _linked_holders(project: state.State) -> Iterator[Holder]:
    for name in state.names(project.shared(LINKS)):
        if folder := state.read(project.shared(LINKS, name)):
            yield Store(os.fsdecode(folder)).holder(SNAPSHOTS, name)


def version_1_holders(project: state.State) -> list[Holder]:
    names = filter(str.isalnum, state.names(project.shared(SNAPSHOTS)))
    return [Version1Holder(project.shared(SNAPSHOTS, name)) for name in names]


def load(project: state.State, snapshot_id: str) -> Snapshot:
    """Return a snapshot, or a check's copies, by id."""
    for kind in (SNAPSHOTS, CHECKS):
        for holder in holders(project, kind):
            if holder.name == snapshot_id:
                return read(project, holder)
    step = f"List them: {messages.command('snapshot', '--list')}"
    raise messages.Problem(f"There is no snapshot {snapshot_id}.", (), step)


def readable(project: state.State, candidates: Iterable[Holder]) -> Iterator[Snapshot]:
    """Yield the snapshot in each holder that is not damaged."""
    for holder in candidates:
        with suppress(messages.Problem):
            yield read(project, holder)


def every(project: state.State, max_age: float = LIMITS.max_age) -> list[Snapshot]:
    """Return the readable snapshots that are no older than this, newest first."""
    return list(readable(project, [holder for holder in holders(project) if time.time() - holder.made() < max_age]))


def holdings(projects: Iterable[state.State]) -> Holdings:
    """Return what snapshots hold. One on its last day does not count: it would be gone before the work was missed."""
    found = Holdings()
    stores = set()
    for project in {project.folder: project for project in projects}.values():
        for snapshot in every(project, LIMITS.max_age - DAY):
            stores.add(snapshot.holder.store.folder)
            for saved in snapshot.worktrees:
                ids = {entry.oid for _, entry in saved.contents()} - found.ids
                found.ids.update(filter(snapshot.holder.blob, ids))
                found.stamps.update(saved.stamps)
                if saved.pack and os.path.isfile(snapshot.holder.file(saved.pack)):
                    found.ids.update(saved.held)
    for folder in stores:
        found.stamps.update((stamp, oid) for stamp, oid in Store(folder).stamps().values() if oid in found.ids)
    return found

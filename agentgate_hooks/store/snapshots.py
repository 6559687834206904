"""Copies of work, kept for 30 days in the state folder, where git's housekeeping cannot reach them.

A snapshot is a folder: `snapshot.json`, the raw contents under `files/`, and commits as `N.pack`. It has one part for
each worktree that it took something from.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from agentgate_hooks import fast_stdlib, messages, state
from agentgate_hooks.git.disk import Disk
from agentgate_hooks.git.trees import Entry

VERSION = 1
Content = tuple[str, bytes]
"""A file's git mode and raw bytes."""
_LAST_DAY = 24 * 3600


class Part:
    def __init__(self, stored: dict[str, Any], state_folder: str) -> None:
        self.root: str = os.path.normpath(os.path.join(state_folder, stored["root"]))
        self.git_dir, self.common_dir = (
            os.path.normpath(os.path.join(state_folder, stored[key])) if stored.get(key) else None
            for key in ("git_dir", "common_dir")
        )
        self.head: str | None = stored.get("head")
        self.commit: str | None = stored.get("commit")
        self.files, self.staged = (
            {str(path): Entry(*entry) if entry else None for path, entry in stored.get(key, {}).items()}
            for key in ("files", "staged")
        )
        """None stands for a file that was absent."""
        self.permissions: dict[str, int] = stored.get("permissions", {})
        self.stamps: dict[str, str] = stored.get("stamps", {})
        """The id of each file's content, by its stamp: an unchanged file need not be read again."""
        self.stashes: list[tuple[str, str]] = stored.get("stashes", [])
        """Each entry's commit and message, newest first."""
        self.refs: list[tuple[str, str]] = stored.get("refs", [])
        self.pack: str | None = stored.get("pack")
        self.held: list[str] = stored.get("held", [])
        """The commits and blobs for whose sake the pack was made."""


class Snapshot:
    def __init__(self, folder: str, stored: dict[str, Any]) -> None:
        self.id, self.folder = os.path.basename(folder), folder
        self.time: str = stored["time"]
        self.reason: str = stored["reason"]
        self.parts = [Part(part, os.path.dirname(os.path.dirname(folder))) for part in stored["parts"]]

    def chunks(self, path: str, entry: Entry) -> Iterator[bytes]:
        look = Disk(os.path.join(self.folder, "files"))
        status = look.status(entry.oid)
        if not status or look.oid(entry.oid, status, object_format(entry)) != entry.oid:
            raise messages.Problem(f"Snapshot {self.id} is damaged.", [path], code=messages.UNCHECKED)
        return look.chunks(entry.oid, status)

    def summary(self) -> str:
        numbers = {
            ("file", ""): sum(len(part.files) for part in self.parts),
            ("staged version", ""): sum(len(part.staged) for part in self.parts),
            ("stash entry", "stash entries"): sum(len(part.stashes) for part in self.parts),
            ("branch", "branches"): sum(len(part.refs) for part in self.parts),
        }
        return ", ".join(messages.count(number, *noun) for noun, number in numbers.items() if number) or "nothing"


class Holdings:
    def __init__(self) -> None:
        self.ids: set[str] = set()
        self.stamps: dict[str, str] = {}


def object_format(entry: Entry) -> str:
    return "sha256" if len(entry.oid) == 64 else "sha1"


def take(project: state.State, reason: str, files: Mapping[str, Content | None]) -> str:
    """Keep these contents, and give the snapshot's id."""
    from agentgate_hooks.store.draft import Draft

    with Draft(project, reason) as draft:
        part = draft.plain_part(project.root)
        for path, content in files.items():
            part.files[path] = draft.store(content, "sha1")
        return draft.finish().id


def load(project: state.State, identity: str) -> Snapshot:
    folder = project.shared("snapshots", identity if identity.isalnum() else "none")
    step = f"List them: {messages.command('snapshot', '--list')}" if not os.path.isdir(folder) else ""
    data = state.read(os.path.join(folder, "snapshot.json"))
    if data is None:
        raise messages.Problem(f"There is no snapshot {identity}.", (), step)
    try:
        stored = fast_stdlib.loads(data.decode())
        if stored["version"] != VERSION:
            raise messages.Problem(
                f"Snapshot {identity} is from another version of agentgate.", (), "Upgrade agentgate."
            )
        return Snapshot(folder, stored)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise messages.Problem(f"Snapshot {identity} is damaged.", [folder], code=messages.UNCHECKED) from None


def every(project: state.State, seconds: float = state.KEEP_SECONDS) -> list[Snapshot]:
    """Those that can be read and are no older than this, newest first."""
    found = []
    for name in filter(str.isalnum, state.names(project.shared("snapshots"))):
        try:
            if (made := os.stat(project.shared("snapshots", name)).st_mtime) > time.time() - seconds:
                found.append((made, load(project, name)))
        except (messages.Problem, FileNotFoundError):
            continue
    return [snapshot for _, snapshot in sorted(found, key=lambda pair: -pair[0])]


def holdings(projects: Iterable[state.State]) -> Holdings:
    """What snapshots hold. One on its last day does not count: it would be gone before anyone missed the work."""
    found = Holdings()
    for project in {project.folder: project for project in projects}.values():
        for snapshot in every(project, state.KEEP_SECONDS - _LAST_DAY):
            found.ids.update(state.names(os.path.join(snapshot.folder, "files")))
            for part in snapshot.parts:
                found.stamps.update(part.stamps)
                if part.pack and os.path.isfile(os.path.join(snapshot.folder, part.pack)):
                    found.ids.update(part.held)
    return found

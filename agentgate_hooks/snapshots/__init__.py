"""Copies of work, kept for 30 days in the state folder, where git's housekeeping cannot reach them."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import NamedTuple

from agentgate_hooks import messages, record, state
from agentgate_hooks.git.trees import Entry, object_id

VERSION = 1
Content = tuple[str, bytes]
"""A file's git mode and raw bytes."""


class Snapshot(NamedTuple):
    id: str
    folder: str
    time: str
    reason: str
    root: str
    files: dict[str, Entry | None]
    """None stands for a file that was absent."""

    def content(self, path: str) -> Content | None:
        entry = self.files[path]
        if entry is None:
            return None
        data = state.read(os.path.join(self.folder, "files", entry.oid))
        if data is None or object_id("blob", data, "sha256" if len(entry.oid) == 64 else "sha1") != entry.oid:
            raise messages.Problem(f"Snapshot {self.id} is damaged.", [path], code=messages.UNCHECKED)
        return entry.mode, data


def take(project: state.State, reason: str, files: Mapping[str, Content | None]) -> str:
    """Keep these contents, and give the snapshot's id. It exists whole or not at all."""
    state.prune(project.shared("snapshots"))
    identity = os.urandom(4).hex()
    draft = project.shared("snapshots", f".{identity}")
    try:
        entries: dict[str, Entry | None] = dict.fromkeys(files)
        for path, content in files.items():
            if content:
                entry = entries[path] = Entry(content[0], object_id("blob", content[1], "sha1"))
                state.write(os.path.join(draft, "files", entry.oid), content[1])
        about = {"version": VERSION, "time": record.timestamp(), "reason": reason, "root": project.root}
        state.write(os.path.join(draft, "snapshot.json"), json.dumps({**about, "files": entries}).encode())
        os.rename(draft, project.shared("snapshots", identity))
    finally:
        state.remove(draft)
    return identity


def load(project: state.State, identity: str) -> Snapshot:
    folder = project.shared("snapshots", identity if identity.isalnum() else "none")
    data = state.read(os.path.join(folder, "snapshot.json"))
    if data is None:
        step = f"List them: {messages.command('snapshot', '--list')}"
        raise messages.Problem(f"There is no snapshot {identity}.", (), step)
    stored = json.loads(data)
    files = {path: entry and Entry(*entry) for path, entry in stored["files"].items()}
    return Snapshot(identity, folder, stored["time"], stored["reason"], stored["root"], files)

from __future__ import annotations

import difflib
import os
from collections.abc import Iterator

import click

from agentgate_hooks import messages, record
from agentgate_hooks.cli import output
from agentgate_hooks.git.blobs import Blob
from agentgate_hooks.git.disk import Disk
from agentgate_hooks.git.repo import find
from agentgate_hooks.state import State
from agentgate_hooks.store import restore, snapshots, upkeep
from agentgate_hooks.store.draft import permissions
from agentgate_hooks.store.snapshots import SavedWorktree, Snapshot

_MAX_DIFFED = 2**20
EMPTY = Blob(0, tuple)


@click.command("restore")
@click.argument("snapshot_id", metavar="ID")
@click.option("--diff", is_flag=True, help="Only show what has changed since the snapshot.")
@output.json_option
def command(snapshot_id: str, diff: bool, as_json: bool) -> int:
    """Put a snapshot back, keeping what that overwrites."""
    project = State(find())
    upkeep.run(project)
    snapshot = snapshots.load(project, snapshot_id)
    if diff:
        _show(project, snapshot, as_json)
        return messages.PASS
    paths, others, undo = restore.restore(project, snapshot)
    record.append(
        project, "restore", asked=f"restore {snapshot_id}", answer="done", by=record.THE_POLICY, required=False
    )
    if as_json:
        output.document({"id": snapshot_id, "restored": paths, "also": others, "undo": undo})
        return messages.PASS
    for other in others:
        output.say(f"Restored {other}.")
    if undo:
        output.say(f"Restored {', '.join(messages.truncate(paths))}.")
        output.say(f"To take that back: {messages.command('restore', undo)}")
    elif not others:
        output.say("Nothing differs from the snapshot.")
    return messages.PASS


def _show(project: State, snapshot: Snapshot, as_json: bool) -> None:
    files, others = {}, []
    for saved in snapshot.worktrees:
        for change in restore.file_differences(saved):
            name = restore.label(project, saved, change.path)
            files[name] = list(_diff(name, snapshot, saved, change))
        for change in restore.staged_differences(saved):
            others.append(f"staged version of {restore.label(project, saved, change.path)}")
        others += restore.missing_refs(saved)
    if as_json:
        output.document({"id": snapshot.id, "files": files, "also": others})
        return
    lines = [line for file in files.values() for line in file] + [f"only in the snapshot: {one}" for one in others]
    for line in lines or ["Nothing differs."]:
        output.say(line.expandtabs())


def _diff(name: str, snapshot: Snapshot, saved: SavedWorktree, change: restore.Difference) -> Iterator[str]:
    yield f"--- {name} ({'snapshot' if change.saved else 'absent'})"
    yield f"+++ {name} ({'now' if change.current else 'absent'})"
    files, old, new = Disk(saved.root), EMPTY, EMPTY
    if change.saved:
        snapshot.verify(name, change.saved)
        old = snapshot.blob(name, change.saved)
    if status := files.status(change.path):
        new = files.blob(change.path, status)
    if change.saved and change.current and status:
        before, now = saved.permissions.get(change.path), permissions(status)
        if change.saved.mode != change.current.mode:
            yield f"mode {change.saved.mode} is now {change.current.mode}"
        elif before not in (None, now):
            yield f"permissions {before:03o} are now {now:03o}"
        if change.saved.oid == change.current.oid:
            return
    yield from content_diff(old, new)


def content_diff(old: Blob, new: Blob) -> list[str]:
    texts = [old.read(), new.read()] if max(old.size, new.size) <= _MAX_DIFFED else []
    if not texts or any(b"\0" in text for text in texts):
        return [f"binary or large: {old.size:,} bytes are now {new.size:,}"]
    lines = [os.fsdecode(text).removesuffix("\n").split("\n") if text else [] for text in texts]
    return list(difflib.unified_diff(lines[0], lines[1], lineterm=""))[2:]

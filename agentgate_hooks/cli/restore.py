from __future__ import annotations

import difflib
import os
from collections.abc import Iterator

import click

from agentgate_hooks import messages, record
from agentgate_hooks.cli import output
from agentgate_hooks.git.disk import Disk
from agentgate_hooks.git.repo import find
from agentgate_hooks.state import State
from agentgate_hooks.store import restore, restore_refs, snapshots
from agentgate_hooks.store.snapshots import Snapshot

_MAX_DIFFED = 2**20


@click.command("restore")
@click.argument("identity", metavar="ID")
@click.option("--diff", is_flag=True, help="Only show what has changed since the snapshot.")
@output.json_option
def command(identity: str, diff: bool, as_json: bool) -> int:
    """Put a snapshot back, keeping what that overwrites."""
    project = State(find())
    snapshot = snapshots.load(project, identity)
    if diff:
        _show(project, snapshot, as_json)
        return messages.PASS
    paths, others, undo = restore.restore(project, snapshot)
    record.append(project, "restore", asked=f"restore {identity}", answer="done", by=record.THE_POLICY, required=False)
    if as_json:
        output.document({"id": identity, "restored": paths, "also": others, "undo": undo})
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
    for part in snapshot.parts:
        look = Disk(part.root)
        for change in restore.file_differences(part):
            name, status = restore.label(project, part, change.path), look.status(change.path)
            old = b"".join(snapshot.chunks(name, change.kept)) if change.kept else b""
            files[name] = list(_diff(name, change, old, b"".join(look.chunks(change.path, status)) if status else b""))
        staged = restore.staged_differences(restore_refs.repository(part), part)
        others += [
            f"staged version of {restore.label(project, part, it.path)}" for it in staged
        ] + restore_refs.missing(part)
    if as_json:
        output.document({"id": snapshot.id, "files": files, "also": others})
        return
    lines = [line for file in files.values() for line in file] + [f"only in the snapshot: {it}" for it in others]
    for line in lines or ["Nothing differs."]:
        output.say(line.expandtabs())


def _diff(name: str, change: restore.Difference, old: bytes, new: bytes) -> Iterator[str]:
    yield f"--- {name} ({'snapshot' if change.kept else 'absent'})"
    yield f"+++ {name} ({'now' if change.now else 'absent'})"
    if change.kept and change.now and change.kept.mode != change.now.mode:
        yield f"mode {change.kept.mode} is now {change.now.mode}"
    if b"\0" in old + new or max(len(old), len(new)) > _MAX_DIFFED:
        yield f"binary or large: {len(old):,} bytes are now {len(new):,}"
    else:
        lines = [os.fsdecode(data).removesuffix("\n").split("\n") if data else [] for data in (old, new)]
        yield from list(difflib.unified_diff(lines[0], lines[1], lineterm=""))[2:]

from __future__ import annotations

import difflib
import os
from collections.abc import Iterator

import click

from agentgate_hooks import messages, record, snapshots
from agentgate_hooks.cli import output
from agentgate_hooks.git.repo import find
from agentgate_hooks.snapshots import restoring
from agentgate_hooks.state import State

_MOST_DIFFED = 2**20


@click.command("restore")
@click.argument("identity", metavar="ID")
@click.option("--diff", is_flag=True, help="Only show what has changed since the snapshot.")
@output.json_option
def command(identity: str, diff: bool, as_json: bool) -> int:
    """Put a snapshot back, keeping what that overwrites."""
    project = State(find())
    snapshot = snapshots.load(project, identity)
    if diff:
        lines = {change.path: list(_diff(change)) for change in restoring.differences(project, snapshot)}
        if as_json:
            output.document({"id": identity, "files": lines})
        for line in () if as_json else [line for file in lines.values() for line in file] or ["Nothing differs."]:
            output.say(line.expandtabs())
        return messages.PASS
    paths, undo = restoring.restore(project, snapshot)
    record.append(project, "restore", asked=f"restore {identity}", answer="done", by=record.THE_POLICY, required=False)
    if as_json:
        output.document({"id": identity, "restored": paths, "undo": undo})
    elif undo:
        output.say(f"Restored {', '.join(messages.some(paths))}.")
        output.say(f"To take that back: {messages.command('restore', undo)}")
    else:
        output.say("Nothing differs from the snapshot.")
    return messages.PASS


def _diff(change: restoring.Difference) -> Iterator[str]:
    (old_mode, old), (new_mode, new) = change.kept or ("", b""), change.now or ("", b"")
    yield f"--- {change.path} ({'snapshot' if change.kept else 'absent'})"
    yield f"+++ {change.path} ({'now' if change.now else 'absent'})"
    if old_mode and new_mode and old_mode != new_mode:
        yield f"mode {old_mode} is now {new_mode}"
    if b"\0" in old + new or max(len(old), len(new)) > _MOST_DIFFED:
        yield f"binary or large: {len(old):,} bytes are now {len(new):,}"
    else:
        lines = [os.fsdecode(data).removesuffix("\n").split("\n") if data else [] for data in (old, new)]
        yield from list(difflib.unified_diff(lines[0], lines[1], lineterm=""))[2:]

from __future__ import annotations

import os
import sys

import click

from agentgate_hooks import messages, record
from agentgate_hooks.cli import output
from agentgate_hooks.git.repo import find, require
from agentgate_hooks.guard import snapshot
from agentgate_hooks.state import State
from agentgate_hooks.store import snapshots
from agentgate_hooks.store.snapshots import Snapshot


@click.command("snapshot")
@click.argument("line", metavar="['COMMAND']", required=False)
@click.option("--list", "listing", is_flag=True, help="Show the snapshots of the last 30 days.")
@output.json_option
def command(line: str | None, listing: bool, as_json: bool) -> int:
    """Keep what a command would lose, or all uncommitted work.

    The command is not run. With `-` it is read from standard input.
    """
    project = State(find())
    if listing:
        if line is not None:
            raise click.UsageError("--list takes no command.")
        _list(snapshots.every(project), as_json)
        return messages.PASS
    advice: list[str] = []
    if line is None:
        taken, advice = snapshot.everything(require().root)
    else:
        taken = snapshot.before(os.fsdecode(sys.stdin.buffer.read()) if line == "-" else line, os.getcwd())
    if taken:
        record.append(project, "snapshot", asked="snapshot", answer=taken.id, by=record.THE_POLICY, required=False)
    if as_json:
        output.document(_described(taken) if taken else {"id": None})
    elif taken:
        output.say(f"Snapshot {taken.id} keeps {taken.summary()} for 30 days.")
        output.say(f"To bring that back: {messages.command('restore', taken.id)}")
    else:
        output.say(
            f"{'There is no uncommitted work' if line is None else 'It would lose nothing'}, so no snapshot was taken."
        )
    output.advise(advice)
    return messages.PASS


def _list(found: list[Snapshot], as_json: bool) -> None:
    if as_json:
        output.document({"snapshots": [_described(snapshot) for snapshot in found]})
        return
    for line in [f"{it.id}  {it.time}  {it.summary()}  ({it.reason[:80]})" for it in found] or [
        "There are no snapshots."
    ]:
        output.say(line)


def _described(snapshot: Snapshot) -> dict[str, object]:
    parts = [
        {
            "root": it.root,
            "files": [*it.files],
            "staged": [*it.staged],
            "stash": dict(it.stashes),
            "refs": dict(it.refs),
        }
        for it in snapshot.parts
    ]
    return {"id": snapshot.id, "time": snapshot.time, "reason": snapshot.reason, "worktrees": parts}

from __future__ import annotations

import os
import sys

import click

from agentgate_hooks import messages, record
from agentgate_hooks.checks import copies
from agentgate_hooks.cli import output
from agentgate_hooks.git.repo import find, require
from agentgate_hooks.guard import snapshot
from agentgate_hooks.state import State
from agentgate_hooks.store import snapshots, upkeep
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
    upkeep.run(project)
    if listing:
        if line is not None:
            raise click.UsageError("--list takes no command.")
        found = [*snapshots.every(project), *copies.abandoned(project)]
        _list(sorted(found, key=lambda one: one.holder.made(), reverse=True), as_json)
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
        why = "There is no uncommitted work" if line is None else "It would lose nothing"
        why = "Nothing could be kept" if advice else why
        output.say(f"{why}, so no snapshot was taken.")
    output.advise(advice)
    return messages.PASS


def _list(found: list[Snapshot], as_json: bool) -> None:
    if as_json:
        output.document({"snapshots": [_described(snapshot) for snapshot in found]})
        return
    for one in found:
        output.say(f"{one.id}  {one.time}  {one.summary()}  ({one.reason[:80]})")
    if not found:
        output.say("There are no snapshots.")


def _described(taken: Snapshot) -> dict[str, object]:
    worktrees = [
        {
            "root": saved.root,
            "files": [*saved.files],
            "staged": [*saved.staged],
            "stash": dict(saved.stashes),
            "refs": dict(saved.refs),
        }
        for saved in taken.worktrees
    ]
    return {"id": taken.id, "time": taken.time, "reason": taken.reason, "worktrees": worktrees}

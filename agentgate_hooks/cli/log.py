from __future__ import annotations

from itertools import islice

import click

from agentgate_hooks import messages
from agentgate_hooks.cli import output
from agentgate_hooks.git.repo import find
from agentgate_hooks.record import reading
from agentgate_hooks.state import State


@click.command("log")
@click.option("-n", "--last", type=click.IntRange(1), default=20, show_default=True, help="How many entries to show.")
@click.option("--verify", is_flag=True, help="Follow the whole chain, and name any edited or missing entry.")
@output.json_option
def command(last: int, verify: bool, as_json: bool) -> int:
    """Read the record: what was asked, the answer, and who gave it."""
    project = State(find())
    if verify:
        return _verify(project, as_json)
    entries = list(islice(reading.newest_first(project), last))[::-1]
    if as_json:
        output.document({"entries": entries})
    elif not entries:
        output.say("The record is empty.")
    for entry in () if as_json else entries:
        output.say(f"{entry['n'] or '?':>5}  {entry['time']}  {entry['asked']}: {entry['answer']} ({entry['by']})")
    return messages.PASS


def _verify(project: State, as_json: bool) -> int:
    verified = reading.verify(project)
    if as_json:
        output.document({"ok": not verified.faults, **verified._asdict()})
    elif verified.faults:
        step = f"Keep a copy of {project.shared('record')} as it is, and run again any check that you rely on."
        output.refuse(messages.Problem("The record is not as it was written.", verified.faults, step))
    else:
        entries = messages.count(verified.entries, "entry", "entries")
        output.say(f"The record is whole: {entries}, ending in {verified.last_hash}.")
    return messages.FAIL if verified.faults else messages.PASS

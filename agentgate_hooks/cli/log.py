from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

import click

from agentgate_hooks import messages, policy, record
from agentgate_hooks.cli import output
from agentgate_hooks.git.repo import find
from agentgate_hooks.record import reading
from agentgate_hooks.record.reading import Entry
from agentgate_hooks.record.selection import Selection
from agentgate_hooks.state import State

_LATEST, _MAX_LATEST = 20, 100_000


def _moment(_context: click.Context, option: click.Parameter, text: str | None) -> str:
    if text is None:
        return ""
    from agentgate_hooks.cli.report import moments

    try:
        return moments.parse(text, end=option.name == "until")
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@click.command("log")
@click.option(
    "-n", "--last", type=click.IntRange(1, _MAX_LATEST), help="How many entries. Default: 20, or all with --format."
)
@click.option(
    "--format",
    "form",
    type=click.Choice(("html", "markdown", "csv"), case_sensitive=False),
    help="Write a report to standard output.",
)
@click.option("--item", type=click.IntRange(1), metavar="N", help="Only this item's entries.")
@click.option("--gate", metavar="NAME", help="Only this gate's, with the verdicts of its checks.")
@click.option("--kind", "kinds", multiple=True, metavar="KIND", help="Such as approval, verdict or tool. Repeatable.")
@click.option("--since", metavar="WHEN", callback=_moment, help="A date, a time (UTC by default), or an age: 7d.")
@click.option("--until", metavar="WHEN", callback=_moment, help="The same; a date counts to its end.")
@click.option("--all", "everything", is_flag=True, help="In HTML and Markdown, give every entry a row of its own.")
@click.option("--verify", is_flag=True, help="Follow the whole chain, and name any edited or missing entry.")
@output.json_option
def command(
    last: int | None,
    form: str | None,
    item: int | None,
    gate: str | None,
    kinds: tuple[str, ...],
    since: str,
    until: str,
    everything: bool,
    verify: bool,
    as_json: bool,
) -> int:
    """Read the record: what was asked, the answer, and who gave it."""
    project = State(find())
    named = [kind.strip().lower() for given in kinds for kind in given.split(",")]
    chosen = _completed(project, Selection(item=item, gate=gate, kinds=named, since=since, until=until))
    if form and as_json:
        raise click.UsageError("--format and --json are two formats; give one of them.")
    if verify and (form or chosen.spoken()):
        raise click.UsageError("--verify follows the whole chain, so it takes no filter and no format.")
    if verify:
        return _verify(project, as_json)
    if form:
        entries = _latest(project, chosen, last) if last else filter(chosen.admits, reading.oldest_first(project))
        _write(_report(project, chosen, entries, form, everything))
    else:
        _list(_latest(project, chosen, last or _LATEST), chosen, as_json)
    return messages.PASS


def _completed(project: State, chosen: Selection) -> Selection:
    if chosen.item:
        from agentgate_hooks.items import decisions

        asked = {entry["id"] for entry in decisions.entries(project, chosen.item) if "id" in entry}
        chosen = chosen._replace(item_ids=asked)
    if chosen.gate:
        with suppress(messages.Problem):  # the record must be readable whatever state the policy is in
            gates = {name.lower(): gate.checks for name, gate in policy.load(project).gates.items()}
            chosen = chosen._replace(gate_checks=gates.get(chosen.gate.lower(), ()))
    return chosen


def _latest(project: State, chosen: Selection, most: int) -> list[Entry]:
    return list(islice(filter(chosen.admits, reading.newest_first(project)), most))[::-1]


def _list(entries: list[Entry], chosen: Selection, as_json: bool) -> None:
    if as_json:
        output.document({"entries": entries})
        return
    if not entries:
        output.say(f"No entry matches: {chosen.spoken()}." if chosen.spoken() else "The record is empty.")
    for entry in entries:
        about = f"item {entry['item']}, {entry['asked']}" if "item" in entry else entry["asked"]
        output.say(f"{entry['n'] or '?':>5}  {entry['time']}  {about}: {entry['answer']} ({entry['by']})")


def _report(project: State, chosen: Selection, entries: Iterable[Entry], form: str, everything: bool) -> Iterator[str]:
    from agentgate_hooks.cli.report import html, markdown, overview, sheet

    if form == "csv":
        return sheet.render(entries)
    name, filters = messages.printable(os.path.basename(project.root)), messages.printable(chosen.spoken())
    heading = overview.Heading(name, record.timestamp(), filters, reading.verify(project))
    return (html.render if form == "html" else markdown.render)(
        heading, overview.Overview(entries, everything=everything)
    )


def _write(pieces: Iterable[str]) -> None:
    """In UTF-8, whatever the locale: a report is a file for other machines."""
    sys.stdout.buffer.writelines(piece.encode() for piece in pieces)
    sys.stdout.buffer.flush()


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

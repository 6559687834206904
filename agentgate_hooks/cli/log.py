from __future__ import annotations

from contextlib import suppress
from itertools import islice

import click

from agentgate_hooks import messages, policy, record
from agentgate_hooks.cli import output
from agentgate_hooks.cli.report import writing
from agentgate_hooks.git.repo import find
from agentgate_hooks.record import reading
from agentgate_hooks.record.reading import Entry
from agentgate_hooks.record.selection import Selection
from agentgate_hooks.state import State

_DEFAULT_LAST, _MAX_LAST = 20, 100_000


def _parse_time(_context: click.Context, option: click.Parameter, text: str | None) -> str:
    if text is None:
        return ""
    from agentgate_hooks.cli.report import dates

    try:
        return dates.parse(text, end=option.name == "until")
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@click.command("log")
@click.option(
    "-n", "--last", type=click.IntRange(1, _MAX_LAST), help="How many entries. Default: 20, or all with --format."
)
@writing.format_option
@click.option("--item", type=click.IntRange(1), metavar="N", help="Only this item's entries.")
@click.option("--gate", metavar="NAME", help="Only this gate's, with the verdicts of its checks.")
@click.option("--kind", "kinds", multiple=True, metavar="KIND", help="Such as approval, verdict or tool. Repeatable.")
@click.option("--since", metavar="WHEN", callback=_parse_time, help="A date, a time (UTC by default), or an age: 7d.")
@click.option("--until", metavar="WHEN", callback=_parse_time, help="The same; a date counts to its end.")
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
    selection = _with_related(project, Selection(item=item, gate=gate, kinds=named, since=since, until=until))
    writing.require_one_format(form, as_json)
    if verify and (form or selection.describe()):
        raise click.UsageError("--verify follows the whole chain, so it takes no filter and no format.")
    with suppress(OSError):  # entries that stay in the outbox are still shown, only without their numbers
        record.collect(project)
    if verify:
        return _verify(project, as_json)
    if form:
        entries = (
            _latest(project, selection, last) if last else filter(selection.matches, reading.oldest_first(project))
        )
        writing.write(form, project, entries, lambda: _source(project), selection.describe(), everything=everything)
    else:
        _list(_latest(project, selection, last or _DEFAULT_LAST), selection, as_json)
    return messages.PASS


def _with_related(project: State, selection: Selection) -> Selection:
    """Add what the item asked about and the gate's checks, whose entries name neither item nor gate."""
    if selection.item:
        from agentgate_hooks.items import decisions

        asked = {entry["id"] for entry in decisions.entries(project, selection.item) if "id" in entry}
        selection = selection._replace(item_ids=asked)
    if selection.gate:
        with suppress(messages.Problem):  # the record must be readable whatever state the policy is in
            gates = {name.lower(): gate.checks for name, gate in policy.load(project).gates.items()}
            selection = selection._replace(gate_checks=gates.get(selection.gate.lower(), ()))
    return selection


def _latest(project: State, selection: Selection, limit: int) -> list[Entry]:
    return list(islice(filter(selection.matches, reading.newest_first(project)), limit))[::-1]


def _list(entries: list[Entry], selection: Selection, as_json: bool) -> None:
    if as_json:
        output.document({"entries": entries})
        return
    if not entries:
        output.say(f"No entry matches: {selection.describe()}." if selection.describe() else "The record is empty.")
    for entry in entries:
        about = f"item {entry['item']}, {entry['asked']}" if "item" in entry else entry["asked"]
        output.say(f"{entry['n'] or '?':>5}  {entry['time']}  {about}: {entry['answer']} ({entry['by']})")


def _source(project: State) -> writing.Source:
    chain = reading.verify(project)
    entries = messages.count(chain.entries, "entry", "entries")
    status = f"The record's chain is whole: {entries}, ending in {chain.last_hash}."
    if chain.faults:
        status = "The record is not as it was written, so what follows may be wrong or incomplete."
    return writing.Source("agentgate's record", status, chain.faults)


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

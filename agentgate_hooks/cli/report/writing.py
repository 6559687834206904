"""Write entries to standard output as a report, in the format that `--format` names."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import click

from agentgate_hooks import messages, record
from agentgate_hooks.record.reading import Entry
from agentgate_hooks.state import State

format_option = click.option(
    "--format",
    "form",
    type=click.Choice(("html", "markdown", "csv"), case_sensitive=False),
    help="Write a report to standard output.",
)


class Source(NamedTuple):
    """Where a report's entries come from, and how that stands."""

    name: str
    status: str
    faults: Sequence[str]


def require_one_format(form: str | None, as_json: bool) -> None:
    if form and as_json:
        raise click.UsageError("--format and --json are two formats; give one of them.")


def write(
    form: str,
    project: State,
    entries: Iterable[Entry],
    source: Callable[[], Source],
    filters: str,
    *,
    everything: bool = True,
) -> None:
    """Write in UTF-8, whatever the locale: a report is a file for other machines."""
    from agentgate_hooks.cli.report import csv, html, markdown, overview

    if form == "csv":
        pieces = csv.render(entries)
    else:
        name, filters = messages.printable(os.path.basename(project.root)), messages.printable(filters)
        heading = overview.Heading(name, record.timestamp(), filters, *source())
        render = html.render if form == "html" else markdown.render
        pieces = render(heading, overview.Overview(entries, everything=everything))
    sys.stdout.buffer.writelines(piece.encode() for piece in pieces)
    sys.stdout.buffer.flush()

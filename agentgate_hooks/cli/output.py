"""What every command prints. Reports go to standard output; refusals and advice go to standard error."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable

import click

from agentgate_hooks import messages

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")


def document(value: object) -> None:
    """The one document of a `--json` run."""
    click.echo(json.dumps(value, indent=2))


def say(line: str, *, lead: str = "", colour: str | None = None, err: bool = False) -> None:
    """One line, made inert, after a first word that a terminal shows in colour."""
    if lead and colour and not os.environ.get("NO_COLOR"):
        lead = click.style(lead, fg=colour, bold=True)
    click.echo(lead + messages.printable(line), err=err)


def refuse(problem: messages.Problem) -> None:
    click.echo(str(problem), err=True)


def advise(lines: Iterable[str]) -> None:
    if block := messages.advice(lines):
        click.echo(block, err=True)

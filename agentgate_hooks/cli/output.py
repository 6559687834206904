"""What every command prints. Reports go to standard output; refusals and advice go to standard error."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from contextlib import suppress

import click

from agentgate_hooks import messages

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")


def _echo(text: str, *, err: bool = False) -> None:
    with suppress(BrokenPipeError):  # the exit code stays the result's, whoever stopped reading
        click.echo(text, err=err)


def document(value: object) -> None:
    """Print the one JSON document of a `--json` run."""
    _echo(json.dumps(value, indent=2))


def say(line: str, *, lead: str = "", colour: str | None = None, err: bool = False) -> None:
    """Print one line with its control characters escaped. `lead` is a first word, which a terminal shows in colour."""
    if lead and colour and not os.environ.get("NO_COLOR"):
        lead = click.style(lead, fg=colour, bold=True)
    _echo(lead + messages.printable(line), err=err)


def refuse(problem: messages.Problem) -> None:
    _echo(str(problem), err=True)


def advise(lines: Iterable[str], *, in_a_hook: bool = False) -> None:
    if block := messages.advice(lines, in_a_hook=in_a_hook):
        _echo(block, err=True)

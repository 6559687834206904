"""Show a page, a screenful at a time, and take the person's answer."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import NamedTuple

import click

from agentgate_hooks.approvals.statement import APPROVE
from agentgate_hooks.cli.screen import page as pages
from agentgate_hooks.cli.screen.page import Page
from agentgate_hooks.cli.screen.pager import Pager
from agentgate_hooks.cli.screen.style import Formatter

ID_DIGITS, MAX_NOTE = 6, 2000


class Options(NamedTuple):
    """The options of `approve` that every question gets."""

    key_file: str | None = None
    full: bool = False
    push_to: str | None = None
    """The remote that answers are pushed to."""
    commits_answer: bool = False
    """The caller takes care of committing the answer."""


Question = Callable[[str], int]
"""A function that asks, acts on the answer and returns the exit code. It is given its place, such as `2 of 5`."""


class Reply(NamedTuple):
    answer: str
    note: str = ""


def ask(page: Page, position: str, formatter: Formatter) -> Reply | None:
    """Return the answer, or None if the person leaves it for later. An answer can be typed under any screenful."""
    lines, choices = pages.lines(page, position, formatter), _choices(page, formatter)
    pager = Pager(lines, _height(len(choices) + 3) or len(lines), formatter)
    _print(pager.show_from(0))
    while True:
        _print([*pager.hints(), *choices])
        word, _, note = (typed := _read("> ")).partition(" ")
        if len(word := word.lower()) >= ID_DIGITS and page.id.startswith(word):
            return Reply(APPROVE, note.strip())
        if word in ("q", "quit"):
            return None
        if choice := next((one for key, one in page.choices.items() if word in (key, one.answer)), None):
            note = note.strip() or (_read("What should change? ") if choice.needs_note else "")
            if note or not choice.needs_note:
                return Reply(choice.answer, note)
            _print(formatter.words("Nothing was sent: asking for changes needs a note.", "warning"))
        elif (shown := pager.obey(typed)) is not None:
            _print(shown)
        else:
            _print(formatter.words("That is not the start of the id, nor one of the choices.", "warning"))


def _height(reserved: int) -> int:
    """Return how many lines fit on a screenful, or zero for no paging."""
    rows = os.get_terminal_size(sys.stdout.fileno()).lines
    unpaged = os.environ.get("TERM", "dumb") == "dumb" or os.environ.get("PAGER") in ("", "cat")
    return 0 if unpaged or not rows else max(5, rows - reserved)


def _choices(page: Page, formatter: Formatter) -> list[str]:
    others = ", ".join([*(f"{key} to {choice.label}" for key, choice in page.choices.items()), "q to leave it"])
    warning = (
        formatter.words("Not all of this work is shown, but a yes covers all of it.", "warning") if page.cut else []
    )
    return [*warning, *formatter.words(f"Type {page.id[:ID_DIGITS]} to approve, {others}.", "strong")]


def _print(lines: list[str]) -> None:
    if lines:
        click.echo("\n".join(lines))


def _read(prompt: str) -> str:
    click.echo(prompt, nl=False)
    # Unbuffered, so that nothing typed for ssh-keygen or for the next question is taken here.
    typed = b""
    while (byte := os.read(sys.stdin.fileno(), 1)) not in (b"\n", b"\r"):
        if not byte:
            raise click.Abort
        typed += byte
    return typed.decode(errors="replace").strip()[:MAX_NOTE]

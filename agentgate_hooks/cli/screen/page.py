"""One question, as a person sees it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agentgate_hooks.cli.screen.ink import Ink


class Choice(NamedTuple):
    answer: str
    label: str
    needs_note: bool = False


class Page(NamedTuple):
    title: str
    id: str
    """Its first six characters are the yes."""
    fields: Sequence[tuple[str, str, str]]
    """Label, text and style."""
    body: Sequence[str]
    """Lines that an Ink has made."""
    choices: Mapping[str, Choice]
    """The other answers, by the letter to type."""
    summary: str = ""
    """The agent's own words."""
    cut: bool = False


def lines(page: Page, position: str, ink: Ink) -> list[str]:
    shown = ink.rule(f"{page.title} ({position})" if position else page.title)
    shown += [line for label, text, style in page.fields for line in ink.field(label, text, style)]
    shown += page.body
    if page.summary:
        shown += ink.rule("The agent's own summary: its words, checked by nobody", "warning")
        shown += [line for text in page.summary.split("\n") for line in ink.quoted("", " ", text.removesuffix("\r"))]
    return [*shown, ""]

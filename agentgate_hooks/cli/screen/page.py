"""One question, as a person sees it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agentgate_hooks.cli.screen.style import Formatter


class Choice(NamedTuple):
    answer: str
    label: str
    needs_note: bool = False


class FileHeading(str):
    """The first line of a file's heading in a page's body. The reader can jump to it."""

    text: str
    path: str
    counts: tuple[int, int] | None
    """The lines added and removed, if the file's diff was made."""


def file_heading(formatter: Formatter, path: str, about: str, counts: tuple[int, int] | None = None) -> list[str]:
    title = f"{path} ({about}){line_counts(counts)}"
    blank, first, *rest = formatter.rule(title)
    heading = FileHeading(first)
    heading.text, heading.path, heading.counts = title, path, counts
    return [blank, heading, *rest]


def line_counts(counts: tuple[int, int] | None) -> str:
    return f" +{counts[0]:,} -{counts[1]:,}" if counts else ""


class Page(NamedTuple):
    title: str
    id: str
    """Its first six characters are the yes."""
    fields: Sequence[tuple[str, str, str]]
    """Label, text and style."""
    body: Sequence[str]
    """Lines that a Formatter has made."""
    choices: Mapping[str, Choice]
    """The other answers, by the letter to type."""
    summary: str = ""
    """The agent's own words."""
    cut: bool = False


def lines(page: Page, position: str, formatter: Formatter) -> list[str]:
    shown = formatter.rule(f"{page.title} ({position})" if position else page.title)
    shown += [line for label, text, style in page.fields for line in formatter.field(label, text, style)]
    shown += page.body
    if page.summary:
        shown += formatter.rule("The agent's own summary: its words, checked by nobody", "warning")
        shown += [
            line for text in page.summary.split("\n") for line in formatter.quoted("", " ", text.removesuffix("\r"))
        ]
    return [*shown, ""]

"""Move through a page's lines: by screenful, by file, or to a text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property

import click

from agentgate_hooks.cli.screen.page import FileHeading
from agentgate_hooks.cli.screen.style import Formatter

_CONTINUED = re.compile(r" *┆.")
"""The gutter and sign with which `Formatter.quoted` goes on with a long line."""


class Pager:
    def __init__(self, lines: Sequence[str], height: int, formatter: Formatter) -> None:
        self.lines, self.height, self.formatter = lines, height, formatter
        self.files = {at: line for at, line in enumerate(lines) if isinstance(line, FileHeading)}
        self.start = self.end = 0
        self._sought, self._listed = "", 0
        self._match = -1
        """The row of the match on the screen, if a search led there."""

    def show_from(self, start: int, end: int | None = None) -> list[str]:
        """Move, and return the lines to print."""
        self.start, self.end, self._match = start, min(len(self.lines), end or start + self.height), -1
        return list(self.lines[self.start : self.end])

    def obey(self, typed: str) -> list[str] | None:
        """Return the lines to print for what the person typed, or None if that is no move."""
        word, _, rest = typed.lower().partition(" ")
        if typed.startswith("/"):
            return self._search(typed[1:] or self._sought)
        if word == "b":
            return self.show_from(max(0, self.start - self.height))
        if word in ("", "r"):
            return self.show_from(self.end, len(self.lines) if word else None) if self.end < len(self.lines) else []
        if word == "n":
            return self._jump([at for at in self.files if at > self.start][:1], "This is the last file.")
        if word == "p":
            return self._jump([at for at in self.files if at < self.start][-1:], "No file comes before this.")
        if word == "f" and rest.strip():
            chosen = [at for number, at in enumerate(self.files, 1) if str(number) == rest.strip()]
            return self._jump(chosen, "No file has that number. f lists them.")
        return self._file_list() if word == "f" else None

    def hints(self) -> list[str]:
        """Return the lines that say where the reader is, and how to move."""
        left, words = len(self.lines) - self.end, self.formatter.words
        if not (left or self.start):
            return []
        if left:
            shown = words(f"{left:,} more lines: Enter shows more, r all the rest, b goes back.", "warning")
        else:
            shown = words("That is all. b goes back.", "faint")
        if len(self.files) < 2:
            return [*shown, *words("/TEXT searches.", "faint")]
        number = sum(at <= max(self.start, self._match) for at in self.files)
        place = f"File {number} of {len(self.files)}" if number else f"{len(self.files)} files"
        return [*shown, *words(f"{place}: n next, p previous, f lists them, /TEXT searches.", "faint")]

    def _jump(self, rows: Sequence[int], otherwise: str) -> list[str]:
        return self.show_from(rows[0]) if rows else self.formatter.words(otherwise, "warning")

    def _file_list(self) -> list[str]:
        """Return the next screenful of the list of files. After the last comes the first."""
        first = self._listed if self._listed < len(self.files) else 0
        self._listed = first + self.height - 1
        numbered = list(enumerate(self.files.values(), 1))
        listed = numbered[first : self._listed]
        shown = [line for at, one in listed for line in self.formatter.field(f"f {at}", one.text)]
        if more := len(numbered[self._listed :]):
            shown += self.formatter.words(f"f again lists the other {more:,}.", "faint")
        return shown

    def _search(self, text: str) -> list[str]:
        """Go to the next line that holds a text, in any letter case. After the last comes the first."""
        rows = [at for at, line in self._plain.items() if text and text.casefold() in line]
        self._sought = text
        if not rows:
            return self.formatter.words(f"No line shown here holds: {text}", "warning")
        row = next((at for at in rows if at >= self.start and at > self._match), rows[0])
        heading = max((at for at in self.files if at <= row), default=None)
        where = "" if heading is None else f", in {self.files[heading].path}"
        found = self.formatter.words(f"Match {rows.index(row) + 1} of {len(rows)}{where}. / finds the next.", "place")
        start = max(0, row - 2)
        shown = self.show_from(start, start + self.height - len(found))
        if row < self.end:
            shown[row - start] = self.formatter.paint(click.unstyle(self.lines[row]), "found")
        self._match = row
        return [*found, *shown]

    @cached_property
    def _plain(self) -> dict[int, str]:
        """Each line's text by its first row, so that a text is found across a wrap."""
        found: dict[int, str] = {}
        first = 0
        for at, line in enumerate(click.unstyle(line).casefold() for line in self.lines):
            if gutter := _CONTINUED.match(line):
                found[first] = found.get(first, "") + line[gutter.end() :]
            else:
                found[first := at] = line
        return found

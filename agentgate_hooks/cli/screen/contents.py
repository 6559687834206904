"""How much of someone's files a screen shows. Whatever it leaves out, it says so."""

from __future__ import annotations

import re

from agentgate_hooks.cli.screen.style import Formatter
from agentgate_hooks.messages import count

MAX_BYTES = 8 * 2**20
_FILE_LINES, _ALL_LINES, _LINE_LENGTH = 3000, 20_000, 4000
_FULL_HINT = "`approve --full` shows it"


def is_binary(data: bytes) -> bool:
    """Return whether to hide data as binary. NULs alone are not enough, or a few of them would hide a whole script."""
    if b"\0" not in data or re.match(rb"#!|[\t\n\r -~]{40}", data):
        return False
    text = data.replace(b"\0", b"").decode("utf-8", "surrogateescape")
    return len(re.sub("[^\1-\b\16-\37\udc80-\udcff]+", "", text)) >= len(text) / 5


def size(number: int) -> str:
    return f"{number:,} bytes"


class LineBudget:
    """The lines that a page has left, and whether it has left anything out."""

    def __init__(self, formatter: Formatter, full: bool) -> None:
        self.formatter, self.full, self.left, self.cut = formatter, full, _ALL_LINES, False

    def omit(self, what: str) -> list[str]:
        self.cut = True
        return self.formatter.words(f"Not shown: {what}.", "warning")

    @property
    def is_spent(self) -> bool:
        return self.left <= 0 and not self.full

    def omit_files(self, number: int) -> list[str]:
        return self.omit(f"the changes to {count(number, 'more file')}, named below; {_FULL_HINT}")

    def too_large(self, number: int) -> list[str]:
        return [] if self.full or number <= MAX_BYTES else self.omit(f"a file of {size(number)}; {_FULL_HINT}")

    def binary(self, data: bytes, sizes: str) -> list[str]:
        return [] if self.full or not is_binary(data) else self.omit(f"binary content, {sizes}")

    def rows(self, rows: list[tuple[str, str, str, str]]) -> list[str]:
        """Format as many rows as fit. Each is the gutter, sign, text and style of one line."""
        limit = len(rows) if self.full else max(0, min(_FILE_LINES, self.left))
        shown = []
        for gutter, sign, text, style in rows[:limit]:
            length = len(text) if self.full else _LINE_LENGTH
            shown += self.formatter.quoted(gutter, sign, text[:length], style)
            if len(text) > length:
                shown += self.omit(f"{len(text) - length:,} more characters of that line; {_FULL_HINT}")
        self.left -= len(shown)
        return shown + (
            self.omit(f"{len(rows) - limit:,} more lines of this file; {_FULL_HINT}") if rows[limit:] else []
        )

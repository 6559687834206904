"""Lines for a terminal. All text passes through here and is escaped, so only the screen itself can style it."""

from __future__ import annotations

import os
import re
import sys
import textwrap
from typing import Any, NamedTuple

import click
from rich.cells import cell_len, chop_cells

from agentgate_hooks import messages

_STYLES: dict[str, dict[str, Any]] = {
    "added": {"fg": "green"},
    "removed": {"fg": "red"},
    "place": {"fg": "cyan"},
    "warning": {"fg": "yellow", "bold": True},
    "strong": {"bold": True},
    "found": {"reverse": True},
    "faint": {"dim": True},
}
# Python calls these printable, but they take no room: fillers and variation selectors, bar the one that emoji use.
_INVISIBLE = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0e\uffa0\U000e0100-\U000e01ef]")
_LABEL = 10


def escape(text: str) -> str:
    return _INVISIBLE.sub(lambda found: found[0].encode("unicode_escape").decode(), messages.printable(text))


class Formatter(NamedTuple):
    width: int
    colour: bool

    @staticmethod
    def of_terminal() -> Formatter:
        plain = os.environ.get("NO_COLOR") or os.environ.get("TERM", "dumb") == "dumb"
        return Formatter(max(40, os.get_terminal_size(sys.stdout.fileno()).columns or 80), not plain)

    def paint(self, text: str, style: str) -> str:
        return click.style(text, **_STYLES[style]) if self.colour and style and text else text

    def words(self, text: str, style: str = "", indent: int = 0) -> list[str]:
        """Wrap one of our own sentences between words."""
        room = self.width - indent
        wrapped = textwrap.wrap(escape(text), room, break_on_hyphens=False)
        return [" " * indent + self.paint(part, style) for line in wrapped for part in chop_cells(line, room)]

    def field(self, label: str, text: str, style: str = "") -> list[str]:
        first, *rest = self.words(text, style, _LABEL) or [""]
        return [self.paint(label.ljust(_LABEL), "faint") + first[_LABEL:], *rest]

    def rule(self, title: str, style: str = "strong") -> list[str]:
        *upper, last = chop_cells(f"── {escape(title)} ", self.width)
        return ["", *(self.paint(line, style) for line in upper), self.paint(last, style) + self._bar(last)]

    def _bar(self, after: str) -> str:
        return self.paint("─" * (self.width - cell_len(after)), "faint")

    def quoted(self, gutter: str, sign: str, text: str, style: str = "") -> list[str]:
        """Wrap one line of someone's content. Each row starts with the gutter, so none can pass for our own."""
        room, text = self.width - len(gutter) - len(sign) - 2, escape(text.expandtabs(4))
        first, *rest = [text] if cell_len(text) <= room else chop_cells(text, room)
        return [
            self.paint(f"{gutter} │", "faint") + self.paint(sign + first, style),
            *(self.paint(f"{'':{len(gutter)}} ┆", "faint") + self.paint(sign + part, style) for part in rest),
        ]

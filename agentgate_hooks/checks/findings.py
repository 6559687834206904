"""What a check found, besides its verdict: a reviewer's remarks on lines of files, or a test run's failures."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

MAX_FINDINGS, MAX_TEXT = 200, 500
# A name with no ending, such as bin/deploy, is taken only in the very form that the brief asks for.
_FILE = r"[\w./@-]{0,200}(?:\.[A-Za-z]\w*|file)|^[A-Za-z][\w./@-]{0,200}(?=:[0-9]+: )"
_PLACE = rf"(?<![\w./@:-])({_FILE})(?::L?|#L|,? line )([0-9]{{1,7}})[-:0-9]*"
_ITEM = r"(?:[-+•#|]+|[0-9]+[.)]) "


class Finding(NamedTuple):
    file: str
    """As the checker wrote it, so it may not exist. Empty if it named none."""
    line: int | None
    text: str

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.file and self.line else self.file
        return f"{place}: {self.text}" if place else self.text


class TestRun(NamedTuple):
    """What a test command's own report says."""

    passed: int | None
    """None if it gave no report that agentgate can read."""
    failed: int = 0
    failures: Sequence[str] = ()
    """The names of failed tests."""
    output: str = ""
    """If the command failed, the part of its output that shows why."""


def shown(markdown: str) -> str:
    """Return a checker's words as a result quotes them: on one line, without emphasis, and cut short."""
    return " ".join(re.sub(r"\*\*|`", "", re.sub(r"^\s*\* ", "- ", markdown)).split())[:MAX_TEXT]


def in_line(markdown: str) -> Finding | None:
    """Return the finding in a line that starts with a file and a line number, or in a list item that names them."""
    line = shown(markdown)
    text = re.sub(f"^{_ITEM}", "", line)
    place = re.search(_PLACE, text)
    if not place or (place.start() and text == line):
        return None
    return Finding(place[1], int(place[2]), text.removeprefix(place[0]).strip(" :|\u2013—-"))


def from_json(given: object) -> Finding:
    fields = given if isinstance(given, Mapping) else {"text": given}
    file, line, text = (
        next((" ".join(str(fields[key]).split())[:MAX_TEXT] for key in keys if fields.get(key)), "")
        for keys in (("file", "path"), ("line",), ("text", "message", "description", "title"))
    )
    number = re.match("[0-9]{1,7}", line)
    return Finding(file, int(number[0]) if number else None, text)

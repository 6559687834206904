"""Criteria: the numbered list that a checker answers point by point."""

from __future__ import annotations

import re
from collections.abc import Sequence

from agentgate_hooks.messages import Problem

MOST_BYTES, MOST_CRITERIA = 2**20, 500
_ITEM = r"(\s*)(?:#+\s+|[-*+]\s+)?[*_]*\(?([0-9]{1,4})\\?(?:[.)](?![0-9])|:(?=\s))[*_]*\s*(.*)"


def parse(data: bytes, source: str) -> list[str]:
    """The items of a numbered list. Text before the list, headings and code blocks are not criteria."""

    def problem(complaint: str) -> Problem:
        return Problem(f"{source}{complaint}", (), "Write the criteria as one list: `1. ...`, `2. ...`, in UTF-8.")

    if len(data) > MOST_BYTES:
        raise problem(" is larger than 1 MB.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise problem(f", line {len(data[: error.start + 1].splitlines())}: not UTF-8 text.") from None
    items = _items(text)
    if not 0 < len(items) <= MOST_CRITERIA:
        raise problem(f" has more than {MOST_CRITERIA} criteria." if items else " holds no numbered list.")
    counting = any(number != 1 for _, number, _ in items)  # Markdown numbers a list of ones by itself
    for position, (line, number, words) in enumerate(items, 1):
        if counting and number != position:
            raise problem(f", line {line}: criterion {number} stands where {position} should.")
        if not any(words):
            raise problem(f", line {line}: criterion {position} is empty.")
    return [" ".join(" ".join(words).split()) for _, _, words in items]


def _items(text: str) -> list[tuple[int, int, list[str]]]:
    items: list[tuple[int, int, list[str]]] = []
    margin, fenced, continuing, gap = 0, False, False, False
    for at, line in enumerate(text.expandtabs(4).splitlines(), 1):
        words, found = line.strip(), re.fullmatch(_ITEM, line)
        fenced ^= words.startswith(("```", "~~~"))
        if found and not fenced and (not items or len(found[1]) <= margin + 1 or int(found[2]) == items[-1][1] + 1 > 9):
            margin = margin if items else len(found[1])
            items.append((at, int(found[2]), [found[3]]))
            continuing = True
        elif words and continuing:
            indented = len(line) - len(line.lstrip()) > margin
            continuing = indented or words[0] in "-*+" or not (gap or words[0] == "#")
            if continuing:
                items[-1][2].append(words)
        gap = not words
    return items


def numbered(criteria: Sequence[str]) -> str:
    return "".join(f"{number}. {text}\n" for number, text in enumerate(criteria, 1))

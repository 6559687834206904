"""Criteria: the numbered list that a checker answers point by point."""

from __future__ import annotations

import re
from collections.abc import Sequence

from agentgate_hooks.messages import Problem

MAX_BYTES, MAX_CRITERIA = 2**20, 500
_ITEM = r"(\s*)(?:#+\s+|[-*+]\s+)?[*_]*\(?([0-9]{1,4})\\?(?:[.)](?![0-9])|:(?=\s))[*_]*\s*(.*)"


def parse(data: bytes, source: str) -> list[str]:
    """The items of a numbered list. Text before the list, headings and code blocks are not criteria."""

    def problem(complaint: str) -> Problem:
        return Problem(f"{source}{complaint}", (), "Write the criteria as one list: `1. ...`, `2. ...`, in UTF-8.")

    if len(data) > MAX_BYTES:
        raise problem(" is larger than 1 MB.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise problem(f", line {len(data[: error.start + 1].splitlines())}: not UTF-8 text.") from None
    lines, unclosed = _lines(text)
    if unclosed:
        raise problem(" has a code block that is not closed, so criteria may be hidden in it.")
    items = _items(lines)
    if not 0 < len(items) <= MAX_CRITERIA:
        raise problem(f" has more than {MAX_CRITERIA} criteria." if items else " holds no numbered list.")
    counting = any(number != 1 for _, number, _ in items)  # Markdown numbers a list of ones by itself
    for position, (line, number, words) in enumerate(items, 1):
        if counting and number != position:
            raise problem(f", line {line}: criterion {number} stands where {position} should.")
        if not any(words):
            raise problem(f", line {line}: criterion {position} is empty.")
    return [" ".join(" ".join(words).split()) for _, _, words in items]


def _items(lines: list[tuple[str, bool]]) -> list[tuple[int, int, list[str]]]:
    items: list[tuple[int, int, list[str]]] = []
    margin, level, continuing, gap, sublist = 0, 0, False, False, False
    for at, (line, fenced) in enumerate(lines, 1):
        words, found = line.strip(), None if fenced else re.fullmatch(_ITEM, line)
        heading = 0 if fenced else len(words) - len(words.lstrip("#"))
        # One that is indented by a slip, or aligned on its dot, goes on counting; a list within an item starts afresh.
        follows = found and items and int(found[2]) == items[-1][1] + 1 and not sublist
        if found and (not items or len(found[1]) <= margin + 1 or follows):
            margin = margin if items else len(found[1])
            items.append((at, int(found[2]), [found[3]]))
            level, continuing, sublist = heading, True, False
        elif words and continuing:
            indented = len(line) - len(line.lstrip()) > margin
            in_section = level and not 0 < heading <= level
            continuing = bool(in_section or indented or words[0] in "-*+" or not (gap or heading))
            sublist = sublist or bool(found)
            if continuing:
                items[-1][2].append(words)
        gap = not words
    return items


def _lines(text: str) -> tuple[list[tuple[str, bool]], bool]:
    """Each line less its comments, and whether it is part of a code block; and whether the last block is left open."""
    text = re.sub(r"(?ms)^ *<!--(?:(?!<!--).)*?-->|\u200b", lambda found: "\n" * found[0].count("\n"), text)
    lines, fence = [], ""
    for line in text.expandtabs(4).splitlines():
        mark = re.fullmatch(r"(`{3,}(?=[^`]*$)|~{3,})(.*)", line.strip())
        lines.append((line, bool(fence or mark)))
        if mark:
            fence = mark[1] if not fence else "" if mark[1].startswith(fence) and not mark[2] else fence
    return lines, bool(fence)


def numbered(criteria: Sequence[str]) -> str:
    return "".join(f"{number}. {text}\n" for number, text in enumerate(criteria, 1))

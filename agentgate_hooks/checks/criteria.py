"""Criteria: the numbered list that a checker answers point by point."""

from __future__ import annotations

import re
from collections.abc import Sequence

from agentgate_hooks.messages import Problem

MAX_BYTES, MAX_CRITERIA = 2**20, 500
_ITEM = r"(\s*)(?:#+\s+|[-*+]\s+)?[*_]*\(?([0-9]{1,4})\\?(?:[.)](?![0-9])|:(?=\s))[*_]*\s*(.*)"
_INVISIBLE = r"(?ms)^ *<!--(?:(?!<!--).)*?-->|\u200b"


def parse(data: bytes, source: str) -> list[str]:
    """Return the items of a numbered list. Text before the list, headings and code blocks are not criteria."""

    def problem(complaint: str) -> Problem:
        return Problem(f"{source}{complaint}", (), "Write the criteria as one list: `1. ...`, `2. ...`, in UTF-8.")

    if len(data) > MAX_BYTES:
        raise problem(" is larger than 1 MB.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise problem(f", line {len(data[: error.start + 1].splitlines())}: not UTF-8 text.") from None
    # A comment leaves its line breaks, so that errors name the right line.
    lines = re.sub(_INVISIBLE, lambda found: "\n" * found[0].count("\n"), text).expandtabs(4).splitlines()
    in_code, unclosed = code_blocks(lines)
    if unclosed:
        raise problem(" has a code block that is not closed, so criteria may be hidden in it.")
    items = _items(lines, in_code)
    if not 0 < len(items) <= MAX_CRITERIA:
        raise problem(f" has more than {MAX_CRITERIA} criteria." if items else " holds no numbered list.")
    counting = any(number != 1 for _, number, _ in items)  # Markdown numbers a list of ones by itself
    for position, (line, number, words) in enumerate(items, 1):
        if counting and number != position:
            raise problem(f", line {line}: criterion {number} stands where {position} should.")
        if not any(words):
            raise problem(f", line {line}: criterion {position} is empty.")
    return [" ".join(" ".join(words).split()) for _, _, words in items]


def _items(lines: list[str], in_code: list[bool]) -> list[tuple[int, int, list[str]]]:
    """Return each item's line number, its own number, and its lines of text."""
    items: list[tuple[int, int, list[str]]] = []
    margin, item_level, in_item, after_blank, in_sublist = 0, 0, False, False, False
    for line_number, (line, is_code) in enumerate(zip(lines, in_code, strict=True), 1):
        words, found = line.strip(), None if is_code else re.fullmatch(_ITEM, line)
        heading_level = 0 if is_code else len(words) - len(words.lstrip("#"))
        # The next number is an item however it is indented, unless it belongs to a list within an item.
        is_next = found and items and int(found[2]) == items[-1][1] + 1 and not in_sublist
        if found and (not items or len(found[1]) <= margin + 1 or is_next):
            margin = margin if items else len(found[1])
            items.append((line_number, int(found[2]), [found[3]]))
            item_level, in_item, in_sublist = heading_level, True, False
        elif words and in_item:
            indented = len(line) - len(line.lstrip()) > margin
            in_section = item_level and not 0 < heading_level <= item_level
            in_item = bool(in_section or indented or words[0] in "-*+" or not (after_blank or heading_level))
            in_sublist = in_sublist or bool(found)
            if in_item:
                items[-1][2].append(words)
        after_blank = not words
    return items


def code_blocks(lines: Sequence[str]) -> tuple[list[bool], bool]:
    """Return whether each line of Markdown belongs to a fenced code block, and whether the last block is left open."""
    in_code, opening = [], ""
    for line in lines:
        fence = re.fullmatch(r"(`{3,}(?=[^`]*$)|~{3,})(.*)", line.strip())
        in_code.append(bool(opening or fence))
        if fence and not opening:
            opening = fence[1]
        elif fence and fence[1].startswith(opening) and not fence[2]:
            opening = ""
    return in_code, bool(opening)


def numbered(criteria: Sequence[str]) -> str:
    return "".join(f"{number}. {text}\n" for number, text in enumerate(criteria, 1))

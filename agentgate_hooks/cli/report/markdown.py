"""Markdown in which nothing from the record can become a link, an image, a mention or markup."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from agentgate_hooks.cli.report.overview import ROLES, Heading, Overview

_PLAIN = re.compile(r"(?:[A-Za-z0-9 ,;()%'\"?/+-]|[.:](?= |$)|(?<=[0-9])[.:](?=[0-9]))*")
_HASH = re.compile(r"\b(?:[0-9a-f]{7,}|GH-[0-9]+)\b", re.I)


def literal(text: str) -> str:
    """Return text that stays text. Escapes do not stop GitHub from linking an address or a hash; a code span does."""
    if _PLAIN.fullmatch(text) and not _HASH.search(text):
        return text
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    # Parsers differ on a backslash before an escaped bar, and some would end the cell there.
    escaped = re.sub(r"\\(?=\|)", r"\\ ", text).replace("|", "\\|")
    return f"{fence} {escaped} {fence}" if text.strip("` ") != text or text[-1] == "\\" else f"{fence}{escaped}{fence}"


def render(heading: Heading, overview: Overview) -> Iterator[str]:
    yield f"# Who decided what in {literal(heading.project)}\n\n"
    only = f" Only: {literal(heading.filters)}." if heading.filters else ""
    yield f"From {heading.source}, at {heading.made}. All times are UTC.{only}\n\n{heading.status}\n"
    yield from (f"\n- {literal(error)}\n" for error in heading.faults)
    deciders = [[one.name, ROLES.get(one.role, one.role), one.answers] for one in overview.deciders]
    yield from _table("Who answered", ("Who", "Which is", "Answers, and how often"), _literal(deciders))
    yield from _table("Items", ("Item", "Work", "Last moved to", "By", "When"), _literal(overview.items))
    timeline = [
        [
            *map(literal, (row.number, row.time, row.item, row.question)),
            f"**{literal(row.answer_text.strip())}**" if row.answer_text.strip() else "",
            literal(f"{row.by} ({row.role})" if row.role and row.role not in row.by else row.by),
            "; ".join(map(literal, row.details)),
        ]
        for row in overview.timeline
    ]
    yield from _table("Timeline", ("Entry", "Time", "Item", "Asked", "Answer", "By", "Details"), timeline)
    yield from (f"\n{line}\n" for line in overview.omissions)
    if not timeline:
        yield "\nNo entries.\n"


def _literal(table: Iterable[Sequence[str]]) -> list[list[str]]:
    return [[literal(cell) for cell in row] for row in table]


def _table(title: str, columns: Sequence[str], body: Sequence[Sequence[str]]) -> Iterator[str]:
    if body:
        yield f"\n## {title}\n\n"
        yield from (f"| {' | '.join(row)} |\n" for row in (columns, ["---"] * len(columns), *body))

"""CSV, a row for each entry, in which no cell is a formula."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator

from agentgate_hooks.cli.report import rows
from agentgate_hooks.record.reading import Entry

COLUMNS = ("n", "time", "kind", "item", "gate", "asked", "answer", "by", "role", "id", "details", "hash")
# Where lists are separated by semicolons, a spreadsheet starts a cell after each, whatever the quotes say.
_FORMULA = re.compile(r""";(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])""")
_BLOCK_BYTES = 2**16


def render(entries: Iterable[Entry]) -> Iterator[str]:
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(COLUMNS)
    for row in map(rows.of, entries):
        cells = [*row[:-2], " | ".join(row.details), row.hash]
        if _FORMULA.search(f";{';'.join(cells)}"):  # few rows have one, so search the whole row first
            cells = [_FORMULA.sub(";'", f";{cell}")[1:] for cell in cells]
        writer.writerow(cells)
        if buffer.tell() > _BLOCK_BYTES:
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()

"""CSV, a row for each entry, in which no cell is a formula."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from agentgate_hooks.cli.report import rows
from agentgate_hooks.record.reading import Entry

COLUMNS = ("n", "time", "kind", "item", "gate", "asked", "answer", "by", "role", "id", "details", "hash")
# Where lists are separated by semicolons, a spreadsheet starts a cell after each, whatever the quotes say.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])""")


def render(entries: Iterable[Entry]) -> Iterator[str]:
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    cells = (row._replace(details=" | ".join(row.details)) for row in map(rows.of, entries))  # type: ignore[arg-type]
    for row in chain([COLUMNS], cells):
        writer.writerow([_FORMULA.sub(r"\1'", str(cell)) for cell in row])
        yield buffer.getvalue()
        buffer.seek(0)
        buffer.truncate()

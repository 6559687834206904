"""The index, searched as the bytes of `ls-files -sz`: splitting 80,000 rows would take longer than listing them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cached_property

from agentgate_hooks.git.process import fields

_MOST_SEARCHES = 20


class Listing:
    def __init__(self, rows: bytes) -> None:
        self._rows, self._searches = rows, 0

    def content(self, path: str) -> str | None:
        self._searches += 1
        if self._searches > _MOST_SEARCHES:
            return self._by_path.get(path)
        end = self._rows.find(b" 0\t%s\0" % os.fsencode(path))
        return self._rows[self._rows.rfind(b" ", 0, end) + 1 : end].decode() if end > 0 else None

    @cached_property
    def _by_path(self) -> dict[str, str]:
        rows = (row.partition("\t") for row in fields(self._rows))
        return {path: header.split(" ")[1] for header, _, path in rows}

    def under(self, folder: str) -> Iterator[str]:
        return self._paths(b"\t(%s/[^\0]*)" % re.escape(os.fsencode(folder)))

    def holding(self, oid: str) -> Iterator[str]:
        return self._paths(b"%s 0\t([^\0]*)" % oid.encode())

    def _paths(self, pattern: bytes) -> Iterator[str]:
        return (os.fsdecode(found[1]) for found in re.finditer(pattern, self._rows))

"""Find the files that a glob matches."""

from __future__ import annotations

import os
from collections.abc import Iterator
from glob import escape, iglob
from itertools import islice

MAX_FOLDERS = 2000


class _TooManyFolders(Exception):
    pass


def expand(pattern: str, folder: str, limit: int, *, recursive: bool) -> list[str] | None:
    """Return the sorted matches, or None if there are too many. With `recursive`, `**/` is any number of folders."""
    pattern = pattern.replace("[^", "[!")
    try:
        found = _recursive(pattern, folder) if recursive else iglob(pattern, root_dir=folder)
        names = list(islice(found, limit + 1))
    except _TooManyFolders:
        return None
    return sorted(set(names)) if len(names) <= limit else None


def _recursive(pattern: str, folder: str) -> Iterator[str]:
    """Python's own `**` follows symbolic links, which zsh's does not, and it has no limit."""
    head, found, tail = f"/{pattern}".partition("/**/")
    if not found:
        yield from iglob(pattern, root_dir=folder)
        return
    if "**/" in tail:
        raise _TooManyFolders
    visited = 0
    starts = iglob(f"{head[1:]}/", root_dir=folder) if head else [""]
    for start in starts:
        top = os.path.join(folder, start, "")
        for path, subfolders, _ in os.walk(top):
            subfolders[:] = [name for name in subfolders if not name.startswith(".")]
            visited += 1
            if visited > MAX_FOLDERS:
                raise _TooManyFolders
            yield from iglob(os.path.join(escape(start + path.removeprefix(top)), tail), root_dir=folder)

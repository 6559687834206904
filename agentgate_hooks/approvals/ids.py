"""The change id and the content id: hashes of content alone, with no commit, time or name of a gate in them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping

from agentgate_hooks import fast_stdlib
from agentgate_hooks.approvals.statement import CHANGE, MAX_FILES, Statement
from agentgate_hooks.git.trees import Changed, Entry

ABSENT = "absent"
_SIDE = rf"({ABSENT}|[0-7]{{6}} [0-9a-f]{{40,64}})"


def of_files(kind: str, files: Mapping[str, str]) -> str:
    rows = sorted((os.fsencode(path), os.fsencode(text)) for path, text in files.items())
    return fast_stdlib.sha256(b"".join([f"agentgate {kind} 1\0".encode(), *(b"%s\0%s\0" % row for row in rows)]))


def of_changes(changes: Iterable[Changed]) -> str:
    return of_files(CHANGE, describe(changes))


def describe(changes: Iterable[Changed]) -> dict[str, str]:
    """Describe each file as `OLD -> NEW`, where a side is `MODE BLOB` or `absent`."""
    return {path: " -> ".join(" ".join(side) if side else ABSENT for side in sides) for path, *sides in changes}


def changed(path: str, description: str) -> Changed:
    """Parse one of `describe`'s descriptions back into a changed file."""
    old, new = (Entry(*side.split(" ")) if side != ABSENT else None for side in description.split(" -> "))
    return Changed(path, old, new)


def lists_all_files(stated: Statement) -> bool:
    """Return whether a statement's list of files is the whole change that its hash stands for."""
    is_readable = all(re.fullmatch(f"{_SIDE} -> {_SIDE}", text) for text in stated.files.values())
    try:
        return is_readable and of_files(CHANGE, stated.files) == stated.hash
    except UnicodeError:  # JSON can spell a path that no file has
        return False


def since(signed: Mapping[str, str], files: Mapping[str, str]) -> list[Changed]:
    """Return the edits made to the files of a signed change since it was signed."""
    found = []
    for path, description in signed.items():
        before = changed(path, description)
        after = changed(path, files[path]).new if path in files else before.old
        if after != before.new:
            found.append(Changed(path, before.new, after))
    return found


def listed(files: Mapping[str, str]) -> dict[str, str]:
    """Return the first files, as many as a statement holds."""
    return dict(sorted(files.items())[:MAX_FILES])


def differing(signed: Mapping[str, str], files: Mapping[str, str]) -> list[str]:
    """Return the files that differ from a statement's list."""
    now = listed(files)
    return sorted(path for path in {*signed, *now} if signed.get(path) != now.get(path))

"""Read the record: by key, newest first, or whole to verify it. Memory does not grow with its length."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from agentgate_hooks import outbox, state
from agentgate_hooks.record import layout, sandboxed

Entry = dict[str, Any]
DAMAGED = "damaged"
"""The kind of the placeholder for an entry that was edited or removed. It could have been a no: never skip one."""
MAX_ERRORS = 100
_BLOCK_BYTES = 2**16


def _damaged(number: int | None = None) -> Entry:
    return {"n": number, "time": "", "kind": DAMAGED, "asked": "an entry that was edited", "answer": "", "by": ""}


def _head(folder: str) -> layout.Head:
    return layout.Head.parse(state.read(os.path.join(folder, "head")) or b"")


def _uncollected(project: state.State) -> list[Entry]:
    """Return the entries that wait in the outbox, oldest first. They are newer than all in the chain.

    Read these before the chain, or one that is collected meanwhile is missed in both.
    """
    waiting = filter(sandboxed.is_accepted, outbox.peek(project, sandboxed.TOPIC))
    return [{"n": None, **entry, "sandboxed": True} for entry in waiting]


def lookup(project: state.State, key: str) -> Iterator[Entry]:
    """Yield the entries that were appended with this key, newest first."""
    yield from (entry for entry in reversed(_uncollected(project)) if key in entry.get("keys", ()))
    folder = project.shared("record")
    written = _head(folder).number
    seen = set()
    for pointer in reversed((state.read(layout.pointers(folder, key)) or b"").split(b"\n")):
        if not pointer.endswith(b"."):  # its writer died half way
            continue
        number, segment, offset = map(int, pointer[:-1].split())
        if number in seen:  # its writer died, and the next one took the number
            continue
        seen.add(number)
        entry = layout.unseal(_line_at(layout.segment(folder, segment), offset))
        if entry and entry["n"] == number:
            if key in entry.get("keys", ()):
                yield entry
        elif number <= written:
            yield _damaged(number)


def _line_at(path: str, offset: int) -> bytes:
    try:
        with open(path, "rb") as file:
            file.seek(offset)
            return file.readline()
    except FileNotFoundError:
        return b""


def newest_first(project: state.State) -> Iterator[Entry]:
    yield from reversed(_uncollected(project))
    folder = project.shared("record")
    for number in reversed(layout.segments(folder)):
        for line in _backwards(layout.segment(folder, number)):
            yield layout.unseal(line) or _damaged()


def oldest_first(project: state.State) -> Iterator[Entry]:
    for _, _, line in _lines(project.shared("record")):
        yield layout.unseal(line) or _damaged()
    yield from _uncollected(project)


def _backwards(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        end, rest = file.seek(0, os.SEEK_END), b""
        while end:
            size = min(end, max(_BLOCK_BYTES, len(rest)))
            end = file.seek(end - size)
            lines = (file.read(size) + rest).splitlines(keepends=True)
            rest = lines.pop(0) if end else b""
            yield from (line for line in reversed(lines) if line.endswith(b"\n"))


def _lines(folder: str) -> Iterator[tuple[str, int, bytes]]:
    """Yield each whole line, with its file and line number. Half a line at the end is a write that was cut short."""
    for segment in layout.segments(folder):
        with open(path := layout.segment(folder, segment), "rb") as file:
            yield from ((path, at, line) for at, line in enumerate(file, 1) if line.endswith(b"\n"))


class Verified(NamedTuple):
    entries: int
    last_hash: str
    faults: list[str]
    """Where the chain breaks. `log --verify --json` prints them under this name."""


def verify(project: state.State) -> Verified:
    """Follow the chain from its first entry to the head, and name each place where it breaks."""
    folder = project.shared("record")
    head = _head(folder)  # first, so that entries added meanwhile are not reported
    errors: list[str] = []
    total, number, previous = 0, 0, layout.FIRST
    for path, at, line in _lines(folder):
        total += 1
        entry = layout.unseal(line)
        if error := _link_error(entry, number, previous, head):
            errors.append(f"{os.path.basename(path)}, line {at}: {error}")
            if len(errors) == MAX_ERRORS:
                return Verified(total, previous, errors)
        number, previous = (entry["n"], entry["hash"]) if entry else (number + 1, "")
    if number < head.number:
        errors.append(f"{_span(number + 1, head.number)} missing from the end")
    if number > 1 and not head.number and not _head(folder).number:
        errors.append("the file `head` is missing or unreadable, so entries may be missing from the end")
    return Verified(total, previous, errors)


def _link_error(entry: Entry | None, number: int, previous: str, head: layout.Head) -> str:
    """Return why an entry cannot follow the one with this number and hash, or "" if it can."""
    if entry is None:
        return f"entry {number + 1} was edited"
    if entry["n"] > number + 1:
        return f"{_span(number + 1, entry['n'] - 1)} missing"
    if entry["n"] <= number:
        return f"entry {entry['n']} is repeated or out of order"
    if previous and entry.get("previous") != previous:
        return f"entry {number} was replaced"
    if entry["n"] == head.number and entry["hash"] != head.hash:
        return f"entry {entry['n']} was replaced"
    return ""


def _span(first: int, last: int) -> str:
    return f"entry {first} is" if first == last else f"entries {first} to {last} are"

"""The append-only, hash-chained record. Writing is here, as every hook call needs it; `reading` has the rest."""

from __future__ import annotations

import os
import time

from agentgate_hooks import fast_stdlib, state
from agentgate_hooks.messages import UNCHECKED, Problem
from agentgate_hooks.record import layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    Entry = dict[str, Any]

THE_POLICY, NOBODY, UNATTENDED = "the policy", "nobody answered in time", "unattended"
SEGMENT_BYTES = 16 * 2**20


class Unwritable(Problem):
    """No record, no run."""

    def __init__(self, project: state.State, error: OSError) -> None:
        super().__init__(
            "The record could not be written, so nothing was decided.",
            [f"{project.shared('record')}: {error.strerror or error}"],
            "Free some space or make that folder writable, or set AGENTGATE_STATE_DIR to one that is.",
            UNCHECKED,
        )


def append(
    project: state.State,
    kind: str,
    *,
    asked: str,
    answer: str,
    by: str,
    keys: Sequence[str] = (),
    required: bool = True,
    wait: float = 10,
    **details: object,
) -> Entry | None:
    """Add an entry: what was asked, the answer, and who gave it. `reading.lookup` finds it by any of its `keys`.

    `required` is the policy's `record.required`: on failure raise Unwritable, or else return None.
    """
    entry = {"kind": kind, "asked": asked, "answer": answer, "by": by, **details}
    if keys:
        entry["keys"] = list(keys)
    try:
        with state.Lock(project.shared("record", "head"), wait) as head:
            return _append(project.shared("record"), head, entry, keys)
    except OSError as error:
        if required:
            raise Unwritable(project, error) from error
        return None


def timestamp(moment: float | None = None) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def _append(folder: str, head_file: int, content: Entry, keys: Sequence[str]) -> Entry:
    head = _settled(folder, layout.Head.parse(os.pread(head_file, 256, 0)))
    if head.size >= SEGMENT_BYTES:
        head.segment, head.size = head.segment + 1, 0
    entry = {"v": layout.VERSION, "n": head.number + 1, "time": timestamp(), **content, "previous": head.hash}
    line, entry["hash"] = layout.seal(fast_stdlib.dumps(entry).encode())
    for key in keys:  # before the entry: a pointer to nothing is harmless, an entry that cannot be found is not
        path = layout.pointers(folder, key)
        state.make_folder(os.path.dirname(path))
        _add(path, b"\n%d %d %d." % (entry["n"], head.segment, head.size))
    _add(layout.segment(folder, head.segment), line)
    os.pwrite(head_file, layout.Head(entry["n"], entry["hash"], head.segment, head.size + len(line)).line(), 0)
    return entry


def _add(path: str, data: bytes) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "ab") as file:
        file.write(data)


def _settled(folder: str, head: layout.Head) -> layout.Head:
    """The head, brought up to date if a writer died between its entry and its note of it."""
    path = layout.segment(folder, head.segment)
    size = os.path.getsize(path) if os.path.exists(path) else 0
    if size == head.size and not os.path.exists(layout.segment(folder, head.segment + 1)):
        return head
    head.segment = max([head.segment, *layout.segments(folder)])
    data = state.read(path := layout.segment(folder, head.segment)) or b""
    head.size = data.rfind(b"\n") + 1
    if head.size < len(data):  # half a line was never acknowledged to anyone
        os.truncate(path, head.size)
    last = layout.unseal(data[data.rfind(b"\n", 0, max(head.size - 1, 0)) + 1 : head.size])
    if last and last["n"] > head.number:  # never backwards: entries cut off the end must leave a gap that shows
        head.number, head.hash = last["n"], last["hash"]
    return head

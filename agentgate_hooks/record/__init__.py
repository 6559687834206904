"""The append-only, hash-chained record. Writing is here, as every hook call needs it; `reading` has the rest."""

from __future__ import annotations

import os
import time

from agentgate_hooks import fast_stdlib, outbox, state
from agentgate_hooks.messages import UNCHECKED, Problem
from agentgate_hooks.record import layout, sandboxed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    Entry = dict[str, Any]

THE_POLICY, NOBODY, UNATTENDED = "the policy", "nobody answered in time", "unattended"
SEGMENT_BYTES = 16 * 2**20


class Unwritable(Problem):
    """The record cannot be written, so the command stops."""

    def __init__(self, project: state.State, error: OSError) -> None:
        step = "Free some space or make that folder writable, or set AGENTGATE_STATE_DIR to one that is."
        super().__init__(
            "The record could not be written, so nothing was decided.",
            [f"{project.shared('record')}: {error.strerror or error}"],
            state.OUTSIDE_SANDBOX if project.is_sandboxed() else step,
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
    In a sandbox the entry waits in the outbox, and gets its number and hash when a process outside collects it.
    """
    entry = {"time": timestamp(), "kind": kind, "asked": asked, "answer": answer, "by": by, **details}
    if keys:
        entry["keys"] = list(keys)
    try:
        return _write(project, entry, wait)
    except OSError as error:
        if required:
            raise Unwritable(project, error) from error
    except Problem:  # nor is there an outbox
        if required:
            raise
    return None


def collect(project: state.State, wait: float = 10) -> None:
    """Move what sandboxed commands recorded into the chain. Every `append` outside a sandbox does so too."""
    if any(outbox.peek(project, sandboxed.TOPIC)) and not project.is_sandboxed():
        with state.Lock(project.shared("record", "head"), wait) as head:
            _collect(project, head)


def timestamp(seconds: float | None = None) -> str:
    """Format a time, by default the present, as the record does."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def _write(project: state.State, entry: Entry, wait: float) -> Entry:
    try:
        with state.Lock(project.shared("record", "head"), wait) as head:
            project.hide_from_git()
            _collect(project, head)  # first, because they happened first
            return _append(project.shared("record"), head, entry)
    except OSError:
        if not (sandboxed.is_accepted(entry) and project.is_sandboxed()):
            raise
    outbox.post(project, sandboxed.TOPIC, entry)
    return entry


def _collect(project: state.State, head_file: int) -> None:
    for entry in filter(sandboxed.is_accepted, outbox.take(project, sandboxed.TOPIC)):
        _append(project.shared("record"), head_file, {**entry, "sandboxed": True})


def _append(folder: str, head_file: int, content: Entry) -> Entry:
    head = _repaired(folder, layout.Head.parse(os.pread(head_file, 256, 0)))
    if head.size >= SEGMENT_BYTES:
        head.segment, head.size = head.segment + 1, 0
    entry = {"v": layout.VERSION, "n": head.number + 1, **content, "previous": head.hash}
    line, entry["hash"] = layout.seal(fast_stdlib.dumps(entry).encode())
    # Pointers go first: one that points to nothing is harmless, but an entry that cannot be found is not.
    for key in content.get("keys", ()):
        path = layout.pointers(folder, key)
        state.make_folder(os.path.dirname(path))
        _append_bytes(path, b"\n%d %d %d." % (entry["n"], head.segment, head.size))
    _append_bytes(layout.segment(folder, head.segment), line)
    os.pwrite(head_file, layout.Head(entry["n"], entry["hash"], head.segment, head.size + len(line)).line(), 0)
    return entry


def _append_bytes(path: str, data: bytes) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "ab") as file:
        file.write(data)


def _repaired(folder: str, head: layout.Head) -> layout.Head:
    """Return the head, brought up to date if a writer died after its entry and before updating the head."""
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

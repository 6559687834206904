"""What each step was told and what it printed. The record holds the digests, so a later edit shows."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable
from typing import NamedTuple

from agentgate_hooks import messages, state
from agentgate_hooks.items import decisions
from agentgate_hooks.items.board import Board
from agentgate_hooks.items.model import Item
from agentgate_hooks.messages import FAIL, Problem
from agentgate_hooks.record import redaction
from agentgate_hooks.record.reading import Entry

KIND = "step"
INPUTS, BRIEF, STDOUT, STDERR, ANSWER = PARTS = "told.json", "brief.md", "stdout", "stderr", "answer"
MAX_BYTES = 64 * 2**20
_TAIL_BYTES, _TAIL_LINES = 8000, 60


class Recording(NamedTuple):
    folder: str

    @staticmethod
    def of(board: Board, item: Item, step: int) -> Recording:
        return Recording(board.folder(item, "steps", f"{step:03}"))

    def path(self, part: str) -> str:
        return os.path.join(self.folder, part)

    def read(self, part: str) -> bytes:
        return state.read(self.path(part)) or b""

    def sink(self, part: str) -> Callable[[bytes], None]:
        """Return a function that appends output to a file at once, so that a killed run leaves what was printed."""
        size = 0

        def keep(data: bytes) -> None:
            nonlocal size
            room, size = MAX_BYTES - size, size + len(data)
            if room >= 0:
                cut = b"\n[agentgate: the rest was not kept]\n" if len(data) > room else b""
                with open(self.path(part), "ab") as file:
                    file.write(data[:room] + cut)

        return keep

    def redact(self) -> None:
        """Take secrets out of the output. That waits until the step has ended, as one may span two pieces."""
        for part in (STDOUT, STDERR, ANSWER):
            data = self.read(part)
            if (redacted := redaction.redact_bytes(data)) != data:
                state.write(self.path(part), redacted)

    def digests(self) -> dict[str, str]:
        return {part: hashlib.sha256(data).hexdigest() for part in PARTS if (data := self.read(part))}

    def tail(self) -> str:
        """Return the end of the output, for the next try to learn from."""
        ends = [self.read(part)[-_TAIL_BYTES:].decode(errors="replace") for part in (STDOUT, STDERR, ANSWER)]
        return "\n".join(line for end in ends for line in end.strip().splitlines()[-_TAIL_LINES:])


def steps(board: Board, item: Item) -> dict[int, Entry]:
    """Return the record's entry for each step that has ended."""
    found = decisions.entries(board.project, item.number)
    return {entry["step"]: entry for entry in found if entry["kind"] == KIND and entry["uid"] == item.uid}


def read_verified(board: Board, item: Item, step: int) -> tuple[Entry | None, dict[str, bytes]]:
    """Return a step's entry, or None if it has not ended, and its files. Raises if they have been changed since."""
    recording, entry = Recording.of(board, item, step), steps(board, item).get(step)
    if not entry and not os.path.isdir(recording.folder):
        listing = messages.command("item", "show", str(item.number))
        raise Problem(f"Item {item.number} has no step {step}.", (), f"Its steps are listed by: {listing}")
    now = recording.digests()
    if entry and (changed := [recording.path(part) for part in PARTS if now.get(part) != entry["files"].get(part)]):
        headline = f"The recording of step {step} is not as it was written."
        raise Problem(headline, changed, "Do not rely on those files.", FAIL)
    return entry, {part: recording.read(part) for part in now}

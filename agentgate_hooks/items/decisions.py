"""An item's entries in the record, and the plain text that is made of them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from agentgate_hooks import messages, record, state
from agentgate_hooks.items.model import Actor, Item
from agentgate_hooks.record import reading
from agentgate_hooks.record.reading import Entry

FILE = "decisions.txt"
POLICY, UNATTENDED = Actor(record.THE_POLICY, "policy"), Actor(record.UNATTENDED, "unattended")
NOBODY = Actor(record.NOBODY, "nobody")


def key(number: int) -> str:
    return f"item {number}"


def append(
    project: state.State,
    item: Item,
    kind: str,
    asked: str,
    answer: str,
    by: Actor,
    keys: Sequence[str] = (),
    **details: Any,
) -> None:
    """Add an entry. It is required whatever `record.required` says, as the board is rebuilt from these."""
    own = {"role": by.role, "item": item.number, **details}
    record.append(project, kind, asked=asked, answer=answer, by=by.name, keys=[key(item.number), *keys], **own)


def entries(project: state.State, number: int) -> list[Entry]:
    """Return an item's entries, oldest first."""
    return list(reading.lookup(project, key(number)))[::-1]


def lines(found: Sequence[Entry]) -> list[str]:
    shown = []
    for entry in found:
        if entry.get("routine"):
            continue
        moved = f" [{entry['moved_from']} -> {entry['moved_to']}]" if "moved_from" in entry else ""
        shown.append(f"{entry['time']}  {entry['asked']}: {entry['answer']} ({entry['by']}){moved}")
        shown += [f"{'':22}{line}" for line in entry.get("reason", "").splitlines()]
    return [messages.printable(line) for line in shown]


def write(project: state.State, item: Item, folder: str) -> None:
    """Write an item's decisions as plain text. It is rewritten whole each time, and nothing reads it back."""
    heading = [f"Decisions on item {item.number} (format 1)", *map(messages.printable, item.text.splitlines()), ""]
    with suppress(OSError):
        text = "".join(f"{line}\n" for line in (*heading, *lines(entries(project, item.number))))
        state.write(os.path.join(folder, FILE), text.encode())

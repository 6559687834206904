"""Choose entries by item, gate, kind and time."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from agentgate_hooks.record.reading import DAMAGED, Entry


class Selection(NamedTuple):
    """Every filter that is given must hold."""

    item: int | None = None
    item_ids: Collection[str] = ()
    """The hashes that the item asked about: a person's answer names only its hash."""
    gate: str | None = None
    gate_checks: Collection[str] = ()
    """The checks that the gate names: a verdict does not know its gates."""
    kinds: Collection[str] = ()
    since: str = ""
    until: str = ""
    """Both as the record writes times, which sort as text; both inclusive."""

    def matches(self, entry: Entry) -> bool:
        """Return whether an entry passes the filters. A damaged entry could have been any, so it always does."""
        return entry["kind"] == DAMAGED or (
            (not self.kinds or entry["kind"] in self.kinds)
            and self.since <= entry["time"] <= (self.until or "~")
            and (self.item is None or self._is_about_item(entry))
            and (self.gate is None or self._is_about_gate(entry, self.gate))
        )

    def _is_about_item(self, entry: Entry) -> bool:
        return str(entry["item"]) == str(self.item) if "item" in entry else entry.get("id") in self.item_ids

    def _is_about_gate(self, entry: Entry, gate: str) -> bool:
        if entry["kind"] == "verdict":
            return entry["asked"].removeprefix("check ") in self.gate_checks
        return str(entry.get("gate", "")).lower() == gate.lower()

    def describe(self) -> str:
        """Return the filters in words, or "" if there are none."""
        parts = {"item": self.item, "gate": self.gate, "kind": " or ".join(self.kinds)}
        parts |= {"since": self.since, "until": self.until}
        return ", ".join(f"{name} {value}" for name, value in parts.items() if value)

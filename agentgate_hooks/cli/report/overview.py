"""One pass over the record, for the formats that people read: who decided what, the items, and the timeline."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agentgate_hooks import messages
from agentgate_hooks.cli.report import rows
from agentgate_hooks.cli.report.rows import Row
from agentgate_hooks.record.reading import DAMAGED, Entry

MAX_ROWS = 10_000
ROLES = {
    "person": "a person",
    "nobody": "silence, taken as a no",
    "unattended": "automatic: nobody was asked",
    "checker": "a checker",
    "agent": "an agent",
    "policy": "the project's rules, applied by agentgate",
    "": "",
}
"""In the order in which they are listed."""
_MAX_LISTED = 1000


class Heading(NamedTuple):
    project: str
    made: str
    filters: str
    source: str
    status: str
    faults: Sequence[str]


class AllowedCalls:
    """Consecutive allowed tool calls, which the timeline shows as one row."""

    def __init__(self, entry: Entry) -> None:
        self.first, self.last, self.tools = entry, entry, Counter[str]()

    def row(self) -> Row:
        counts = self.tools.most_common()
        names = ", ".join(messages.truncate([f"{name} ({times:,})" for name, times in counts], 8))
        asked = messages.count(self.tools.total(), "tool call")
        span = self.first["n"] if self.first is self.last else f"{self.first['n']}-{self.last['n']}"
        common = {"n": span, "time": self.first["time"], "kind": "tool", "answer": "allowed", "by": self.first["by"]}
        return rows.of({**common, "asked": asked, "reason": names})


class Decider(NamedTuple):
    name: str
    role: str
    answers: str


class ItemStatus(NamedTuple):
    number: str
    title: str
    state: str
    by: str
    time: str


class Overview:
    def __init__(self, entries: Iterable[Entry], *, everything: bool, max_rows: int = MAX_ROWS) -> None:
        self._timeline: deque[Row | AllowedCalls] = deque(maxlen=max_rows)
        self._answers: dict[tuple[str, str], Counter[str]] = {}
        self._items: dict[str, ItemStatus] = {}
        self._item_of: dict[str, str] = {}
        self.total = self.routine = 0
        for entry in entries:
            if not everything and rows.is_routine(entry):
                self.routine += 1
                self._with_item(rows.of(entry))
            elif not everything and rows.is_allowed_call(entry):
                self._fold(entry)
            else:
                self._add(entry)

    def _fold(self, entry: Entry) -> None:
        if not (self._timeline and isinstance(calls := self._timeline[-1], AllowedCalls)):
            self._timeline.append(calls := AllowedCalls(entry))
            self.total += 1
        calls.last = entry
        calls.tools[entry["asked"]] += 1

    def _with_item(self, row: Row) -> Row:
        """Fill in the row's item. A person's answer names only a hash, which an earlier entry tied to an item."""
        if row.item and row.id:
            self._item_of[row.id] = row.item
        return row._replace(item=row.item or self._item_of.get(row.id, ""))

    def _add(self, entry: Entry) -> None:
        self._timeline.append(row := self._with_item(rows.of(entry)))
        self.total += 1
        # A gate's entry, and an item's note of an approval, repeat an answer that has an entry of its own.
        repeats = row.role == "person" and (row.kind == "gate" or (row.kind == "item" and row.gate))
        decides = row.kind not in (DAMAGED, "step") and row.answer not in ("asked", "started") and not repeats
        if decides and (len(self._answers) < _MAX_LISTED or (row.role, row.by) in self._answers):
            answer = "added" if "text" in entry.get("set", ()) else row.answer_text
            self._answers.setdefault((row.role, row.by), Counter())[answer] += 1
        if row.kind == "item" and (state := entry.get("set", {}).get("state")):
            title = ""
            if row.item in self._items:
                title = self._items[row.item].title
            elif "text" in entry["set"]:  # the entry that added the item
                title = row.asked.removeprefix("add: ")
            state = f"{state} (forced)" if row.answer == "forced" else state
            self._items[row.item] = ItemStatus(row.item, title, messages.printable(state), row.by, row.time)

    @property
    def timeline(self) -> list[Row]:
        return [one.row() if isinstance(one, AllowedCalls) else one for one in self._timeline]

    @property
    def deciders(self) -> list[Decider]:
        order = {role: at for at, role in enumerate(ROLES)}
        return [
            Decider(
                name, role, ", ".join(messages.truncate([f"{said} ({n:,})" for said, n in counted.most_common()], 10))
            )
            for (role, name), counted in sorted(self._answers.items(), key=lambda one: order.get(one[0][0], len(order)))
        ]

    @property
    def items(self) -> list[ItemStatus]:
        return list(self._items.values())

    @property
    def omissions(self) -> list[str]:
        """Return sentences that say what the timeline leaves out."""
        cut = self.total - len(self._timeline)
        older = f"{messages.count(cut, 'older row')} not shown: narrow it with filters, or use --format csv."
        routine = f"{messages.count(self.routine, 'routine entry', 'routine entries')} not shown: --all shows them."
        return [text for text, number in ((older, cut), (routine, self.routine)) if number]

"""The store of items. Every change is in the record first, and a row counts only if its digest is there."""

from __future__ import annotations

import hashlib
import json
import os
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

from agentgate_hooks import db, messages, state
from agentgate_hooks.git import refs
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.items import completion, decisions, model
from agentgate_hooks.items.model import DONE, NEEDS_PERSON, Actor, Item
from agentgate_hooks.messages import FAIL, UNCHECKED, Problem
from agentgate_hooks.record import reading

MAX_TEXT = 20_000
_FILE = "items-1.sqlite"
_TABLE = "CREATE TABLE IF NOT EXISTS items (number INTEGER PRIMARY KEY, item TEXT, unrecorded INTEGER DEFAULT 0)"
_DATABASE = db.Database("The store of items", _TABLE, "the items are then read from the record", durable=False)
_ADDED = "items"
_BRANCHES = "refs/heads/agentgate/"
_MAX_NUMBER = 10**9


class ChangedMeanwhile(Problem):
    """Someone else changed the item since it was read."""

    def __init__(self, now: Item) -> None:
        step = f"See: {messages.command('item', 'show', str(now.number))}"
        super().__init__(f"Item {now.number} was changed meanwhile, and is {now.state}.", (), step, FAIL)


class Board:
    def __init__(self, repo: Repo) -> None:
        self.repo, self.project = repo, state.State(repo)
        self._verifier = completion.Verifier(repo, self.project)

    def folder(self, item: Item, *names: str) -> str:
        return self.project.shared("items", item.name, *names)

    def all(self) -> list[Item]:
        with self._open() as rows:
            stored = {number: self._stored(rows, number) for number in self._numbers(rows)}
        return [item for number, row in stored.items() if (item := self._reconcile(number, *row)[0])]

    def get(self, number: int) -> Item:
        with self._open() as rows:
            row = self._stored(rows, number)
        return self._required(number, *row)[0]

    def add(self, text: str, by: Actor, after: Sequence[int] = ()) -> Item:
        text = checked_text(text)
        # A branch may outlive the board that made it.
        branches = [ref.removeprefix(_BRANCHES) for ref in refs.listing(self.repo, _BRANCHES)]
        taken = {int(name) for name in branches if name.isdecimal()}
        with self._open(write=True) as rows:
            number = max(self._numbers(rows), default=0) + 1
            while number in taken:
                number += 1
            item = Item(number, os.urandom(16).hex(), text, after=after)
            self._write(rows, None, item, f"add: {item.title}", model.TODO, by, {"keys": [_ADDED]})
        decisions.write(self.project, item, self.folder(item))
        return item

    def change(
        self, item: Item, asked: str, answer: str, by: Actor, changes: Mapping[str, Any], **details: object
    ) -> Item:
        """Record a decision and its changes as one entry. Raises ChangedMeanwhile unless the item is still as given."""
        with self._open(write=True) as rows:
            now, recorded = self._required(item.number, *self._stored(rows, item.number))
            if _digest(now) != _digest(item):
                raise ChangedMeanwhile(now)
            new = item._replace(**changes, revision=item.revision + 1)
            if new.state != DONE:
                new = new._replace(proof=None)
            if new.state != item.state:
                self._require_move(item, new)
                details.update(moved_from=item.state, moved_to=new.state)
            self._write(rows, recorded, new, asked, answer, by, details)
        decisions.write(self.project, new, self.folder(new))
        return new

    def note_unrecorded(self, number: int) -> None:
        """Send an item to a person when the record cannot be written: the one move that needs no entry."""
        with self._open(write=True) as rows:
            rows.execute("UPDATE items SET unrecorded = 1 WHERE number = ?", (number,))

    def _require_move(self, old: Item, new: Item) -> None:
        if not model.may_move(old.state, new.state, forced=completion.is_forced(new)):
            step = f"From {old.state} it can move to: {', '.join(model.MOVES[old.state])}."
            raise Problem(f"Item {old.number} cannot move from {old.state} to {new.state}.", (), step, FAIL)
        if new.state == DONE and (error := self._verifier.error(new)):
            step = f"Let it earn that: {messages.command('run', str(old.number))}"
            raise Problem(f"Item {old.number} is not done: {error}.", (), step, FAIL)

    def _write(
        self,
        rows: sqlite3.Connection,
        old: Item | None,
        new: Item,
        asked: str,
        answer: str,
        by: Actor,
        details: dict[str, Any],
    ) -> None:
        changed = new.to_stored()
        if old:
            changed = {key: value for key, value in new._asdict().items() if getattr(old, key) != value}
        decisions.append(self.project, new, "item", asked, answer, by, **details, set=changed, seal=_digest(new))
        rows.execute("REPLACE INTO items VALUES (?, ?, 0)", (new.number, json.dumps(new.to_stored())))

    def _numbers(self, rows: sqlite3.Connection) -> list[int]:
        added = {entry["item"] for entry in reading.lookup(self.project, _ADDED) if "item" in entry}
        stored = rows.execute("SELECT number FROM items WHERE number BETWEEN 1 AND ?", (_MAX_NUMBER,))
        return sorted(added | {number for (number,) in stored})

    def _stored(self, rows: sqlite3.Connection, number: int) -> tuple[Item | None, bool]:
        query = "SELECT CAST(item AS BLOB), unrecorded IS NOT 0 FROM items WHERE number = ?"
        data, unrecorded = rows.execute(query, (min(number, _MAX_NUMBER),)).fetchone() or (b"", False)
        try:
            return Item(**json.loads(data)), unrecorded
        except (ValueError, TypeError):
            return None, unrecorded

    def _required(self, number: int, stored: Item | None, unrecorded: bool) -> tuple[Item, Item | None]:
        shown, recorded = self._reconcile(number, stored, unrecorded)
        if not shown:
            raise Problem(f"There is no item {number}.", (), f"List them: {messages.command('item', 'list')}")
        return shown, recorded

    def _reconcile(self, number: int, stored: Item | None, unrecorded: bool) -> tuple[Item | None, Item | None]:
        """Return the item to show, which may need a person, and the item as the record has it."""
        recorded = self._from_record(number, stored)
        if not recorded:
            return _unverified(number, stored), None
        if stored and isinstance(stored.revision, int) and stored.revision > recorded.revision:
            return _needing_person(recorded, "the store knows of later changes than the record does"), recorded
        if recorded.state == DONE and (error := self._verifier.error(recorded)):
            return _needing_person(recorded, f"it was marked as done, but {error}"), recorded
        if unrecorded and recorded.is_active:
            return _needing_person(recorded, "the record could not be written"), recorded
        return recorded, recorded

    def _from_record(self, number: int, stored: Item | None) -> Item | None:
        """Return the row if the latest entry has its digest. Otherwise, rebuild the item from its entries."""
        fields: dict[str, Any] = {}
        digest = ""
        for entry in reading.lookup(self.project, decisions.key(number)):
            if entry["kind"] == reading.DAMAGED:
                return None
            digest = digest or entry.get("seal", "")
            if stored and _digest(stored) == digest:
                return stored
            fields = {**entry.get("set", {}), **fields}
            if fields.keys() | model.OPTIONAL_FIELDS == set(Item._fields):
                item = Item(**fields)
                return item if _digest(item) == digest else None
        return None

    def require_writable(self) -> None:
        if self.project.is_sandboxed():
            raise Problem("Items cannot be changed or run here.", (), state.OUTSIDE_SANDBOX, UNCHECKED)

    def _open(self, *, write: bool = False) -> AbstractContextManager[sqlite3.Connection]:
        path = self.project.shared(_FILE)
        if write:
            self.require_writable()
            state.make_folder(self.project.folder)
        elif not os.path.exists(path) or self.project.is_sandboxed():
            return _DATABASE.copy(path)
        return _DATABASE.transaction(path, write=write)


def checked_text(text: str) -> str:
    """Return an item's text as it is stored. Raises Problem for one that is empty or too long."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").strip()
    if not text or len(text) > MAX_TEXT or "\0" in text:
        step = "Say what is to be done, and leave a long account to a file that the text names."
        raise Problem(f"An item's text must have 1 to {MAX_TEXT:,} characters, and no NUL.", (), step)
    return text


def _digest(item: Item) -> str:
    return hashlib.sha256(json.dumps(item.to_stored(), sort_keys=True).encode()).hexdigest()


def _unverified(number: int, stored: Item | None) -> Item | None:
    """Return an item for a row that the record does not confirm. Only what leads back to the work is kept."""
    if not stored or not (isinstance(stored.text, str) and stored.text.strip()):
        return None
    uid = stored.uid if isinstance(stored.uid, str) and stored.uid.isalnum() else f"{number:032}"
    item = Item(number, uid, stored.text, steps=stored.steps if isinstance(stored.steps, int) else 0)
    if isinstance(stored.worktree, str) and os.path.basename(stored.worktree) == item.name:
        item = item._replace(worktree=stored.worktree)
    return _needing_person(item, f"the record does not bear out what the store says of it ({stored.state})")


def _needing_person(item: Item, reason: str) -> Item:
    step = f"Look into it ({messages.command('log', '--verify')}), then move the item to todo or in-review."
    return item._replace(state=NEEDS_PERSON, reason=reason, next_step=step, proof=None)

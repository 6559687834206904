"""Requests that wait for a person, shared between processes. The inbox knows nothing of what a kind means."""

from __future__ import annotations

import json
import os
import re
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NamedTuple

from agentgate_hooks import db, outbox, state
from agentgate_hooks.inbox import projects, sandboxed
from agentgate_hooks.messages import UNCHECKED, Problem

WAITING, TIMED_OUT, WITHDRAWN = "waiting", "timed-out", "withdrawn"
"""Any other status is the answer itself, in the words of the request's kind."""
ID = re.compile("r-[0-9a-f]{8}")
_FILE = "inbox-1.sqlite"
_TABLE = """CREATE TABLE IF NOT EXISTS requests (
    id TEXT PRIMARY KEY, kind TEXT, root BLOB, subject TEXT, digest TEXT, details TEXT, asked REAL,
    deadline REAL, status TEXT, by TEXT DEFAULT '', note TEXT DEFAULT '""', answered REAL,
    late INTEGER DEFAULT 0, used INTEGER DEFAULT 0)"""
_DATABASE = db.Database("The inbox", _TABLE, "it holds only requests, which can be made again")


class Request(NamedTuple):
    id: str
    kind: str
    root: str
    """The worktree that asked."""
    subject: str
    """What is asked about, such as a gate's name. A worktree has one waiting request for each kind and subject."""
    digest: str
    """The hash of what is asked about, as it was when last asked."""
    details: dict[str, Any]
    """With `transient: True` among them, they are erased when the request stops waiting."""
    asked: float
    deadline: float | None
    status: str
    by: str
    note: str
    answered: float | None
    late: bool
    """Answered after the deadline. The status then stays timed-out."""
    used: bool


class Inbox:
    def __init__(self, project: state.State) -> None:
        self.project, self.root = project, os.fsencode(project.root)

    def ask(
        self, kind: str, subject: str, digest: str, details: Mapping[str, Any], deadline: float | None = None
    ) -> Request:
        """File a request. Asking again keeps its id, its place in the queue and a deadline that is already running."""
        projects.remember(self.project)
        with self._open() as rows:
            rows.execute("DELETE FROM requests WHERE status != ? AND asked < ?", (WAITING, _oldest()))
            same = "kind = ? AND root = ? AND subject = ? AND status = ?"
            waiting = _select(rows, same, kind, self.root, subject, WAITING)
            name = waiting[0].id if waiting else f"r-{os.urandom(4).hex()}"
            rows.execute(
                "INSERT OR IGNORE INTO requests (id, kind, root, subject, asked, status) VALUES (?, ?, ?, ?, ?, ?)",
                (name, kind, self.root, subject, time.time(), WAITING),
            )
            merged = {**waiting[0].details, **details} if waiting and waiting[0].digest == digest else details
            rows.execute(
                "UPDATE requests SET digest = ?, details = ?, deadline = coalesce(deadline, ?) WHERE id = ?",
                (digest, json.dumps(merged), deadline, name),
            )
            return _select(rows, "id = ?", name)[0]

    def get(self, name: str) -> Request | None:
        return next(iter(self._read("id = ?", name)), None)

    def latest(self, kind: str, subject: str) -> Request | None:
        """Return this worktree's newest request on a subject, whatever became of it."""
        return next(reversed(self._read("kind = ? AND root = ? AND subject = ?", kind, self.root, subject)), None)

    def waiting(self) -> list[Request]:
        """Return this worktree's open requests, oldest first."""
        return self._read("root = ? AND status = ?", self.root, WAITING)

    def start_clock(self, name: str, seconds: float) -> None:
        self._change("deadline = coalesce(deadline, ?)", "id = ?", time.time() + seconds, name)

    def stop_clock(self, name: str) -> None:
        self._change("deadline = NULL", "id = ? AND status = ?", name, WAITING)

    def answer(self, name: str, status: str, by: str, note: str = "") -> Request:
        """Settle a waiting request. The first answer stands; one after the deadline is only marked as late."""
        with self._open() as rows:
            given = (by, json.dumps(note), time.time())
            update = "UPDATE requests SET by = ?, note = ?, answered = ?, {} WHERE id = ? AND status = ?"
            if status != WITHDRAWN:
                rows.execute(update.format("late = 1") + " AND NOT late", (*given, name, TIMED_OUT))
            rows.execute(update.format("status = ?"), (*given, status, name, WAITING))
            return _select(rows, "id = ?", name)[0]

    def use(self, kind: str, digest: str, status: str) -> Request | None:
        """Return this worktree's unused answer for this digest, and mark it as used."""
        with self._open() as rows:
            unused = "kind = ? AND root = ? AND digest = ? AND status = ? AND NOT used"
            for request in _select(rows, unused, kind, self.root, digest, status):
                rows.execute("UPDATE requests SET used = 1 WHERE id = ?", (request.id,))
                return request
        return None

    def watch(self, name: str, every: float = 0.2) -> Iterator[Request]:
        """Yield the request's current state at intervals, until it is no longer waiting."""
        while request := self.get(name):
            yield request
            if request.status != WAITING:
                return
            time.sleep(every)
        raise Problem(f"There is no request {name}.", (), "Ask again.")

    def collect(self) -> None:
        """Take over the requests that this worktree's sandboxed commands left in the outbox."""
        for message in outbox.take(self.project, outbox.requests_topic(self.project)):
            if sandboxed.is_accepted(message) and message["status"] == WAITING:
                projects.remember(self.project)
                with self._transaction() as rows:
                    self._merge(rows, {**message, "by": "", "note": ""})

    def _read(self, where: str, *values: object) -> list[Request]:
        if not os.path.exists(self.project.shared(_FILE)) and not self._uncollected():
            return []
        with self._open() as rows:
            return _select(rows, where, *values)

    def _change(self, assignments: str, where: str, *values: object) -> None:
        with self._open() as rows:
            rows.execute(f"UPDATE requests SET {assignments} WHERE {where}", values)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        """Run one transaction. It first times out what is overdue, so no answer can slip in after a deadline."""
        if self.project.is_sandboxed():
            with self._sandboxed_transaction() as rows:
                yield rows
        else:
            self.collect()
            with self._transaction() as rows:
                _time_out(rows)
                yield rows
                _erase_transient(rows)

    def _transaction(self) -> AbstractContextManager[sqlite3.Connection]:
        return _DATABASE.transaction(os.path.join(state.make_folder(self.project.folder), _FILE), write=True)

    @contextmanager
    def _sandboxed_transaction(self) -> Iterator[sqlite3.Connection]:
        """Work on a copy, and leave each request that changed in the outbox.

        An answer that is noted here counts only inside the sandbox: `collect` drops it.
        """
        uncollected = self._uncollected()  # before the copy, or one that is collected meanwhile is in neither
        with _DATABASE.copy(self.project.shared(_FILE)) as rows:
            for message in uncollected:
                self._merge(rows, message)
            _time_out(rows)
            before = {request.id: request for request in _select(rows, "root = ?", self.root)}
            yield rows
            changed = [request for request in _select(rows, "root = ?", self.root) if request != before.get(request.id)]
        for request in changed:
            if not sandboxed.is_accepted(request._asdict()):
                raise Problem(f"The request {request.id} cannot be changed here.", (), state.OUTSIDE_SANDBOX, UNCHECKED)
            outbox.post(self.project, outbox.requests_topic(self.project), request._asdict())

    def _uncollected(self) -> list[dict[str, Any]]:
        return list(filter(sandboxed.is_accepted, outbox.peek(self.project, outbox.requests_topic(self.project))))

    def _merge(self, rows: sqlite3.Connection, message: dict[str, Any]) -> None:
        """Add or update a request from the sandbox. One that is settled, or of another kind, stays as it is."""
        fields = {**message, "root": self.root, "waiting": WAITING}
        fields |= {key: json.dumps(message[key]) for key in ("details", "note")}
        rows.execute(
            """INSERT OR IGNORE INTO requests (id, kind, root, subject, asked, status)
            VALUES (:id, :kind, :root, :subject, :asked, :waiting)""",
            fields,
        )
        rows.execute(
            """UPDATE requests
            SET digest = :digest, details = :details, deadline = :deadline, status = :status, by = :by, note = :note
            WHERE id = :id AND kind = :kind AND root = :root AND subject = :subject AND status = :waiting""",
            fields,
        )


def _time_out(rows: sqlite3.Connection) -> None:
    rows.execute("UPDATE requests SET status = ? WHERE status = ? AND deadline <= ?", (TIMED_OUT, WAITING, time.time()))


def _erase_transient(rows: sqlite3.Connection) -> None:
    erase = "UPDATE requests SET details = '{}' WHERE status != ? AND instr(details, ?)"
    rows.execute(erase, (WAITING, '"transient": true'))


def _oldest() -> float:
    return time.time() - state.KEEP_SECONDS


def _select(rows: sqlite3.Connection, where: str, *values: object) -> list[Request]:
    found = map(Request._make, rows.execute(f"SELECT * FROM requests WHERE {where} ORDER BY asked", values))
    # Names and notes may hold bytes that are not UTF-8, which sqlite's text cannot.
    return [
        row._replace(
            root=os.fsdecode(row.root),
            details=json.loads(str(row.details)),
            note=json.loads(row.note),
            late=bool(row.late),
            used=bool(row.used),
        )
        for row in found
    ]

"""Open a sqlite file in the state folder."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from agentgate_hooks.messages import UNCHECKED, Problem

_LOCK_TIMEOUT = 30


class Database(NamedTuple):
    """One kind of database: its table, and what to tell the user when the file cannot be used."""

    name: str
    """The subject of the error message, such as `The inbox`."""
    table: str
    """A `CREATE TABLE IF NOT EXISTS` statement."""
    if_removed: str
    """Why it is safe to remove the file."""
    durable: bool = True
    """Whether a commit waits for the disk."""

    @contextmanager
    def transaction(self, path: str, *, write: bool) -> Iterator[sqlite3.Connection]:
        """Run one transaction, which an exception rolls back. Writers take turns."""
        with (
            self._errors(path),
            closing(sqlite3.connect(path, timeout=_LOCK_TIMEOUT, isolation_level=None)) as connection,
        ):
            if not self.durable:
                connection.execute("PRAGMA synchronous = OFF")
            connection.execute("PRAGMA secure_delete = ON")  # what is deleted may be a secret
            connection.execute(self.table)
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection
            connection.execute("COMMIT")

    @contextmanager
    def copy(self, path: str) -> Iterator[sqlite3.Connection]:
        """Give a copy in memory, for a process that may read the file but not write it. A missing file is empty."""
        with self._errors(path), closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
            if os.path.exists(path):
                with closing(sqlite3.connect(path, timeout=_LOCK_TIMEOUT)) as original:
                    original.backup(copy)
            copy.execute(self.table)
            yield copy

    @contextmanager
    def _errors(self, path: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            step = f"Make it writable, or remove it: {self.if_removed}."
            raise Problem(f"{self.name} cannot be used.", [f"{path}: {error}"], step, UNCHECKED) from error

"""Read reflogs."""

from __future__ import annotations

from typing import NamedTuple

from agentgate_hooks.git.repo import Repo

MAX_ENTRIES = 5000


class Entry(NamedTuple):
    oid: str
    parents: list[str]
    time: int
    """When the ref was set."""
    message: str


def read(repo: Repo, ref: str) -> list[Entry]:
    """Return the newest entries of a ref that exists, newest first."""
    options = ("-g", "-z", f"-n{MAX_ENTRIES}", "--no-show-signature", "--date=unix", "--format=%H%n%P%n%gd%n%gs")
    rows = (row.split("\n", 3) for row in repo.fields("log", *options, ref, "--"))
    return [
        Entry(oid, parents.split(), int(selector.rpartition("{")[2].rstrip("}")), message)
        for oid, parents, selector, message in rows
    ]

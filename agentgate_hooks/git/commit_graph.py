"""Many commits with their parents, read by one git."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from agentgate_hooks.git.repo import Repo

_FORMAT = "--format=%H %P%x00%ct%x00%ce%x00%an <%ae>%x00%s%x00"


class Node(NamedTuple):
    oid: str
    parents: list[str]
    time: int
    """When it was committed, in seconds since the epoch."""
    committer_address: str
    author: str
    subject: str


def read(repo: Repo, tips: Iterable[str], excluding: Iterable[str]) -> dict[str, Node]:
    """Return the commits that `tips` reach and `excluding` does not, newest first."""
    asked = "".join([*(f"{tip}\n" for tip in tips), *(f"^{tip}\n" for tip in excluding)])
    rows = repo.fields(
        "rev-list", "--no-commit-header", "--encoding=UTF-8", _FORMAT, "--stdin", stdin=os.fsencode(asked)
    )
    found = {}
    for at in range(0, len(rows), 5):
        (oid, *parents), (time, *texts) = rows[at].split(), rows[at + 1 : at + 5]
        found[oid] = Node(oid, parents, int(time or 0), *texts)
    return found


def walk(graph: Mapping[str, Node], tip: str) -> tuple[set[str], set[str]]:
    """Return the commits of a graph that `tip` reaches, and the commits just outside it that it reaches."""
    seen, pending = {tip}, [tip]
    while pending:
        if node := graph.get(pending.pop()):
            pending += set(node.parents) - seen
            seen.update(node.parents)
    inside = {oid for oid in seen if oid in graph}
    return inside, seen - inside


def first_touching(repo: Repo, tip: str, path: str) -> str | None:
    """Return the oldest commit, among `tip` and its first parents, that changed a path."""
    return (repo.text("rev-list", "--first-parent", tip, "--", path).split() or [""])[-1] or None

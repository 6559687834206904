"""Read and compare git trees."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from agentgate_hooks import lean
from agentgate_hooks.git.process import fields
from agentgate_hooks.git.repo import Repo

FILE, EXECUTABLE, LINK, SUBMODULE, FOLDER = "100644", "100755", "120000", "160000", "40000"
RAW = ("--raw", "-z", "--no-renames", "--no-abbrev", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")
"""Options for a listing of changes that the repository's settings cannot bend."""


class Entry(NamedTuple):
    mode: str
    oid: str


class Changed(NamedTuple):
    path: str
    old: Entry | None
    new: Entry | None


def object_id(kind: str, data: bytes, object_format: str) -> str:
    return str(lean.hasher(object_format, framed(kind, data), len(data)).hexdigest())


def framed(kind: str, data: bytes) -> bytes:
    return b"%s %d\0%s" % (kind.encode(), len(data), data)


def empty_tree(object_format: str) -> str:
    return object_id("tree", b"", object_format)


def parse_changes(output: bytes) -> list[Changed]:
    """Read the output of diff-tree, diff-index or diff-files under the RAW options."""
    listing, changes = fields(output), []
    for header, path in zip(listing[::2], listing[1::2], strict=True):
        old_mode, new_mode, old, new, _ = header[1:].split(" ")
        changes.append(Changed(path, entry_of(old_mode, old), entry_of(new_mode, new)))
    return changes


def entry_of(mode: str, oid: str) -> Entry | None:
    return None if mode == "000000" else Entry(mode, oid)


def differences(repo: Repo, old: str, new: str) -> list[Changed]:
    """The files that differ between two trees or commits."""
    return [] if old == new else parse_changes(repo.without_index().run("diff-tree", "-r", *RAW, old, new, "--"))


def chained(first: Sequence[Changed], second: Sequence[Changed]) -> list[Changed]:
    """The differences from A to C, given those from A to B and from B to C."""
    old = {change.path: change.old for change in (*second, *first)}
    new = {change.path: change.new for change in (*first, *second)}
    return [Changed(path, old[path], new[path]) for path in sorted(old, key=os.fsencode) if old[path] != new[path]]


def files(repo: Repo, tree: str, *paths: str) -> dict[str, Entry]:
    """The files of a tree or commit: all of them, or those at or under these exact paths."""
    rows = (row.split("\t", 1) for row in repo.fields("--literal-pathspecs", "ls-tree", "-rz", tree, "--", *paths))
    return {path: Entry(*header.split(" ")[::2]) for header, path in rows}

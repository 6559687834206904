"""Edit a git tree, at a cost that follows the edit and not the size of the tree."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from agentgate_hooks.git.disk import parents
from agentgate_hooks.git.process import GitError
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import (
    EXECUTABLE,
    FILE,
    FOLDER,
    LINK,
    SUBMODULE,
    Changed,
    Entry,
    empty_tree,
    framed,
    object_id,
)

_Rows = dict[bytes, bytes]
"""A tree's entries as it stores them, by the name that git sorts on: a folder's ends in a slash."""


class Edited(NamedTuple):
    oid: str
    made: dict[str, bytes]
    """The content of each tree object that the edit made."""
    left_out: dict[str, Entry]
    changed: list[Changed] | None
    """What trees.differences would find, before any file is left out. None where only git can tell."""

    def store(self, folder: str) -> None:
        """Write the new trees as loose objects, for a Repo that is `writing_to` this folder."""
        for oid, data in self.made.items():
            path = os.path.join(folder, oid[:2], oid[2:])
            try:
                os.utime(path)
            except FileNotFoundError:
                os.makedirs(os.path.dirname(path), exist_ok=True)
                with open(draft := f"{path}.{os.urandom(4).hex()}", "wb") as file:
                    file.write(zlib.compress(framed("tree", data), 1))
                os.replace(draft, path)


def edit(
    repo: Repo | None,
    tree: str | None,
    changes: Mapping[str, Entry | None],
    leave_out: tuple[str, Callable[[str], bool]] = ("", lambda path: False),
    stored: Mapping[str, bytes] | None = None,
) -> Edited:
    """Return a tree with these entries set, or removed where the value is None. Nothing is written.

    `tree` is None for an empty one. `leave_out` is a folder, and a test that picks the plain files in it to drop.
    `stored` is the result of `folders_above`, if that was read beforehand.
    """
    object_format = repo.object_format if repo else "sha1"
    thinned, is_dropped = leave_out
    paths = [*changes, f"{thinned}/"]
    folders: dict[str, _Rows] = {folder: {} for folder in parents(paths)}
    if repo and tree:
        _fill(folders, stored or folders_above(repo, tree, paths), len(empty_tree(object_format)) // 2)
    changed = _in_place(folders, changes)
    for path, entry in changes.items():
        _set(folders, path, entry)
    left_out = {}
    for name, row in list(folders[thinned].items()) if thinned else ():
        if row.startswith(b"100644 ") and is_dropped(path := f"{thinned}/{os.fsdecode(name)}"):
            left_out[path] = _entry_in(folders[thinned].pop(name))
    made = {}
    for path in sorted(folders, key=len, reverse=True):  # children first, the root last
        data = b"".join(map(folders[path].__getitem__, sorted(folders[path])))
        made[oid := object_id("tree", data, object_format)] = data
        if path and data:
            _set(folders, path, Entry(FOLDER, oid))
        elif path:
            rows, name = _place(folders, path)
            rows.pop(name + b"/", None)
    return Edited(oid, made, left_out, changed)


def _entry_in(row: bytes) -> Entry:
    return Entry(row.partition(b" ")[0].decode(), row.partition(b"\0")[2].hex())


def _in_place(folders: Mapping[str, _Rows], changes: Mapping[str, Entry | None]) -> list[Changed] | None:
    """Return the changed files, or None if only git can tell: a file displaces a folder, or a mode is obsolete."""
    changed = []
    for path in {*changes, *folders} - {""}:
        rows, name = _place(folders, path)
        old = _entry_in(rows[name]) if name in rows else None
        if (old or path in changes) and (path in folders or name + b"/" in rows):
            return None
        if old and old.mode not in (FILE, EXECUTABLE, LINK, SUBMODULE):
            return None
        changed += [Changed(path, old, changes[path])] if changes.get(path) != old else []
    return changed


def _place(folders: Mapping[str, _Rows], path: str) -> tuple[_Rows, bytes]:
    folder, _, name = path.rpartition("/")
    return folders[folder], os.fsencode(name)


def _set(folders: Mapping[str, _Rows], path: str, entry: Entry | None) -> None:
    rows, name = _place(folders, path)
    rows.pop(name, None)
    rows.pop(name + b"/", None)
    if entry:
        key = name + b"/" if entry.mode == FOLDER else name
        rows[key] = b"%s %s\0%s" % (entry.mode.encode(), name, bytes.fromhex(entry.oid))


def folders_above(repo: Repo, tree: str, paths: Iterable[str]) -> dict[str, bytes]:
    """Return the tree objects of the folders above these paths, read by one process."""
    stored = repo.objects(f"{tree}:{folder}" for folder in parents(paths))
    return {name.partition(":")[2]: data for name, data in stored.items()}


def _fill(folders: dict[str, _Rows], stored: Mapping[str, bytes], width: int) -> None:
    """Fill each folder with its entries from `stored`. One that the tree lacks stays empty."""
    row = re.compile(rb"(?s)0*((4?)\d+ ([^\0]+)\0.{%d})" % width)
    for path in sorted(folders, key=len):
        siblings, name = _place(folders, path)
        if path and name + b"/" not in siblings:
            continue
        if (data := stored.get(path)) is None:
            raise GitError(f"git cannot read the folder {path or '.'} of the tree.")
        folders[path] = {child + b"/" if is_folder else child: whole for whole, is_folder, child in row.findall(data)}

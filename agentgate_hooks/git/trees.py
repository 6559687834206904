"""Read, compare and edit git trees, at a cost that follows the edit and not the size of the tree."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from agentgate_hooks import lean
from agentgate_hooks.git.process import GitError, fields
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
    return str(lean.hasher(object_format, _framed(kind, data), len(data)).hexdigest())


def _framed(kind: str, data: bytes) -> bytes:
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


_Rows = dict[bytes, bytes]
"""A tree's entries as it stores them, by the name that git sorts on: a folder's ends in a slash."""


class Edited(NamedTuple):
    oid: str
    made: dict[str, bytes]
    """The content of each tree object that the edit made."""
    left_out: dict[str, Entry]

    def store(self, folder: str) -> None:
        """Write the new trees as loose objects, for a Repo that is `writing_to` this folder."""
        for oid, data in self.made.items():
            path = os.path.join(folder, oid[:2], oid[2:])
            try:
                os.utime(path)
            except FileNotFoundError:
                os.makedirs(os.path.dirname(path), exist_ok=True)
                with open(draft := f"{path}.{os.urandom(4).hex()}", "wb") as file:
                    file.write(zlib.compress(_framed("tree", data), 1))
                os.replace(draft, path)


def edit(
    repo: Repo | None,
    tree: str | None,
    changes: Mapping[str, Entry | None],
    leave_out: tuple[str, Callable[[str], bool]] = ("", lambda path: False),
    stored: Mapping[str, bytes] | None = None,
) -> Edited:
    """A tree (or nothing) with entries set, or removed where the value is None. Nothing is written.

    `leave_out` is a folder, and a test for the paths of the plain files in it that are dropped.
    `stored` is from `folders_above`, where that was read beforehand.
    """
    object_format = repo.object_format if repo else "sha1"
    thinned, is_dropped = leave_out
    paths = [*changes, f"{thinned}/"]
    folders: dict[str, _Rows] = {folder: {} for folder in parents(paths)}
    if repo and tree:
        _fill(folders, stored or folders_above(repo, tree, paths), len(empty_tree(object_format)) // 2)
    for path, entry in changes.items():
        _set(folders, path, entry)
    left_out = {}
    for name, row in list(folders[thinned].items()) if thinned else ():
        if row.startswith(b"100644 ") and is_dropped(path := f"{thinned}/{os.fsdecode(name)}"):
            left_out[path] = Entry(FILE, folders[thinned].pop(name).partition(b"\0")[2].hex())
    made = {}
    for path in sorted(folders, key=len, reverse=True):  # children first, the root last
        data = b"".join(map(folders[path].__getitem__, sorted(folders[path])))
        made[oid := object_id("tree", data, object_format)] = data
        if path and data:
            _set(folders, path, Entry(FOLDER, oid))
        elif path:
            rows, name = _place(folders, path)
            rows.pop(name + b"/", None)
    return Edited(oid, made, left_out)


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


def parents(paths: Iterable[str]) -> set[str]:
    """Every folder on the way to these paths. The root is the empty one."""
    folders = {""}
    for path in paths:
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    return folders


def folders_above(repo: Repo, tree: str, paths: Iterable[str]) -> dict[str, bytes]:
    """What a tree stores under the names of these paths' folders. One process reads them all."""
    stored = repo.objects(f"{tree}:{folder}" for folder in parents(paths))
    return {name.partition(":")[2]: data for name, data in stored.items()}


def _fill(folders: dict[str, _Rows], stored: Mapping[str, bytes], width: int) -> None:
    """A name that is no folder in the tree stays empty."""
    row = re.compile(rb"(?s)0*((4?)\d+ ([^\0]+)\0.{%d})" % width)
    for path in sorted(folders, key=len):
        siblings, name = _place(folders, path)
        if path and name + b"/" not in siblings:
            continue
        if (data := stored.get(path)) is None:
            raise GitError(f"git cannot read the folder {path or '.'} of the tree.")
        folders[path] = {child + b"/" if is_folder else child: whole for whole, is_folder, child in row.findall(data)}

"""Read, compare and edit git trees, at a cost that follows the edit and not the size of the tree."""

from __future__ import annotations

import os
import zlib
from collections.abc import Callable, Mapping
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
        changes.append(Changed(path, _entry(old_mode, old), _entry(new_mode, new)))
    return changes


def _entry(mode: str, oid: str) -> Entry | None:
    return None if mode == "000000" else Entry(mode, oid)


def differences(repo: Repo, old: str, new: str) -> list[Changed]:
    """The files that differ between two trees or commits."""
    return parse_changes(repo.without_index().run("diff-tree", "-r", *RAW, old, new, "--"))


def files(repo: Repo, tree: str, *paths: str) -> dict[str, Entry]:
    """The files of a tree or commit: all of them, or those at or under these exact paths."""
    rows = (row.split("\t", 1) for row in repo.fields("--literal-pathspecs", "ls-tree", "-rz", tree, "--", *paths))
    return {path: Entry(*header.split(" ")[::2]) for header, path in rows}


class Edited(NamedTuple):
    oid: str
    made: dict[str, bytes]
    """The content of each tree object that the edit made."""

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
) -> Edited:
    """A tree (or nothing) with entries set, or removed where the value is None. Nothing is written.

    `leave_out` is a folder, and a test for the paths of the plain files in it that are dropped.
    """
    object_format = repo.object_format if repo else "sha1"
    folders: dict[str, dict[bytes, Entry]] = {"": {}}
    thinned, is_dropped = leave_out
    for path in (*changes, f"{thinned}/"):
        while (path := path.rpartition("/")[0]) not in folders:
            folders[path] = {}
    if repo and tree:
        _read_folders(repo, tree, folders)
    for path, entry in changes.items():
        folder, _, name = path.rpartition("/")
        if entry:
            folders[folder][os.fsencode(name)] = entry
        else:
            folders[folder].pop(os.fsencode(name), None)
    folders[thinned] = {
        name: entry
        for name, entry in folders[thinned].items()
        if entry.mode != FILE or not is_dropped(f"{thinned}/{os.fsdecode(name)}")
    }
    made = {}
    for path in sorted(folders, key=len, reverse=True):  # children first, the root last
        data = _serialised(folders[path])
        made[oid := object_id("tree", data, object_format)] = data
        folder, _, name = path.rpartition("/")
        siblings, key = folders[folder], os.fsencode(name)
        if path and data:
            siblings[key] = Entry(FOLDER, oid)
        elif key in siblings and siblings[key].mode == FOLDER:
            del siblings[key]
    return Edited(oid, made)


def _read_folders(repo: Repo, tree: str, folders: dict[str, dict[bytes, Entry]]) -> None:
    """Fill in what these folders hold. One process reads them all; a name that is no folder in the tree stays empty."""
    stored = repo.objects(f"{tree}:{path}" for path in folders)
    width = len(empty_tree(repo.object_format)) // 2
    for path in sorted(folders, key=len):
        parent, _, name = path.rpartition("/")
        entry = folders[parent].get(os.fsencode(name))
        if path and (entry is None or entry.mode != FOLDER):
            continue
        data, at = stored.get(f"{tree}:{path}"), 0
        if data is None:
            raise GitError(f"git cannot read the folder {path or '.'} of {tree}.")
        while at < len(data):
            end = data.index(b"\0", at)
            mode, child = data[at:end].split(b" ", 1)
            at = end + 1 + width
            folders[path][child] = Entry(mode.decode().lstrip("0"), data[end + 1 : at].hex())


def _serialised(entries: Mapping[bytes, Entry]) -> bytes:
    order = sorted(entries.items(), key=lambda item: item[0] + b"/" if item[1].mode == FOLDER else item[0])
    return b"".join(b"%s %s\0%s" % (entry.mode.encode(), name, bytes.fromhex(entry.oid)) for name, entry in order)

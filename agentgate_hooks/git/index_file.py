"""Write and read a small index file of our own, in version 2 of git's format (see gitformat-index)."""

from __future__ import annotations

import os
import struct
from collections.abc import Mapping

from agentgate_hooks import fast_stdlib
from agentgate_hooks.git.process import GitError
from agentgate_hooks.git.trees import Entry, empty_tree

_HEADER = struct.Struct(">4sII")
_SIGNATURE, _VERSION = b"DIRC", 2
_MAX_NAME_FIELD = 0xFFF


def _entry_layout(object_format: str) -> struct.Struct:
    """Return an entry's layout: mode, object id and flags. The stat data stays zero, so git reads each file."""
    return struct.Struct(f">24xI12x{len(empty_tree(object_format)) // 2}sH")


def _padded(size: int) -> int:
    return (size + 8) // 8 * 8


def write(path: str, entries: Mapping[str, Entry], object_format: str) -> None:
    layout, pieces = _entry_layout(object_format), [_HEADER.pack(_SIGNATURE, _VERSION, len(entries))]
    for name, entry in sorted((os.fsencode(name), entry) for name, entry in entries.items()):
        row = layout.pack(int(entry.mode, 8), bytes.fromhex(entry.oid), min(len(name), _MAX_NAME_FIELD)) + name
        pieces.append(row.ljust(_padded(len(row)), b"\0"))
    data = b"".join(pieces)
    with open(path, "wb") as file:
        file.write(data + fast_stdlib.hasher(object_format, data, len(data)).digest())


def read(path: str, object_format: str) -> dict[str, Entry]:
    """Read an index that `write` made and git then updated: git keeps an existing file's version."""
    with open(path, "rb") as file:
        data = file.read()
    signature, version, count = _HEADER.unpack_from(data)
    if (signature, version) != (_SIGNATURE, _VERSION):
        raise GitError(f"git wrote an index of version {version}, where {_VERSION} was expected.")
    layout, at, entries = _entry_layout(object_format), _HEADER.size, {}
    for _ in range(count):
        mode, oid, _flags = layout.unpack_from(data, at)
        end = data.index(b"\0", at + layout.size)
        entries[os.fsdecode(data[at + layout.size : end])] = Entry(f"{mode:o}", oid.hex())
        at += _padded(end - at)
    return entries

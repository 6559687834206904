"""The record's files: numbered segments of hashed lines, a head that names the last entry, and an index by key."""

from __future__ import annotations

import os

from agentgate_hooks import fast_stdlib, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

VERSION = 1
FIRST = "0" * 64
_SEAL = b',"hash":"%s"}\n'
_SEAL_BYTES = len(_SEAL % FIRST.encode())


class Head:
    """The last entry's number and hash, and where the next one goes."""

    def __init__(self, number: int = 0, hash: str = FIRST, segment: int = 1, size: int = 0) -> None:
        self.number, self.hash, self.segment, self.size = number, hash, segment, size

    def line(self) -> bytes:
        return f"{self.number:012} {self.hash} {self.segment:06} {self.size:012}\n".encode()

    @staticmethod
    def parse(line: bytes) -> Head:
        try:
            number, digest, segment, size = line.decode().split()
            return Head(int(number), digest, int(segment), int(size))
        except ValueError:
            return Head()


def seal(body: bytes) -> tuple[bytes, str]:
    """Return a JSON object as a line that ends with the hash of the rest, and that hash."""
    digest = fast_stdlib.sha256(body)
    return body[:-1] + _SEAL % digest.encode(), digest


def unseal(line: bytes) -> dict[str, Any] | None:
    """Return the entry on a line, or None if its hash does not match."""
    if seal(line[:-_SEAL_BYTES] + b"}")[0] != line:
        return None
    try:
        entry: dict[str, Any] = fast_stdlib.loads(line.decode())
    except ValueError:
        return None
    return entry if isinstance(entry.get("n"), int) else None


def segment(folder: str, number: int) -> str:
    return os.path.join(folder, f"{number:06}.jsonl")


def segments(folder: str) -> list[int]:
    return [int(name[:-6]) for name in state.names(folder) if name.endswith(".jsonl") and name[:-6].isdecimal()]


def pointers(folder: str, key: str) -> str:
    """Return the file that lists where the entries with this key are."""
    digest = fast_stdlib.sha256(os.fsencode(key))
    return os.path.join(folder, "keys", digest[:2], digest[2:32])

"""Content of any size, read piece by piece. Hook calls load this module: keep it light."""

from __future__ import annotations

import os

from agentgate_hooks import fast_stdlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import BinaryIO

    from agentgate_hooks.git.repo import Repo

CHUNK = 2**20
STREAMING = ("-c", "core.bigFileThreshold=8m")
"""Options that keep git from loading a large blob whole."""


class Blob:
    """Bytes of a known size. Each call of `chunks` reads them from the start."""

    def __init__(self, size: int, chunks: Callable[[], Iterable[bytes]]) -> None:
        self.size, self.chunks = size, chunks

    def read(self) -> bytes:
        """Return all the bytes. The caller checks `size` first."""
        return b"".join(self.chunks())

    def oid(self, object_format: str, copy: BinaryIO | None = None) -> str:
        """Return the id that git would give these bytes, and write them to `copy` on the way."""
        digest = fast_stdlib.hasher(object_format, b"blob %d\0" % self.size, self.size)
        for chunk in self.chunks():
            digest.update(chunk)
            if copy:
                copy.write(chunk)
        return str(digest.hexdigest())


def format_of(oid: str) -> str:
    """Return the name of the hash that made an id."""
    return "sha256" if len(oid) == 64 else "sha1"


def in_file(path: str, offset: int = 0, size: int | None = None) -> Blob:
    """Return a range of a file, by default all of it."""
    length = os.stat(path).st_size if size is None else size

    def chunks() -> Iterator[bytes]:
        # O_NONBLOCK, or a pipe in the file's place would hang the reader.
        descriptor, position, end = os.open(path, os.O_RDONLY | os.O_NONBLOCK), offset, offset + length
        try:
            while chunk := os.pread(descriptor, min(CHUNK, end - position), position):
                position += len(chunk)
                yield chunk
        finally:
            os.close(descriptor)

    return Blob(length, chunks)


def in_repo(repo: Repo, oids: Iterable[str]) -> dict[str, Blob]:
    """Return those of these blobs that exist. Read them inside `repo.batched()`, or each starts a git."""
    return {oid: _in_repo(repo, oid, found.size) for oid, found in repo.lookup(oids).items()}


def _in_repo(repo: Repo, oid: str, size: int) -> Blob:
    if size <= CHUNK:
        return Blob(size, lambda: repo.objects([oid]).values())
    return Blob(size, lambda: repo.start(*STREAMING, "cat-file", "blob", oid).chunks())


def add_files(repo: Repo, paths: Iterable[str]) -> None:
    """Write the raw bytes of these files to the repository as blobs."""
    listing = os.fsencode("".join(f"{path}\n" for path in paths))
    repo.run(*STREAMING, "hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listing)

"""One running `git cat-file` that answers many questions about objects."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

from agentgate_hooks.git.process import GitProcess

# With --buffer, git reads all questions before it answers, so neither side can block the other.
ARGUMENTS = ("cat-file", "--batch-command", "--buffer", "-z")


class GitObject(NamedTuple):
    oid: str
    kind: str
    size: int
    data: bytes


class CatFile:
    """git is started at the first question. Threads may share one."""

    def __init__(self, start: Callable[[], GitProcess]) -> None:
        self._start, self._lock = start, threading.Lock()
        self._git: GitProcess | None = None
        self._buffer = bytearray()
        self._closed = False

    def read(self, names: Sequence[str], *, contents: bool) -> dict[str, GitObject]:
        """Return the objects that exist, by the names asked for. Without `contents`, their data is empty."""
        verb = b"contents" if contents else b"info"
        with self._lock:
            git = self._git = self._git or self._start()
            try:
                git.send(b"".join(b"%s %s\0" % (verb, os.fsencode(name)) for name in names) + b"flush\0")
                found = {name: one for name in names if (one := self._answer(git, os.fsencode(name), contents))}
            except BaseException:
                self._stop()
                raise
            if self._closed:
                self._stop()
            return found

    def close(self) -> None:
        """End the process. Each later question starts a git of its own."""
        with self._lock:
            self._closed = True
            self._stop()

    def _stop(self) -> None:
        if self._git:
            self._git.cancel()
        self._git, self._buffer = None, bytearray()

    def _answer(self, git: GitProcess, name: bytes, contents: bool) -> GitObject | None:
        line = self._line(git)
        if b"\n" in name and name.startswith(line):  # git repeats a missing name, line breaks and all
            line += b"".join(self._line(git) for _ in range(name.count(b"\n")))
        if line.endswith((b" missing\n", b" ambiguous\n", b" submodule\n")):
            return None
        oid, kind, size = line.decode().split()
        return GitObject(oid, kind, int(size), self._take(git, int(size) + 1)[:-1] if contents else b"")

    def _line(self, git: GitProcess) -> bytes:
        while (end := self._buffer.find(b"\n")) < 0:
            self._buffer += git.receive()
        return self._take(git, end + 1)

    def _take(self, git: GitProcess, size: int) -> bytes:
        while len(self._buffer) < size:
            self._buffer += git.receive()
        data = bytes(self._buffer[:size])
        del self._buffer[:size]
        return data

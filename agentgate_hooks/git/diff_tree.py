"""One running `git diff-tree` that compares many pairs of trees."""

from __future__ import annotations

import threading
from collections.abc import Callable

from agentgate_hooks.git.process import GitError, GitProcess

RAW = ("--raw", "-z", "--no-renames", "--no-abbrev", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")
"""Options for a listing of changes that the repository's settings cannot alter."""
ARGUMENTS = ("diff-tree", "--stdin", "-r", *RAW)
# git repeats a line that names no object, and then flushes. No path begins with a slash.
_END = b"/\n"


class DiffTree:
    """git is started at the first question. Threads may share one."""

    def __init__(self, start: Callable[[], GitProcess]) -> None:
        self._start, self._lock = start, threading.Lock()
        self._git: GitProcess | None = None
        self._closed = False

    def compare(self, old: str, new: str) -> bytes:
        """Return the listing of changes between two trees, each given by its own id."""
        asked, output = f"{old} {new}\n".encode(), bytearray()
        with self._lock:
            git = self._git or self._start()
            self._git = None
            try:
                git.send(asked + _END)
                while output != asked + _END and not output.endswith(b"\0" + _END):
                    output += git.receive()
                    if output == _END:
                        raise GitError(f"git cannot compare the trees {old} and {new}.")
                self._git = None if self._closed else git
            finally:
                if not self._git:
                    git.cancel()
        return bytes(output[len(asked) : -len(_END)])

    def close(self) -> None:
        """End the process. Each later question starts a git of its own."""
        with self._lock:
            if self._git:
                self._git.cancel()
            self._git, self._closed = None, True

"""How a command in an agent's sandbox hands things to the processes outside it.

The sandbox can read the state folder but not write it, so it leaves messages in the project's outbox, under the
temporary folder. The next process outside takes them over. The agent can put anything there, and change it at any
moment. So the outside goes through `Folder`, which follows no link, and treats all it reads as the agent's claim.
"""

from __future__ import annotations

import os
import stat
import time

from agentgate_hooks import fast_stdlib, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, BinaryIO

STORE_TOPIC = "store"
MAX_MESSAGE_BYTES = 8 * 2**20


class Folder:
    """An open folder of an outbox. Its methods take one name, never a path."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def __enter__(self) -> Folder:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._descriptor)

    def names(self) -> list[str]:
        """Return the sorted names, without those that start with a dot, which are unfinished."""
        return sorted(name for name in os.listdir(self._descriptor) if not name.startswith("."))

    def child(self, name: str) -> Folder | None:
        """Open a subfolder, or return None unless it is a private folder. The caller closes it."""
        return _open_private(name, self._descriptor) if _is_name(name) else None

    def open(self, name: str) -> BinaryIO | None:
        """Open a file for reading, or return None unless it is a regular file."""
        if not _is_name(name):
            return None
        try:
            descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=self._descriptor)
        except OSError:
            return None
        if stat.S_ISREG(os.fstat(descriptor).st_mode):
            return open(descriptor, "rb")
        os.close(descriptor)
        return None

    def message(self, name: str) -> dict[str, Any] | None:
        """Return the JSON object in a file, or None if it holds anything else."""
        if (file := self.open(name)) is None:
            return None
        try:
            with file:
                value = fast_stdlib.loads(file.read(MAX_MESSAGE_BYTES).decode())
        except (ValueError, RecursionError):
            return None
        return value if isinstance(value, dict) else None

    def remove(self, name: str) -> None:
        """Remove a file or a subfolder, if it can be removed."""
        try:  # noqa: SIM105 - hook calls do without contextlib
            state.remove(os.path.basename(name), self._descriptor)
        except OSError:
            pass


def _is_name(name: str) -> bool:
    return not (name.startswith(".") or "/" in name or "\0" in name)


def _open_private(name: str, parent: int | None = None) -> Folder | None:
    try:
        descriptor = os.open(name, state.OPEN_FOLDER, dir_fd=parent)
    except OSError:
        return None
    if state.is_private(os.fstat(descriptor)):
        return Folder(descriptor)
    os.close(descriptor)
    return None


def folders(project: state.State, topic: str) -> Iterator[Folder]:
    """Yield each existing folder that a sandbox knows as `project.outbox().shared(topic)`, open until the next."""
    for path in project.outbox_paths():
        top, name = os.path.split(path)
        folder = _open_private(top)
        for step in (name, topic):
            if folder:
                with folder as parent:
                    folder = parent.child(step)
        if folder:
            with folder:
                yield folder


def requests_topic(project: state.State) -> str:
    """Return the inbox's topic. Each worktree has its own, so no message names a folder for `approve` to run git in."""
    return f"requests-{project.worktree}"


def post(project: state.State, topic: str, message: dict[str, Any]) -> None:
    """Leave a message for the outside. Messages of one topic keep their order."""
    data = fast_stdlib.dumps(message).encode()
    if len(data) > MAX_MESSAGE_BYTES:
        raise state.too_large("The message from the sandbox", MAX_MESSAGE_BYTES)
    state.write(project.outbox().shared(topic, f"{time.time_ns():020}-{os.urandom(4).hex()}"), data)


def peek(project: state.State, topic: str) -> Iterator[dict[str, Any]]:
    """Yield the waiting messages, oldest first, and leave them there."""
    for folder in folders(project, topic):
        yield from filter(None, map(folder.message, folder.names()))


def take(project: state.State, topic: str) -> Iterator[dict[str, Any]]:
    """Yield the waiting messages, oldest first. Each is removed only once the caller has come back for the next."""
    for folder in folders(project, topic):
        for name in folder.names():
            if message := folder.message(name):
                yield message
            folder.remove(name)

"""Run git from a hook call, which cannot afford to import `subprocess`. Elsewhere, use `GitProcess`."""

from __future__ import annotations

import os
import time

from agentgate_hooks.git import command
from agentgate_hooks.git.command import GitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.git.location import Location

_SIGKILL = 9


class SpawnedGit:
    """A running git that takes no input."""

    def __init__(self, location: Location, *arguments: str) -> None:
        output, errors = os.pipe(), os.pipe()
        self._pipes = output[0], errors[0]
        try:
            self._pid = _spawn(location, arguments, output[1], errors[1])
        finally:
            os.close(output[1])
            os.close(errors[1])

    def finish(self, deadline: float) -> tuple[bytes, str]:
        """Return the output and the warnings. Raises GitError if git fails, or is still running at the deadline."""
        import select

        poll, waiting = select.poll(), len(self._pipes)
        received: dict[int, list[bytes]] = {pipe: [] for pipe in self._pipes}
        for pipe in self._pipes:
            poll.register(pipe, select.POLLIN)
        while waiting:
            if not (ready := poll.poll(max(0, deadline - time.monotonic()) * 1000)):
                self.cancel()
                raise GitError("git did not answer in time.")
            for pipe, _ in ready:
                received[pipe].append(os.read(pipe, 2**16))
                if not received[pipe][-1]:
                    poll.unregister(pipe)
                    waiting -= 1
        output, errors = map(b"".join, received.values())
        if self._wait():
            raise GitError("git failed.", os.fsdecode(errors))
        return output, os.fsdecode(errors)

    def cancel(self) -> None:
        if self._pid:
            os.kill(self._pid, _SIGKILL)
            self._wait()

    def _wait(self) -> int:
        pid, self._pid = self._pid, 0
        for pipe in self._pipes:
            os.close(pipe)
        return os.waitpid(pid, 0)[1]


def detach(location: Location, *arguments: str) -> None:
    """Start a git that nobody waits for."""
    with open(os.devnull, "wb") as nowhere:
        _spawn(location, arguments, nowhere.fileno(), nowhere.fileno())


def _spawn(location: Location, arguments: tuple[str, ...], output: int, errors: int) -> int:
    # Not GIT_DIR: git must find the repository itself, so that it checks who owns it.
    streams = [
        (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_DUP2, output, 1),
        (os.POSIX_SPAWN_DUP2, errors, 2),
    ]
    words = command.line(location.root, (f"--work-tree={location.root}", *arguments))
    try:
        return os.posix_spawnp("git", words, command.environment(), file_actions=streams)
    except FileNotFoundError:
        raise command.not_installed() from None

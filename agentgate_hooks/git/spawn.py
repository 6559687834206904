"""Run git from a hook call, which cannot afford to import `subprocess`. Elsewhere, use `GitProcess`."""

from __future__ import annotations

import os
import time

from agentgate_hooks.git import command
from agentgate_hooks.git.command import GitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from agentgate_hooks.git.location import Location

_SIGKILL = 9


class SpawnedGit:
    """A running git. It must read all its input before it writes."""

    def __init__(self, location: Location, *arguments: str, stdin: bytes = b"") -> None:
        given, output, errors = os.pipe(), os.pipe(), os.pipe()
        self._pipes = output[0], errors[0]
        self.warnings = ""
        try:
            self._pid = _spawn(location, arguments, (given[0], output[1], errors[1]))
        finally:
            for end in (given[0], output[1], errors[1]):
                os.close(end)
        try:
            while stdin:
                stdin = stdin[os.write(given[1], stdin) :]
        except BrokenPipeError:  # `chunks` reports why it ended
            pass
        finally:
            os.close(given[1])

    def output(self, deadline: float) -> bytes:
        return b"".join(self.chunks(deadline))

    def chunks(self, deadline: float) -> Iterator[bytes]:
        """Yield the output piece by piece. Raises GitError if git fails, or is still running at the deadline."""
        import select

        poll, waiting = select.poll(), len(self._pipes)
        for pipe in self._pipes:
            poll.register(pipe, select.POLLIN)
        try:
            while waiting:
                if time.monotonic() > deadline:
                    raise GitError("git did not answer in time.")
                for pipe, _ in poll.poll(max(0, deadline - time.monotonic()) * 1000):
                    if not (data := os.read(pipe, 2**16)):
                        poll.unregister(pipe)
                        waiting -= 1
                    elif pipe == self._pipes[0]:
                        yield data
                    else:
                        self.warnings += os.fsdecode(data)
            if self._wait():
                raise GitError("git failed.", self.warnings)
        finally:
            self.cancel()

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
    with open(os.devnull, "r+b") as nowhere:
        _spawn(location, arguments, (nowhere.fileno(),) * 3)


def _spawn(location: Location, arguments: tuple[str, ...], streams: tuple[int, ...]) -> int:
    # Not GIT_DIR: git must find the repository itself, so that it checks who owns it.
    actions = [(os.POSIX_SPAWN_DUP2, stream, number) for number, stream in enumerate(streams)]
    words = command.line(location.root, (f"--work-tree={location.root}", *arguments))
    try:
        return os.posix_spawnp("git", words, command.environment(), file_actions=actions)
    except FileNotFoundError:
        raise command.not_installed() from None

"""Run git, and read what it writes. Hook calls load this module, and cannot afford `subprocess`: keep it light."""

from __future__ import annotations

import _thread
import os
import time
from io import FileIO

from agentgate_hooks.git import command
from agentgate_hooks.git.command import GitError, config_options, outside_environment
from agentgate_hooks.messages import UNCHECKED, Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from agentgate_hooks.git.location import Location

__all__ = ["GitError", "GitProcess", "config_options", "fields", "joined", "outside_environment"]

_SIGKILL, _SIGPIPE = 9, 13
# On macOS a new pipe is inheritable for a moment. A git that another thread started then would keep it open.
_starting = _thread.allocate_lock()


class GitProcess:
    """A running git. Start several before waiting for any, and they run side by side."""

    def __init__(
        self,
        folder: str,
        arguments: Sequence[str],
        variables: Mapping[str, str] = {},
        stdin: bytes | None = None,
        deadline: float | None = None,
        spool: bool = False,
    ) -> None:
        """`spool` is for megabytes of output, which through a pipe would wake this process for every 4 KB."""
        self.arguments, self.deadline = arguments, deadline
        self.name = next((word for word in arguments if word[0] != "-" and "=" not in word), "")
        self._unsent, self._errors = memoryview(stdin or b""), b""
        self._status: int | None = None
        self._finished: tuple[int, bytes, str] | None = None
        self._spool = _memory_file() if spool else None
        with _starting:
            (its_input, self._input), (self._output, its_output), (self._error, its_error) = _pipe(), _pipe(), _pipe()
            with its_input, its_output, its_error:
                self._pid = _spawn(folder, arguments, variables, (its_input, self._spool or its_output, its_error))
        if stdin is None:
            self._input.close()

    def finish(self) -> tuple[int, bytes, str]:
        """Wait for git, and return its exit status, output and error text."""
        if not self._finished:
            output = b"".join(self._pieces())
            status = self._wait()
            if self._spool:
                with self._spool as spool:
                    spool.seek(0)
                    output = spool.readall()
            self._finished = status, output, os.fsdecode(self._errors)
        return self._finished

    def output(self, ok: Sequence[int] = (0,)) -> bytes:
        status, output, _ = self.finish()
        if status not in ok:
            raise self._failed()
        return output

    def send(self, data: bytes) -> None:
        """Write to a git that was started with an empty `stdin`, and leave it running."""
        self._unsent = memoryview(data)
        while self._unsent:
            self._write()

    def receive(self) -> bytes:
        """Wait for the next piece of output. Raises GitError if git ends instead."""
        if data := self._read():
            return data
        raise self._failed()

    def chunks(self) -> Iterator[bytes]:
        """Yield the output piece by piece, however large it is."""
        try:
            yield from self._pieces()
            if self._wait():
                raise self._failed()
        finally:
            self.cancel()

    def _pieces(self) -> Iterator[bytes]:
        if self._unsent:
            os.set_blocking(self._input.fileno(), False)  # git may wait for its output to be read before it reads on
        else:
            self._input.close()
        return iter(self._read, b"")

    def _read(self) -> bytes:
        """Give git its input until the next piece of output comes. That is empty at the end."""
        import select

        while pipes := {pipe.fileno(): pipe for pipe in (self._output, self._error) if not pipe.closed}:
            poll = select.poll()
            for descriptor in pipes:
                poll.register(descriptor, select.POLLIN)
            if self._unsent:
                poll.register(self._input, select.POLLOUT)
            for descriptor, _ in poll.poll(self._seconds_to_wait() * 1000):
                if descriptor not in pipes:
                    self._write()
                    if not self._unsent:
                        self._input.close()
                elif not (data := os.read(descriptor, 2**16)):
                    pipes[descriptor].close()
                elif pipes[descriptor] is self._output:
                    return data
                else:
                    self._errors += data
        return b""

    def _write(self) -> None:
        try:
            self._unsent = self._unsent[self._input.write(self._unsent) or 0 :]
        except BrokenPipeError:  # its exit status and errors tell why it ended
            self._unsent = memoryview(b"")

    def _seconds_to_wait(self) -> float:
        """Return how long one wait may take. Past the deadline, end git and raise GitError."""
        left = 3600 if self.deadline is None else min(3600, self.deadline - time.monotonic())
        if left <= 0:
            self.cancel()
            raise GitError(f"git {self.name} did not answer in time.")
        return left

    def _wait(self) -> int:
        for pipe in (self._input, self._output, self._error):
            pipe.close()
        if self._status is None:
            self._status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        return self._status

    def _failed(self) -> GitError:
        return GitError(f"git {self.name} failed.", os.fsdecode(self._errors))

    def lower_priority(self) -> None:
        """Let other processes have the processor first."""
        try:  # noqa: SIM105 - hook calls do without contextlib
            os.setpriority(os.PRIO_PROCESS, self._pid, os.nice(0) + 10)
        except OSError:
            pass

    def cancel(self) -> None:
        if self._status is None:
            os.kill(self._pid, _SIGKILL)
        self._wait()
        if self._spool:
            self._spool.close()


def in_worktree(
    location: Location, *arguments: str, stdin: bytes | None = None, deadline: float | None = None
) -> GitProcess:
    """Start git in a worktree that was found without git. With no GIT_DIR, git itself checks who owns it."""
    return GitProcess(location.root, (f"--work-tree={location.root}", *arguments), stdin=stdin, deadline=deadline)


def detach(location: Location, *arguments: str) -> None:
    """Start a git that nobody waits for."""
    with _starting, FileIO(os.devnull, "r+") as nowhere:
        _spawn(location.root, (f"--work-tree={location.root}", *arguments), {}, (nowhere,) * 3)


def _spawn(folder: str, arguments: Sequence[str], variables: Mapping[str, str], streams: Sequence[FileIO]) -> int:
    actions = [(os.POSIX_SPAWN_DUP2, stream.fileno(), number) for number, stream in enumerate(streams)]
    words, environment = command.line(folder, arguments), command.environment(variables)
    try:  # Python ignores SIGPIPE, and git would inherit that
        return os.posix_spawnp("git", words, environment, file_actions=actions, setsigdef=[_SIGPIPE])
    except FileNotFoundError:
        raise Problem("git is not on PATH.", (), "Install git 2.39 or later.", UNCHECKED) from None


def _pipe() -> tuple[FileIO, FileIO]:
    reading, writing = os.pipe()
    return FileIO(reading), FileIO(writing, "w")


def _memory_file() -> FileIO | None:
    """Return a file in memory, where the system has those."""
    try:
        return FileIO(os.memfd_create("git"), "r+")
    except (AttributeError, OSError):
        return None


def fields(output: bytes) -> list[str]:
    """Split `-z` output into fields. os.fsdecode preserves names that are not UTF-8."""
    return os.fsdecode(output).split("\0")[:-1]


def joined(names: Sequence[str]) -> bytes:
    """Join fields for `-z --stdin`."""
    return os.fsencode("".join(f"{name}\0" for name in names))

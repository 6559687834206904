"""Run git, and read what it writes."""

from __future__ import annotations

import io
import os
import select
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from agentgate_hooks.git import command
from agentgate_hooks.git.command import GitError, config_options, outside_environment

__all__ = ["GitError", "GitProcess", "config_options", "fields", "joined", "outside_environment"]


def _memory_file() -> io.FileIO | None:
    """Return a file in memory, where the system has those."""
    try:
        return io.FileIO(os.memfd_create("git"), "r+")
    except (AttributeError, OSError):
        return None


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
        self.stdin, self.deadline = stdin, deadline
        self._errors = b""
        self.name = next((word for word in arguments if word[0] != "-" and "=" not in word), "")
        self._spool = _memory_file() if spool else None
        try:
            self.process = subprocess.Popen(
                command.line(folder, arguments),
                env=command.environment(variables),
                stdin=subprocess.DEVNULL if stdin is None else subprocess.PIPE,
                stdout=self._spool or subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        except FileNotFoundError:
            raise command.not_installed() from None

    def finish(self) -> tuple[int, bytes, str]:
        """Wait for git, and return its exit status, output and error text."""
        try:
            output, errors = self.process.communicate(self.stdin, self._seconds_left())
        except subprocess.TimeoutExpired:
            raise self._timed_out() from None
        if self._spool:
            with self._spool as spool:
                spool.seek(0)
                output = spool.readall()
        return self.process.returncode, output, os.fsdecode(errors)

    def output(self, ok: Sequence[int] = (0,)) -> bytes:
        status, output, errors = self.finish()
        if status not in ok:
            raise GitError(f"git {self.name} failed.", errors)
        return output

    def send(self, data: bytes) -> None:
        """Write to a git that was started with an empty `stdin`, and leave it running."""
        assert self.process.stdin
        rest = memoryview(data)
        with suppress(BrokenPipeError):  # `receive` reports why it ended
            while rest:
                rest = rest[os.write(self.process.stdin.fileno(), rest) :]

    def receive(self) -> bytes:
        """Wait for the next piece of output. Raises GitError if git ends instead."""
        if data := self._read():
            return data
        raise self._failed()

    def chunks(self) -> Iterator[bytes]:
        """Yield the output piece by piece, however large it is. git must read all its input before it writes."""
        try:
            if self.process.stdin:
                self.send(self.stdin or b"")
                self.process.stdin.close()
            yield from iter(self._read, b"")
            if self.process.wait():
                raise self._failed()
        finally:
            self.cancel()

    def _read(self) -> bytes:
        """Wait for the next piece of output, which is empty at the end."""
        assert self.process.stdout and self.process.stderr
        output, errors, poll = self.process.stdout.fileno(), self.process.stderr.fileno(), select.poll()
        poll.register(output, select.POLLIN)
        poll.register(errors, select.POLLIN)
        while True:
            left = self._seconds_left()
            if not (ready := dict(poll.poll(None if left is None else min(left, 3600) * 1000))):
                raise self._timed_out()
            if output in ready:
                return os.read(output, 2**16)
            self._errors += os.read(errors, 2**16)

    def _failed(self) -> GitError:
        assert self.process.stderr
        return GitError(f"git {self.name} failed.", os.fsdecode(self._errors + self.process.stderr.read()))

    def _seconds_left(self) -> float | None:
        return None if self.deadline is None else max(0, self.deadline - time.monotonic())

    def _timed_out(self) -> GitError:
        self.cancel()
        return GitError(f"git {self.name} did not answer in time.")

    def lower_priority(self) -> None:
        """Let other processes have the processor first."""
        if hasattr(os, "setpriority"):
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self.process.pid, os.nice(0) + 10)

    def cancel(self) -> None:
        with self.process:
            self.process.kill()
        if self._spool:
            self._spool.close()


def fields(output: bytes) -> list[str]:
    """Split `-z` output into fields. os.fsdecode preserves names that are not UTF-8."""
    return os.fsdecode(output).split("\0")[:-1]


def joined(names: Sequence[str]) -> bytes:
    """Join fields for `-z --stdin`."""
    return os.fsencode("".join(f"{name}\0" for name in names))

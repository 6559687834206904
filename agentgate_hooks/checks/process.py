"""Run a command to its end: pass signals on, keep to a time limit, and end whatever it left running."""

from __future__ import annotations

import os
import select
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from agentgate_hooks import processes

Sink = Callable[[bytes], object]
GRACE = 3.0
"""Seconds between asking a command to stop and killing it."""
_FAMILY = "AGENTGATE_FAMILY"
_FORWARDED = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)


class Ended(NamedTuple):
    status: int
    timed_out: bool = False
    interrupted: int | None = None
    """The signal that this process received meanwhile."""


def run(
    argv: Sequence[str],
    *,
    cwd: str,
    environment: Mapping[str, str],
    timeout: float,
    stdout: Sink | None = None,
    stderr: Sink | None = None,
    stdin: int | None = None,
) -> Ended:
    """Run a command. A stream with no callback is inherited. Raises OSError if the command cannot be started."""
    family = os.urandom(8).hex()
    with _signals() as received:
        child = subprocess.Popen(
            argv,
            cwd=cwd,
            env={**environment, _FAMILY: f"{environment.get(_FAMILY, '')} {family}".strip()},
            stdin=stdin,
            stdout=subprocess.PIPE if stdout else None,
            stderr=subprocess.PIPE if stderr else None,
            start_new_session=True,
        )
        with child:
            pairs = ((child.stdout, stdout), (child.stderr, stderr))
            sinks = {stream.fileno(): sink for stream, sink in pairs if stream and sink}
            try:
                timed_out = _follow(child, sinks, time.monotonic() + timeout, received)
            finally:
                _end_family(child, family)
            deadline = time.monotonic() + GRACE
            while sinks and _copy(sinks, [], 0) and time.monotonic() < deadline:
                pass
    return Ended(child.returncode, timed_out, received[0] if received else None)


@contextmanager
def _signals() -> Iterator[list[int]]:
    received: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()
    caught = [number for number in _FORWARDED if is_main and signal.getsignal(number) not in (signal.SIG_IGN, None)]
    before = {number: signal.signal(number, lambda number, _: received.append(number)) for number in caught}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _follow(
    child: subprocess.Popen[bytes], sinks: dict[int, Callable[[bytes], object]], deadline: float, received: list[int]
) -> bool:
    """Copy output until the command ends or must be killed. Return whether it ran out of time."""
    ended, write_end = os.pipe()

    def wait() -> None:
        child.wait()
        os.close(write_end)

    threading.Thread(target=wait, daemon=True).start()
    kill_at, passed, timed_out = float("inf"), 0, False
    try:
        while child.returncode is None and time.monotonic() < kill_at:
            pending, passed = received[passed:], len(received)
            if not timed_out and time.monotonic() >= deadline:
                timed_out, pending = True, [signal.SIGTERM]
            for number in pending:
                _signal_group(child.pid, number)
                kill_at = min(kill_at, time.monotonic() + GRACE)
            _copy(sinks, [ended], 0.1)
    finally:
        os.close(ended)
    return timed_out


def _copy(sinks: dict[int, Callable[[bytes], object]], others: list[int], wait: float) -> bool:
    poll = select.poll()
    for descriptor in (*sinks, *others):
        poll.register(descriptor, select.POLLIN)
    ready = [descriptor for descriptor, _ in poll.poll(wait * 1000) if descriptor in sinks]
    for descriptor in ready:
        if data := os.read(descriptor, 2**16):
            sinks[descriptor](data)
        else:
            del sinks[descriptor]
    return bool(ready)


def _signal_group(group: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)


def _end_family(child: subprocess.Popen[bytes], family: str) -> None:
    _signal_group(child.pid, signal.SIGKILL)
    child.wait()
    processes.kill_all(lambda: _survivors(child.pid, family), GRACE)


def _survivors(leader: int, family: str) -> list[int]:
    """Return the descendants that left the process group: adopted by us, still in its session, or with its mark."""
    if processes.is_adopting():
        # Our own helpers share our session; nothing that the command started can.
        return [one.pid for one in processes.listing() if one.parent == os.getpid() and one.session != os.getsid(0)]
    return [
        one.pid
        for one in processes.listing(with_environment=True)
        if not one.is_zombie and (one.session == leader or family.encode() in one.environment)
    ]


def echo(data: bytes, descriptor: int = 1) -> None:
    """Pass a checker's output on. A reader that went away does not end the check."""
    with suppress(OSError, ValueError):
        sys.stdout.flush()
        while data:
            data = data[os.write(descriptor, data) :]

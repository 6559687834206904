"""Find and kill this machine's processes. Linux lists them in /proc; elsewhere, as on macOS, `ps` does."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

_HAS_PROC = os.path.exists("/proc/self/stat")
_PR_SET_CHILD_SUBREAPER = 36
_EXEC_SECONDS = 1.0
_adopting = False


class Process(NamedTuple):
    pid: int
    parent: int
    session: int
    is_zombie: bool
    environment: bytes
    """Its environment at its start, to search in. Empty unless it was asked for and can be read."""


def listing(*, with_environment: bool = False) -> list[Process]:
    """Return every process but this one."""
    found = _from_proc(with_environment) if _HAS_PROC else _from_ps(with_environment)
    return [process for process in found if process.pid != os.getpid()]


def children() -> list[int]:
    """Return the ids of this process's children, adopted ones included."""
    return [process.pid for process in listing() if process.parent == os.getpid()]


def environment(pid: int) -> bytes:
    """Return a process's environment at its start, to search in; empty if it cannot be read."""
    if not _HAS_PROC:
        return b"".join(process.environment for process in _from_ps(True) if process.pid == pid)
    deadline = time.monotonic() + _EXEC_SECONDS
    try:
        # A process that is in the middle of an exec reads as having none.
        while not (variables := _read(pid, "environ")) and not _has_no_environment(pid) and time.monotonic() < deadline:
            time.sleep(0.001)
    except OSError:
        return b""
    return variables


def _has_no_environment(pid: int) -> bool:
    fields = _read(pid, "stat").rpartition(b")")[2].split()
    memory, code_start, environment_start, environment_end = (int(fields[at]) for at in (20, 23, 47, 48))
    # Zombies and kernel threads have no memory. An exec sets the start of the code after the environment.
    return memory == 0 or (code_start != 0 and environment_start == environment_end)


def program_name(pid: int) -> str:
    """Return the file name of the program that a process runs; empty if it cannot be read."""
    if not _HAS_PROC:
        return os.path.basename(os.fsdecode(_ps("-p", str(pid), "-o", "comm=")[1]).strip())
    try:
        return os.path.basename(os.readlink(f"/proc/{pid}/exe"))
    except OSError:
        return ""


def kill_all(find: Callable[[], list[int]], timeout: float) -> list[int]:
    """Kill what `find` returns until it returns nothing. Return the processes left after `timeout` seconds."""
    deadline = time.monotonic() + timeout
    while (found := find()) and time.monotonic() < deadline:
        for pid in found:
            with suppress(ProcessLookupError, PermissionError, ChildProcessError):
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)
        time.sleep(0.002)
    return found


def adopt_orphans() -> None:
    """On Linux, become the parent of any descendant that detaches. Run one command at a time after this."""
    global _adopting
    if sys.platform == "linux":
        with suppress(ImportError):
            import ctypes

            _adopting = ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0


def is_adopting() -> bool:
    return _adopting


def _read(pid: int, name: str) -> bytes:
    with open(f"/proc/{pid}/{name}", "rb") as file:
        return file.read()


def _from_proc(with_environment: bool) -> Iterator[Process]:
    for pid in map(int, filter(str.isdecimal, os.listdir("/proc"))):
        with suppress(OSError, ValueError):  # it has exited meanwhile
            status, parent, _, session = _read(pid, "stat").rpartition(b")")[2].split()[:4]
            variables = environment(pid) if with_environment else b""
            yield Process(pid, int(parent), int(session), status == b"Z", variables)


def _from_ps(with_environment: bool) -> Iterator[Process]:
    own_pid, output = _ps("axeww" if with_environment else "ax", "-o", "pid=,ppid=,stat=,command=")
    for line in output.splitlines():
        with suppress(OSError, ValueError):  # it has exited meanwhile, or a value holds a line break
            pid, parent, status, command = line.split(None, 3)
            if int(pid) != own_pid:
                variables = command if with_environment else b""  # ps prints them after the arguments
                yield Process(int(pid), int(parent), os.getsid(int(pid)), status.startswith(b"Z"), variables)


def _ps(*arguments: str) -> tuple[int, bytes]:
    """Return the id that ps had, and its output. A sandbox may forbid ps, and then hides all processes."""
    try:
        with subprocess.Popen(["ps", *arguments], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as ps:
            return ps.pid, ps.communicate()[0]
    except (FileNotFoundError, PermissionError):
        return 0, b""

"""End what a killed run left running, so that two builders never share a worktree."""

from __future__ import annotations

import os
import signal
import time
from collections.abc import Iterator
from contextlib import suppress

from agentgate_hooks import state
from agentgate_hooks.messages import UNCHECKED, Problem

VARIABLE = "AGENTGATE_RUN"
"""Holds a random mark of one step, which everything that the step starts inherits."""
_PATIENCE = 10


def end(mark: str) -> None:
    give_up = time.monotonic() + _PATIENCE
    while found := list(_marked(f"{VARIABLE}={mark}".encode())):
        if time.monotonic() > give_up:
            step = "End them, then run it again."
            raise Problem("Processes of an earlier run will not end.", map(str, found), step, UNCHECKED)
        for process in found:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(process, signal.SIGKILL)
        time.sleep(0.01)


def _marked(setting: bytes) -> Iterator[int]:
    for name in state.names("/proc"):
        with suppress(OSError):
            if name.isdecimal() and setting in (state.read(f"/proc/{name}/environ") or b"").split(b"\0"):
                yield int(name)

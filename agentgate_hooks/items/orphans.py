"""End what a killed run left running, so that two builders never share a worktree."""

from __future__ import annotations

from agentgate_hooks import processes
from agentgate_hooks.messages import UNCHECKED, Problem

VARIABLE = "AGENTGATE_RUN"
"""Holds a random mark of one step, which everything that the step starts inherits."""
_TIMEOUT = 10


def kill(mark: str) -> None:
    """Kill every process that has this mark."""
    setting = f"{VARIABLE}={mark}".encode()

    def marked() -> list[int]:
        return [one.pid for one in processes.listing(with_environment=True) if setting in one.environment]

    if left := processes.kill_all(marked, _TIMEOUT):
        step = "End them, then run it again."
        raise Problem("Processes of an earlier run will not end.", map(str, left), step, UNCHECKED)

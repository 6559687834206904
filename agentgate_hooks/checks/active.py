"""Let any process find out which checks are running in a worktree."""

from __future__ import annotations

import json
import os
import time
from typing import Any, NamedTuple

from agentgate_hooks import state

TOKEN_VARIABLE = "AGENTGATE_CHECK"
_WEEK = 7 * 24 * 3600


class Running(NamedTuple):
    name: str
    is_checker: bool
    """Whether this process was started by that check's checker."""


def announce(project: state.State, check_id: str, name: str, timeout: float, process: int | None) -> None:
    """Mark a check as running until its timeout, and no longer than `process` lives."""
    running = {"name": name, "until": time.time() + timeout, "process": process}
    state.write(_path(project, check_id), json.dumps(running).encode())


def withdraw(project: state.State, check_id: str) -> None:
    state.remove(_path(project, check_id))


def active(project: state.State) -> list[Running]:
    """Return the checks that are running in this worktree."""
    own = os.environ.get(TOKEN_VARIABLE, "").split()
    return [
        Running(running["name"], check_id in own)
        for check_id, running in _announced(project).items()
        if time.time() < running["until"] and _is_alive(running["process"])
    ]


def clear_abandoned(project: state.State) -> None:
    """Remove the fingerprints of killed checks. A sandbox hides other processes, so they must be overdue too."""
    state.prune(project.writable().local("checks"), _WEEK)
    for check_id, running in _announced(project).items():
        if time.time() > running["until"] and not _is_alive(running["process"]):
            state.remove(project.writable().local("checks", check_id))


def _path(project: state.State, check_id: str) -> str:
    return project.writable().local("checks", check_id, "running.json")


def _announced(project: state.State) -> dict[str, dict[str, Any]]:
    texts = {
        check_id: state.read(_path(project, check_id)) for check_id in state.names(project.writable().local("checks"))
    }
    return {check_id: json.loads(text) for check_id, text in texts.items() if text}


def _is_alive(process: int | None) -> bool:
    """Return whether a process exists. None stands for a check that no process holds, and counts as alive."""
    try:
        if process:
            os.kill(process, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    return True

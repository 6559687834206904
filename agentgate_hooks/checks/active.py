"""Which checks are running in a worktree, as any process can tell."""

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


def announce(project: state.State, identity: str, name: str, timeout: float, process: int | None) -> None:
    """It counts as running until the timeout, and no longer than `process` lives."""
    running = {"name": name, "until": time.time() + timeout, "process": process}
    state.write(_path(project, identity), json.dumps(running).encode())


def withdraw(project: state.State, identity: str) -> None:
    state.remove(_path(project, identity))


def active(project: state.State) -> list[Running]:
    mine = os.environ.get(TOKEN_VARIABLE, "").split()
    return [
        Running(running["name"], identity in mine)
        for identity, running in _announced(project).items()
        if time.time() < running["until"] and _is_alive(running["process"])
    ]


def clear_abandoned(project: state.State) -> None:
    """Remove the sessions of killed processes. A sandbox hides others' processes, so they must be overdue too."""
    state.prune(project.local("checks"), _WEEK)
    for identity, running in _announced(project).items():
        if time.time() > running["until"] and not _is_alive(running["process"]):
            state.remove(project.local("checks", identity))


def _path(project: state.State, identity: str) -> str:
    return project.local("checks", identity, "running.json")


def _announced(project: state.State) -> dict[str, dict[str, Any]]:
    texts = {identity: state.read(_path(project, identity)) for identity in state.names(project.local("checks"))}
    return {identity: json.loads(text) for identity, text in texts.items() if text}


def _is_alive(process: int | None) -> bool:
    try:
        if process:
            os.kill(process, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    return True

"""Which approvals stood when the gates were last judged. A hook call reads this: keep it light.

The content may have changed since, so judge the gates again before repeating a line to anyone.
"""

from __future__ import annotations

import os
import time

from agentgate_hooks import state

VARIABLE = "AGENTGATE_APPROVED"
_FOLDER = "approved-1"


def keep(project: state.State, gate: str, line: str, until: float) -> None:
    if not project.is_sandboxed():
        state.write(project.local(_FOLDER, gate), os.fsencode(f"{until:.0f} {line}"))


def drop(project: state.State, gate: str) -> None:
    if not project.is_sandboxed():
        state.remove(project.local(_FOLDER, gate))


def lines(project: state.State) -> list[str]:
    """Return one line for each gate whose approval stood when it was last judged here, and has not expired."""
    found = []
    for gate in state.names(project.local(_FOLDER)):
        until, _, line = os.fsdecode(state.read(project.local(_FOLDER, gate)) or b"").partition(" ")
        if not gate.startswith(".") and until.isdecimal() and int(until) > time.time():
            found.append(line)
    return found


def clear(project: state.State) -> None:
    if not project.is_sandboxed():
        state.remove(project.local(_FOLDER))

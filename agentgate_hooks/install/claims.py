"""Count the users of a file that several installations share, so that the last `uninstall` removes it."""

from __future__ import annotations

import os
from contextlib import suppress

from agentgate_hooks import state


def add(shared: str, owner: str, evidence: str) -> None:
    """Note that `owner` uses the shared path. The claim lapses when the path `evidence` no longer exists."""
    with suppress(OSError):
        state.write(os.path.join(_folder(shared), state.short_name(owner)), os.fsencode(evidence))


def release(shared: str, owner: str) -> bool:
    """Give up a claim, and return whether nobody else has one."""
    folder = _folder(shared)
    state.remove(os.path.join(folder, state.short_name(owner)))
    if any(os.path.exists(state.read(os.path.join(folder, name)) or b"") for name in state.names(folder)):
        return False
    state.remove(folder)
    with suppress(OSError):  # other paths still have claims
        os.rmdir(os.path.dirname(folder))
    return True


def _folder(shared: str) -> str:
    return os.path.join(state.user_folder(), "claims-1", state.short_name(shared))

"""Write one of agentgate's own files into the working tree."""

from __future__ import annotations

import os

from agentgate_hooks import state


def write(project: state.State, path: str, data: bytes) -> None:
    """Replace a file in one step, from a draft in the state folder.

    A draft beside the file would outlive a killed process, and gates would take it for part of the change.
    """
    os.makedirs(os.path.dirname(path), exist_ok=True)
    draft = project.writable().local("scratch", os.urandom(8).hex())
    try:
        state.write(draft, data, 0o666)
        os.replace(draft, path)
    except OSError:  # the state folder is read-only, or on another file system
        state.remove_drafts(os.path.dirname(path))
        state.write(path, data, 0o666)
    finally:
        if os.path.exists(draft):
            state.remove(draft)

"""This user's list of worktrees that have asked for something, so that one `approve` serves them all."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from agentgate_hooks import state
from agentgate_hooks.git.location import locate


def _folder() -> str:
    return os.path.join(state.user_folder(), "repositories")


def remember(project: state.State) -> None:
    entry = {"version": 1, "root": project.root, "folder": project.folder, "worktree": project.worktree}
    name = state.short_name(project.root)
    with suppress(OSError):  # an agent's sandbox may not reach it; `approve` in the project still finds the request
        state.write(os.path.join(_folder(), name), json.dumps(entry).encode())


def known() -> list[state.State]:
    """Return the listed worktrees that still exist, each with the state folder that it used."""
    found = []
    for name in state.names(_folder()):
        with suppress(OSError, ValueError, KeyError, TypeError):
            entry = json.loads(state.read(os.path.join(_folder(), name)) or b"")
            if entry["version"] == 1 and os.path.isdir(entry["root"]):
                project = state.State(locate(entry["root"]))
                project.folder, project.worktree = entry["folder"], entry["worktree"]
                found.append(project)
    return found

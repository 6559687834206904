"""The person's prompts, kept for a reviewer's brief: for a day at most, and never in the project or its record."""

from __future__ import annotations

import os
import time

from agentgate_hooks import state

KEEP_SECONDS = 24 * 3600
MAX_CHARACTERS = 20_000


def keep(project: state.State, session: str, text: str) -> None:
    """Keep a prompt, unless it repeats the last one: a harness may deliver an event twice."""
    if len(text) > MAX_CHARACTERS:
        text = f"{text[: MAX_CHARACTERS // 2]}\n[...]\n{text[-MAX_CHARACTERS // 2 :]}"
    if text.strip() and recent(project, session)[-1:] != [text]:
        name = f"{_worktree(project)}-{time.time_ns()}-{state.short_name(session)}"
        state.write(os.path.join(_folder(), name), text.encode(errors="replace"))


def recent(project: state.State, session: str | None = None) -> list[str]:
    """Return a session's prompts in this worktree, oldest first. By default it is the session that had the last one."""
    oldest = time.time() - KEEP_SECONDS
    names = [name for name in state.names(_folder()) if name.startswith(_worktree(project))]
    if not names:
        return []
    wanted = names[-1].rpartition("-")[2] if session is None else state.short_name(session)
    texts = []
    for name in names:
        path = os.path.join(_folder(), name)
        try:
            if name.endswith(wanted) and os.stat(path).st_mtime > oldest:
                texts.append((state.read(path) or b"").decode(errors="replace"))
        except FileNotFoundError:  # another process has just removed it as too old
            continue
    return texts


def forget_old() -> None:
    """Remove the prompts of every project that are more than a day old."""
    state.prune(_folder(), KEEP_SECONDS)


def _worktree(project: state.State) -> str:
    return state.short_name(project.root)


def _folder() -> str:
    return os.path.join(state.user_folder(), "prompts")

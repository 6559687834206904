"""What is known of each agent session in a worktree: its present turn, and its calls that may have changed files.

Hook calls load this module: keep it light.
"""

from __future__ import annotations

import os

from agentgate_hooks import fast_stdlib, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

KEEP_SECONDS = 7 * 24 * 3600
_TURN, _CALLS = ".turn", ".calls"


class Turn:
    """The time from one of the person's prompts to the next."""

    began = 0.0
    head: str | None = None
    """HEAD at the prompt."""
    tree: str | None = None
    """The tree id at the prompt, if a gate names a check."""
    prompted = False
    """False where the harness reports no prompts, so that the end of one turn has to begin the next."""
    briefed = False
    """The agent has been told what done needs."""
    sent_back: Sequence[str] = ()
    """For each time that the agent was sent back, a digest of the content and the reason."""
    last_message = ""
    """The first line that it was last sent back with. Some harnesses deliver that as a prompt."""
    ended = False

    def __init__(self, session: str, **values: object) -> None:
        self.session = session
        self.__dict__.update(values)


def turn(project: state.State, session: str) -> Turn | None:
    return _read_turn(_file(project, session, _TURN))


def save(project: state.State, turn: Turn) -> None:
    state.write(_file(project, turn.session, _TURN), fast_stdlib.dumps(vars(turn)).encode())


def turns(project: state.State) -> list[Turn]:
    """Return the latest turn of every session in this worktree."""
    return list(filter(None, map(_read_turn, _files(project, _TURN))))


def prune(project: state.State) -> None:
    state.prune(project.local("sessions"), KEEP_SECONDS)


def _read_turn(path: str) -> Turn | None:
    try:
        return Turn(**fast_stdlib.loads((state.read(path) or b"").decode()))
    except (ValueError, TypeError):
        return None


def _file(project: state.State, session: str, suffix: str) -> str:
    return project.local("sessions", state.short_name(session) + suffix)


def _files(project: state.State, suffix: str) -> list[str]:
    folder = project.local("sessions")
    return [os.path.join(folder, name) for name in state.names(folder) if name.endswith(suffix)]

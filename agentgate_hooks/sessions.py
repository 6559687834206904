"""What is known of each agent session in a worktree: its present turn, and its calls that may have changed files.

Hook calls load this module: keep it light.
"""

from __future__ import annotations

import os
import time

from agentgate_hooks import fast_stdlib, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

KEEP_SECONDS = 7 * 24 * 3600
_ABANDONED_SECONDS = 3600
_MAX_CALL_BYTES = 2**18
_TURN, _CALLS = ".turn", ".calls"


class Turn:
    """The time from one of the person's prompts to the next."""

    began = 0.0
    head: str | None = None
    branch: str | None = None
    base: str | None = None
    """HEAD, its branch and the base's commit at the prompt."""
    start: str | None = None
    """Their merge base."""
    tree: str | None = None
    """The tree id at the prompt. None if nothing could be read then."""
    persons_files: Mapping[str, Sequence[str] | None] = {}
    """Each file that the person has changed since the base, with the mode and blob that they left."""
    settings: Mapping[str, object] = {}
    """The policy's `done` at the prompt, so that the agent cannot change it for its own turn."""
    prompted = False
    """False where the harness reports no prompts, so that the end of one turn has to begin the next."""
    rounds = 0
    """How often the agent has been sent back in this turn."""
    sent_back: Sequence[str] = ()
    """Digests of the content and the reason, for the last times that it was sent back in this session."""
    told_weakened = False
    ended = False

    def __init__(self, session: str, **values: object) -> None:
        self.session = session
        self.__dict__.update(values)


class Call:
    """A tool call that may have changed files."""

    def __init__(self, owner: str, began: float, paths: Sequence[str] | None) -> None:
        self.owner = owner
        """`state.short_name` of its session."""
        self.began, self.ended = began, float("inf")
        self.paths = paths
        """The absolute paths that an edit tool names. None for a call that could write anywhere, and empty for
        the start of a subagent that has a session of its own."""

    @property
    def has_ended(self) -> bool:
        return self.ended != float("inf")


def turn(project: state.State, session: str) -> Turn | None:
    return _read_turn(file(project, session, _TURN))


def save(project: state.State, turn: Turn) -> None:
    state.write(file(project, turn.session, _TURN), fast_stdlib.dumps(vars(turn)).encode())


def turn_under_way(project: state.State) -> Turn | None:
    """Return the unfinished turn of the session that was last at work in this worktree."""
    for path in sorted(_files(project, _CALLS, time.time() - _ABANDONED_SECONDS), key=_modified, reverse=True):
        if (found := _read_turn(path.removesuffix(_CALLS) + _TURN)) and not found.ended:
            return found
    return None


def has_turn(project: state.State, call: Call) -> bool:
    """Return whether a call's session has turns of its own, as a subagent's has not."""
    return os.path.exists(project.local("sessions", call.owner + _TURN))


def log_call(project: state.State, session: str, key: str, paths: Sequence[str] | None) -> None:
    """Note that a call begins. `key` pairs it with its end."""
    path = file(project, session, _CALLS)
    state.make_folder(os.path.dirname(path))
    _append(path, [key, time.time(), paths])


def log_end(project: state.State, session: str, key: str) -> None:
    if os.path.exists(path := file(project, session, _CALLS)):
        _append(path, [key, time.time()])


def calls(project: state.State, since: float, session: str | None = None) -> list[Call]:
    """Return the calls that began after a moment, of one session or of all."""
    found = []
    for path in _files(project, _CALLS, since - 2) if session is None else [file(project, session, _CALLS)]:
        by_key: dict[str, Call] = {}
        for line in (state.read(path) or b"").decode(errors="replace").splitlines():
            try:
                key, moment, *paths = fast_stdlib.loads(line)
            except ValueError:  # cut short by a full disk
                continue
            if paths:
                by_key[key] = Call(os.path.basename(path).removesuffix(_CALLS), moment, paths[0])
                found.append(by_key[key])
            elif key in by_key:
                by_key[key].ended = moment
    return [call for call in found if call.began >= since]


def prune(project: state.State, session: str) -> None:
    """Between two turns of a session, remove what is old or has grown large."""
    state.prune(project.local("sessions"), KEEP_SECONDS)
    if os.path.exists(path := file(project, session, _CALLS)) and os.path.getsize(path) > _MAX_CALL_BYTES:
        state.remove(path)


def file(project: state.State, session: str, suffix: str) -> str:
    """Return the path of one of a session's files."""
    return project.local("sessions", state.short_name(session) + suffix)


def _append(path: str, row: list[object]) -> None:
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    try:
        os.write(descriptor, f"{fast_stdlib.dumps(row)}\n".encode())
    finally:
        os.close(descriptor)


def _read_turn(path: str) -> Turn | None:
    data = state.read(path)
    try:
        return Turn(**fast_stdlib.loads(data.decode())) if data else None
    except (ValueError, TypeError):
        return None


def _modified(path: str) -> float:
    try:
        return os.path.getmtime(path)
    except FileNotFoundError:
        return 0


def _files(project: state.State, suffix: str, modified_after: float) -> list[str]:
    paths = (project.local("sessions", name) for name in state.names(project.local("sessions")))
    return [path for path in paths if path.endswith(suffix) and _modified(path) > modified_after]

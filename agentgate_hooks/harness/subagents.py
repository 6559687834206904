"""Running subagents, and who called which tool meanwhile. Every tool call comes here while one runs: keep it light.

Each has a folder under `subagents/`, with the files named below.
"""

from __future__ import annotations

import os
import time

from agentgate_hooks import fast_stdlib, messages, spelling, state
from agentgate_hooks.harness import tools
from agentgate_hooks.harness.adapter import BY_ENCLOSING_CALL, BY_ID, BY_SESSION
from agentgate_hooks.shell import read_only, rough

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from agentgate_hooks.guard import Decision, ToolCall
    from agentgate_hooks.harness.context import Hook

VERSION = 2
ABOUT = "about.json"
CALLS = "calls"
"""One line for each tool call since its start."""
HANDED_BACK = "handed-back"
"""The verdict that it gave through a tool, where its last message is only a closing remark."""
SUCCEEDED = "succeeded"
"""One line for each call that succeeded: the session that made it, or nothing if it is known to be its own."""
SEEN = "seen"
"""One line for each comparison around its calls that found changed files."""
RESULT = "result.json"
"""Written at its stop."""
REPORTED = "told"
"""Exists once the parent has been told of the result."""
_MAX_WORDS = 500


class Subagent:
    def __init__(self, folder: str, about: dict[str, Any]) -> None:
        self.folder, self.about = folder, about
        self.name: str = about["name"]
        self.root: str = about["root"]
        self.session: str = about["session"]
        """Its parent's."""
        self.tokens: dict[str, str] = about["tokens"]
        """The token of each check that it has begun, by the check's name."""

    def file(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def has(self, name: str) -> bool:
        return os.path.exists(self.file(name))

    @property
    def running(self) -> bool:
        return not self.has(RESULT) and time.time() < self.about["until"]

    def calls(self) -> list[dict[str, Any]]:
        return self.lines(CALLS)

    def lines(self, name: str) -> list[Any]:
        return [fast_stdlib.loads(line) for line in (state.read(self.file(name)) or b"").decode().split("\n")[:-1]]

    def append(self, name: str, entry: object) -> None:
        with open(self.file(name), "ab", buffering=0) as file:
            file.write(fast_stdlib.dumps(entry).encode() + b"\n")


def folder_for(hook: Hook, key: str) -> str:
    return hook.project.shared("subagents", state.short_name(key))


def folder_of(hook: Hook) -> str:
    """Return the folder of the subagent that this event starts, stops or comes from."""
    event = hook.event
    if hook.adapter.subagent_calls == BY_ID and event.agent_id:
        return folder_for(hook, event.agent_id)
    # No id is sure to pair its start with its stop.
    return folder_for(hook, f"{event.session} {(event.call and event.call.subject) or event.agent_type}")


def load(folder: str) -> Subagent | None:
    data = state.read(os.path.join(folder, ABOUT))
    about = fast_stdlib.loads(data.decode()) if data else {}
    return Subagent(folder, about) if about.get("version") == VERSION else None


def _load_all(hook: Hook) -> list[Subagent]:
    folders = (hook.project.shared("subagents", name) for name in state.names(hook.project.shared("subagents")))
    return [subagent for subagent in map(load, folders) if subagent]


def of_session(hook: Hook) -> list[Subagent]:
    return [subagent for subagent in _load_all(hook) if subagent.session == hook.session]


def _possible_callers(hook: Hook) -> list[Subagent]:
    event = hook.event
    if hook.adapter.subagent_calls == BY_ID and event.agent_id:
        subagent = load(folder_of(hook))
        return [subagent] if subagent else []
    is_launch = event.call and event.call.tool == tools.AGENT  # subagents start none of their own
    if hook.adapter.subagent_calls == BY_ENCLOSING_CALL and not is_launch:
        return [subagent for subagent in of_session(hook) if subagent.running]
    return []


def caller(hook: Hook) -> Subagent | None:
    """Return the tracked subagent that makes this tool call, where the harness lets that be known."""
    callers = _possible_callers(hook)
    return callers[-1] if callers else None


def checker_refusal(subagent: Subagent, call: ToolCall, decision: Decision) -> messages.Problem | None:
    """Refuse a checker's call that edits a project file or commits. It may make new files."""
    if not subagent.tokens:
        return None
    step = "Change nothing. Say in your verdict what is wrong, and the builder will mend it."
    if any(pending.stage == "commit" and pending.folder == subagent.root for pending in decision.pending):
        return messages.Problem("A checker may not commit during its check.", (), step, messages.FAIL)
    if not (paths := _written_paths(subagent, call)):
        return None
    own = {path for earlier in subagent.calls() if earlier["own"] for path in earlier["paths"]}
    if existing := [path for path in paths if path not in own and os.path.lexists(f"{subagent.root}/{path}")]:
        return messages.Problem("A checker may not edit the project's files.", existing, step, messages.FAIL)
    return None


def checkers(hook: Hook) -> list[tuple[Subagent, bool]]:
    """Return each subagent that has begun a check, and whether this call is known to be its own."""
    callers = {subagent.folder for subagent in _possible_callers(hook)}
    return [(subagent, subagent.folder in callers) for subagent in _load_all(hook) if subagent.tokens]


def may_be_own(hook: Hook, subagent: Subagent) -> bool:
    """Return whether this call comes from a session that may turn out to be the subagent's."""
    return hook.adapter.subagent_calls == BY_SESSION and hook.event.session != subagent.session


def log_call(hook: Hook, subagent: Subagent, call: ToolCall, own: bool) -> None:
    """Keep what shows, at a checker's stop, whether it looked at anything and who changed a file."""
    event, paths = hook.event, _written_paths(subagent, call)
    other_session = may_be_own(hook, subagent)
    if not (own or other_session or paths or call.command):
        return
    entry = {
        "own": own,
        "session": event.session if other_session else "",
        "tool": event.tool,
        "who": f"the subagent {event.agent_type}" if event.agent_id else "the parent agent",
        "time": time.time(),
        "paths": paths,
        "untouched": [path for path in paths if _is_untouched(subagent, path)],
        "may_write": may_write_unnamed_files(call),
        "words": hashed_words(call.command or ""),
    }
    subagent.append(CALLS, entry)


def hashed_words(text: str) -> list[str]:
    """Return the names in a command as digests, since its text may hold secrets."""
    return [state.short_name(word) for word in list(dict.fromkeys(rough.names_in(text, "/")))[:_MAX_WORDS]]


def _written_paths(subagent: Subagent, call: ToolCall) -> list[str]:
    """Return the files of the subagent's project that an edit tool names, from its root."""
    if not call.writes:
        return []
    root = os.path.join(subagent.root, "")
    return [path.removeprefix(root) for path in map(spelling.real, call.paths) if path.startswith(root)]


def may_write_unnamed_files(call: ToolCall) -> bool:
    if call.command:
        return not read_only.only_reads(call.command)
    return not call.paths and call.tool not in (*tools.READING, "WebFetch", "WebSearch")


def _is_untouched(subagent: Subagent, path: str) -> bool:
    """Return whether a file is as it was when the subagent started."""
    try:
        return os.lstat(f"{subagent.root}/{path}").st_ctime <= os.stat(subagent.file(ABOUT)).st_ctime
    except OSError:
        return False

"""Running subagents, and who called which tool meanwhile. Every tool call comes here while one runs: keep it light.

Each has a folder under `subagents/`: `about.json`, a line in `calls` for each call, and at its stop, `result.json`.
"""

from __future__ import annotations

import os
import time

from agentgate_hooks import fast_stdlib, messages, state
from agentgate_hooks.harness import tools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from agentgate_hooks.guard import Decision, ToolCall
    from agentgate_hooks.harness.handling import Hook

VERSION = 1
_SEPARATORS = str.maketrans(dict.fromkeys("\"'`;&|()<>=,/", " "))

_STEP_ENDS = str.maketrans(dict.fromkeys("&|\n", ";"))
_READERS = (
    *(f"{name} " for name in ("cat", "cd", "echo", "grep", "head", "ls", "nl", "pwd", "rg", "sleep", "tail", "wc")),
    *(f"git {name} " for name in ("blame", "diff", "grep", "log", "show", "status")),
)


class Subagent:
    def __init__(self, folder: str, about: dict[str, Any]) -> None:
        self.folder, self.about = folder, about
        self.name: str = about["name"]
        self.tokens: dict[str, str] = about["tokens"]
        """Of each check that it is the checker of."""

    def file(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def has(self, name: str) -> bool:
        return os.path.exists(self.file(name))

    @property
    def running(self) -> bool:
        return not self.has("result.json") and time.time() < self.about["until"]

    def calls(self) -> list[dict[str, Any]]:
        lines = (state.read(self.file("calls")) or b"").decode().split("\n")[:-1]
        return [fast_stdlib.loads(line) for line in lines]


def folder_of(hook: Hook) -> str:
    """Where the subagent that this event starts, stops or comes from is kept."""
    event = hook.event
    if event.dialect.names_subagents:
        key = event.agent_id or f"{event.session} {event.agent_type}"
    else:  # no id pairs its start with its stop
        key = f"{event.session} {(event.call and event.call.subject) or event.agent_type}"
    return hook.project.shared("subagents", state.short_name(key))


def load(folder: str) -> Subagent | None:
    data = state.read(os.path.join(folder, "about.json"))
    about = fast_stdlib.loads(data.decode()) if data else {}
    return Subagent(folder, about) if about.get("version") == VERSION else None


def every(hook: Hook) -> list[Subagent]:
    folders = (hook.project.shared("subagents", name) for name in state.names(hook.project.shared("subagents")))
    return [subagent for subagent in map(load, folders) if subagent]


def _callers(hook: Hook) -> list[Subagent]:
    """The subagents that this call may come from."""
    event = hook.event
    if event.dialect.names_subagents:
        return [own] if event.agent_id and (own := load(folder_of(hook))) else []
    if event.call and event.call.tool == tools.AGENT:  # subagents start none of their own
        return []
    found = [subagent for subagent in every(hook) if subagent.running]
    return [subagent for subagent in found if subagent.about["session"] == event.session]


def name_caller(hook: Hook, call: ToolCall) -> None:
    """Gemini CLI does not say that a call is a subagent's, but its parent waits while one runs."""
    if hook.event.dialect.name == "gemini" and (callers := _callers(hook)):
        call.profile = hook.event.agent_type = callers[-1].name


def objection(hook: Hook, call: ToolCall, decision: Decision) -> messages.Problem | None:
    """A checker may make new files, but not edit the project's or commit."""
    name = (call.profile or "").lower()
    checker = next((caller for caller in _callers(hook) if caller.tokens and name == caller.name.lower()), None)
    if checker is None:
        return None
    step = "Change nothing. Say in your verdict what is wrong, and the builder will mend it."
    if any(gated.stage == "commit" and gated.folder == checker.about["root"] for gated in decision.pending):
        return messages.Problem("A checker may not commit during its check.", (), step, messages.FAIL)
    own = {path for made in checker.calls() if made["own"] for path in made["paths"]} if call.writes else set()
    paths = _written(checker, call)
    existing = [path for path in paths if path not in own and os.path.lexists(f"{checker.about['root']}/{path}")]
    if existing:
        return messages.Problem("A checker may not edit the project's files.", existing, step, messages.FAIL)
    return None


def _written(subagent: Subagent, call: ToolCall) -> list[str]:
    root = os.path.join(subagent.about["root"], "")
    real = map(os.path.realpath, call.paths if call.writes else ())
    return [path.removeprefix(root) for path in real if path.startswith(root)]


def words(text: str) -> list[str]:
    """The names in a command, as digests: its text may hold secrets."""
    return [state.short_name(word) for word in list(dict.fromkeys(text.translate(_SEPARATORS).split()))[:500]]


def _may_write(call: ToolCall) -> bool:
    """Whether a call could write files that it does not name as its target."""
    if not call.command:
        return not call.paths and call.tool not in ("Read", "Grep", "Glob", "WebFetch", "WebSearch")
    if any(mark in call.command for mark in (">", "<(", "`", "$(", "--output")):
        return True
    steps = [" ".join(step.split()) for step in call.command.translate(_STEP_ENDS).split(";")]
    return not all(f"{step} ".startswith(_READERS) for step in steps if step)


def _is_untouched(subagent: Subagent, path: str) -> bool:
    try:
        return os.lstat(f"{subagent.about['root']}/{path}").st_ctime <= os.stat(subagent.file("about.json")).st_ctime
    except OSError:
        return False


def note(hook: Hook, call: ToolCall) -> None:
    """Keep what tells, at the end, whether a checker looked at anything, and whose a change was."""
    event = hook.event
    callers = {caller.folder for caller in _callers(hook)}
    for subagent in every(hook):
        own, paths = subagent.folder in callers, _written(subagent, call)
        if subagent.tokens and ((own and event.tool not in tools.BOOKKEEPING) or (not own and (paths or call.command))):
            who = f"the subagent {event.agent_type}" if event.agent_id else "the parent agent"
            entry = {"own": own, "who": who, "time": time.time(), "paths": paths, "may_write": _may_write(call)}
            entry["untouched"] = [path for path in paths if _is_untouched(subagent, path)]
            with open(subagent.file("calls"), "ab", buffering=0) as file:
                file.write(fast_stdlib.dumps({**entry, "words": words(call.command or "")}).encode() + b"\n")
    if call.tool == tools.AGENT:
        from agentgate_hooks.harness import turns

        turns.launch(hook, call)

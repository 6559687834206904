"""Follow `cd` from one call to the next, for harnesses whose shell keeps its folder but whose events do not show it."""

from __future__ import annotations

import os

from agentgate_hooks import fast_stdlib, messages, state
from agentgate_hooks.shell.final_folder import final_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from agentgate_hooks.guard import ToolCall
    from agentgate_hooks.harness.context import Hook


def starting_folder(hook: Hook, call: ToolCall) -> str:
    """Return the folder in which a shell call will start. Where that is not known, it is the event's."""
    last = _load(hook)
    if not last or not hook.adapter.hides_shell_folder(hook.event):
        return call.cwd
    # A `cd` to a folder that is not there has failed.
    folders = [last["start"]] if _is_redelivery(hook, call, last) else [last["end"], last["start"]]
    return next(filter(os.path.isdir, folders), call.cwd)


def remember(hook: Hook, call: ToolCall) -> None:
    """Note where a call that may run leaves the shell."""
    last = _load(hook)
    try:
        end = final_folder(call.command or "", call.cwd, hook.clock.guard_deadline)
    except messages.Problem:
        end = None
    if end is None:
        state.remove(_file(hook))
    elif last or end != hook.project.root:
        routes = [*last["routes"], hook.route] if last and _is_redelivery(hook, call, last) else [hook.route]
        if not last:
            state.prune(os.path.dirname(_file(hook)))
        move = {"start": call.cwd, "end": end, "command": state.short_name(call.command or ""), "routes": routes}
        state.write(_file(hook), fast_stdlib.dumps(move).encode())


def _is_redelivery(hook: Hook, call: ToolCall, last: dict[str, Any]) -> bool:
    """Return whether this is the last call again, through another setting. Its `cd` must not count twice."""
    return bool(last["command"] == state.short_name(call.command or "") and hook.route not in last["routes"])


def _load(hook: Hook) -> dict[str, Any] | None:
    data = state.read(_file(hook))
    return fast_stdlib.loads(data.decode()) if data else None


def _file(hook: Hook) -> str:
    # Not in the project's state: the shell may leave for another project and come back.
    return os.path.join(state.user_folder(), "shell-folders-1", state.short_name(f"{hook.harness} {hook.session}"))

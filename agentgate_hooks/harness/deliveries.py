"""Recognise an event that arrives again through another setting: the project's, the user's or a plugin's.

Which of them fire is up to the harness, which skips a project's until it is trusted. So no setting gives way to
another: whichever delivers an event first handles it. Every hook call loads this module: keep it light.
"""

from __future__ import annotations

import os
import time

from agentgate_hooks import fast_stdlib, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.harness.events import Event

_MAX_EVENTS = 100
_MAX_BYTES = 2**16
_MAX_SECONDS = 90
"""Hooks may run one after the other, and the first may take a minute."""


def is_repeat(event: Event, harness: str) -> bool:
    """Note this delivery, and return whether another setting has just made it. In doubt, the event is new."""
    if not event.session:
        return False
    tool = event.call.tool if event.call else ""
    who = [harness, event.session, event.agent_id, event.agent_type]
    what = [event.kind, event.call_id, event.cwd, tool, event.arguments, event.text("prompt")]
    key = state.short_name(fast_stdlib.dumps([who, what], sort_keys=True))
    try:
        with state.Lock(os.path.join(state.user_folder(), "deliveries-1"), wait=1) as file:
            lines = os.pread(file, _MAX_BYTES, 0).decode(errors="replace").splitlines()
            routes = _earlier_routes(lines, key)
            if event.route in routes:  # one setting delivers an event once, so this is a like one
                routes = []
            kept = [line for line in lines[-_MAX_EVENTS:] if not line.startswith(key)]
            data = "\n".join([*kept, "\t".join([key, str(int(time.time())), *routes, event.route])]).encode()
            os.pwrite(file, data, 0)
            os.ftruncate(file, len(data))
    except (OSError, ValueError):
        return False
    return bool(routes)


def _earlier_routes(lines: list[str], key: str) -> list[str]:
    """Return the settings that delivered this event lately. A line holds its key, a time and those settings."""
    for line in lines:
        if line.startswith(f"{key}\t"):
            _, when, *routes = line.split("\t")
            return routes if when.isdecimal() and 0 <= time.time() - int(when) < _MAX_SECONDS else []
    return []

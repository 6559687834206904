"""Spare a scan of a large worktree: git's file watcher says which paths have changed since the last one.

Hook calls load this module: keep it light.
"""

from __future__ import annotations

import os
import time

from agentgate_hooks import fast_stdlib, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from agentgate_hooks.git.location import Location

MAX_PATHS = 200
"""With more paths than this to look at, git may as well look at all."""
_REUSE_SECONDS = 600
"""After this long git looks at everything again, since the user's own ignore rules are not watched."""


class LastScan:
    """What the last scan found, as kept in the file `path`, and what has changed since.

    `stamp` must differ whenever the scan could find something else though no file of the worktree has changed.
    """

    def __init__(self, location: Location, path: str, stamp: str) -> None:
        from agentgate_hooks.git import fsmonitor_ipc

        self._path = path
        kept = state.read_json(path) or {}
        recent = 0 <= time.time() - kept.get("time", 0) < _REUSE_SECONDS
        token, changed = fsmonitor_ipc.changed_since(location, kept.get("token", ""))
        if not token and not recent and not os.environ.get("CI"):
            fsmonitor_ipc.start(location)
        self._now = {"token": token, "stamp": stamp, "time": kept["time"] if recent else time.time()}
        self.found: list[Any] = []
        self.changed: list[str] | None = None
        """None if git has to look at everything."""
        if changed is None or not recent or kept.get("stamp") != stamp:
            return
        if not any("/.git" in f"/{path}" for path in changed):  # .gitignore, or a new repository
            self.found, self.changed = kept["found"], changed

    def replace(self, found: list[Any]) -> None:
        """Keep what the present scan found, for the next one."""
        kept = {**self._now, "found": found if self._now["token"] else []}
        try:  # noqa: SIM105 - hook calls do without contextlib
            state.write(self._path, fast_stdlib.dumps(kept).encode())
        except OSError:  # the next scan only takes longer
            pass

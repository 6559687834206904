"""Ask git what differs from HEAD. In a large worktree, ask only about the paths that git's file watcher saw change."""

from __future__ import annotations

import os
import time

from agentgate_hooks import state
from agentgate_hooks.git import disk, quick_status
from agentgate_hooks.git.location import locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.git.location import Location
    from agentgate_hooks.worktree.last_scan import LastScan

SECONDS = 5
_GIT_FILES = ("packed-refs", "logs/refs/stash", "reftable", "config", "info/exclude")


class Scan:
    """One scan. git works on it from the start, while the caller does something else."""

    def __init__(self, project: state.State) -> None:
        self.project, self.location = project, locate(project.root)
        self.began = time.time_ns()
        self._last: LastScan | None = None
        self._changed: list[str] | None = None
        index = _stat(f"{self.location.git_dir}/index")
        self.is_large = index is not None and index.st_size > disk.LARGE_INDEX
        self._git = None if self.is_large else quick_status.start(self.location)
        self.index_stamp = _signature([index], self.began)
        self.signature = _signature(_refs_and_settings(self.location), self.began)
        if self.is_large:
            self._ask_watcher()
            self._git = None if self._changed == [] else quick_status.start(self.location, self._changed or ())

    def _ask_watcher(self) -> None:
        from agentgate_hooks.store import locations
        from agentgate_hooks.worktree import last_scan

        name = f"{state.short_name(self.project.root)}.watched"
        path = os.path.join(locations.main(self.project).folder, locations.CHECKPOINTS, name)
        self._last = last_scan.LastScan(self.location, path, self.index_stamp + self.signature)
        if self._last.changed is not None:
            paths = _paths_to_scan(self._last.changed, self._last.found)
            self._changed = paths if len(paths) <= last_scan.MAX_PATHS else None

    def status(self) -> quick_status.QuickStatus:
        """Wait for git's answer."""
        rows = quick_status.rows(self._git, time.monotonic() + SECONDS) if self._git else []
        if self._last and self._changed is not None:
            asked = tuple(f"{path}/" for path in self._changed)
            rows += [row for row in self._last.found if not f"{quick_status.path_of(row)}/".startswith(asked)]
            rows = list(dict.fromkeys(rows))
        if self._last and self._git:
            self._last.replace(rows)
        return quick_status.QuickStatus(rows)

    def cancel(self) -> None:
        if self._git:
            self._git.cancel()


def _paths_to_scan(changed: list[str], rows: list[str]) -> list[str]:
    """Return the paths that git must look at again."""
    whole_folders = tuple(path for path in map(quick_status.path_of, rows) if path.endswith("/"))
    paths = set()
    for path in changed:
        if not path.startswith(whole_folders) or path in whole_folders:  # git lists nothing inside those
            paths.add(path.rstrip("/"))
    return sorted(paths)


def _refs_and_settings(location: Location) -> list[os.stat_result | None]:
    """Return the statuses of which one changes whenever a ref, the stash or git's settings do."""
    paths = [f"{location.git_dir}/HEAD", f"{location.git_dir}/reftable"]
    paths += [f"{location.common_dir}/{name}" for name in _GIT_FILES]
    pending = [f"{location.common_dir}/refs"]
    while pending:  # git writes a ref by renaming a file, which changes the folder
        paths.append(pending.pop())
        try:
            pending += sorted(entry.path for entry in os.scandir(paths[-1]) if entry.is_dir(follow_symlinks=False))
        except FileNotFoundError:
            continue
    return [_stat(path) for path in paths]


def _signature(statuses: list[os.stat_result | None], began: int) -> str:
    """Return a text that stands for these files. If one changed about when the scan began, no later text is equal."""
    found = list(filter(None, statuses))
    if not all(disk.is_settled(status.st_ctime_ns, began) for status in found):
        return os.urandom(8).hex()
    return state.short_name(" ".join(map(disk.stamp, found)))


def _stat(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None

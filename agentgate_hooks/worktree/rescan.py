"""A check's first scan of a large worktree: the last one's findings, updated for what git's file watcher saw change.

Only a check may trust the watcher: its last comparison looks at every file, and sees what the watcher missed.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agentgate_hooks import state
from agentgate_hooks.git import disk, ignore
from agentgate_hooks.git.index import Index
from agentgate_hooks.git.location import locate
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.status import Status, StatusScan, read_head
from agentgate_hooks.git.trees import Entry
from agentgate_hooks.worktree.last_scan import MAX_PATHS, LastScan

_FILE = "last-scan.json"


class Findings(NamedTuple):
    """What a scan of one repository found. `racy` and `folders` are as in `scan.Scan`."""

    status: Status
    folders: Sequence[str] = ()
    racy: Mapping[str, Entry] = {}


class Rescan:
    def __init__(self, repo: Repo, project: state.State, index_stamp: str) -> None:
        self._head = read_head(repo)
        rests_on = (index_stamp, self._head, repo.settings(), disk.stamp_of(ignore.exclude_file(repo)))
        self._last = LastScan(locate(repo.root), project.writable().local(_FILE), state.short_name(repr(rests_on)))

    def findings(self, index: Index) -> Findings | None:
        """Return how things stand now, or None if git has to look at every file."""
        if self._last.changed is None or not self._last.found:
            return None
        staged, modified, untracked, folders, racy = self._last.found
        # A file that was modified or untracked still is. Its content is read from the disk in any case.
        files, known = disk.Disk(index.repo.root), {*modified, *untracked}
        changed = {path.rstrip("/") for path in self._last.changed if not (path in known and files.status(path))}
        changed.update(racy)  # the last comparison takes these as they are now, so the watcher is not enough
        if len(changed) > MAX_PATHS:
            return None
        modified, racy = _entries(modified), {path: Entry(*entry) for path, entry in racy.items()}
        if changed:
            scan = StatusScan(index, by_stat=True, only=sorted(changed)).start_untracked().start_tracked()
            asked = tuple(f"{path}/" for path in changed)
            untracked = sorted({*scan.untracked, *(path for path in untracked if not f"{path}/".startswith(asked))})
            modified.update(scan.touched)
        return Findings(Status(self._head, _entries(staged), modified, untracked), folders, racy)

    def keep(self, found: Findings) -> None:
        """Keep findings for the next check."""
        head, *paths = found.status
        self._last.replace([*paths, found.folders, found.racy] if head == self._head else [])


def _entries(stored: Mapping[str, list[str] | None]) -> dict[str, Entry | None]:
    return {path: Entry(*entry) if entry else None for path, entry in stored.items()}


def distrust_watcher(project: state.State) -> None:
    """Make the next check scan every file. What looked like the checker's change may be one the watcher missed."""
    state.remove(project.writable().local(_FILE))

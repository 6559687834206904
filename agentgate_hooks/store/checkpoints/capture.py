"""Take one checkpoint: copy what is new, and log what changed since the last one under the call that changed it."""

from __future__ import annotations

import os
import time

from agentgate_hooks import messages, state
from agentgate_hooks.git import blobs, disk, quick_status
from agentgate_hooks.store import locations
from agentgate_hooks.store.checkpoints import work
from agentgate_hooks.store.checkpoints.journal import COMMITTED, NOT_KEPT, UNDO, Call, Change, Checkpoint, File, Journal
from agentgate_hooks.store.checkpoints.scan import SECONDS, Scan
from agentgate_hooks.store.content import LOCK, Limits, Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.git.location import Location
    from agentgate_hooks.policy.model import Checkpoints

MAX_FILE_BYTES, MAX_IGNORED_FILE_BYTES = 200 * 2**20, 20 * 2**20
COPY_SECONDS = 2
"""What is not copied by then is left for the next checkpoint."""
_FRESH_SCAN_SECONDS = 2
_MAX_NOTICES = 20
_MAX_UNUSUAL_PERMISSIONS = 500
_ABANDONED_SECONDS = 600
"""A call whose end was never reported stops being taken for the cause of changes after this long."""
# Of `max_size`: two checkpoints with nothing in common, and what is added between two prunings, must fit.
_SHARE_OF_ONE_CHECKPOINT, _SHARE_BETWEEN_PRUNINGS = 1 / 3, 1 / 8


class Taken:
    def __init__(self, notices: list[str], too_large: list[str]) -> None:
        self.notices = notices
        """What the caller's session has not been told yet."""
        self.too_large = too_large
        """The work that is not kept. A folder ends in a slash."""


def take(
    project: state.State,
    settings: Checkpoints,
    call: Call,
    *,
    begins: bool,
    scan: Scan | None = None,
    tells: bool = False,
    command: str = "",
) -> Taken:
    """Take a checkpoint as a call begins or ends. For a call that names its paths, only those are looked at.

    `scan` is one that was started a moment ago. With `tells`, the caller passes notices on.
    `command` is the line of a shell call.
    Raises OSError or Problem, and then earlier checkpoints stay whole.
    """
    journal, store = Journal(project), locations.writable(project)
    limits = Limits(settings.keep, int(settings.max_size * (1 - _SHARE_BETWEEN_PRUNINGS)), 0)
    with state.Lock(_lock_path(journal, store), SECONDS), state.Lock(os.path.join(store.folder, LOCK), shared=True):
        old = journal.latest()
        capture = _Capture(journal, store, old, int(settings.max_size * _SHARE_OF_ONE_CHECKPOINT))
        new = capture.new
        ending = capture.end_calls(call, begins)
        if call.paths is None:
            scan = _fresh(scan, project, old)
            capture.look_at_everything(scan, command, removes=begins and call.removes, between_calls=not call.tool)
        else:
            capture.look_at({*call.paths, *(path for other in ending for path in other.paths or ())})
        changes = sorted(filter(None, capture.changes.values()), key=lambda change: change.call.time)
        capture.queue_notices(changes, call.session)
        notices = new.take_notices(call.session) if tells else []
        if begins:
            call.time = time.time()
            new.running.append(call)
        prune = new.added > settings.max_size * _SHARE_BETWEEN_PRUNINGS or (
            old.scanned and old.limits != limits.to_json()
        )
        if prune:
            new.added, new.segment = 0, ""
        journal.save(store, old, new, changes, limits)
        if prune:
            state.remove_drafts(journal.latest_holder(store).folder)
    if prune:
        try:  # noqa: SIM105 - hook calls do without contextlib
            store.prune(wait=1)
        except TimeoutError:  # the hourly upkeep does it
            pass
    return Taken(notices, new.too_large)


def _lock_path(journal: Journal, store: Store) -> str:
    return os.path.join(store.folder, locations.CHECKPOINTS, f"{journal.name}.lock")


def _fresh(scan: Scan | None, project: state.State, old: Checkpoint) -> Scan:
    """Return the scan that is under way, unless it is old or another process has since stored a later one."""
    if scan and old.scanned < scan.began and time.time_ns() - scan.began < _FRESH_SCAN_SECONDS * 10**9:
        return scan
    if scan:
        scan.cancel()
    return Scan(project)


class _Capture:
    def __init__(self, journal: Journal, store: Store, old: Checkpoint, room: int) -> None:
        self.journal, self.store, self.old, self.new = journal, store, old, old.copy()
        self.changes: dict[str, Change] = {}
        self._disk, self._room = disk.Disk(journal.project.root), room
        self._statuses: dict[str, os.stat_result | None] = {}
        self._unchanged: list[str] = []
        self._unseen = {*old.left_out, *old.too_large}
        self._worktrees: set[str] = set()
        self._copy_until = time.monotonic() + COPY_SECONDS
        self._editors: dict[str, Call] = {}
        self._cause = Call()
        """The call that is taken to have changed whatever no call named. By default, it was not a call."""

    def end_calls(self, call: Call, begins: bool) -> list[Call]:
        """Work out which calls may have made the changes, and return those that are now over."""
        running = self.old.running
        own = [other for other in running if other.session == call.session]
        if call.tool:  # a prompt or the end of a turn also ends the calls of subagents
            own = [other for other in own if other.agent == call.agent]
        ending = [other for other in own if call.paths is None or other.paths is not None]
        suspects = list(running)
        if call.tool and not begins:  # of calls that overlap, the one that has just ended is the likeliest
            suspects += [other for other in ending if other.paths == call.paths] or [call]
        for suspect in suspects:
            if suspect.paths is None:
                self._cause = suspect
            self._editors.update(dict.fromkeys(suspect.paths or (), suspect))
        if call.tool == UNDO:  # it takes a checkpoint just before it writes, so nobody else has had time
            self._editors.clear()
        if call.paths is None:
            running = [other for other in running if time.time() - other.time < _ABANDONED_SECONDS]
        self.new.running = [other for other in running if other not in ending]
        return ending

    def look_at(self, paths: set[str]) -> None:
        """Keep these files, whether or not git has them. This starts no git."""
        self._room -= sum(file.size for path, file in self.old.files.items() if file.oid and path not in paths)
        for path in paths:
            self.new.files[path] = file = self._look(path, MAX_FILE_BYTES)
            if path in self.old.files or self._changed_since_scan(path):
                self._compare(path, file, tracked=False)
        self.new.permissions = {**self.old.permissions, **self._disk.folder_permissions(paths)}
        self.new.too_large = sorted({*self.old.too_large, *self._not_kept()})

    def _changed_since_scan(self, path: str) -> bool:
        status = self._disk.status(path)
        return not status or not disk.is_settled(status.st_ctime_ns, self.old.scanned)

    def look_at_everything(self, scan: Scan, command: str, *, removes: bool, between_calls: bool) -> None:
        old, new, location = self.old, self.new, scan.location
        if scan.index_stamp != old.index_stamp:
            hidden = quick_status.hidden_from_status(location, time.monotonic() + SECONDS)
            new.index_stamp, new.hidden = scan.index_stamp, list(filter(self._disk.status, hidden))
        is_thorough = (removes or between_calls) and not scan.is_large
        # This much can be read while git scans.
        unusual = self._permissions_of_tracked(location) if is_thorough or not old.scanned else {}
        self._statuses = {path: self._status(path) for path in old.files}
        status = scan.status()
        new.scanned, new.head, new.staged = scan.began, status.head, dict(status.staged)
        new.git_dir, new.common_dir = location.git_dir or "", location.common_dir or ""
        self._copy_until = time.monotonic() + COPY_SECONDS

        def known_in_worktree(folder: str) -> list[str]:
            """Spare an ordinary call one more `git status` for each worktree inside this one."""
            if removes or is_thorough or os.path.basename(folder.rstrip("/")) in command:
                return []
            return [path for path, file in old.files.items() if file.oid and path.startswith(folder)]

        self._look_at_files(work.Work(self.journal.project, location, status, known_in_worktree))
        self._look_at_permissions(unusual)
        if old.scanned and old.head != new.head:
            self._change(self._cause).permissions.update(old.permissions)
            self._log_unchanged(location)
        self._look_at_index()
        if scan.signature != old.history.signature:
            self._look_at_history(scan, status.branch or status.head)

    def _look_at_files(self, found: work.Work) -> None:
        self._worktrees = found.worktrees
        about_to_change = [path for call in self.new.running for path in call.paths or ()]
        tracked = {*found.tracked, *self.new.hidden}
        max_bytes = dict.fromkeys(
            [*found.tracked, *self.new.hidden, *about_to_change, *found.untracked], MAX_FILE_BYTES
        )
        for path in found.ignored:
            max_bytes.setdefault(path, MAX_IGNORED_FILE_BYTES)
        self.new.files = {}
        for path in sorted(max_bytes, key=self._is_large):  # so that one large file does not crowd out many small ones
            self.new.files[path] = file = self._look(path, max_bytes[path])
            self._compare(path, file, tracked=path in tracked)
        self.new.left_out, self.new.too_large = sorted(found.left_out), sorted({*found.too_large, *self._not_kept()})
        for path in self.old.files.keys() - self.new.files.keys():  # committed, put back, removed or now left out
            self._compare(path, self._look(path, MAX_FILE_BYTES, copy=False), tracked=True)

    def _permissions_of_tracked(self, location: Location) -> dict[str, int]:
        """Return the unusual permissions among all tracked files and their folders. That is too slow for each call."""
        tracked = quick_status.tracked_files(location, time.monotonic() + SECONDS)
        return self._disk.unusual_permissions([*tracked, *disk.parents(tracked)])

    def _look_at_permissions(self, of_tracked: dict[str, int]) -> None:
        """Note the permissions that git does not know."""
        paths = (self.old.files.keys() - self.new.files.keys()) | self.old.permissions.keys()
        unusual = {**of_tracked, **self._disk.unusual_permissions(paths)}
        most_private = sorted(unusual, key=lambda path: (unusual[path] & 0o007, unusual[path] & 0o070, path))
        self.new.permissions = {path: unusual[path] for path in most_private[:_MAX_UNUSUAL_PERMISSIONS]}
        self.new.permissions.update(self._disk.folder_permissions(self.new.files))
        if self.old.head == self.new.head:
            for path in self.old.permissions.keys() - self.old.files.keys() - self.new.files.keys():
                if self.old.permissions[path] != self.new.permissions.get(path):
                    self._log_permissions(path)

    def _log_permissions(self, path: str) -> None:
        """Log a file that has lost its unusual permissions, although git sees no change in it."""
        now, before = self._look(path, MAX_FILE_BYTES).version, self.old.permissions[path]
        if now and now[0] != disk.LINK and now[1] and now[2] != before:
            self._change(self._cause).files[path] = [[*now[:2], before], now]

    def _is_large(self, path: str) -> bool:
        if known := self.old.files.get(path):
            return known.size > blobs.CHUNK
        status = self._status(path)
        return status is not None and status.st_size > blobs.CHUNK

    def _not_kept(self) -> list[str]:
        return [path for path, file in self.new.files.items() if file.version and not file.oid]

    def _status(self, path: str) -> os.stat_result | None:
        if path in self._statuses:
            return self._statuses[path]
        try:
            return self._disk.status(path)
        except OSError:  # its folder cannot be read, which the scan reports
            return None

    def _look(self, path: str, max_bytes: int, *, copy: bool = True) -> File:
        """Return a file as it is now, with its content in the store if there is room and time."""
        status, known = self._status(path), self.old.files.get(path)
        maker = known.maker if known and known.version else self._caller(path).session
        if status is None:
            return File(None, maker=maker)
        stamp, size = disk.stamp(status), status.st_size
        if known and known.stamp == stamp and known.settled and (known.oid or not copy):
            self._room -= size if copy else 0
            return known
        settled, oid = disk.is_settled(status.st_ctime_ns, time.time_ns()), NOT_KEPT
        readable = size <= max_bytes and (disk.mode(status) == disk.LINK or os.access(self._disk.root + path, os.R_OK))
        try:
            if readable and not copy:
                oid = self._disk.oid(path, status, self._format())
            elif readable and size <= self._room and time.monotonic() < self._copy_until:
                oid = self.store.add(self._disk.blob(path, status), self._format())
                self._room -= size
                self.new.added += size
        except FileNotFoundError:
            return File(None, maker=maker)
        return File([disk.mode(status), oid, status.st_mode & 0o777], size, stamp, settled, maker)

    def _format(self) -> str:
        return blobs.format_of(self.new.head)

    def _caller(self, path: str) -> Call:
        return self._editors.get(path, self._cause)

    def _change(self, call: Call) -> Change:
        if call.id not in self.changes:
            heads = [self.old.head, self.new.head if call is self._cause else self.old.head]
            self.changes[call.id] = Change(call, heads)
        return self.changes[call.id]

    def _compare(self, path: str, file: File, *, tracked: bool) -> None:
        """Log a file, if it has changed."""
        known = self.old.files.get(path)
        if known is None and (not self.old.scanned or (not tracked and work.is_under(path, self._unseen))):
            file.maker = ""  # it may have been there all along
            return
        if known is None and work.is_git_file(path):  # a clone's are kept only from its first unpushed commit on
            return
        in_other_worktree = self._worktrees and path not in self._editors and work.is_under(path, self._worktrees)
        if in_other_worktree and (file.version or not self._cause.removes):
            return  # an edit there is another agent's
        if known and (known.version == file.version if known.oid and file.oid else known.stamp == file.stamp):
            self._unchanged.append(path)
            return
        change = self._change(self._caller(path))
        change.files[path] = [known.version if known else COMMITTED, file.version]
        noted = self.old.permissions
        change.permissions.update((it, noted[it]) for it in (path, *disk.parents([path])) if it in noted)

    def _log_unchanged(self, location: Location) -> None:
        """Log the files that stayed the same while HEAD's version changed. Any other is taken to have followed HEAD."""
        from agentgate_hooks.git.quick_history import QuickHistory

        moved = QuickHistory(location, SECONDS).changed_paths(self.old.head, self.new.head) if self._unchanged else None
        for path in self._unchanged:
            if moved is None or path in moved:
                self._change(self._cause).files[path] = [self.old.files[path].version] * 2

    def _look_at_index(self) -> None:
        old, new = self.old, self.new
        for path in old.staged.keys() | new.staged.keys() if old.scanned else ():
            pair = [old.staged.get(path, COMMITTED), new.staged.get(path, COMMITTED)]
            if pair[0] != pair[1] or old.head != new.head:
                self._change(self._cause).staged[path] = pair
        fresh = {version[1] for path, version in new.staged.items() if version and version != old.staged.get(path)}
        if missing := [oid for oid in fresh if self.store.size(oid) is None]:
            from agentgate_hooks.store.checkpoints import commits

            new.added += commits.keep_blobs(self.store, self._disk.root, missing, min(self._room, MAX_FILE_BYTES))

    def _look_at_history(self, scan: Scan, head: str) -> None:
        from agentgate_hooks.store.checkpoints import commits

        before, room = self.old.history, min(max(self._room, 0), MAX_FILE_BYTES)
        after = self.new.history = commits.keep(self.store, scan.location, head, before, room)
        maker = self._cause.session if self.old.scanned else ""
        after.signature, after.makers = scan.signature, {oid: before.makers.get(oid, maker) for oid in after.tips()}
        self.new.added += after.size - before.size if after.size >= before.size else after.size
        if self.old.scanned:
            commits.compare(before, after, self._change(self._cause))

    def queue_notices(self, changes: list[Change], session: str) -> None:
        """Note what there is to say about this checkpoint. It waits for an event whose reply can carry it."""
        old, new = self.old, self.new
        for change in changes:
            session_of_call = change.call.session
            touches_others = any(old.files[path].maker != session_of_call for path in change.files if path in old.files)
            if session_of_call and (touches_others or change.refs or change.dropped_stashes):
                from agentgate_hooks.store.checkpoints import destroyed

                new.notices += [[session_of_call, text] for text in destroyed.notices(self.journal, old, new, change)]
        too_large = [
            name for name in new.too_large if not work.is_under(name, self._unseen) and name not in self._unseen
        ]
        if old.history.complete and not new.history.complete:
            too_large.insert(0, "the commits that no remote has")
        if too_large:
            names = ", ".join(name[:200] for name in messages.truncate(too_large, 3))
            new.notices.append([session, f"Too large or unreadable, so `agentgate undo` cannot bring it back: {names}"])
        del new.notices[:-_MAX_NOTICES]

"""How one worktree's checkpoints are stored: the latest one whole, and a log of what changed before it.

Both are holders in the project's store. The log is cut into segments, so the store's pruning drops the oldest changes
together with the content that only they need. A checkpoint that finds no change adds nothing.
"""

from __future__ import annotations

import os
import time

from agentgate_hooks import fast_stdlib, state
from agentgate_hooks.git import blobs
from agentgate_hooks.store import locations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from agentgate_hooks.store.content import Holder, Limits, Store

    Version = list[Any] | None
    """A file's or index entry's mode and id, then a file's permissions. None if absent; COMMITTED if as in HEAD."""

COMMITTED: list[Any] = []
NOT_KEPT = ""
"""In place of the id of content that was not copied."""
UNDO = "undo"
"""The tool's name in the calls of `agentgate undo` itself."""
_FORMAT = 1
_LATEST, _LOG = "latest.json", "changes.jsonl"
_SEGMENT_SECONDS, _SEGMENT_IDS = 3600, 1000


class Call:
    """A tool call. With no tool, it is a moment between calls, such as a prompt."""

    def __init__(self, tool: str = "", session: str = "", agent: str = "", paths: list[str] | None = None) -> None:
        self.id, self.time = os.urandom(4).hex(), time.time()
        self.tool, self.session, self.agent = tool, session, agent
        self.paths = paths
        """The only files that it can change, if that is known."""
        self.removes = False
        """Whether it is known to remove files."""

    @staticmethod
    def from_json(stored: dict[str, Any]) -> Call:
        call = Call(stored["tool"], stored["session"], stored["agent"], stored["paths"])
        call.id, call.time, call.removes = stored["id"], stored["time"], stored.get("removes", False)
        return call


class File:
    """A path whose content may not be HEAD's."""

    __slots__ = ("maker", "settled", "size", "stamp", "version")

    def __init__(self, version: Version, size: int = 0, stamp: str = "", settled: bool = True, maker: str = "") -> None:
        self.version, self.size, self.stamp = version, size, stamp
        self.settled = settled
        """Whether any later write is sure to change the stamp."""
        self.maker = maker
        """The session that first changed it. Empty for a person."""

    @property
    def oid(self) -> str:
        """The id of its content in the store. Empty if it is absent or was not kept."""
        return str(self.version[1]) if self.version else NOT_KEPT


class History:
    """A repository's refs and stash, and the packs that hold their commits."""

    def __init__(self, **stored: Any) -> None:
        self.signature = ""
        """Of git's files when they were read. While it is the same, so is the rest."""
        self.refs: dict[str, str] = {}
        """Branches and tags; and HEAD, which holds a branch's full name unless it is detached."""
        self.stashes: list[list[str]] = []
        """Each entry's commit and message, newest first."""
        self.makers: dict[str, str] = {}
        """The session that made each of those commits. Empty for a person."""
        self.remote_tips: list[str] = []
        self.packs: list[str] = []
        self.complete = True
        """Whether the packs hold every commit that no remote has."""
        self.settings: dict[str, str] = {}
        """The content of git's config and exclude files, by name."""
        self.size = 0
        self.__dict__.update(stored)

    def tips(self) -> set[str]:
        return {oid for oid in self.refs.values() if "/" not in oid} | {oid for oid, _ in self.stashes}


class Checkpoint:
    """A worktree at one moment, and what the next checkpoint must know."""

    def __init__(self, **stored: Any) -> None:
        self.scanned = 0
        """When the last whole scan began, in nanoseconds. 0 if there was none."""
        self.git_dir = self.common_dir = self.head = ""
        self.staged: dict[str, Version] = {}
        self.permissions: dict[str, int] = {}
        """Of the folders that lead to the files, and of tracked paths that a checkout would give others."""
        self.left_out: list[str] = []
        """Build output. Here and below, a folder ends in a slash."""
        self.too_large: list[str] = []
        """Work that is not kept."""
        self.index_stamp = ""
        self.hidden: list[str] = []
        """What that index hides from `git status`."""
        self.notices: list[list[str]] = []
        """What each session is still to be told."""
        self.segment, self.limits = "", [0.0]
        self.added = 0
        """The bytes stored since the last pruning."""
        self.__dict__.update(stored)
        self.files: dict[str, File] = {path: File(*values) for path, values in stored.get("files", {}).items()}
        self.history: History = History(**stored.get("history", {}))
        self.running: list[Call] = [Call.from_json(call) for call in stored.get("running", ())]

    def copy(self) -> Checkpoint:
        other = Checkpoint()
        other.__dict__.update(vars(self), files=dict(self.files), notices=list(self.notices))
        return other

    def take_notices(self, session: str) -> list[str]:
        """Remove and return the notices for a session, and those for whoever comes first."""
        due = [notice for notice in self.notices if notice[0] in (session, "")]
        self.notices = [notice for notice in self.notices if notice not in due]
        return [text for _, text in due]

    def to_json(self) -> dict[str, object]:
        files = {path: (it.version, it.size, it.stamp, it.settled, it.maker) for path, it in self.files.items()}
        running = [vars(call) for call in self.running]
        return {**vars(self), "format": _FORMAT, "files": files, "history": vars(self.history), "running": running}

    def ids(self) -> set[str]:
        """Return the content that it needs."""
        staged = [version[1] for version in self.staged.values() if version]
        files = [file.oid for file in self.files.values()]
        return {*files, *staged, *self.history.packs, *self.history.settings.values()} - {NOT_KEPT}


class Change:
    """What one call changed between two checkpoints. Each pair is the value before and the value after."""

    def __init__(self, call: Call, heads: list[str], **stored: Any) -> None:
        self.call, self.heads = call, heads
        self.files: dict[str, list[Version]] = {}
        self.staged: dict[str, list[Version]] = {}
        self.refs: dict[str, list[str]] = {}
        """An empty value stands for no such ref."""
        self.branch = ""
        """What HEAD held before."""
        self.dropped_stashes: list[list[str]] = []
        self.packs: list[str] = []
        self.permissions: dict[str, int] = {}
        self.__dict__.update(stored)

    def __bool__(self) -> bool:
        return bool(self.files or self.staged or self.refs or self.dropped_stashes)

    def ids(self) -> set[str]:
        """Return the content that it takes to go back. What came after is held by a later change or checkpoint."""
        before = [pair[0] for pair in [*self.files.values(), *self.staged.values()]]
        return {*(version[1] for version in before if version), *self.packs} - {NOT_KEPT}


class Journal:
    """One worktree's checkpoints, in whichever of the project's stores they were written."""

    def __init__(self, project: state.State, stores: list[Store] | None = None) -> None:
        self.project, self.name = project, state.short_name(project.root)
        self.trusted = stores or locations.trusted(project)
        self._sandboxed = locations.in_outbox(project)

    def latest_holder(self, store: Store) -> Holder:
        return store.holder(locations.CHECKPOINTS, self.name)

    def latest(self) -> Checkpoint:
        """Return the latest checkpoint, or an empty one. The outbox counts only for a process that must use it."""
        stores = (
            self.trusted + self._sandboxed
            if self._sandboxed and state.write_error(self.project.folder)
            else self.trusted
        )
        stored = state.read_json(max(map(self.latest_holder, stores), key=lambda holder: holder.made()).file(_LATEST))
        return Checkpoint(**stored) if stored and stored.pop("format", None) == _FORMAT else Checkpoint()

    def save(self, store: Store, old: Checkpoint, new: Checkpoint, changes: list[Change], limits: Limits) -> None:
        """Log the changes, then replace the checkpoint. After a kill in between, they are only logged again."""
        if changes:
            self._log(store, new, changes, limits)
        holder, ids, new.limits = self.latest_holder(store), new.ids(), limits.to_json()
        if ids != old.ids() or new.limits != old.limits or not holder.made() or changes:
            holder.hold(ids, limits)
        state.write(holder.file(_LATEST), fast_stdlib.dumps(new.to_json()).encode())

    def _log(self, store: Store, new: Checkpoint, changes: list[Change], limits: Limits) -> None:
        segment = store.holder(locations.CHECKPOINTS, f"{self.name}{new.segment}")
        ids = segment.holds.get("ids") if new.segment else None
        if ids is None or len(ids) > _SEGMENT_IDS or time.time() - int(new.segment) / 1e9 > _SEGMENT_SECONDS:
            new.segment, ids = str(time.time_ns()), []
            segment = store.holder(locations.CHECKPOINTS, f"{self.name}{new.segment}")
        segment.hold(set(ids).union(*(change.ids() for change in changes)), limits)
        with open(os.open(segment.file(_LOG), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "w") as file:
            for change in changes:
                given = {key: value for key, value in vars(change).items() if value}
                # The line break comes first, so that a line cut short by a kill does not spoil the next.
                new.added += file.write("\n" + fast_stdlib.dumps({**given, "call": vars(change.call)}))

    def changes(self) -> Iterator[Change]:
        """Yield the logged changes, newest first."""
        segments = [
            (holder, store in self._sandboxed)
            for store in self.trusted + self._sandboxed
            for holder in store.holders(locations.CHECKPOINTS)
            if holder.name.startswith(self.name) and holder.name != self.name
        ]
        for segment, from_sandbox in sorted(segments, key=lambda pair: pair[0].made(), reverse=True):
            for line in reversed(state.read_start(segment.file(_LOG), 2**28).split(b"\n")[1:]):
                try:
                    stored = fast_stdlib.loads(line.decode())
                    change = Change(**{**stored, "call": Call.from_json(stored["call"])})
                    if not from_sandbox or _stays_inside(change):
                        yield change
                except (ValueError, TypeError, KeyError, AttributeError):  # cut short by a kill or a full disk
                    continue

    def path(self, oid: str) -> str | None:
        """Return the file with this content, or None if it is missing or damaged."""
        for store in self.trusted + self._sandboxed:
            path = store.path(oid)
            if oid.isalnum() and os.path.isfile(path) and blobs.in_file(path).oid(blobs.format_of(oid)) == oid:
                return path
        return None

    def blob(self, oid: str) -> blobs.Blob | None:
        return blobs.in_file(path) if (path := self.path(oid)) else None


def _stays_inside(change: Change) -> bool:
    """Return whether a change names only the project's own files, which are all that a sandbox may write."""
    paths = [*change.files, *change.staged, *filter(None, change.permissions)]
    return all({"", ".", "..", ".git"}.isdisjoint(path.lower().split("/")) for path in paths)

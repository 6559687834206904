"""The state of every file when a check begins: a frozen index for clean files, and raw bytes for all the others."""

from __future__ import annotations

import os
from typing import Any, BinaryIO, NamedTuple

from agentgate_hooks import state
from agentgate_hooks.git import disk, tree_builder
from agentgate_hooks.git.index import Index
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Entry
from agentgate_hooks.worktree.scan import Scan
from agentgate_hooks.worktree.tree import object_format


class SavedFile(NamedTuple):
    mode: str
    oid: str
    size: int
    stamp: str
    settled: bool
    """Old enough that any later write gives it another stamp."""
    offset: int | None
    """Where its bytes are in the fingerprint's copy. None: they are git's blob `oid`."""
    tracked: bool


class RepoFingerprint(NamedTuple):
    """One repository or plain folder of the project."""

    prefix: str
    root: str
    frozen: Index | None
    index_stamp: str
    head: str | None
    head_tree: str | None
    files: dict[str, SavedFile | None]
    """None stands for a tracked file that was deleted."""
    folders: list[str]

    @property
    def object_format(self) -> str:
        return self.frozen.repo.object_format if self.frozen else "sha1"


class Fingerprint(NamedTuple):
    parts: list[RepoFingerprint]
    copy: str
    taken: int
    """The file system's clock, in nanoseconds, when the last file had been read."""
    partial: bool
    """Over the limit: untracked files are not covered."""

    @staticmethod
    def from_json(stored: list[Any]) -> Fingerprint:
        """From what json.dumps makes of one."""
        parts = [RepoFingerprint(*part) for part in stored[0]]
        for at, part in enumerate(parts):
            frozen: Any = part.frozen
            parts[at] = part._replace(
                frozen=frozen and Index(Repo(*frozen[0]), *frozen[1:]),
                files={path: kept and SavedFile(*kept) for path, kept in part.files.items()},
            )
        return Fingerprint(parts, *stored[1:])


def take(survey: Scan, folder: str, *, partial: bool) -> Fingerprint:
    with open(copy := os.path.join(folder, "kept"), "wb") as file:
        began = os.fstat(file.fileno()).st_ctime_ns
        parts = [_part(part, file, began, partial) for part in survey.parts()]
    state.write(clock := os.path.join(folder, "clock"), b"")
    return Fingerprint(parts, copy, os.stat(clock).st_ctime_ns, partial)


def _part(survey: Scan, copy: BinaryIO, began: int, partial: bool) -> RepoFingerprint:
    look, kind = disk.Disk(survey.root), object_format(survey)
    deleted = [path for path, entry in survey.staged.items() if entry is None and not look.status(path)]
    entries = {
        **dict.fromkeys(deleted if partial else deleted + survey.untracked),
        **survey.racy,
        **survey.maybe_modified,
    }
    files = {
        path: _keep(look, path, entry, copy, kind, began)
        for path, entry in entries.items()
        if path not in survey.nested
    }
    return RepoFingerprint(
        prefix=survey.prefix,
        root=survey.root,
        frozen=survey.frozen and survey.frozen._replace(repo=survey.frozen.repo._replace(batch=None)),
        index_stamp=disk.stamp(os.stat(survey.frozen.path)) if survey.frozen else "",
        head=survey.head,
        head_tree=survey.head_tree,
        files=files,
        folders=list(tree_builder.parents([*survey.folders, *survey.untracked, *survey.nested])),
    )


def _keep(look: disk.Disk, path: str, entry: Entry | None, copy: BinaryIO, kind: str, began: int) -> SavedFile | None:
    status = look.status(path)
    if status is None:
        return None
    offset: int | None = None
    oid = entry and look.oid(path, status, kind)
    if not entry or oid != entry.oid:
        offset = copy.tell()
        oid = look.oid(path, status, kind, copy)
    settled = status.st_ctime_ns < began - clock_tick(status.st_ctime_ns)
    return SavedFile(
        disk.mode(status), str(oid), status.st_size, disk.stamp(status), settled, offset, entry is not None
    )


def clock_tick(moment: int) -> int:
    """How long, in nanoseconds, the clock that gave this time may stand still. Some file systems count seconds."""
    return 2 * 10**9 if moment % 10**9 == 0 else 2 * 10**7

"""The state of every file when a check begins: a frozen index for clean files, and copies of all the others."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

from agentgate_hooks import state
from agentgate_hooks.git import disk
from agentgate_hooks.git.disk import Disk, parents
from agentgate_hooks.git.index import Index
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Entry
from agentgate_hooks.store.draft import Draft, permissions
from agentgate_hooks.worktree.scan import Scan
from agentgate_hooks.worktree.tree import object_format


class SavedFile(NamedTuple):
    """A file that may differ from its index entry, as it was at the start."""

    mode: str
    oid: str
    size: int
    stamp: str
    settled: bool
    """Whether it was old enough that any later write gives it another stamp."""
    copied: bool
    """Whether its bytes are among the check's copies. If not, they are git's blob `oid`."""
    tracked: bool
    permissions: int


class RepoFingerprint(NamedTuple):
    """One repository or plain folder of the project. `prefix` leads to it from the project's root."""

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
    repos: list[RepoFingerprint]
    """The project itself, then those nested in it."""
    taken: int
    """The file system's clock, in nanoseconds, when the last file had been read."""
    partial: bool
    """Whether untracked files are left out, because they were over the limit."""
    folder_permissions: dict[str, int]
    """Of the folders that lead to saved files."""
    copies: str | None = None
    """The folder in the store that holds the copies, if there are any."""

    @staticmethod
    def from_json(stored: list[Any]) -> Fingerprint:
        """Return a fingerprint from what json.dumps made of it."""
        return Fingerprint([_repo_from_json(*repo) for repo in stored[0]], *stored[1:])


def _repo_from_json(prefix: str, root: str, frozen: Any, *rest: Any) -> RepoFingerprint:
    repo = RepoFingerprint(prefix, root, frozen and Index(Repo(*frozen[0]), *frozen[1:]), *rest)
    return repo._replace(files={path: saved and SavedFile(*saved) for path, saved in repo.files.items()})


def take(scan: Scan, folder: str, copies: Draft, *, partial: bool) -> Fingerprint:
    """Read the files that may differ from their index entries, and add those that git lacks to `copies`."""
    began = _file_system_clock(folder)
    repos = [_of_repo(inner, copies, began, partial) for inner in scan.parts()]
    files = {repo.prefix + path: saved for repo in repos for path, saved in repo.files.items() if saved}
    folders = Disk(scan.root).folder_permissions(files)
    listed = copies.folder(scan.root).saved
    listed.files = {path: Entry(saved.mode, saved.oid) for path, saved in files.items() if saved.copied}
    listed.permissions = {**folders, **{path: files[path].permissions for path in listed.files}}
    return Fingerprint(repos, _file_system_clock(folder), partial, folders)


def _file_system_clock(folder: str) -> int:
    state.write(path := os.path.join(folder, "clock"), b"")
    return os.stat(path).st_ctime_ns


def _of_repo(scan: Scan, copies: Draft, began: int, partial: bool) -> RepoFingerprint:
    files = disk.Disk(scan.root)
    deleted = [path for path, entry in scan.staged.items() if entry is None and not files.status(path)]
    entries = {**dict.fromkeys(deleted if partial else deleted + scan.untracked), **scan.racy, **scan.maybe_modified}
    saved = {
        path: _save(files, path, entry, copies, object_format(scan), began)
        for path, entry in entries.items()
        if path not in scan.nested
    }
    return RepoFingerprint(
        prefix=scan.prefix,
        root=scan.root,
        frozen=scan.frozen and scan.frozen._replace(repo=scan.frozen.repo._replace(batch=None)),
        index_stamp=disk.stamp(os.stat(scan.frozen.path)) if scan.frozen else "",
        head=scan.head,
        head_tree=scan.head_tree,
        files=saved,
        folders=list(parents([*scan.folders, *scan.untracked, *scan.nested])),
    )


def _save(
    files: disk.Disk, path: str, entry: Entry | None, copies: Draft, hash_name: str, began: int
) -> SavedFile | None:
    status = files.status(path)
    if status is None:
        return None
    stamp = disk.stamp(status)
    oid = copies.writer.unchanged(files.root + path, stamp, status.st_size, hash_name)
    if oid is None and entry and files.oid(path, status, hash_name) == entry.oid:
        oid = entry.oid
    oid = oid or copies.writer.add(files.blob(path, status), hash_name)
    settled, copied = disk.is_settled(status.st_ctime_ns, began), entry is None or oid != entry.oid
    return SavedFile(disk.mode(status), oid, status.st_size, stamp, settled, copied, bool(entry), permissions(status))

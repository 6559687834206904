"""Remember the untracked files that each check made, so that it may write them again until someone else edits them."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable

from agentgate_hooks import state
from agentgate_hooks.git import disk

_VERSION = 1
_MAX_HASHED = 64 * 2**20
_FILE = "outputs.json"


def _load(project: state.State) -> dict[str, list[str]]:
    """Return, by path, a file's stamp, its blob id if it was small enough to read, and the name of its check."""
    try:
        stored = json.loads(state.read(project.writable().local(_FILE)) or b"{}")
    except ValueError:  # forgetting is safe: writing such a file again then voids the check
        stored = {}
    return dict(stored["files"]) if stored.get("version") == _VERSION else {}


def unedited(project: state.State, check: str, untracked: Iterable[str]) -> list[str]:
    """Return those of these untracked paths that are still as this check left them. A repository ends in a slash."""
    known, files = _load(project), disk.Disk(project.root)
    own = [path for path in untracked if path in known and known[path][2:] in ([], [check])]
    return [path for path in own if _is_unchanged(files, path, *known[path][:2])]


def _is_unchanged(files: disk.Disk, path: str, stamp: str, oid: str = "") -> bool:
    if path.endswith("/"):
        return stamp == _repository_stamp(files.root + path)
    status = files.status(path)
    return status is not None and (stamp == disk.stamp(status) or bool(oid and oid == files.oid(path, status, "sha1")))


def _repository_stamp(folder: str) -> str:
    files = disk.Disk(folder)
    if not os.path.isdir(folder):
        return ""
    times = [status.st_ctime_ns for path in files.walk() if (status := files.status(path))]
    return f"{len(times)} {max(times, default=0)}"


def remember(project: state.State, check: str, paths: Iterable[str]) -> None:
    """Note these files as they are now, beside those that other checks made and that are still there."""
    with state.Lock(project.writable().local("outputs.lock")):
        before, files, budget = _load(project), disk.Disk(project.root), _MAX_HASHED
        known = {path: entry for path, entry in before.items() if os.path.lexists(files.root + path)}
        for path in paths:
            if path.endswith("/"):
                known[path] = [_repository_stamp(files.root + path), "", check]
            elif (status := files.status(path)) and known.get(path, [""])[0] != disk.stamp(status):
                readable = status.st_size <= budget and os.access(files.root + path, os.R_OK)
                budget -= status.st_size if readable else 0
                known[path] = [disk.stamp(status), files.oid(path, status, "sha1") if readable else "", check]
        if known != before:
            state.write(project.writable().local(_FILE), json.dumps({"version": _VERSION, "files": known}).encode())

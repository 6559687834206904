"""Files that checks made. While nobody else edits or adds them, they are no part of the work."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable

from agentgate_hooks import state
from agentgate_hooks.git import disk

_VERSION = 1
_MAX_HASHED = 64 * 2**20


class Outputs:
    def __init__(self, project: state.State) -> None:
        self.path = project.writable().local("outputs.json")
        self.disk = disk.Disk(project.root)
        try:
            stored = json.loads(state.read(self.path) or b"{}")
        except ValueError:  # forgetting is safe: the files count as work again
            stored = {}
        self.files: dict[str, list[str]] = stored["files"] if stored.get("version") == _VERSION else {}

    def __contains__(self, path: str) -> bool:
        if path not in self.files:
            return False
        if path.endswith("/"):  # a whole repository, such as a test's fixture
            return self.files[path][0] == _repository_stamp(self.disk.root + path)
        stamp, oid = self.files[path]
        status = self.disk.status(path)
        if status is None:
            return False
        return stamp == disk.stamp(status) or (bool(oid) and oid == self.disk.oid(path, status, "sha1"))


def _repository_stamp(folder: str) -> str:
    look = disk.Disk(folder)
    if not os.path.isdir(folder):
        return ""
    times = [status.st_ctime_ns for path in look.walk() if (status := look.status(path))]
    return f"{len(times)} {max(times, default=0)}"


def remember(project: state.State, paths: Iterable[str]) -> None:
    """Note these files as they are now, beside those that other checks made and that are still there."""
    with state.Lock(project.writable().local("outputs.lock")):
        outputs, budget = Outputs(project), _MAX_HASHED
        look = outputs.disk
        files = {path: seen for path, seen in outputs.files.items() if os.path.lexists(look.root + path)}
        for path in paths:
            if path.endswith("/"):
                files[path] = [_repository_stamp(look.root + path)]
            elif (status := look.status(path)) and files.get(path, [""])[0] != disk.stamp(status):
                readable = status.st_size <= budget and os.access(look.root + path, os.R_OK)
                budget -= status.st_size if readable else 0
                files[path] = [disk.stamp(status), look.oid(path, status, "sha1") if readable else ""]
        if files != outputs.files:
            state.write(outputs.path, json.dumps({"version": _VERSION, "files": files}).encode())

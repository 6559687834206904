"""Put a snapshot's files back, after taking one of whatever that overwrites."""

from __future__ import annotations

import os
from typing import NamedTuple

from agentgate_hooks import messages, snapshots, state
from agentgate_hooks.git import disk, trees
from agentgate_hooks.snapshots import Content, Snapshot


class Difference(NamedTuple):
    path: str
    kept: Content | None
    now: Content | None


def _content(look: disk.Disk, path: str) -> Content | None:
    status = look.status(path)
    return (disk.mode(status), b"".join(look.chunks(path, status))) if status else None


def differences(project: state.State, snapshot: Snapshot) -> list[Difference]:
    """Every file that restoring would change, those that merely stand in the way included."""
    look = disk.Disk(project.root)
    wanted = {path: snapshot.content(path) for path in snapshot.files}
    for path in [path for path, content in wanted.items() if content]:
        parents = [path[:at] for at, char in enumerate(path) if char == "/"]
        for blocker in (*filter(look.status, parents), *(look.walk(f"{path}/") if look.is_folder(path) else ())):
            if blocker.endswith("/") or os.path.exists(f"{look.root}{path}/.git"):
                raise messages.Problem(f"A repository stands where {path} was.", (), "Move it away, then try again.")
            wanted.setdefault(blocker, None)
    found = (Difference(path, kept, _content(look, path)) for path, kept in sorted(wanted.items()))
    return [difference for difference in found if difference.kept != difference.now]


def restore(project: state.State, snapshot: Snapshot) -> tuple[list[str], str | None]:
    """The paths that changed, and the snapshot of what they held."""
    changes = differences(project, snapshot)
    if not changes:
        return [], None
    undo = snapshots.take(project, f"before restoring {snapshot.id}", {path: now for path, _, now in changes})
    for path, kept, _ in sorted(changes, key=lambda change: change.kept is not None):  # removals first
        _put(os.path.join(project.root, path), kept)
    return [change.path for change in changes], undo


def _put(target: str, content: Content | None) -> None:
    if content is None or content[0] == trees.LINK or os.path.isdir(target):
        state.remove(target)
    if content is None:
        return
    os.makedirs(os.path.dirname(target), exist_ok=True)
    mode, data = content
    if mode == trees.LINK:
        os.symlink(os.fsdecode(data), target)
    else:
        allowed = os.stat(target).st_mode & 0o666 if os.path.isfile(target) else 0o666  # a private file stays private
        state.write(target, data, allowed | (allowed & 0o444) >> 2 if mode == trees.EXECUTABLE else allowed)

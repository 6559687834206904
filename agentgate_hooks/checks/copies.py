"""A check's copies of uncommitted files, which may be all that is left of them once the checker has run.

They are a temporary snapshot in the store, removed only after a comparison has saved whatever the checker overwrote.
If the check is killed or fails before that, they can be listed and restored like any snapshot.
"""

from __future__ import annotations

import fcntl
import json
import os
import time
from contextlib import suppress

from agentgate_hooks import messages, state
from agentgate_hooks.store import draft, locations, snapshots
from agentgate_hooks.store.content import DAY, Holder
from agentgate_hooks.store.snapshots import Snapshot

# One file that is renamed, because a full disk has no room for a new one.
_NEEDED, _COMPARED = "needed.json", "compared.json"
_locks: dict[str, int] = {}
"""The descriptor that locks each folder of copies while its check runs in this process. Unlike a process id, a lock
means the same inside and outside a sandbox."""


def start(project: state.State, check_name: str) -> draft.Draft:
    """Return the draft that takes a check's copies."""
    return draft.Draft(project, f"{snapshot_reason(check_name)}, which did not finish", locations.CHECKS)


def snapshot_reason(check_name: str) -> str:
    """Return the reason for a snapshot of what a checker overwrote. The command may hold secrets, so it is left out."""
    return f"before the check {check_name}" if check_name else "before a check"


def publish(copies: draft.Draft, timeout: float, process: int | None) -> str | None:
    """Return the folder of the finished copies, or None if there are none. `process` is None if another ends it."""
    if not any(saved.files for saved in copies.worktrees):
        return None
    held = process is not None
    copies.writer.write(_NEEDED, [json.dumps({"until": time.time() + timeout, "held": held}).encode()])
    folder = copies.commit().folder
    if held:
        _locks[folder] = os.open(folder, state.OPEN_FOLDER)
        with suppress(OSError):  # without locks, a running check's copies are listed too
            fcntl.flock(_locks[folder], fcntl.LOCK_SH)
    return folder


def mark(folder: str | None, *, needed: bool) -> None:
    """Note whether the copies may hold something that is saved nowhere else."""
    old, new = (_COMPARED, _NEEDED) if needed else (_NEEDED, _COMPARED)
    if folder:
        with suppress(OSError):
            os.rename(os.path.join(folder, old), os.path.join(folder, new))


def way_back(project: state.State, folder: str | None) -> list[str]:
    """Return the step that restores the copies, for a check that could not save what changed."""
    with suppress(OSError, MemoryError, messages.Problem):
        if folder and _changed_files(project, Holder(folder)):
            command = messages.command("restore", os.path.basename(folder))
            return [f"Uncommitted files changed. To put them back as they were before the check: {command}"]
    return []


def discard(project: state.State, folder: str | None) -> None:
    """Remove the copies. If they are still needed, first keep those of changed files as a snapshot with the same id."""
    if folder is None:
        return
    holder = Holder(folder)
    with suppress(OSError, MemoryError, messages.Problem):  # then they stay as they are
        if os.path.exists(holder.file(_NEEDED)) and (changed := _changed_files(project, holder)):
            draft.copy(project, changed)
        holder.remove()
    if folder in _locks:
        os.close(_locks.pop(folder))


def abandoned(project: state.State) -> list[Snapshot]:
    """Return the copies of checks that did not finish."""
    found = []
    for holder in snapshots.holders(project, locations.CHECKS):
        check = state.read_json(holder.file(_NEEDED))
        if check and (not _is_locked(holder) if check["held"] else time.time() > check["until"]):
            found.append(holder)
    return list(snapshots.readable(project, found))


def discard_overdue(project: state.State) -> None:
    """Discard the copies of checks that nobody closed. Not before the timeout: a checker can outlive its check."""
    for holder in locations.writable(project).holders(locations.CHECKS):
        if check := state.read_json(holder.file(_NEEDED)) or state.read_json(holder.file(_COMPARED)):
            grace = 0 if check["held"] else DAY  # any process may end such a check, even late
            if time.time() > check["until"] + grace and not _is_locked(holder):
                discard(project, holder.folder)


def _is_locked(holder: Holder) -> bool:
    try:
        descriptor = os.open(holder.folder, state.OPEN_FOLDER)
    except OSError:
        return False
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    finally:
        os.close(descriptor)
    return False


def _changed_files(project: state.State, holder: Holder) -> Snapshot | None:
    """Return the copies of the files that differ now, or None if none does."""
    from agentgate_hooks.store import restore  # few checks get here, and it is slow to import

    snapshot = snapshots.read(project, holder)
    for saved in snapshot.worktrees:
        saved.files = {change.path: change.saved for change in restore.file_differences(saved) if change.saved}
    return snapshot if any(saved.files for saved in snapshot.worktrees) else None

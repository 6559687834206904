"""Keep what only the repository holds: refs, stash entries, commits that no remote has, and staged blobs.

A checkpoint loads this only when those have changed. Each pack holds what the earlier ones lack.
"""

from __future__ import annotations

import os
import time

from agentgate_hooks.git import blobs
from agentgate_hooks.git.command import GitError
from agentgate_hooks.git.quick_history import STASH, QuickHistory
from agentgate_hooks.store.checkpoints.journal import History

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from agentgate_hooks.git.location import Location
    from agentgate_hooks.store.checkpoints.journal import Change
    from agentgate_hooks.store.content import Store

SECONDS = 4
_MAX_PACKS = 200
_REMOTES = "refs/remotes/"
_SETTINGS = ("config", "info/exclude")


def keep_blobs(store: Store, root: str, oids: list[str], room: int) -> int:
    """Copy as many of these blobs as there is room and time for, and return their size. git still has the others."""
    from agentgate_hooks.git.repo import require

    size, began = 0, time.monotonic()
    with require(root, began + SECONDS).batched() as repo:
        for oid, blob in blobs.in_repo(repo, oids).items():
            if size + blob.size <= room and time.monotonic() < began + SECONDS / 4:
                store.add(blob, blobs.format_of(oid))
                size += blob.size
    return size


def keep(store: Store, location: Location, head: str, old: History, room: int) -> History:
    """Return the repository's history as it is now, with what is new in the store. `head` is what HEAD holds."""
    git = QuickHistory(location, SECONDS)
    listed = git.refs()
    new = History(packs=old.packs, size=old.size, complete=old.complete)
    new.refs = {name: oid for name, oid in listed.items() if not name.startswith((_REMOTES, STASH))} | {"HEAD": head}
    new.stashes = git.stashes() if STASH in listed else []
    new.remote_tips = sorted({oid for name, oid in listed.items() if name.startswith(_REMOTES)})
    for name in _SETTINGS:
        if os.path.isfile(path := f"{location.common_dir}/{name}"):
            new.settings[name] = store.add(blobs.in_file(path), "sha1")
    if new.tips() != old.tips() or new.remote_tips != old.remote_tips:
        _pack(store, git, old, new, room)
    return new


def _pack(store: Store, git: QuickHistory, old: History, new: History, room: int) -> None:
    kept_elsewhere = set(new.remote_tips)
    try:
        all_pushed = kept_elsewhere and not git.has_more(new.tips(), kept_elsewhere)
        if not all_pushed and _can_build_on(git, old, new):
            kept_elsewhere |= old.tips()
        else:
            new.packs, new.size, new.complete = [], 0, True
        if new.tips() - kept_elsewhere:  # even with no new commit: a tag may be an object of its own
            oid = store.add_chunks(_limited(git.pack(new.tips(), kept_elsewhere), room - new.size), "sha1")
            new.packs = list(dict.fromkeys([*new.packs, oid]))
            new.size += store.size(oid) or 0
    except (GitError, OverflowError):  # later packs build on these tips all the same, so it is not tried again
        new.complete = False


def _can_build_on(git: QuickHistory, old: History, new: History) -> bool:
    """Return whether the old packs and the remotes still hold all that the old tips reach."""
    if not old.tips() or len(old.packs) >= _MAX_PACKS or not git.has_all(old.tips() | set(old.remote_tips)):
        return False
    moved = set(old.remote_tips) - set(new.remote_tips)
    return not (moved and git.has_more(moved, new.remote_tips))


def _limited(chunks: Iterable[bytes], max_bytes: int) -> Iterator[bytes]:
    for chunk in chunks:
        max_bytes -= len(chunk)
        if max_bytes < 0:
            raise OverflowError
        yield chunk


def compare(old: History, new: History, change: Change) -> None:
    """Note in a change how the refs and the stash differ."""
    pairs = {name: [old.refs.get(name, ""), new.refs.get(name, "")] for name in old.refs.keys() | new.refs.keys()}
    change.refs = {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
    remaining = {oid for oid, _ in new.stashes}
    change.dropped_stashes = [entry for entry in old.stashes if entry[0] not in remaining]
    if change.refs or change.dropped_stashes:
        change.branch, change.packs = old.refs.get("HEAD", ""), old.packs

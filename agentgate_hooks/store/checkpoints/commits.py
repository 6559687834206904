"""Keep what only the repository holds: refs, stash entries, commits that no remote has, and staged blobs.

A checkpoint loads this only when those have changed. Each pack holds what the earlier ones lack.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator

from agentgate_hooks.git import blobs, history, packs, reflog, refs
from agentgate_hooks.git.location import Location
from agentgate_hooks.git.process import GitError
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.store.checkpoints.journal import Change, History
from agentgate_hooks.store.content import Store

_SECONDS = 4
_MAX_PACKS = 200
_STASH = "refs/stash"
_SETTINGS = ("config", "info/exclude")


def open_repo(location: Location, oid: str = "") -> Repo:
    """Return a repository without asking git about it. `oid` is any id in it."""
    assert location.git_dir and location.common_dir
    deadline = time.monotonic() + _SECONDS
    return Repo(location.root, location.git_dir, location.common_dir, blobs.format_of(oid), deadline=deadline)


def keep_blobs(store: Store, location: Location, oids: list[str], room: int) -> int:
    """Copy as many of these blobs as there is room and time for, and return their size. git still has the others."""
    size, stop = 0, time.monotonic() + _SECONDS / 4
    with open_repo(location, oids[0]).batched() as repo:
        for oid, blob in blobs.in_repo(repo, oids).items():
            if size + blob.size <= room and time.monotonic() < stop:
                store.add(blob, blobs.format_of(oid))
                size += blob.size
    return size


def keep(store: Store, location: Location, old: History, room: int, maker: str) -> History:
    """Return the repository's history as it is now, with what is new in the store."""
    repo = open_repo(location)
    listed = refs.listing(repo, *refs.LASTING, _STASH)
    new = History(packs=old.packs, size=old.size, complete=old.complete)
    new.refs = {name: ref.oid for name, ref in listed.items() if not name.startswith((refs.REMOTES, _STASH))}
    new.refs["HEAD"] = refs.current_branch(repo) or repo.resolve("HEAD") or ""
    if _STASH in listed:
        new.stashes = [[entry.oid, entry.message] for entry in reflog.read(repo, _STASH)]
    new.remote_tips = sorted({ref.oid for name, ref in listed.items() if name.startswith(refs.REMOTES)})
    new.makers = {oid: old.makers.get(oid, maker if old.signature else "") for oid in new.tips()}
    for name in _SETTINGS:
        if os.path.isfile(path := os.path.join(repo.common_dir, name)):
            new.settings[name] = store.add(blobs.in_file(path), "sha1")
    if new.tips() != old.tips() or new.remote_tips != old.remote_tips:
        _pack(store, open_repo(location), old, new, room)
    return new


def _pack(store: Store, repo: Repo, old: History, new: History, room: int) -> None:
    kept_elsewhere = set(new.remote_tips)
    try:
        if kept_elsewhere and not packs.has_more(repo, new.tips(), kept_elsewhere):
            new.packs, new.size, new.complete = [], 0, True
        elif _can_build_on(repo, old, new):
            kept_elsewhere |= old.tips()
        else:
            new.packs, new.size, new.complete = [], 0, True
        if new.tips() - kept_elsewhere:  # even with no new commit: a tag may be an object of its own
            oid = store.add_chunks(_limited(packs.pack(repo, new.tips(), kept_elsewhere), room - new.size), "sha1")
            new.packs = list(dict.fromkeys([*new.packs, oid]))
            new.size += store.size(oid) or 0
    except (GitError, OverflowError):  # later packs build on these tips all the same, so it is not tried again
        new.complete = False


def _can_build_on(repo: Repo, old: History, new: History) -> bool:
    """Return whether the old packs and the remotes still hold all that the old tips reach."""
    known = old.tips() | set(old.remote_tips)
    if len(old.packs) >= _MAX_PACKS or len(repo.lookup(known)) < len(known):
        return False
    moved = set(old.remote_tips) - set(new.remote_tips)
    return not moved or not history.reachable(repo, moved, new.remote_tips)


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

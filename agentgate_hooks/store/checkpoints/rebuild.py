"""Bring back a project whose repository is gone, from its latest checkpoint and its remotes."""

from __future__ import annotations

import os

from agentgate_hooks import messages, state
from agentgate_hooks.git import blobs, packs, rebuild, refs, trees
from agentgate_hooks.git.location import Location, locate
from agentgate_hooks.git.repo import Repo, require
from agentgate_hooks.git.trees import Entry
from agentgate_hooks.store import locations
from agentgate_hooks.store.checkpoints import undo
from agentgate_hooks.store.checkpoints.effects import Content, Log
from agentgate_hooks.store.checkpoints.journal import Checkpoint, Journal
from agentgate_hooks.store.content import Store


def find(folder: str) -> Journal | None:
    """Return the checkpoints of a worktree that was at or above a folder, and is one no more."""
    here, root = locate(folder), os.path.realpath(folder)
    parent = locations.user_stores()
    stores = [Store(os.path.join(parent, name)) for name in state.names(parent) if name.isalnum()]
    # Inside another repository, only the folder itself counts: the rest may since have become part of that one.
    while not (here.git_dir and root == here.root):
        project = state.State(Location(root))
        journal = Journal(project, [*stores, *locations.trusted(project)])
        if journal.latest().scanned and not (here.git_dir and os.listdir(root)):
            return journal
        if here.git_dir or root == os.path.dirname(root):
            break
        root = os.path.dirname(root)
    return None


def run(journal: Journal) -> list[str]:
    """Make the repository again and write the files that are missing. Return those that were not kept."""
    root, latest = journal.project.root, journal.latest()
    head = latest.history.refs.get("HEAD", "")
    is_linked = latest.git_dir != latest.common_dir and os.path.isdir(latest.common_dir)
    if is_linked:
        rebuild.link_worktree(root, latest.git_dir, latest.common_dir, f"ref: {head}" if "/" in head else head)
    else:
        _make_repository(journal, latest)
    repo = require(root)
    said = "" if is_linked else rebuild.fetch_all(repo)
    for blob in filter(None, map(journal.blob, latest.history.packs)):
        packs.unpack(repo, blob.chunks())
    whole = not latest.head or packs.is_complete(repo, [latest.head])
    with repo.batched() as repo:
        log = Log(journal, repo, may_unpack=False)
        lost = _write_missing_files(log, latest)
        if whole:
            _restore_refs(repo, latest, shared=is_linked)
            if latest.head:
                rebuild.fill_index(repo, latest.head)
            undo.stage(log, {path: Entry(*it) if it else None for path, it in latest.staged.items()})
            rebuild.refresh_index(repo)
            return lost
    if not is_linked:
        state.remove(repo.git_dir)  # made a moment ago; without it, the next `undo` starts again
    headline = "The files that exist nowhere else are back, but the rest of the repository could not be fetched."
    step = f"When the remote can be reached, run this again: {messages.command('undo')}"
    raise messages.Problem(headline, said.splitlines()[:5], step, messages.UNCHECKED)


def _make_repository(journal: Journal, latest: Checkpoint) -> None:
    root = journal.project.root
    rebuild.init(root, blobs.format_of(latest.head))
    for name, oid in latest.history.settings.items():
        if blob := journal.blob(oid):
            state.write(os.path.join(root, ".git", name), blob.chunks())


def _restore_refs(repo: Repo, latest: Checkpoint, *, shared: bool) -> None:
    """Set the refs that are missing. With `shared`, the repository outlived this worktree, and only HEAD matters."""
    head, existing = latest.history.refs.get("HEAD", ""), refs.listing(repo)
    for name, oid in latest.history.refs.items():
        wanted = name != "HEAD" and name not in existing and (name == head or not shared)
        if wanted and (oid == latest.head or repo.resolve(oid)):
            refs.update(repo, name, oid, "agentgate undo")
    if "/" in head:
        refs.point_head_at(repo, head)
    elif head:
        refs.update(repo, "HEAD", head, "agentgate undo")
    for oid, message in reversed(latest.history.stashes):
        if not shared and repo.resolve(oid):
            rebuild.add_stash_entry(repo, oid, message)


def _write_missing_files(log: Log, latest: Checkpoint) -> list[str]:
    committed = rebuild.surviving_files(log.repo, latest.head) if latest.head else ()
    wanted = {path: Content(entry) for path, entry in committed if entry.mode != trees.SUBMODULE}
    lost = []
    for path, file in latest.files.items():
        wanted.pop(path, None)
        if file.version and log.journal.path(file.oid):
            wanted[path] = Content(Entry(*file.version[:2]), file.version[2])
        elif file.version:
            lost.append(path)
    missing = {path for path in [*wanted, *lost] if not os.path.lexists(os.path.join(log.repo.root, path))}
    undo.write_files(log, {path: wanted[path] for path in missing & wanted.keys()}, latest.permissions)
    return [path for path in lost if path in missing]

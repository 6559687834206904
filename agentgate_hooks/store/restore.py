"""Put a snapshot back, after taking one of whatever that overwrites."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from agentgate_hooks import messages, state
from agentgate_hooks.git import blobs, disk, history, packs, refs, trees, worktrees
from agentgate_hooks.git.index import Index
from agentgate_hooks.git.location import locate
from agentgate_hooks.git.repo import Repo, require
from agentgate_hooks.git.trees import Entry
from agentgate_hooks.store import draft, snapshots
from agentgate_hooks.store.snapshots import SavedWorktree, Snapshot


class Difference(NamedTuple):
    """A path that restoring would change. The two entries are equal if only its permissions differ."""

    path: str
    saved: Entry | None
    current: Entry | None


class Restored(NamedTuple):
    paths: list[str]
    others: list[str]
    """What came back besides files, in words."""
    undo: str | None
    """The snapshot of what was overwritten."""


class _Plan(NamedTuple):
    saved: SavedWorktree
    repo: Repo | None
    files: list[Difference]
    staged: list[Difference]


def restore(project: state.State, snapshot: Snapshot) -> Restored:
    for saved in snapshot.worktrees:  # first, so that a snapshot which cannot be restored changes nothing
        for path, entry in saved.contents():
            snapshot.verify(path, entry)
        _wanted_files(saved)
    others = [line for saved in snapshot.worktrees for line in _restore_history(project, snapshot, saved)]
    plans = [_plan(saved) for saved in snapshot.worktrees]
    paths = [label(project, plan.saved, change.path) for plan in plans for change in plan.files + plan.staged]
    if not paths:
        return Restored([], others, None)
    undo = _keep_overwritten(project, snapshot, plans)
    for plan in plans:
        _restore_files(snapshot, plan.saved, plan.files)
        if plan.repo and plan.staged:
            _restore_staged(plan.repo, snapshot, plan.staged)
    return Restored(list(dict.fromkeys(paths)), others, undo)


def label(project: state.State, saved: SavedWorktree, path: str) -> str:
    """Return a saved path as seen from the project's root."""
    return os.path.relpath(os.path.join(saved.root, path), project.root)


def file_differences(saved: SavedWorktree) -> list[Difference]:
    """Return every file that restoring would change, including those that are only in the way."""
    files, found = disk.Disk(saved.root), []
    for path, entry in sorted(_wanted_files(saved).items()):
        current, same_permissions = None, True
        if status := files.status(path):
            current = Entry(disk.mode(status), files.oid(path, status, blobs.format_of(entry.oid if entry else "")))
            same_permissions = saved.permissions.get(path) in (None, draft.permissions(status))
        if entry != current or not (same_permissions or (entry and entry.mode == trees.LINK)):
            found.append(Difference(path, entry, current))
    return found


def staged_differences(saved: SavedWorktree) -> list[Difference]:
    """Return every entry of the index that restoring would change."""
    repo = _checkout(saved) if saved.staged else None
    if repo is None:
        return []
    index = Index.of(repo, strict=False).entries()
    return [
        Difference(path, entry, index.get(path)) for path, entry in saved.staged.items() if entry != index.get(path)
    ]


def missing_refs(saved: SavedWorktree) -> list[str]:
    """Describe the refs and stash entries that are not as they were."""
    repo = _repository(saved)
    stashed = refs.stash_entries(repo) if repo else []
    moved = [f"{_short(name)} at {oid[:12]}" for name, oid in saved.refs if not repo or repo.resolve(name) != oid]
    return moved + [f"stash entry: {message}" for oid, message in saved.stashes if oid not in stashed]


def _wanted_files(saved: SavedWorktree) -> dict[str, Entry | None]:
    """Return the saved files, and None for each file that is in their way. Raises Problem if a repository is."""
    files, wanted = disk.Disk(saved.root), dict(saved.files)
    present = [path for path, entry in saved.files.items() if entry]
    in_the_way = [folder for folder in disk.parents(present) if files.status(folder)]
    for path in filter(files.is_folder, present):
        inside = list(files.walk(f"{path}/"))
        if os.path.exists(f"{files.root}{path}/.git") or any(name.endswith("/") for name in inside):
            raise messages.Problem(f"A repository stands where {path} was.", (), "Move it away, then try again.")
        in_the_way += inside
    return {**dict.fromkeys(in_the_way), **wanted}


def _plan(saved: SavedWorktree) -> _Plan:
    return _Plan(saved, _checkout(saved), file_differences(saved), staged_differences(saved))


def _keep_overwritten(project: state.State, snapshot: Snapshot, plans: list[_Plan]) -> str:
    with draft.Draft(project, f"before restoring {snapshot.id}") as undo:
        for plan in plans:
            worktree = undo.worktree(plan.repo) if plan.repo else undo.folder(plan.saved.root)
            worktree.keep_files(change.path for change in plan.files)
            if plan.staged:
                worktree.keep_staged({change.path: change.current for change in plan.staged})
        return undo.finish().id


def _restore_files(snapshot: Snapshot, saved: SavedWorktree, changes: list[Difference]) -> None:
    for folder in {os.path.dirname(change.path) for change in changes}:
        state.remove_drafts(os.path.join(saved.root, folder))
    for change in changes:
        if change.saved is None:
            state.remove(os.path.join(saved.root, change.path))
    entries = {change.path: change.saved for change in changes if change.saved}
    with folders_for(saved.root, entries, saved.permissions):
        for path, entry in entries.items():
            write_file(os.path.join(saved.root, path), entry, snapshot.blob(path, entry), saved.permissions.get(path))


@contextmanager
def folders_for(root: str, paths: Collection[str], permissions: dict[str, int]) -> Iterator[None]:
    """Create the missing folders that lead to these files, for a block that writes them."""
    folders = sorted(disk.parents(paths)) if paths else []
    created = [folder for folder in folders if _create_folder(root, folder, permissions)]
    yield
    for folder in reversed(created):  # last, because a folder may have been read-only
        if folder in permissions:
            os.chmod(os.path.join(root, folder), permissions[folder])


def _create_folder(root: str, folder: str, permissions: dict[str, int]) -> bool:
    """Create a missing folder, no more open to others than it was. Return False if it exists."""
    path = os.path.join(root, folder)
    if os.path.isdir(path):
        return False
    os.makedirs(path, permissions.get(folder, 0o777) | 0o700)
    return True


def write_file(target: str, entry: Entry, blob: blobs.Blob, permissions: int | None) -> None:
    if entry.mode == trees.LINK or os.path.isdir(target):
        state.remove(target)
    if entry.mode == trees.LINK:
        os.symlink(os.fsdecode(blob.read()), target)
    elif permissions is None:
        state.write(target, blob.chunks(), likely_permissions(target, entry))
    else:
        state.write(target, blob.chunks())
        os.chmod(target, permissions)
    if target.endswith("/.git/HEAD"):  # git takes a folder for a repository only with these, even if they are empty
        for name in ("objects", "refs"):
            os.makedirs(os.path.join(os.path.dirname(target), name), exist_ok=True)


def likely_permissions(target: str, entry: Entry) -> int:
    """Return the permissions, before the umask, for content that came from git. A private file stays private."""
    permissions = os.stat(target).st_mode & 0o666 if os.path.isfile(target) else 0o666
    if entry.mode == trees.EXECUTABLE:
        permissions |= (permissions & 0o444) >> 2
    return permissions


def _restore_staged(repo: Repo, snapshot: Snapshot, changes: list[Difference]) -> None:
    blobs.add_files(repo, [snapshot.holder.path(change.saved.oid) for change in changes if change.saved])
    Index.of(repo, strict=False).set_entries({change.path: change.saved for change in changes})


def _checkout(saved: SavedWorktree) -> Repo | None:
    """Return the worktree, if it still is one."""
    found = locate(saved.root)
    return require(saved.root) if saved.common_dir and found.git_dir and found.root == saved.root else None


def _repository(saved: SavedWorktree) -> Repo | None:
    """Return the repository for its objects and refs, which outlive a removed worktree."""
    if not saved.common_dir or not os.path.isdir(saved.common_dir):
        return None
    object_format = blobs.format_of(saved.commit or "")
    return _checkout(saved) or Repo(saved.common_dir, saved.common_dir, saved.common_dir, object_format)


def _short(ref: str) -> str:
    return ref.removeprefix(refs.HEADS)


def _restore_history(project: state.State, snapshot: Snapshot, saved: SavedWorktree) -> Iterator[str]:
    """Bring back commits, refs, stash entries and a removed worktree, and describe each."""
    repo = _repository(saved)
    if repo is None:
        if saved.pack:
            step = "Clone it to that folder again, then try again."
            raise messages.Problem("The repository that these commits came from is gone.", [saved.root], step)
        return
    if saved.pack:
        _unpack(project, snapshot, saved, repo)
    removed = saved.commit is not None and _checkout(saved) is None
    for name, oid in saved.refs:
        if not (removed and name == "HEAD"):
            yield from _restore_ref(repo, name, oid, snapshot.id)
    stashed = refs.stash_entries(repo)
    for oid, message in reversed(saved.stashes):
        if oid not in stashed:
            refs.update(repo, "refs/stash", oid, message)
            yield f"stash entry: {message}"
    if removed:
        _create_folder(saved.root, "", saved.permissions)
        yield _restore_worktree(repo, saved)


def _unpack(project: state.State, snapshot: Snapshot, saved: SavedWorktree, repo: Repo) -> None:
    tips = [oid for _, oid in saved.refs] + [oid for oid, _ in saved.stashes]
    # What this pack builds on may since have left the repository, and then another snapshot holds it.
    paths = [
        other.holder.file(worktree.pack)
        for other in [snapshot, *snapshots.every(project)]
        for worktree in other.worktrees
        if worktree.pack and worktree.common_dir == saved.common_dir
    ]
    for path in filter(os.path.isfile, dict.fromkeys(paths)):
        packs.unpack(repo, blobs.in_file(path).chunks())
        if packs.is_complete(repo, tips):
            return
    headline = f"Snapshot {snapshot.id} needs commits that the repository no longer has."
    raise messages.Problem(headline, code=messages.UNCHECKED)


def _restore_ref(repo: Repo, name: str, oid: str, snapshot_id: str) -> Iterator[str]:
    """Put a ref back if that takes nothing from it. Otherwise give the commits a branch of their own."""
    current, reason = repo.resolve(name), f"agentgate restore {snapshot_id}"
    if current == oid:
        return
    if current is None or _fast_forward(repo, name, current, oid):
        refs.update(repo, name, oid, reason)
        yield f"{_short(name)} at {oid[:12]}"
        return
    branch = f"restored/{snapshot_id}/{_short(name).removeprefix('refs/')}".replace("/HEAD", "/detached")
    if repo.resolve(refs.HEADS + branch) is None:
        refs.update(repo, refs.HEADS + branch, f"{oid}^{{commit}}", reason)
        yield f"the commits of {_short(name)} as the branch {branch}"


def _fast_forward(repo: Repo, name: str, current: str, oid: str) -> bool:
    """Return whether a branch can move forward to a commit. If it is checked out, move it with its files."""
    if not name.startswith(refs.HEADS) or not history.is_ancestor(repo, current, oid):
        return False
    root = refs.checked_out_in(repo, name)
    return root is None or (os.path.isdir(root) and worktrees.fast_forward(require(root), oid))


def _restore_worktree(repo: Repo, saved: SavedWorktree) -> str:
    assert saved.commit
    if saved.git_dir == saved.common_dir:
        worktrees.refill_submodule(repo, saved.root)
        return f"the submodule {saved.root}"
    branch = saved.head or ""
    if branch.startswith(refs.HEADS) and repo.resolve(branch) == saved.commit and not refs.checked_out_in(repo, branch):
        worktrees.add(repo, saved.root, _short(branch))
    else:
        worktrees.add_detached(repo, saved.root, saved.commit)
    return f"the worktree {saved.root}"

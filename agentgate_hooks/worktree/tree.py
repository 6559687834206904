"""Tree ids: the tree that `git add -A` would commit, less the evidence files. The user's object store is only read."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from agentgate_hooks import policy, state
from agentgate_hooks.git import conversion, disk, index, tree_builder, trees
from agentgate_hooks.git.background import in_background
from agentgate_hooks.git.location import Location
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.status import StatusScan
from agentgate_hooks.git.trees import Entry
from agentgate_hooks.messages import Problem
from agentgate_hooks.worktree.scan import OverLimit, Scan, Scanner, check_limit

_DAY = 24 * 3600
LARGE = 2 * 2**20


class WorkingTree(NamedTuple):
    repo: Repo
    """Reads the tree and its blobs."""
    tree_id: str
    since: Mapping[str, list[trees.Changed]] = {}
    """How it differs from a commit outside the evidence files, where that was found on the way."""
    evidence: Mapping[str, Entry] = {}
    """The evidence files that are as HEAD has them. The tree leaves them out."""


def private(repo: Repo, project: state.State) -> Repo:
    """The repository, with whatever git writes going to a store in the state folder."""
    store = project.writable().shared("objects")
    if repo.variables.get("GIT_OBJECT_DIRECTORY") != store:
        _prune_daily(state.make_folder(store))
    return repo.writing_to(store)


def _prune_daily(store: str) -> None:
    state.prune(os.path.join(store, "info"), _DAY)
    if not os.path.exists(mark := os.path.join(store, "info", "pruned")):
        state.write(mark, b"")
        for name in state.names(store):
            state.prune(os.path.join(store, name))


@contextmanager
def scratch_folder(project: state.State) -> Iterator[str]:
    state.prune(project.writable().local("scratch"), _DAY)
    folder = state.make_folder(project.writable().local("scratch", os.urandom(8).hex()))
    try:
        yield folder
    finally:
        state.remove(folder)


@contextmanager
def batched(place: Repo | Location, project: state.State) -> Iterator[Repo | Location]:
    """Give the project, ready for a scan and its tree id with as few gits as possible."""
    if isinstance(place, Repo):
        with private(place, project).batched() as repo:
            yield repo
    else:
        yield place


def fingerprint(place: Repo | Location, project: state.State) -> str:
    """The tree id that a check would have if it began now."""
    with scratch_folder(project) as scratch, batched(place, project) as place:
        scanned = Scanner(project, scratch).scan(place)
        check_limit(scanned)
        return identify(scanned, project, scratch)[0]


def is_checked_out(repo: Repo, project: state.State, tree: str) -> bool:
    """Return whether the working tree holds exactly this tree, inside its submodules too."""
    with scratch_folder(project) as scratch, batched(repo, project) as place:
        scanned = Scanner(project, scratch).scan(place)
        try:
            check_limit(scanned)
        except OverLimit:
            return False
        return identify(scanned, project, scratch) == (tree, [])


def start_scan(repo: Repo) -> StatusScan:
    """Start git on what `working_tree` needs."""
    return StatusScan(index.Index.of(repo)).start()


def working_tree(
    repo: Repo, project: state.State, *, unlimited: bool = False, status_scan: StatusScan | None = None
) -> WorkingTree:
    """The working tree as a tree whose blobs can be read. Raises survey.OverLimit, unless `unlimited`."""
    status_scan = status_scan or start_scan(repo)
    status_scan.index = status_scan.index._replace(repo=repo)  # the caller's may be batched
    reader, head_tree = private(repo, project), status_scan.head.tree
    committed = _edited(repo, project, head_tree, {})  # while git scans
    with scratch_folder(project) as scratch:
        scanned = Scanner(project, scratch).of_status(status_scan)
        if not unlimited:
            check_limit(scanned)
        if scanned.head_tree != head_tree:
            committed = _edited(repo, project, scanned.head_tree, {})
        edited, changes = committed, {}
        if paths := [*scanned.staged, *scanned.maybe_modified, *scanned.untracked, *scanned.nested]:
            stored = in_background(tree_builder.folders_above, reader, committed.oid, [*paths, f"{policy.EVIDENCE}/"])
            changes = _changes(scanned, project, scratch, blobs=True)
            edited = _edited(repo, project, committed.oid, changes, stored())
    since = {scanned.head: edited.changed} if scanned.head and edited.changed is not None else {}
    evidence = {path: entry for path, entry in committed.left_out.items() if path not in changes}
    return WorkingTree(reader, edited.oid, since, evidence)


def staged_tree(repo: Repo, project: state.State, index_file: str | None = None) -> str:
    """The tree id of what an index (by default the worktree's own) would commit."""
    head = repo.resolve("HEAD^{tree}")
    if (staged := index.Index.of(repo, index_file).staged(head)) is None:
        raise Problem("The index holds unresolved conflicts.", (), "Resolve them and `git add` the files.")
    return _edited(repo, project, head, {change.path: change.new for change in staged}).oid


def tree_id(repo: Repo, project: state.State, treeish: str) -> str:
    """The tree id of a commit or tree."""
    return _edited(repo, project, treeish, {}).oid


def with_files_on_disk(repo: Repo, project: state.State, tree: str, paths: Sequence[str]) -> str:
    """Return the id of a tree in which these paths are as the working tree now has them."""
    files, reader = disk.Disk(repo.root), private(repo, project)
    known = trees.files(reader, tree, *paths)
    with scratch_folder(project) as scratch:
        present = {path: known.get(path) for path in paths if files.status(path)}
        added = index.as_added(reader, os.path.join(scratch, "added"), present, store=True)
    return _edited(repo, project, tree, {**dict.fromkeys(paths), **added}).oid


def with_entries(repo: Repo, project: state.State, tree: str, entries: Mapping[str, Entry | str | None]) -> str:
    """Return the id of a tree with these entries set, or removed for None. A text is stored as a plain file."""
    changes: dict[str, Entry | None] = {}
    for path, entry in entries.items():
        if isinstance(entry, str):
            entry = Entry(trees.FILE, trees.store_blob(private(repo, project), entry.encode(errors="surrogateescape")))
        changes[path] = entry
    return _edited(repo, project, tree, changes).oid


def _edited(
    repo: Repo,
    project: state.State,
    tree: str | None,
    changes: dict[str, Entry | None],
    stored: dict[str, bytes] | None = None,
) -> tree_builder.Edited:
    reader = private(repo, project)
    edited = tree_builder.edit(reader, tree, changes, (policy.EVIDENCE, policy.is_evidence), stored)
    edited.store(project.writable().shared("objects"))
    return edited


def identify(scanned: Scan, project: state.State, scratch: str, *, blobs: bool = False) -> tuple[str, list[str]]:
    """A survey's tree id, and the nested repositories whose files that id does not stand for."""
    changes = _changes(scanned, project, scratch, blobs)
    dirty = [path for path, inner in scanned.nested.items() if _is_dirty(inner, project, scratch)]
    if scanned.frozen:
        return _edited(scanned.frozen.repo, project, scanned.head_tree, changes).oid, dirty
    return tree_builder.edit(None, None, changes).oid, dirty


def _is_dirty(scanned: Scan, project: state.State, scratch: str) -> bool:
    if scanned.frozen is None or scanned.head_tree is None:
        return bool(scanned.untracked or scanned.staged or scanned.nested)
    if any(_is_dirty(inner, project, scratch) for inner in scanned.nested.values()):
        return True
    changes = _changes(scanned, project, scratch, blobs=False)
    return bool(changes) and tree_builder.edit(scanned.frozen.repo, scanned.head_tree, changes).oid != scanned.head_tree


def _changes(scanned: Scan, project: state.State, scratch: str, blobs: bool) -> dict[str, Entry | None]:
    """What `git add -A` would make differ from HEAD."""
    look = disk.Disk(scanned.root)
    candidates = {**dict.fromkeys(scanned.untracked), **scanned.maybe_modified}
    present = {path: status for path in candidates if (status := look.status(path))}
    # git's SHA-1 looks for collisions as it goes, which makes it many times slower than hashlib's.
    large = {path: status for path, status in present.items() if status.st_size >= LARGE and not blobs}
    raw = conversion.unconverted(scanned.frozen, large) if scanned.frozen else present
    added = {
        path: Entry(disk.mode(present[path]), look.oid(path, present[path], object_format(scanned))) for path in raw
    }
    if scanned.frozen:
        repo = private(scanned.frozen.repo, project) if blobs else scanned.frozen.repo
        entries = {path: candidates[path] for path in present if path not in added}
        added.update(index.as_added(repo, os.path.join(scratch, "added"), entries, store=blobs))
    changes = {**scanned.staged, **dict.fromkeys(scanned.maybe_modified), **added}
    for path, inner in scanned.nested.items():
        entry = scanned.maybe_modified.get(path)
        if inner.head and len(inner.head) == len(trees.empty_tree(object_format(scanned))):
            changes[path] = Entry(trees.SUBMODULE, inner.head)
        elif entry and entry.mode == trees.SUBMODULE:  # not checked out
            changes[path] = entry
    return changes


def object_format(scanned: Scan) -> str:
    return scanned.frozen.repo.object_format if scanned.frozen else "sha1"

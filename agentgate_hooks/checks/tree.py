"""Tree ids: the tree that `git add -A` would commit, less the evidence files. The user's object store is only read."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from agentgate_hooks import policy, state
from agentgate_hooks.checks.survey import Survey, Surveyor, check_limit
from agentgate_hooks.git import conversion, disk, editing, index, trees
from agentgate_hooks.git.beside import beside
from agentgate_hooks.git.glance import Glance
from agentgate_hooks.git.location import Location
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Entry
from agentgate_hooks.messages import Problem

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
    store = state.make_folder(project.shared("objects"))
    _prune_daily(store)
    return repo.writing_to(store)


def _prune_daily(store: str) -> None:
    state.prune(os.path.join(store, "info"), _DAY)
    if not os.path.exists(mark := os.path.join(store, "info", "pruned")):
        state.write(mark, b"")
        for name in state.names(store):
            state.prune(os.path.join(store, name))


@contextmanager
def scratch_folder(project: state.State) -> Iterator[str]:
    state.prune(project.local("scratch"), _DAY)
    folder = state.make_folder(project.local("scratch", os.urandom(8).hex()))
    try:
        yield folder
    finally:
        state.remove(folder)


def fingerprint(place: Repo | Location, project: state.State) -> str:
    """The tree id that a check would have if it began now."""
    with scratch_folder(project) as scratch:
        survey = Surveyor(project, scratch).survey(place)
        check_limit(survey)
        return identify(survey, project, scratch)[0]


def working_tree(
    repo: Repo, project: state.State, *, unlimited: bool = False, glance: Glance | None = None
) -> WorkingTree:
    """The working tree as a tree whose blobs can be read. Raises survey.OverLimit, unless `unlimited`."""
    glance = glance or Glance(repo)
    reader, head_tree = private(repo, project), glance.head[1]
    committed = _edited(repo, project, head_tree, {})  # while git scans
    with scratch_folder(project) as scratch:
        survey = Surveyor(project, scratch).of_glance(glance)
        if not unlimited:
            check_limit(survey)
        if survey.head_tree != head_tree:
            committed = _edited(repo, project, survey.head_tree, {})
        edited, changes = committed, {}
        if paths := [*survey.staged, *survey.unsure, *survey.untracked, *survey.nested]:
            stored = beside(editing.folders_above, reader, committed.oid, [*paths, f"{policy.EVIDENCE}/"])
            changes = _changes(survey, project, scratch, blobs=True)
            edited = _edited(repo, project, committed.oid, changes, stored())
    since = {survey.head: edited.changed} if survey.head and edited.changed is not None else {}
    evidence = {path: entry for path, entry in committed.left_out.items() if path not in changes}
    return WorkingTree(reader, edited.oid, since, evidence)


def staged_tree(repo: Repo, project: state.State, index_file: str | None = None) -> str:
    """The tree id of what an index (by default the worktree's own) would commit."""
    frozen, head = index.FrozenIndex(repo, index_file or repo.index_file, None), repo.resolve("HEAD^{tree}")
    listing = frozen.start_staged(head, "--ita-invisible-in-index").output()
    if b" U\0" in listing and frozen.start("ls-files", "--unmerged").output():
        raise Problem("The index holds unresolved conflicts.", (), "Resolve them and `git add` the files.")
    return _edited(repo, project, head, {change.path: change.new for change in trees.parse_changes(listing)}).oid


def tree_id(repo: Repo, project: state.State, treeish: str) -> str:
    """The tree id of a commit or tree."""
    return _edited(repo, project, treeish, {}).oid


def _edited(
    repo: Repo,
    project: state.State,
    tree: str | None,
    changes: dict[str, Entry | None],
    stored: dict[str, bytes] | None = None,
) -> editing.Edited:
    reader = private(repo, project)
    edited = editing.edit(reader, tree, changes, (policy.EVIDENCE, policy.is_evidence), stored)
    edited.store(project.shared("objects"))
    return edited


def identify(survey: Survey, project: state.State, scratch: str) -> tuple[str, list[str]]:
    """A survey's tree id, and the nested repositories whose files that id does not stand for."""
    changes = _changes(survey, project, scratch, blobs=False)
    dirty = [path for path, inner in survey.nested.items() if _is_dirty(inner, project, scratch)]
    if survey.frozen:
        return _edited(survey.frozen.repo, project, survey.head_tree, changes).oid, dirty
    return editing.edit(None, None, changes).oid, dirty


def _is_dirty(survey: Survey, project: state.State, scratch: str) -> bool:
    if survey.frozen is None or survey.head_tree is None:
        return bool(survey.untracked or survey.staged or survey.nested)
    if any(_is_dirty(inner, project, scratch) for inner in survey.nested.values()):
        return True
    changes = _changes(survey, project, scratch, blobs=False)
    return bool(changes) and editing.edit(survey.frozen.repo, survey.head_tree, changes).oid != survey.head_tree


def _changes(survey: Survey, project: state.State, scratch: str, blobs: bool) -> dict[str, Entry | None]:
    """What `git add -A` would make differ from HEAD."""
    look = disk.Disk(survey.root)
    candidates = {**dict.fromkeys(survey.untracked), **survey.unsure}
    present = {path: status for path in candidates if (status := look.status(path))}
    # git's SHA-1 looks for collisions as it goes, which makes it many times slower than hashlib's.
    large = {path: status for path, status in present.items() if status.st_size >= LARGE and not blobs}
    raw = conversion.unconverted(survey.frozen, large) if survey.frozen else present
    added = {
        path: Entry(disk.mode(present[path]), look.oid(path, present[path], object_format(survey))) for path in raw
    }
    if survey.frozen:
        repo = private(survey.frozen.repo, project) if blobs else survey.frozen.repo
        entries = {path: candidates[path] for path in present if path not in added}
        added.update(index.as_added(repo, os.path.join(scratch, "added"), entries, store=blobs))
    changes = {**survey.staged, **dict.fromkeys(survey.unsure), **added}
    for path, inner in survey.nested.items():
        entry = survey.unsure.get(path)
        if inner.head and len(inner.head) == len(trees.empty_tree(object_format(survey))):
            changes[path] = Entry(trees.SUBMODULE, inner.head)
        elif entry and entry.mode == trees.SUBMODULE:  # not checked out
            changes[path] = entry
    return changes


def object_format(survey: Survey) -> str:
    return survey.frozen.repo.object_format if survey.frozen else "sha1"

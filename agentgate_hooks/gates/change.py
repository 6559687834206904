"""The change that a scope names: its tree, its commits, and how it differs from the base."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from agentgate_hooks import policy, state
from agentgate_hooks.approvals import evidence
from agentgate_hooks.gates.values import NOTHING, Scope
from agentgate_hooks.git import history, trees
from agentgate_hooks.git.background import in_background
from agentgate_hooks.git.base import Base, find_base
from agentgate_hooks.git.history import Commit
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.status import StatusScan
from agentgate_hooks.git.trees import Changed
from agentgate_hooks.messages import FAIL, Problem
from agentgate_hooks.worktree import tree
from agentgate_hooks.worktree.scan import OverLimit
from agentgate_hooks.worktree.tree import WorkingTree


class Change(NamedTuple):
    repo: Repo
    """It can read every blob of the tree, committed or not."""
    base: Base | None
    start: str
    """The merge base, or the empty tree."""
    parents: Sequence[str]
    tree_id: str
    files: Sequence[Changed]
    """Since the merge base, without evidence files."""
    uncovered: Sequence[Changed]
    """What merging would change on the base, though `files` does not show it."""
    commits: Sequence[Commit]
    folder: evidence.Folder
    uncommitted: Mapping[str, str]
    """The files that are in no commit yet, each with the author that it will have."""


def base_of(repo: Repo, scope: Scope) -> Base | None:
    return None if scope.base == NOTHING else find_base(repo, scope.base)


def begin(
    repo: Repo, project: state.State, scope: Scope, needs_scan: bool, scan: StatusScan | None
) -> tuple[Base | None, Callable[[], Change]]:
    """Return the base, and a function that waits for the change, which is read in the background meanwhile.

    Without `needs_scan`, HEAD stands in for the working tree, except for the evidence folder.
    """
    head = _commit(repo, scope.head) if scope.head else None
    work = in_background(_work, repo, project, scope, head if head or needs_scan else "HEAD", scan)
    parents = in_background(lambda: [head] if head else [*history.pending_parents(repo), *scope.merging])
    base = base_of(repo, scope)
    return base, in_background(_change, repo, scope, base, parents(), work)


def tree_of(repo: Repo, project: state.State, scope: Scope) -> str:
    """Return the id of the tree that a scope names, with its files stored."""
    return _work(repo, project, scope, _commit(repo, scope.head) if scope.head else None, None).tree_id


def _commit(repo: Repo, revision: str) -> str:
    if commit := repo.commit(revision):
        return commit
    raise Problem(f"{revision} is not a commit here.", (), "Fetch it, or name another with --head.")


def _work(repo: Repo, project: state.State, scope: Scope, head: str | None, scan: StatusScan | None) -> WorkingTree:
    if head:
        return WorkingTree(tree.private(repo, project), tree.tree_id(repo, project, head))
    if scope.index_file:
        return WorkingTree(tree.private(repo, project), tree.staged_tree(repo, project, scope.index_file))
    try:
        return tree.working_tree(repo, project, status_scan=scan)
    except OverLimit as limit:
        if any(check.over_limit == "run" for check in policy.load(project).checks.values()):
            return tree.working_tree(repo, project, unlimited=True)
        step = f"{limit.next_step}\nOr leave untracked files out of it, with --staged or --head HEAD."
        raise Problem(limit.headline, limit.facts, step, FAIL) from None


def _change(
    repo: Repo, scope: Scope, base: Base | None, parents: Sequence[str], work: Callable[[], WorkingTree]
) -> Change:
    starts = history.merge_bases(repo, base.commit, parents) if base else []
    if base and parents and not starts and history.is_shallow(repo):
        step = "Fetch the rest: git fetch --unshallow"
        raise Problem(f"This clone is too shallow to tell where the work parts from {base.ref}.", (), step)
    commits = in_background(history.commits, repo, parents, [base.commit] if base else [])
    start = starts[0] if starts else trees.empty_tree(repo.object_format)
    moved = _outside_evidence(trees.differences(repo, start, base.commit)) if base and start != base.commit else []
    stored = _stored(repo, scope, parents)
    # Read the history now, while git is still scanning the working tree.
    committed = trees.differences(repo, start, parents[0]) if parents else []
    private, tree_id, since, unchanged = work()
    before = [] if scope.head else parents or [start]
    unlike = [since[oid] if oid in since else trees.differences(private, oid, tree_id) for oid in before]
    files = _outside_evidence(trees.chained(committed, unlike[0] if unlike else []))
    brought = {file.path for file in committed}  # reading them from disk is faster than asking git
    folder = stored or evidence.on_disk(repo, known={path: unchanged[path] for path in unchanged.keys() - brought})
    landing: Sequence[Changed] = ()
    if base and moved and scope.replaces:
        landing = trees.differences(private, base.commit, tree_id)
    # With one merge base, only a rename can carry an edit to another path, and a rename begins as a removal.
    elif base and starts and (starts[1:] or (moved and any(not file.new for file in (*moved, *files)))):
        landing = history.trial_merge(private, base.commit, tree_id, parents)
    uncovered = _uncovered(_outside_evidence(landing), files, exact=scope.replaces or len(starts) > 1)
    pending = {file.path for file in files}.intersection(*({file.path for file in found} for found in unlike))
    author = history.next_author(repo) if pending and not scope.head else ""
    uncommitted = dict.fromkeys(pending, author) if author else {}
    return Change(private, base, start, parents, tree_id, files, uncovered, commits(), folder, uncommitted)


def _stored(repo: Repo, scope: Scope, parents: Sequence[str]) -> evidence.Folder | None:
    """Return the evidence folder of the scope's commit or index, or None if the scope is the working tree."""
    if scope.head:
        stored = evidence.in_tree(repo, parents[0])
    elif scope.index_file:
        stored = evidence.in_index(repo, scope.index_file)
    else:
        return None
    if not scope.answers_on_disk:
        return stored
    at_hand = evidence.on_disk(repo)
    return at_hand._replace(entries={**stored.entries, **at_hand.entries})


def _outside_evidence(files: Sequence[Changed]) -> list[Changed]:
    return [file for file in files if not policy.is_evidence(file.path)]


def _uncovered(landing: Sequence[Changed], files: Sequence[Changed], exact: bool) -> list[Changed]:
    """Return the files that a merge would change on the base although the change does not list them.

    With `exact`, also those that would land with other content than the change has.
    """
    shown = {file.path: file for file in files}
    return [file for file in landing if file.path not in shown or (exact and shown[file.path] != file)]

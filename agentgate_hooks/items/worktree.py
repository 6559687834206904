"""An item's own worktree and branch. No other ref, and no other working tree, is ever written."""

from __future__ import annotations

import hashlib
import os
import posixpath
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from agentgate_hooks import policy, state
from agentgate_hooks.git import commits, history, refs, worktrees
from agentgate_hooks.git import repo as git
from agentgate_hooks.git.location import locate
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.items.model import Item
from agentgate_hooks.messages import FAIL, Problem
from agentgate_hooks.worktree import tree
from agentgate_hooks.worktree.build_output import output_folder


def path_for(repo: Repo, item: Item) -> str:
    """Return a path in the user's data folder. A cache may be cleared, and agents may not write in .git."""
    data = os.environ.get("XDG_DATA_HOME", "")
    folder = os.path.join(data if os.path.isabs(data) else os.path.expanduser("~/.local/share"), "agentgate", "items")
    # The home folder may itself be a repository.
    state.write(os.path.join(folder, ".gitignore"), b"*\n")
    project = os.path.basename(repo.common_dir.removesuffix("/.git")).lstrip(".")
    mark = hashlib.sha256(os.fsencode(repo.common_dir)).hexdigest()[:8]
    return os.path.join(os.path.realpath(folder), f"{project}-{mark}", item.name)


def tip(repo: Repo, item: Item) -> str | None:
    return refs.tip(repo, item.ref)


def require_new_branch(repo: Repo, item: Item) -> None:
    for name in (item.branch, posixpath.dirname(item.branch)):  # git cannot have both `a` and `a/1`
        if refs.tip(repo, refs.HEADS + name):
            step = f"Rename it: git branch -m {name} NAME"
            raise Problem(f"Your branch {name} is in the way of this item's own.", (), step, FAIL)


def open_for(repo: Repo, item: Item, start: str, unfinished: str) -> Repo:
    """Return the item's worktree, made or repaired as needed. The file `unfinished` marks one that is half made."""
    if os.path.exists(unfinished) or not os.path.lexists(item.worktree):
        state.write(unfinished, b"")
        _remove(repo, item.worktree)
        _require_free(repo, item)
        _unlock_branch(repo, item)
        state.make_folder(os.path.dirname(item.worktree))
        worktrees.add(repo, item.worktree, item.branch, create_at=None if tip(repo, item) else start)
        state.remove(unfinished)
    if locate(item.worktree).common_dir != repo.common_dir:  # the repository was moved
        worktrees.repair(repo, item.worktree)
    work = git.require(item.worktree)
    if (work.root, work.common_dir) != (item.worktree, repo.common_dir):
        step = "Save what you need from that folder, then remove it."
        raise Problem(f"{item.worktree} is no longer a worktree of this repository.", (), step, FAIL)
    return work


def _require_free(repo: Repo, item: Item) -> None:
    for other in worktrees.listing(repo):
        if other.branch == item.ref and other.path != item.worktree:
            step = "Switch to another branch there."
            raise Problem(f"{item.branch} is checked out in {other.path}.", (), step, FAIL)


def _remove(repo: Repo, path: str) -> None:
    if os.path.exists(os.path.join(path, ".git")):
        state.remove(state.State(locate(path)).local())
    shutil.rmtree(path, ignore_errors=True)
    worktrees.remove(repo, path)


def commit(work: Repo, project: state.State, item: Item, tree_id: str, message: str) -> str:
    """Put exactly the tree that was judged on the item's branch, with the evidence files, and return the tip."""
    _require_free(work, item)
    with work.batched() as reader:
        parents, head_tree = history.pending_parents(reader), reader.resolve("HEAD^{tree}")
    private, whole = tree.private(work, project), _with_evidence(work, project, tree_id)
    if len(parents) == 1 and whole == head_tree:
        new_tip = parents[0]
    else:
        new_tip = commits.create(private, whole, parents, message)
        commits.copy(private, work, new_tip, parents)
    _set_tip(work, item, new_tip)
    return new_tip


class Update(NamedTuple):
    """How `update` changed a worktree."""

    old_tree: str
    new_tree: str
    saved_as: str | None
    """The ref that keeps the earlier work, if that conflicted with the base and was taken out."""


def update(work: Repo, project: state.State, item: Item, base: str) -> Update | None:
    """Merge the base into an item's branch and its uncommitted work. Return None if they have it already.

    On a conflict the branch and the files become the base's. A crash at any point loses no work.
    """
    head = work.commit("HEAD")
    if not head or history.is_ancestor(work, base, head):
        return None
    _require_free(work, item)
    private, old_tree = tree.private(work, project), tree.working_tree(work, project, unlimited=True).tree_id
    earlier = commits.create(private, _with_evidence(work, project, old_tree), [head], f"{item.title}\n")
    files, _ = commits.merge(private, earlier, base)
    merged, _ = commits.merge(work, head, base)
    new_tip, saved_as = base, None
    if not (files and merged):
        files, saved_as = base, f"refs/agentgate/{item.name}/{earlier[:12]}"
        commits.copy(private, work, earlier, [head])
        refs.update(work, saved_as, earlier, "agentgate run")
    elif not history.is_ancestor(work, head, base):
        new_tip = commits.create(work, merged, [head, base], f"Merge the base into {item.branch}\n")
    with tree.scratch_folder(project) as scratch:
        worktrees.replace_files(private, earlier, files, os.path.join(scratch, "index"))
    _set_tip(work, item, new_tip)
    return Update(old_tree, tree.working_tree(work, project, unlimited=True).tree_id, saved_as)


def _with_evidence(work: Repo, project: state.State, tree_id: str) -> str:
    """Return a tree id's tree together with the worktree's evidence files, which a tree id leaves out."""
    if not state.names(os.path.join(work.root, policy.EVIDENCE)):
        return tree_id
    with tree.scratch_folder(project) as scratch:
        index_file = os.path.join(scratch, "index")
        return commits.tree_with_folder(tree.private(work, project), tree_id, policy.EVIDENCE, index_file)


def _set_tip(work: Repo, item: Item, new_tip: str) -> None:
    # By name, never through HEAD: a builder may have switched to a branch of the user's.
    refs.update(work, item.ref, new_tip, "agentgate run")
    refs.point_head_at(work, item.ref)
    worktrees.reset_index(work)


def unlock(work: Repo, item: Item) -> None:
    """Remove the lock files that a killed git leaves. Call it only when none of the item's steps is running."""
    for name in ("index.lock", "HEAD.lock"):
        state.remove(os.path.join(work.git_dir, name))
    _unlock_branch(work, item)


def _unlock_branch(repo: Repo, item: Item) -> None:
    if os.path.isfile(lock := os.path.join(repo.common_dir, "refs", "heads", f"{item.branch}.lock")):
        os.unlink(lock)


def release(repo: Repo, work: Repo, unfinished: str) -> bool:
    """Free the branch. Also remove the worktree, unless it holds uncommitted work; return whether it is gone."""
    in_use = os.path.join(repo.root, "").startswith(os.path.join(work.root, ""))
    changed, ignored = worktrees.uncommitted(work)
    extra = changed or [path for path in ignored if not output_folder(path)]
    if in_use or extra or os.path.exists(os.path.join(work.git_dir, "modules")):
        worktrees.detach(work)
        return False
    state.write(unfinished, b"")
    _remove(repo, work.root)
    state.remove(unfinished)
    return True


def resume(work: Repo, item: Item) -> None:
    """Go back to the branch in a worktree that `release` kept. It may have gained commits since."""
    if refs.current_branch(work) or not (now := tip(work, item)):
        return
    if history.merge_bases(work, now, history.pending_parents(work)) == [work.resolve("HEAD")]:
        _require_free(work, item)
        worktrees.switch_files(work, now)
        refs.point_head_at(work, item.ref)


@contextmanager
def trial_checkout(repo: Repo, item: Item, merge: str) -> Iterator[Repo]:
    """Check a trial merge out in a temporary worktree, on no branch."""
    clear_trial(repo, item)
    try:
        path = f"{item.worktree}-trial"
        worktrees.add_detached(repo, path, merge)
        yield git.require(path)
    finally:
        clear_trial(repo, item)


def clear_trial(repo: Repo, item: Item) -> None:
    _remove(repo, f"{item.worktree}-trial")

"""An item's own worktree and branch. No other ref, and no other working tree, is ever written."""

from __future__ import annotations

import hashlib
import os
import posixpath
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from agentgate_hooks import policy, state
from agentgate_hooks.git import history
from agentgate_hooks.git import repo as git
from agentgate_hooks.git.location import locate
from agentgate_hooks.git.process import GitProcess
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.items.model import Item
from agentgate_hooks.messages import FAIL, Problem
from agentgate_hooks.worktree import tree
from agentgate_hooks.worktree.build_output import output_folder


def place_for(repo: Repo, item: Item) -> str:
    """In the user's data folder: a cache may be cleared, and neither guard nor sandbox lets an agent write in .git."""
    data = os.environ.get("XDG_DATA_HOME", "")
    folder = os.path.join(data if os.path.isabs(data) else os.path.expanduser("~/.local/share"), "agentgate", "items")
    # The home folder may itself be a repository.
    state.write(os.path.join(folder, ".gitignore"), b"*\n")
    project = os.path.basename(repo.common_dir.removesuffix("/.git")).lstrip(".")
    mark = hashlib.sha256(os.fsencode(repo.common_dir)).hexdigest()[:8]
    return os.path.join(os.path.realpath(folder), f"{project}-{mark}", item.name)


def tip(repo: Repo, item: Item) -> str | None:
    return _commit_of(repo, item.branch)


def _commit_of(repo: Repo, branch: str) -> str | None:
    return repo.text("show-ref", "--verify", "--hash", f"refs/heads/{branch}", ok=(0, 1, 128)) or None


def require_new_branch(repo: Repo, item: Item) -> None:
    for name in (item.branch, posixpath.dirname(item.branch)):  # git cannot have both `a` and `a/1`
        if _commit_of(repo, name):
            step = f"Rename it: git branch -m {name} NAME"
            raise Problem(f"Your branch {name} is in the way of this item's own.", (), step, FAIL)


def open_for(repo: Repo, item: Item, start: str, unfinished: str) -> Repo:
    """The item's worktree, made or mended as need be. The file `unfinished` exists while it is half made or removed."""
    if os.path.exists(unfinished) or not os.path.lexists(item.worktree):
        state.write(unfinished, b"")
        _remove(repo, item.worktree)
        _require_free(repo, item)
        _unlock_branch(repo, item)
        state.make_folder(os.path.dirname(item.worktree))
        what = (item.worktree, item.branch) if tip(repo, item) else ("-b", item.branch, item.worktree, start)
        _worktree(repo, "add", "--quiet", *what)
        state.remove(unfinished)
    if locate(item.worktree).common_dir != repo.common_dir:  # the repository was moved
        _worktree(repo, "repair", item.worktree)
    work = git.require(item.worktree)
    if (work.root, work.common_dir) != (item.worktree, repo.common_dir):
        step = "Save what you need from that folder, then remove it."
        raise Problem(f"{item.worktree} is no longer a worktree of this repository.", (), step, FAIL)
    return work


def _worktree(repo: Repo, *arguments: str) -> bytes:
    # Without Repo's GIT_WORK_TREE, which git would hand on to the checkout that it starts.
    return GitProcess(repo.root, ("worktree", *arguments)).output()


def _require_free(repo: Repo, item: Item) -> None:
    for block in os.fsdecode(_worktree(repo, "list", "--porcelain", "-z")).split("\0\0"):
        path, *about = block.removeprefix("worktree ").split("\0")
        if f"branch refs/heads/{item.branch}" in about and path != item.worktree:
            raise Problem(f"{item.branch} is checked out in {path}.", (), "Switch to another branch there.", FAIL)


def _remove(repo: Repo, path: str) -> None:
    if os.path.exists(os.path.join(path, ".git")):
        state.remove(state.State(locate(path)).local())
    shutil.rmtree(path, ignore_errors=True)
    GitProcess(repo.root, ("worktree", "remove", "--force", "--force", path)).finish()


def identity(repo: Repo) -> dict[str, str]:
    """Variables that let commits be made where git knows no name or address."""
    asked = {role: repo.start("var", f"GIT_{role}_IDENT") for role in ("AUTHOR", "COMMITTER")}
    unknown = [role for role, call in asked.items() if call.finish()[0]]
    parts = (("NAME", "agentgate"), ("EMAIL", "agentgate@invalid"))
    return {f"GIT_{role}_{part}": value for role in unknown for part, value in parts}


def commit(work: Repo, project: state.State, item: Item, tree_id: str, message: str) -> str:
    """Put exactly the tree that was judged on the item's branch, with the evidence files, and give the tip."""
    _require_free(work, item)
    parents = history.pending_parents(work)
    with tree.scratch_folder(project) as scratch:
        private = tree.private(work, project).using(GIT_INDEX_FILE=os.path.join(scratch, "index"))
        private.run("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "read-tree", tree_id)
        if state.names(os.path.join(work.root, policy.EVIDENCE)):
            private.run("-c", "core.splitIndex=false", "add", "--force", "--sparse", "--", policy.EVIDENCE)
        whole = private.text("write-tree")
    if len(parents) == 1 and whole == work.resolve("HEAD^{tree}"):
        made = parents[0]
    else:
        made = commit_tree(private, whole, parents, message)
        wanted = "".join(f"{line}\n" for line in (made, *(f"^{parent}" for parent in parents)))
        work.run(
            "unpack-objects", "-q", stdin=private.run("pack-objects", "-q", "--revs", "--stdout", stdin=wanted.encode())
        )
    # By name, never through HEAD: a builder may have switched to a branch of the user's.
    work.run("update-ref", "--no-deref", "-m", "agentgate run", f"refs/heads/{item.branch}", made)
    work.run("symbolic-ref", "HEAD", f"refs/heads/{item.branch}")
    work.run("reset", "--quiet", "--no-recurse-submodules")
    return made


def commit_tree(repo: Repo, tree_id: str, parents: list[str], message: str) -> str:
    lineage = [word for parent in parents for word in ("-p", parent)]
    return repo.using(**identity(repo)).text(
        "commit-tree", "--no-gpg-sign", *lineage, tree_id, stdin=os.fsencode(message)
    )


def unlock(work: Repo, item: Item) -> None:
    """Remove the locks that a killed git leaves. Only for when nothing of the item's is running."""
    for name in ("index.lock", "HEAD.lock"):
        state.remove(os.path.join(work.git_dir, name))
    _unlock_branch(work, item)


def _unlock_branch(repo: Repo, item: Item) -> None:
    if os.path.isfile(lock := os.path.join(repo.common_dir, "refs", "heads", f"{item.branch}.lock")):
        os.unlink(lock)


def release(repo: Repo, work: Repo, unfinished: str) -> bool:
    """Free the branch for checking out. The worktree goes too, unless it holds work that the branch does not."""
    in_use = os.path.join(repo.root, "").startswith(os.path.join(work.root, ""))
    rows = work.fields(
        "status", "--porcelain", "-z", "--ignored", "--untracked-files=normal", "--ignore-submodules=none"
    )
    extra = [row for row in rows if not (row.startswith("!! ") and output_folder(row[3:]))]
    if in_use or extra or os.path.exists(os.path.join(work.git_dir, "modules")):
        work.run("update-ref", "--no-deref", "HEAD", "HEAD")
        return False
    state.write(unfinished, b"")
    _remove(repo, work.root)
    state.remove(unfinished)
    return True


def resume(work: Repo, item: Item) -> None:
    """Go back to the branch in a worktree that `release` kept. It may have gained commits since."""
    branch = f"refs/heads/{item.branch}"
    if work.text("symbolic-ref", "--quiet", "HEAD", ok=(0, 1)) or not (now := tip(work, item)):
        return
    if history.merge_bases(work, now, history.pending_parents(work)) == [work.resolve("HEAD")]:
        _require_free(work, item)
        work.run("read-tree", "-m", "-u", "HEAD", now)
        work.run("symbolic-ref", "HEAD", branch)


@contextmanager
def trial(repo: Repo, item: Item, merge: str) -> Iterator[Repo]:
    """A fresh checkout of a trial merge, on no branch."""
    clear_trial(repo, item)
    try:
        _worktree(repo, "add", "--quiet", "--detach", path := f"{item.worktree}-trial", merge)
        yield git.require(path)
    finally:
        clear_trial(repo, item)


def clear_trial(repo: Repo, item: Item) -> None:
    _remove(repo, f"{item.worktree}-trial")

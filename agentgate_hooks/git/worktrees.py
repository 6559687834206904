"""List, add and remove linked worktrees, and read or reset the state of one."""

from __future__ import annotations

import os
from typing import NamedTuple

from agentgate_hooks.git.commits import PLAIN_INDEX
from agentgate_hooks.git.process import GitProcess
from agentgate_hooks.git.repo import Repo, require


class Worktree(NamedTuple):
    path: str
    commit: str | None
    """None for a bare repository."""
    branch: str | None
    """The full name of the branch that it has checked out."""


def listing(repo: Repo) -> list[Worktree]:
    """Return every worktree that git knows of, the main one first. Its folder may be gone."""
    found = []
    for block in filter(None, os.fsdecode(_start(repo, "list", "--porcelain", "-z").output()).split("\0\0")):
        values = {key: value for key, _, value in (row.partition(" ") for row in block.split("\0"))}
        found.append(Worktree(values["worktree"], values.get("HEAD"), values.get("branch")))
    return found


def add(repo: Repo, path: str, branch: str, *, create_at: str | None = None) -> None:
    """Check a branch, given by its short name, out at `path`. With `create_at`, first create it at that commit."""
    what = ("-b", branch, path, create_at) if create_at else (path, branch)
    _start(repo, "add", "--quiet", *what).output()


def add_detached(repo: Repo, path: str, commit: str) -> None:
    _start(repo, "add", "--quiet", "--detach", path, commit).output()


def repair(repo: Repo, path: str) -> None:
    """Link a worktree to its repository again, after either was moved."""
    _start(repo, "repair", path).output()


def remove(repo: Repo, path: str) -> None:
    """Remove a worktree with all that it holds. Do nothing if git knows none at this path."""
    _start(repo, "remove", "--force", "--force", path).finish()


def _start(repo: Repo, *arguments: str) -> GitProcess:
    # Not Repo.start: git would pass its GIT_WORK_TREE on to the checkout that it starts.
    folder = repo.root if os.path.isdir(repo.root) else repo.common_dir
    return GitProcess(folder, ("worktree", *arguments), deadline=repo.deadline)


def uncommitted(repo: Repo) -> tuple[list[str], list[str]]:
    """Return the changed or untracked paths, and the ignored ones. A folder may stand for all that it holds."""
    options = ("--no-renames", "--ignored", "--untracked-files=normal", "--ignore-submodules=none")
    rows = repo.fields("status", "--porcelain", "-z", *options)
    return [row[3:] for row in rows if row[:2] != "!!"], [row[3:] for row in rows if row[:2] == "!!"]


def tracked(repo: Repo, path: str) -> list[str]:
    """Return the files in the index at or under this exact path."""
    return repo.fields("--literal-pathspecs", "ls-files", "-z", "--", path)


def detach(repo: Repo) -> None:
    """Take HEAD off its branch, and leave it at the same commit."""
    repo.run("update-ref", "--no-deref", "HEAD", "HEAD")


def reset_index(repo: Repo) -> None:
    """Make the index equal HEAD. No file changes."""
    repo.run("reset", "--quiet", "--no-recurse-submodules")


def switch_files(repo: Repo, commit: str) -> None:
    """Take the index and the files from HEAD to a commit. Raises GitError rather than overwrite an edit."""
    repo.run("read-tree", "-m", "-u", "HEAD", commit)


def fast_forward(repo: Repo, commit: str) -> bool:
    """Move the current branch and its files forward to a commit. Return False rather than overwrite any file."""
    return repo.start("merge", "-q", "--ff-only", "--no-overwrite-ignore", "--no-autostash", commit).finish()[0] == 0


def refill_submodule(repo: Repo, path: str) -> None:
    """Check an emptied submodule out again from its git folder, which still has its index. No file is overwritten."""
    with open(os.path.join(path, ".git"), "wb") as file:
        file.write(os.fsencode(f"gitdir: {os.path.relpath(repo.git_dir, path)}\n"))
    repo.run("config", "core.worktree", os.path.relpath(path, repo.git_dir))
    require(path).run("checkout-index", "-aqu", ok=(0, 1))
    require(os.path.dirname(path)).start("--literal-pathspecs", "submodule", "-q", "init", "--", path).finish()


def replace_files(repo: Repo, old: str, new: str, index_file: str) -> None:
    """Turn files that equal the tree `old` into the tree `new`. `index_file` is a scratch file."""
    scratch = repo.using(GIT_INDEX_FILE=index_file)
    scratch.run(*PLAIN_INDEX, "read-tree", old)
    scratch.run(*PLAIN_INDEX, "read-tree", "--reset", "-u", "--no-recurse-submodules", new)

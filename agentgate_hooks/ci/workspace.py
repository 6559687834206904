"""Switch the job's checkout to the head for the checks, and back afterwards.

A second worktree would not do: what earlier steps installed lives in this one, or points to it.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from agentgate_hooks import messages, state
from agentgate_hooks.git import checkout, config, ignore, refs
from agentgate_hooks.git.location import locate
from agentgate_hooks.git.process import GitError
from agentgate_hooks.git.repo import Repo


class Original(NamedTuple):
    """The checkout as the earlier steps left it."""

    commit: str | None
    branch: str | None


def trust(job_folder: str) -> None:
    """Let git, also in checks, open a checkout inside the job's folder. In a container another user owns it."""
    root, job_folder = locate(os.curdir).root, os.path.realpath(job_folder)
    if os.path.commonpath([root, job_folder]) == job_folder:
        os.environ.update(config.as_variables([("safe.directory", root), ("safe.directory", f"{root}/*")]))


def switch(repo: Repo, head: str) -> Original:
    """Check out the head. Raises a Problem if tracked files have been edited."""
    if edited := checkout.edited_files(repo):
        raise messages.Problem(
            "The checks were not run: an earlier step changed tracked files, so they would not test this commit.",
            messages.truncate(edited),
            "Make that step leave them alone (such as `npm ci` for `npm install`), or run `git restore .` after it.",
            messages.FAIL,
        )
    commit, branch = repo.commit("HEAD"), refs.current_branch(repo)
    if commit != head:
        checkout.detach(repo, head)
    return Original(commit, branch)


@contextmanager
def leftovers_ignored(repo: Repo) -> Iterator[Callable[[], None]]:
    """Give a function that has git ignore the files that are untracked now, until the block ends.

    Earlier steps and checks made them. So they are dependencies, which a check may use, and no part of its tree id.
    """
    before = state.read(path := ignore.exclude_file(repo))
    try:
        yield lambda: ignore.exclude(repo, checkout.untracked(repo))
    finally:
        if before is None:
            state.remove(path)
        else:
            state.write(path, before, 0o644)


def restore(repo: Repo, original: Original) -> list[str]:
    """Undo `switch`. Return advice if that fails."""
    try:
        if original.commit:
            reset(repo, original.commit)
        if original.branch:
            refs.point_head_at(repo, original.branch)
    except GitError as error:
        return [f"The workspace could not be put back for later steps: {' '.join(error.facts)}"]
    return []


def reset(repo: Repo, commit: str) -> None:
    """Undo what a check did to tracked files. No work is lost, since `switch` found no edits."""
    if repo.commit("HEAD") != commit or checkout.edited_files(repo):
        checkout.detach(repo, commit, force=True)

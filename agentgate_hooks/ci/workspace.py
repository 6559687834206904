"""Switch the job's checkout to the head for the checks, and back afterwards.

A second worktree would not do: what earlier steps installed lives in this one, or points to it.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from agentgate_hooks import messages
from agentgate_hooks.git import checkout, config, refs
from agentgate_hooks.git.location import locate
from agentgate_hooks.git.process import GitError
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.state import State
from agentgate_hooks.worktree import made_files


class Original(NamedTuple):
    """The checkout as the earlier steps left it."""

    commit: str | None
    branch: str | None
    untracked: Sequence[str]


def trust(job_folder: str) -> None:
    """Let git, also in checks, open a checkout inside the job's folder. In a container another user owns it."""
    root, job_folder = locate(os.curdir).root, os.path.realpath(job_folder)
    if os.path.commonpath([root, job_folder]) == job_folder:
        os.environ.update(config.as_variables([("safe.directory", root), ("safe.directory", f"{root}/*")]))


def switch(repo: Repo, project: State, head: str) -> Original:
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
    # Earlier steps made these. They are not in the commit, so they must stay out of its tree id.
    if untracked := checkout.untracked_files(repo):
        made_files.remember(project, "", untracked)
    return Original(commit, branch, untracked)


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

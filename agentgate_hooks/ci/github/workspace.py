"""Put the head's files in the workspace for the checks, and what was there back afterwards.

Not a second worktree: what earlier steps installed lives here, or points here.
"""

from __future__ import annotations

import os
from typing import NamedTuple

from agentgate_hooks import messages
from agentgate_hooks.ci.github.origin import Origin
from agentgate_hooks.git.process import GitError
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.state import State
from agentgate_hooks.worktree import outputs


class Before(NamedTuple):
    commit: str | None
    branch: str
    untracked: frozenset[str] = frozenset()


def take(origin: Origin, project: State, head: str) -> Before:
    repo = origin.repo
    if edited := _edited(repo):
        raise messages.Problem(
            "The checks were not run: an earlier step changed tracked files, so they would not test this commit.",
            messages.truncate(edited),
            "Make that step leave them alone (such as `npm ci` for `npm install`), or run `git restore .` after it.",
            messages.FAIL,
        )
    before = Before(repo.resolve("HEAD"), repo.text("symbolic-ref", "--quiet", "HEAD", ok=(0, 1)))
    if before.commit != head:
        _check_out(origin.signed_in, head)
    # Earlier steps made these. They are no part of the commit, and so none of its tree id.
    if made := repo.fields("ls-files", "-z", "--others", "--exclude-standard"):
        outputs.remember(project, made)
    return before._replace(untracked=frozenset(made))


def give_back(origin: Origin, before: Before) -> None:
    try:
        if before.commit:
            reset(origin.repo, before.commit)
        if before.branch:
            origin.repo.run("symbolic-ref", "HEAD", before.branch)
    except GitError as error:
        origin.advice.append(f"The workspace could not be put back for later steps: {' '.join(error.facts)}")


def reset(repo: Repo, commit: str) -> None:
    """Undo what a check did to tracked files. Nobody's work is lost: `take` found none there."""
    if repo.resolve("HEAD") != commit or _edited(repo):
        _check_out(repo, commit, "--force")


def _edited(repo: Repo) -> list[str]:
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=untracked")
    return [row[3:] for row in repo.fields("status", *options)]


def _check_out(repo: Repo, commit: str, *options: str) -> None:
    repo.run("checkout", "--quiet", "--detach", *options, commit, "--")
    if os.path.exists(os.path.join(repo.root, ".gitmodules")):
        repo.run("submodule", "--quiet", "update", "--recursive", "--checkout", *options)

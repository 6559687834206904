"""Fetch or push one branch for a person at a terminal, where git may ask for credentials."""

from __future__ import annotations

from agentgate_hooks.git import refs
from agentgate_hooks.git.process import GitError
from agentgate_hooks.git.repo import Repo


def names(repo: Repo) -> list[str]:
    return repo.text("remote").split()


def of_branch(repo: Repo, branch: str) -> str | None:
    """Return the remote that a branch tracks, or else `origin`, or else the only remote."""
    known = names(repo)
    for name in (repo.config(f"branch.{branch}.remote"), "origin"):
        if name in known:
            return name
    return known[0] if len(known) == 1 else None


def tracking_ref(remote: str, branch: str) -> str:
    return f"{refs.REMOTES}{remote}/{branch}"


def fetch(repo: Repo, remote: str, branch: str) -> str | None:
    """Update a branch's remote-tracking ref and return its commit, or None if the remote has no such branch."""
    ref = tracking_ref(remote, branch)
    options = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
    status, _, errors = _prompting(repo).start("fetch", *options, "--", remote, f"+{refs.HEADS}{branch}:{ref}").finish()
    if not status:
        return refs.tip(repo, ref)
    if "couldn't find remote ref" in errors:
        return None
    raise GitError(f"git could not fetch {branch} from {remote}.", errors)


def push(repo: Repo, remote: str, branch: str, commit: str, *, expected: str) -> None:
    """Move a remote's branch from `expected` to a commit. Raises GitError if it is elsewhere, or refuses."""
    ref = refs.HEADS + branch
    options = ("--quiet", "--no-follow-tags", "--recurse-submodules=no", f"--force-with-lease={ref}:{expected}")
    _prompting(repo).run("push", *options, "--", remote, f"{commit}:{ref}")
    refs.update(repo, tracking_ref(remote, branch), commit, "update by push")


def _prompting(repo: Repo) -> Repo:
    return repo.using(GIT_TERMINAL_PROMPT="1")

"""Read and move refs."""

from __future__ import annotations

from typing import NamedTuple

from agentgate_hooks.git.repo import Repo

HEADS = "refs/heads/"
REMOTES = "refs/remotes/"
LASTING = (HEADS, "refs/tags/", REMOTES)
"""The ref prefixes that keep commits safe. Tools keep hidden refs of their own elsewhere, and delete them unasked."""


class Ref(NamedTuple):
    oid: str
    target: str
    """For a symbolic ref, the ref that it points to; otherwise empty."""


def is_null(oid: str | None) -> bool:
    """Return whether an id is absent, or all zeros, which is how git writes "no object"."""
    return not (oid or "").strip("0")


def listing(repo: Repo, *patterns: str) -> dict[str, Ref]:
    """Return the refs at or under these full names, or all refs."""
    rows = repo.text("for-each-ref", "--format=%(refname) %(objectname) %(symref)", "--", *patterns).split("\n")
    return {name: Ref(oid, target) for name, oid, target in (row.split(" ") for row in rows if row)}


def tip(repo: Repo, ref: str) -> str | None:
    """Return what the ref with exactly this full name points to. No tag can shadow it."""
    found = repo.remembered(("ref", ref), lambda: listing(repo, ref).get(ref))
    return found.oid if found else None


def current_branch(repo: Repo) -> str | None:
    """Return the full name of the checked-out branch, or None if HEAD is detached."""
    return repo.text("symbolic-ref", "--quiet", "HEAD", ok=(0, 1)) or None


def point_head_at(repo: Repo, ref: str) -> None:
    """Make a branch the current one, without touching the index or any file."""
    repo.run("symbolic-ref", "HEAD", ref)


def update(repo: Repo, ref: str, oid: str, reason: str) -> None:
    """Set a ref itself, even a symbolic one, and note the reason in its reflog."""
    repo.run("update-ref", "--no-deref", "--create-reflog", "-m", reason, ref, oid)


def checked_out_in(repo: Repo, ref: str) -> str | None:
    """Return the root of the worktree that has this branch checked out."""
    return repo.text("for-each-ref", "--format=%(worktreepath)", ref) or None


def move(repo: Repo, ref: str, oid: str, *, expected: str | None, reason: str) -> None:
    """Set a ref that is still at `expected`, or for None does not exist yet. Raises GitError otherwise."""
    repo.run("update-ref", "--no-deref", "--create-reflog", "-m", reason, ref, oid, expected or "")


def is_valid(repo: Repo, ref: str) -> bool:
    """Return whether git allows this full name for a ref."""
    return repo.start("check-ref-format", ref).finish()[0] == 0


def full_name(repo: Repo, revision: str) -> str | None:
    """Return the full name of the ref that a revision names, if it names one."""
    return (
        repo.text("rev-parse", "-q", "--verify", "--symbolic-full-name", "--end-of-options", revision, ok=(0, 1))
        or None
    )


def branches_containing(repo: Repo, commit: str) -> list[str]:
    """Return the full names of the local branches, then the remote-tracking ones, that reach a commit."""
    unless_symbolic = "--format=%(if)%(symref)%(then)%(else)%(refname)%(end)"
    return repo.text("for-each-ref", unless_symbolic, "--contains", commit, HEADS, REMOTES).split()


def stash_entries(repo: Repo) -> list[str]:
    """Return the commit of each stash entry, newest first."""
    return repo.text("rev-list", "-g", "refs/stash", "--").split() if tip(repo, "refs/stash") else []

"""Talk to the remote `origin`, and tell how much history a shallow clone holds."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence

from agentgate_hooks.git import history
from agentgate_hooks.git.process import GitError, config_options
from agentgate_hooks.git.repo import Repo, is_true

SOME_HISTORY, MORE_HISTORY, ALL_HISTORY = "--depth=64", "--deepen=1024", "--unshallow"
TIMEOUT = 15 * 60
_ONLY_WHAT_IS_NAMED = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-prune")


def has_origin(repo: Repo) -> bool:
    return bool(repo.config("remote.origin.url"))


def fetch(repo: Repo, refspecs: Sequence[str], depth: str) -> None:
    """Fetch only what is named. `depth` applies if the clone is shallow."""
    options = list(_ONLY_WHAT_IS_NAMED)
    if history.is_shallow(repo):
        options.append(depth)
    _ask_origin(repo, "fetch", *options, "origin", *refspecs)


def complete_commits(repo: Repo, commits: Sequence[str]) -> None:
    """In a filtered clone, fetch every file of these commits now, where git would wait until each is used."""
    if not commits or not is_true(repo.config("remote.origin.promisor")):
        return
    listed = repo.text("rev-list", "--objects", "--no-object-names", "--missing=print", "--no-walk", *commits)
    if missing := "".join(f"{line[1:]}\n" for line in listed.split() if line.startswith("?")):
        # With negotiation, the remote would leave out the files of commits that are here already.
        command = (*config_options("fetch.negotiationAlgorithm=noop"), "fetch", *_ONLY_WHAT_IS_NAMED, "--no-filter")
        _ask_origin(repo, *command, "--stdin", "origin", stdin=missing.encode())


def remote_refs(repo: Repo, pattern: str) -> dict[str, str]:
    """Return the object id of each ref on the remote that matches a pattern."""
    rows = (row.split("\t") for row in _ask_origin(repo, "ls-remote", "origin", pattern).splitlines())
    return {name: oid for oid, name in rows}


def _ask_origin(repo: Repo, *arguments: str, stdin: bytes | None = None) -> str:
    # Without such a remote git would take `origin` for a path, which the working tree could supply.
    if not has_origin(repo):
        raise GitError("This checkout has no remote named origin.")
    return repo._replace(deadline=time.monotonic() + TIMEOUT).text(*arguments, stdin=stdin)


def has_history(repo: Repo, tips: Sequence[str], since: Sequence[str]) -> bool:
    """Return whether a shallow clone holds every commit that `tips` reach and `since` does not."""
    with open(os.path.join(repo.common_dir, "shallow"), encoding="ascii") as file:
        boundary = set(file.read().split())
    boundary &= set(history.reachable(repo, tips, since))
    # git also lists a root commit as a boundary when the depth ends exactly there.
    return not any(b"\nparent " in text.partition(b"\n\n")[0] for text in repo.objects(boundary).values())

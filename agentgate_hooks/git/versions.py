"""Find the versions of files that history holds, and the commits that were copied or merged elsewhere."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from agentgate_hooks.git import trees
from agentgate_hooks.git.repo import Repo

_MAX_ORIGINALS = 5000


class Version(NamedTuple):
    """One commit's change to one file. A blob is empty where there is no file."""

    path: str
    old: list[str]
    """The blob in each parent."""
    new: str


def _lines(items: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{item}\n" for item in items))


def changed_by(
    repo: Repo, commits: Sequence[str], paths: Iterable[str] = (), *, each_parent: bool = False
) -> list[Version]:
    """Return what these commits change. For a merge, that is what differs from all parents, or from `each_parent`."""
    if not commits:
        return []
    options = ("--stdin", "-r", "--root", "--no-commit-id", "-m" if each_parent else "-c", *trees.RAW)
    rows = repo.without_index().fields(
        "--literal-pathspecs", "diff-tree", *options, "--", *paths, stdin=_lines(commits)
    )
    found = []
    for header, path in zip(rows[::2], rows[1::2], strict=True):
        *parts, _ = header.lstrip(":").split(" ")
        sides = zip(parts[: len(parts) // 2], parts[len(parts) // 2 :], strict=True)
        *old, new = ("" if mode in ("000000", trees.SUBMODULE) else oid for mode, oid in sides)
        found.append(Version(path, old, new))
    return found


def newest_commits(repo: Repo, tips: Iterable[str], count: int) -> list[str]:
    return repo.text("rev-list", f"-n{count}", "--stdin", stdin=_lines(tips)).split()


def commits_touching(repo: Repo, start: str, end: str, paths: Sequence[str]) -> list[str]:
    """Return the commits in `start..end` that change one of these paths, oldest first."""
    return repo.text("--literal-pathspecs", "rev-list", "--reverse", f"{start}..{end}", "--", *paths).split()


def stored_blobs(repo: Repo, names: Collection[str]) -> set[str]:
    """Return the ids of those blobs, named by id or as `COMMIT:PATH`, that exist locally.

    cat-file cannot tell: in a partial clone, some gits die at a blob that they may not download.
    """
    if not names:
        return set()
    options = ("--objects", "--no-object-names", "--no-walk", "--missing=allow-any", "--ignore-missing")
    return set(repo.text("rev-list", *options, "--stdin", stdin=_lines(names)).split())


def blob_of_file(repo: Repo, path: str) -> str:
    """Return the id that `git add` would give a regular file, after filters and line-end conversion."""
    return repo.text("hash-object", "--", path)


def describe(repo: Repo, commit: str) -> str:
    """Return a commit's short id and subject."""
    return repo.text("log", "-1", "--no-show-signature", "--format=%h %s", commit, "--")


def without_copies(repo: Repo, commits: Sequence[str], tips: Iterable[str], *, merges: bool = True) -> list[str]:
    """Return the commits of which `tips` reach no copy. A copy has the same author, author date and subject."""

    def identities(revisions: Iterable[str], *options: str) -> list[list[str]]:
        layout = ("--no-commit-header", "--format=%H %at %ae %s")
        listing = repo.text("rev-list", *layout, *options, "--stdin", stdin=_lines(revisions))
        return [row.split(" ", 1) for row in listing.split("\n") if row]

    if not commits:
        return []
    kept = {identity for _, identity in identities(tips, f"-n{_MAX_ORIGINALS}")}
    candidates = identities(commits, "--no-walk", "--no-max-parents" if merges else "--no-merges")
    return [oid for oid, identity in candidates if identity not in kept]


def paths_in_patch(repo: Repo, patch: bytes) -> list[str]:
    """Return the paths that a patch or a mailbox of patches changes."""
    rows = repo.fields("apply", "--numstat", "-z", "--allow-empty", stdin=patch)
    return [row.split("\t", 2)[-1] for row in rows]

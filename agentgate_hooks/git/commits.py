"""Create commits without a checkout. No hook runs, and no ref moves."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from agentgate_hooks.git import trees
from agentgate_hooks.git.process import GitError, config_options, fields
from agentgate_hooks.git.repo import Repo

PLAIN_INDEX = config_options("core.sparseCheckout=false", "core.splitIndex=false")
_FALLBACK_IDENTITY = {"NAME": "agentgate", "EMAIL": "agentgate@invalid"}


def fallback_identity(repo: Repo) -> dict[str, str]:
    """Return the variables that let git commit where it knows no name or address; none where it does."""
    asked = {role: repo.start("var", f"GIT_{role}_IDENT") for role in ("AUTHOR", "COMMITTER")}
    unknown = [role for role, process in asked.items() if process.finish()[0]]
    return {f"GIT_{role}_{part}": value for role in unknown for part, value in _FALLBACK_IDENTITY.items()}


def create(repo: Repo, tree: str, parents: Sequence[str], message: str, *, sign: bool = False) -> str:
    """Return the id of a new commit of this tree."""
    options = ["--gpg-sign" if sign else "--no-gpg-sign", *(word for parent in parents for word in ("-p", parent))]
    asked, stdin = ("commit-tree", *options, tree), os.fsencode(message)
    try:
        return repo.text(*asked, stdin=stdin)
    except GitError:
        if not (identity := fallback_identity(repo)):
            raise
        return repo.using(**identity).text(*asked, stdin=stdin)


def tree_with_folder(repo: Repo, tree: str, folder: str, index_file: str) -> str:
    """Return a tree with a folder as it is on disk, ignored files included. `index_file` is a scratch file."""
    scratch = _with_index(repo, tree, index_file)
    scratch.run(*PLAIN_INDEX, "add", "--force", "--sparse", "--", folder)
    return scratch.text("write-tree")


def tree_with_files(repo: Repo, tree: str, files: Mapping[str, bytes], index_file: str) -> str:
    """Return a tree with these files added or replaced. `index_file` is a scratch file."""
    scratch = _with_index(repo, tree, index_file)
    for path, data in files.items():
        blob = scratch.text("hash-object", "-w", "--stdin", stdin=data)
        scratch.run(*PLAIN_INDEX, "update-index", "--add", "--cacheinfo", trees.FILE, blob, path)
    return scratch.text("write-tree", "--missing-ok")  # a partial clone lacks most blobs


def _with_index(repo: Repo, tree: str, index_file: str) -> Repo:
    scratch = repo.using(GIT_INDEX_FILE=index_file)
    scratch.run(*PLAIN_INDEX, "read-tree", tree)
    return scratch


def copy(source: Repo, target: Repo, commit: str, parents: Sequence[str]) -> None:
    """Copy a commit, and the objects that it adds to its parents, from one object store to another."""
    wanted = "".join(f"{line}\n" for line in (commit, *(f"^{parent}" for parent in parents)))
    pack = source.run("pack-objects", "-q", "--revs", "--stdout", stdin=wanted.encode())
    target.run("unpack-objects", "-q", stdin=pack)


def merge(repo: Repo, ours: str, theirs: str) -> tuple[str | None, list[str]]:
    """Merge two commits. Return the tree, or else None and the files in conflict."""
    options = ("--write-tree", "--name-only", "--no-messages", "-z")
    status, output, errors = repo.start("merge-tree", *options, ours, theirs).finish()
    if status not in (0, 1) or not output:
        raise GitError("git could not try the merge.", errors)
    tree, *conflicts = fields(output)
    return (None if status else tree), conflicts

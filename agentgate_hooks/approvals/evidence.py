"""The evidence folder: what a tree, an index or the disk holds in it, and writing to it."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from agentgate_hooks import policy, state
from agentgate_hooks.approvals import statement
from agentgate_hooks.approvals.statement import Signed
from agentgate_hooks.git import trees, worktrees
from agentgate_hooks.git.index import Index
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Entry
from agentgate_hooks.messages import FAIL, Problem
from agentgate_hooks.worktree import writing

PLAIN = (trees.FILE, trees.EXECUTABLE)


class Folder(NamedTuple):
    entries: dict[str, Entry]
    """Everything with the name of an evidence file, whatever it holds."""
    contents: Mapping[str, bytes] = {}
    """By object id, for files that git does not have."""


def _named(entries: Mapping[str, Entry]) -> Folder:
    return Folder({path: entry for path, entry in entries.items() if policy.is_evidence(path)})


def in_tree(repo: Repo, treeish: str) -> Folder:
    return _named(trees.files(repo, treeish, policy.EVIDENCE))


def in_index(repo: Repo, index_file: str) -> Folder:
    return _named(Index.of(repo, index_file).listing(policy.EVIDENCE).all())


def on_disk(repo: Repo, prefix: str = "", known: Mapping[str, Entry] = {}) -> Folder:
    """Return the files on disk whose names start with `prefix`. Those in `known` are not read again."""
    entries, contents = {}, {}
    for name in state.names(folder) if (folder := _real_folder(repo.root)) else ():
        if (path := f"{policy.EVIDENCE}/{name}") in known:
            entries[path] = known[path]
        elif name.startswith(prefix) and policy.is_evidence(path):
            mode, data = _read(f"{folder}/{name}")
            contents[oid := trees.object_id("blob", data, repo.object_format)] = data
            entries[path] = Entry(mode, oid)
    return Folder(entries, contents)


def _real_folder(root: str) -> str | None:
    folder = os.path.join(root, policy.EVIDENCE)
    return None if os.path.islink(folder) or os.path.islink(os.path.dirname(folder)) else folder


def _read(file: str) -> tuple[str, bytes]:
    status = os.lstat(file)
    if status.st_mode >> 12 != 0o10:  # not a regular file
        return trees.LINK, b""
    with open(file, "rb", buffering=0) as opened:
        data = opened.read(min(status.st_size, statement.MAX_BYTES) + 1)
    return trees.EXECUTABLE if status.st_mode & 0o100 else trees.FILE, data


def read(repo: Repo, oids: Iterable[str], contents: Mapping[str, bytes] = {}) -> dict[str, Signed | str]:
    """Return each object as a signed statement, its signature not yet checked, or the reason why it is none."""
    wanted = set(oids)
    sizes = {oid: found.size for oid, found in repo.lookup(sorted(wanted - contents.keys())).items()}
    stored = repo.objects(oid for oid, size in sizes.items() if size <= statement.MAX_BYTES)
    found: dict[str, Signed | str] = {}
    for oid in wanted:
        try:
            statement.require_size(sizes.get(oid, 0))
            found[oid] = statement.parse(contents[oid] if oid in contents else stored.get(oid, b""))
        except ValueError as error:
            found[oid] = str(error)
    return found


def write(project: state.State, root: str, signed: Signed) -> str:
    """Put a signed statement in the working tree at `root`, and return its path there."""
    if not _real_folder(root):
        step = "Make it a plain folder, then try again."
        raise Problem(f"{policy.EVIDENCE} is behind a symbolic link, so git would not commit it.", (), step, FAIL)
    writing.write(project, os.path.join(root, signed.statement.path), signed.encode())
    return signed.statement.path


def tidy(repo: Repo) -> list[str]:
    """Remove leftover drafts, and expired approvals that git does not track. Return the latter.

    Tracked ones stay. git takes a removal beside a new, similar file for a rename, so two branches that each
    removed one would conflict.
    """
    if real_folder := _real_folder(repo.root):
        state.remove_drafts(real_folder)
    folder = on_disk(repo)
    parsed = read(repo, folder.contents, folder.contents)
    expired = {path for path, entry in folder.entries.items() if _is_removable(parsed[entry.oid])}
    if expired:
        expired.difference_update(worktrees.tracked(repo, policy.EVIDENCE))
    for path in expired:
        state.remove(os.path.join(repo.root, path))
    return sorted(expired)


def _is_removable(signed: Signed | str) -> bool:
    """Return whether it is an expired approval.

    One that lifted a rejection stays, or the rejection would hold again.
    """
    if not isinstance(signed, Signed) or signed.statement.answer != statement.APPROVE or signed.statement.supersedes:
        return False
    expires = signed.statement.expires
    return bool(expires and statement.parse_time(expires) <= time.time())

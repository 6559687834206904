"""The evidence folder: what a tree, an index or the disk holds in it, and writing to it."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from agentgate_hooks import policy, state
from agentgate_hooks.approvals import statement
from agentgate_hooks.approvals.statement import Signed
from agentgate_hooks.git import trees
from agentgate_hooks.git.index import Index
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Entry
from agentgate_hooks.messages import FAIL, Problem

PLAIN = (trees.FILE, trees.EXECUTABLE)


class Folder(NamedTuple):
    entries: dict[str, Entry]
    """What is named as an evidence file is, whatever it turns out to be."""
    contents: Mapping[str, bytes] = {}
    """By object id, for files that git does not have."""


def _named(entries: Mapping[str, Entry]) -> Folder:
    return Folder({path: entry for path, entry in entries.items() if policy.is_evidence(path)})


def in_tree(repo: Repo, treeish: str) -> Folder:
    return _named(trees.files(repo, treeish, policy.EVIDENCE))


def in_index(repo: Repo, index_file: str) -> Folder:
    return _named(Index.of(repo, index_file).listing(policy.EVIDENCE).all())


def on_disk(repo: Repo, prefix: str = "", known: Mapping[str, Entry] = {}) -> Folder:
    """`known` has the files that git has just looked at, and that need not be read again."""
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
    """Each object as a signed statement, its signature not yet checked, or as the reason why it is none."""
    wanted = set(oids)
    stored = repo.objects(sorted(wanted - contents.keys()))
    found: dict[str, Signed | str] = {}
    for oid in wanted:
        try:
            found[oid] = statement.parse(contents[oid] if oid in contents else stored.get(oid, b""))
        except ValueError as error:
            found[oid] = str(error)
    return found


def write(root: str, signed: Signed) -> str:
    """Put a signed statement in the working tree, and give its path."""
    if not _real_folder(root):
        step = "Make it a plain folder, then try again."
        raise Problem(f"{policy.EVIDENCE} is behind a symbolic link, so git would not commit it.", (), step, FAIL)
    path = os.path.join(root, signed.statement.path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    state.write(path, signed.encode(), 0o666)
    return signed.statement.path


def clear_expired(repo: Repo) -> list[str]:
    """Remove expired approvals from the working tree. One that took back a no stays, or the no would stand again."""
    folder = on_disk(repo)
    parsed = read(repo, folder.contents, folder.contents)
    expired = [
        path
        for path, entry in folder.entries.items()
        if isinstance(signed := parsed[entry.oid], Signed)
        and signed.statement.answer == statement.APPROVE
        and not signed.statement.supersedes
        and signed.statement.expires
        and statement.parse_time(signed.statement.expires) <= time.time()
    ]
    for path in expired:
        state.remove(os.path.join(repo.root, path))
    return expired

"""Find files whose bytes on disk differ from their blob's, through line ends, filters, encodings and Git LFS."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping

from agentgate_hooks.git import blobs
from agentgate_hooks.git.disk import Disk
from agentgate_hooks.git.index import Index, Listing
from agentgate_hooks.git.repo import Repo, is_true
from agentgate_hooks.git.trees import Entry

_MAX_LFS_POINTER = 1024
MAX_MEASURED = 2000
"""Up to this many tracked files, all whose line ends git converts are found beforehand."""


def converted(index: Index, listing: Listing, others: Iterable[str], config: Mapping[str, str]) -> dict[str, Entry]:
    """Return the tracked files that git converts on checkout, so that their blob does not give their bytes on disk."""
    rules = _attribute_rules(index.repo, [*listing.named(".gitattributes"), *others], config)
    filtered = re.search(rb"filter=(?!lfs\b)|\bident\b|working-tree-encoding", rules)
    line_ends = is_true(config.get("core.autocrlf")) or re.search(rb"\s(text|eol|crlf)\b", rules)
    measure = line_ends and len(listing) <= MAX_MEASURED
    if not filtered and not measure:
        return {}
    entries = listing.all()
    paths = _other_size(index, entries) if measure else []
    if filtered:
        found = index.attributes(entries, "filter", "ident", "working-tree-encoding")
        paths += [path for path, _, value in found if value != "lfs"]
    return {path: entries[path] for path in paths}


def _attribute_rules(repo: Repo, paths: Iterable[str], config: Mapping[str, str]) -> bytes:
    own = os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git", "attributes")
    sources = [
        *(path for path in paths if path.endswith(".gitattributes")),
        os.path.join(repo.common_dir, "info", "attributes"),
        os.path.expanduser(config.get("core.attributesfile", own)),
        "/etc/gitattributes",
    ]
    rules = []
    for source in sources:
        if os.path.isfile(path := os.path.join(repo.root, source)) and os.access(path, os.R_OK):
            with open(path, "rb") as file:
                rules.append(file.read())
    return b"\n".join(rules)


def _other_size(index: Index, entries: Mapping[str, Entry]) -> list[str]:
    stats = {path: stat for path, stat in index.stats().items() if stat.size and path in entries}
    stored = index.repo.lookup(entries[path].oid for path in stats)
    sizes = {path: blob.size for path in stats if (blob := stored.get(entries[path].oid))}
    return [path for path, size in sizes.items() if size < stats[path].size <= 2 * size]


def unconverted(index: Index, files: Mapping[str, os.stat_result]) -> list[str]:
    """Return those of these plain files that `git add` is sure to store with the same bytes and mode."""
    if not files or not is_true(index.repo.settings().get("core.filemode", "true")):
        return []
    rules = index.attributes(files, "filter", "ident", "working-tree-encoding", "text", "eol", "crlf")
    ruled = {path for path, _, value in rules if value != "auto"}
    guessed = {path for path, _, _ in rules} if not is_true(index.repo.config("core.autocrlf")) else files
    disk = Disk(index.repo.root)
    return [
        path
        for path, status in files.items()
        if path not in ruled and (path not in guessed or b"\0" in next(disk.chunks(path, status), b""))
    ]


def lfs_digest(blob: blobs.Blob) -> str | None:
    """Return the SHA-256 of the file that a blob stands for, if it is a Git LFS pointer."""
    text = blob.read() if blob.size <= _MAX_LFS_POINTER else b""
    found = re.match(rb"version https://git-lfs\S+\noid sha256:([0-9a-f]{64})\n", text)
    return found[1].decode() if found else None


def checked_out(repo: Repo, blob: blobs.Blob, size: int) -> blobs.Blob | None:
    """Return the bytes that a clean file of this size held for this blob, if that can be known. No filter is run."""
    if size in (0, blob.size % 2**32):  # the index holds 32 bits of the size, and none for a file never checked out
        return blob
    if digest := lfs_digest(blob):
        path = os.path.join(repo.common_dir, "lfs", "objects", digest[:2], digest[2:4], digest)
        if os.path.isfile(path):
            return blobs.in_file(path)
    return blobs.Blob(size, lambda: _with_crlf(blob)) if sum(map(len, _with_crlf(blob))) == size else None


def _with_crlf(blob: blobs.Blob) -> Iterator[bytes]:
    after_cr = False
    for chunk in blob.chunks():
        converted = chunk.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
        yield converted[1:] if after_cr and chunk.startswith(b"\n") else converted
        after_cr = chunk.endswith(b"\r")

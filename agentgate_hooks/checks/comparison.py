"""Compare the project as it is now with its fingerprint."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from agentgate_hooks import messages
from agentgate_hooks.checks import forbidden_files
from agentgate_hooks.checks.fingerprint import Fingerprint, RepoFingerprint, SavedFile
from agentgate_hooks.git import blobs, conversion, disk, trees
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.status import StatusScan
from agentgate_hooks.git.trees import Entry
from agentgate_hooks.store.content import Holder

EDITED = "edited"
REMOVED = "removed"
MODE = "kind or executable bit changed"
RETURNED = "deleted file brought back"
FORBIDDEN = "new file that could rig the tests"
HEAD = "HEAD moved"
_REWRITTEN = "written again with the same bytes"
Suspects = Callable[[str], Sequence[str | None]]
"""A function that returns who could have written a path, the latest last. None stands for the checker."""


class Earlier(NamedTuple):
    """What the fingerprint knows of a changed path."""

    repo: RepoFingerprint
    file: SavedFile | Entry | None
    """An Entry stands for a clean file, and None for a path that was absent."""


class Diff:
    """The result of one comparison. Paths are from the project's root."""

    def __init__(self, fingerprint: Fingerprint) -> None:
        self.fingerprint = fingerprint
        self.changed: dict[str, str] = {}
        """How each path changed."""
        self.rewritten: list[str] = []
        self.new: list[str] = []
        self.moved: dict[str, str | None] = {}
        """The commit that HEAD named before, by the prefix of each repository where it now has another tree."""
        self.earlier: dict[str, Earlier] = {}

    def earlier_contents(self, paths: Iterable[str]) -> Iterator[tuple[str, blobs.Blob]]:
        """Yield what these changed files held at the start, where that can be had. Read each before the next."""
        copies = Holder(self.fingerprint.copies) if self.fingerprint.copies else None
        in_git: dict[str, dict[str, SavedFile | Entry]] = {}
        for path in filter(self.earlier.__contains__, paths):
            repo, file = self.earlier[path]
            if isinstance(file, SavedFile) and file.copied:
                if copies and (blob := copies.blob(file.oid)):
                    yield path, blob
            elif file:
                in_git.setdefault(repo.prefix, {})[path.removeprefix(repo.prefix)] = file
        for repo in self.fingerprint.repos:
            if repo.prefix in in_git:
                yield from _contents_from_git(repo, in_git[repo.prefix])


def compare(fingerprint: Fingerprint, is_forbidden: Callable[[str], bool], *, final: bool) -> Diff:
    """Return what changed. Only the final comparison lists new files and asks where HEAD is."""
    diff, project = Diff(fingerprint), disk.Disk(fingerprint.repos[0].root)
    for repo in fingerprint.repos:
        _require_frozen_index(repo)
        if project.is_folder(repo.prefix[:-1]) and _exists(repo):
            _compare_repo(repo, diff, is_forbidden, final)
        else:
            _note_removed_repo(repo, diff, project)
    nested = {repo.prefix for repo in fingerprint.repos}
    diff.new = sorted(path for path in diff.new if path not in nested and path not in diff.changed)
    return diff


def _require_frozen_index(repo: RepoFingerprint) -> None:
    if repo.frozen is None:
        return
    path = repo.frozen.path
    if not os.path.exists(path) or disk.stamp(os.stat(path)) != repo.index_stamp:
        headline = "The first fingerprint was changed or removed while the checker ran, so its verdict was not used."
        step = "See what else has changed, with `git status`. Then run the check again."
        raise messages.Problem(headline, [path], step, messages.UNCHECKED)


def _exists(repo: RepoFingerprint) -> bool:
    return os.path.isdir(repo.root) and (repo.frozen is None or os.path.isdir(repo.frozen.repo.git_dir))


def _note_removed_repo(repo: RepoFingerprint, diff: Diff, project: disk.Disk) -> None:
    if repo.head or repo.files:
        diff.changed[repo.prefix or ".git/"] = REMOVED
    for name, saved in repo.files.items():
        path = repo.prefix + name
        diff.earlier[path] = Earlier(repo, saved)
        if not project.status(path):
            diff.changed[path] = REMOVED


def _compare_repo(repo: RepoFingerprint, diff: Diff, is_forbidden: Callable[[str], bool], final: bool) -> None:
    files, lists_new = disk.Disk(repo.root), final and not diff.fingerprint.partial
    scan = StatusScan(repo.frozen, by_stat=True) if repo.frozen else None
    if scan:
        if lists_new:
            scan.start_untracked()
        scan.start_tracked()
    head_tree = scan.head.tree if scan and final else repo.head_tree
    findings = {path: _compare_saved(repo, files, path, saved) for path, saved in repo.files.items()}
    forbidden = list(forbidden_files.new_forbidden(repo, diff.fingerprint.taken, is_forbidden))
    touched = scan.touched if scan else {}
    entries = {path: entry for path, entry in touched.items() if entry and path not in repo.files}
    findings.update(_compare_clean(repo, files, entries))
    findings.update((path, FORBIDDEN) for path in forbidden if path not in findings)

    for path, finding in findings.items():
        if finding == _REWRITTEN:
            diff.rewritten.append(repo.prefix + path)
        elif finding:
            diff.changed[repo.prefix + path] = finding
            diff.earlier[repo.prefix + path] = Earlier(repo, repo.files.get(path) or entries.get(path))
    if lists_new:
        untracked = scan.untracked if scan else files.walk()
        diff.new += [repo.prefix + path for path in untracked if path not in repo.files]
    if head_tree not in (repo.head_tree, repo.head_tree or trees.empty_tree(repo.object_format)):
        diff.moved[repo.prefix] = repo.head


def _compare_saved(repo: RepoFingerprint, files: disk.Disk, path: str, saved: SavedFile | None) -> str | None:
    """Return how a saved file changed, or None if it was left alone."""
    status = files.status(path)
    if saved is None:
        return RETURNED if status else None
    if status is None:
        return REMOVED
    same_stamp = disk.stamp(status) == saved.stamp
    if same_stamp and saved.settled:
        return None
    if disk.mode(status) != saved.mode:
        return MODE
    if status.st_size != saved.size or files.oid(path, status, repo.object_format) != saved.oid:
        return EDITED
    return None if same_stamp else _REWRITTEN


def _compare_clean(repo: RepoFingerprint, files: disk.Disk, entries: Mapping[str, Entry]) -> dict[str, str]:
    """Return how each of these files changed, which were clean and have been touched."""
    if not entries or repo.frozen is None:
        return {}
    stats, findings, maybe_converted = repo.frozen.stats(entries), {}, {}
    for path, entry in entries.items():
        status = files.status(path)
        if status is None:
            findings[path] = REMOVED
        elif disk.mode(status) != entry.mode:
            findings[path] = MODE
        elif stats[path].size not in (0, status.st_size % 2**32):  # the size on disk also tells line ends apart
            findings[path] = EDITED
        elif (oid := files.oid(path, status, repo.object_format)) == entry.oid:
            findings[path] = _REWRITTEN
        else:
            maybe_converted[path] = files.blob(path, status), oid
    with repo.frozen.repo.batched() as git:
        stored = blobs.in_repo(git, (entries[path].oid for path in maybe_converted))
        for path, (current, oid) in maybe_converted.items():
            blob = stored.get(entries[path].oid)
            findings[path] = _REWRITTEN if blob and _converts_to(git, blob, stats[path].size, current, oid) else EDITED
    return findings


def _converts_to(repo: Repo, blob: blobs.Blob, size: int, current: blobs.Blob, current_oid: str) -> bool:
    """Return whether a blob that was checked out at this size became the current bytes, which differ from its own."""
    if blob.size != size and (expected := conversion.lfs_digest(blob)):
        digest = hashlib.sha256()
        for chunk in current.chunks():
            digest.update(chunk)
        return digest.hexdigest() == expected
    converted = conversion.checked_out(repo, blob, size)
    return converted is not None and converted is not blob and converted.oid(repo.object_format) == current_oid


def _contents_from_git(
    repo: RepoFingerprint, files: Mapping[str, SavedFile | Entry]
) -> Iterator[tuple[str, blobs.Blob]]:
    if repo.frozen is None or not _exists(repo):
        return
    stats = repo.frozen.stats(files)
    with repo.frozen.repo.batched() as git:
        stored = blobs.in_repo(git, (file.oid for file in files.values()))
        for path, file in files.items():
            if blob := stored.get(file.oid):
                size = file.size if isinstance(file, SavedFile) else stats[path].size
                yield repo.prefix + path, conversion.checked_out(git, blob, size) or blob

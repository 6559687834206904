"""Compare the project as it is now with its fingerprint."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from agentgate_hooks import messages
from agentgate_hooks.checks import forbidden_files
from agentgate_hooks.checks.fingerprint import Fingerprint, RepoFingerprint, SavedFile
from agentgate_hooks.git import conversion, disk, trees
from agentgate_hooks.git.status import StatusScan
from agentgate_hooks.git.trees import Entry

EDITED, REMOVED, MODE, RETURNED, FORBIDDEN, HEAD = (
    "edited",
    "removed",
    "kind or executable bit changed",
    "deleted file brought back",
    "new file that could rig the tests",
    "HEAD moved",
)
Content = tuple[str, bytes]


class Diff:
    """One comparison. Paths are from the project's root."""

    def __init__(self) -> None:
        self.changed: dict[str, str] = {}
        self.rewritten: list[str] = []
        self.new: list[str] = []
        self.moved: dict[str, str | None] = {}
        """The commit that HEAD named before, by the prefix of each repository where it now has another tree."""
        self.sources: dict[str, _Source] = {}

    def earlier(self, paths: Collection[str]) -> dict[str, Content | None]:
        """Mode and bytes at the start, or None for a file that was absent. What cannot be had is left out."""
        found: dict[str, Content | None] = {}
        for part in {id(source.part): source.part for source in self.sources.values()}.values():
            own = {path: source for path in paths if (source := self.sources.get(path)) and source.part is part}
            found.update(_earlier(part, own))
        return found


class _Source(NamedTuple):
    part: RepoFingerprint
    copy: str
    was: SavedFile | Entry | None


def compare(fingerprint: Fingerprint, is_forbidden: Callable[[str], bool], *, final: bool) -> Diff:
    """Only a final look lists new files and asks where HEAD is."""
    look, whole = Diff(), disk.Disk(fingerprint.parts[0].root)
    for part in fingerprint.parts:
        if part.frozen and not (
            os.path.exists(copy := part.frozen.path) and disk.stamp(os.stat(copy)) == part.index_stamp
        ):
            headline = (
                "The first fingerprint was changed or removed while the checker ran, so its verdict was not used."
            )
            step = "See what else has changed, with `git status`. Then run the check again."
            raise messages.Problem(headline, [copy], step, messages.UNCHECKED)
        gone = not whole.is_folder(part.prefix[:-1]) or not os.path.isdir(part.root)
        if gone or (part.frozen and not os.path.isdir(part.frozen.repo.git_dir)):
            _lost_part(fingerprint, part, look)
        else:
            _compare_part(fingerprint, part, look, is_forbidden, final)
    nested = {part.prefix for part in fingerprint.parts}
    look.new = sorted(path for path in look.new if path not in nested and path not in look.changed)
    return look


def _lost_part(fingerprint: Fingerprint, part: RepoFingerprint, look: Diff) -> None:
    if part.head or part.files:
        look.changed[part.prefix or ".git/"] = REMOVED
    look.sources.update((part.prefix + path, _Source(part, fingerprint.copy, was)) for path, was in part.files.items())
    whole = disk.Disk(fingerprint.parts[0].root)
    look.changed.update((path, REMOVED) for name in part.files if not whole.status(path := part.prefix + name))


def _compare_part(
    fingerprint: Fingerprint, part: RepoFingerprint, look: Diff, is_forbidden: Callable[[str], bool], final: bool
) -> None:
    frozen, now = part.frozen, disk.Disk(part.root)
    listing = final and not fingerprint.partial
    scan = StatusScan(frozen, by_stat=True) if frozen else None
    if scan:
        (scan.start_untracked() if listing else scan).start_tracked()
    head_tree = scan.head.tree if scan and final else part.head_tree
    findings = {path: _against_kept(part, now, path, kept) for path, kept in part.files.items()}
    arrived = list(forbidden_files.new_forbidden(part, fingerprint.taken, is_forbidden))
    touched = scan.touched if scan else {}
    entries = {path: entry for path, entry in touched.items() if entry and path not in part.files}
    findings.update(_against_index(part, now, entries))
    findings.update((path, FORBIDDEN) for path in arrived if path not in findings)

    for path, finding in findings.items():
        if finding:
            look.changed[part.prefix + path] = finding
            was = part.files.get(path) or entries.get(path)
            look.sources[part.prefix + path] = _Source(part, fingerprint.copy, was)
        elif finding is not None:
            look.rewritten.append(part.prefix + path)
    if listing:
        others = scan.untracked if scan else now.walk()
        look.new += [part.prefix + path for path in others if path not in part.files]
    if head_tree not in (part.head_tree, part.head_tree or trees.empty_tree(part.object_format)):
        look.moved[part.prefix] = part.head


def _against_kept(part: RepoFingerprint, now: disk.Disk, path: str, kept: SavedFile | None) -> str | None:
    """How a file changed; an empty text if it was only written again, and None if it was left alone."""
    status = now.status(path)
    if kept is None or status is None:
        return RETURNED if status else REMOVED if kept else None
    alone = disk.stamp(status) == kept.stamp
    if alone and kept.settled:
        return None
    if disk.mode(status) != kept.mode:
        return MODE
    if status.st_size != kept.size or now.oid(path, status, part.object_format) != kept.oid:
        return EDITED
    return None if alone else ""


def _against_index(part: RepoFingerprint, now: disk.Disk, entries: Mapping[str, Entry]) -> dict[str, str]:
    """The same for files that were clean. The size that the index saw on disk tells line ends apart."""
    if not entries or part.frozen is None:
        return {}
    stats, findings, converted = part.frozen.stats(entries), {}, {}
    for path, entry in entries.items():
        status = now.status(path)
        if status is None:
            findings[path] = REMOVED
        elif disk.mode(status) != entry.mode:
            findings[path] = MODE
        elif stats[path].size not in (0, status.st_size % 2**32):
            findings[path] = EDITED
        elif (oid := now.oid(path, status, part.object_format)) == entry.oid:
            findings[path] = ""
        else:
            converted[path] = oid, status
    blobs = part.frozen.repo.objects(entries[path].oid for path in converted)
    for path, (oid, status) in converted.items():
        blob = blobs.get(entries[path].oid)
        if blob and (expected := conversion.lfs_digest(blob)) and len(blob) != stats[path].size:
            digest = hashlib.sha256()
            for chunk in now.chunks(path, status):
                digest.update(chunk)
            same = digest.hexdigest() == expected
        else:
            before = blob and conversion.checked_out(part.frozen.repo, blob, stats[path].size)
            same = before is not None and trees.object_id("blob", before, part.object_format) == oid
        findings[path] = "" if same else EDITED
    return findings


def _earlier(part: RepoFingerprint, sources: Mapping[str, _Source]) -> dict[str, Content | None]:
    found: dict[str, Content | None] = {}
    in_git: dict[str, SavedFile | Entry] = {}
    for path, (_, copy, was) in sources.items():
        if was is None:
            found[path] = None
        elif isinstance(was, SavedFile) and was.offset is not None:
            with open(copy, "rb") as file:
                file.seek(was.offset)
                found[path] = was.mode, file.read(was.size)
        else:
            in_git[path] = was
    if in_git and part.frozen and os.path.isdir(part.frozen.repo.git_dir) and os.path.isdir(part.root):
        blobs = part.frozen.repo.objects(was.oid for was in in_git.values())
        stats = part.frozen.stats([path.removeprefix(part.prefix) for path in in_git])
        for path, was in in_git.items():
            if (blob := blobs.get(was.oid)) is not None:
                size = was.size if isinstance(was, SavedFile) else stats[path.removeprefix(part.prefix)].size
                found[path] = was.mode, conversion.checked_out(part.frozen.repo, blob, size) or blob
    return found

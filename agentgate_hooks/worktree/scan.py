"""Which files a project holds, and which of them the index cannot vouch for. No file is read yet."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from agentgate_hooks import messages, policy, state
from agentgate_hooks.git import conversion, disk, index, trees
from agentgate_hooks.git.disk import Disk
from agentgate_hooks.git.location import Location, locate
from agentgate_hooks.git.repo import Repo, find
from agentgate_hooks.git.status import Status, StatusScan, is_sparse
from agentgate_hooks.git.trees import Entry
from agentgate_hooks.worktree import build_output
from agentgate_hooks.worktree.rescan import Findings, Rescan
from agentgate_hooks.worktree.rescan import distrust_watcher as distrust_watcher

MAX_FILES, MAX_BYTES = 5000, 200 * 2**20
_MAX_WALKED = 10 * MAX_FILES


class Scan(NamedTuple):
    """One repository or plain folder. Paths are relative to it; `prefix` leads there from the project's root."""

    prefix: str
    root: str
    untracked: list[str]
    nested: dict[str, Scan]
    frozen: index.Index | None = None
    head: str | None = None
    head_tree: str | None = None
    staged: dict[str, Entry | None] = {}  # noqa: RUF012
    maybe_modified: dict[str, Entry | None] = {}  # noqa: RUF012
    """Tracked files that may differ from their entry."""
    racy: dict[str, Entry] = {}  # noqa: RUF012
    """Tracked files that match their entry, but whose change git could miss."""
    folders: frozenset[str] = frozenset()

    def parts(self) -> Iterator[Scan]:
        yield self
        for inner in self.nested.values():
            yield from inner.parts()


class Scanner:
    """Surveys a project, keeping its copies of each index in `scratch`.

    `to_compare` also finds what only a later comparison needs. `whole` walks a plain folder however far past the limit.
    """

    def __init__(self, project: state.State, scratch: str, *, to_compare: bool = False, whole: bool = False) -> None:
        self.scratch, self.to_compare, self.whole = scratch, to_compare, whole
        self._is_work = work_test(project)
        self._copies = 0
        self._project = project

    def scan(self, place: Repo | Location, prefix: str = "") -> Scan:
        if isinstance(place, Repo):
            return self._repository(place, prefix)
        found = Disk(place.root).walk()
        work = (path for path in found if self._is_work(prefix + path))
        others = list(work if self.whole else islice(work, _MAX_WALKED))
        return Scan(prefix, place.root, *self._files_and_repositories(place.root, prefix, others))

    def _files_and_repositories(self, root: str, prefix: str, paths: list[str]) -> tuple[list[str], dict[str, Scan]]:
        nested = {path[:-1]: self._nested(root, prefix, path[:-1]) for path in paths if path.endswith("/")}
        return [path for path in paths if not path.endswith("/")], nested

    def _nested(self, root: str, prefix: str, path: str) -> Scan:
        folder = os.path.join(root, path)
        found = find(folder) if os.path.exists(os.path.join(folder, ".git")) else None
        return self.scan(found if found and found.root == folder else Location(folder), f"{prefix}{path}/")

    def of_status(self, status_scan: StatusScan) -> Scan:
        """Enough for a tree id: `nested` may lack the submodules that are at the commit which the index names."""
        seen = status_scan.read()
        if not status_scan.is_consistent():
            return self.scan(status_scan.index.repo)
        return self._with_nested("", status_scan.index, seen)

    def _repository(self, repo: Repo, prefix: str) -> Scan:
        self._copies += 1
        copy = os.path.join(self.scratch, f"index-{self._copies}")
        index_stamp = disk.stamp_of(repo.index_file)
        written = index.copy(repo, repo.index_file, copy)
        copied = os.stat(copy).st_ctime_ns
        with repo.batched() as repo:
            current = index.Index.of(repo, copy)
            rescan = None if prefix else self._rescan(repo, index_stamp)
            found = (rescan and rescan.findings(current)) or self._look_at_every_file(current, written, copied)
            frozen = current._replace(sparse=is_sparse(repo))
        if rescan:
            rescan.keep(found)
        os.utime(copy, (0, 0))  # from now on git goes by status alone, and runs no filter that a checker may set
        scanned = self._with_nested(prefix, frozen, found.status)
        return scanned._replace(racy=dict(found.racy), folders=frozenset(found.folders))

    def _rescan(self, repo: Repo, index_stamp: str) -> Rescan | None:
        is_own = state.State(repo).folder == self._project.folder  # a scratch checkout gets no watcher
        is_watched = self.to_compare and is_own and index.Index.of(repo).is_large
        if is_watched and index_stamp == disk.stamp_of(repo.index_file):
            return Rescan(repo, self._project, index_stamp)
        return None

    def _look_at_every_file(self, frozen: index.Index, written: int, copied: int) -> Findings:
        status_scan = StatusScan(frozen, by_stat=True)
        seen, listing = status_scan.read(), status_scan.listing
        if not self.to_compare:
            return Findings(seen)
        return Findings(seen, list(listing.folders()), _racy(frozen, listing, seen.untracked, written, copied))

    def _with_nested(self, prefix: str, frozen: index.Index, seen: Status) -> Scan:
        root = frozen.repo.root
        disk, others = Disk(root), [path for path in seen.untracked if self._is_work(prefix + path)]
        # `ls-files` passes over a submodule, and over a repository that stands where the index has a file.
        others += [
            f"{path}/"
            for path, entry in seen.maybe_modified.items()
            if disk.is_folder(path)
            and ((entry and entry.mode == trees.SUBMODULE) or os.path.exists(f"{disk.root}{path}/.git"))
        ]
        untracked, nested = self._files_and_repositories(root, prefix, list(dict.fromkeys(others)))
        return Scan(prefix, root, untracked, nested, frozen, *seen.head, seen.staged, seen.maybe_modified)


def _racy(frozen: index.Index, listing: index.Listing, others: list[str], written: int, now: int) -> dict[str, Entry]:
    found = conversion.converted(frozen, listing, others, frozen.repo.settings())
    # git compares ctime in whole seconds, so it would miss a second change within this one.
    this_second = (now - 10**8) // 10**9
    if written // 10**9 >= this_second:
        recent = [path for path, stat in frozen.stats().items() if stat.ctime >= this_second]
        entries = listing.all() if recent else {}
        found.update((path, entries[path]) for path in recent if path in entries)
    disk = Disk(frozen.repo.root)
    return {path: entry for path, entry in found.items() if disk.status(path)}


def ours(project: state.State) -> Callable[[str], bool]:
    """A test for agentgate's own files: evidence, and a state folder that lies inside the project."""
    inside = os.path.relpath(os.path.realpath(project.folder), project.root) + "/"
    return lambda path: policy.is_evidence(path) or path.startswith(inside)


def work_test(project: state.State) -> Callable[[str], bool]:
    """Return a test for the untracked paths that are work: not ours, not output, and not another worktree."""
    is_ours = ours(project)

    def is_work(path: str) -> bool:
        if is_ours(path) or (path.endswith("/") and is_other_worktree(project.root, path)):
            return False
        return not build_output.is_output(project.root, path)

    return is_work


def is_other_worktree(root: str, folder: str) -> bool:
    """Whether a folder of the project is a linked worktree of the same repository, such as another agent's."""
    inner = locate(os.path.join(root, folder))
    return (
        inner.root != os.path.realpath(root)
        and inner.git_dir is not None
        and inner.common_dir == locate(root).common_dir
    )


class OverLimit(messages.Problem):
    pass


def check_limit(scanned: Scan) -> None:
    """Raise OverLimit, naming the largest folders, if there is too much untracked work to keep a copy of."""
    paths = [part.prefix + path for part in scanned.parts() for path in part.untracked]
    if len(paths) > MAX_FILES:
        weights = dict.fromkeys(paths, 1)
        excess = f"more than {MAX_FILES:,} untracked files"
    else:
        disk = Disk(scanned.root)
        weights = {path: status.st_size for path in paths if (status := disk.status(path))}
        if sum(weights.values()) <= MAX_BYTES:
            return
        excess = f"more than {MAX_BYTES >> 20} MB of untracked files"
    totals: Counter[str] = Counter()
    tracked = scanned.frozen.listing().folders() if scanned.frozen else set()
    for path, weight in weights.items():
        totals[_outermost_untracked(path, tracked)] += weight
    facts = [
        f"{name}: {messages.count(total, 'file') if len(paths) > MAX_FILES else f'{total / 2**20:,.1f} MB'}"
        for name, total in totals.most_common(5)
    ]
    way_out = "Add what is not work to .gitignore" if scanned.frozen else "Run `git init` and ignore what is not work"
    raise OverLimit(
        f"The project has {excess}, so no fingerprint was taken.",
        facts,
        f"{way_out}, or set `over_limit: run` on the check to compare tracked files only.",
        messages.UNCHECKED,
    )


def _outermost_untracked(path: str, tracked: set[str]) -> str:
    end = path.find("/") + 1
    while end and path[:end] in tracked and (deeper := path.find("/", end) + 1):
        end = deeper
    return path[:end] if end else path

"""Which files a project holds, and which of them the index cannot vouch for. No file is read yet."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from agentgate_hooks import messages, policy, state
from agentgate_hooks.checks.outputs import Outputs
from agentgate_hooks.git import conversion, index, trees
from agentgate_hooks.git.disk import Disk
from agentgate_hooks.git.glance import Glance, Seen
from agentgate_hooks.git.location import Location
from agentgate_hooks.git.repo import Repo, find
from agentgate_hooks.git.trees import Entry

MOST_FILES, MOST_BYTES = 5000, 200 * 2**20
_MOST_WALKED = 10 * MOST_FILES


class Survey(NamedTuple):
    """One repository or plain folder. Paths are relative to it; `prefix` leads there from the project's root."""

    prefix: str
    root: str
    untracked: list[str]
    nested: dict[str, Survey]
    frozen: index.FrozenIndex | None = None
    head: str | None = None
    head_tree: str | None = None
    staged: dict[str, Entry | None] = {}  # noqa: RUF012
    unsure: dict[str, Entry | None] = {}  # noqa: RUF012
    """Tracked files that may differ from their entry."""
    unvouched: dict[str, Entry] = {}  # noqa: RUF012
    """Tracked files that match their entry, but whose change git could miss."""
    folders: frozenset[str] = frozenset()

    def parts(self) -> Iterator[Survey]:
        yield self
        for inner in self.nested.values():
            yield from inner.parts()


class Surveyor:
    """Surveys a project, keeping its copies of each index in `scratch`.

    `to_compare` also finds what only a later comparison needs. `whole` walks a plain folder however far past the limit.
    """

    def __init__(self, project: state.State, scratch: str, *, to_compare: bool = False, whole: bool = False) -> None:
        self.scratch, self.to_compare, self.whole = scratch, to_compare, whole
        self.outputs = Outputs(project)
        self.is_ours = ours(project)
        self._copies = 0

    def survey(self, place: Repo | Location, prefix: str = "") -> Survey:
        if isinstance(place, Repo):
            return self._repository(place, prefix)
        found = Disk(place.root).walk()
        work = (path for path in found if self._is_work(prefix + path))
        others = list(work if self.whole else islice(work, _MOST_WALKED))
        return Survey(prefix, place.root, *self._files_and_repositories(place.root, prefix, others))

    def _is_work(self, path: str) -> bool:
        return path not in self.outputs and not self.is_ours(path)

    def _files_and_repositories(self, root: str, prefix: str, paths: list[str]) -> tuple[list[str], dict[str, Survey]]:
        nested = {path[:-1]: self._nested(root, prefix, path[:-1]) for path in paths if path.endswith("/")}
        return [path for path in paths if not path.endswith("/")], nested

    def _nested(self, root: str, prefix: str, path: str) -> Survey:
        folder = os.path.join(root, path)
        found = find(folder) if os.path.exists(os.path.join(folder, ".git")) else None
        return self.survey(found if found and found.root == folder else Location(folder), f"{prefix}{path}/")

    def of_glance(self, glance: Glance) -> Survey:
        """Enough for a tree id: `nested` may lack the submodules that are at the commit which the index names."""
        seen = glance.read()
        return self._with_nested("", glance.index, seen) if seen else self.survey(glance.index.repo)

    def _repository(self, repo: Repo, prefix: str) -> Survey:
        settings, asked_head = index.start_settings(repo), index.start_head(repo)
        self._copies += 1
        copy = os.path.join(self.scratch, f"index-{self._copies}")
        written = index.copy(repo, repo.index_file, copy)
        sparse = index.is_sparse(config := settings())
        frozen = index.FrozenIndex(repo, copy, sparse)
        copied = os.stat(copy).st_ctime_ns
        walking, touching, listed = frozen.start_untracked(), frozen.start_touched(), frozen.start_listing()
        head, head_tree = asked_head()
        staging = frozen.start_staged(head_tree)

        listing = index.Listing(listed.output())
        unseen = listing.unseen(sparse)
        folders = listing.folders() if self.to_compare else set()
        staged = {change.path: change.new for change in trees.parse_changes(staging.output())}
        seen = Seen(head, head_tree, staged, {**index.touched(touching), **unseen}, index.untracked(walking))
        unvouched = _unvouched(frozen, listing, seen.untracked, config, written, copied) if self.to_compare else {}
        os.utime(copy, (0, 0))  # from now on git goes by status alone, and runs no filter that a checker may set
        return self._with_nested(prefix, frozen, seen)._replace(unvouched=unvouched, folders=frozenset(folders))

    def _with_nested(self, prefix: str, frozen: index.FrozenIndex, seen: Seen) -> Survey:
        root = frozen.repo.root
        disk, others = Disk(root), [path for path in seen.untracked if self._is_work(prefix + path)]
        # `ls-files` passes over a submodule, and over a repository that stands where the index has a file.
        others += [
            f"{path}/"
            for path, entry in seen.unsure.items()
            if disk.is_folder(path)
            and ((entry and entry.mode == trees.SUBMODULE) or os.path.exists(f"{disk.root}{path}/.git"))
        ]
        untracked, nested = self._files_and_repositories(root, prefix, list(dict.fromkeys(others)))
        return Survey(prefix, root, untracked, nested, frozen, seen.head, seen.head_tree, seen.staged, seen.unsure)


def _unvouched(
    frozen: index.FrozenIndex, listing: index.Listing, others: list[str], config: dict[str, str], written: int, now: int
) -> dict[str, Entry]:
    found = conversion.converted(frozen, listing, others, config)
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


class OverLimit(messages.Problem):
    pass


def check_limit(survey: Survey) -> None:
    """Raise OverLimit, naming the largest folders, if there is too much untracked work to keep a copy of."""
    paths = [part.prefix + path for part in survey.parts() for path in part.untracked]
    if len(paths) > MOST_FILES:
        weights = dict.fromkeys(paths, 1)
        excess = f"more than {MOST_FILES:,} untracked files"
    else:
        disk = Disk(survey.root)
        weights = {path: status.st_size for path in paths if (status := disk.status(path))}
        if sum(weights.values()) <= MOST_BYTES:
            return
        excess = f"more than {MOST_BYTES >> 20} MB of untracked files"
    totals: Counter[str] = Counter()
    tracked = index.Listing(survey.frozen.start_listing().output()).folders() if survey.frozen else set()
    for path, weight in weights.items():
        totals[_outermost_untracked(path, tracked)] += weight
    facts = [
        f"{name}: {messages.count(total, 'file') if len(paths) > MOST_FILES else f'{total / 2**20:,.1f} MB'}"
        for name, total in totals.most_common(5)
    ]
    way_out = "Add what is not work to .gitignore" if survey.frozen else "Run `git init` and ignore what is not work"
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

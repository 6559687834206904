"""Pick the paths that a checkpoint keeps, from what git lists."""

from __future__ import annotations

import os
import time

from agentgate_hooks import state
from agentgate_hooks.git import disk, quick_status
from agentgate_hooks.git.location import locate
from agentgate_hooks.store.checkpoints.scan import SECONDS
from agentgate_hooks.worktree import build_output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from agentgate_hooks.git.location import Location

MAX_FILES = 10_000
MAX_FILES_IN_IGNORED_FOLDER = 1000


class Work:
    """The paths of one worktree that hold work, the most valuable first. A folder ends in a slash."""

    def __init__(
        self,
        project: state.State,
        location: Location,
        status: quick_status.QuickStatus,
        known_in_worktree: Callable[[str], list[str]],
    ) -> None:
        """`known_in_worktree` returns an inner worktree's files to keep, or none if git is to be asked."""
        self._known_in_worktree = known_in_worktree
        self._root, self._common_dir = location.root, location.common_dir
        own_folders = [os.path.realpath(folder) for folder in (project.folder, state.user_folder())]
        self._own = tuple(f"{folder}/".removeprefix(f"{location.root}/") for folder in own_folders)
        self.tracked: list[str] = []
        self.untracked: list[str] = []
        self.ignored: list[str] = []
        self.left_out: set[str] = set()
        self.too_large: set[str] = set()
        self.worktrees: set[str] = set()
        """The repository's other worktrees that lie inside this one."""
        self._add_status("", status)
        self.untracked = self._first(self.untracked, MAX_FILES)
        self.ignored = self._first(self.ignored, MAX_FILES_IN_IGNORED_FOLDER * 3)

    def _add_status(self, prefix: str, status: quick_status.QuickStatus) -> None:
        self.tracked += [prefix + path for path in status.tracked]
        # An unchanged submodule may still hold ignored files and commits.
        for path in {*status.submodules, *quick_status.declared_submodules(f"{self._root}/{prefix}")}:
            self._add_repository(prefix + path)
        for path in status.untracked:
            self._add(prefix + path, self.untracked)
        for path in status.ignored:
            self._add(prefix + path, self.ignored)

    def _add(self, path: str, found: list[str]) -> None:
        if output := self._output(path, found):
            self.left_out.add(output)
        elif not path.endswith("/"):
            found.append(path)
        elif self._is_clone(path):
            self._add_repository(path)
        else:
            self._add_folder(path, found)

    def _output(self, path: str, found: list[str]) -> str | None:
        """Return the path, or the folder on its way, that is no work."""
        if path.startswith(self._own):
            return next(folder for folder in self._own if path.startswith(folder))
        return build_output.disposable(self._root, path, ignored=found is self.ignored)

    def _is_clone(self, folder: str) -> bool:
        """Return whether a folder is a repository whose commits are kept elsewhere too."""
        dot_git = f"{self._root}/{folder}.git"
        return os.path.isfile(dot_git) or b"[remote " in state.read_start(f"{dot_git}/config", 2**16)

    def _add_repository(self, folder: str) -> None:
        """Add the uncommitted files of a submodule, clone or worktree, and what it takes to make it one again."""
        inner = locate(f"{self._root}/{folder}")
        if f"{inner.root}/" != f"{self._root}/{folder}" or not os.path.isdir(inner.git_dir or ""):
            self.left_out.add(folder)
        elif inner.common_dir == self._common_dir:
            self._add_worktree(folder, inner)
        else:
            status = _status_of(inner)
            self._add_status(folder, status)
            if os.path.isfile(f"{inner.root}/.git"):
                self.untracked.append(f"{folder}.git")
            elif status.staged or _has_unpushed(inner):
                self._add_folder(f"{folder}.git/", self.untracked)

    def _add_worktree(self, folder: str, inner: Location) -> None:
        """Add another worktree's uncommitted files. It has checkpoints of its own only if an agent works there."""
        self.worktrees.add(folder)
        self.left_out.add(folder)
        if known := self._known_in_worktree(folder):
            self.untracked += known
        else:
            status = _status_of(inner)
            for path in (".git", *status.tracked, *status.untracked):
                self._add(folder + path, self.untracked)
            for path in status.ignored:
                self._add(folder + path, self.ignored)

    def _add_folder(self, top: str, found: list[str]) -> None:
        """Add a folder that git did not look into: all of it, or if it holds too much, none."""
        files, pending = [], [top]
        try:
            while pending:
                with os.scandir(f"{self._root}/{(folder := pending.pop())}") as entries:
                    for entry in entries:
                        path = folder + entry.name + ("/" if entry.is_dir(follow_symlinks=False) else "")
                        if output := self._output(path, found):
                            self.left_out.add(output)
                        elif not path.endswith("/"):
                            files.append(path)
                        elif self._is_clone(path):
                            self._add_repository(path)
                        else:
                            pending.append(path)
                        if len(files) + len(pending) > MAX_FILES_IN_IGNORED_FOLDER:
                            self.too_large.add(top)
                            return
        except FileNotFoundError:  # it is being removed
            pass
        except OSError:  # no permission, or a path longer than the system allows
            self.too_large.add(top)
        found += files

    def _first(self, paths: list[str], count: int) -> list[str]:
        """Return at most `count` paths. Those in the most crowded folders give way, and their folders are noted."""
        if len(paths) <= count:
            return paths
        direct: dict[str, list[str]] = {}
        for path in paths:
            direct.setdefault(path.rpartition("/")[0], []).append(path)
        totals: dict[str, int] = {}
        for folder, files in direct.items():
            for parent in disk.parents([f"{folder}/"]):
                totals[parent] = totals.get(parent, 0) + len(files)

        def crowding(folder: str) -> list[int]:
            return [*(totals[parent] for parent in sorted(disk.parents([f"{folder}/"]))), len(direct[folder])]

        kept: list[str] = []
        for folder in sorted(direct, key=crowding):
            if len(kept) + len(direct[folder]) > count:
                self.too_large.add(f"{folder}/" if folder else "./")
            kept += direct[folder][: count - len(kept)]
        return kept


def _status_of(location: Location) -> quick_status.QuickStatus:
    return quick_status.QuickStatus(quick_status.rows(quick_status.start(location), time.monotonic() + SECONDS))


def _has_unpushed(location: Location) -> bool:
    from agentgate_hooks.git.quick_history import QuickHistory

    return QuickHistory(location, SECONDS).has_unpushed()


def is_git_file(path: str) -> bool:
    """Return whether a path is the `.git` of a repository inside the project, or lies in one."""
    return "/.git/" in f"{path}/"


def is_under(path: str, names: set[str]) -> bool:
    """Return whether a path, or a folder on its way, is one of these. `./` stands for the files at the top."""
    if "/" not in path:
        return path in names or "./" in names
    return path in names or any(f"{folder}/" in names for folder in disk.parents([path]))

"""A worktree as it is now. Nothing is asked of git until a step needs it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cached_property

from agentgate_hooks import spelling, state
from agentgate_hooks.git import ignore, refs, trees
from agentgate_hooks.git.disk import Disk
from agentgate_hooks.git.index import Index, Listing
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.status import StatusScan, Tracked
from agentgate_hooks.messages import UNCHECKED, Problem
from agentgate_hooks.worktree.build_output import is_output_file, output_folder

Content = str | None
"""A blob's id; or the absolute path of a file, for the bytes that it holds now; or NEW; or None for no file."""
Tree = dict[str, Content]
"""The paths that may differ from the commit that HEAD names now."""
NEW = "new"
"""Content that is no work yet, such as what the line itself writes."""
_FEW = 20


def on_disk(content: Content) -> bool:
    """Return whether a content stands for the bytes that some file holds now."""
    return content is not None and content.startswith("/")


class Worktree:
    """The real HEAD, index and files, for the paths that have been loaded."""

    def __init__(self, repo: Repo, future_root: str | None = None) -> None:
        self.repo, self.root = repo, future_root or repo.root
        self.disk = Disk(self.root)
        self.bare = future_root is not None or repo.root == repo.git_dir
        """It has no files."""
        self.committed: Tree = {}
        """HEAD's content for every path that has been loaded."""
        self.staged: Tree = {}
        self.files: Tree = {}
        self.modes: dict[str, str] = {}
        self.unmerged: set[str] = set()
        self.flagged: dict[str, str] = {}
        """Edited files that git does not see: `h` for assume-unchanged, `S` for skip-worktree."""
        self.blockers: dict[str, list[str]] = {}
        """For a path with no file, the files that writing one there would remove."""
        self.nested: set[str] = set()
        """Files inside untracked repositories."""
        self._ignored: dict[str, bool] = {}
        self._scan = StatusScan(Index.of(repo, strict=False))
        self.loaded = False

    @cached_property
    def large(self) -> bool:
        """Whether looking for untracked files costs too much to do on the off chance."""
        return self._scan.index.is_large

    def siblings(self, paths: Iterable[str]) -> list[str]:
        """Return the absolute paths of the other entries in these files' folders, less the loaded ones."""
        folders = {path.rpartition("/")[0] for path in paths}
        found = [os.path.join(it, name) for it in folders for name in state.names(self.disk.root + it)]
        return [self.disk.root + path for path in found if path not in self.committed]

    def prepare(self) -> None:
        """Start git's scan."""
        if not self.bare:
            self._scan.start(walk=not self.large)

    @property
    def unreadable(self) -> list[str]:
        """git's warnings about the folders that it could not open so far."""
        return self._scan.passed_over

    def close(self) -> None:
        self._scan.close()

    def load(self) -> None:
        """Load every tracked path that is staged, edited or in conflict."""
        if self.loaded or self.bare:
            return
        self.loaded = True
        self.prepare()
        for path, file in self._scan.tracked.items():
            self._load_tracked(path, file)
        for path, flag in self._scan.flags.items():
            status = self.disk.status(path) if flag in "hSs" else None
            if status and self.disk.oid(path, status, self.repo.object_format) != self.index.oid(path):
                self.committed.setdefault(path, self.index.oid(path))
                self.files[path], self.flagged[path] = self.disk.root + path, "h" if flag == "h" else "S"
        for path in [path for path, content in self.files.items() if content is None]:
            self._read_disk(path)

    @cached_property
    def index(self) -> Listing:
        return Listing(b"") if self.bare else self._scan.listing

    def _load_tracked(self, path: str, file: Tracked) -> None:
        committed, staged = (entry.oid if entry else None for entry in (file.committed, file.staged))
        if file.conflict:
            self.unmerged.add(path)
            committed = self.repo.resolve(f"HEAD:{path}") if len(self.unmerged) <= _FEW else staged
        elif file.letters[1] == "A":
            staged = NEW
        if file.mode != trees.SUBMODULE:
            self.committed[path], self.staged[path] = committed, staged
            self.files[path], self.modes[path] = staged if file.letters[1] == "." else None, file.mode

    def _read_disk(self, path: str) -> None:
        """Load what is on disk at a path that the index does not have."""
        self.files[path] = self.disk.root + path if self.disk.status(path) else None
        if self.files[path] or (self.disk.is_folder(path.rpartition("/")[0]) and not self.disk.is_folder(path)):
            return
        parents = [path[:at] for at, char in enumerate(path) if char == "/"]
        self.blockers[path] = [*filter(self.disk.status, parents), *self.walk(path)]
        for blocker in self.blockers[path]:
            self.load_path(blocker)

    def walk(self, folder: str, skip_output: bool = False) -> list[str]:
        """Return every file under a folder, including those of repositories in it."""
        found, pending = [], [folder.rstrip("/")]
        while pending:  # not os.walk, which recurses before Python 3.12
            if not self.disk.is_folder(current := pending.pop()):
                continue
            for name in os.listdir(self.disk.root + current):
                path = f"{current}/{name}"
                if not self.disk.is_folder(path):
                    found.append(path)
                elif not (skip_output and output_folder(f"{name}/")):
                    pending.append(path)
        return found

    def has_unchanged_copy(self, oid: str) -> bool:
        """Return whether some file that was never loaded, and so is committed and untouched, has this content."""
        return any(path not in self.committed for path in self.index.with_content(oid))

    def load_path(self, path: str) -> None:
        if path not in self.committed:
            self.load_paths({path: self.index.oid(path)})

    def load_paths(self, committed: Tree) -> None:
        """Load paths that `load` did not, given their content in HEAD."""
        self.load()
        new = {path: oid for path, oid in committed.items() if path not in self.committed}
        self.committed.update(new)
        self.files.update(new)
        for path in [path for path, oid in new.items() if oid is None]:
            listed = spelling.of_entry(self.disk.root + path) if self.disk.status(path) else self.disk.root + path
            if listed == self.disk.root + path:
                self._read_disk(path)
            else:  # the file system takes another file's name for this one
                self.blockers[path] = [listed.removeprefix(self.disk.root)]
                self.load_path(self.blockers[path][0])

    def load_untracked(self, ignored_too: bool = False) -> list[str]:
        """Load the untracked files, and return their paths."""
        if not self.bare:
            self._scan.start()
            if ignored_too:
                self._scan.start_ignored()
        return [*self.untracked, *(self.ignored if ignored_too else ())]

    @cached_property
    def untracked(self) -> list[str]:
        """The untracked paths that are not ignored. Reading this loads them."""
        self.load()
        names = [] if self.bare else self._scan.untracked
        # What this user may not read, git cannot remove either. A path that is too long hides work that it can.
        if too_deep := [line for line in self.unreadable if not line.endswith("Permission denied")]:
            step = "Shorten that path, or have git ignore its folder, then try again."
            raise Problem("git cannot list a folder, which may hold work.", [too_deep[0][:200]], step, UNCHECKED)
        self._ignored.update(dict.fromkeys(paths := self._load_listed(names, False), False))
        return paths

    @cached_property
    def ignored(self) -> list[str]:
        """The ignored paths, less build output. Reading this loads them."""
        self.load()
        names = [] if self.bare else self._scan.ignored
        output = self.output_among(names)
        paths = self._load_listed([name for name in names if name not in output], True)
        self._ignored.update(dict.fromkeys(paths, True))
        return paths

    def _load_listed(self, names: list[str], skip_output: bool) -> list[str]:
        paths = [name for name in names if not name.endswith("/")]
        for folder in (name for name in names if name.endswith("/")):
            paths += (inside := self.walk(folder, skip_output))
            roots = tuple(path[: path.index("/.git/") + 1] for path in inside if path.endswith("/.git/HEAD"))
            self.nested.update(path for path in inside if not skip_output or path.startswith(roots))
        new = [path for path in paths if path not in self.committed]
        self.committed.update(dict.fromkeys(new))
        self.files.update((path, self.disk.root + path) for path in new)
        return paths

    def ignored_among(self, paths: Iterable[str]) -> set[str]:
        """Return those of these paths that the ignore rules name, tracked or not."""
        paths = list(paths)
        if unknown := [path for path in paths if path not in self._ignored]:
            named = ignore.ignored(self.repo, unknown, tracked_too=True)
            self._ignored.update((path, path in named) for path in unknown)
        return {path for path in paths if self._ignored[path]}

    def output_among(self, paths: Iterable[str]) -> set[str]:
        """Return those of these paths that are ignored build output."""
        probes = {}
        for path in paths:
            if self.staged.get(path, self.committed.get(path)) is None:
                # Any name will do to ask whether the whole folder is ignored, and not just a secret in it.
                if folder := output_folder(path):
                    probes[path] = f"{folder}any-name"
                elif is_output_file(path):
                    probes[path] = path
        ignored = self.ignored_among(set(probes.values()))
        return {path for path, probe in probes.items() if probe in ignored}

    def state_file(self, name: str) -> str | None:
        """Return the text of one of the files in which git keeps the state of a merge or a rebase."""
        data = state.read(os.path.join(self.repo.git_dir, name))
        return None if data is None else os.fsdecode(data).strip()

    @cached_property
    def head(self) -> str:
        """A ref's name, or a commit's id where HEAD is detached."""
        text = (self.state_file("HEAD") or "").removeprefix("ref: ")
        if text != "refs/heads/.invalid":  # how reftable spells "ask git"
            return text
        return refs.current_branch(self.repo) or self.repo.resolve("HEAD") or text

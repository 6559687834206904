"""A worktree as it is now. Nothing is asked of git until a step needs it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from functools import cached_property

from agentgate_hooks import state
from agentgate_hooks.git import trees
from agentgate_hooks.git.disk import Disk
from agentgate_hooks.git.process import Call, fields, joined
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.guard.loss.listing import Listing
from agentgate_hooks.guard.loss.output import is_output_file, output_folder

Content = str | None
"""A blob's id; or the absolute path of a file, for the bytes that it holds now; or NEW; or None for no file."""
Tree = dict[str, Content]
"""The paths that may differ from the commit that HEAD names now."""
NEW = "new"
"""Content that is no work yet, such as what the line itself writes."""
LARGE_INDEX = 2 * 2**20
"""In bytes: about 20,000 files."""
_FEW = 20
_QUESTIONS = {
    "status": ("status", "--porcelain=v2", "-z", "-uno", "--no-renames", "--ignore-submodules=all"),
    "untracked": ("ls-files", "-oz", "--exclude-standard"),
    "ignored": ("ls-files", "-oiz", "--exclude-standard", "--directory"),
    "flags": ("ls-files", "-vz"),
    "index": ("ls-files", "-sz"),
}


def on_disk(content: Content) -> bool:
    return content is not None and content.startswith("/")


class Worktree:
    def __init__(self, repo: Repo, future_root: str | None = None) -> None:
        self.repo, self.root = repo, future_root or repo.root
        self.disk = Disk(self.root)
        self.bare = future_root is not None or repo.root == repo.git_dir
        """It has no files."""
        self.committed: Tree = {}
        """HEAD's content for every path that the model has met."""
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
        self._calls: dict[str, Call] = {}
        self.loaded = False

    @cached_property
    def large(self) -> bool:
        """Whether looking for untracked files costs too much to do on the off chance."""
        index = self.repo.index_file
        return os.path.exists(index) and os.path.getsize(index) > LARGE_INDEX

    def beside(self, paths: Iterable[str]) -> list[str]:
        """The absolute paths of what else is in these files' folders, but for those that the model follows."""
        folders = {path.rpartition("/")[0] for path in paths}
        found = [os.path.join(it, name) for it in folders for name in state.names(self.disk.root + it)]
        return [self.disk.root + path for path in found if path not in self.committed]

    def prepare(self, *more: str) -> None:
        """Start the slow questions side by side."""
        for name in () if self.bare else ("status", "flags", *more, *["untracked"] * (not self.large)):
            if name not in self._calls:
                self._calls[name] = self.repo.start(*_QUESTIONS[name])

    def _answer(self, name: str) -> bytes:
        self.prepare(name)
        return b"" if self.bare else self._calls[name].output()

    def close(self) -> None:
        for call in self._calls.values():
            call.cancel()

    def load(self) -> None:
        if self.loaded:
            return
        self.loaded = True
        flagged = re.findall(rb"\0([hSs]) ([^\0]*)", b"\0" + self._answer("flags"))
        for row in fields(self._answer("status")):
            self._note(row)
        for flag, name in flagged:
            status = self.disk.status(path := os.fsdecode(name))
            if status and self.disk.oid(path, status, self.repo.object_format) != self.index.content(path):
                self.committed.setdefault(path, self.index.content(path))
                self.files[path], self.flagged[path] = self.disk.root + path, "h" if flag == b"h" else "S"
        for path in [path for path, content in self.files.items() if content is None]:
            self._look(path)

    @cached_property
    def index(self) -> Listing:
        return Listing(self._answer("index"))

    def _note(self, row: str) -> None:
        if row[0] == "u":
            _, _, _, _, mode, _, _, _, ours, _, path = row.split(" ", 10)
            self.unmerged.add(path)
            found = self.repo.resolve(f"HEAD:{path}") if len(self.unmerged) <= _FEW else ours
            committed, changed = found or "0", True
        elif row[0] == "1":
            _, letters, _, _, mode, _, committed, ours, path = row.split(" ", 8)
            changed, ours = letters[1] != ".", NEW if letters[1] == "A" else ours
        else:
            return
        if mode != trees.SUBMODULE:
            self.committed[path], self.staged[path] = (oid if oid.strip("0") else None for oid in (committed, ours))
            self.files[path], self.modes[path] = None if changed else self.staged[path], mode

    def _look(self, path: str) -> None:
        """See what is on disk at a path that the index says nothing about."""
        self.files[path] = self.disk.root + path if self.disk.status(path) else None
        if self.files[path] or (self.disk.is_folder(path.rpartition("/")[0]) and not self.disk.is_folder(path)):
            return
        parents = [path[:at] for at, char in enumerate(path) if char == "/"]
        self.blockers[path] = [*filter(self.disk.status, parents), *self.walk(path)]
        for blocker in self.blockers[path]:
            self.meet(blocker)

    def walk(self, folder: str, skip_output: bool = False) -> list[str]:
        """Every file under a folder, those of repositories in it included."""
        found = []
        for at, folders, names in (
            os.walk(self.disk.root + folder.rstrip("/")) if self.disk.is_folder(folder.rstrip("/")) else ()
        ):
            inside = at[len(self.disk.root) :] + "/"
            links = [name for name in folders if os.path.islink(os.path.join(at, name))]
            found += [inside + name for name in names + links]
            folders[:] = [name for name in folders if not (skip_output and output_folder(f"{name}/"))]
        return found

    def has_unchanged_copy(self, oid: str) -> bool:
        """Whether some file that the model has never met, and so is committed and untouched, has this content."""
        return any(path not in self.committed for path in self.index.holding(oid))

    def meet(self, path: str) -> None:
        if path not in self.committed:
            self.meet_all({path: self.index.content(path)})

    def meet_all(self, committed: Tree) -> None:
        self.load()
        new = {path: oid for path, oid in committed.items() if path not in self.committed}
        self.committed.update(new)
        self.files.update(new)
        for path in [path for path, oid in new.items() if oid is None]:
            self._look(path)

    def meet_others(self, ignored_too: bool = False) -> list[str]:
        self.prepare("untracked", *["ignored"] * ignored_too)
        return [*self.untracked, *(self.ignored if ignored_too else ())]

    @cached_property
    def untracked(self) -> list[str]:
        """Those that are not ignored. Asking makes the model meet them."""
        self.load()
        names = fields(self._answer("untracked"))
        self._ignored.update(dict.fromkeys(paths := self._meet_listed(names, False), False))
        return paths

    @cached_property
    def ignored(self) -> list[str]:
        """Without build output. Asking makes the model meet them."""
        self.load()
        names = fields(self._answer("ignored"))
        output = self.output_among(names)
        paths = self._meet_listed([name for name in names if name not in output], True)
        self._ignored.update(dict.fromkeys(paths, True))
        return paths

    def _meet_listed(self, names: list[str], skip_output: bool) -> list[str]:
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
        """Which of these the ignore rules name, tracked or not."""
        paths = list(paths)
        if unknown := [path for path in paths if path not in self._ignored]:
            feed = joined([f"./{path}" for path in unknown])
            named = set(self.repo.fields("check-ignore", "--no-index", "-z", "--stdin", feed=feed, ok=(0, 1, 128)))
            self._ignored.update((path, f"./{path}" in named) for path in unknown)
        return {path for path in paths if self._ignored[path]}

    def output_among(self, paths: Iterable[str]) -> set[str]:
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

    def note(self, name: str) -> str | None:
        """The text of one of the files in which git keeps the state of a merge or a rebase."""
        data = state.read(os.path.join(self.repo.git_dir, name))
        return None if data is None else os.fsdecode(data).strip()

    @cached_property
    def head(self) -> str:
        """A ref's name, or a commit's id where HEAD is detached."""
        text = (self.note("HEAD") or "").removeprefix("ref: ")
        if text != "refs/heads/.invalid":  # how reftable spells "ask git"
            return text
        return self.repo.text("symbolic-ref", "-q", "HEAD", ok=(0, 1)) or self.repo.resolve("HEAD") or text

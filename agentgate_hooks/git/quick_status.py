"""What a checkpoint asks git: one `git status`, read without `re`. Hook calls load this module.

Unlike `StatusScan`, it trusts the user's settings and lists ignored files in the same pass.
"""

from __future__ import annotations

import os

from agentgate_hooks.git.command import WITHOUT_LFS
from agentgate_hooks.git.process import GitProcess, fields, in_worktree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from agentgate_hooks.git.location import Location

_STATUS = (
    *("--literal-pathspecs", "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"),
    *("--untracked-files=all", "--ignored=matching", "--ignore-submodules=none", "--"),
)
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1, "!": 1}
_UNREADABLE = "warning: could not open directory '"


class QuickStatus:
    """The rows of one `git status`, sorted by kind. A path that ends in a slash is a folder."""

    def __init__(self, rows: Iterable[str]) -> None:
        self.head = ""
        """HEAD's commit. Empty before the first one."""
        self.branch = ""
        """The full name of HEAD's branch. Empty if it is detached."""
        self.tracked: list[str] = []
        """The files that are staged, modified, deleted or in conflict."""
        self.staged: dict[str, list[str] | None] = {}
        """The mode and id of each entry that differs from HEAD's."""
        self.submodules: list[str] = []
        self.untracked: list[str] = []
        self.ignored: list[str] = []
        for row in rows:
            self._add(row)

    def _add(self, row: str) -> None:
        if row.startswith("# branch.oid "):
            self.head = row.rpartition(" ")[2].replace("(initial)", "")
        elif row.startswith("# branch.head ") and not row.endswith(" (detached)"):
            self.branch = f"refs/heads/{row.rpartition(' ')[2]}"
        elif row[0] in "?!":
            (self.untracked if row[0] == "?" else self.ignored).append(row[2:])
        elif row[0] in "1u":
            kind, letters, submodule, *columns, path = row.split(" ", _FIELDS_BEFORE_PATH[row[0]])
            if submodule[0] == "S":
                self.submodules.append(f"{path}/")
                return
            self.tracked.append(path)
            if kind == "1" and letters[0] != ".":
                self.staged[path] = None if letters[0] == "D" else [columns[1], columns[4]]


def start(location: Location, paths: Iterable[str] = ()) -> GitProcess:
    """Start `git status` on these exact paths, or on all."""
    return in_worktree(location, *WITHOUT_LFS, *_STATUS, *paths)


def rows(git: GitProcess, deadline: float) -> list[str]:
    """Wait for the rows. A folder that git could not open is added as an untracked one."""
    git.deadline = deadline
    return fields(git.output()) + [f"? {folder}" for folder in unreadable_folders(git.finish()[2])]


def unreadable_folders(warnings: str) -> list[str]:
    """Return the folders that git passed over, each with a closing slash. It cuts a very long name short."""
    named = [line.removeprefix(_UNREADABLE) for line in warnings.split("\n") if line.startswith(_UNREADABLE)]
    return [name.rpartition("/")[0] + "/" for name in (line.rpartition("': ")[0] or line for line in named)]


def path_of(row: str) -> str:
    """Return the path that a row is about, which is empty for a header."""
    return row.split(" ", _FIELDS_BEFORE_PATH[row[0]])[-1] if row[0] in _FIELDS_BEFORE_PATH else ""


def hidden_from_status(location: Location, deadline: float) -> list[str]:
    """Return the files that are marked assume-unchanged or skip-worktree. `git status` never lists their edits."""
    output = b"\0" + in_worktree(location, "ls-files", "-z", "-v", "--sparse", deadline=deadline).output()
    marked = [piece for flag in (b"\0h ", b"\0s ", b"\0S ") for piece in output.split(flag)[1:]]
    return [os.fsdecode(piece.partition(b"\0")[0]) for piece in marked]


def tracked_files(location: Location, deadline: float) -> list[str]:
    """Return every path in the index. A folder that a sparse checkout leaves out is one name with a slash."""
    return fields(in_worktree(location, "ls-files", "-z", "--sparse", deadline=deadline).output())


def declared_submodules(root: str) -> list[str]:
    """Return the folders that `.gitmodules` names, each with a closing slash. `git status` lists only changed ones."""
    if not os.path.isfile(path := f"{root}/.gitmodules"):
        return []
    with open(path, "rb") as file:
        settings = [line.partition("=") for line in os.fsdecode(file.read(2**20)).splitlines()]
    folders = [value.strip().strip('"') for key, _, value in settings if key.strip() == "path"]
    return [f"{folder}/" for folder in folders if {"", ".", ".."}.isdisjoint(folder.split("/"))]

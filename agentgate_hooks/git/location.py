"""Find the project around a folder without starting git, for hook calls that cannot afford a process."""

from __future__ import annotations

import os

from agentgate_hooks import spelling


class Location:
    """A worktree and its git folders, or a plain folder, which has none."""

    def __init__(self, root: str, git_dir: str | None = None, common_dir: str | None = None) -> None:
        self.root, self.git_dir, self.common_dir = root, git_dir, common_dir


def locate(folder: str) -> Location:
    start = root = spelling.real(folder)
    while (git_dir := _git_dir(root)) is None:
        if root == os.path.dirname(root):
            return Location(start)
        root = os.path.dirname(root)
    return Location(root, git_dir, _pointer(os.path.join(git_dir, "commondir")) or git_dir)


def _git_dir(root: str) -> str | None:
    dot_git = os.path.join(root, ".git")
    if os.path.lexists(os.path.join(dot_git, "HEAD")):
        return os.path.realpath(dot_git)
    return _pointer(dot_git)


def _pointer(path: str) -> str | None:
    """Return the folder that one of git's one-line files points to."""
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        target = os.fsdecode(file.readline(8192).rstrip(b"\r\n").removeprefix(b"gitdir: "))
    return os.path.realpath(os.path.join(os.path.dirname(path), target))

"""Which paths a command's pathspecs select. Plain names are compared here; git is asked about any other pathspec."""

from __future__ import annotations

import os
from collections.abc import Sequence

from agentgate_hooks import spelling
from agentgate_hooks.guard.git_args.call import GitCall
from agentgate_hooks.guard.loss.worktree import Worktree
from agentgate_hooks.shell.commands import UNKNOWN

EVERYTHING = ":/"
_LOCAL_SUBCOMMANDS = ("clean", "rm")
"""Given only exclusions, these start from the current folder. The others start from the root."""


class Pathspecs:
    """A test of paths from the root.

    What cannot be known beforehand selects everything with `widest`, and nothing without. `prefix` is the command's
    folder: empty, UNKNOWN, or ending in a slash.
    """

    def __init__(self, words: Sequence[str], call: GitCall, worktree: Worktree, prefix: str, widest: bool) -> None:
        self._worktree = worktree
        self._folder = worktree.disk.root + prefix
        self._variables = {name: value for name, value in call.variables.items() if name.endswith("_PATHSPECS")}
        self.named: set[str] = set()
        """The plain names, from the root."""
        self.patterns: list[str] = []
        """The pathspecs for git. Where there are any, they alone decide."""
        self._answers: dict[str, bool] = {}
        words = self._known(list(words) or ["."], widest)
        if words and all(map(_excludes, words)) and call.subcommand not in _LOCAL_SUBCOMMANDS:
            words.append(EVERYTHING)
        self.named = {self._from_root(word) for word in words if self._is_plain(word)}
        if not all(map(self._is_plain, words)):
            self.patterns = words

    def _is_plain(self, word: str) -> bool:
        if word == EVERYTHING:
            return True
        has_magic = word.startswith(":") or any(char in word for char in "*?[\\")
        return not has_magic and "GIT_ICASE_PATHSPECS" not in self._variables

    def _is_known(self, word: str) -> bool:
        if UNKNOWN in word:
            return False
        if word.startswith((EVERYTHING, ":(top", "/")):
            return True
        # git can read a pattern only from a folder that exists already.
        return UNKNOWN not in self._folder and (self._is_plain(word) or os.path.isdir(self._folder))

    def _known(self, words: list[str], widest: bool) -> list[str]:
        """Return pathspecs that are all known, and select no less (with `widest`) or no more than these."""
        known = [word for word in words if self._is_known(word)]
        unknown = [word for word in words if not self._is_known(word)]
        if not unknown:
            return known
        if widest:
            includes = [word for word in known if not _excludes(word)]
            return [*known, EVERYTHING] if not includes or not all(map(_excludes, unknown)) else known
        return [] if any(map(_excludes, unknown)) or all(map(_excludes, known)) else known

    def _from_root(self, word: str) -> str:
        root = self._worktree.root
        if word == EVERYTHING:
            return "."
        word = spelling.composed_in(self._folder, word)
        if not os.path.isabs(word):
            return os.path.relpath(self._folder + word, root)
        if spelling.real(word) == root:
            return "."
        folder, name = os.path.split(word)
        return os.path.relpath(os.path.join(spelling.real(folder), name), root)

    def __call__(self, path: str) -> bool:
        if self.patterns:
            if path not in self._answers:
                self._ask_git(path)
            return self._answers[path]
        while path and path not in self.named:
            path = path.rpartition("/")[0]
        return bool(path) or "." in self.named

    def _ask_git(self, path: str) -> None:
        """Ask about every loaded path at once, since the caller is likely to go through them all."""
        from agentgate_hooks.git import pathspecs

        paths = {path, *self._worktree.committed} - self._answers.keys()
        repo = self._worktree.repo.using(**self._variables)
        folder = self._folder if UNKNOWN not in self._folder and os.path.isdir(self._folder) else repo.root
        matching = pathspecs.matching(repo, folder, self.patterns, paths)
        self._answers.update((path, path in matching) for path in paths)


def _excludes(word: str) -> bool:
    if word.startswith(":("):
        return "exclude" in word.partition(")")[0]
    return word.startswith((":!", ":^", ":/!", ":/^"))

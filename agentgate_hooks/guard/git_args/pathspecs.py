"""Which paths a command's pathspecs select."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence

from agentgate_hooks.guard import wildcards
from agentgate_hooks.shell.commands import UNKNOWN

_SHORT = {"/": "top", "!": "exclude", "^": "exclude"}
_BY_VARIABLE = {"LITERAL": "literal", "NOGLOB": "literal", "GLOB": "glob", "ICASE": "icase"}


class Pathspecs:
    """With `widest`, what is not known selects everything; without, nothing. `prefix` is empty or ends in a slash."""

    def __init__(
        self, words: Sequence[str], root: str, prefix: str, variables: Mapping[str, str], widest: bool
    ) -> None:
        self.root, self.prefix, self.widest = root, prefix, widest
        self.always = {
            magic for name, magic in _BY_VARIABLE.items() if variables.get(f"GIT_{name}_PATHSPECS", "0") != "0"
        }
        self.plain = variables.get("GIT_LITERAL_PATHSPECS", "0") != "0"
        self.named: set[str] = set()
        """Those that are plain names, from the root."""
        self.including: list[Callable[[str], bool]] = []
        self.excluding: list[Callable[[str], bool]] = []
        for word in words:
            self._add(word)
        if not self.named and not self.including:
            self._add(".")

    def _add(self, word: str) -> None:
        magic, pattern = (set(), word) if self.plain else _magic(word)
        magic |= self.always
        tests = self.excluding if "exclude" in magic else self.including
        where = pattern if "top" in magic else os.path.join(self.prefix, pattern)
        if UNKNOWN in where or any(name.startswith("attr") for name in magic):
            tests.append(lambda path: self.widest != ("exclude" in magic))
            return
        if os.path.isabs(where):
            folder, name = os.path.split(where)
            real = os.path.realpath(where)
            where = os.path.relpath(
                real if real == self.root else os.path.join(os.path.realpath(folder), name), self.root
            )
        where = os.path.normpath(where)
        wild = "literal" not in magic and any(char in pattern for char in "*?[\\")
        if not wild and not magic & {"exclude", "icase"}:
            self.named.add(where)
            return
        fold = str.lower if "icase" in magic else str
        fits = wildcards.fits_path if "glob" in magic else wildcards.fits
        tests.append(lambda path: _under(fold(where), fold(path)) or (wild and fits(fold(where), fold(path))))

    def __call__(self, path: str) -> bool:
        if any(test(path) for test in self.excluding):
            return False
        above = path
        while above and above not in self.named:
            above = above.rpartition("/")[0]
        return bool(above) or "." in self.named or any(test(path) for test in self.including)


def _under(folder: str, path: str) -> bool:
    return folder in (".", path) or path.startswith(f"{folder}/")


def _magic(word: str) -> tuple[set[str], str]:
    if word.startswith(":("):
        names, _, pattern = word[2:].partition(")")
        return set(names.split(",")), pattern
    if not word.startswith(":"):
        return set(), word
    pattern = word[1:].lstrip("/!^")
    return {_SHORT[char] for char in word[1 : len(word) - len(pattern)]}, pattern.removeprefix(":")

"""Path patterns, written as in .gitignore."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence

Translation = tuple[str, bool]
"""A regular expression, and whether a path that it finds is in."""


def translate(pattern: str) -> Translation:
    """Raises ValueError or re.error for a pattern that is not valid."""
    if pattern == "**":  # the commonest, spared the import
        return "", True
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    read = GitIgnoreBasicPattern(_plain(pattern.removeprefix("./")))
    return (read.regex.pattern, bool(read.include)) if read.regex else ("(?!)", False)


def matcher(patterns: Sequence[str], known: Mapping[str, Translation] = {}) -> Callable[[str], bool]:
    """A test for paths from the project's root. With a policy's translations as `known`, pathspec is not loaded."""
    translations = [known.get(pattern) or translate(pattern) for pattern in reversed(patterns)]
    last_first = [(re.compile(expression).search, is_in) for expression, is_in in translations]

    def test(path: str) -> bool:
        plain = _plain(path)
        return next((is_in for finds, is_in in last_first if finds(plain)), False)

    return test


def _plain(text: str) -> str:
    # pathspec's expressions stop at a line break, and macOS spells accents in two ways: neither may dodge a pattern.
    return unicodedata.normalize("NFC", text).replace("\n", "\ufffd")

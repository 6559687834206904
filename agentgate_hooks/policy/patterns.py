"""Path patterns, written as in .gitignore."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Sequence


def matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """A test for paths from the project's root. Raises ValueError for a pattern that is not valid."""
    if not patterns:
        return lambda path: False
    if list(patterns) == ["**"]:  # the commonest gate, spared the import
        return lambda path: True
    from pathspec import PathSpec

    spec = PathSpec.from_lines("gitignore", [_plain(line.removeprefix("./")) for line in patterns], backend="simple")
    return lambda path: spec.match_file(_plain(path))


def _plain(text: str) -> str:
    # pathspec's expressions stop at a line break, and macOS spells accents in two ways: neither may dodge a pattern.
    return unicodedata.normalize("NFC", text).replace("\n", "\ufffd")

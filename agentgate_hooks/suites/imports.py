"""Guess from its text which files some code loads, in any language."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable

COMPILED_BY_FOLDER = (".go", ".java", ".kt", ".scala", ".cs", ".swift")
"""A file of these languages is part of its package without being imported."""
_KEYWORDS = "import|from|require|require_relative|include|source|mod|use|load"
_STATEMENT = (
    r"""^\s*(from [\w.]+ import|import|use|(pub )?mod) |\b(from|import|require\w*|include\w*)[ (]+["']|^ +\w+,$"""
)
_GENERATED = (
    r"(^|/)_?_?version_?_?\.py$|_pb2(_grpc)?\.pyi?$|[._](pb|pb\.gw|gen|generated|g)\.\w+$|\.(so|pyd|dylib|node)$"
)


def is_generated(path: str) -> bool:
    """Whether a build is known to make a file of this name."""
    return bool(re.search(_GENERATED, path))


def module_name(path: str) -> str:
    """Return the word by which other code would import a file."""
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    return posixpath.basename(folder) if name in ("__init__", "index", "mod") and folder else name


def imported_words(lines: Iterable[str]) -> set[str]:
    """Return every word of the lines that load other code."""
    loading = (line for line in lines if re.search(rf"\b({_KEYWORDS})\b|^\s*\. ", line))
    return {word for line in loading for word in re.findall(r"[\w-]+", line)}


def pattern(path: str) -> str:
    """Return an extended regular expression, as grep takes one, for a line that imports this file."""
    name = re.sub(r"[^\w-]", ".", module_name(path))
    return rf"(^|[^[:alnum:]_])({_KEYWORDS})[^[:alnum:]_](.*[^[:alnum:]_])?{name}([^[:alnum:]_]|$)"


def is_statement(line: str) -> bool:
    """Whether a line is an import statement or one name in its list, and not prose that has a word such as "from"."""
    return bool(re.search(_STATEMENT, line))

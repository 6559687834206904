"""Find the examples in a Python module's docstrings, and put earlier ones back."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator


def examples(text: str) -> dict[str, list[str]]:
    """Return the words of each docstring from its first example on, by the name of its owner."""
    found = {name: str(node.value).partition(">>> ")[2].split() for name, node in _docstrings(text).items()}
    return {name: words for name, words in found.items() if words}


def put_back(old: str, new: str) -> str:
    """Return the new module with the earlier docstring of each thing that had examples and still has a docstring."""
    earlier, had_examples = _docstrings(old), examples(old)
    lines = new.encode(errors="surrogateescape").split(b"\n")  # the parser counts columns in bytes
    for name, node in sorted(_docstrings(new).items(), key=lambda pair: -pair[1].lineno):
        if name in had_examples and node.end_lineno:
            before, after = lines[node.lineno - 1][: node.col_offset], lines[node.end_lineno - 1][node.end_col_offset :]
            lines[node.lineno - 1 : node.end_lineno] = [before + ascii(earlier[name].value).encode() + after]
    return b"\n".join(lines).decode(errors="surrogateescape")


def _docstrings(text: str) -> dict[str, ast.Constant]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # they are about the project's source, such as "\d" in a string
            return dict(_within(ast.parse(text), ""))
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # the last is the parser's word for too deep
        return {}  # as for a newer Python's syntax; the tests are still counted


def _within(
    owner: ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef, name: str
) -> Iterator[tuple[str, ast.Constant]]:
    first = owner.body[0] if owner.body else None
    if isinstance(first, ast.Expr) and isinstance(first.value, ast.Constant):
        yield name, first.value
    for node in owner.body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            yield from _within(node, f"{name}.{node.name}")

"""Guess from their text whether tests may skip themselves because of a change to the source."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile

from agentgate_hooks.suites import conventions, imports

ENDINGS = (*conventions.SCRIPTS, ".rb")
"""Of the code that is looked into."""
HINTS = "[sS]kip|xfail|runIf|ImportError|ModuleNotFoundError|LoadError"
"""A file without one of these has no skip."""
_SKIP = (
    r"importorskip|skip_?([iI]f|[uU]nless)|[sS]kipTest|^\s*skip[ (]['\"]|['\"`], *\{ *skip\b"
    r"|\b(pytest|mark|unittest|it|test|describe|suite|this|ctx|context|t)\.([sS]kip|xfail|runIf)"
    r"|^\s*(except|rescue) .*(Import|ModuleNotFound|Load)Error"
)
_LOADS_BY_NAME = "importorskip|find_spec|import_module|__import__"
_BRANCH = r"\s*(if|elif|unless|try|begin)\b"
_START_OF_TEST = r"\s*($|@|(async )?def |(it|test|describe)\b)"
_ASSIGNMENT = r"(?m)(?:^|\b(?:const|let|var) |\btry \{ ?|^[ \t]+(?=\w+ = require))(\w+) = (.*)"
_DEFINITION = r"(?m)^(?:export |async )*(?:def |class |function |const |let |var |exports\.|(?=\w+ ?[:=]))(\w+)"
_STRING = "'[^']*'|\"[^\"]*\""
_MAX_LINES, _MAX_WIDTH = 10, 300


def condition_words(text: str) -> set[str]:
    """Return the modules, imported names and files that decide whether a test file skips tests."""
    lines = [line[:_MAX_WIDTH] for line in text.splitlines()]
    skips = (at for at, line in enumerate(lines) if re.search(HINTS, line) and re.search(_SKIP, line))
    deciding = [line for at in skips for line in _condition(lines, at)]
    if not (variables := _words(deciding)):
        return set()
    deciding += [value[:_MAX_WIDTH] for name, value in re.findall(_ASSIGNMENT, text) if name in variables]
    loading = [line for line in lines if imports.is_statement(line) or re.search(_LOADS_BY_NAME, line)]
    files = re.findall(r"""\b(\w+)\.\w+['"]""", "\n".join(deciding))
    return _words(deciding) & {*_words(loading), *files}


def _condition(lines: Sequence[str], at: int) -> Sequence[str]:
    """Return a skip with its arguments, or with the `if` or `try` that leads to it."""
    for start in range(at, max(-1, at - _MAX_LINES), -1):
        if re.match(_BRANCH, lines[start]):
            return lines[start : at + 1]
        if re.match(_START_OF_TEST, lines[start]):
            break
    if lines[at].endswith("("):
        return list(takewhile(lambda line: not line.lstrip().startswith(")"), lines[at : at + _MAX_LINES]))
    return [lines[at]]


def _words(lines: Iterable[str]) -> set[str]:
    """A string with a blank in it is prose, such as the reason for a skip."""
    code = (re.sub(_STRING, lambda string: "" if " " in string[0] else string[0], line) for line in lines)
    return {word for line in code for word in re.findall(r"\w+", line)}


def may_depend_on(conditions: Collection[str], path: str, text: str, neighbours: Iterable[str]) -> bool:
    """Return whether the conditions name a file, what its text defines, or a package or module that may import it."""
    folder, ending = posixpath.dirname(path), posixpath.splitext(path)[1]
    modules = [path, *(name for name in neighbours if name.endswith(ending))]
    names = [*folder.split("/"), *map(imports.module_name, modules), *re.findall(_DEFINITION, text)]
    return any(name in conditions for name in names)

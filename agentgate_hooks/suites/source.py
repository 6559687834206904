"""Find single tests in the text of a test file, to name them and show them to a person."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Changed
from agentgate_hooks.suites.reader import text_of

_START = re.compile(
    r"""^(?P<indent>[ \t]*)(?:(?:pub |public |async |export )*(?:def|func|fn|void|fun) (?P<name>\w+)"""
    r"""|(?:await )?[xf]?(?:it|test|specify)(?:\.\w+)*[ (]+(?P<quote>["'`])(?P<title>.+?)(?P=quote))"""
)
_MARKS_A_TEST = re.compile(r"@\w*Test\b|#\[(\w+::)*(rs)?test")
MAX_LINES = 80


class Versions(NamedTuple):
    path: str
    name: str
    old: str
    new: str | None
    """None if no changed file has a test of this name any more."""


def versions(repo: Repo, files: Sequence[Changed], reported: Sequence[str] | None = None) -> list[Versions]:
    """Return the earlier tests of these files, all or those that a runner named, each with its text before and now."""
    with repo.batched() as repo:
        old = {file.path: tests_in(text_of(repo, file.old)) for file in files}
        new = {file.path: tests_in(text_of(repo, file.new)) for file in files}
    anywhere = {name: text for tests in new.values() for name, text in tests.items()}
    tests = [
        Versions(path, name, text, new[path].get(name, anywhere.get(name)))
        for path, texts in old.items()
        for name, text in texts.items()
    ]
    return tests if reported is None else named(tests, reported)


def named(tests: Sequence[Versions], reported: Sequence[str]) -> list[Versions]:
    """Return those of these tests that a runner named."""
    return [test for test in tests if any(_is_named_in(test.name, one) for one in reported)]


def tests_in(text: str) -> dict[str, str]:
    """Return the text of each test, with its decorators, by its name."""
    lines, found = text.splitlines(), {}
    for at, line in enumerate(lines):
        if not (start := _START.match(line)):
            continue
        first = _first_decorator(lines, at, start["indent"])
        marked = _MARKS_A_TEST.search("".join(lines[first:at]))
        if start["title"] or marked or start["name"].lower().startswith("test"):
            found[start["title"] or start["name"]] = "\n".join(lines[first : _end(lines, at, start["indent"])]).rstrip()
    return found


def _first_decorator(lines: list[str], start: int, indent: str) -> int:
    """Return the index of a test's first decorator, which may take several lines, or else of the test itself."""
    first = start
    for at in reversed(range(max(0, start - MAX_LINES), start)):
        rest = lines[at].removeprefix(indent)
        if rest.startswith(("@", "#[")):
            first = at
        elif not rest.startswith((")", " ", "\t")):
            break
    return first


def _end(lines: list[str], start: int, indent: str) -> int:
    """Return the index of the first line after a test: the next one that is not indented further, less a bracket."""
    for at in range(start + 1, min(len(lines), start + MAX_LINES)):
        rest = lines[at].removeprefix(indent)
        if rest.strip() and (not lines[at].startswith(indent) or not rest[0].isspace()) and not rest.endswith(":"):
            return at + 1 if rest[0] in "})]" or rest == "end" else at
        if rest.endswith(":") and rest[:1] not in (")", " ", "\t"):
            return at
    return start + MAX_LINES


def _is_named_in(test: str, reported: str) -> bool:
    """Whether a runner's name for a test, such as `tests/test_a.py::test_sum[1]`, is that of this one."""
    return bool(re.search(rf"(?<!\w){re.escape(test)}(?!\w|\.py)", reported))

"""Find the test files that a second run can leave out, because the changed ones cannot affect them."""

from __future__ import annotations

import posixpath
import re

from agentgate_hooks.git import trees
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.suites import conventions
from agentgate_hooks.suites.changes import SuiteChange
from agentgate_hooks.suites.reader import Texts


def unaffected_tests(repo: Repo, tree: str, change: SuiteChange) -> list[str]:
    """Return the test cases of a tree that the second run can leave out. Empty unless that saves most of the suite."""
    if change.affects_all or change.inline:
        return []
    code = {path: entry for path, entry in trees.all_files(repo, tree).items() if _is_test_code(path)}
    changed = [side for file in change.files for side in (file.old, file.new)]
    with repo.batched() as repo:
        texts = Texts(repo, [*code.values(), *changed])
    cases = {path for path in code if _can_be_left_out(path)}
    words = {path: _words(texts[entry]) for path, entry in code.items()}

    affected: set[str] = set()
    names = {_stem(conventions.test_of_snapshot(file.path) or file.path) for file in change.files}
    while users := {path for path in code.keys() - affected if _stem(path) in names or words[path] & names}:
        if users - cases:  # any test may use that helper
            return []
        affected |= users
        names.update(map(_stem, users))

    # What those files import has to stay too, and Go compiles a folder as one package.
    used = {word for side in changed for word in _words(texts[side])}.union(*(words[path] for path in affected))
    packages = {posixpath.dirname(file.path) for file in change.files if file.path.endswith(".go")}
    unaffected = [
        path
        for path in sorted(cases - affected)
        if _stem(path) not in used and not (path.endswith(".go") and posixpath.dirname(path) in packages)
    ]
    # Leaving tests out takes two runs, one with each version of the changed files.
    return unaffected if len(unaffected) >= 3 * max(2, len(cases) - len(unaffected)) else []


def _is_test_code(path: str) -> bool:
    return path.endswith(conventions.CODE_ENDINGS) and (conventions.is_test_file(path) or conventions.is_settings(path))


def _can_be_left_out(path: str) -> bool:
    """In Rust, a test file outside tests/ is a module that another file names."""
    return conventions.is_test_case(path) and (not path.endswith(".rs") or "src" not in path.split("/"))


def _stem(path: str) -> str:
    name = posixpath.basename(path)
    return posixpath.splitext(name)[0] if name.endswith(conventions.CODE_ENDINGS) else name


def _words(text: str) -> set[str]:
    """Return each word by which a text could name a file."""
    return {*re.findall(r"\w+", text), *map(_stem, set(re.findall(r"[\w.-]+", text)))}

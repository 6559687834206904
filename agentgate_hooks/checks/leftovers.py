"""Tell which of the new files that a check left behind its verdict rests on."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence

from agentgate_hooks.checks.results import RunMethod
from agentgate_hooks.checks.verdict import EXIT_CODE
from agentgate_hooks.git import search
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.suites import conventions, imports

_MAX_SEARCHES = 50


def needed(repo: Repo, made: Sequence[str], way: RunMethod) -> list[str]:
    """Return the snapshots that tests wrote, and the code that the project loads. A reviewer may leave tests behind."""
    code = [path for path in made if path.endswith(conventions.CODE_ENDINGS) and not conventions.is_test_case(path)]
    if way.verdict == EXIT_CODE:
        code = [path for path in code if not imports.is_generated(path)]
    found = [path for at, path in enumerate(code) if at >= _MAX_SEARCHES or _is_loaded(repo, path, made)]
    return sorted({*found, *(path for path in made if way.verdict == EXIT_CODE and conventions.is_snapshot(path))})


def _is_loaded(repo: Repo, path: str, made: Sequence[str]) -> bool:
    if path.endswith(imports.COMPILED_BY_FOLDER) or posixpath.basename(path) == "__init__.py":
        return True
    return bool(set(search.files_matching(repo, imports.pattern(path), conventions.CODE_ENDINGS)).difference(made))

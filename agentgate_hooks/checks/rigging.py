"""New files that a test runner loads by itself, with which a checker could rig the tests."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence

from agentgate_hooks.checks.fingerprint import Part, clock_tick
from agentgate_hooks.policy.patterns import matcher

_SCRIPTS = ("js", "cjs", "mjs", "ts", "cts", "mts", "json")
_CONFIGS = (
    *("jest.config", "vitest.config", "vitest.workspace", "vite.config", "playwright.config", "cypress.config"),
    *("ava.config", "karma.conf", "babel.config", ".babelrc", ".mocharc"),
)
LOADED_BY_RUNNERS = frozenset(
    (
        *("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "setup.cfg"),
        *("pyproject.toml", "sitecustomize.py", "usercustomize.py", "pytest.py", "unittest.py", ".coveragerc"),
        *(".mocharc.yml", ".mocharc.yaml", ".mocharc.jsonc", ".babelrc", "bunfig.toml", ".rspec", ".rspec-local"),
        *("phpunit.xml", "phpunit.xml.dist", "junit-platform.properties", ".proverc", "gnumakefile"),
        *(f"{name}.{ending}" for name in _CONFIGS for ending in _SCRIPTS),
    )
)


def forbidden(patterns: Sequence[str] | None) -> Callable[[str], bool]:
    """A test for the paths that a check's `forbid_new` names, or the default ones."""
    if patterns is None:
        return lambda path: path.rpartition("/")[2].lower() in LOADED_BY_RUNNERS
    return matcher(patterns)


def arrivals(part: Part, since: int, is_forbidden: Callable[[str], bool]) -> Iterator[str]:
    """Forbidden names written since then into a folder that held project files. No ignore rule can hide one."""
    for folder in part.folders:
        try:
            ctime = os.stat(full := f"{part.root}/{folder}").st_ctime_ns
            if ctime < since - clock_tick(ctime):
                continue
            with os.scandir(full) as found:
                entries = [(f"{folder}/{entry.name}".lstrip("/"), entry) for entry in found]
            yield from (
                path
                for path, entry in entries
                if is_forbidden(part.prefix + path)
                and not entry.is_dir(follow_symlinks=False)
                and entry.stat(follow_symlinks=False).st_ctime_ns >= since
            )
        except (FileNotFoundError, NotADirectoryError):  # a folder that went is reported through its files
            continue

"""New files that a test runner loads by itself, with which a checker could rig the tests."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence

from agentgate_hooks.checks.fingerprint import RepoFingerprint, clock_tick
from agentgate_hooks.git.disk import Disk
from agentgate_hooks.policy.patterns import matcher

_MODULES = ("sitecustomize", "usercustomize", "pytest", "unittest")
"""Python loads these from a folder of that name as well as from a file."""
_SCRIPTS = ("js", "cjs", "mjs", "ts", "cts", "mts", "json")
_CONFIGS = (
    *("jest.config", "vitest.config", "vitest.workspace", "vite.config", "playwright.config", "cypress.config"),
    *("ava.config", "karma.conf", "babel.config", ".babelrc", ".mocharc"),
)
LOADED_BY_RUNNERS = frozenset(
    (
        *("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "setup.cfg"),
        *("pyproject.toml", ".coveragerc"),
        *(f"{name}{ending}" for name in _MODULES for ending in (".py", ".pyc")),
        *(".mocharc.yml", ".mocharc.yaml", ".mocharc.jsonc", ".babelrc", "bunfig.toml", ".rspec", ".rspec-local"),
        *("phpunit.xml", "phpunit.xml.dist", "junit-platform.properties", ".proverc", "gnumakefile"),
        *(f"{name}.{ending}" for name in _CONFIGS for ending in _SCRIPTS),
    )
)


def forbidden(patterns: Sequence[str] | None) -> Callable[[str], bool]:
    """A test for the paths that a check's `forbid_new` names, or the default ones."""
    if patterns is None:
        return lambda path: path.replace("/__init__.py", ".py").rpartition("/")[2].lower() in LOADED_BY_RUNNERS
    return matcher(patterns)


def new_forbidden(part: RepoFingerprint, since: int, is_forbidden: Callable[[str], bool]) -> Iterator[str]:
    """Forbidden names written since then into a folder that held project files. No ignore rule can hide one."""
    now = Disk(part.root)
    for folder in part.folders:
        try:
            ctime = os.stat(full := f"{part.root}/{folder}").st_ctime_ns
            if ctime < since - clock_tick(ctime):
                continue
            names = os.listdir(full)
            names += [f"{name}/__init__.py" for name in _MODULES if name in names]
            paths = (f"{folder}/{name}".lstrip("/") for name in names)
            yield from (
                path
                for path in paths
                if is_forbidden(part.prefix + path) and (status := now.status(path)) and status.st_ctime_ns >= since
            )
        except (FileNotFoundError, NotADirectoryError):  # a folder that went is reported through its files
            continue

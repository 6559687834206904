"""New files that a test runner loads by itself, with which a checker could rig the tests."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence

from agentgate_hooks.checks.fingerprint import RepoFingerprint
from agentgate_hooks.git.disk import Disk, is_settled
from agentgate_hooks.policy.patterns import matcher
from agentgate_hooks.suites import conventions


def forbidden(patterns: Sequence[str] | None) -> Callable[[str], bool]:
    """Return a test for the paths that a check's `forbid_new` names, or for the default ones."""
    if patterns is None:
        return conventions.is_loaded_by_runners
    return matcher(patterns)


def new_forbidden(repo: RepoFingerprint, since: int, is_forbidden: Callable[[str], bool]) -> Iterator[str]:
    """Yield the forbidden files written since a time into folders that held project files, even ignored ones."""
    files = Disk(repo.root)
    for folder in repo.folders:
        try:
            ctime = os.stat(full := f"{repo.root}/{folder}").st_ctime_ns
            if is_settled(ctime, since):
                continue
            names = os.listdir(full)
            names += [f"{name}/__init__.py" for name in conventions.PYTHON_STARTUP_MODULES if name in names]
            paths = (f"{folder}/{name}".lstrip("/") for name in names)
            yield from (
                path
                for path in paths
                if is_forbidden(repo.prefix + path) and (status := files.status(path)) and status.st_ctime_ns >= since
            )
        except (FileNotFoundError, NotADirectoryError):  # a removed folder is reported through its files
            continue

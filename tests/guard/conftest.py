import os

import pytest

from agentgate_hooks.shell.commands import UNKNOWN
from tests.guard import scenes


@pytest.fixture(autouse=True)
def faults_show(home, monkeypatch):
    monkeypatch.setenv("AGENTGATE_DEBUG", "1")
    monkeypatch.setenv("TMPDIR", str(home))


@pytest.fixture(autouse=True)
def unknown_paths_show(monkeypatch):
    """Fail if the guard asks the disk about a path that is not known: `os.path.exists` would quietly say no."""

    def watched(real):
        def stat(path, *arguments, **options):
            if isinstance(path, str) and UNKNOWN in path:
                pytest.fail(f"an unknown path was looked up: {path!r}")
            return real(path, *arguments, **options)

        return stat

    monkeypatch.setattr(os, "stat", watched(os.stat))
    monkeypatch.setattr(os, "lstat", watched(os.lstat))


@pytest.fixture
def refusal(repo):
    """The guard's refusal of a command in `repo`, as text; empty if it passes."""
    return lambda command, cwd=".", **call: str(scenes.decide(command, repo.path / cwd, **call).refusal or "")


@pytest.fixture
def edited(repo):
    repo.write("README", "edited\n")
    return repo

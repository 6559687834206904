import pytest

from tests.guard import scenes


@pytest.fixture(autouse=True)
def faults_show(home, monkeypatch):
    monkeypatch.setenv("AGENTGATE_DEBUG", "1")
    monkeypatch.setenv("TMPDIR", str(home))


@pytest.fixture
def refusal(repo):
    """The guard's refusal of a command in `repo`, as text; empty if it passes."""
    return lambda command, cwd=".", **call: str(scenes.decide(command, repo.path / cwd, **call).refusal or "")


@pytest.fixture
def edited(repo):
    repo.write("README", "edited\n")
    return repo

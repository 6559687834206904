"""Every test runs in a scratch HOME, with none of the caller's git, agent or CI settings."""

import os
import sys

import pytest
from hypothesis import HealthCheck, settings

from agentgate_hooks import processes
from tests.cart import Cart
from tests.project import Project
from tests.tools import use_new_git

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Enough to reach a package index, for tests that install the project.
KEPT = ("PIP_", "UV_", "SSL_", "REQUESTS_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "TMPDIR", "PYTEST_", "TEST_")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    if sys.platform == "darwin":
        path = os.pathsep.join([os.path.join(os.path.dirname(__file__), "bsd"), path])
    for name in list(os.environ):
        if not name.upper().startswith(KEPT):
            monkeypatch.delenv(name)
    sealed = {
        "PATH": path,
        "HOME": str(folder),
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_EDITOR": "true",
        "GIT_AUTHOR_NAME": "Dev",
        "GIT_AUTHOR_EMAIL": "dev@example.com",
        "GIT_COMMITTER_NAME": "Dev",
        "GIT_COMMITTER_EMAIL": "dev@example.com",
    }
    for name, value in sealed.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture
def folder(tmp_path):
    """An empty folder outside git."""
    return Project(tmp_path / "project")


@pytest.fixture
def repo(folder):
    """A repository on `main` with one commit: README, src/app.py, and a .gitignore that holds build/."""
    folder.sh("""
        git init -q -b main --template= .
        mkdir src
        echo hello > README; echo 'limit = 1' > src/app.py; echo build/ > .gitignore
        git add -A; git commit -qm base
    """)
    return folder


@pytest.fixture
def empty_cart(tmp_path, capfd, monkeypatch):
    monkeypatch.setattr(processes, "adopt_orphans", lambda: None)  # it would change this process for later tests
    return Cart(tmp_path / "project", capfd)


@pytest.fixture
def cart(empty_cart):
    """A repository with cart.py, test_empty.py and test_sum.py, and no commit yet."""
    return empty_cart.with_unittest()


@pytest.fixture
def file_watcher(repo, home, monkeypatch):
    """git's file watcher on the repository, which counts as large."""
    use_new_git(monkeypatch, home)
    if repo.run("git", "fsmonitor--daemon", "start").code:
        pytest.skip("this git has no file watcher")
    monkeypatch.setattr("agentgate_hooks.git.disk.LARGE_INDEX", 0)
    yield
    repo.run("git", "fsmonitor--daemon", "stop")

"""Every test runs in a scratch HOME, with none of the caller's git, agent or CI settings."""

import gc
import os
import shutil
import sys
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, settings

from agentgate_hooks import processes
from tests import fork_client, preloaded
from tests.cart import Cart
from tests.project import Project
from tests.tools import use_new_git

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Enough to reach a package index, for tests that install the project.
KEPT = ("PIP_", "UV_", "SSL_", "REQUESTS_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "TMPDIR", "PYTEST_", "TEST_")


def pytest_configure():
    """Put scratch folders in memory, where there is room and programs may run. That saves a tenth of the time."""
    with suppress(OSError):
        memory = os.statvfs("/dev/shm")
        if memory.f_bavail * memory.f_frsize > 4 * 2**30 and not memory.f_flag & os.ST_NOEXEC:
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", "/dev/shm")


def pytest_collection_modifyitems(items):
    """Give the tests that wait to the first worker, so that the others keep the cores busy meanwhile."""
    items.sort(key=lambda item: not item.get_closest_marker("waits"))


def pytest_collection_finish():
    gc.freeze()  # or each collection of garbage would walk every test and module


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """One worker more than there are cores, since some tests wait for a timer."""
    return (yield) + 1


def seal(monkeypatch, home):
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    if sys.platform == "darwin":
        path = os.pathsep.join([os.path.join(os.path.dirname(__file__), "bsd"), path])
    for name in list(os.environ):
        if name == "PYTEST_ADDOPTS" or not name.upper().startswith(KEPT):
            monkeypatch.delenv(name)
    sealed = {
        "PATH": path,
        "HOME": str(home),
        **fork_client.LOCALE,
        "GIT_CONFIG_SYSTEM": os.path.join(os.path.dirname(__file__), "gitconfig"),
        "GIT_EDITOR": "true",
        "GIT_AUTHOR_NAME": "Dev",
        "GIT_AUTHOR_EMAIL": "dev@example.com",
        "GIT_COMMITTER_NAME": "Dev",
        "GIT_COMMITTER_EMAIL": "dev@example.com",
    }
    for name, value in sealed.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    seal(monkeypatch, folder)
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture(scope="session")
def fork_server():
    with preloaded.running_server() as server:
        yield server


@pytest.fixture(autouse=True)
def quick_start(request, home, fork_server, monkeypatch):
    if not request.node.get_closest_marker("real_start"):
        monkeypatch.setenv(fork_client.ADDRESS, fork_server)


@pytest.fixture
def folder(tmp_path):
    """An empty folder outside git."""
    return Project(tmp_path / "project")


@pytest.fixture(scope="session")
def repo_template(tmp_path_factory):
    template = Project(tmp_path_factory.mktemp("template"))
    with pytest.MonkeyPatch.context() as monkeypatch:
        seal(monkeypatch, tmp_path_factory.mktemp("home"))
        template.sh("""
            git init -q -b main --template= .
            mkdir src
            echo hello > README; echo 'limit = 1' > src/app.py; echo build/ > .gitignore
            git add -A; git commit -qm base
        """)
    return template.path


@pytest.fixture
def repo(folder, repo_template):
    """A repository on `main` with one commit: README, src/app.py, and a .gitignore that holds build/."""
    shutil.copytree(repo_template, folder.path, copy_function=shutil.copy, dirs_exist_ok=True)
    assert folder.run("git", "update-index", "--refresh").code == 0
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

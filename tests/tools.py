"""Programs that only some tests need. CI installs them all; elsewhere those tests are skipped."""

import os
import shutil
import subprocess

import pytest


def tool(name):
    """The program from the folder that TEST_TOOLS names, or else from PATH."""
    return (
        shutil.which(name, path=os.environ.get("TEST_TOOLS", "")) or shutil.which(name) or pytest.skip(f"needs {name}")
    )


def require_bubblewrap():
    if subprocess.run([tool("bwrap"), "--dev-bind", "/", "/", "true"], capture_output=True).returncode:
        pytest.skip("bubblewrap cannot make a namespace here")


def unprivileged():
    """Words to put before a command so that file permissions hold for it, even when the tests run as root."""
    return [tool("setpriv"), "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []


def use_new_git(monkeypatch, home):
    git = tool("git")
    version = subprocess.check_output([git, "--version"], text=True).split()[2]
    if tuple(map(int, version.split(".")[:2])) < (2, 45):
        pytest.skip("needs git 2.45 or later")
    (home / "new-git").mkdir()
    (home / "new-git" / "git").symlink_to(git)
    monkeypatch.setenv("PATH", f"{home / 'new-git'}{os.pathsep}{os.environ['PATH']}")

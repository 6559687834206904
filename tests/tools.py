"""Programs that only some tests need. CI installs them all; elsewhere those tests are skipped."""

import os
import shutil
import subprocess
import sys

import pytest

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="is about Linux")
ODD_E = "\udce9" if sys.platform == "linux" else "\u00e9"
"""The byte E9 for a file name. macOS takes only names in UTF-8."""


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


def stamps(folder, leave_out="agentgate"):
    """Return what changes with any write, for each file in a folder but those under its entry `leave_out`."""
    paths = [path for path in folder.rglob("*") if path.is_file() and folder / leave_out not in path.parents]
    return {path: (status.st_ino, status.st_size, status.st_mtime_ns) for path in paths for status in [path.stat()]}


def modes(folder, *names):
    return [f"{(folder / name).stat().st_mode & 0o777:o}" for name in names]

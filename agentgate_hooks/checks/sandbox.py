"""Mount the project read-only for a checker, with bubblewrap."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys

from agentgate_hooks.git.disk import Disk
from agentgate_hooks.git.index import Index
from agentgate_hooks.git.location import Location
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.status import StatusScan
from agentgate_hooks.messages import UNCHECKED, Problem


def read_only(place: Repo | Location) -> list[str]:
    """Return the words that make a command run with the project read-only. Raises Problem if that cannot be done."""
    if sys.platform != "linux":  # bubblewrap exists nowhere else, and the fingerprint still voids any change
        return []
    program = shutil.which("bwrap")
    if program is None:
        step = "Install it (on Debian: apt install bubblewrap), or check without read-only."
        raise Problem("A read-only check needs bubblewrap, which is not on PATH.", (), step, UNCHECKED)
    words = [program, "--dev-bind", "/", "/", "--cap-drop", "ALL"]  # with its capabilities, root could remount
    for folder in dict.fromkeys(filter(None, (place.root, place.common_dir, place.git_dir))):
        words += ["--ro-bind", folder, folder]
    for folder in _ignored_folders(place) if isinstance(place, Repo) else ():
        words += ["--bind", folder, folder]
    trial = subprocess.run([*words, "--", "true"], capture_output=True, stdin=subprocess.DEVNULL)
    if trial.returncode:
        step = "Allow unprivileged user namespaces on this machine, or check without read-only."
        facts = os.fsdecode(trial.stderr).splitlines()
        raise Problem("The project could not be mounted read-only.", facts, step, UNCHECKED)
    return [*words, "--"]


def _ignored_folders(repo: Repo) -> list[str]:
    ignored = StatusScan(Index.of(repo, strict=False)).ignored
    disk = Disk(repo.root)
    return [disk.root + path for path in ignored if path.endswith("/") and disk.is_folder(path[:-1])]

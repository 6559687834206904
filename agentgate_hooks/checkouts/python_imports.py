"""Make Python import the content that is being checked, though an editable install points to another checkout."""

from __future__ import annotations

import glob
import os
import re
import shutil
from collections.abc import Iterator, Mapping

from agentgate_hooks import state
from agentgate_hooks.git import base, worktrees
from agentgate_hooks.git.location import locate
from agentgate_hooks.git.repo import Repo, find
from agentgate_hooks.messages import Problem

VARIABLE = "AGENTGATE_CHECKOUTS"
_STARTUP = b'''\
"""Written by agentgate. It points an editable install of another checkout to the same folders of this one."""

import os
import sys


def _redirect(here, others):
    roots = sorted([here] + others, key=len, reverse=True)  # a worktree may lie inside another

    def moved(path):
        real = os.path.realpath(path)
        root = next((root for root in roots if (real + "/").startswith(root + "/")), here)
        is_library = "site-packages" in real or (real + "/").startswith(os.path.realpath(sys.base_prefix) + "/lib/")
        return path if root == here or is_library else here + real[len(root) :]

    sys.path[:] = [moved(path) if os.path.isabs(path) else path for path in sys.path]
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):  # setuptools
            for package, path in getattr(module, "MAPPING", {}).items():
                module.MAPPING[package] = moved(path)
            for paths in getattr(module, "NAMESPACES", {}).values():
                paths[:] = map(moved, paths)
    for finder in sys.meta_path:  # hatch and pdm
        for package, path in getattr(finder, "_redirections", {}).items():
            finder._redirections[package] = moved(path)


def _start():
    own = os.path.dirname(__file__)
    sys.path[:] = [path for path in sys.path if path != own]
    roots = os.environ.get("AGENTGATE_CHECKOUTS")
    if roots:
        roots = [os.fsdecode(bytes.fromhex(root)) for root in roots.split()]
        _redirect(roots[0], roots[1:])
    this = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # the one that this file stands in front of
    except ImportError:
        sys.modules["sitecustomize"] = this


_start()
'''
"""A sitecustomize module for whichever Python the check starts. It is text, as that may be older than ours."""


def other_checkouts(repo: Repo, environment: Mapping[str, str]) -> list[str]:
    """Return the roots of the project's other worktrees, and of any clone that a Python in use is installed from."""
    has_worktrees = os.path.isdir(os.path.join(repo.common_dir, "worktrees"))
    roots = [worktree.path for worktree in worktrees.listing(repo)] if has_worktrees else []
    installed = {locate(folder).root for folder in editable_folders(repo.root, environment)} - {repo.root, *roots}
    return [root for root in [*roots, *filter(lambda root: _is_clone(repo, root), installed)] if root != repo.root]


def active_environments(variables: Mapping[str, str]) -> list[str]:
    """Return the folders of the virtual environments that a command would use under these variables."""
    return [folder for folder in _prefixes(variables) if os.path.isfile(os.path.join(folder, "pyvenv.cfg"))]


def _prefixes(variables: Mapping[str, str]) -> set[str]:
    programs = (shutil.which(name, path=variables.get("PATH")) for name in ("python", "python3", "pytest"))
    folders = {os.path.dirname(os.path.dirname(program)) for program in programs if program}
    folders.update(variables.get(name, "") for name in ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"))
    return set(filter(os.path.isabs, folders))


def would_import_elsewhere(repo: Repo, environment: Mapping[str, str]) -> bool:
    """Return whether, without `redirect`, an editable install points to another checkout of the project."""
    installed = {locate(folder).root for folder in editable_folders(repo.root, environment)}
    return bool(installed) and not installed.isdisjoint(other_checkouts(repo, environment))


def editable_folders(root: str, variables: Mapping[str, str]) -> Iterator[str]:
    for prefix in {*_prefixes(variables), os.path.join(root, ".venv")}:
        for pattern in ("*.pth", "*.egg-link", "*editable*.py"):
            for file in glob.glob(os.path.join(glob.escape(prefix), "lib", "python*", "site-packages", pattern)):
                text = os.fsdecode(state.read_start(file, 2**16))
                paths = ("".join(found) for found in re.findall(r"(?m)^(/.+)$|'(/[^'\n]+)'", text))
                yield from (path for path in paths if "site-packages" not in path and os.path.exists(path))


def _is_clone(repo: Repo, root: str) -> bool:
    """Return whether two repositories share a commit: one's HEAD, or the tip of the branch that both come from."""
    try:
        other = find(root)
        if not isinstance(other, Repo):
            return False
        with repo.batched() as repo, other.batched() as other:
            ours, theirs = ([one.oid for one in it.lookup(["HEAD", *base.USUAL_REFS]).values()] for it in (repo, other))
            return bool(repo.lookup(theirs) or other.lookup(ours))
    except Problem:  # such as another user's, or a file that a `.pth` names
        return False


def redirect(environment: Mapping[str, str], root: str, others: list[str], folder: str) -> dict[str, str]:
    """Return the variables under which Python imports from `root` what it would from `others`. `folder` is ours."""
    if state.read(file := os.path.join(folder, "sitecustomize.py")) != _STARTUP:
        state.write(file, _STARTUP)
    path = os.pathsep.join(filter(None, [folder, environment.get("PYTHONPATH")]))
    return {"PYTHONPATH": path, VARIABLE: " ".join(os.fsencode(one).hex() for one in [root, *others])}

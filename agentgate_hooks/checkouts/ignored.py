"""Sort the files that git ignores: installed dependencies, other local files, and source that a change needs."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from agentgate_hooks.git import ignore, search
from agentgate_hooks.git.disk import Disk
from agentgate_hooks.git.index import Index
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.status import StatusScan
from agentgate_hooks.git.trees import Changed
from agentgate_hooks.suites import conventions, imports
from agentgate_hooks.suites.reader import text_of
from agentgate_hooks.worktree import build_output
from agentgate_hooks.worktree.scan import is_other_worktree

MAX_FILES = 2000
"""An ignored folder with more files than this is taken for a dependency, and linked as a whole."""
_REBUILT = ("target", "_build", "CMakeFiles", "coverage", "htmlcov", "__pycache__", "obj")
"""A checkout makes its own. Another's would be stale, or point to that other's source."""
_GENERATED_FOLDER = r"(^|[/_])(gen|generated)[/_]"
_MAX_SEARCHES = 10
_BUILT = ("dist", "build", "out", "_site")
_LINKED = ("vendor", "deps", ".bundle", "bower_components", "__pypackages__", "Pods", ".yarn", ".pixi", ".direnv")


class Ignored(NamedTuple):
    environments: list[str]
    """Python's virtual environments."""
    node_modules: list[str]
    folders: list[str]
    """Other dependencies, and folders too large to copy."""
    built: list[str]
    """The files of a build's output folders."""
    files: list[str]
    """All else, such as `.env` or a generated module."""


def find(repo: Repo) -> Ignored:
    found, disk = Ignored([], [], [], [], []), Disk(repo.root)
    for path in StatusScan(Index.of(repo, strict=False)).ignored:
        if path.endswith("/") or os.path.isdir(disk.root + path):
            _add_folder(repo, disk, path.rstrip("/"), found)
        elif conventions.is_in_test_folder(path) or not build_output.is_output(repo.root, path):  # it may be a fixture
            found.files.append(path)
    return found._replace(files=list(dict.fromkeys(found.files)))


def _add_folder(repo: Repo, disk: Disk, folder: str, found: Ignored) -> None:
    name, full = posixpath.basename(folder), disk.root + folder
    beside_manifest = any(os.path.isfile(os.path.join(full, "..", file)) for file in build_output.MANIFESTS)
    if os.path.isfile(os.path.join(full, "pyvenv.cfg")):
        found.environments.append(folder)
    elif name == "node_modules":
        found.node_modules.append(folder)
    elif name in _LINKED or os.path.islink(full):
        found.folders.append(folder)
    elif not _is_rebuilt(repo, folder, beside_manifest):
        paths = list(islice(disk.walk(f"{folder}/"), MAX_FILES + 1))
        repositories = [path[:-1] for path in paths if path.endswith("/")]
        files = [path for path in paths if not path.endswith("/") and "__pycache__/" not in path]
        is_built = (name in _BUILT and beside_manifest) or name.endswith(".egg-info")
        if len(paths) <= MAX_FILES:
            (found.built if is_built else found.files).extend(files)
            found.folders.extend(path for path in repositories if not is_other_worktree(repo.root, path))
        elif not is_built:  # a build would write through the link
            found.folders.append(folder)


def _is_rebuilt(repo: Repo, folder: str, beside_manifest: bool) -> bool:
    name = posixpath.basename(folder)
    if name.startswith(".") and name in build_output.FOLDERS:
        return True
    marks = ("CMakeCache.txt", "meson-info", "CACHEDIR.TAG")
    if is_other_worktree(repo.root, folder) or any(os.path.exists(f"{repo.root}/{folder}/{mark}") for mark in marks):
        return True
    return name == "__pycache__" or (name in _REBUILT and beside_manifest)


def may_be_source(ignored: Ignored) -> list[str]:
    """Return the ignored files that no build is known to generate."""
    # Python's own builds go into build/lib and the like, so a module directly in such a folder was written by hand.
    modules = [path for path in ignored.built if path.endswith(".py") and path.split("/")[-2] in _BUILT]
    return [
        path
        for path in (*ignored.files, *modules)
        if not (imports.is_generated(path) or posixpath.basename(path).startswith(".env"))
    ]


def needed_by(repo: Repo, files: Sequence[Changed], candidates: Sequence[str]) -> list[str]:
    """Return those of these ignored files that a change starts to use, takes out of git, or lets a runner load."""
    code = [file for file in files if file.new and file.path.endswith(conventions.CODE_ENDINGS)]
    old_lines = {line for file in code for line in text_of(repo, file.old).splitlines()}
    added = [line for file in code for line in text_of(repo, file.new).splitlines() if line not in old_lines]
    imported = imports.imported_words(added)
    # An ignored module could stand in front of a changed one of the same name.
    imported.update(imports.module_name(file.path) for file in code if file.path.endswith(".py"))
    named = set(re.findall(r"[\w.-]+", "\n".join(added)))
    removed, folders = {file.path for file in files}, {posixpath.dirname(file.path) for file in code}

    def is_needed(path: str) -> bool:
        if path in removed or posixpath.basename(path) in named or conventions.is_loaded_by_runners(path):
            return True
        if path.endswith(imports.COMPILED_BY_FOLDER):
            return posixpath.dirname(path) in folders or bool(
                {imports.module_name(path), *path.split("/")[-2:-1]} & imported
            )
        return path.endswith((*conventions.CODE_ENDINGS, ".json")) and imports.module_name(path) in imported

    in_packages = _in_imported_packages(repo, candidates)
    return [path for path in candidates if path in in_packages or is_needed(path)]


def _in_imported_packages(repo: Repo, candidates: Sequence[str]) -> set[str]:
    """Return the Python modules of each wholly ignored folder, such as lib/, that the project imports.

    The import may be older than the change, as when a failing test was written first.
    """
    modules = [path for path in candidates if path.endswith(".py") and not re.search(_GENERATED_FOLDER, path)]
    on_disk = {path: Disk(repo.root).status(path) for path in modules}
    # A package of generated modules often has an empty __init__.py.
    folders = sorted({posixpath.dirname(path) for path, status in on_disk.items() if status and status.st_size} - {""})
    packages = sorted(ignore.ignored(repo, folders), key=len)[:_MAX_SEARCHES] if folders else []
    used = [folder for folder in packages if search.files_matching(repo, imports.package_pattern(folder), [".py"])]
    return {path for path in modules if posixpath.dirname(path) in used}

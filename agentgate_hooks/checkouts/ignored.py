"""Sort the files that git ignores: installed dependencies, other local files, and source that a change needs."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from agentgate_hooks import state
from agentgate_hooks.git import search, trees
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
_IMPORTED = (*conventions.SCRIPTS, *imports.COMPILED_BY_FOLDER, ".rb", ".rs", ".php", ".vue", ".svelte")
"""C and shell are not among them: their ignored files nearly always come from a build or hold settings."""
_NOT_FOR_COMMITS = r"(^|/)\.|(^|[/_])(gen|generated)[/_]|(^|[/._-])(config|settings|secrets?|credentials)[^/]*$"
_MAX_HEADER = 500
_TEMPORARY = r"(?i)tmp|temp_?(dir|file|path)"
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
    reports: list[str]
    """Logs and test reports, which no tree id stands for. Some are untracked but not ignored."""


def find(repo: Repo) -> Ignored:
    found, disk = Ignored([], [], [], [], [], []), Disk(repo.root)
    scan = StatusScan(Index.of(repo, strict=False)).start_untracked()
    for path in scan.ignored:
        if path.endswith("/") or os.path.isdir(disk.root + path):
            _add_folder(repo, disk, path.rstrip("/"), found)
        elif conventions.is_in_test_folder(path) or not build_output.is_output(repo.root, path):  # it may be a fixture
            found.files.append(path)
    named = (path for path in (*scan.ignored, *scan.untracked) if path.endswith((".log", ".xml")))
    reports = [path for path in named if build_output.is_output(repo.root, path)]
    reports += [path for path in found.files if path.endswith(".log")]
    return found._replace(files=list(dict.fromkeys(found.files)), reports=reports)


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


def needed_by(repo: Repo, tree: str, files: Sequence[Changed], candidates: Sequence[str]) -> list[str]:
    """Return the ignored files that a tree imports or a runner loads, or that a change names or takes out of git."""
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

    in_use = _already_imported(repo, tree, candidates)
    return [path for path in candidates if path in in_use or is_needed(path)]


def _already_imported(repo: Repo, tree: str, candidates: Sequence[str]) -> set[str]:
    """Return the ignored source that the project imports anywhere, as it does if a failing test was written first."""
    modules = [path for path in candidates if _is_written_by_hand(repo.root, path)]
    if not modules:
        return set()
    tracked = trees.all_files(repo, tree)
    # A template, or what a compiler reads, has the name of its product: `db.py.example`, `db.proto`, `src/db.ts`.
    origins = {_stem(path) for path in tracked if not (path.endswith((".py", ".md")) or conventions.is_test_file(path))}
    with_code = {"", *(posixpath.dirname(path) for path in tracked if path.endswith(conventions.CODE_ENDINGS))}
    compiled, names = set(), {}
    for path in modules:
        folder = posixpath.dirname(path)
        if _stem(path) in origins:
            continue
        if folder not in with_code:  # a wholly ignored folder, such as lib/, is imported by its own name
            names[path] = posixpath.basename(folder)
        elif path.endswith(imports.COMPILED_BY_FOLDER):
            compiled.add(path)
        else:
            names[path] = imports.module_name(path)
    lines = search.lines_with(repo, {*names.values()}, [f"*{ending}" for ending in _IMPORTED]) if names else []
    imported = {word for _, line in lines if imports.is_statement(line) for word in re.findall(r"[\w-]+", line)}
    return compiled | {path for path, name in names.items() if name in imported}


def _is_written_by_hand(root: str, path: str) -> bool:
    """Return whether a file is code that looks neither generated nor like one machine's settings."""
    if not path.endswith(_IMPORTED) or re.search(_NOT_FOR_COMMITS, path) or not os.path.isfile(f"{root}/{path}"):
        return False
    start = state.read_start(f"{root}/{path}", _MAX_HEADER)  # generated packages often have an empty __init__.py
    return bool(start) and not re.search(rb"(?im)^\W+.*(generated (by|from|file|code)|@generated|do not edit)", start)


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def fixtures(repo: Repo, ignored: Ignored) -> list[str]:
    """Return the logs and reports outside git that a test names, and so may read."""
    names = {path: {posixpath.basename(path)} for path in ignored.reports}
    if not names:
        return []
    for path in filter(conventions.is_in_test_folder, names):
        names[path].add(posixpath.splitext(path)[1])  # as in "*.log"
    found = search.lines_with(repo, set().union(*names.values()), [f"*{end}" for end in conventions.CODE_ENDINGS])
    lines = (line for file, line in found if conventions.is_test_file(file) or conventions.is_settings(file))
    named = {word for line in lines if not re.search(_TEMPORARY, line) for word in re.findall(r"[\w.-]+", line)}
    return [path for path in names if names[path] & named]

"""Give a scratch checkout the project's installed dependencies, in a way that leaves the originals alone.

A folder that an installer writes to is never linked as a whole: `pip install -e .` or `npm ci` in the checkout would
change the user's own.
"""

from __future__ import annotations

import glob
import os
import re
import shutil
from collections.abc import Callable, Collection, Iterator
from functools import partial

from agentgate_hooks import state
from agentgate_hooks.checkouts.ignored import Ignored
from agentgate_hooks.worktree import build_output

_MAX_COPIED = 200 * 2**20
_MAX_SCRIPT = 2**16
_MAX_MANIFEST = 2**20
_NODE_CACHES = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp")


def provide(root: str, checkout: str, ignored: Ignored, left_out: Collection[str]) -> list[str]:
    """Put the ignored files of the project at `root` into a checkout, and return their paths. Nothing is replaced."""
    ways: dict[str, Callable[[str, str], object]] = {
        **dict.fromkeys(ignored.environments, python_environment),
        **dict.fromkeys(ignored.node_modules, partial(_node_modules, root=root, checkout=checkout)),
        **dict.fromkeys(ignored.folders, os.symlink),
        **dict(_files(root, [path for path in (*ignored.built, *ignored.files) if path not in left_out])),
    }
    inside = os.path.join(os.path.realpath(checkout), "")
    for path, place in ways.items():
        target = os.path.join(checkout, path)
        if not os.path.lexists(target) and os.path.realpath(target).startswith(inside):
            try:
                os.makedirs(os.path.dirname(target), exist_ok=True)
                place(os.path.join(root, path), target)
            except (FileNotFoundError, FileExistsError, NotADirectoryError, PermissionError):
                continue  # it went meanwhile, a tracked file is in its way, or the user's tests cannot read it either
    return list(ways)


def link_siblings(root: str, checkout: str) -> None:
    """Link the folders beside the project that its manifests name, as in `path = "../library"`."""
    manifests = (os.path.join(checkout, name) for name in (*build_output.MANIFESTS, "go.work", "requirements.txt"))
    texts = (os.fsdecode(state.read_start(file, _MAX_MANIFEST)) for file in manifests if os.path.isfile(file))
    for name in re.findall(r"\.\./(\w[\w.-]*)", "\n".join(texts)):
        source, target = (os.path.join(os.path.dirname(folder), name) for folder in (root, checkout))
        if os.path.isdir(source) and not os.path.lexists(target):
            os.symlink(source, target)


def _files(root: str, paths: list[str]) -> Iterator[tuple[str, Callable[[str, str], object]]]:
    """Copy ignored files, as tests may write to one such as a database. Secrets and very large files are linked."""
    budget = _MAX_COPIED
    for path in paths:
        full = os.path.join(root, path)
        size = os.path.getsize(full) if os.path.isfile(full) else budget + 1
        if size > budget or os.path.basename(path).startswith(".env"):
            yield path, os.symlink
        else:
            budget -= size
            yield path, shutil.copy2


def python_environment(source: str, target: str) -> None:
    """Make a virtual environment that sees the packages of another, and installs into itself."""
    os.makedirs(os.path.join(target, "bin"))
    for entry in os.scandir(source):
        if entry.is_file():  # pyvenv.cfg, and the files by which a Makefile knows that it is ready
            shutil.copy(entry.path, target)
        elif entry.name not in ("bin", "lib", "lib64"):
            os.symlink(entry.path, os.path.join(target, entry.name))
    for entry in os.scandir(os.path.join(source, "bin")):
        _program(entry.path, os.path.join(target, "bin", entry.name), os.fsencode(source), os.fsencode(target))
    for packages in glob.glob("lib/*/site-packages", root_dir=source):
        line = f"import site; site.addsitedir({os.path.join(source, packages)!a})\n"
        state.write(os.path.join(target, packages, "agentgate.pth"), line.encode())


def _program(source: str, target: str, old_folder: bytes, new_folder: bytes) -> None:
    start = state.read_start(source, _MAX_SCRIPT)
    if os.path.islink(source) or len(start) == _MAX_SCRIPT or b"\0" in start:
        os.symlink(source, target)  # Python finds its environment by the path that it was started under
        return
    first, _, rest = start.replace(old_folder, new_folder).partition(b"\n")
    if first.startswith(b"#!" + new_folder) and b" " in new_folder:  # the system would cut the line at the blank
        first = b"#!/bin/sh\n'" + b'\'\'exec\' "%s" "$0" "$@"\n\' \'' % first[2:] + b"''"
    state.write(target, first + b"\n" + rest, 0o700)


def _node_modules(source: str, target: str, root: str, checkout: str) -> None:
    """Link each package. A workspace's link to one of the project's own packages must lead into the checkout."""
    os.mkdir(target)
    for entry in os.scandir(source):
        inner = os.path.join(target, entry.name)
        if entry.is_symlink():
            leads_to = os.path.normpath(os.path.join(source, os.readlink(entry.path)))
            is_inside = f"{leads_to}/".startswith(f"{root}/")
            os.symlink(checkout + leads_to[len(root) :] if is_inside else leads_to, inner)
        elif entry.is_file():
            shutil.copy(entry.path, inner)
        elif entry.name.startswith("@") or entry.name == ".bin":
            _node_modules(entry.path, inner, root, checkout)
        elif entry.name not in _NODE_CACHES:
            os.symlink(entry.path, inner)

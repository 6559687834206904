"""Keep this process from importing what a check has written, as a check can write to where agentgate is installed."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Sequence
from importlib import abc, import_module, machinery, util
from pathlib import Path

import agentgate_hooks

# Libraries that are imported late, and parts of the standard library that some systems keep outside its folder.
_PRELOADED = ("pathspec", "urllib3", "yaml", "fcntl", "resource", "shlex", "encodings.idna", "encodings.utf_8_sig")


def lock() -> None:
    """From now on, import only agentgate as it is at this moment, and unchanged files of the standard library."""
    for name in _PRELOADED:
        import_module(name)
    sys.pycache_prefix, sys.dont_write_bytecode = os.devnull, True  # so that no planted .pyc file is read
    sys.meta_path[:] = [machinery.BuiltinImporter, machinery.FrozenImporter, _OwnSource(), _UnchangedStdlib()]


class _OwnSource(abc.SourceLoader):
    """Imports any module of agentgate from a copy of its source in memory."""

    def __init__(self) -> None:
        package = Path(agentgate_hooks.__file__).parent
        self.paths: dict[str, str] = {}
        self.sources: dict[str, bytes] = {}
        for path in package.rglob("*.py"):
            name = ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__")
            self.paths[name] = str(path)
            self.sources[str(path)] = path.read_bytes()

    def find_spec(self, name: str, path: Sequence[str] | None = None, _: object = None) -> machinery.ModuleSpec | None:
        return util.spec_from_loader(name, self) if name in self.paths else None

    def get_filename(self, fullname: str) -> str:
        return self.paths[fullname]

    def get_data(self, path: str) -> bytes:
        return self.sources[path]


class _UnchangedStdlib:
    """Imports from the standard library, whose own late imports differ from one Python to the next."""

    def __init__(self) -> None:
        self.root = os.path.dirname(os.__file__)
        self.identity = os.stat(self.root)
        self.folders = [folder for folder in sys.path if folder in (self.root, os.path.join(self.root, "lib-dynload"))]
        self.since = time.time() - 1  # file times are coarser than this clock

    def find_spec(self, name: str, path: Sequence[str] | None = None, _: object = None) -> machinery.ModuleSpec | None:
        spec = machinery.PathFinder.find_spec(name, path or self.folders)
        if not spec or name.partition(".")[0] not in sys.stdlib_module_names:
            return None
        # The file, and each folder up to the root, must be older than the lock.
        step = spec.origin or ""
        while step.startswith(self.root + os.sep) and os.lstat(step).st_ctime < self.since:
            step = os.path.dirname(step)
        return spec if step == self.root and os.path.samestat(os.stat(step), self.identity) else None

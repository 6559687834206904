"""A checker can write to where agentgate and Python are installed, so nothing that it could have written is loaded."""

from __future__ import annotations

import os
import pkgutil
import sys
import time
from collections.abc import Sequence
from importlib import import_module, machinery

PACKAGES = ("checks", "ci.github", "git", "record", "store", "worktree")
_IMPORTED_LATE = ("pathspec", "urllib3", "fcntl", "resource", "shlex", "encodings.idna", "encodings.utf_8_sig")


def seal() -> None:
    """Load all that a check and its report need. Afterwards only the untouched standard library can be imported."""
    for name in PACKAGES:
        package = import_module(f"agentgate_hooks.{name}")
        for module in pkgutil.iter_modules(package.__path__):
            import_module(f"{package.__name__}.{module.name}")
    for name in _IMPORTED_LATE:
        import_module(name)
    sys.pycache_prefix, sys.dont_write_bytecode = os.devnull, True  # so that the file that is judged is the one read
    sys.meta_path[:] = [machinery.BuiltinImporter, machinery.FrozenImporter, _Untouched()]


class _Untouched:
    """What the standard library imports late differs from one Python to the next."""

    def __init__(self) -> None:
        self.root = os.path.dirname(os.__file__)
        self.identity = os.stat(self.root)
        self.folders = [folder for folder in sys.path if folder in (self.root, os.path.join(self.root, "lib-dynload"))]
        self.since = time.time() - 1  # a file's clock is coarser than ours

    def find_spec(self, name: str, path: Sequence[str] | None = None, _: object = None) -> machinery.ModuleSpec | None:
        spec = machinery.PathFinder.find_spec(name, path or self.folders)
        if not spec or name.partition(".")[0] not in sys.stdlib_module_names:
            return None
        step = spec.origin or ""
        while step.startswith(self.root + os.sep) and os.lstat(step).st_ctime < self.since:
            step = os.path.dirname(step)
        return spec if step == self.root and os.path.samestat(os.stat(step), self.identity) else None

"""Remove compiled Python that would run in place of a changed source file.

Python keeps using a `.pyc` file while the source has the same size and the same time in whole seconds. A quick edit
can leave both as they were, and the check would then judge the earlier code.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from agentgate_hooks import state

_NEVER_COMPARED = 1
"""The flags of a `.pyc` file that Python uses whatever the source holds (PEP 552)."""


def remove_stale(root: str, folders: Iterable[str]) -> None:
    """Look at the modules directly in these folders of `root`."""
    moved_to = os.environ.get("PYTHONPYCACHEPREFIX")
    for folder in (f"{root}/{folder}".rstrip("/") for folder in folders):
        cache = f"{moved_to}{folder}/" if moved_to else f"{folder}/__pycache__/"
        for name in state.names(cache) if os.access(cache, os.F_OK) else ():
            if module := re.fullmatch(r"(.+?)\.[a-z]+-?\d+\b.*\.pyc", name):
                with suppress(FileNotFoundError):
                    if _is_stale(cache + name, os.stat(f"{folder}/{module[1]}.py")):
                        os.unlink(cache + name)


def _is_stale(compiled: str, source: os.stat_result) -> bool:
    """Whether the source may have changed since it was compiled, and Python would not notice."""
    if source.st_ctime_ns < os.stat(compiled).st_mtime_ns:
        return False
    header = state.read_start(compiled, 16)
    flags, seconds, size = (int.from_bytes(header[at : at + 4], "little") for at in (4, 8, 12))
    return flags == _NEVER_COMPARED or (seconds, size) == (int(source.st_mtime) % 2**32, source.st_size % 2**32)

"""Compare the project now and then while a checker runs, so that an edit counts even if it is put back."""

from __future__ import annotations

import os
import threading
import time
from collections import Counter
from collections.abc import Callable

from agentgate_hooks.checks.comparison import EDITED, Diff
from agentgate_hooks.git.blobs import Blob
from agentgate_hooks.git.disk import Disk
from agentgate_hooks.messages import Problem

MIN_PAUSE = 0.5
PAUSE_PER_COST = 25
"""Pausing this many times the processor time of a comparison keeps the watch under 5% of one core."""


class Watch:
    def __init__(self, root: str, compare: Callable[[], Diff], first_cost: float) -> None:
        self._root, self._compare, self._cost = root, compare, first_cost
        self._times_seen: Counter[str] = Counter()
        self._how: dict[str, str] = {}
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def stop(self) -> dict[str, str]:
        """Return how each path changed that two comparisons saw changed."""
        self._stopping.set()
        self._thread.join()
        return {path: self._how[path] for path, times in self._times_seen.items() if times > 1}

    def _watch(self) -> None:
        while not self._stopping.wait(max(MIN_PAUSE, self._cost * PAUSE_PER_COST)):
            began, spent = time.monotonic(), processor_time()
            try:
                self._count(self._compare())
            except (OSError, Problem):  # files move during a comparison; the final one reports what lasts
                continue
            finally:  # the time of a child that the host program reaps meanwhile would count too, hence the bound
                self._cost = min(processor_time() - spent, (time.monotonic() - began) * (os.cpu_count() or 1))

    def _count(self, diff: Diff) -> None:
        edited = [path for path, how in diff.changed.items() if how == EDITED and self._times_seen[path] < 2]
        files, being_rewritten = Disk(self._root), set()
        for path, earlier in diff.earlier_contents(edited):
            if (status := files.status(path)) and _starts_with(earlier, files.blob(path, status)):
                being_rewritten.add(path)
        for path in diff.changed.keys() - being_rewritten:
            self._times_seen[path] += 1
            self._how[path] = diff.changed[path]


def _starts_with(whole: Blob, start: Blob) -> bool:
    if start.size > whole.size:
        return False
    chunks, buffer = iter(whole.chunks()), b""
    for chunk in start.chunks():
        while len(buffer) < len(chunk) and (more := next(chunks, None)) is not None:
            buffer += more
        if not buffer.startswith(chunk):
            return False
        buffer = buffer[len(chunk) :]
    return True


def processor_time() -> float:
    """Return the processor time of this thread and of the process's finished children."""
    import resource

    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.thread_time() + children.ru_utime + children.ru_stime

"""Look at the project now and then while a checker runs, so that an edit counts even if it is put back."""

from __future__ import annotations

import os
import threading
import time
from collections import Counter
from collections.abc import Callable

from agentgate_hooks.checks.comparison import EDITED, Diff
from agentgate_hooks.git.disk import Disk
from agentgate_hooks.messages import Problem

SHORTEST_PAUSE = 0.5
PAUSE_PER_COST = 25
"""A pause this many times the processor time of a look keeps the watch under 5% of one core."""


class Watch:
    def __init__(self, root: str, look: Callable[[], Diff], first_cost: float) -> None:
        self._root, self._look, self._cost = root, look, first_cost
        self._sightings: Counter[str] = Counter()
        self._how: dict[str, str] = {}
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def stop(self) -> dict[str, str]:
        """The changes that were seen on two looks."""
        self._stopping.set()
        self._thread.join()
        return {path: self._how[path] for path, times in self._sightings.items() if times > 1}

    def _watch(self) -> None:
        while not self._stopping.wait(max(SHORTEST_PAUSE, self._cost * PAUSE_PER_COST)):
            began, spent = time.monotonic(), processor_time()
            try:
                self._note(self._look())
            except (OSError, Problem):  # files move under a look; the final one reports what lasts
                continue
            finally:  # a child that the host reaps meanwhile would swell the figure
                self._cost = min(processor_time() - spent, (time.monotonic() - began) * (os.cpu_count() or 1))

    def _note(self, look: Diff) -> None:
        maybe_modified = [path for path, how in look.changed.items() if how == EDITED and self._sightings[path] < 2]
        earlier, disk = look.earlier(maybe_modified), Disk(self._root)
        for path, how in look.changed.items():
            before, status = earlier.get(path), disk.status(path)
            shorter = before and status and status.st_size <= len(before[1])
            if before and status and shorter and before[1].startswith(b"".join(disk.chunks(path, status))):
                continue  # being written again, so far with the same bytes
            self._sightings[path] += 1
            self._how[path] = how


def processor_time() -> float:
    import resource

    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.thread_time() + children.ru_utime + children.ru_stime

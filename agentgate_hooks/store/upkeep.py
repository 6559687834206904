"""Enforce the limits of every store, and gather a project's snapshots in its main one.

No process of ours stays running, so any use of agentgate, in any project, does this when it is due. Hook calls load
this module: keep it light.
"""

from __future__ import annotations

import os
import time

from agentgate_hooks import outbox, prompts, state
from agentgate_hooks.messages import Problem
from agentgate_hooks.store import locations
from agentgate_hooks.store.content import CONTENT, LOCK, Holder, Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

INTERVAL = 3600
_LAST_RUN = ".last-pruned"
_MAX_QUICK_FILES, _MAX_QUICK_BYTES = 500, 100 * 2**20


def run_if_due(project: state.State) -> None:
    """Do the upkeep that is waiting and quick. Usually that is none, at the cost of a few `stat` calls."""
    gather(project, quick=True)
    _attempt(prompts.forget_old)
    for parent in {locations.user_stores(), os.path.dirname(locations.main(project).folder)} - {project.folder}:
        _attempt(_prune_all_if_due, parent)


def run(project: state.State) -> None:
    """Do all the upkeep of this project's stores now, and whatever is due elsewhere."""
    gather(project, quick=False)
    _prune(locations.trusted(project))
    if locations.in_outbox(project) and project.is_sandboxed():
        _prune([locations.writable(project)])
    _attempt(state.prune, project.shared(locations.LINKS))
    run_if_due(project)


def gather(project: state.State, *, quick: bool) -> None:
    """Move snapshots into the main store: those of release 0.1, and those made where that store took no writes.

    With `quick`, large ones stay where they are. They can be read there.
    """
    stores = [Store(project.folder), Store(project.shared(locations.FALLBACK)), *locations.in_outbox(project)]
    if any(store.holders(locations.SNAPSHOTS) for store in stores):
        _attempt(_gather, project, quick)


def _attempt(step: Callable[..., None], *arguments: object) -> None:
    """Upkeep never fails a command. The next one tries again."""
    try:  # noqa: SIM105 - hook calls do without contextlib
        step(*arguments)
    except OSError:
        pass


def _prune_all_if_due(parent: str) -> None:
    marker = os.path.join(parent, _LAST_RUN)
    if not os.path.isdir(parent) or (os.path.exists(marker) and 0 <= time.time() - os.stat(marker).st_mtime < INTERVAL):
        return
    stores = [Store(os.path.join(parent, name)) for name in state.names(parent) if name.isalnum()]
    if _prune(stores):
        state.write(marker, b"")


def _prune(stores: list[Store]) -> bool:
    """Prune the stores that can be pruned. Return False if one was busy, and so should be tried again soon."""
    done = True
    for store in stores:
        try:
            store.prune()
        except TimeoutError:
            done = False
        except OSError:
            continue
    return done


def _gather(project: state.State, quick: bool) -> None:
    from agentgate_hooks.store import snapshots

    main, fallback = locations.main(project), Store(project.shared(locations.FALLBACK))
    if project.is_sandboxed():
        return
    state.prune(project.shared(locations.SNAPSHOTS))
    _prune([fallback])
    if state.write_error(main.folder):
        return
    strays = fallback.holders(locations.SNAPSHOTS) if fallback.folder != main.folder else []
    if not os.environ.get("AGENTGATE_STATE_DIR"):  # projects may share that folder, and each must still find its own
        strays += snapshots.version_1_holders(project)
    for holder in strays:
        if _copy_to_main(project, holder, quick):
            holder.remove()
    _prune([fallback])
    sandboxed = [holder for store in locations.in_outbox(project) for holder in store.holders(locations.SNAPSHOTS)]
    finished = [
        holder.name
        for holder in sandboxed
        if time.time() - holder.made() > snapshots.LIMITS.max_age or _copy_to_main(project, holder, quick)
    ]
    for folder in outbox.folders(project, locations.FALLBACK):
        _clear_outbox(folder, finished)


def _copy_to_main(project: state.State, holder: Holder, quick: bool) -> bool:
    """Return whether the main store now has this snapshot."""
    from agentgate_hooks.store import draft, snapshots

    try:
        snapshot = snapshots.read(project, holder)
        sizes = [snapshot.blob(*content).size for saved in snapshot.worktrees for content in saved.contents()]
        if quick and (len(sizes) > _MAX_QUICK_FILES or sum(sizes) + holder.own_size() > _MAX_QUICK_BYTES):
            return False
        draft.copy(project, snapshot)
    except (OSError, Problem, ValueError, TypeError):  # a sandbox may have written anything
        return False
    return bool(locations.main(project).holder(locations.SNAPSHOTS, holder.name).made())


def _clear_outbox(store: outbox.Folder, finished: list[str]) -> None:
    """Remove these snapshots from a sandbox's store, and its content once nothing holds that. No link is followed."""
    import fcntl

    lock = store.open(LOCK)
    if lock is None:
        return
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        remaining = []
        for kind in set(store.names()) - {CONTENT}:
            if holders := store.child(kind):
                with holders:
                    for name in finished:
                        holders.remove(name)
                    remaining += holders.names()
        if not remaining:
            store.remove(CONTENT)

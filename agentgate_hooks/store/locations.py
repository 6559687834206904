"""Where a project's store is. Hook calls load this module: keep it light.

It belongs in the user's state folder, named after the project's path, so that it outlives the project's folder. A
process that cannot write there uses the project's state folder, or else its outbox, and `upkeep` moves that later.
"""

from __future__ import annotations

import os

from agentgate_hooks import outbox, state
from agentgate_hooks.git.location import locate
from agentgate_hooks.store.content import Store

SNAPSHOTS, CHECKS = "snapshots", "checks"
"""The kinds of holder. A check's copies have the form of a snapshot, so that they can be restored as they are."""
CHECKPOINTS = "checkpoints"
LINKS = "snapshot-links"
"""A folder in the project's state that names the store of each snapshot. With it, a snapshot is found after the project
is moved or copied, and by a process that has another HOME."""
FALLBACK = outbox.STORE_TOPIC
_STORES = "store-1"


def anchor(project: state.State) -> str:
    """Return the folder that stands for a project in all its worktrees: normally the root of the main one."""
    common_dir = locate(project.root).common_dir
    if common_dir is None:
        return project.root
    return os.path.dirname(common_dir) if os.path.basename(common_dir) == ".git" else common_dir


def user_stores() -> str:
    """Return the folder that holds the store of each of this user's projects."""
    return os.path.join(state.user_folder(), _STORES)


def main(project: state.State) -> Store:
    """Return the store where the project's content belongs. `git clean` must not be able to reach it."""
    parents = [user_stores()]
    if os.environ.get("AGENTGATE_STATE_DIR"):
        parents.insert(0, project.shared(_STORES))
    root = anchor(project)
    for parent in parents:
        if not is_inside(parent, project.root) and not is_inside(parent, root):
            return Store(os.path.join(parent, state.short_name(root)))
    return Store(project.shared(FALLBACK))


def writable(project: state.State) -> Store:
    """Return the best store that this process can write."""
    for store in (main(project), Store(project.shared(FALLBACK))):
        if not state.write_error(store.folder):
            return store
    return Store(project.outbox().shared(FALLBACK))


def trusted(project: state.State) -> list[Store]:
    """Return the stores that no sandbox can write."""
    return [Store(folder) for folder in dict.fromkeys([main(project).folder, project.shared(FALLBACK)])]


def in_outbox(project: state.State) -> list[Store]:
    """Return the stores that sandboxed processes wrote. What they hold is the agent's claim."""
    if not any(outbox.folders(project, FALLBACK)):
        return []
    paths = [path for path in project.outbox_paths() if os.path.isdir(os.path.join(path, FALLBACK))]
    return [Store(os.path.join(path, FALLBACK)) for path in paths if state.is_private(os.lstat(os.path.dirname(path)))]


def is_inside(path: str, folder: str) -> bool:
    """Return whether a path is a folder or lies under it, once links are followed."""
    return os.path.join(os.path.realpath(path), "").startswith(os.path.join(os.path.realpath(folder), ""))

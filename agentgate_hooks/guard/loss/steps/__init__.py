"""What each git subcommand does to the model. One that is not in the table changes nothing that the guard follows."""

from __future__ import annotations

from collections.abc import Callable

from agentgate_hooks.guard.loss.scene import Scene
from agentgate_hooks.guard.loss.steps import (
    branches,
    checkouts,
    cleaning,
    files,
    merges,
    resets,
    saving,
    stashes,
    trees,
)
from agentgate_hooks.guard.shell.commands import UNKNOWN


def _anything(scene: Scene) -> None:
    resets.overwrite(scene, scene.head)
    cleaning.empty(scene, ignored=False)
    scene.refs.entries = []


STEPS: dict[str, Callable[[Scene], None]] = {
    UNKNOWN: _anything,
    "add": saving.add,
    "am": merges.pick,
    "apply": files.apply,
    "branch": branches.branch,
    "checkout": checkouts.checkout,
    "checkout-index": checkouts.checkout_index,
    "cherry-pick": merges.pick,
    "clean": cleaning.clean,
    "commit": saving.commit,
    "diff": files.diff,
    "fetch": branches.fetch,
    "merge": merges.merge,
    "mv": files.move,
    "pull": merges.pull,
    "push": branches.push,
    "read-tree": resets.read_tree,
    "rebase": merges.rebase,
    "reflog": stashes.reflog,
    "remote": branches.remote,
    "reset": resets.reset,
    "restore": checkouts.restore,
    "revert": merges.pick,
    "rm": files.remove,
    "stash": stashes.stash,
    "submodule": trees.submodule,
    "switch": checkouts.switch,
    "symbolic-ref": branches.symbolic_ref,
    "tag": branches.tag,
    "update-index": files.update_index,
    "update-ref": branches.update_ref,
    "worktree": trees.worktree,
}

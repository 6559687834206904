"""What each git subcommand does to the model. One that is not in the table changes nothing that the guard follows."""

from __future__ import annotations

from collections.abc import Callable

from agentgate_hooks.guard.loss.step_context import StepContext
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
from agentgate_hooks.shell.commands import UNKNOWN


def _discard_everything(context: StepContext) -> None:
    resets.overwrite(context, context.head)
    cleaning.empty(context, ignored=False)
    context.refs.entries = []


STEPS: dict[str, Callable[[StepContext], None]] = {
    UNKNOWN: _discard_everything,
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

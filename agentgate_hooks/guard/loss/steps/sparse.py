"""sparse-checkout. In cone mode, git removes a folder outside the cone together with the ignored files in it."""

from __future__ import annotations

import os

from agentgate_hooks.git import pathspecs
from agentgate_hooks.guard.loss.step_context import StepContext
from agentgate_hooks.guard.loss.steps import cleaning, saving
from agentgate_hooks.shell.commands import UNKNOWN


def sparse_checkout(context: StepContext) -> None:
    options, checkout = context.options, context.checkout
    context.may_fail = True
    if options.has("dry-run") or (cone := _cone(context)) is None:
        return
    if options.verb == "clean" and not options.has("force") and context.enabled("clean.requireForce", True):
        return
    untracked = cleaning.untracked(context, ignored_too=True)
    edited = [path for path in saving.tracked(context) if checkout.file(path) not in (None, checkout.staged(path))]
    folders = {path: _removed_folder(context, path, cone, edited) for path in untracked}
    # Only `clean` removes a folder that also holds a file that is not ignored.
    spared = {folders[path] for path, ignored in untracked.items() if ignored is False and options.verb != "clean"}
    for path, folder in folders.items():
        if folder and folder not in spared:
            checkout.write(path, None)


def _cone(context: StepContext) -> list[str] | None:
    """Return the folders that stay, each ending in a slash; or None if the command removes no folder."""
    options = context.options
    verb, *words = options.words or [""]
    is_sparse = context.enabled("core.sparseCheckout")
    was_cone = context.enabled("core.sparseCheckoutCone")
    if options.has("no-cone") or (is_sparse and not was_cone and not options.has("cone")):
        return None
    if verb not in ("init", "set") and not (is_sparse and verb in ("add", "reapply", "clean")):
        return None
    if options.has("stdin"):
        words = (context.call.command.stdin or "").splitlines()
    folders = [context.prefix + word for word in words]
    if verb != "set" and is_sparse and was_cone:
        folders += pathspecs.sparse_cone(context.repo)
    return [os.path.normpath(folder).strip("/") + "/" for folder in folders if UNKNOWN not in folder]


def _removed_folder(context: StepContext, path: str, cone: list[str], edited: list[str]) -> str | None:
    """Return the outermost folder above a path that is outside the cone and has only unedited tracked files."""
    if path.startswith(tuple(cone)):
        return None
    for folder in (path[: at + 1] for at, char in enumerate(path) if char == "/"):
        if not any(kept.startswith(folder) for kept in [*cone, *edited]):
            return folder if cleaning.has_tracked(context, folder.rstrip("/")) else None
    return None

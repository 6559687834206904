"""worktree and submodule: commands that act on another working tree than the one they run in."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress

from agentgate_hooks import spelling
from agentgate_hooks.git.location import locate
from agentgate_hooks.guard.loss.sim_state import CommandFails
from agentgate_hooks.guard.loss.step_context import StepContext
from agentgate_hooks.guard.loss.steps import cleaning, resets
from agentgate_hooks.guard.loss.steps.branches import set_ref
from agentgate_hooks.shell.commands import UNKNOWN


def _remove_files(context: StepContext, force: bool) -> bool:
    """Return whether git agrees. Without force it wants a clean tree, but it does not count ignored files."""
    checkout, head = context.checkout, context.tree(context.head)
    others = cleaning.untracked(context, True)
    tracked = [path for path in checkout.paths() if path not in others]
    edited = any({checkout.staged(path), checkout.seen(path)} != {checkout.within(head, path)} for path in tracked)
    if not force and (edited or False in others.values()):
        return False
    for path in checkout.paths():
        checkout.put(path, None)
    remove_submodules(context, lambda path: True)
    return True


def _submodules(context: StepContext, selected: Callable[[str], bool]) -> list[tuple[str, StepContext]]:
    found = context.cache.repositories.submodules(context.location, False)
    named = {os.path.relpath(location.root, context.real.root): location for location in found}
    return [(path, context.inside(location)) for path, location in named.items() if selected(path)]


def remove_submodules(context: StepContext, selected: Callable[[str], bool]) -> None:
    for _, inner in _submodules(context, selected):
        _remove_files(inner, context.options.has("force"))


def _add(context: StepContext, path: str, start: str | None) -> None:
    options = context.options
    name = options.value("b", "B") or (None if options.has("detach") else start or os.path.basename(path))
    branch = f"refs/heads/{name}"
    exists = context.refs.get(branch)
    if exists and options.has("b"):
        raise CommandFails
    target = (context.find(start) or context.unknown()) if start else context.head
    if options.has("b", "B") or (name and not start and not exists):
        set_ref(context, branch, target, force=options.has("B"))
    if UNKNOWN not in path and not os.path.lexists(os.path.join(path, ".git")):
        inner = context.inside(context.cache.add(spelling.real(path), context.real))
        inner.checkout.head = branch if context.refs.get(branch) else target
        tree = inner.tree(inner.head)
        inner.checkout.index, inner.checkout.files = dict(tree), dict(tree)


def worktree(context: StepContext) -> None:
    options = context.options
    verb, *words = options.words or [""]
    if verb == "add" and words:
        _add(context, context.call.path(words[0]), words[1] if words[1:] else None)
    elif verb == "remove" and words:
        context.may_fail = True
        path = context.call.path(words[0])
        for root in list(context.refs.real.worktrees)[1:]:  # the main one cannot be removed
            named = UNKNOWN in path or root == spelling.real(path) or root.endswith(f"/{words[0].rstrip('/')}")
            if named and (location := locate(root)).root == root and location.git_dir:
                inner = context.inside(location)
                if _remove_files(inner, options.has("force")):
                    inner.checkout.head = None
                elif UNKNOWN not in path:
                    raise CommandFails


def submodule(context: StepContext) -> None:
    verb, *words = context.options.words or [""]
    context.may_fail = True
    if verb == "deinit" and (words or context.options.has("all")):
        remove_submodules(context, context.paths(words or [":/"]))
    elif verb == "update" and not context.options.has("merge", "rebase"):
        _update(context, context.paths(words or [":/"]))


def _update(context: StepContext, selected: Callable[[str], bool]) -> None:
    for path, inner in _submodules(context, selected):
        context.real.load()
        recorded = context.real.index.oid(path)
        known = recorded and not context.options.has("remote") and not context.refs.moved and inner.find(recorded)
        target = known or inner.unknown()
        if context.options.has("force"):
            resets.overwrite(inner, target)
        else:
            with suppress(CommandFails):  # git goes on to the next one
                resets.switch_tree(inner, inner.tree(inner.head), inner.tree(target))
        if target != inner.head and not _was_recorded(context, path, inner):
            inner.checkout.head = target
        if context.options.has("recursive"):
            _update(inner, lambda path: True)


def _was_recorded(context: StepContext, path: str, inner: StepContext) -> bool:
    """Whether the submodule stands at a commit that came from its remote, as a shallow one does on no branch at all."""
    return os.path.exists(os.path.join(inner.repo.common_dir, "shallow")) and inner.head in [
        context.repo.resolve(f"{revision}:{path}") for revision in ("HEAD", "ORIG_HEAD")
    ]

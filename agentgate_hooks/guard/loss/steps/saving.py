"""add and commit. What they save is counted narrowly: a path that is not known saves nothing."""

from __future__ import annotations

import os

from agentgate_hooks.guard.loss.pathspecs import Pathspecs
from agentgate_hooks.guard.loss.sim_state import CommandFails, SimCommit
from agentgate_hooks.guard.loss.step_context import StepContext
from agentgate_hooks.guard.loss.steps import cleaning
from agentgate_hooks.guard.loss.worktree import NEW

_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg")


def selection(context: StepContext, words: list[str], candidates: list[str]) -> Pathspecs:
    """Return the paths that a saving step takes. git gives up on all of them if one word matches nothing."""
    for word in words:
        one = context.paths([word], widest=False)
        if not any(map(one, candidates)) and not any(_is_tracked(context, name) for name in one.named):
            context.may_fail = True
    return context.paths(words or [":/"], widest=False)


def _is_tracked(context: StepContext, name: str) -> bool:
    if name in context.real.committed:
        return bool(context.checkout.staged(name))
    return name == "." or bool(context.real.index.oid(name)) or any(context.real.index.under(name))


def tracked(context: StepContext) -> list[str]:
    """Return the loaded paths that are in the index."""
    return [
        path for path in context.checkout.paths() if context.checkout.staged(path) or path in context.checkout.unmerged
    ]


def add(context: StepContext) -> None:
    options, checkout = context.options, context.checkout
    words = context.listed(options.words)
    if (
        options.has_unknown_option
        or options.has("dry-run", "patch", "interactive", "edit")
        or not (words or options.has("all", "update"))
    ):
        return
    paths = tracked(context)
    if not options.has("update"):
        others = cleaning.untracked(context, options.has("force"))
        paths += [path for path, ignored in others.items() if ignored is False or options.has("force")]
        context.may_fail |= bool(context.real.nested)  # a repository without a commit cannot be added
    for path in filter(selection(context, words, paths), paths):
        if path not in context.real.nested:
            checkout.stage(path, checkout.staged(path) or NEW if options.has("intent-to-add") else checkout.seen(path))


def commit(context: StepContext) -> None:
    options, checkout, head = context.options, context.checkout, context.head
    if options.has("dry-run", "short", "porcelain", "long", "null"):
        context.may_fail = True
        return
    words, before, paths = context.listed(options.words), context.tree(head), tracked(context)
    if words and options.has("all"):
        raise CommandFails
    taken = list(filter(selection(context, words, paths), paths)) if words or options.has("all") else []
    for path in taken:
        checkout.stage(path, checkout.seen(path))
    tree = checkout.index_tree()
    if (words or options.has("only")) and not options.has("include"):
        tree = {**before, **{path: checkout.staged(path) for path in taken}}
    same = all(checkout.within(tree, path) == checkout.within(before, path) for path in {*tree, *before})
    merging = context.real.state_file("MERGE_HEAD")
    if checkout.unmerged:
        raise CommandFails
    context.may_fail |= (
        (same and not options.has("allow-empty", "amend")) or bool(merging and words) or _may_stop(context)
    )
    context.move_head(SimCommit(head, tree, (merging or "").split(), exact=not options.has("amend")))


def _may_stop(context: StepContext) -> bool:
    """Return whether an editor, a hook, a signature or a missing name could stop the commit."""
    options = context.options
    if not (options.value("message", "file", "reuse-message", "fixup") or options.has("no-edit")):
        return True
    hooks = os.path.expanduser(context.setting("core.hooksPath") or os.path.join(context.repo.common_dir, "hooks"))
    names = _HOOKS[1:2] if options.has("no-verify") else _HOOKS
    if any(os.access(os.path.join(context.real.root, hooks, name), os.X_OK) for name in names):
        return True
    settings = context.cache.repositories.settings(context.call)
    if any(key.startswith("hook.") and key.endswith(".event") and value in names for key, value in settings):
        return True
    named = context.setting("user.email") or "GIT_COMMITTER_EMAIL" in {**os.environ, **context.call.variables}
    return not named or options.has("gpg-sign", "patch") or context.enabled("commit.gpgSign")

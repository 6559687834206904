"""merge, pull, rebase, cherry-pick, revert and am: they keep local work, but giving up on one of them does not."""

from __future__ import annotations

import os

from agentgate_hooks.guard.loss.history import changes
from agentgate_hooks.guard.loss.sim_state import CommandFails, Commit, SimCommit, ancestry
from agentgate_hooks.guard.loss.step_context import StepContext
from agentgate_hooks.guard.loss.steps import resets
from agentgate_hooks.guard.loss.worktree import Tree

_MARKERS = {"merge": "MERGE_HEAD", "cherry-pick": "CHERRY_PICK_HEAD", "revert": "REVERT_HEAD"}


def _apply_difference(context: StepContext, old: Commit | None, new: Commit | None) -> Tree:
    """Apply the difference between two commits, and give the tree that results."""
    checkout = context.checkout
    if isinstance(old, SimCommit) or isinstance(new, SimCommit):
        before, after = context.tree(old), context.tree(new)
        wanted = {path: checkout.within(after, path) for path in {*before, *after}}
        wanted = {path: content for path, content in wanted.items() if content != checkout.within(before, path)}
    else:
        wanted = {path: content for path, (_, content) in changes(context.repo, old, new).items()}
    context.real.load()
    for path in wanted:
        context.real.load_path(path)
    try:
        resets.update(context, {path: content for path, content in wanted.items() if content != checkout.staged(path)})
    except CommandFails:
        if not context.options.has("autostash") and not context.enabled("merge.autoStash"):
            raise
    return {**context.tree(context.head), **wanted}


def _advance(context: StepContext, tree: Tree | None = None, keeps: list[Commit] | None = None) -> None:
    context.checkout.original = context.head
    context.move_head(
        SimCommit(context.head, context.tree(context.head) if tree is None else tree, keeps or (), exact=False)
    )


def _abort_or_skip(context: StepContext) -> bool:
    """Carry out --abort or --skip, if that is what the command is."""
    options, name = context.options, context.call.subcommand
    context.may_fail = True
    if not options.has("abort", "skip"):
        return options.has("continue", "quit")
    context.real.prepare()
    start = context.real.state_file("sequencer/head") if name in ("cherry-pick", "revert") else None
    if name == "am":
        start = context.repo.resolve("ORIG_HEAD")
        if context.real.state_file("rebase-apply/applying") is None:
            raise CommandFails
    elif not start and not context.checkout.merging and not context.repo.resolve(_MARKERS[name]):
        raise CommandFails
    target = start if start and options.has("abort") else context.head
    resets.unstage_and_update(context, target)
    _abandon(context, target)
    return True


def _abandon(context: StepContext, target: Commit | None) -> None:
    if target != context.head:
        context.refs.replayed |= ancestry([context.head])[0]
    context.move_head(target)


def merge(context: StepContext) -> None:
    if _abort_or_skip(context):
        return
    head, others = context.head, [context.commit(word) for word in context.options.words or ["@{u}"] if word != "-"]
    tree = context.tree(head)
    for other in others:
        real = [*ancestry([head])[0]][:1] + [*ancestry([other])[0]][:1]
        base = context.repo.text("merge-base", *real, ok=(0, 1, 128)) if len(real) == 2 else None
        if base:
            tree = _apply_difference(context, base, other)
        if context.options.has("squash"):
            resets.mark_squashed(context, other, base or head)
    context.checkout.merging = context.options.has("no-commit")
    if not context.options.has("squash", "no-commit"):
        _advance(context, tree, others)


def pull(context: StepContext) -> None:
    context.may_fail = context.cache.fetched = True
    _advance(context)


def pick(context: StepContext) -> None:
    if _abort_or_skip(context):
        return
    for word in context.options.words if context.call.subcommand == "cherry-pick" else [None]:
        old, dots, new = (word or "").partition("..")
        sides = (
            [context.find(old or "HEAD"), context.find(new or "HEAD")]
            if dots
            else [context.find(f"{old}^"), context.find(old)]
        )
        tree = _apply_difference(context, sides[0], sides[1]) if word and all(sides) else None
        if dots and all(sides):
            resets.mark_squashed(context, sides[1], sides[0])
        if not context.options.has("no-commit"):
            _advance(context, tree)


def rebase(context: StepContext) -> None:
    options, real = context.options, context.real
    context.may_fail = True
    folder = next((it for it in ("rebase-merge", "rebase-apply") if os.path.isdir(f"{real.repo.git_dir}/{it}")), None)
    if not options.has("abort", "skip"):
        if options.words[1:] and context.refs.get(ref := f"refs/heads/{options.words[1]}"):
            resets.switch_tree(context, context.tree(context.head), context.tree(context.refs.get(ref)))
            context.checkout.head = ref
        _advance(context)
    elif folder is None:
        raise CommandFails
    elif options.has("skip"):
        resets.overwrite(context, context.head)
    else:
        start, branch = real.state_file(f"{folder}/orig-head"), real.state_file(f"{folder}/head-name") or ""
        resets.overwrite(context, start)
        _abandon(context, start)
        context.checkout.head = branch if branch.startswith("refs/") else start
        context.move_head(start)

"""reset and read-tree, and the ways in which git updates files, which the other steps share."""

from __future__ import annotations

import os
from collections.abc import Iterable

from agentgate_hooks.guard.loss.sim_state import CommandFails, Commit, UnknownCommit, ancestry
from agentgate_hooks.guard.loss.step_context import StepContext
from agentgate_hooks.guard.loss.worktree import NEW, Tree, on_disk
from agentgate_hooks.shell.commands import UNKNOWN

_MAX_TIPS = 20


def overwrite(context: StepContext, target: Commit | None) -> None:
    """Make the index and the tracked files equal a commit, as `reset --hard` does."""
    checkout, tree = context.checkout, widest_tree(context, target)
    for path in checkout.paths():
        wanted = checkout.within(tree, path)
        if context.real.flagged.get(path) == "S" and wanted == checkout.staged(path):
            continue
        if wanted or checkout.staged(path) or path in checkout.unmerged:
            checkout.put(path, wanted)
    if os.path.exists(os.path.join(context.real.root, ".gitmodules")) and _recurses(context):
        for location in context.cache.repositories.submodules(context.location, False):
            overwrite(inner := context.inside(location), inner.head)


def _recurses(context: StepContext) -> bool:
    if context.options.has("no-recurse-submodules") or context.call.subcommand in ("stash", "rebase"):
        return False
    return context.options.has("recurse-submodules") or context.enabled("submodule.recurse")


def widest_tree(context: StepContext, target: Commit | None) -> Tree:
    """Return a commit's tree. An unknown commit may have any file that a branch has."""
    if not isinstance(target, UnknownCommit):
        return context.tree(target)
    branches = [
        oid for name, oid in context.refs.real.refs.items() if name.startswith(("refs/heads/", "refs/remotes/"))
    ]
    trees = [context.tree(oid) for oid in list(dict.fromkeys(branches))[:_MAX_TIPS]]
    return {**{path: NEW for tree in trees for path, content in tree.items() if content}, **target.tree}


def update(context: StepContext, wanted: Tree) -> None:
    """Change these paths. The command fails if that would overwrite any work but ignored files."""
    checkout, in_the_way = context.checkout, []
    for path, content in wanted.items():
        if path in checkout.unmerged:
            continue
        if checkout.staged(path) and checkout.file(path) not in (None, checkout.staged(path)):
            raise CommandFails
        others = [path, *context.real.blockers.get(path, ())] if content else []
        in_the_way += [other for other in others if checkout.file(other) and not checkout.staged(other)]
    if in_the_way and (
        context.options.has("no-overwrite-ignore") or {*in_the_way} - context.real.ignored_among(in_the_way)
    ):
        raise CommandFails
    for path, content in wanted.items():
        if content or checkout.staged(path) or path in checkout.unmerged:
            checkout.put(path, content)


def overwrite_ignored(context: StepContext, paths: Iterable[str]) -> None:
    """Write files whose content is not followed. git spares edits and untracked files, but not ignored ones."""
    checkout, in_the_way = context.checkout, []
    context.real.load()
    for path in paths:
        context.real.load_path(path)
        others = [path, *context.real.blockers.get(path, ())]
        in_the_way += [other for other in others if checkout.file(other) and not checkout.staged(other)]
    for path in context.real.ignored_among(in_the_way) - checkout.unmerged:
        checkout.write(path, NEW)


def switch_tree(context: StepContext, old: Tree, new: Tree) -> None:
    """Go from one tree to another and take local changes along, as a plain `checkout` does."""
    checkout, wanted = context.checkout, {}
    if checkout.unmerged:
        raise CommandFails
    for path in {*old, *new}:
        before, after = checkout.within(old, path), checkout.within(new, path)
        if before != after and checkout.staged(path) != after:
            if checkout.staged(path) != before:
                raise CommandFails
            wanted[path] = after
    update(context, wanted)


def unstage_and_update(context: StepContext, target: Commit | None) -> None:
    """Drop what is staged and keep what is not, as `reset --merge` does."""
    checkout, tree = context.checkout, context.tree(target)
    wanted = {path: checkout.within(tree, path) for path in checkout.paths()}
    update(
        context,
        {path: new for path, new in wanted.items() if new != checkout.staged(path) or path in checkout.unmerged},
    )


def unstage(context: StepContext, tree: Tree, paths: list[str]) -> None:
    """Set these paths in the index to their content in a tree."""
    for path in paths:
        context.checkout.stage(path, context.checkout.within(tree, path))


def mark_squashed(context: StepContext, tip: Commit | None, onto: Commit | None) -> None:
    """Note that commits become uncommitted changes, so only their last version of each file is still work."""
    checkout, last, base = context.checkout, context.tree(tip), context.tree(onto)
    changed = [path for path in {*last, *base} if checkout.within(last, path) != checkout.within(base, path)]
    kept = frozenset(checkout.within(last, path) or "" for path in changed if not on_disk(checkout.file(path)))
    context.refs.squashed.update(dict.fromkeys(ancestry([tip])[0], kept))


def reset(context: StepContext) -> None:
    options, checkout = context.options, context.checkout
    context.real.prepare()
    mode = options.last("hard", "soft", "mixed", "merge", "keep") or "mixed"
    first = options.operands[0] if options.operands else None
    if first and UNKNOWN in first and mode == "mixed" and options.after_dashes is None:
        first = None  # most likely paths, and a mixed reset moves no work that it does not also keep
    named = first and (options.after_dashes is not None or mode != "mixed" or context.find(first))
    target = context.commit(first) if first and named else context.head
    # With the other modes git takes no paths, so a word that is not known must be an option, or empty.
    words = [word for word in context.listed(options.words[bool(named) :]) if mode == "mixed" or UNKNOWN not in word]
    if words or options.has("patch"):
        if mode != "mixed":
            raise CommandFails
        tree = context.tree(target)
        unstage(context, tree, checkout.paths(context.paths(words or [":/"])))
        return
    if mode == "hard":
        overwrite(context, target)
    elif mode == "merge":
        unstage_and_update(context, target)
    else:
        _keeping_files(context, mode, target)
    checkout.original = context.head
    context.move_head(target)


def _keeping_files(context: StepContext, mode: str, target: Commit | None) -> None:
    tree = context.tree(target)
    if mode == "keep":
        switch_tree(context, context.tree(context.head), tree)
    elif target != context.head:
        mark_squashed(context, context.head, target)
    if mode != "soft":
        unstage(context, tree, context.checkout.paths())


def read_tree(context: StepContext) -> None:
    options = context.options
    if options.has("dry-run", "prefix") or (options.has("index-output") and not options.has("u")):
        return
    targets = [context.commit(word) for word in options.words]
    target = targets[-1] if targets else None
    if not options.has("u"):
        tree = context.tree(target)
        unstage(context, tree, context.checkout.paths())
    elif options.has("reset"):
        overwrite(context, target)
    elif len(targets) == 2:
        switch_tree(context, context.tree(targets[0]), context.tree(target))
    else:
        unstage_and_update(context, target)

"""rm, mv, and the other commands that act on named files."""

from __future__ import annotations

import os

from agentgate_hooks.guard.git_args.call import GitCall, is_git
from agentgate_hooks.guard.loss.sim_state import CommandFails
from agentgate_hooks.guard.loss.step_context import StepContext
from agentgate_hooks.guard.loss.steps import saving, worktrees
from agentgate_hooks.guard.loss.worktree import NEW
from agentgate_hooks.shell.commands import UNKNOWN


def remove(context: StepContext) -> None:
    options, checkout = context.options, context.checkout
    words = context.listed(options.words)
    if options.has("dry-run") or not words:
        return
    selected, head = context.paths(words), context.tree(context.head)
    for name in selected.named - {"."}:
        for path in [*context.real.index.under(name)] or [name]:
            context.real.load_path(path)
    if selected.patterns or "." in selected.named:
        context.real.load_path(".gitignore")
    paths = list(filter(selected, saving.tracked(context)))
    context.may_fail = True
    unforced = [] if options.has("force") else paths
    for path in unforced:
        edited, staged = (
            checkout.file(path) != checkout.staged(path),
            checkout.staged(path) != checkout.within(head, path),
        )
        refused = edited and staged and checkout.staged(path) != NEW if options.has("cached") else edited or staged
        if refused and checkout.file(path) and path not in checkout.unmerged and path not in context.real.flagged:
            if UNKNOWN not in "".join(words):
                raise CommandFails
            paths = [other for other in paths if other != path]
    for path in paths:
        (checkout.stage if options.has("cached") else checkout.put)(path, None)
    if not options.has("cached"):
        worktrees.remove_submodules(context, selected)


def transfers(context: StepContext, paths: list[str]) -> list[tuple[str, str | None]]:
    """Return each file that `mv` or `cp` takes to the last path, and where it goes: None for outside the worktree."""
    *sources, target = paths
    pairs = []
    for source in sources:
        goal = os.path.join(target, os.path.basename(source)) if os.path.isdir(target) else target
        if (old := context.relative(source)) is None:
            continue
        for path in context.real.walk(old, skip_output=True) or [old]:
            context.real.load_path(path)
            pairs.append((path, context.relative(goal + path[len(old) :])))
    return pairs


def move(context: StepContext) -> None:
    options, checkout = context.options, context.checkout
    paths = [context.call.path(word) for word in options.words]
    if options.has("dry-run") or len(paths) < 2:
        return
    if UNKNOWN in "".join(paths):
        context.may_fail = True
        if options.has("force"):
            context.real.load_untracked()
            for path in checkout.paths(context.paths(options.words[-1:])):
                checkout.put(path, NEW)
        return
    pairs = transfers(context, paths)
    if not any(checkout.staged(old) for old, _ in pairs):
        raise CommandFails
    for old, new in pairs:
        if new is None or not checkout.file(old) or (checkout.file(new) and not options.has("force")):
            context.may_fail = True
        elif new != old:
            checkout.stage(new, checkout.staged(old))
            checkout.write(new, checkout.file(old))
            checkout.put(old, None)


def update_index(context: StepContext) -> None:
    options = context.options
    context.may_fail = True
    words = [UNKNOWN] if options.has("stdin", "index-info") else options.words
    words += [value.split(",", 2)[-1] for value in options.values.get("cacheinfo", [])]
    if words and options.has("force-remove", "cacheinfo", "index-info"):
        for path in context.checkout.paths(context.paths(words)):
            context.checkout.stage(path, None if options.has("force-remove") else NEW)


def apply(context: StepContext) -> None:
    """Simulate `git diff | git apply -R`, which is a checkout by another name."""
    options, checkout = context.options, context.checkout
    context.may_fail = True
    if not options.has("reverse") or options.has("check", "stat", "cached"):
        return
    for source in map(GitCall, filter(is_git, context.call.command.upstream[:1])):
        words = source.options.after_dashes or [word for word in source.options.operands if not context.find(word)]
        revisions = [word for word in source.options.operands if word not in words]
        if source.subcommand != "diff" or revisions[1:] or ".." in "".join(revisions):
            continue
        staged = bool({"--cached", "--staged"} & {*source.arguments})
        tree = (
            context.tree(context.commit(revisions[0]) if revisions else context.head) if revisions or staged else None
        )
        for path in filter(context.paths(words or [":/"]), saving.tracked(context)):
            content = checkout.staged(path) if tree is None else checkout.within(tree, path)
            if not staged or checkout.file(path) == checkout.staged(path):
                (checkout.put if options.has("index") else checkout.write)(path, content)


def diff(context: StepContext) -> None:
    """Simulate `git diff --quiet`, which changes nothing but decides whether the next step runs."""
    checkout, words = context.checkout, set(context.call.arguments)
    context.may_fail = True
    if words & {"--quiet", "--exit-code"} and words <= {"--quiet", "--exit-code", "--cached", "--staged", "HEAD", "--"}:
        cached, head = bool(words & {"--cached", "--staged"}), context.tree(context.head)
        for path in saving.tracked(context):
            old = checkout.within(head, path) if cached or "HEAD" in words else checkout.staged(path)
            if old != (checkout.staged(path) if cached else checkout.seen(path)):
                raise CommandFails

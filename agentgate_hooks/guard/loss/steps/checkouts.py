"""checkout, switch, restore and checkout-index."""

from __future__ import annotations

import os

from agentgate_hooks.guard.loss.sim_state import CommandFails, Commit
from agentgate_hooks.guard.loss.step_context import StepContext
from agentgate_hooks.guard.loss.steps import resets
from agentgate_hooks.guard.loss.worktree import NEW, Tree
from agentgate_hooks.shell.commands import UNKNOWN

_CREATING = ("b", "B", "create", "force-create", "orphan")


def checkout(context: StepContext) -> None:
    options = context.options
    context.real.prepare()
    first = options.operands[0] if options.operands else None
    more = context.listed(options.words[1:] if first else options.words)
    if options.has(*_CREATING, "detach", "track") or not (first or more or options.has("patch")):
        if any(UNKNOWN not in word for word in more):
            raise CommandFails
        switch(context)
    elif first is None or not _is_revision(context, first, bool(more)):
        _overwrite_paths(context, None, context.listed(options.words), index=False, overlay=True)
    elif more or options.has("patch"):
        source = resets.widest_tree(context, context.commit(first))
        _overwrite_paths(context, source, more, index=True, overlay=not options.has("no-overlay"))
        if UNKNOWN in first and options.after_dashes is None:
            _overwrite_paths(context, None, [first], index=False, overlay=True)
    else:
        switch(context)


def _is_revision(context: StepContext, word: str, more: bool) -> bool:
    """Return whether checkout takes its first operand for a revision and not a path. `more` says that paths follow."""
    if context.options.after_dashes is not None or word == "-":
        return True
    if UNKNOWN in word:
        # A word such as origin/$NAME is no path if nothing on disk starts that way.
        start = os.path.dirname(word.partition(UNKNOWN)[0])
        return more or context.options.has("force") or (bool(start) and not _may_exist(context, start))
    if word != "." and context.find(word):
        return True
    if more or context.checkout.paths(context.paths([word])) or _may_exist(context, word):
        return False
    return bool(_remote_branch(context, word)) or not context.cache.knows_refs


def _may_exist(context: StepContext, word: str) -> bool:
    """Return whether a word may name a file. In a folder that is not known, one that names no remote branch may."""
    path = context.call.path(word)
    return not _remote_branch(context, word) if UNKNOWN in path else os.path.lexists(path)


def _remote_branch(context: StepContext, name: str) -> Commit | None:
    refs = context.refs.all().items()
    return next((it for ref, it in refs if ref.startswith("refs/remotes/") and ref.split("/", 3)[-1] == name), None)


def _destination(context: StepContext) -> tuple[Commit | None, str | None]:
    """Return the commit to go to, and the branch that HEAD then names."""
    options, word = context.options, context.options.words[0] if context.options.words else None
    if word in ("-", "@{-1}"):
        word = context.previous_branch()
    name = options.value(*_CREATING) or (word.partition("/")[2] if word and options.has("track") else None)
    if name:
        if not options.has("B", "force-create") and context.refs.get(f"refs/heads/{name}"):
            raise CommandFails
        empty = options.has("orphan") and context.call.subcommand == "switch"
        return None if empty else context.commit(word) if word else context.head, f"refs/heads/{name}"
    if word is None or word in ("HEAD", "@"):
        return context.head, None if options.has("detach") else context.checkout.branch
    if not options.has("detach"):
        if commit := context.refs.get(ref := f"refs/heads/{word}"):
            context.may_fail |= ref != context.checkout.branch and context.checked_out(ref)
            return commit, ref
        if not context.find(word):
            return _remote_branch(context, word) or context.commit(word), ref
    return context.commit(word), None


def switch(context: StepContext) -> None:
    options, checkout = context.options, context.checkout
    target, branch = _destination(context)
    if options.has("force", "discard-changes"):
        resets.overwrite(context, target)
    elif target != context.head:
        try:
            resets.switch_tree(context, context.tree(context.head), context.tree(target))
        except CommandFails:
            if not options.has("merge", "conflict"):
                raise
            context.may_fail = True
    if branch and UNKNOWN in branch and options.has("B", "force-create"):
        context.refs.moved.update({ref: target for ref in context.refs.all() if ref.startswith("refs/heads/")})
    if branch:
        context.refs.moved[branch] = None if options.has("orphan") else target
    checkout.previous, checkout.head = checkout.head, branch or target


def restore(context: StepContext) -> None:
    options = context.options
    context.real.prepare()
    words, staged, named = context.listed(options.words), options.has("staged"), options.value("source")
    if not words and not options.has("patch"):
        raise CommandFails
    source = (
        resets.widest_tree(context, context.commit(named)) if named else context.tree(context.head) if staged else None
    )
    if staged and not options.has("worktree"):
        resets.unstage(context, source or {}, context.checkout.paths(context.paths(words or [":/"])))
    else:
        _overwrite_paths(context, source, words, index=staged, overlay=options.has("overlay"))


def _overwrite_paths(
    context: StepContext, source: Tree | None, words: list[str], *, index: bool, overlay: bool
) -> None:
    """Write files from a tree, or from the index where there is none."""
    checkout, options = context.checkout, context.options
    if options.has("patch") and context.call.command.stdin is None:  # nobody is there to say yes
        return
    selected = context.paths(words or [":/"])
    paths = checkout.paths(selected)
    if source is None and checkout.unmerged.intersection(paths):
        if options.has("force", "ignore-unmerged"):
            paths = [path for path in paths if path not in checkout.unmerged]
        elif not options.has("ours", "theirs", "merge", "conflict", "patch") and UNKNOWN not in "".join(words):
            raise CommandFails
    for path in paths:
        if context.real.flagged.get(path) == "S" and not options.has("ignore-skip-worktree-bits") and not source:
            continue
        content = checkout.staged(path) if source is None else checkout.within(source, path)
        if source is None and path in checkout.unmerged:
            content = NEW
        if content or (not overlay and checkout.staged(path)):
            (checkout.put if index else checkout.write)(path, content)
    if options.has("recurse-submodules"):
        for location in context.cache.repositories.submodules(context.location, False):
            if selected(os.path.relpath(location.root, context.real.root)):
                resets.overwrite(inner := context.inside(location), inner.head)


def checkout_index(context: StepContext) -> None:
    options = context.options
    elsewhere = options.has("temp") or options.value("prefix") not in (None, "", "./")
    words = ["."] if options.has("all") else [UNKNOWN] if options.has("stdin") else options.words
    if options.has("force") and words and not elsewhere:
        _overwrite_paths(context, None, words, index=False, overlay=True)

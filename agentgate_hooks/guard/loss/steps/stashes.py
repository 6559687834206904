"""stash, and the reflog commands that can empty it."""

from __future__ import annotations

import re

from agentgate_hooks.git import revisions
from agentgate_hooks.guard.loss import stash_owner
from agentgate_hooks.guard.loss.history import Changes, StashContents
from agentgate_hooks.guard.loss.sim_state import CommandFails, Commit, SimCommit
from agentgate_hooks.guard.loss.step_context import StepContext
from agentgate_hooks.guard.loss.steps import cleaning, resets, saving
from agentgate_hooks.guard.loss.worktree import NEW, Tree
from agentgate_hooks.shell.commands import UNKNOWN


class _Entry(SimCommit):
    """A stash entry that the line makes."""

    stash_contents: StashContents


def stash_contents(context: StepContext, entry: Commit) -> StashContents:
    return entry.stash_contents if isinstance(entry, _Entry) else context.refs.real.stash_contents(str(entry))


def stash(context: StepContext) -> None:
    options = context.options
    verb, *words = options.operands or ["push"]
    if verb in ("push", "save"):
        _push(context, [] if verb == "save" else context.listed(words + (options.after_dashes or [])))
    elif verb == "clear" or UNKNOWN in verb:
        context.refs.entries = []
    elif verb == "drop":
        _drop(context, _chosen(context, words[0] if words else "0"))
    elif verb in ("pop", "apply", "branch"):
        _apply_or_pop(context, verb, words)


def _chosen(context: StepContext, word: str) -> list[int]:
    """Return the positions in the stash that a word may name."""
    everything = list(range(len(context.refs.stash)))
    if not (found := re.fullmatch(r"(\d{1,9})|(?:refs/)?stash(?:@\{(\d{1,9})\})?", word)):
        return everything if UNKNOWN in word or "@{" in word else []
    chosen = everything[int(found[1] or found[2] or 0) :]
    return chosen if context.call.command.repeats else chosen[:1]


def _drop(context: StepContext, positions: list[int]) -> None:
    if not positions:
        raise CommandFails
    context.refs.entries = [entry for at, entry in enumerate(context.refs.stash) if at not in positions]


def _push(context: StepContext, words: list[str]) -> None:
    options, checkout, head = context.options, context.checkout, context.head
    context.real.prepare()
    if head is None or checkout.unmerged:
        raise CommandFails
    base, paths, others = context.tree(head), checkout.paths(), []
    if options.has("include-untracked", "all"):
        found = cleaning.untracked(context, options.has("all")).items()
        others = [path for path, ignored in found if ignored is False or options.has("all")]
    selected = saving.selection(context, words, saving.tracked(context) + others)
    untracked: Tree = {
        path: checkout.file(path) for path in filter(selected, others) if path not in context.real.nested
    }
    staged: Changes = {path: (checkout.within(base, path), checkout.staged(path)) for path in paths}
    edits = {
        path: (old, checkout.seen(path) if selected(path) and (old or new) and not options.has("staged") else new)
        for path, (old, new) in staged.items()
    }
    edits, staged = ({path: pair for path, pair in it.items() if pair[0] != pair[1]} for it in (edits, staged))
    if options.has("patch") or any(new == NEW != checkout.file(path) for path, (_, new) in staged.items()):
        raise CommandFails  # nobody is there to choose, or a file was added with -N
    if not any(map(selected, [*edits, *staged, *untracked])):
        return
    entry = _Entry(head, {**base, **{path: new for path, (_, new) in edits.items()}})
    entry.stash_contents = StashContents(edits, staged, untracked)
    entry.holds = [*untracked.values(), *(new for _, new in staged.values())]
    context.refs.entries = [entry, *context.refs.stash]
    _remove_stashed(context, entry.stash_contents, words)


def _remove_stashed(context: StepContext, stashed: StashContents, words: list[str]) -> None:
    checkout, selected = context.checkout, context.paths(words or [":/"], widest=False)
    for path in stashed.untracked:
        checkout.write(path, None)
    if context.options.has("staged"):
        context.may_fail = True
        for path, (old, new) in stashed.staged.items():
            (checkout.put if checkout.file(path) == new else checkout.stage)(path, old)
    elif words:
        for path, (old, _) in {**stashed.staged, **stashed.edits}.items():
            if selected(path):
                checkout.put(path, old)
    else:
        resets.overwrite(context, context.head)
    if context.options.has("keep-index"):
        for path, (_, new) in stashed.staged.items():
            if selected(path):
                checkout.put(path, new)


def _apply_or_pop(context: StepContext, verb: str, words: list[str]) -> None:
    branch = words.pop(0) if verb == "branch" and words else None
    positions = _chosen(context, words[0] if words else "0")
    entries = [context.refs.stash[at] for at in positions] or [
        found for word in words if verb != "pop" and (found := context.find(word))
    ]
    if not entries or (isinstance(entries[0], SimCommit) and not isinstance(entries[0], _Entry)):
        raise CommandFails
    for entry in entries:
        if verb != "apply" and isinstance(entry, str):
            context.refusal = context.refusal or stash_owner.foreign_entry(context, entry)
        if branch:
            start = entry.parent if isinstance(entry, SimCommit) else context.commit(f"{entry}^")
            resets.switch_tree(context, context.tree(context.head), context.tree(start))
            context.checkout.head = f"refs/heads/{branch}"
            context.move_head(start)
        _apply(context, stash_contents(context, entry), context.options.has("index") or bool(branch))
    if verb != "apply" and positions and not context.stops_halfway:
        _drop(context, positions)


def _apply(context: StepContext, stashed: StashContents, with_index: bool) -> None:
    checkout = context.checkout
    context.real.load()
    for path in [*stashed.edits, *stashed.untracked, *stashed.staged]:
        context.real.load_path(path)
    if checkout.unmerged:
        raise CommandFails
    index = {path: checkout.staged(path) for path in stashed.edits}
    # Where both sides changed a file, the merge may conflict, and then the entry stays.
    context.may_fail |= with_index or any(index[path] not in pair for path, pair in stashed.edits.items())
    wanted: Tree = {path: new for path, (_, new) in stashed.edits.items() if new != index[path]}
    resets.update(context, wanted)
    for path in wanted:
        if index[path]:
            checkout.stage(path, index[path])
    if with_index:
        for path, (_, new) in stashed.staged.items():
            checkout.stage(path, new)
    for path, content in stashed.untracked.items():
        if checkout.file(path):
            context.stops_halfway = True
        else:
            checkout.write(path, content)


def reflog(context: StepContext) -> None:
    options = context.options
    verb, *words = options.words or [""]
    names = [word for word in words if re.match(r"(?:refs/)?stash\b", word) or UNKNOWN in word]
    if options.has("dry-run") or not (names or options.has("all")):
        return
    if verb == "delete":
        for name in names:
            _drop(context, _chosen(context, name))
    elif verb == "drop" or UNKNOWN in verb:
        context.refs.entries = []
    elif verb == "expire":
        # Unless it is told otherwise, git never expires the stash.
        for limit in (options.value("expire"), options.value("expire-unreachable")):
            _expire(context, limit or "never")


def _expire(context: StepContext, limit: str) -> None:
    if limit in ("now", "all") or UNKNOWN in limit:
        context.refs.entries = []
    elif limit not in ("never", "false"):
        oldest = revisions.timestamp(context.repo, limit)
        old = {entry.oid for entry in context.refs.real.stash if entry.time < oldest}
        context.refs.entries = [entry for entry in context.refs.stash if entry not in old]

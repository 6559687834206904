"""The commands that create, move and delete refs."""

from __future__ import annotations

from fnmatch import fnmatchcase

from agentgate_hooks.git import history
from agentgate_hooks.git.refs import HEADS, is_null
from agentgate_hooks.guard.loss.history import STASH
from agentgate_hooks.guard.loss.sim_state import CommandFails, Commit, SimCommit, ancestry
from agentgate_hooks.guard.loss.step_context import StepContext
from agentgate_hooks.shell.commands import UNKNOWN

_REF_VERBS = ("update", "create", "delete")
_LISTING = ("list", "contains", "merged", "no-merged", "no-contains", "points-at", "verify", "show-current")


def matching_refs(context: StepContext, ref: str) -> list[str]:
    """Return the ref itself or, if its name is only partly known, every ref that it may be."""
    if UNKNOWN not in ref:
        return [ref]
    return [name for name in [*context.refs.all(), STASH] if fnmatchcase(name, ref.replace(UNKNOWN, "*"))]


def set_ref(context: StepContext, ref: str, commit: Commit | None, force: bool = True) -> None:
    """Move a ref, or delete it for None. Without `force`, the command fails if the ref exists."""
    if not force and context.refs.get(ref):
        raise CommandFails
    for name in matching_refs(context, ref) if force else [ref]:
        context.refs.moved[name] = commit
        if name == STASH:
            context.refs.entries = [commit, *context.refs.stash] if commit else []


def _not_checked_out(context: StepContext, ref: str) -> list[str]:
    """Return the matching branches that `git branch` would agree to change."""
    names = [name for name in matching_refs(context, ref) if not context.checked_out(name)]
    context.may_fail |= len(names) != 1
    return names


def branch(context: StepContext) -> None:
    options, words = context.options, context.options.words
    force = options.has("force", "D", "M", "C")
    if options.has("delete", "D"):
        _delete(context, words, force)
    elif not words or options.has(*_LISTING, "set-upstream-to", "unset-upstream", "edit-description", "remotes", "all"):
        return
    elif options.has("move", "M", "copy", "C"):
        old = HEADS + words[0] if words[1:] else context.checkout.branch or ""
        _rename(context, old, HEADS + words[-1], force=force, keep_old=options.has("copy", "C"))
    else:
        target = context.commit(words[1]) if words[1:] else context.head
        for ref in _not_checked_out(context, HEADS + words[0]) if force else [HEADS + words[0]]:
            set_ref(context, ref, target, force)


def _delete(context: StepContext, words: list[str], force: bool) -> None:
    context.may_fail = True
    if context.options.has("remotes"):  # the remote still has them
        return
    for word in words:
        if word in ("-", "@{-1}"):
            word = context.previous_branch()
        if UNKNOWN in word and _only_merged(context):
            continue
        for ref in _not_checked_out(context, HEADS + word):
            tip = context.refs.get(ref)
            if force or (tip and _contains(context, context.head, tip)):
                set_ref(context, ref, None)


def _only_merged(context: StepContext) -> bool:
    """Return whether the names come from `git branch --merged`."""
    source = context.call.command.upstream[:1]
    return any(command.words[:2] == ["git", "branch"] and "--merged" in command.words for command in source)


def _contains(context: StepContext, commit: Commit | None, ancestor: Commit) -> bool:
    real, simulated = ancestry([commit])
    if isinstance(ancestor, SimCommit) or not real:
        return ancestor in simulated
    return not history.reachable(context.repo, [ancestor], real)


def _rename(context: StepContext, old: str, new: str, *, force: bool, keep_old: bool) -> None:
    commit = context.unknown() if UNKNOWN in old else context.refs.get(old)
    if old == new or commit is None:
        return
    if context.checked_out(new):
        raise CommandFails
    set_ref(context, new, commit, force)
    if not keep_old and UNKNOWN not in old + new:
        set_ref(context, old, None)
        context.checkout.head = new if context.checkout.head == old else context.checkout.head


def tag(context: StepContext) -> None:
    options, words = context.options, context.options.words
    if options.has("delete"):
        context.may_fail = True
        for word in words:
            set_ref(context, f"refs/tags/{word}", None)
    elif words and not options.has(*_LISTING, "n"):
        context.may_fail |= options.has("sign", "local-user") or options.has("annotate") != options.has("message")
        set_ref(
            context,
            f"refs/tags/{words[0]}",
            context.commit(words[1]) if words[1:] else context.head,
            options.has("force"),
        )


def update_ref(context: StepContext) -> None:
    options = context.options
    orders = [["delete" if options.has("d") else "update", *options.words]]
    if options.has("stdin"):
        text = context.call.command.stdin or ""
        unknown = UNKNOWN in text or options.has("z")
        orders = [["delete", f"{HEADS}{UNKNOWN}"]] if unknown else [line.split() for line in text.splitlines()]
    for order in orders:
        if order[1:] and order[0] in _REF_VERBS:
            _update(context, *order)


def _update(context: StepContext, verb: str, ref: str, *values: str) -> None:
    """Update, create or delete a ref. `values` are the new id, except for a deletion, and then the expected old one."""
    new_values = 0 if verb == "delete" else 1
    context.may_fail |= len(values) > new_values
    commit = None if verb == "delete" or not values or is_null(values[0]) else context.commit(values[0])
    if ref != "HEAD":
        set_ref(context, ref, commit, force=verb != "create")
    elif context.options.has("no-deref"):
        context.checkout.head = commit
    else:
        context.move_head(commit)


def refs(context: StepContext) -> None:
    verb, *words = context.options.words or [""]
    if verb in _REF_VERBS and words:
        _update(context, verb, *words)
    elif verb == "rename" and len(words) == 2:
        _rename(context, words[0], words[1], force=False, keep_old=False)
    elif verb == "migrate" and context.options.has("no-reflog"):  # all but the newest stash entry live in a reflog
        context.refs.entries = context.refs.stash[:1]


def symbolic_ref(context: StepContext) -> None:
    words = context.options.words
    if len(words) == 2 and words[0] == "HEAD":
        context.checkout.head = words[1]
    elif len(words) == 2:
        set_ref(context, words[0], context.refs.get(words[1]))

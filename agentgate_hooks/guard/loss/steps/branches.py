"""The commands that create, move and delete refs."""

from __future__ import annotations

from agentgate_hooks.guard import wildcards
from agentgate_hooks.guard.loss.history import STASH
from agentgate_hooks.guard.loss.sim_state import CommandFails, Commit, SimCommit, ancestry
from agentgate_hooks.guard.loss.step_context import StepContext
from agentgate_hooks.shell.commands import UNKNOWN

_HEADS = "refs/heads/"
_LISTING = ("list", "contains", "merged", "no-merged", "no-contains", "points-at", "verify", "show-current")


def _matching(context: StepContext, ref: str) -> list[str]:
    """The ref itself, or all that it may be where it is not wholly known."""
    if UNKNOWN not in ref:
        return [ref]
    return [name for name in context.refs.all() if wildcards.starred(ref.replace(UNKNOWN, "*"), name)]


def _set(context: StepContext, ref: str, commit: Commit | None, force: bool = True) -> None:
    if not force and context.refs.get(ref):
        raise CommandFails
    for name in _matching(context, ref) if force else [ref]:
        context.refs.moved[name] = commit
        if name == STASH:
            context.refs.entries = [commit, *context.refs.stash] if commit else []


def _free(context: StepContext, ref: str) -> list[str]:
    """The branches that `git branch` would agree to touch."""
    names = [name for name in _matching(context, ref) if not context.checked_out(name)]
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
        _rename(context, _HEADS + words[0] if words[1:] else context.checkout.branch or "", _HEADS + words[-1], force)
    else:
        target = context.commit(words[1]) if words[1:] else context.head
        for ref in _free(context, _HEADS + words[0]) if force else [_HEADS + words[0]]:
            _set(context, ref, target, force)


def _delete(context: StepContext, words: list[str], force: bool) -> None:
    context.may_fail = True
    if context.options.has("remotes"):  # the remote still has them
        return
    for word in words:
        if word in ("-", "@{-1}"):
            word = context.repo.text("rev-parse", "--abbrev-ref", "@{-1}", ok=(0, 128))
        if UNKNOWN in word and _only_merged(context):
            continue
        for ref in _free(context, _HEADS + word):
            tip = context.refs.get(ref)
            if force or (tip and _contains(context, context.head, tip)):
                _set(context, ref, None)


def _only_merged(context: StepContext) -> bool:
    """Whether the names come from `git branch --merged`."""
    source = context.call.command.upstream[:1]
    return any(command.words[:2] == ["git", "branch"] and "--merged" in command.words for command in source)


def _contains(context: StepContext, commit: Commit | None, ancestor: Commit) -> bool:
    real, made = ancestry([commit])
    if isinstance(ancestor, SimCommit) or not real:
        return ancestor in made
    return not context.repo.run("rev-list", "-n1", ancestor, "--not", *real, "--")


def _rename(context: StepContext, old: str, new: str, force: bool) -> None:
    commit = context.unknown() if UNKNOWN in old else context.refs.get(old)
    if old == new or commit is None:
        return
    if context.checked_out(new):
        raise CommandFails
    _set(context, new, commit, force)
    if context.options.has("move", "M") and UNKNOWN not in old + new:
        _set(context, old, None)
        context.checkout.head = new if context.checkout.head == old else context.checkout.head


def tag(context: StepContext) -> None:
    options, words = context.options, context.options.words
    if options.has("delete"):
        context.may_fail = True
        for word in words:
            _set(context, f"refs/tags/{word}", None)
    elif words and not options.has(*_LISTING, "n"):
        context.may_fail |= options.has("sign", "local-user") or options.has("annotate") != options.has("message")
        _set(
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
        orders = [["delete", f"{_HEADS}{UNKNOWN}"]] if unknown else [line.split() for line in text.splitlines()]
    for verb, ref, *values in (order for order in orders if order[1:] and order[0] in ("update", "create", "delete")):
        context.may_fail |= len(values) > (verb != "delete")
        commit = None if verb == "delete" or not values or not values[0].strip("0") else context.commit(values[0])
        if ref != "HEAD":
            _set(context, ref, commit)
        elif options.has("no-deref"):
            context.checkout.head = commit
        else:
            context.move_head(commit)


def symbolic_ref(context: StepContext) -> None:
    words = context.options.words
    if len(words) == 2 and words[0] == "HEAD":
        context.checkout.head = words[1]
    elif len(words) == 2:
        _set(context, words[0], context.refs.get(words[1]))


def remote(context: StepContext) -> None:
    context.may_fail = context.cache.fetched = True


def fetch(context: StepContext) -> None:
    remote(context)
    name, *refspecs = context.options.words or [""]
    for refspec in refspecs if not context.options.has("dry-run") else ():
        source, _, target = refspec.removeprefix("+").partition(":")
        ref = target if target.startswith("refs/") else _HEADS + target
        if not target or not ref.startswith(_HEADS) or not (refspec[0] == "+" or context.options.has("force")):
            continue
        known = (
            context.find(source)
            if name == "."
            else context.refs.get(f"refs/remotes/{name}/{source.removeprefix(_HEADS)}")
        )
        for each in _matching(context, ref.replace("*", UNKNOWN)):
            if context.options.has("update-head-ok") or not context.checked_out(each):
                _set(context, each, known or context.unknown())


def push(context: StepContext) -> None:
    options = context.options
    context.may_fail = True
    if options.has("dry-run"):
        return
    name, *refspecs = options.words or ["origin"]
    for refspec in refspecs or ([] if options.has("tags") else ["HEAD"]):
        source, colon, target = refspec.removeprefix("+").partition(":")
        target = target if colon else (context.checkout.branch or "") if source == "HEAD" else source
        commit = context.find(source) if source and not options.has("delete") else None
        ref = (_HEADS if name == "." else f"refs/remotes/{name}/") + target.removeprefix(_HEADS)
        forced = refspec[0] == "+" or options.has("force", "force-with-lease", "delete") or not source
        if UNKNOWN not in ref and (name != "." or forced):
            _set(context, ref, commit)

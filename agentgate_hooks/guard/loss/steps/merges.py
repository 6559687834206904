"""merge, pull, cherry-pick, revert, am and bisect. They spare local work, except for ignored files and on `--abort`."""

from __future__ import annotations

import os
from contextlib import suppress

from agentgate_hooks import state
from agentgate_hooks.git import history, versions
from agentgate_hooks.git.refs import HEADS, REMOTES
from agentgate_hooks.guard.git_args.refspecs import Refspec, default_remote
from agentgate_hooks.guard.loss.history import changes
from agentgate_hooks.guard.loss.sim_state import CommandFails, Commit, SimCommit, UnknownCommit, ancestry
from agentgate_hooks.guard.loss.step_context import StepContext
from agentgate_hooks.guard.loss.steps import remotes, resets
from agentgate_hooks.guard.loss.worktree import Tree
from agentgate_hooks.shell.commands import UNKNOWN

_MARKERS = {"merge": "MERGE_HEAD", "cherry-pick": "CHERRY_PICK_HEAD", "revert": "REVERT_HEAD"}
_MAX_PATHS = 200


def difference(context: StepContext, old: Commit | None, new: Commit | None) -> Tree:
    """Return each path that differs between two commits, with its content in the second."""
    if not isinstance(old, SimCommit) and not isinstance(new, SimCommit):
        return {path: content for path, (_, content) in changes(context.repo, old, new).items()}
    before, after, within = context.tree(old), resets.widest_tree(context, new), context.checkout.within
    return {path: within(after, path) for path in {*before, *after} if within(after, path) != within(before, path)}


def written_paths(context: StepContext, old: Commit | None, new: Commit | None) -> list[str]:
    """Return the files that going from one commit to another writes."""
    return [path for path, content in difference(context, old, new).items() if content]


def replayed_versions(context: StepContext, tip: Commit | None, since: Commit | None) -> list[versions.Version]:
    """Return the file versions that the real commits in `since..tip` write, one commit after another."""
    commits = history.reachable(context.repo, ancestry([tip])[0], ancestry([since])[0])
    return [version for version in versions.changed_by(context.repo, commits) if version.new]


def apply_difference(context: StepContext, old: Commit | None, new: Commit | None) -> Tree:
    """Apply the difference between two commits to the index and the files, and return the tree that results."""
    checkout, wanted, head = context.checkout, difference(context, old, new), context.tree(context.head)
    if checkout.unmerged:
        raise CommandFails
    for path in wanted:
        context.real.load_path(path)
    pending = {path: content for path, content in wanted.items() if content != checkout.staged(path)}
    edited = {path for path in pending if _has_local_change(context, path, head)}
    if edited and not _merges_local_changes(context):
        raise CommandFails
    resets.update(context, {path: content for path, content in pending.items() if path not in edited})
    return {**head, **wanted}


def _has_local_change(context: StepContext, path: str, head: Tree) -> bool:
    staged, file = context.checkout.staged(path), context.checkout.file(path)
    return staged != context.checkout.within(head, path) or (bool(staged) and file not in (None, staged))


def _merges_local_changes(context: StepContext) -> bool:
    """Return whether git may go ahead where a file has a local change, which then survives in the result."""
    if context.options.has("autostash", "no-commit"):
        return True
    return context.enabled("rebase.autoStash" if context.call.subcommand == "rebase" else "merge.autoStash")


def advance(context: StepContext, tree: Tree | None = None, keeps: list[Commit] | None = None) -> None:
    """Move HEAD to a new commit that keeps its work, and that of `keeps`."""
    context.checkout.original = context.head
    tree = context.tree(context.head) if tree is None else tree
    context.move_head(SimCommit(context.head, tree, keeps or (), exact=False))


def abandon(context: StepContext, target: Commit | None) -> None:
    """Move HEAD back to where an unfinished sequence of commits started."""
    if target != context.head:
        context.refs.replayed |= ancestry([context.head])[0]
    context.move_head(target)


def _ends_sequence(context: StepContext) -> bool:
    """Simulate --abort and --skip. Return whether the command is one of those, --continue or --quit."""
    options, name = context.options, context.call.subcommand
    context.may_fail = True
    if not options.has("abort", "skip"):
        return options.has("continue", "resolved", "quit")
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
    abandon(context, target)
    return True


def merge(context: StepContext) -> None:
    if _ends_sequence(context):
        return
    options, head = context.options, context.head
    words = options.words or [context.upstream() or "@{u}"]
    others, tree = [context.commit(word) for word in words], context.tree(head)
    for word, other in zip(words, others, strict=True):
        base = context.merge_base(head, other)
        if options.value("strategy") != "ours":
            if isinstance(other, UnknownCommit):
                resets.overwrite_ignored(context, written_paths(context, head, other))
            elif base or head is None or options.has("allow-unrelated-histories"):
                tree = apply_difference(context, base, other)
            resets.overwrite_ignored(context, remotes.unfetched_paths(context, context.full_name(word)))
        if options.has("squash"):
            resets.mark_squashed(context, other, base or head)
    context.checkout.merging = options.has("no-commit")
    if not options.has("squash", "no-commit"):
        advance(context, tree, others)


def pull(context: StepContext) -> None:
    refs_to_merge, head = _pulled_refs(context), context.head
    remotes.fetch(context)
    if context.options.has("dry-run"):
        return
    if context.head != head:  # a refspec has moved the current branch, and git takes the files along
        with suppress(CommandFails):
            resets.switch_tree(context, context.tree(head), context.tree(context.head))
    for ref in refs_to_merge:
        other = context.refs.get(ref) or context.unknown()
        base = context.merge_base(head, other) if not isinstance(other, UnknownCommit) else head
        paths = remotes.unfetched_paths(context, ref)
        if context.refs.get(ref) or not paths:
            paths += written_paths(context, base, other)
        if (paths or base != other) and _pull_rebases(context):
            paths += written_paths(context, head, other)
            paths += [version.path for version in replayed_versions(context, head, other)]
        resets.overwrite_ignored(context, paths)
    advance(context)


def _pulled_refs(context: StepContext) -> list[str]:
    """Return the local refs that stand for what a pull merges."""
    name, *words = context.options.words or [
        default_remote(context.cache.repositories, context.call, context.checkout.branch)
    ]
    if not words:
        return [upstream] if (upstream := context.upstream()) else []
    sources = [Refspec.parse(word).source for word in words]
    return sources if name == "." else [f"{REMOTES}{name}/{source.removeprefix(HEADS)}" for source in sources]


def _pull_rebases(context: StepContext) -> bool:
    if context.options.has("rebase", "no-rebase"):
        return context.options.value("rebase") not in (None, "false")
    branch = (context.checkout.branch or "").removeprefix(HEADS)
    return context.enabled(f"branch.{branch}.rebase", context.enabled("pull.rebase"))


def pick(context: StepContext) -> None:
    """Simulate cherry-pick and revert."""
    if _ends_sequence(context):
        return
    for word in context.options.words:
        start, dots, end = word.partition("..")
        if dots:
            old, new = context.find(start or "HEAD"), context.find(end or "HEAD")
        else:
            old, new = context.find(f"{word}^{context.options.value('mainline') or ''}"), context.find(word)
        tree = None
        if isinstance(old, UnknownCommit) or isinstance(new, UnknownCommit):
            resets.overwrite_ignored(context, written_paths(context, context.head, context.unknown()))
        elif context.call.subcommand == "revert":
            resets.overwrite_ignored(context, written_paths(context, new, old))
        elif new:
            tree = apply_difference(context, old, new)
            if dots:
                resets.overwrite_ignored(context, [version.path for version in replayed_versions(context, new, old)])
                resets.mark_squashed(context, new, old)
        if not context.options.has("no-commit"):
            advance(context, tree)


def am(context: StepContext) -> None:
    if _ends_sequence(context):
        return
    # A plain patch stops at a file that is in its way. Only the fallback to a merge overwrites one.
    if context.options.has("3way") or context.enabled("am.threeWay"):
        files = [context.call.path(word) for word in context.options.words] or context.call.command.inputs
        patches = [state.read(path) for path in files if UNKNOWN not in path and os.path.isfile(path)]
        if patches and len(patches) == len(files):
            paths = versions.paths_in_patch(context.repo, b"\n".join(filter(None, patches)))
        else:
            paths = written_paths(context, context.head, context.unknown())
        resets.overwrite_ignored(context, paths)
    advance(context)


def bisect(context: StepContext) -> None:
    """Any commit between HEAD and the revisions that were named may be checked out."""
    context.may_fail = True
    verb, *words = context.options.operands or [""]
    if verb == "reset":
        start = words[0] if words else context.real.state_file("BISECT_START") or "HEAD"
        resets.overwrite_ignored(context, written_paths(context, context.head, context.find(start)))
        return
    marked = [commit for ref, commit in context.refs.all().items() if ref.startswith("refs/bisect/")]
    named = [] if verb == "run" else [context.find(word) for word in words]
    ends, heads = ancestry([*marked, *named])[0], ancestry([context.head])[0]
    if not ends or not (ignored := context.real.ignored):
        return
    between = history.reachable(context.repo, ends, heads)
    for end in ends:
        between += history.reachable(context.repo, heads, [end])
    changed = versions.changed_by(context.repo, between, ignored if len(ignored) <= _MAX_PATHS else ())
    resets.overwrite_ignored(context, {version.path for version in changed}.intersection(ignored))

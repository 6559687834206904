"""rebase, history and filter-repo. A rewritten commit lives on in its copy; one that is left out does not."""

from __future__ import annotations

import os

from agentgate_hooks.git import refs
from agentgate_hooks.guard.loss.sim_state import CommandFails, Commit, SimCommit
from agentgate_hooks.guard.loss.step_context import StepContext
from agentgate_hooks.guard.loss.steps import merges, remotes, resets
from agentgate_hooks.guard.loss.worktree import Tree

_CONTENT_FILTERS = """path path-match path-glob path-regex paths-from-file subdirectory-filter strip-blobs-bigger-than
    strip-blobs-with-ids replace-text filename-callback file-info-callback blob-callback commit-callback"""


def rebase(context: StepContext) -> None:
    options = context.options
    context.may_fail = True
    if options.has("abort", "skip"):
        _abort_or_skip(context)
    elif options.has("continue", "quit", "edit-todo", "show-current-patch"):
        merges.advance(context)
    else:
        _start_rebase(context)


def _abort_or_skip(context: StepContext) -> None:
    real = context.real
    folder = next((it for it in ("rebase-merge", "rebase-apply") if os.path.isdir(f"{real.repo.git_dir}/{it}")), None)
    if folder is None:
        raise CommandFails
    if context.options.has("skip"):
        resets.overwrite(context, context.head)
        return
    start, branch = real.state_file(f"{folder}/orig-head"), real.state_file(f"{folder}/head-name") or ""
    resets.overwrite(context, start)
    merges.abandon(context, start)
    context.checkout.head = branch if branch.startswith("refs/") else start
    context.move_head(start)


def _start_rebase(context: StepContext) -> None:
    options = context.options
    words = ["", *options.words] if options.has("root") else options.words or [context.upstream() or "@{u}"]
    upstream = context.commit(words[0]) if words[0] else None
    onto_name = options.value("onto") or words[0]
    onto = context.commit(onto_name) if options.has("onto") else upstream
    if words[1:] and context.refs.get(ref := refs.HEADS + words[1]):
        resets.switch_tree(context, context.tree(context.head), context.tree(context.refs.get(ref)))
        context.checkout.head = ref
    head, base = context.head, context.merge_base(context.head, upstream)
    if options.has("keep-base"):
        onto = base
    unfetched = remotes.unfetched_paths(context, context.full_name(onto_name))
    if onto != base or unfetched or options.has("interactive", "force-rebase", "autosquash", "no-ff", "root", "exec"):
        replayed = [version.path for version in merges.replayed_versions(context, head, upstream)]
        resets.overwrite_ignored(context, [*merges.written_paths(context, head, onto), *replayed, *unfetched])
    moves_elsewhere = options.has("onto") and not (words[1:] and context.checkout.branch != refs.HEADS + words[1])
    if moves_elsewhere and isinstance(head, str) and isinstance(onto, str) and base:
        tree = merges.apply_difference(context, base, onto)
        context.checkout.original = head
        context.move_head(_transplant(context, head, base, onto, tree))
    else:
        merges.advance(context)


def _transplant(context: StepContext, tip: str, since: str, onto: Commit | None, tree: Tree) -> SimCommit:
    """Return the commit that results from copying `since..tip` onto another commit."""
    copy = SimCommit(onto, tree, exact=False)
    copy.holds = [version.new for version in merges.replayed_versions(context, tip, since)]
    context.refs.replayed |= {tip}
    context.refs.left_out[tip] = since
    return copy


def history(context: StepContext) -> None:
    """Simulate `git history drop`, which takes a commit out of every branch that has it."""
    context.may_fail = True
    verb, *words = context.options.words or [""]
    if verb != "drop" or not words or context.options.has("dry-run"):
        return
    dropped, parent = context.commit(words[0]), context.find(f"{words[0]}^")
    if not isinstance(dropped, str):
        context.move_head(parent)
        return
    for ref in refs.branches_containing(context.repo, dropped):
        tip = context.refs.get(ref)
        if not ref.startswith(refs.HEADS) or not isinstance(tip, str):
            continue
        if ref == context.checkout.branch:
            tree = merges.apply_difference(context, dropped, parent)
        elif context.options.value("update-refs") == "head":
            continue
        else:
            tree = {**context.tree(tip), **merges.difference(context, dropped, parent)}
        context.refs.moved[ref] = _transplant(context, tip, dropped, parent, tree)


def filter_repo(context: StepContext) -> None:
    """Simulate `git filter-repo`, which ends with `reset --hard` and expires every reflog.

    Without --force, it runs only in a fresh clone.
    """
    options = context.options
    context.may_fail = True
    if not options.has("force") or options.has("analyze", "dry-run", "target"):
        return
    resets.overwrite(context, context.head)
    context.refs.entries = []
    if options.has(*_CONTENT_FILTERS.split()):
        rewritten = context.unknown()
        context.refs.moved.update((ref, rewritten) for ref in context.refs.all() if not ref.startswith(refs.REMOTES))

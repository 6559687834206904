"""fetch, remote and push: what they do to local refs. guard/push.py judges what a push does to the remote."""

from __future__ import annotations

from agentgate_hooks.git import refs
from agentgate_hooks.git.refs import HEADS, REMOTES
from agentgate_hooks.guard.git_args.refspecs import Refspec, configured_refspecs, default_remote
from agentgate_hooks.guard.loss.history import changes
from agentgate_hooks.guard.loss.sim_state import Commit
from agentgate_hooks.guard.loss.step_context import StepContext
from agentgate_hooks.guard.loss.steps.branches import matching_refs, set_ref
from agentgate_hooks.shell.commands import UNKNOWN


def remote(context: StepContext) -> None:
    context.may_fail = context.cache.fetched = True
    verb, *names = context.options.words or [""]
    if verb in ("update", "prune") and not context.options.has("dry-run"):
        for name in names or _all_remotes(context):
            _fetch_from(context, name, [])


def fetch(context: StepContext) -> None:
    options = context.options
    context.may_fail = context.cache.fetched = True
    if options.has("dry-run"):
        return
    if options.has("all", "multiple"):
        for name in options.words or _all_remotes(context):
            _fetch_from(context, name, [])
    else:
        name, *refspecs = options.words or [
            default_remote(context.cache.repositories, context.call, context.checkout.branch)
        ]
        _fetch_from(context, name, refspecs)


def _all_remotes(context: StepContext) -> list[str]:
    keys = (key for key, _ in context.cache.repositories.settings(context.call))
    return [key[len("remote.") : -len(".url")] for key in keys if key.startswith("remote.") and key.endswith(".url")]


def _fetch_from(context: StepContext, name: str, words: list[str]) -> None:
    """Move and prune the branches and tags that refspecs name. Remote-tracking refs stay as they were last fetched."""
    configured = configured_refspecs(context.cache.repositories, context.call, name)
    refspecs = [Refspec.parse(word) for word in words] or configured
    if words:  # a branch that is named alone is also stored where the config says
        sources = [it.source for it in refspecs if not it.target]
        refspecs += [
            Refspec(source, ref, it.forced) for source in sources for it in configured if (ref := it.target_for(source))
        ]
    if context.options.has("prune-tags"):
        refspecs = [*refspecs, Refspec("refs/tags/*", "refs/tags/*", False)]
    local = [it for it in refspecs if it.target and not it.target.startswith(REMOTES)]
    if not local:
        return
    theirs, prunes = _remote_refs(context, name), _prunes(context, name)
    for refspec in local:
        forced = (refspec.forced or context.options.has("force")) and context.options.verb != "prune"
        for ref in matching_refs(context, refspec.target.replace("*", UNKNOWN)):
            source = refspec.source_for(ref)
            commit = theirs.get(source)
            if name == "." and commit is None:  # from this repository, any revision will do
                commit = context.find(source.removeprefix(HEADS))
            if prunes and "*" in refspec.target and commit is None:
                set_ref(context, ref, None)
            elif forced and (_may_update_head(context) or not context.checked_out(ref)):
                set_ref(context, ref, commit or context.unknown())


def _may_update_head(context: StepContext) -> bool:
    return context.options.has("update-head-ok") or context.call.subcommand == "pull"


def _prunes(context: StepContext, name: str) -> bool:
    if context.options.has("prune") or context.options.verb == "prune":
        return True
    return not context.options.has("no-prune") and context.enabled(
        f"remote.{name}.prune", context.enabled("fetch.prune")
    )


def _remote_refs(context: StepContext, name: str) -> dict[str, Commit]:
    """Return a remote's refs: as they are for a folder on this machine, and otherwise as they were last fetched."""
    prefix, ours = f"{REMOTES}{name}/", context.refs.all()
    if name == ".":
        return ours
    if folder := context.cache.repositories.local_remote(context.call, name):
        fetched = set(ours.values())
        return {ref: it.oid if it.oid in fetched else context.unknown() for ref, it in refs.listing(folder).items()}
    return {HEADS + ref.removeprefix(prefix): commit for ref, commit in ours.items() if ref.startswith(prefix)}


def unfetched_paths(context: StepContext, ref: str | None) -> list[str]:
    """Return the files that a fetch on this line changes in a remote-tracking ref, where that can be seen."""
    if not context.cache.fetched or not ref or not ref.startswith(REMOTES):
        return []
    name, _, branch = ref.removeprefix(REMOTES).partition("/")
    folder = context.cache.repositories.local_remote(context.call, name)
    if not folder or not (tip := refs.tip(folder, HEADS + branch)):
        return []
    fetched = context.refs.real.refs.get(ref)
    return [path for path, (_, new) in changes(folder, fetched and folder.commit(fetched), tip).items() if new]


def push(context: StepContext) -> None:
    options = context.options
    context.may_fail = True
    if options.has("dry-run"):
        return
    name, *words = options.words or ["origin"]
    if not words and not options.has("tags"):
        words = ["HEAD"]
    for word in words:
        source, colon, target = word.removeprefix("+").partition(":")
        if not colon:
            target = (context.checkout.branch or "") if source == "HEAD" else source
        commit = context.find(source) if source and not options.has("delete") else None
        ref = (HEADS if name == "." else f"{REMOTES}{name}/") + target.removeprefix(HEADS)
        forced = word.startswith("+") or options.has("force", "force-with-lease", "delete") or not source
        if (name == "." and forced) or (name != "." and UNKNOWN not in ref):
            set_ref(context, ref, commit)

"""add and commit. What they save is counted narrowly: a path that is not known saves nothing."""

from __future__ import annotations

import os

from agentgate_hooks.guard.git_args.pathspecs import Pathspecs
from agentgate_hooks.guard.loss.scene import Scene
from agentgate_hooks.guard.loss.steps import cleaning
from agentgate_hooks.guard.loss.worktree import NEW
from agentgate_hooks.guard.loss.world import Fails, Made

_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg")


def selection(scene: Scene, words: list[str], candidates: list[str]) -> Pathspecs:
    """The paths that a saving step takes. git gives up on all of them if one word matches nothing."""
    for word in words:
        one = scene.paths([word], widest=False)
        if not any(map(one, candidates)) and not any(_is_tracked(scene, name) for name in one.named):
            scene.may_fail = True
    return scene.paths(words or [":/"], widest=False)


def _is_tracked(scene: Scene, name: str) -> bool:
    if name in scene.now.committed:
        return bool(scene.checkout.staged(name))
    return name == "." or bool(scene.now.index.oid(name)) or any(scene.now.index.under(name))


def tracked(scene: Scene) -> list[str]:
    return [path for path in scene.checkout.paths() if scene.checkout.staged(path) or path in scene.checkout.unmerged]


def add(scene: Scene) -> None:
    options, checkout = scene.options, scene.checkout
    words = scene.listed(options.words)
    if (
        options.has_unknown_option
        or options.has("dry-run", "patch", "interactive", "edit")
        or not (words or options.has("all", "update"))
    ):
        return
    paths = tracked(scene)
    if not options.has("update"):
        others = cleaning.untracked(scene, options.has("force"))
        paths += [path for path, ignored in others.items() if ignored is False or options.has("force")]
        scene.may_fail |= bool(scene.now.nested)  # a repository without a commit cannot be added
    for path in filter(selection(scene, words, paths), paths):
        if path not in scene.now.nested:
            checkout.stage(path, checkout.staged(path) or NEW if options.has("intent-to-add") else checkout.seen(path))


def commit(scene: Scene) -> None:
    options, checkout, head = scene.options, scene.checkout, scene.head
    if options.has("dry-run", "short", "porcelain", "long", "null"):
        scene.may_fail = True
        return
    words, before, paths = scene.listed(options.words), scene.tree(head), tracked(scene)
    if words and options.has("all"):
        raise Fails
    taken = list(filter(selection(scene, words, paths), paths)) if words or options.has("all") else []
    for path in taken:
        checkout.stage(path, checkout.seen(path))
    tree = checkout.index_tree()
    if (words or options.has("only")) and not options.has("include"):
        tree = {**before, **{path: checkout.staged(path) for path in taken}}
    same = all(checkout.within(tree, path) == checkout.within(before, path) for path in {*tree, *before})
    merging = scene.now.note("MERGE_HEAD")
    if checkout.unmerged:
        raise Fails
    scene.may_fail |= (same and not options.has("allow-empty", "amend")) or bool(merging and words) or _may_stop(scene)
    scene.move_head(Made(head, tree, (merging or "").split(), exact=not options.has("amend")))


def _may_stop(scene: Scene) -> bool:
    """Whether an editor, a hook, a signature or a missing name could stop the commit."""
    options, setting = scene.options, scene.present.repositories.setting
    if not (options.value("message", "file", "reuse-message", "fixup") or options.has("no-edit")):
        return True
    hooks = os.path.expanduser(setting(scene.call, "core.hooksPath") or os.path.join(scene.repo.common_dir, "hooks"))
    names = _HOOKS[1:2] if options.has("no-verify") else _HOOKS
    if any(os.access(os.path.join(scene.now.root, hooks, name), os.X_OK) for name in names):
        return True
    named = setting(scene.call, "user.email") or "GIT_COMMITTER_EMAIL" in {**os.environ, **scene.call.variables}
    return not named or options.has("gpg-sign", "patch") or scene.enabled("commit.gpgSign")

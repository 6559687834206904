"""merge, pull, rebase, cherry-pick, revert and am: they keep local work, but giving up on one of them does not."""

from __future__ import annotations

import os

from agentgate_hooks.guard.loss.history import changes
from agentgate_hooks.guard.loss.scene import Scene
from agentgate_hooks.guard.loss.steps import resets
from agentgate_hooks.guard.loss.worktree import Tree
from agentgate_hooks.guard.loss.world import Commit, Fails, Made, ancestry

_MARKERS = {"merge": "MERGE_HEAD", "cherry-pick": "CHERRY_PICK_HEAD", "revert": "REVERT_HEAD"}


def _bring(scene: Scene, old: Commit | None, new: Commit | None) -> Tree:
    """Apply the difference between two commits, and give the tree that results."""
    checkout = scene.checkout
    if isinstance(old, Made) or isinstance(new, Made):
        before, after = scene.tree(old), scene.tree(new)
        wanted = {path: checkout.within(after, path) for path in {*before, *after}}
        wanted = {path: content for path, content in wanted.items() if content != checkout.within(before, path)}
    else:
        wanted = {path: content for path, (_, content) in changes(scene.repo, old, new).items()}
    scene.now.load()
    for path in wanted:
        scene.now.meet(path)
    try:
        resets.update(scene, {path: content for path, content in wanted.items() if content != checkout.staged(path)})
    except Fails:
        if not scene.options.has("autostash") and not scene.enabled("merge.autoStash"):
            raise
    return {**scene.tree(scene.head), **wanted}


def _advance(scene: Scene, tree: Tree | None = None, keeps: list[Commit] | None = None) -> None:
    scene.checkout.original = scene.head
    scene.move_head(Made(scene.head, scene.tree(scene.head) if tree is None else tree, keeps or (), exact=False))


def _give_up(scene: Scene) -> bool:
    """Carry out --abort or --skip, if that is what the command is."""
    options, name = scene.options, scene.call.subcommand
    scene.may_fail = True
    if not options.has("abort", "skip"):
        return options.has("continue", "quit")
    scene.now.prepare()
    start = scene.now.note("sequencer/head") if name in ("cherry-pick", "revert") else None
    if name == "am":
        start = scene.repo.resolve("ORIG_HEAD")
        if scene.now.note("rebase-apply/applying") is None:
            raise Fails
    elif not start and not scene.checkout.merging and not scene.repo.resolve(_MARKERS[name]):
        raise Fails
    target = start if start and options.has("abort") else scene.head
    resets.unstage_and_update(scene, target)
    _abandon(scene, target)
    return True


def _abandon(scene: Scene, target: Commit | None) -> None:
    if target != scene.head:
        scene.refs.replayed |= ancestry([scene.head])[0]
    scene.move_head(target)


def merge(scene: Scene) -> None:
    if _give_up(scene):
        return
    head, others = scene.head, [scene.commit(word) for word in scene.options.words or ["@{u}"] if word != "-"]
    tree = scene.tree(head)
    for other in others:
        real = [*ancestry([head])[0]][:1] + [*ancestry([other])[0]][:1]
        base = scene.repo.text("merge-base", *real, ok=(0, 1, 128)) if len(real) == 2 else None
        if base:
            tree = _bring(scene, base, other)
        if scene.options.has("squash"):
            resets.fold(scene, other, base or head)
    scene.checkout.merging = scene.options.has("no-commit")
    if not scene.options.has("squash", "no-commit"):
        _advance(scene, tree, others)


def pull(scene: Scene) -> None:
    scene.may_fail = scene.present.fetched = True
    _advance(scene)


def pick(scene: Scene) -> None:
    if _give_up(scene):
        return
    for word in scene.options.words if scene.call.subcommand == "cherry-pick" else [None]:
        old, dots, new = (word or "").partition("..")
        sides = (
            [scene.find(old or "HEAD"), scene.find(new or "HEAD")] if dots else [scene.find(f"{old}^"), scene.find(old)]
        )
        tree = _bring(scene, sides[0], sides[1]) if word and all(sides) else None
        if dots and all(sides):
            resets.fold(scene, sides[1], sides[0])
        if not scene.options.has("no-commit"):
            _advance(scene, tree)


def rebase(scene: Scene) -> None:
    options, now = scene.options, scene.now
    scene.may_fail = True
    folder = next((it for it in ("rebase-merge", "rebase-apply") if os.path.isdir(f"{now.repo.git_dir}/{it}")), None)
    if not options.has("abort", "skip"):
        if options.words[1:] and scene.refs.get(ref := f"refs/heads/{options.words[1]}"):
            resets.carry(scene, scene.tree(scene.head), scene.tree(scene.refs.get(ref)))
            scene.checkout.head = ref
        _advance(scene)
    elif folder is None:
        raise Fails
    elif options.has("skip"):
        resets.overwrite(scene, scene.head)
    else:
        start, branch = now.note(f"{folder}/orig-head"), now.note(f"{folder}/head-name") or ""
        resets.overwrite(scene, start)
        _abandon(scene, start)
        scene.checkout.head = branch if branch.startswith("refs/") else start
        scene.move_head(start)

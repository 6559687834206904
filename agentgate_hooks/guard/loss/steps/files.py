"""rm, mv, and the other commands that act on named files."""

from __future__ import annotations

import os

from agentgate_hooks.guard.git_args.call import GitCall, is_git
from agentgate_hooks.guard.loss.scene import Scene
from agentgate_hooks.guard.loss.steps import saving, trees
from agentgate_hooks.guard.loss.worktree import NEW
from agentgate_hooks.guard.loss.world import Fails
from agentgate_hooks.guard.shell.commands import UNKNOWN


def remove(scene: Scene) -> None:
    options, checkout = scene.options, scene.checkout
    words = scene.listed(options.words)
    if options.has("dry-run") or not words:
        return
    selected, head = scene.paths(words), scene.tree(scene.head)
    for name in selected.named - {"."}:
        for path in [*scene.now.index.under(name)] or [name]:
            scene.now.meet(path)
    if selected.including or "." in selected.named:
        scene.now.meet(".gitignore")
    paths = list(filter(selected, saving.tracked(scene)))
    scene.may_fail = True
    for path in paths if not options.has("force") else ():
        edited, staged = (
            checkout.file(path) != checkout.staged(path),
            checkout.staged(path) != checkout.within(head, path),
        )
        objects = edited and staged and checkout.staged(path) != NEW if options.has("cached") else edited or staged
        if objects and checkout.file(path) and path not in checkout.unmerged and path not in scene.now.flagged:
            if UNKNOWN not in "".join(words):
                raise Fails
            paths = [other for other in paths if other != path]
    for path in paths:
        (checkout.stage if options.has("cached") else checkout.put)(path, None)
    if not options.has("cached"):
        trees.remove_submodules(scene, selected)


def transfers(scene: Scene, paths: list[str]) -> list[tuple[str, str | None]]:
    """Each file that `mv` or `cp` takes from the worktree to the last path, and where it goes: None for outside."""
    *sources, target = paths
    pairs = []
    for source in sources:
        goal = os.path.join(target, os.path.basename(source)) if os.path.isdir(target) else target
        if (old := scene.relative(source)) is None:
            continue
        for path in scene.now.walk(old, skip_output=True) or [old]:
            scene.now.meet(path)
            pairs.append((path, scene.relative(goal + path[len(old) :])))
    return pairs


def move(scene: Scene) -> None:
    options, checkout = scene.options, scene.checkout
    paths = [scene.call.path(word) for word in options.words]
    if options.has("dry-run") or len(paths) < 2:
        return
    if UNKNOWN in "".join(paths):
        scene.may_fail = True
        if options.has("force"):
            scene.now.meet_others()
            for path in checkout.paths(scene.paths(options.words[-1:])):
                checkout.put(path, NEW)
        return
    pairs = transfers(scene, paths)
    if not any(checkout.staged(old) for old, _ in pairs):
        raise Fails
    for old, new in pairs:
        if new is None or not checkout.file(old) or (checkout.file(new) and not options.has("force")):
            scene.may_fail = True
        elif new != old:
            checkout.stage(new, checkout.staged(old))
            checkout.write(new, checkout.file(old))
            checkout.put(old, None)


def update_index(scene: Scene) -> None:
    options = scene.options
    scene.may_fail = True
    words = [UNKNOWN] if options.has("stdin", "index-info") else options.words
    words += [value.split(",", 2)[-1] for value in options.values.get("cacheinfo", [])]
    if words and options.has("force-remove", "cacheinfo", "index-info"):
        for path in scene.checkout.paths(scene.paths(words)):
            scene.checkout.stage(path, None if options.has("force-remove") else NEW)


def apply(scene: Scene) -> None:
    """`git diff | git apply -R` is a checkout by another name."""
    options, checkout = scene.options, scene.checkout
    scene.may_fail = True
    if not options.has("reverse") or options.has("check", "stat", "cached"):
        return
    for source in map(GitCall, filter(is_git, scene.call.command.upstream[:1])):
        words = source.options.after_dashes or [word for word in source.options.operands if not scene.find(word)]
        revisions = [word for word in source.options.operands if word not in words]
        if source.subcommand != "diff" or revisions[1:] or ".." in "".join(revisions):
            continue
        staged = bool({"--cached", "--staged"} & {*source.arguments})
        tree = scene.tree(scene.commit(revisions[0]) if revisions else scene.head) if revisions or staged else None
        for path in filter(scene.paths(words or [":/"]), saving.tracked(scene)):
            content = checkout.staged(path) if tree is None else checkout.within(tree, path)
            if not staged or checkout.file(path) == checkout.staged(path):
                (checkout.put if options.has("index") else checkout.write)(path, content)


def diff(scene: Scene) -> None:
    """`git diff --quiet` changes nothing, but it decides whether the next step runs."""
    checkout, words = scene.checkout, set(scene.call.arguments)
    scene.may_fail = True
    if words & {"--quiet", "--exit-code"} and words <= {"--quiet", "--exit-code", "--cached", "--staged", "HEAD", "--"}:
        cached, head = bool(words & {"--cached", "--staged"}), scene.tree(scene.head)
        for path in saving.tracked(scene):
            old = checkout.within(head, path) if cached or "HEAD" in words else checkout.staged(path)
            if old != (checkout.staged(path) if cached else checkout.seen(path)):
                raise Fails

"""reset and read-tree, and the three ways in which git brings files to another commit."""

from __future__ import annotations

import os

from agentgate_hooks.guard.loss.scene import Scene
from agentgate_hooks.guard.loss.worktree import NEW, Tree, on_disk
from agentgate_hooks.guard.loss.world import Commit, Fails, Unknown, ancestry
from agentgate_hooks.guard.shell.commands import UNKNOWN

_MAX_TIPS = 20


def overwrite(scene: Scene, target: Commit | None) -> None:
    """Whatever is in the index or in the target is made the target's, as by `reset --hard`."""
    checkout, tree = scene.checkout, widest_tree(scene, target)
    for path in checkout.paths():
        wanted = checkout.within(tree, path)
        if scene.now.flagged.get(path) == "S" and wanted == checkout.staged(path):
            continue
        if wanted or checkout.staged(path) or path in checkout.unmerged:
            checkout.put(path, wanted)
    if os.path.exists(os.path.join(scene.now.root, ".gitmodules")) and _recurses(scene):
        for location in scene.present.repositories.submodules(scene.location, False):
            overwrite(inner := scene.inside(location), inner.head)


def _recurses(scene: Scene) -> bool:
    if scene.options.has("no-recurse-submodules") or scene.call.subcommand in ("stash", "rebase"):
        return False
    return scene.options.has("recurse-submodules") or scene.enabled("submodule.recurse")


def widest_tree(scene: Scene, target: Commit | None) -> Tree:
    """A commit's tree. One that is not known may have any file that a branch has."""
    if not isinstance(target, Unknown):
        return scene.tree(target)
    branches = [oid for name, oid in scene.refs.now.refs.items() if name.startswith(("refs/heads/", "refs/remotes/"))]
    trees = [scene.tree(oid) for oid in list(dict.fromkeys(branches))[:_MAX_TIPS]]
    return {**{path: NEW for tree in trees for path, content in tree.items() if content}, **target.tree}


def update(scene: Scene, wanted: Tree) -> None:
    """Change these paths, as git does only if that overwrites nothing but ignored files."""
    checkout, in_the_way = scene.checkout, []
    for path, content in wanted.items():
        if path in checkout.unmerged:
            continue
        if checkout.staged(path) and checkout.file(path) not in (None, checkout.staged(path)):
            raise Fails
        others = [path, *scene.now.blockers.get(path, ())] if content else []
        in_the_way += [other for other in others if checkout.file(other) and not checkout.staged(other)]
    if in_the_way and (scene.options.has("no-overwrite-ignore") or {*in_the_way} - scene.now.ignored_among(in_the_way)):
        raise Fails
    for path, content in wanted.items():
        if content or checkout.staged(path) or path in checkout.unmerged:
            checkout.put(path, content)


def carry(scene: Scene, old: Tree, new: Tree) -> None:
    """Go from one tree to another and take local changes along, as a plain `checkout` does."""
    checkout, wanted = scene.checkout, {}
    if checkout.unmerged:
        raise Fails
    for path in {*old, *new}:
        before, after = checkout.within(old, path), checkout.within(new, path)
        if before != after and checkout.staged(path) != after:
            if checkout.staged(path) != before:
                raise Fails
            wanted[path] = after
    update(scene, wanted)


def unstage_and_update(scene: Scene, target: Commit | None) -> None:
    """Drop what is staged and keep what is not, as `reset --merge` does."""
    checkout, tree = scene.checkout, scene.tree(target)
    wanted = {path: checkout.within(tree, path) for path in checkout.paths()}
    update(
        scene, {path: new for path, new in wanted.items() if new != checkout.staged(path) or path in checkout.unmerged}
    )


def unstage(scene: Scene, tree: Tree, paths: list[str]) -> None:
    for path in paths:
        scene.checkout.stage(path, scene.checkout.within(tree, path))


def fold(scene: Scene, tip: Commit | None, onto: Commit | None) -> None:
    """Note that commits become uncommitted changes: their earlier versions are then replaced ones, and no work."""
    checkout, last, base = scene.checkout, scene.tree(tip), scene.tree(onto)
    changed = [path for path in {*last, *base} if checkout.within(last, path) != checkout.within(base, path)]
    kept = frozenset(checkout.within(last, path) or "" for path in changed if not on_disk(checkout.file(path)))
    scene.refs.folded.update(dict.fromkeys(ancestry([tip])[0], kept))


def reset(scene: Scene) -> None:
    options, checkout = scene.options, scene.checkout
    scene.now.prepare()
    mode = options.last("hard", "soft", "mixed", "merge", "keep") or "mixed"
    first = options.operands[0] if options.operands else None
    if first and UNKNOWN in first and mode == "mixed" and options.after_dashes is None:
        first = None  # most likely paths, and a mixed reset moves no work that it does not also keep
    named = first and (options.after_dashes is not None or mode != "mixed" or scene.find(first))
    target = scene.commit(first) if first and named else scene.head
    # With the other modes git takes no paths, so a word that is not known must be an option, or empty.
    words = [word for word in scene.listed(options.words[bool(named) :]) if mode == "mixed" or UNKNOWN not in word]
    if words or options.has("patch"):
        if mode != "mixed":
            raise Fails
        tree = scene.tree(target)
        unstage(scene, tree, checkout.paths(scene.paths(words or [":/"])))
        return
    if mode == "hard":
        overwrite(scene, target)
    elif mode == "merge":
        unstage_and_update(scene, target)
    else:
        _keeping_files(scene, mode, target)
    checkout.original = scene.head
    scene.move_head(target)


def _keeping_files(scene: Scene, mode: str, target: Commit | None) -> None:
    tree = scene.tree(target)
    if mode == "keep":
        carry(scene, scene.tree(scene.head), tree)
    elif target != scene.head:
        fold(scene, scene.head, target)
    if mode != "soft":
        unstage(scene, tree, scene.checkout.paths())


def read_tree(scene: Scene) -> None:
    options = scene.options
    if options.has("dry-run", "prefix") or (options.has("index-output") and not options.has("u")):
        return
    targets = [scene.commit(word) for word in options.words]
    target = targets[-1] if targets else None
    if not options.has("u"):
        tree = scene.tree(target)
        unstage(scene, tree, scene.checkout.paths())
    elif options.has("reset"):
        overwrite(scene, target)
    elif len(targets) == 2:
        carry(scene, scene.tree(targets[0]), scene.tree(target))
    else:
        unstage_and_update(scene, target)

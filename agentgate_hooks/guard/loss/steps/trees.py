"""worktree and submodule: commands that act on another working tree than the one they run in."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress

from agentgate_hooks.git.location import locate
from agentgate_hooks.guard.loss.scene import Scene
from agentgate_hooks.guard.loss.steps import cleaning, resets
from agentgate_hooks.guard.loss.world import Fails
from agentgate_hooks.guard.shell.commands import UNKNOWN


def _remove_files(scene: Scene, force: bool) -> bool:
    """Whether git agrees. Without force it wants a clean tree, but it does not count ignored files."""
    checkout, head = scene.checkout, scene.tree(scene.head)
    others = cleaning.untracked(scene, True)
    changed = (checkout.within(head, it) for it in checkout.paths() if it not in others)
    now = ((checkout.staged(it), checkout.seen(it)) for it in checkout.paths() if it not in others)
    if not force and (
        False in others.values() or any((old, old) != new for old, new in zip(changed, now, strict=True))
    ):
        return False
    for path in checkout.paths():
        checkout.put(path, None)
    remove_submodules(scene, lambda path: True)
    return True


def _submodules(scene: Scene, selected: Callable[[str], bool]) -> list[tuple[str, Scene]]:
    found = scene.present.repositories.submodules(scene.location, False)
    named = {os.path.relpath(location.root, scene.now.root): location for location in found}
    return [(path, scene.inside(location)) for path, location in named.items() if selected(path)]


def remove_submodules(scene: Scene, selected: Callable[[str], bool]) -> None:
    for _, inner in _submodules(scene, selected):
        _remove_files(inner, scene.options.has("force"))


def _add(scene: Scene, path: str, start: str | None) -> None:
    options = scene.options
    name = options.value("b", "B") or (None if options.has("detach") else start or os.path.basename(path))
    branch = f"refs/heads/{name}"
    exists = scene.refs.get(branch)
    if exists and options.has("b"):
        raise Fails
    target = (scene.find(start) or scene.unknown()) if start else scene.head
    if options.has("b", "B") or (name and not start and not exists):
        scene.refs.moved[branch] = target
    if UNKNOWN not in path and not os.path.lexists(os.path.join(path, ".git")):
        inner = scene.inside(scene.present.add(os.path.realpath(path), scene.now))
        inner.checkout.head = branch if scene.refs.get(branch) else target
        tree = inner.tree(inner.head)
        inner.checkout.index, inner.checkout.files = dict(tree), dict(tree)


def worktree(scene: Scene) -> None:
    options = scene.options
    verb, *words = options.words or [""]
    if verb == "add" and words:
        _add(scene, scene.call.path(words[0]), words[1] if words[1:] else None)
    elif verb == "remove" and words:
        scene.may_fail = True
        path = scene.call.path(words[0])
        for root in list(scene.refs.now.worktrees)[1:]:  # the main one cannot be removed
            named = UNKNOWN in path or root == os.path.realpath(path) or root.endswith(f"/{words[0].rstrip('/')}")
            if named and (location := locate(root)).root == root and location.git_dir:
                inner = scene.inside(location)
                if _remove_files(inner, options.has("force")):
                    inner.checkout.head = None
                elif UNKNOWN not in path:
                    raise Fails


def submodule(scene: Scene) -> None:
    verb, *words = scene.options.words or [""]
    scene.may_fail = True
    if verb == "deinit" and (words or scene.options.has("all")):
        remove_submodules(scene, scene.paths(words or [":/"]))
    elif verb == "update" and not scene.options.has("merge", "rebase"):
        _update(scene, scene.paths(words or [":/"]))


def _update(scene: Scene, selected: Callable[[str], bool]) -> None:
    for path, inner in _submodules(scene, selected):
        scene.now.load()
        recorded = scene.now.index.oid(path)
        known = recorded and not scene.options.has("remote") and not scene.refs.moved and inner.find(recorded)
        target = known or inner.unknown()
        if scene.options.has("force"):
            resets.overwrite(inner, target)
        else:
            with suppress(Fails):  # git goes on to the next one
                resets.carry(inner, inner.tree(inner.head), inner.tree(target))
        if target != inner.head and not _was_recorded(scene, path, inner):
            inner.checkout.head = target
        if scene.options.has("recursive"):
            _update(inner, lambda path: True)


def _was_recorded(scene: Scene, path: str, inner: Scene) -> bool:
    """Whether the submodule stands at a commit that came from its remote, as a shallow one does on no branch at all."""
    return os.path.exists(os.path.join(inner.repo.common_dir, "shallow")) and inner.head in [
        scene.repo.resolve(f"{revision}:{path}") for revision in ("HEAD", "ORIG_HEAD")
    ]

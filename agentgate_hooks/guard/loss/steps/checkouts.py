"""checkout, switch, restore and checkout-index."""

from __future__ import annotations

import os

from agentgate_hooks.guard.loss.scene import Scene
from agentgate_hooks.guard.loss.steps import resets
from agentgate_hooks.guard.loss.worktree import NEW, Tree
from agentgate_hooks.guard.loss.world import Commit, Fails
from agentgate_hooks.guard.shell.commands import UNKNOWN

_CREATING = ("b", "B", "create", "force-create", "orphan")


def checkout(scene: Scene) -> None:
    options = scene.options
    scene.now.prepare()
    first = options.operands[0] if options.operands else None
    more = scene.listed(options.words[1:] if first else options.words)
    if options.has(*_CREATING, "detach", "track") or not (first or more or options.has("patch")):
        if any(UNKNOWN not in word for word in more):
            raise Fails
        switch(scene)
    elif first is None or not _is_revision(scene, first, bool(more)):
        _overwrite_paths(scene, None, scene.listed(options.words), index=False, overlay=True)
    elif more or options.has("patch"):
        source = resets.widest_tree(scene, scene.commit(first))
        _overwrite_paths(scene, source, more, index=True, overlay=not options.has("no-overlay"))
        if UNKNOWN in first and options.after_dashes is None:
            _overwrite_paths(scene, None, [first], index=False, overlay=True)
    else:
        switch(scene)


def _is_revision(scene: Scene, word: str, more: bool) -> bool:
    if scene.options.after_dashes is not None or word == "-":
        return True
    if UNKNOWN in word:
        # A word such as origin/$NAME is no path if nothing on disk starts that way.
        start = os.path.dirname(word.partition(UNKNOWN)[0])
        return more or scene.options.has("force") or (bool(start) and not os.path.lexists(scene.call.path(start)))
    if word != "." and scene.find(word):
        return True
    if more or scene.checkout.paths(scene.paths([word])) or os.path.lexists(scene.call.path(word)):
        return False
    return bool(_remote_branch(scene, word)) or not scene.present.knows_refs


def _remote_branch(scene: Scene, name: str) -> Commit | None:
    refs = scene.refs.all().items()
    return next((it for ref, it in refs if ref.startswith("refs/remotes/") and ref.split("/", 3)[-1] == name), None)


def _destination(scene: Scene) -> tuple[Commit | None, str | None]:
    """The commit to go to, and the branch that HEAD then names."""
    options, word = scene.options, scene.options.words[0] if scene.options.words else None
    if word in ("-", "@{-1}"):
        word = _previous(scene)
    name = options.value(*_CREATING) or (word.partition("/")[2] if word and options.has("track") else None)
    if name:
        if not options.has("B", "force-create") and scene.refs.get(f"refs/heads/{name}"):
            raise Fails
        empty = options.has("orphan") and scene.call.subcommand == "switch"
        return None if empty else scene.commit(word) if word else scene.head, f"refs/heads/{name}"
    if word is None or word in ("HEAD", "@"):
        return scene.head, None if options.has("detach") else scene.checkout.branch
    if not options.has("detach"):
        if commit := scene.refs.get(ref := f"refs/heads/{word}"):
            scene.may_fail |= ref != scene.checkout.branch and scene.checked_out(ref)
            return commit, ref
        if not scene.find(word):
            return _remote_branch(scene, word) or scene.commit(word), ref
    return scene.commit(word), None


def _previous(scene: Scene) -> str:
    earlier = scene.checkout.previous or scene.repo.text("rev-parse", "--symbolic-full-name", "@{-1}", ok=(0, 128))
    return (earlier.removeprefix("refs/heads/") or "@{-1}") if isinstance(earlier, str) else UNKNOWN


def switch(scene: Scene) -> None:
    options, checkout = scene.options, scene.checkout
    target, branch = _destination(scene)
    if options.has("force", "discard-changes"):
        resets.overwrite(scene, target)
    elif target != scene.head:
        try:
            resets.carry(scene, scene.tree(scene.head), scene.tree(target))
        except Fails:
            if not options.has("merge", "conflict"):
                raise
            scene.may_fail = True
    if branch and UNKNOWN in branch and options.has("B", "force-create"):
        scene.refs.moved.update({ref: target for ref in scene.refs.all() if ref.startswith("refs/heads/")})
    if branch:
        scene.refs.moved[branch] = None if options.has("orphan") else target
    checkout.previous, checkout.head = checkout.head, branch or target


def restore(scene: Scene) -> None:
    options = scene.options
    scene.now.prepare()
    words, staged, named = scene.listed(options.words), options.has("staged"), options.value("source")
    if not words and not options.has("patch"):
        raise Fails
    source = resets.widest_tree(scene, scene.commit(named)) if named else scene.tree(scene.head) if staged else None
    if staged and not options.has("worktree"):
        resets.unstage(scene, source or {}, scene.checkout.paths(scene.paths(words or [":/"])))
    else:
        _overwrite_paths(scene, source, words, index=staged, overlay=options.has("overlay"))


def _overwrite_paths(scene: Scene, source: Tree | None, words: list[str], *, index: bool, overlay: bool) -> None:
    """Write files from a tree, or from the index where there is none."""
    checkout, options = scene.checkout, scene.options
    if options.has("patch") and scene.call.command.stdin is None:  # nobody is there to say yes
        return
    selected = scene.paths(words or [":/"])
    paths = checkout.paths(selected)
    if source is None and checkout.unmerged.intersection(paths):
        if options.has("force", "ignore-unmerged"):
            paths = [path for path in paths if path not in checkout.unmerged]
        elif not options.has("ours", "theirs", "merge", "conflict", "patch") and UNKNOWN not in "".join(words):
            raise Fails
    for path in paths:
        if scene.now.flagged.get(path) == "S" and not options.has("ignore-skip-worktree-bits") and not source:
            continue
        content = checkout.staged(path) if source is None else checkout.within(source, path)
        if source is None and path in checkout.unmerged:
            content = NEW
        if content or (not overlay and checkout.staged(path)):
            (checkout.put if index else checkout.write)(path, content)
    if options.has("recurse-submodules"):
        for location in scene.present.repositories.submodules(scene.location, False):
            if selected(os.path.relpath(location.root, scene.now.root)):
                resets.overwrite(inner := scene.inside(location), inner.head)


def checkout_index(scene: Scene) -> None:
    options = scene.options
    elsewhere = options.has("temp") or options.value("prefix") not in (None, "", "./")
    words = ["."] if options.has("all") else [UNKNOWN] if options.has("stdin") else options.words
    if options.has("force") and words and not elsewhere:
        _overwrite_paths(scene, None, words, index=False, overlay=True)

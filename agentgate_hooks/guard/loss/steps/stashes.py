"""stash, and the reflog commands that can empty it."""

from __future__ import annotations

import re

from agentgate_hooks.guard.loss import ownership
from agentgate_hooks.guard.loss.history import Changes, Shelved
from agentgate_hooks.guard.loss.scene import Scene
from agentgate_hooks.guard.loss.steps import cleaning, resets, saving
from agentgate_hooks.guard.loss.worktree import NEW, Tree
from agentgate_hooks.guard.loss.world import Commit, Fails, Made
from agentgate_hooks.guard.shell.commands import UNKNOWN


class _Entry(Made):
    shelved: Shelved


def shelved(scene: Scene, entry: Commit) -> Shelved:
    return entry.shelved if isinstance(entry, _Entry) else scene.refs.now.shelved(str(entry))


def stash(scene: Scene) -> None:
    options = scene.options
    verb, *words = options.operands or ["push"]
    if verb in ("push", "save"):
        _push(scene, [] if verb == "save" else scene.listed(words + (options.after_dashes or [])))
    elif verb == "clear" or UNKNOWN in verb:
        scene.refs.entries = []
    elif verb == "drop":
        _drop(scene, _chosen(scene, words[0] if words else "0"))
    elif verb in ("pop", "apply", "branch"):
        _bring_back(scene, verb, words)


def _chosen(scene: Scene, word: str) -> list[int]:
    """The positions that a word may name."""
    everything = list(range(len(scene.refs.stash)))
    if not (found := re.fullmatch(r"(\d{1,9})|(?:refs/)?stash(?:@\{(\d{1,9})\})?", word)):
        return everything if UNKNOWN in word or "@{" in word else []
    chosen = everything[int(found[1] or found[2] or 0) :]
    return chosen if scene.call.command.repeats else chosen[:1]


def _drop(scene: Scene, positions: list[int]) -> None:
    if not positions:
        raise Fails
    scene.refs.entries = [entry for at, entry in enumerate(scene.refs.stash) if at not in positions]


def _push(scene: Scene, words: list[str]) -> None:
    options, checkout, head = scene.options, scene.checkout, scene.head
    scene.now.prepare()
    if head is None or checkout.unmerged:
        raise Fails
    base, paths, others = scene.tree(head), checkout.paths(), []
    if options.has("include-untracked", "all"):
        found = cleaning.untracked(scene, options.has("all")).items()
        others = [path for path, ignored in found if ignored is False or options.has("all")]
    selected = saving.selection(scene, words, saving.tracked(scene) + others)
    untracked: Tree = {path: checkout.file(path) for path in filter(selected, others) if path not in scene.now.nested}
    staged: Changes = {path: (checkout.within(base, path), checkout.staged(path)) for path in paths}
    edits = {
        path: (old, checkout.seen(path) if selected(path) and (old or new) and not options.has("staged") else new)
        for path, (old, new) in staged.items()
    }
    edits, staged = ({path: pair for path, pair in it.items() if pair[0] != pair[1]} for it in (edits, staged))
    if options.has("patch") or any(new == NEW != checkout.file(path) for path, (_, new) in staged.items()):
        raise Fails  # nobody is there to choose, or a file was added with -N
    if not any(map(selected, [*edits, *staged, *untracked])):
        return
    entry = _Entry(head, {**base, **{path: new for path, (_, new) in edits.items()}})
    entry.shelved = Shelved(edits, staged, untracked)
    entry.holds = [*untracked.values(), *(new for _, new in staged.values())]
    scene.refs.entries = [entry, *scene.refs.stash]
    _sweep(scene, entry.shelved, words)


def _sweep(scene: Scene, put_away: Shelved, words: list[str]) -> None:
    checkout, selected = scene.checkout, scene.paths(words or [":/"], widest=False)
    for path in put_away.untracked:
        checkout.write(path, None)
    if scene.options.has("staged"):
        scene.may_fail = True
        for path, (old, new) in put_away.staged.items():
            (checkout.put if checkout.file(path) == new else checkout.stage)(path, old)
    elif words:
        for path, (old, _) in {**put_away.staged, **put_away.edits}.items():
            if selected(path):
                checkout.put(path, old)
    else:
        resets.overwrite(scene, scene.head)
    for path, (_, new) in put_away.staged.items() if scene.options.has("keep-index") else ():
        if selected(path):
            checkout.put(path, new)


def _bring_back(scene: Scene, verb: str, words: list[str]) -> None:
    branch = words.pop(0) if verb == "branch" and words else None
    positions = _chosen(scene, words[0] if words else "0")
    entries = [scene.refs.stash[at] for at in positions] or [
        found for word in words if verb != "pop" and (found := scene.find(word))
    ]
    if not entries or (isinstance(entries[0], Made) and not isinstance(entries[0], _Entry)):
        raise Fails
    for entry in entries:
        if verb != "apply" and isinstance(entry, str):
            scene.refusal = scene.refusal or ownership.foreign_entry(scene, entry)
        if branch:
            start = entry.parent if isinstance(entry, Made) else scene.commit(f"{entry}^")
            resets.carry(scene, scene.tree(scene.head), scene.tree(start))
            scene.checkout.head = f"refs/heads/{branch}"
            scene.move_head(start)
        _apply(scene, shelved(scene, entry), scene.options.has("index") or bool(branch))
    if verb != "apply" and positions and not scene.stops_halfway:
        _drop(scene, positions)


def _apply(scene: Scene, put_away: Shelved, with_index: bool) -> None:
    checkout = scene.checkout
    scene.now.load()
    for path in [*put_away.edits, *put_away.untracked, *put_away.staged]:
        scene.now.meet(path)
    if checkout.unmerged:
        raise Fails
    index = {path: checkout.staged(path) for path in put_away.edits}
    # Where both sides changed a file, the merge may conflict, and then the entry stays.
    scene.may_fail |= with_index or any(index[path] not in pair for path, pair in put_away.edits.items())
    wanted: Tree = {path: new for path, (_, new) in put_away.edits.items() if new != index[path]}
    resets.update(scene, wanted)
    for path in wanted:
        if index[path]:
            checkout.stage(path, index[path])
    for path, (_, new) in put_away.staged.items() if with_index else ():
        checkout.stage(path, new)
    for path, content in put_away.untracked.items():
        if checkout.file(path):
            scene.stops_halfway = True
        else:
            checkout.write(path, content)


def reflog(scene: Scene) -> None:
    options = scene.options
    verb, *words = options.words or [""]
    names = [word for word in words if re.match(r"(?:refs/)?stash\b", word) or UNKNOWN in word]
    if options.has("dry-run") or not (names or options.has("all")):
        return
    if verb == "delete":
        for name in names:
            _drop(scene, _chosen(scene, name))
    elif verb == "drop":
        scene.refs.entries = []
    elif verb == "expire":
        # Unless it is told otherwise, git never expires the stash.
        for limit in (options.value("expire"), options.value("expire-unreachable")):
            _expire(scene, limit or "never")


def _expire(scene: Scene, limit: str) -> None:
    if limit in ("now", "all") or UNKNOWN in limit:
        scene.refs.entries = []
    elif limit not in ("never", "false"):
        oldest = int(scene.repo.text("rev-parse", f"--since={limit}").partition("=")[2])
        old = {entry.oid for entry in scene.refs.now.stash if entry.time < oldest}
        scene.refs.entries = [entry for entry in scene.refs.stash if entry not in old]

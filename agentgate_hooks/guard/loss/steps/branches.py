"""The commands that create, move and delete refs."""

from __future__ import annotations

from agentgate_hooks.guard import wildcards
from agentgate_hooks.guard.loss.history import STASH
from agentgate_hooks.guard.loss.scene import Scene
from agentgate_hooks.guard.loss.world import Commit, Fails, Made, ancestry
from agentgate_hooks.guard.shell.commands import UNKNOWN

_HEADS = "refs/heads/"
_LISTING = ("list", "contains", "merged", "no-merged", "no-contains", "points-at", "verify", "show-current")


def _matching(scene: Scene, ref: str) -> list[str]:
    """The ref itself, or all that it may be where it is not wholly known."""
    if UNKNOWN not in ref:
        return [ref]
    return [name for name in scene.refs.all() if wildcards.starred(ref.replace(UNKNOWN, "*"), name)]


def _set(scene: Scene, ref: str, commit: Commit | None, force: bool = True) -> None:
    if not force and scene.refs.get(ref):
        raise Fails
    for name in _matching(scene, ref) if force else [ref]:
        scene.refs.moved[name] = commit
        if name == STASH:
            scene.refs.entries = [commit, *scene.refs.stash] if commit else []


def _free(scene: Scene, ref: str) -> list[str]:
    """The branches that `git branch` would agree to touch."""
    names = [name for name in _matching(scene, ref) if not scene.checked_out(name)]
    scene.may_fail |= len(names) != 1
    return names


def branch(scene: Scene) -> None:
    options, words = scene.options, scene.options.words
    force = options.has("force", "D", "M", "C")
    if options.has("delete", "D"):
        _delete(scene, words, force)
    elif not words or options.has(*_LISTING, "set-upstream-to", "unset-upstream", "edit-description", "remotes", "all"):
        return
    elif options.has("move", "M", "copy", "C"):
        _rename(scene, _HEADS + words[0] if words[1:] else scene.checkout.branch or "", _HEADS + words[-1], force)
    else:
        target = scene.commit(words[1]) if words[1:] else scene.head
        for ref in _free(scene, _HEADS + words[0]) if force else [_HEADS + words[0]]:
            _set(scene, ref, target, force)


def _delete(scene: Scene, words: list[str], force: bool) -> None:
    scene.may_fail = True
    if scene.options.has("remotes"):  # the remote still has them
        return
    for word in words:
        if word in ("-", "@{-1}"):
            word = scene.repo.text("rev-parse", "--abbrev-ref", "@{-1}", ok=(0, 128))
        if UNKNOWN in word and _only_merged(scene):
            continue
        for ref in _free(scene, _HEADS + word):
            tip = scene.refs.get(ref)
            if force or (tip and _contains(scene, scene.head, tip)):
                _set(scene, ref, None)


def _only_merged(scene: Scene) -> bool:
    """Whether the names come from `git branch --merged`."""
    source = scene.call.command.upstream[:1]
    return any(command.words[:2] == ["git", "branch"] and "--merged" in command.words for command in source)


def _contains(scene: Scene, commit: Commit | None, ancestor: Commit) -> bool:
    real, made = ancestry([commit])
    if isinstance(ancestor, Made) or not real:
        return ancestor in made
    return not scene.repo.run("rev-list", "-n1", ancestor, "--not", *real, "--")


def _rename(scene: Scene, old: str, new: str, force: bool) -> None:
    commit = scene.unknown() if UNKNOWN in old else scene.refs.get(old)
    if old == new or commit is None:
        return
    if scene.checked_out(new):
        raise Fails
    _set(scene, new, commit, force)
    if scene.options.has("move", "M") and UNKNOWN not in old + new:
        _set(scene, old, None)
        scene.checkout.head = new if scene.checkout.head == old else scene.checkout.head


def tag(scene: Scene) -> None:
    options, words = scene.options, scene.options.words
    if options.has("delete"):
        scene.may_fail = True
        for word in words:
            _set(scene, f"refs/tags/{word}", None)
    elif words and not options.has(*_LISTING, "n"):
        scene.may_fail |= options.has("sign", "local-user") or options.has("annotate") != options.has("message")
        _set(scene, f"refs/tags/{words[0]}", scene.commit(words[1]) if words[1:] else scene.head, options.has("force"))


def update_ref(scene: Scene) -> None:
    options = scene.options
    orders = [["delete" if options.has("d") else "update", *options.words]]
    if options.has("stdin"):
        text = scene.call.command.stdin or ""
        unknown = UNKNOWN in text or options.has("z")
        orders = [["delete", f"{_HEADS}{UNKNOWN}"]] if unknown else [line.split() for line in text.splitlines()]
    for verb, ref, *values in (order for order in orders if order[1:] and order[0] in ("update", "create", "delete")):
        scene.may_fail |= len(values) > (verb != "delete")
        commit = None if verb == "delete" or not values or not values[0].strip("0") else scene.commit(values[0])
        if ref != "HEAD":
            _set(scene, ref, commit)
        elif options.has("no-deref"):
            scene.checkout.head = commit
        else:
            scene.move_head(commit)


def symbolic_ref(scene: Scene) -> None:
    words = scene.options.words
    if len(words) == 2 and words[0] == "HEAD":
        scene.checkout.head = words[1]
    elif len(words) == 2:
        _set(scene, words[0], scene.refs.get(words[1]))


def remote(scene: Scene) -> None:
    scene.may_fail = scene.present.fetched = True


def fetch(scene: Scene) -> None:
    remote(scene)
    name, *refspecs = scene.options.words or [""]
    for refspec in refspecs if not scene.options.has("dry-run") else ():
        source, _, target = refspec.removeprefix("+").partition(":")
        ref = target if target.startswith("refs/") else _HEADS + target
        if not target or not ref.startswith(_HEADS) or not (refspec[0] == "+" or scene.options.has("force")):
            continue
        known = (
            scene.find(source) if name == "." else scene.refs.get(f"refs/remotes/{name}/{source.removeprefix(_HEADS)}")
        )
        for each in _matching(scene, ref.replace("*", UNKNOWN)):
            if scene.options.has("update-head-ok") or not scene.checked_out(each):
                _set(scene, each, known or scene.unknown())


def push(scene: Scene) -> None:
    options = scene.options
    scene.may_fail = True
    if options.has("dry-run"):
        return
    name, *refspecs = options.words or ["origin"]
    for refspec in refspecs or ([] if options.has("tags") else ["HEAD"]):
        source, colon, target = refspec.removeprefix("+").partition(":")
        target = target if colon else (scene.checkout.branch or "") if source == "HEAD" else source
        commit = scene.find(source) if source and not options.has("delete") else None
        ref = (_HEADS if name == "." else f"refs/remotes/{name}/") + target.removeprefix(_HEADS)
        forced = refspec[0] == "+" or options.has("force", "force-with-lease", "delete") or not source
        if UNKNOWN not in ref and (name != "." or forced):
            _set(scene, ref, commit)

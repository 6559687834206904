"""Read the log back as what each call did. Where the log only says "as committed", git supplies the version."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from agentgate_hooks.git import history, packs, refs, trees
from agentgate_hooks.git.location import locate
from agentgate_hooks.git.process import GitError
from agentgate_hooks.git.repo import Repo, require
from agentgate_hooks.git.trees import Entry
from agentgate_hooks.store.checkpoints.journal import COMMITTED, NOT_KEPT, UNDO, Call, Change, Journal

if TYPE_CHECKING:
    from agentgate_hooks.store.checkpoints.journal import Version


class Content(NamedTuple):
    """One version of a file."""

    entry: Entry
    permissions: int | None = None
    """None for a version that git holds. Its id is then that of the filtered content."""


Pair = tuple[Content | None, Content | None]


@dataclass
class Effect:
    """What one call did. Each pair is the value before and the value after."""

    call: Call
    files: dict[str, Pair] = field(default_factory=dict)
    staged: dict[str, Pair] = field(default_factory=dict)
    refs: dict[str, tuple[str, str]] = field(default_factory=dict)
    branch: str = ""
    """What HEAD held before."""
    permissions: dict[str, int] = field(default_factory=dict)
    dropped_staged: list[str] = field(default_factory=list)
    dropped_refs: list[str] = field(default_factory=list)
    dropped_stashes: list[list[str]] = field(default_factory=list)
    packs: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        """Whether there is anything to take back. Staging and committing lose nothing."""
        dropped = self.dropped_staged or self.dropped_refs or self.dropped_stashes
        return bool(self.files or dropped or (self.call.tool == UNDO and (self.refs or self.staged)))

    def is_bookkeeping(self) -> bool:
        """Whether all it did is what `git status` or `git fetch` does in a repository inside the project."""
        others = self.staged or self.refs or self.dropped_stashes
        return not others and all(path.endswith(("/.git/index", "/.git/FETCH_HEAD")) for path in self.files)

    def only(self, paths: Iterable[str]) -> Effect:
        """Return the part that concerns these files and folders. The empty path is the root."""
        prefixes = tuple(f"{path}/" if path else "" for path in paths)
        files = {path: pair for path, pair in self.files.items() if f"{path}/".startswith(prefixes)}
        dropped = [path for path in self.dropped_staged if f"{path}/".startswith(prefixes)]
        moves_head = "HEAD" in self.refs or self.branch in self.refs
        staged = {path: self.staged[path] for path in dropped}
        if not moves_head:
            staged |= {path: pair for path, pair in self.staged.items() if path in files}
        return Effect(self.call, files, staged, permissions=self.permissions, dropped_staged=dropped, packs=self.packs)

    def summary(self) -> list[str]:
        """Describe what the call did, losses first."""
        verbs = {path: _verb(*pair) for path, pair in sorted(self.files.items())}
        return [
            *(f"dropped commits of {name.removeprefix(refs.HEADS)}" for name in self.dropped_refs),
            *(f"dropped the stash entry `{message}`" for _, message in self.dropped_stashes),
            *(f"{_verb(*self.staged[path])} the staged version of {path}" for path in self.dropped_staged),
            *(f"{verb} {path}" for verb in ("removed", "changed", "added") for path in verbs if verbs[path] == verb),
        ]


def _verb(before: Content | None, after: Content | None) -> str:
    if before and after:
        return "changed"
    return "removed" if before else "added"


def is_same(one: Content | None, other: Content | None) -> bool:
    if one is None or other is None:
        return one is other
    permissions = {one.permissions, other.permissions} - {None}
    return one.entry == other.entry and one.entry.oid != NOT_KEPT and len(permissions) < 2


class Log:
    """The effects of one worktree's calls. `repo` should be batched."""

    def __init__(self, journal: Journal, repo: Repo, *, may_unpack: bool) -> None:
        self.journal, self.repo, self._may_unpack = journal, repo, may_unpack
        by_call: dict[str, list[Change]] = {}
        for change in journal.changes():
            by_call.setdefault(change.call.id, []).insert(0, change)
        self._changes = by_call

    def calls(self) -> list[Call]:
        """Return the calls that changed something, the latest first."""
        return sorted((changes[0].call for changes in self._changes.values()), key=lambda call: -call.time)

    def effects(self) -> Iterator[Effect]:
        return filter(None, map(self.effect, self.calls()))

    def choose(self, call_id: str | None, paths: list[str]) -> list[Effect]:
        """Return what `undo` with these arguments takes back."""
        if call_id:
            effect = self.effect(self._changes[call_id][0].call)
            return list(filter(None, [effect.only(paths) if paths else effect]))
        if paths:
            return list(filter(None, map(self._latest_change_to, paths)))
        calls = [call for call in self.calls() if call.tool]
        # An agent's shell names its session, and then other agents' calls are not its to take back.
        if sessions := {call.session for call in calls if call.session} & set(os.environ.values()):
            calls = [call for call in calls if call.session in sessions or call.tool == UNDO]
        latest = next((it for it in map(self.effect, calls) if it and not it.is_bookkeeping()), None)
        return [latest] if latest else []

    def _latest_change_to(self, path: str) -> Effect | None:
        prefix = f"{path}/" if path else ""
        for changes in self._changes.values():  # in the order in which they were seen
            named = any(f"{name}/".startswith(prefix) for it in changes for name in [*it.files, *it.staged])
            if (named or any(it.refs for it in changes)) and (effect := self.effect(changes[0].call).only([path])):
                return effect
        return None

    def effect(self, call: Call) -> Effect:
        effect = Effect(call)
        for change in self._changes[call.id]:
            self._add(change, effect)
        effect.files = {path: pair for path, pair in effect.files.items() if not is_same(*pair)}
        effect.staged = {path: pair for path, pair in effect.staged.items() if not is_same(*pair)}
        effect.refs = {name: pair for name, pair in effect.refs.items() if pair[0] != pair[1]}
        effect.dropped_staged = sorted(effect.staged.keys() & set(effect.dropped_staged))
        effect.dropped_refs = [name for name in sorted(effect.refs) if self._drops_commits(name, effect)]
        return effect

    def _add(self, change: Change, effect: Effect) -> None:
        effect.packs += [pack for pack in change.packs if pack not in effect.packs]
        effect.dropped_stashes += [entry for entry in change.dropped_stashes if entry not in effect.dropped_stashes]
        effect.branch = effect.branch or change.branch
        effect.permissions = {**change.permissions, **effect.permissions}
        for name, (before, after) in change.refs.items():
            effect.refs[name] = (effect.refs[name][0] if name in effect.refs else before, after)
        try:
            implied, committed = self._read_commits(change, [self._commit(head) for head in change.heads])
        except GitError:  # the repository was replaced, and lacks what the kept commits build on
            implied, committed = {}, [{}, {}]
        for logged, pairs in ((change.files, effect.files), (change.staged, effect.staged)):
            for path, versions in {**implied, **logged}.items():
                old, new = (
                    _content(version, side.get(path)) for version, side in zip(versions, committed, strict=True)
                )
                pairs[path] = (pairs[path][0] if path in pairs else old, new)
        effect.dropped_staged += [path for path, (before, _) in change.staged.items() if before]

    def _read_commits(
        self, change: Change, heads: list[str]
    ) -> tuple[dict[str, list[Version]], list[dict[str, Entry]]]:
        """Return the paths that changed with HEAD, and what each of the two commits holds at any path of interest."""
        moved = [it.path for it in trees.differences(self.repo, *heads)]
        wanted = {*moved, *change.files, *change.staged}
        return {path: [COMMITTED, COMMITTED] for path in moved}, [self._committed(head, wanted) for head in heads]

    def _commit(self, head: str) -> str:
        """Return a commit that can be read, or else the empty tree."""
        if head and self._may_unpack and not self.repo.resolve(head):
            self.unpack([head])
        return head if head and self.repo.resolve(head) else trees.empty_tree(self.repo.object_format)

    def _committed(self, head: str, paths: set[str]) -> dict[str, Entry]:
        found = trees.entries(self.repo, head, paths)
        for path in paths - found.keys():
            if (root := self.repository_of(path)) != self.repo.root:
                inner, name = require(root), os.path.relpath(os.path.join(self.repo.root, path), root)
                if (commit := inner.resolve("HEAD")) and (entry := trees.entries(inner, commit, [name]).get(name)):
                    found[path] = entry
        return {path: entry for path, entry in found.items() if entry.mode not in (trees.FOLDER, trees.SUBMODULE)}

    def repository_of(self, path: str) -> str:
        """Return the root of the innermost repository around a path, which may be a submodule."""
        root = locate(os.path.dirname(os.path.join(self.repo.root, path))).root if "/" in path else self.repo.root
        return (
            root
            if f"{self.repo.root}/{path}".startswith(f"{root}/") and len(root) > len(self.repo.root)
            else self.repo.root
        )

    def _drops_commits(self, name: str, effect: Effect) -> bool:
        before, after = effect.refs[name]
        if not before or "/" in before:  # a new ref, or HEAD was on a branch
            return False
        if not after or not self.repo.resolve(before):
            return True
        if name == "HEAD" and refs.branches_containing(self.repo, before):
            return False
        if name.startswith(refs.HEADS) and refs.checked_out_in(self.repo, name) not in (None, self.repo.root):
            return False  # another worktree's doing
        return not (self.repo.commit(after) and history.is_ancestor(self.repo, before, after))

    def unpack(self, tips: list[str]) -> None:
        """Bring back the objects that these commits need, if git has dropped them."""
        every = [pack for changes in self._changes.values() for change in changes for pack in reversed(change.packs)]
        for pack in dict.fromkeys(every):
            if packs.is_complete(self.repo, tips):
                return
            if blob := self.journal.blob(pack):
                packs.unpack(self.repo, blob.chunks())


def _content(version: Version, committed: Entry | None) -> Content | None:
    if version == COMMITTED:
        return Content(committed) if committed else None
    return Content(Entry(version[0], version[1]), *version[2:]) if version else None

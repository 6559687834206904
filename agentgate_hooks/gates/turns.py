"""An agent's turn as work to judge: where it started, which edits are the agent's, and which are the person's."""

from __future__ import annotations

import os
from collections.abc import Container, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, Any, NamedTuple

from agentgate_hooks import fast_stdlib, policy, sessions, state
from agentgate_hooks.git import history, reflog, refs, trees
from agentgate_hooks.git.base import Base, find_base
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Changed, Entry
from agentgate_hooks.sessions import Call, Turn
from agentgate_hooks.worktree import build_output, tree

if TYPE_CHECKING:  # a prompt needs only `begin`, and these bring in all of the gates
    from agentgate_hooks.gates.facts import Facts
    from agentgate_hooks.gates.values import Scope

_CLOCK_TICK = 0.01
"""A file's times lag behind the clock by up to this."""


class TurnWork(NamedTuple):
    own: Sequence[Changed]
    """What this session changed since the prompt."""
    others: Sequence[Changed]
    """What the person or another session changed meanwhile."""
    scope: Scope


def begin(repo: Repo, project: state.State, turn: Turn, last: Turn | None) -> None:
    """Fill in how the project stands at the prompt. `last` is the session's turn before."""
    with tree.private(repo, project).batched() as repo:
        status_scan = tree.start_scan(repo)
        base, branch = find_base(repo), refs.current_branch(repo)  # while git scans
        tree_id = tree.working_tree(repo, project, status_scan=status_scan).tree_id
        if last and last.tree and not last.ended:  # the person interrupted it
            note_agents_edits(project, last, _split(repo, project, last, last.tree, tree_id)[0])
        turn.head, turn.branch = repo.commit("HEAD"), branch
        turn.base = base.commit if base else turn.head
        starts = history.merge_bases(repo, turn.base, [turn.head]) if turn.base and turn.head else []
        turn.start = starts[0] if starts else trees.empty_tree(repo.object_format)
        changed = _differences(repo, turn.start, tree_id)
        turn.persons_files = _persons_files(repo, project, tree_id, changed)
        turn.tree = tree_id


def of_turn(project: state.State, turn: Turn, facts: Facts) -> TurnWork:
    """Return a turn's work, given the facts about the working tree against the ordinary base."""
    from agentgate_hooks.gates.values import NOTHING, Scope

    repo, change = facts.change.repo, facts.change
    switched_to = _switched_to(repo, turn)
    own, others = _split(repo, project, turn, switched_to or turn.tree or change.start, change.tree_id)
    protected = {path: Entry(*entry) if entry else None for path, entry in turn.persons_files.items()}
    protected = {**({} if switched_to else protected), **{file.path: file.new for file in others}}
    base = earlier_base(repo, turn, change.base)
    if base != NOTHING:
        own = _without_pulled(repo, own, None if switched_to else turn.start, base or change.start, protected)
    is_ordinary = facts.verified and not protected
    return TurnWork(own, others, Scope(base=base, protected=None if is_ordinary else protected))


def _without_pulled(
    repo: Repo, files: Sequence[Changed], old_base: str | None, new_base: str, protected: Container[str]
) -> list[Changed]:
    """Leave out the files that came with a newer base. One that was put back to the base's version is an edit."""
    paths = [file.path for file in files]
    new = trees.entries(repo, new_base, paths)
    old = trees.entries(repo, old_base, paths) if old_base else None

    def was_pulled(file: Changed) -> bool:
        return file.new == new.get(file.path) and (old is None or old.get(file.path) != file.new)

    return [file for file in files if file.path in protected or not was_pulled(file)]


def _differences(repo: Repo, old: str, new: str) -> list[Changed]:
    return [file for file in trees.differences(repo, old, new) if not policy.is_evidence(file.path)]


def _switched_to(repo: Repo, turn: Turn) -> str | None:
    """Return the commit that the agent checked out, if it left the branch of the prompt for other work."""
    head = repo.commit("HEAD")
    if not (head and turn.head) or head == turn.head or refs.current_branch(repo) == turn.branch:
        return None
    entries = _moves_of_head(repo, turn)
    made_here = {entry.oid for entry in entries if entry.message.startswith("commit")}
    for oid in (entry.oid for entry in entries if entry.message.startswith("checkout: ")):
        if oid not in made_here:
            return None if oid == turn.head else oid
        if history.is_ancestor(repo, turn.head, oid):
            return None
    return None


def _moves_of_head(repo: Repo, turn: Turn) -> list[reflog.Entry]:
    """Return HEAD's reflog since the prompt, newest first."""
    second = int(turn.began)

    def is_after_prompt(entry: reflog.Entry) -> bool:
        # A reflog counts whole seconds, so within the prompt's own it is the commit that tells.
        return entry.time > second or (entry.time == second and entry.oid != turn.head)

    return list(takewhile(is_after_prompt, reflog.read(repo, "HEAD")))


def earlier_base(repo: Repo, turn: Turn, base: Base | None) -> str | None:
    """Return the base as it was at the prompt, if the turn's own commits have since moved it. A fetch may move it."""
    from agentgate_hooks.gates.values import NOTHING

    if not turn.tree or (base and base.commit == turn.base):
        return None
    earlier = turn.base or NOTHING
    if base and base.ref.startswith("refs/remotes/"):
        for entry in reflog.read(repo, base.ref):
            if entry.oid == turn.base or entry.message.startswith(("fetch", "pull")):
                earlier = entry.oid
                break
    return None if base and base.commit == earlier else earlier


def _split(repo: Repo, project: state.State, turn: Turn, old: str, new: str) -> tuple[list[Changed], list[Changed]]:
    """Divide the files that differ between two trees into those that this session changed, and the others."""
    calls, me = sessions.calls(project, turn.began), state.short_name(turn.session)
    if any(call.owner == me and call.paths == [] for call in calls):  # its subagents have sessions of their own
        for call in calls:
            call.owner = call.owner if sessions.has_turn(project, call) else me
    own: list[Changed] = []
    others: list[Changed] = []
    for file in _differences(repo, old, new):
        if file.old or not build_output.is_output(repo.root, file.path):
            is_own = me in _authors(os.path.join(repo.root, file.path), calls)
            (own if is_own else others).append(file)
    return own, others


def _authors(path: str, calls: Sequence[Call]) -> set[str]:
    """Return the sessions whose edit tools named a file, and the one whose call was under way when it last changed."""
    naming = [call for call in calls if call.paths and path in call.paths]
    moment = _changed_at(path)
    able = [*naming, *(call for call in calls if call.paths is None)]
    # Some file systems keep only whole seconds.
    tick = _CLOCK_TICK if moment % 1 else 2
    under_way = [call for call in able if call.began - tick <= moment <= call.ended]
    latest = sorted(under_way, key=lambda call: call.began)[-1:]
    if not latest and not os.path.lexists(path):  # its folder has changed again since, so any call may have removed it
        latest = [call for call in able if call.began <= moment]
    return {call.owner for call in (*naming, *latest)}


def _changed_at(path: str) -> float:
    """Return when a file last changed; for one that is gone, when its folder did."""
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    return os.lstat(path).st_ctime


def _persons_files(
    repo: Repo, project: state.State, tree_id: str, changed: Sequence[Changed]
) -> dict[str, Sequence[str] | None]:
    """Return the changed files that are not as an agent left them, and the person's version of those that are."""
    edits = _agents_edits(project)
    present = trees.entries(repo, tree_id, edits)
    unlike_base = {file.path for file in changed}
    standing = {
        path: edit
        for path, edit in edits.items()
        if (edit["left"] and Entry(*edit["left"])) == present.get(path) and (path in unlike_base or not edit["left"])
    }
    if standing != edits:
        _save_agents_edits(project, standing)
    found: dict[str, Sequence[str] | None] = {file.path: file.new for file in changed if file.path not in standing}
    return {**found, **{path: edit["persons"] for path, edit in standing.items() if "persons" in edit}}


def note_agents_edits(project: state.State, turn: Turn, own: Sequence[Changed], *, accepted: bool = False) -> None:
    """Remember what an agent wrote, so that no later turn takes it for the person's.

    With `accepted`, the person has been told how their tests fared, and the agent's version now takes their place.
    """
    edits = _agents_edits(project)
    for file in own:
        edits[file.path] = {"left": file.new}
        if file.path in turn.persons_files:
            edits[file.path]["persons"] = turn.persons_files[file.path]
    if accepted:
        edits = {path: edit for path, edit in edits.items() if "persons" not in edit}
    _save_agents_edits(project, edits)


def _agents_edits(project: state.State) -> dict[str, dict[str, Any]]:
    data = state.read(project.local("agents-edits.json"))
    return fast_stdlib.loads(data.decode()) if data else {}


def _save_agents_edits(project: state.State, edits: dict[str, dict[str, Any]]) -> None:
    state.write(project.local("agents-edits.json"), fast_stdlib.dumps(edits).encode())

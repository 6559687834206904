"""What an event asks to have judged: one case for each pull request, or for commits that were pushed directly."""

from __future__ import annotations

import re
from typing import NamedTuple

from agentgate_hooks.approvals import statement
from agentgate_hooks.ci.github import landing
from agentgate_hooks.ci.github.client import Client, expecting
from agentgate_hooks.ci.github.event import COMMIT, PUSH, QUEUE, Event, Pull
from agentgate_hooks.ci.github.origin import Origin
from agentgate_hooks.gates import collect
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.gates.values import NOTHING, Scope
from agentgate_hooks.git.base import Base, find_base
from agentgate_hooks.messages import Problem
from agentgate_hooks.state import State
from agentgate_hooks.worktree import tree


class Case(NamedTuple):
    facts: Facts
    pull: Pull | None

    @property
    def head(self) -> str:
        return self.facts.change.parents[0]


def find(origin: Origin, client: Client, project: State, given: str) -> list[Case]:
    """`given` is the base that the workflow names, if any."""
    event = origin.run.event
    if not event.head:
        return []
    branch = re.sub("^(refs/heads/|refs/remotes/origin/|origin/)", "", given) or _branch(origin, client)
    if event.name == PUSH and event.ref == f"refs/heads/{branch}":
        origin.connect(event.before or None, event.head)
        if event.before and origin.is_ancestor(event.before, event.head):
            return _landing(origin, client, project, branch, event.before)
        return [_case(origin, project, Scope(head=event.head, base=event.before or NOTHING, replaces=True), None)]
    base = _base(origin, branch, event)
    origin.connect(base.commit, event.head)
    if event.name == QUEUE:
        return _landing(origin, client, project, event.branch, base.commit)
    case = _case(origin, project, Scope(head=event.head, base=base.ref), event.pull)
    if not case.facts.change.base or case.facts.change.base.commit != base.commit:
        raise Problem(f"Another ref of this checkout hides the base {base.ref}.", (), "Delete or rename that ref.")
    return [case]


def _branch(origin: Origin, client: Client) -> str:
    event = origin.run.event
    if event.pull and origin.run.is_rerun and origin.run.token:
        # A re-run is given its old event, and the pull request may have been pointed at another branch since.
        with expecting("the pull request"):
            return Pull.of(client.get(f"pulls/{event.pull.number}")).branch
    if event.branch or event.base:
        return event.branch or event.base
    if base := find_base(origin.repo):
        return base.branch
    raise Problem("The event does not say which branch is the base.", (), "Name it with the input `base`.")


def _base(origin: Origin, branch: str, event: Event) -> Base:
    if COMMIT.fullmatch(branch):
        return Base(branch, branch)
    return origin.tip(branch, event.base if branch == event.branch else "", event.head)


def _landing(origin: Origin, client: Client, project: State, branch: str, base: str) -> list[Case]:
    pieces = landing.pieces(origin, client, tree.private(origin.repo, project), branch, base)
    return [_case(origin, project, Scope(head=head, base=onto, rules=base), pull) for onto, head, pull in pieces]


def _case(origin: Origin, project: State, scope: Scope, pull: Pull | None) -> Case:
    scope = scope._replace(ci=True)
    facts = collect.gather(origin.repo, project, scope)
    # Whether an approval is spent shows only in all that the base has held since it was signed.
    sound = [one.statement for one in facts.evidence.held if one.fault == ""]
    signed_at = sorted({said.base for said in sound if said.answer == statement.APPROVE and said.base})
    if facts.change.base and origin.reach(facts.change.base.commit, signed_at):
        facts = collect.gather(origin.repo, project, scope)
    return Case(facts, pull)

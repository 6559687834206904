"""The changes that a job judges: one for each pull request, or for commits that were pushed directly."""

from __future__ import annotations

from typing import NamedTuple

from agentgate_hooks.approvals import statement
from agentgate_hooks.ci.origin import Origin
from agentgate_hooks.gates import answers, carrying, collect
from agentgate_hooks.gates.facts import Facts, GateTarget
from agentgate_hooks.gates.values import NOTHING, Scope
from agentgate_hooks.git import history
from agentgate_hooks.git.base import Base
from agentgate_hooks.messages import Problem
from agentgate_hooks.policy.model import CLEAN_REBASE
from agentgate_hooks.state import State


class PullRequest(NamedTuple):
    number: int
    author: str
    head: str
    branch: str
    """The branch that it would be merged into."""
    is_fork: bool
    text: str = ""
    """Its title and description, for a reviewer's brief."""


class Target(NamedTuple):
    facts: Facts
    pull: PullRequest | None = None
    is_secondary: bool = False
    """The job was not started for this pull request, so reports give its number."""
    verified_author: str | None = None
    """The login that made every commit, as the CI system has verified."""
    allows_stand_in: bool = False
    """A person's approval may stand in for a check that cannot be run here."""
    lacks_secrets: bool = False
    """The CI system withholds the project's secrets from this job."""
    author_can_write: bool = False
    """Whoever brought the change has write access. While the base lists nobody, their unsigned answer counts."""

    @property
    def head(self) -> str:
        return self.facts.change.parents[0]


def has_unsigned_gates(facts: Facts) -> bool:
    """Whether a gate asks for an approval while the base lists nobody who could sign one."""
    return facts.rules.lists_nobody and any(one.gate.approvals for one in facts.gate_targets if _is_asked(one, facts))


def _is_asked(gate_target: GateTarget, facts: Facts) -> bool:
    """Nobody is asked to overrule a reviewer, so that gate matters only once it has an answer."""
    return not gate_target.overrules or bool(answers.about(gate_target, facts))


def read(origin: Origin, scope: Scope) -> Facts:
    """Read the facts about a commit, fetching more history if a signed approval needs it."""
    scope, project = scope._replace(ci=True), State(origin.repo)
    facts = collect.gather(origin.repo, project, scope)
    if (
        facts.change.base
        and history.is_shallow(origin.repo)
        and any(_may_carry(one, facts) for one in facts.gate_targets)
    ):
        origin.fetch_between(None, facts.change.base.commit)  # the files as they were approved may be of any age
        return collect.gather(origin.repo, project, scope)
    # Whether an approval was already used shows only in the base's history since it was signed.
    valid = [file.statement for file in facts.evidence.signed_files if file.error == ""]
    signed_at = sorted({signed.base for signed in valid if signed.answer == statement.APPROVE and signed.base})
    if facts.change.base and origin.fetch_back_to(facts.change.base.commit, signed_at):
        return collect.gather(origin.repo, project, scope)
    return facts


def _may_carry(gate_target: GateTarget, facts: Facts) -> bool:
    """Whether more history could carry over an answer to another version of the change."""
    others = (
        carrying.candidates(gate_target, facts.evidence.signed_files)
        if gate_target.gate.survives == CLEAN_REBASE
        else []
    )
    return any(stated.digest not in gate_target.carried for stated in others)


def read_against(origin: Origin, head: str, base: Base) -> Facts:
    """Read the facts about merging a commit into a base."""
    facts = read(origin, Scope(head=head, base=base.ref))
    if not facts.change.base or facts.change.base.commit != base.commit:
        raise Problem(f"Another ref of this checkout hides the base {base.ref}.", (), "Delete or rename that ref.")
    return facts


def read_push(origin: Origin, before: str, head: str) -> Facts:
    """Read the facts about moving the base from `before`, which is empty for a first push, to `head`."""
    origin.fetch_between(before or None, head)
    return read(origin, Scope(head=head, base=before or NOTHING, replaces=True))

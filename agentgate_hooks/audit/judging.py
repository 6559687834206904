"""Judge a change that landed, by the policy and the clock of its time."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from agentgate_hooks import messages, policy, record, state
from agentgate_hooks.approvals import statement
from agentgate_hooks.audit.landings import Landing
from agentgate_hooks.gates import answers, approvers, collect, evaluate, values
from agentgate_hooks.gates.facts import Facts, GateTarget
from agentgate_hooks.gates.values import ExternalInputs, GateResult, Scope
from agentgate_hooks.git import history, trees
from agentgate_hooks.git.process import GitError
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.policy import codeowners

OUTCOMES = FORCED, UNREADABLE, NOT_ON_GITHUB, NO_EVIDENCE, EXPIRED, PASSED_IN_CI, OPEN, NO_GATE, NO_POLICY = (
    "forced",
    "unreadable",
    "no evidence on GitHub",
    "no evidence in git",
    "expired",
    "passed in CI",
    "open",
    "no gate applied",
    "no policy",
)
"""The worst first."""


class FromGitHub(NamedTuple):
    pull_request: int
    inputs: ExternalInputs
    conclusion: str | None
    """How the job `agentgate` last ended before the merge."""


class AuditedGate(NamedTuple):
    result: GateResult
    outcome: str


class Audited(NamedTuple):
    landing: Landing
    outcome: str
    gates: Sequence[AuditedGate] = ()
    notes: Sequence[str] = ()
    github: FromGitHub | None = None

    @property
    def time(self) -> str:
        return record.timestamp(self.landing.last.time)

    def to_json(self) -> dict[str, Any]:
        last = self.landing.last
        return {
            "commit": last.oid,
            "commits": [commit.oid for commit in self.landing.commits],
            "base": self.landing.onto,
            "time": self.time,
            "author": last.author,
            "subject": last.subject,
            "outcome": self.outcome,
            "pull_request": self.github and self.github.pull_request,
            "ci": self.github and self.github.conclusion,
            "gates": [_gate_json(gate) for gate in self.gates],
            "notes": self.notes,
        }


def _gate_json(gate: AuditedGate) -> dict[str, Any]:
    kept = ("name", "id", "status", "reason", "flags", "files", "approvals", "noes")
    return {"outcome": gate.outcome, **{key: value for key, value in gate.result.to_json().items() if key in kept}}


def from_git(repo: Repo, project: state.State, landing: Landing) -> Audited:
    """Return what git alone shows of a landing. `repo` must write to the private store."""
    if not (landing.onto and repo.resolve(f"{landing.onto}:{policy.PATH}")):
        return Audited(landing, NO_POLICY)
    try:
        return judge(landing, collect.gather(repo, project, _scope(repo, landing, landing.onto)))
    except messages.Problem as problem:
        return Audited(landing, UNREADABLE, notes=[problem.headline, *problem.facts])


def _scope(repo: Repo, landing: Landing, onto: str) -> Scope:
    if head := landing.merged:
        with suppress(GitError):  # such as unrelated histories
            merged = history.trial_merge(repo, onto, f"{head}^{{tree}}", [head])
            if merged == trees.differences(repo, onto, landing.last.oid):
                return Scope(head=head, base=onto, ci=True)
    return Scope(head=landing.last.oid, base=onto, replaces=True, ci=True, maybe_rebased=True)


def judge(landing: Landing, facts: Facts, github: FromGitHub | None = None) -> Audited:
    # Whoever landed it could write to the base.
    inputs = (github.inputs if github else ExternalInputs())._replace(author_can_write=True)
    report = evaluate.judge(facts, inputs, _landed_at(landing, facts))
    gates = [AuditedGate(gate, _outcome(gate, landing, facts, github)) for gate in report.gates]
    worst = min((gate.outcome for gate in gates), key=OUTCOMES.index, default=NO_GATE)
    return Audited(landing, worst, gates, github=github)


def _landed_at(landing: Landing, facts: Facts) -> float:
    """Return the earliest time at which it can have landed: after its last commit, and after its answers."""
    signed = (statement.parse_time(one.statement.time) for one in facts.evidence.signed_files if one.error == "")
    return max([landing.last.time, *(moment for moment in signed if moment <= time.time())])


def _outcome(gate: GateResult, landing: Landing, facts: Facts, github: FromGitHub | None) -> str:
    if not gate.blocks:
        return OPEN
    if github and github.conclusion == "success":
        return PASSED_IN_CI
    if gate.approval.status == values.EXPIRED:  # it may have been judged in time, and merged later
        return EXPIRED
    gate_target = facts.target(gate.name)
    if gate_target and _git_would_show_a_pass(gate, gate_target, facts) and _stands_alone(gate, landing, facts):
        return FORCED
    return NOT_ON_GITHUB if github else NO_EVIDENCE


def _git_would_show_a_pass(gate: GateResult, gate_target: GateTarget, facts: Facts) -> bool:
    """Whether nothing outside git can have opened a shut gate: no review, exception, check or unattended run."""
    if any(no.how == values.SIGNED and no.answer != statement.REVOKE for no in gate.rejections):
        return True
    rule, rules = gate.rule, facts.rules
    if rule.except_authors or gate_target.blocker:
        return rule.deny and not rule.except_authors
    if rules.mode == "unattended" or not rules.people or approvers.on_github(gate_target):
        return False
    signed = {yes.by for yes in gate.approvals}
    possible = [
        person
        for person in rules.people.values()
        if person.name in signed or (person.github and not answers.why_ineligible(person, gate_target))
    ]
    return any(
        sum(quorum.includes(person, {}) for person in possible) < rule.approvals
        for quorum in approvers.quorums(gate_target)
    )


def _stands_alone(gate: GateResult, landing: Landing, facts: Facts) -> bool:
    """Whether the gate was shut however the change was grouped with its neighbours, and whenever it was judged."""
    if not gate.rule.deny and not set(gate.files).isdisjoint(landing.entangled):
        return False
    # A branch can be judged as soon as it forks, and a green result outlives a change of the base's rules.
    earliest, repo = facts.change.start if landing.merged else landing.earliest_base, facts.change.repo
    if not (earliest and repo.resolve(f"{earliest}:{policy.PATH}")):
        return True  # on a base without a policy, a change is judged by its own
    rules = (policy.PATH, *codeowners.LOCATIONS) if gate.rule.asks_code_owners else (policy.PATH,)
    return all(repo.resolve(f"{earliest}:{path}") == repo.resolve(f"{landing.onto}:{path}") for path in rules)

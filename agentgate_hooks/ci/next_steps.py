"""What opens a shut gate, for someone who reads it in CI, where a verdict on their own machine does not count."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from agentgate_hooks import messages
from agentgate_hooks.approvals import signers, statement
from agentgate_hooks.checks import reporting, verdict
from agentgate_hooks.ci import first_agent
from agentgate_hooks.ci.pull_request import ELSEWHERE, PullState
from agentgate_hooks.gates import answers, approvers, base_policy, values
from agentgate_hooks.gates.facts import GateTarget
from agentgate_hooks.gates.values import OPEN, CheckResult, GateResult
from agentgate_hooks.policy import Check, Signer, methods

_PUSH = "then commit the file that it writes and push"
_program = cache(messages.command)


def portable(text: str) -> str:
    """Return the text with `agentgate` in place of the program's path on this runner."""
    return text.replace(f"{_program()} ", "agentgate ")


def to_open(gate: GateResult, state: PullState) -> list[str]:
    """Return the steps that open a shut gate."""
    gate_target = state.target.facts.target(gate.name)
    if not gate_target or gate_target.blocker:
        return [line for line in gate.next_step.split("\n") if line]
    steps = _for_approval(gate, gate_target, state) if gate.approval.status != OPEN else []
    if gate.rule == base_policy.tests_gate(state.target.facts.rules):
        return ["If the tests should not have changed, put them back. If they should:", *steps]
    if closed := next((check for check in gate.checks if check.finding.status != OPEN), None):
        steps += _for_check(closed, state)
        is_replaceable = closed.name in state.replaceable_checks and not closed.verdict
        if is_replaceable and (ways := _ways_to_approve(gate, gate_target, state)):
            steps += [f"A person's approval can stand in for {closed.name} here.", *ways]
    return list(dict.fromkeys(steps))


def _for_approval(gate: GateResult, gate_target: GateTarget, state: PullState) -> list[str]:
    if rejections := [no for no in gate.rejections if no.answer != statement.REVOKE]:
        return [
            f"Make the changes, then ask {no.by} to approve the pull request."
            if no.how == values.REVIEW
            else f"Only {no.by} can take that back, with `agentgate approve {gate.name}`; {_PUSH}."
            for no in rejections
        ]
    steps = _ways_to_approve(gate, gate_target, state)
    if state.target.facts.rules.lists_nobody:
        return steps
    reviewers = _reviewers(_eligible(gate, gate_target, state), state)
    if reviewers and not state.target.pull:
        return [*steps, "A review counts only on a pull request, and these commits came by none."]
    if steps:
        return steps
    options = " --github LOGIN" if state.settings.reviews_on else ""
    return [
        "Too few of the people in the base's policy can approve this here. "
        f"Have one more run `agentgate enroll NAME{options}` on a new branch, and merge that first."
    ]


def _eligible(gate: GateResult, gate_target: GateTarget, state: PullState) -> list[Signer]:
    """Return the people who have not approved yet, and whose approval would count."""
    approved = {yes.by for yes in gate.approvals}
    people = state.target.facts.rules.people.values()
    named = [person for person in people if approvers.is_named(person, gate_target, state.reviews.memberships)]
    return [
        person for person in named if person.name not in approved and not answers.why_ineligible(person, gate_target)
    ]


def _reviewers(people: Sequence[Signer], state: PullState) -> list[Signer]:
    return [person for person in people if person.github and state.settings.reviews_on]


def _ways_to_approve(gate: GateResult, gate_target: GateTarget, state: PullState) -> list[str]:
    if state.target.facts.rules.lists_nobody:
        return _ways_with_nobody_listed(gate, gate_target, state)
    eligible, pull = _eligible(gate, gate_target, state), state.target.pull
    with_keys = [person for person in eligible if person.keys]
    reviewers = _reviewers(eligible, state) if pull else []
    author = next((person for person in reviewers if pull and str(person.github).lower() == pull.author.lower()), None)
    reviewers = [person for person in reviewers if person is not author]
    ways = []
    unlisted = _unlisted_reviewers(gate, gate_target, state)
    if names := [*(person.name for person in reviewers), *unlisted]:
        whom = " or ".join(messages.truncate(names, 8))
        ways.append(f"Ask {whom} to approve the pull request on {state.settings.reviews_on}.")
    if reviewers and gate.approval.status == values.STALE:
        ways.append(f"A review whose text quotes the change id, {gate.id}, also lasts through a force push.")
    if with_keys:
        run = f"to run {_approve(gate)} on this branch, {_PUSH}."
        ways.append(f"{'Or ask' if ways else 'Ask'} {_any_of(with_keys)} {run}")
    others = {person.name for person in (*reviewers, *with_keys)}
    if author and not unlisted and len(others) < max(1, gate.rule.approvals - len(gate.approvals)):
        ways.append(
            f"This needs {author.name}, who cannot review their own pull request. Close it, and have someone who is "
            "not needed, such as a person whom it adds to the policy, open one from the same branch. Approve that one."
        )
    return ways


def _unlisted_reviewers(gate: GateResult, gate_target: GateTarget, state: PullState) -> list[str]:
    """Return the teams, and the code owners who are not listed as people, whose review would count."""
    rules, pull = state.target.facts.rules, state.target.pull
    if not (pull and state.settings.reviews_on):
        return []
    logins = [pull.author, *(yes.by for yes in gate.approvals), *(person.github for person in rules.people.values())]
    left_out = {f"@{login.lstrip('@').lower()}" for login in logins if login}
    names = [name for name in approvers.on_github(gate_target) if name not in left_out]
    is_for_any_writer = not rules.people and any(quorum.names is None for quorum in approvers.quorums(gate_target))
    return [*names, "someone with write access"] if is_for_any_writer else names


def _ways_with_nobody_listed(gate: GateResult, gate_target: GateTarget, state: PullState) -> list[str]:
    ways = []
    if state.target.pull and state.settings.reviews_on:
        ways.append(f"Ask someone with write access to approve the pull request on {state.settings.reviews_on}.")
    if gate.rule.approvals > 1 or answers.why_ineligible(signers.ANYONE, gate_target):
        return ways or ["The base's policy lists nobody who could approve this. Merge `agentgate enroll NAME` first."]
    if state.target.author_can_write:
        ways.append(f"{'Or run' if ways else 'Run'} {_approve(gate)} on this branch, {_PUSH}.")
    return ways or [state.settings.unsigned_step.format(approve=_approve(gate))]


def _approve(gate: GateResult) -> str:
    """The approver's machine knows that tests are weakened only once it has run them."""
    check = "`agentgate check` and " if gate.status == values.WEAKENED else ""
    return f"{check}`agentgate approve {gate.name}`"


def _any_of(people: Sequence[Signer]) -> str:
    return " or ".join(messages.truncate([person.name for person in people], 8))


def _for_check(found: CheckResult, state: PullState) -> list[str]:
    facts, result = state.target.facts, found.verdict
    check = state.declared(found.name)
    locally = f"To try it on your machine: `agentgate check {check.name}`"
    if facts.rules.checks[check.name].waivable and facts.checks[check.name].waiver == "":
        return [found.finding.next_step]
    if found.finding.status == values.WEAKENED:
        return [f"It opens together with the gate {base_policy.tests_gate(facts.rules).name}."]
    if found.fail_stands:
        gate = next(gate_target.gate.name for gate_target in facts.gate_targets if gate_target.overrules == check.name)
        overrule = f"If the reviewer is wrong, ask a person to run `agentgate approve {gate}` on this branch, {_PUSH}."
        return [f"Put that right and push. {locally}", overrule]
    if result and found.how == values.SUPPLIED:
        if result.outcome == verdict.PASS and result.needed:
            return [f"{locally}. Then commit the files that it writes, or ignore them if a build generates them."]
        if result.outcome == verdict.PASS and facts.target(values.POLICY_GATE):
            return [f"It counts together with the gate {values.POLICY_GATE}."]
        if result.outcome == verdict.VOID:
            step = "Make the checker leave those files alone, name them in its `may_change`, or ignore build output"
            return [f"{step} in .gitignore. {locally}"]
        problem = reporting.refusal(result)
        return [f"{problem.next_step if problem else 'Put that right and push.'} {locally}"]
    if state.can_run(check.name) and check.name not in state.results:
        if state.settings.run_checks == ELSEWHERE:
            return [f"The job that runs the checks gave no verdict for {check.name}. See its log; re-run all jobs."]
        return [f"The check {check.name} runs here once nothing else is in the way."]
    steps = []
    if not first_agent.is_listed(facts.rules):
        steps.append(
            "The base's policy lists no agent that could sign a verdict. "
            "Run `agentgate enroll NAME --agent` on a new branch, and merge that alone first."
        )
    steps.append(f"With a listed agent's key, on this branch: {_how_to_sign(check)}, {_PUSH}.")
    if methods.of(check).can_start and not state.can_run(check.name):
        steps.append(state.settings.enable_checks)
    return steps


def _how_to_sign(check: Check) -> str:
    sign = f"run `agentgate check {check.name} --sign KEY`"
    if check.subagent:
        return f"have the subagent `{check.subagent}` check the work, {sign}"
    if methods.of(check).can_start:
        return sign
    return f"run `agentgate begin {check.name}`, its checker and `agentgate end TOKEN --verdict FILE --sign KEY`"

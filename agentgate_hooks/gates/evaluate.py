"""From facts to a report. Nothing is read or written here, so the same facts can be judged again as answers arrive."""

from __future__ import annotations

import shlex
from collections.abc import Sequence

from agentgate_hooks import messages, policy
from agentgate_hooks.approvals import ids, signers, statement
from agentgate_hooks.gates import answers, approvers, base_policy, overruling, values, verdicts
from agentgate_hooks.gates.facts import Facts, GateTarget
from agentgate_hooks.gates.values import (
    INVALID,
    MISSING,
    OPEN,
    REJECTED,
    WEAKENED,
    ExternalInputs,
    Finding,
    GateResult,
    Report,
)
from agentgate_hooks.policy import Gate

EVIDENCE_GATE = "(evidence)"
"""Shown as a gate, so that every report names what is hidden in the folder. No policy can give a gate this name."""


def judge(facts: Facts, inputs: ExternalInputs, now: float) -> Report:
    gates, advice = _unexpected_files(facts.evidence.unexpected_files), list(facts.advice)
    # The user follows a commit's advice after the commit, so the commands in it must not name the index.
    afterwards = facts._replace(scope=facts.scope._replace(index_file=None))
    answered = {
        target.gate.name: _answers(target, facts if target.enforced else afterwards, inputs, now)
        for target in facts.gate_targets
    }
    tests = facts.target(base_policy.tests_gate(facts.rules).name)
    policy_answers, tests_answers = answered.get(values.POLICY_GATE), answered[tests.gate.name] if tests else None
    agreed = verdicts.BuiltInApprovals(
        policy=_is_approved(policy_answers),
        tests=_is_approved(tests_answers),
        policy_step=policy_answers.finding.next_step if policy_answers else "",
        tests_step=tests_answers.finding.next_step if tests_answers else "",
        overrulings={target.overrules: answered[target.gate.name] for target in facts.gate_targets if target.overrules},
    )
    for target in facts.gate_targets:
        if target is not tests and not target.overrules:
            gates.append(
                _gate(target, facts if target.enforced else afterwards, inputs, answered[target.gate.name], agreed)
            )
            advice += answered[target.gate.name].remarks
    if tests:
        gates = _with_tests_gate(gates, _gate(tests, facts, inputs, answered[tests.gate.name], agreed))
    # Nobody is asked to overrule a reviewer unless they want to, so such a gate is reported only where it is named.
    for target in (target for target in facts.gate_targets if target.overrules and target.enforced):
        gate = _gate(target, facts, inputs, answered[target.gate.name], agreed)
        gates.append(overruling.with_checks(gate, target.overrules, gates))
    broken = [f"{path} counts for nothing: {reason}" for path, reason in facts.evidence.broken.items()]
    advice += messages.truncate([line for line in broken if all(line not in gate.reason for gate in gates)])
    base = facts.change.base.ref if facts.change.base else None
    return Report(gates, list(dict.fromkeys(advice)), base, facts.change.tree_id, facts.verified, facts.has_policy)


def _answers(target: GateTarget, facts: Facts, inputs: ExternalInputs, now: float) -> answers.Answers:
    answered = answers.judge(target, facts, inputs, now)
    if answered.finding.status == OPEN:
        return answered
    return answered._replace(finding=answered.finding._replace(next_step=_approval_step(target, facts, answered)))


def _is_approved(answered: answers.Answers | None) -> bool:
    """Return whether people, and not an unattended run, have said yes."""
    return answered is not None and answered.finding.status == OPEN and values.AUTOMATIC not in answered.flags


def _with_tests_gate(gates: list[GateResult], tests: GateResult) -> list[GateResult]:
    """Add the built-in gate if a check was weakened. Where it only advises, so does a gate that waits for it alone."""
    checks = [check for gate in gates for check in gate.checks]
    asking = [check for check in checks if check.finding.status == WEAKENED or values.TESTS_CHANGED in check.flags]
    if not asking:
        return gates
    tests = tests._replace(checks=list({check.name: check for check in asking}.values()))
    if tests.status not in (OPEN, REJECTED):
        earlier = "" if tests.status == MISSING else f"; {tests.reason}"
        tests = tests._replace(status=WEAKENED, reason=f"a person has to agree to these changes to the tests{earlier}")
    if not tests.enforced:
        gates = [gate._replace(enforced=False) if _waits_only_for_a_person(gate) else gate for gate in gates]
    return [*gates, tests]


def _waits_only_for_a_person(gate: GateResult) -> bool:
    statuses = {check.finding.status for check in gate.checks}
    return gate.status == WEAKENED and statuses <= {OPEN, WEAKENED} and gate.approval.status == OPEN


def _unexpected_files(paths: Sequence[str]) -> list[GateResult]:
    if not paths:
        return []
    reason = f"{policy.EVIDENCE}/ may hold only evidence files, as no gate looks at it"
    digest = ids.of_files(statement.CHANGE, dict.fromkeys(paths, ""))
    step = "Remove them, or move them out of that folder."
    return [GateResult(EVIDENCE_GATE, digest, INVALID, reason, Gate(name=EVIDENCE_GATE), True, paths, paths, step)]


def _gate(
    target: GateTarget,
    facts: Facts,
    inputs: ExternalInputs,
    answered: answers.Answers,
    agreed: verdicts.BuiltInApprovals,
) -> GateResult:
    gate = target.gate
    result = GateResult(gate.name, target.id, OPEN, "", gate, target.enforced, list(target.files))
    if inputs.author and inputs.author.lower() in map(str.lower, gate.except_authors) and not answered.rejections:
        reason = f"every commit is by {inputs.author}, whom the gate excepts"
        return result._replace(reason=reason, flags=(values.EXCEPTED,))
    approval = answered.finding
    checks = verdicts.judge(target, facts, inputs, answered.approvals, agreed)
    # A rejection is reported first, because no run of a check can open the gate then.
    needs = [*filter(None, [target.blocker]), *(check.finding for check in checks)]
    needs.insert(bool(target.blocker) if answered.rejections and approval.status == REJECTED else len(needs), approval)
    closed = [need for need in needs if need.status != OPEN]
    passed = "; ".join(need.reason for need in needs if need.reason) or "it asks for nothing"
    first = closed[0] if closed else Finding(OPEN, passed)
    later = [approval.next_step] if closed[1:] and approval in closed[1:] and not target.blocker else []
    return result._replace(
        status=first.status,
        reason=first.reason,
        at_fault=first.files,
        next_step="\n".join([first.next_step, *later]),
        checks=checks,
        approval=target.blocker or approval,
        approvals=answered.approvals,
        rejections=answered.rejections,
        flags=tuple(sorted({*answered.flags, *(flag for check in checks for flag in check.flags)})),
    )


def _approval_step(target: GateTarget, facts: Facts, answered: answers.Answers) -> str:
    words = (target.gate.name, *facts.scope.arguments())
    approve = messages.command("approve", *words)
    if target.left_out and not answered.rejections:
        where = "no commit yet, so stage it and commit" if facts.scope.head else "the working tree only"
        return f"Its answer is in {where}: git add -f {shlex.join(target.left_out)}"
    people = signers.people(facts.rules).values()
    eligible = [person for person in people if not answers.why_ineligible(person, target)]
    can_sign = [person for person in eligible if person.keys and approvers.is_named(person, target, {})]
    if not answered.rejections and len(can_sign) < target.gate.approvals and (named := approvers.on_github(target)):
        return f"Have the pull request approved on GitHub, where the Action counts the reviews of {', '.join(named)}."
    if not facts.rules.people and len(eligible) < target.gate.approvals:
        return f"The policy lists nobody who could approve. A person runs: {messages.command('enroll', 'NAME')}"
    if not answered.rejections and len(eligible) < target.gate.approvals:
        able = messages.count(len(eligible), "listed person", "listed people")
        enroll = messages.command("enroll", "NAME")
        return f"{able} could approve this, which is too few. List another on the base: {enroll}"
    if not answered.rejections and eligible and all(person.github and not person.keys for person in eligible):
        logins = ", ".join(str(person.github) for person in eligible)
        step = f"Have the pull request approved on GitHub, where the Action counts the reviews of {logins}."
        if len(eligible) == target.gate.approvals:
            step += " Nobody can review their own, so someone else must open it."
        return step
    if any(no.answer == statement.CHANGES for no in answered.rejections):
        return f"Make the changes, then ask again: {messages.command('request', *words, '--wait')}"
    if stop := next((no for no in answered.rejections if no.answer == statement.STOP), None):
        return f"Do not go on with this work. Only {stop.by or 'a person'} can take that back, with: {approve}"
    ask = "" if facts.scope.ci else f"\nAn agent asks for that with: {messages.command('request', *words, '--wait')}"
    return f"A person runs, in their own terminal: {approve}{ask}"

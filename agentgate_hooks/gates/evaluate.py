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


def judge(facts: Facts, supplied: ExternalInputs, now: float) -> Report:
    gates, advice = _unexpected_files(facts.evidence.unexpected_files), list(facts.advice)
    # Advice at a commit is followed after it, so its next steps speak of the work as a whole.
    afterwards = facts._replace(scope=facts.scope._replace(index_file=None))
    said = {
        subject.gate.name: _answers(subject, facts if subject.enforced else afterwards, supplied, now)
        for subject in facts.subjects
    }
    tests = facts.subject(base_policy.tests_gate(facts.rules).name)
    policy_said, tests_said = said.get(values.POLICY_GATE), said[tests.gate.name] if tests else None
    agreed = verdicts.BuiltInApprovals(
        policy=_is_approved(policy_said),
        tests=_is_approved(tests_said),
        policy_step=policy_said.finding.next_step if policy_said else "",
        tests_step=tests_said.finding.next_step if tests_said else "",
        overrulings={subject.overrules: said[subject.gate.name] for subject in facts.subjects if subject.overrules},
    )
    for subject in facts.subjects:
        if subject is not tests and not subject.overrules:
            gates.append(
                _gate(subject, facts if subject.enforced else afterwards, supplied, said[subject.gate.name], agreed)
            )
            advice += said[subject.gate.name].remarks
    if tests:
        gates = _with_tests_gate(gates, _gate(tests, facts, supplied, said[tests.gate.name], agreed))
    # Nobody is asked to overrule a reviewer unless they want to, so such a gate is reported only where it is named.
    for subject in (subject for subject in facts.subjects if subject.overrules and subject.enforced):
        gate = _gate(subject, facts, supplied, said[subject.gate.name], agreed)
        gates.append(overruling.with_checks(gate, subject.overrules, gates))
    broken = [f"{path} counts for nothing: {reason}" for path, reason in facts.evidence.broken.items()]
    advice += messages.truncate([line for line in broken if all(line not in gate.reason for gate in gates)])
    base = facts.change.base.ref if facts.change.base else None
    return Report(gates, list(dict.fromkeys(advice)), base, facts.change.tree_id, facts.verified, facts.has_policy)


def _answers(subject: GateTarget, facts: Facts, supplied: ExternalInputs, now: float) -> answers.Answers:
    said = answers.judge(subject, facts, supplied, now)
    if said.finding.status == OPEN:
        return said
    return said._replace(finding=said.finding._replace(next_step=_approval_step(subject, facts, said)))


def _is_approved(said: answers.Answers | None) -> bool:
    """Whether people, and not an unattended run, have said yes."""
    return said is not None and said.finding.status == OPEN and values.AUTOMATIC not in said.flags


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
    subject: GateTarget,
    facts: Facts,
    supplied: ExternalInputs,
    said: answers.Answers,
    agreed: verdicts.BuiltInApprovals,
) -> GateResult:
    gate = subject.gate
    result = GateResult(gate.name, subject.id, OPEN, "", gate, subject.enforced, list(subject.files))
    if supplied.author and supplied.author.lower() in map(str.lower, gate.except_authors) and not said.rejections:
        reason = f"every commit is by {supplied.author}, whom the gate excepts"
        return result._replace(reason=reason, flags=(values.EXCEPTED,))
    approval = said.finding
    checks = verdicts.judge(subject, facts, supplied, said.approvals, agreed)
    # A person's no is said before anything else: no check can put it right.
    needs = [*filter(None, [subject.blocker]), *(check.finding for check in checks)]
    needs.insert(bool(subject.blocker) if said.rejections and approval.status == REJECTED else len(needs), approval)
    shut = [need for need in needs if need.status != OPEN]
    passed = "; ".join(need.reason for need in needs if need.reason) or "it asks for nothing"
    first = shut[0] if shut else Finding(OPEN, passed)
    later = [approval.next_step] if shut[1:] and approval in shut[1:] and not subject.blocker else []
    return result._replace(
        status=first.status,
        reason=first.reason,
        at_fault=first.files,
        next_step="\n".join([first.next_step, *later]),
        checks=checks,
        approval=subject.blocker or approval,
        approvals=said.approvals,
        rejections=said.rejections,
        flags=tuple(sorted({*said.flags, *(flag for check in checks for flag in check.flags)})),
    )


def _approval_step(subject: GateTarget, facts: Facts, said: answers.Answers) -> str:
    words = (subject.gate.name, *facts.scope.arguments())
    approve = messages.command("approve", *words)
    if subject.left_out and not said.rejections:
        where = "no commit yet, so stage it and commit" if facts.scope.head else "the working tree only"
        return f"Its answer is in {where}: git add -f {shlex.join(subject.left_out)}"
    people = signers.people(facts.rules).values()
    eligible = [person for person in people if not answers.why_ineligible(person, subject)]
    can_sign = [person for person in eligible if person.keys and approvers.is_named(person, subject, {})]
    if not said.rejections and len(can_sign) < subject.gate.approvals and (named := approvers.on_github(subject)):
        return f"Have the pull request approved on GitHub, where the Action counts the reviews of {', '.join(named)}."
    if not facts.rules.people and len(eligible) < subject.gate.approvals:
        return f"The policy lists nobody who could approve. A person runs: {messages.command('enroll', 'NAME')}"
    if not said.rejections and len(eligible) < subject.gate.approvals:
        able = messages.count(len(eligible), "listed person", "listed people")
        enroll = messages.command("enroll", "NAME")
        return f"{able} could approve this, which is too few. List another on the base: {enroll}"
    if not said.rejections and eligible and all(person.github and not person.keys for person in eligible):
        logins = ", ".join(str(person.github) for person in eligible)
        step = f"Have the pull request approved on GitHub, where the Action counts the reviews of {logins}."
        if len(eligible) == subject.gate.approvals:
            step += " Nobody can review their own, so someone else must open it."
        return step
    if any(no.answer == statement.CHANGES for no in said.rejections):
        return f"Make the changes, then ask again: {messages.command('request', *words, '--wait')}"
    if stop := next((no for no in said.rejections if no.answer == statement.STOP), None):
        return f"Do not go on with this work. Only {stop.by or 'a person'} can take that back, with: {approve}"
    ask = "" if facts.scope.ci else f"\nAn agent asks for that with: {messages.command('request', *words, '--wait')}"
    return f"A person runs, in their own terminal: {approve}{ask}"

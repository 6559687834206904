"""From facts to a report. Nothing is read or written here, so the same facts can be judged again as answers arrive."""

from __future__ import annotations

import shlex
from collections.abc import Sequence

from agentgate_hooks import messages, policy
from agentgate_hooks.approvals import ids, statement
from agentgate_hooks.gates import answers, values, verdicts
from agentgate_hooks.gates.facts import Facts, GateTarget
from agentgate_hooks.gates.values import INVALID, OPEN, REJECTED, ExternalInputs, Finding, GateResult, Report
from agentgate_hooks.policy import Gate

EVIDENCE_GATE = "(evidence)"
"""Shown as a gate, so that every report names what is hidden in the folder. No policy can give a gate this name."""


def judge(facts: Facts, supplied: ExternalInputs, now: float) -> Report:
    gates, advice = _unexpected_files(facts.evidence.unexpected_files), list(facts.advice)
    # Advice at a commit is followed after it, so its next steps speak of the work as a whole.
    afterwards = facts._replace(scope=facts.scope._replace(index_file=None))
    for subject in facts.subjects:
        said = answers.judge(subject, facts, supplied.reviews, now)
        gates.append(_gate(subject, facts if subject.enforced else afterwards, supplied, said))
        advice += said.remarks
    broken = [f"{path} counts for nothing: {reason}" for path, reason in facts.evidence.broken.items()]
    advice += messages.truncate([line for line in broken if all(line not in gate.reason for gate in gates)])
    base = facts.change.base.ref if facts.change.base else None
    return Report(gates, list(dict.fromkeys(advice)), base, facts.change.tree_id, facts.verified, facts.has_policy)


def _unexpected_files(paths: Sequence[str]) -> list[GateResult]:
    if not paths:
        return []
    reason = f"{policy.EVIDENCE}/ may hold only evidence files, as no gate looks at it"
    digest = ids.of_files(statement.CHANGE, dict.fromkeys(paths, ""))
    step = "Remove them, or move them out of that folder."
    return [GateResult(EVIDENCE_GATE, digest, INVALID, reason, Gate(name=EVIDENCE_GATE), True, paths, paths, step)]


def _gate(subject: GateTarget, facts: Facts, supplied: ExternalInputs, said: answers.Answers) -> GateResult:
    gate = subject.gate
    result = GateResult(gate.name, subject.id, OPEN, "", gate, subject.enforced, list(subject.files))
    if supplied.author and supplied.author.lower() in map(str.lower, gate.except_authors) and not said.rejections:
        reason = f"every commit is by {supplied.author}, whom the gate excepts"
        return result._replace(reason=reason, flags=(values.EXCEPTED,))
    approval = said.finding
    if approval.status != OPEN:
        approval = approval._replace(next_step=_approval_step(subject, facts, said))
    checks = verdicts.judge(subject, facts, supplied, said.approvals)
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
    if not facts.rules.people:
        return f"The policy lists nobody who could approve. A person runs: {messages.command('enroll', 'NAME')}"
    eligible = [person for person in facts.rules.people.values() if not answers.why_ineligible(person, subject)]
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

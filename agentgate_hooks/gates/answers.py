"""Whether enough of the right people have said yes to one hash, and nobody has said no."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from agentgate_hooks import record
from agentgate_hooks.approvals import ids, signers, statement
from agentgate_hooks.approvals.statement import APPROVE, CHANGES, REJECTIONS, REVOKE, STOP, Statement
from agentgate_hooks.gates import approvers, base_policy, values
from agentgate_hooks.gates.approvers import Memberships, Quorum
from agentgate_hooks.gates.evidence_files import TREE, EvidenceFile
from agentgate_hooks.gates.facts import Facts, GateTarget
from agentgate_hooks.gates.values import (
    EXPIRED,
    INVALID,
    MISSING,
    OPEN,
    REJECTED,
    STALE,
    Answer,
    ExternalInputs,
    Finding,
    Review,
)
from agentgate_hooks.messages import count, truncate
from agentgate_hooks.policy import Policy, Signer
from agentgate_hooks.signing.signatures import UNSIGNED

CLOCK_SKEW = 15 * 60
_WORST_FIRST = (REJECTED, EXPIRED, INVALID, STALE, MISSING)
_VERBS = {STOP: "stopped it", CHANGES: "asked for changes", REVOKE: "revoked their approval"}


class Answers(NamedTuple):
    finding: Finding
    approvals: Sequence[Answer]
    rejections: Sequence[Answer]
    flags: tuple[str, ...] = ()
    remarks: Sequence[str] = ()
    """What is wrong or doubtful in an answer to this hash, even where the gate is open."""


def judge(target: GateTarget, facts: Facts, inputs: ExternalInputs, now: float) -> Answers:
    """Count a gate's approvals and rejections. A person counts once, however many keys and reviews they have."""
    gate, rules = target.gate, facts.rules
    signed_files = about(target, facts)
    if facts.scope.ci and not inputs.author_can_write:
        signed_files = [one for one in signed_files if one.signed.signature != UNSIGNED]
    teams = inputs.memberships
    # A review may have been given before the reviewer's findings were there, so it overrules nothing.
    reviews = [
        (review, person)
        for review in inputs.reviews
        if review.gate == gate.name and not target.overrules
        if (person := reviewer(review.login, review.can_write, target, rules, teams))
    ]
    rejections = _standing_rejections(target, signed_files, rules)
    rejections += [_review_no(review, person) for review, person in reviews if review.answer != APPROVE]
    validated = [
        *(
            _signed_yes(one, target, signed_files, rules, teams, now)
            for one in signed_files
            if _is_offered_approval(one)
        ),
        *(_review_yes(review, person, target, teams, now) for review, person in reviews if review.answer == APPROVE),
    ]
    counted = sorted((one for one in validated if isinstance(one, Answer)), key=lambda yes: yes.time)
    approvals = list({yes.by: yes for yes in counted if all(no.by != yes.by for no in rejections)}.values())
    against = [one for one in validated if isinstance(one, Finding)]
    flags = {flag for yes in approvals for flag in yes.flags} | _agent_flags(signed_files, target, rules)
    remarks = [finding.reason for finding in against if finding.status == INVALID]
    remarks += [
        f"{yes.by} has no `email` in the policy, so only the name shows that they are no author of this change."
        for yes in approvals
        if gate.independent and yes.how == values.SIGNED and not rules.people[yes.by].email
    ]
    people = {**signers.people(rules), **{person.name: person for _, person in reviews}}
    approving = [people[yes.by] for yes in approvals]
    unmet = [quorum for quorum in approvers.quorums(target) if _size(quorum, approving, rules, teams) < gate.approvals]
    enough = not unmet
    if unmet and (doubles := _possible_doubles(approving, rules)):
        remarks.append(f"{doubles[0]} may be one of the reviewers, so they count once. List their `github` login.")
    if stop := next((no for no in rejections if no.answer != REVOKE or not enough), None):
        finding = Finding(REJECTED, rejection_line(stop))
    elif enough:
        finding = Finding(OPEN, line(approvals))
    elif facts.automatic and not target.overrules and gate != base_policy.tests_gate(rules):
        approvals = [Answer(record.UNATTENDED, APPROVE, record.timestamp(now), values.AUTOMATIC)]
        finding, flags = Finding(OPEN, line(approvals)), flags | {values.AUTOMATIC}
    else:
        finding = _shortfall(target, facts, approvals, against, unmet)
    return Answers(
        finding, approvals, rejections, tuple(sorted(flags)), [text for text in remarks if text not in finding.reason]
    )


def _size(quorum: Quorum, approving: Sequence[Signer], rules: Policy, teams: Memberships) -> int:
    """Return how many different people of a quorum have certainly approved."""
    members = [person for person in approving if quorum.includes(person, teams)]
    return len(members) - len(_possible_doubles(members, rules))


def _possible_doubles(approving: Sequence[Signer], rules: Policy) -> list[str]:
    """Return listed people without a login, one for each unlisted reviewer: each pair may be one person."""
    unlisted = sum(person.name not in rules.people for person in approving)
    return [person.name for person in approving if person.name in rules.people and not person.github][:unlisted]


def about(target: GateTarget, facts: Facts) -> list[EvidenceFile]:
    return [one for one in facts.evidence.signed_files if one.statement[:2] == (target.kind, target.gate.name)]


def line(approvals: Sequence[Answer]) -> str:
    """Return the sentence that says who approved and when."""
    if any(yes.how == values.AUTOMATIC for yes in approvals):
        return "approved automatically (unattended): no approval was checked"
    return f"approved {' and '.join(map(_who_and_when, approvals))}" if approvals else ""


def _who_and_when(yes: Answer) -> str:
    who = "" if yes.how == values.UNSIGNED else f"by {yes.by} "  # an unsigned answer names nobody
    return f"{who}at {yes.time}" + "".join(f" ({flag})" for flag in yes.flags)


def why_ineligible(person: Signer, target: GateTarget) -> str:
    """Return why this person's yes would not count, or "" if it would, given any team membership."""
    gate, quorums = target.gate, approvers.quorums(target)
    if not any(quorum.may_include(person) for quorum in quorums):
        return f"only {_names(quorums) or 'code owners'} may approve {gate.name}"
    if gate.independent and person == signers.ANYONE:
        return f"{gate.name} needs an independent approver, which an unsigned answer cannot show"
    if gate.independent and signers.took_part(person, target.authors):
        return f"{gate.name} needs an independent approver, and {person.name} is an author of the change"
    return ""


def _names(quorums: Sequence[Quorum]) -> str:
    return ", ".join(truncate(list(dict.fromkeys(name for quorum in quorums for name in quorum.names or ()))))


def rejections_of(person: Signer, target: GateTarget, signed_files: Sequence[EvidenceFile]) -> set[str]:
    """Return the digests of this person's rejections, which a new approval of theirs must supersede."""
    signed = {one.statement.digest for one in _signed_by(person, signed_files) if one.statement.answer in REJECTIONS}
    return signed | {digest for digest, no in target.recorded.items() if no.by in (person.name, "")}


def _signed_by(person: Signer, signed_files: Sequence[EvidenceFile]) -> list[EvidenceFile]:
    return [one for one in signed_files if one.error == "" and one.signed.signature.key in person.keys]


def _standing_rejections(target: GateTarget, signed_files: Sequence[EvidenceFile], rules: Policy) -> list[Answer]:
    # Someone who is no longer listed could never take theirs back.
    rejections = {digest: no for digest, no in target.recorded.items() if no.by in ("", *signers.people(rules))}
    lifted: set[tuple[str, str]] = set()
    for person in signers.people(rules).values():
        for one in _signed_by(person, [one for one in signed_files if one.statement.hash in target.ids]):
            stated = one.statement
            if stated.answer in REJECTIONS:
                rejections[stated.digest] = Answer(
                    person.name, stated.answer, stated.time, values.SIGNED, None, stated.note, one.path
                )
            elif stated.answer == APPROVE:
                lifted |= {(name, digest) for digest in stated.supersedes for name in (person.name, "")}
    return [no for digest, no in rejections.items() if (no.by, digest) not in lifted]


def reviewer(login: str, can_write: bool, target: GateTarget, rules: Policy, teams: Memberships) -> Signer | None:
    """Return the person behind a review, or None if their word has no bearing on this gate."""
    if listed := signers.with_login(rules.people, login):
        return listed
    if signers.with_login(rules.agents, login) or login.endswith("[bot]"):
        return None
    # With the @, a login cannot be taken for a listed person of that name.
    person = Signer(name=f"@{login}" if rules.people else login, github=login)
    for quorum in approvers.quorums(target):
        if quorum.names is None and rules.people:
            continue
        is_member = not set(quorum.teams).isdisjoint(teams.get(login.lower(), ()))
        if is_member or (can_write and quorum.includes(person, {})):
            return person
    return None


def _review_no(review: Review, person: Signer) -> Answer:
    return Answer(person.name, CHANGES, review.time, values.REVIEW, note=review.note)


def rejection_line(no: Answer) -> str:
    if not no.by:
        return "an answer to it in the record was edited, and may have been a no"
    return f"{no.by} {_VERBS[no.answer]}{no.time and f' at {no.time}'}" + (f": {no.note}" if no.note else "")


def _is_offered_approval(one: EvidenceFile) -> bool:
    return one.place == TREE and one.statement.answer == APPROVE


def _signed_yes(
    one: EvidenceFile,
    target: GateTarget,
    signed_files: Sequence[EvidenceFile],
    rules: Policy,
    teams: Memberships,
    now: float,
) -> Answer | Finding | None:
    stated: Statement = one.statement
    person = signers.owner(signers.people(rules), one.signed.signature.key)
    is_carried = stated.digest in target.carried
    if stated.hash != target.id and not is_carried:
        files = ids.differing(stated.files, target.files)
        stale = Finding(STALE, f"the work has changed since {stated.signer} approved it at {stated.time}", files)
        return stale if person else None
    if one.error or not person:
        error = one.error or "it is signed by an agent, and an agent's signature is never a person's"
        return Finding(INVALID, f"{one.path} counts for nothing: {error}", [one.path])
    if one.already_used:
        return Finding(STALE, f"{person.name}'s approval {one.already_used}", [one.path])
    if not rejections_of(
        person, target, [other for other in signed_files if other.statement.hash in target.ids]
    ) <= set(stated.supersedes):
        return None
    yes = Answer(person.name, APPROVE, stated.time, values.SIGNED, stated.expires, stated.note, one.path)
    return _validated(_carried(yes) if is_carried else yes, person, target, teams, now)


def _review_yes(review: Review, person: Signer, target: GateTarget, teams: Memberships, now: float) -> Answer | Finding:
    if review.id != target.id:
        changed = f"the work has changed since {person.name} reviewed it at {review.time}"
        return Finding(STALE, f"{person.name}'s review does not count: {review.note}" if review.note else changed)
    yes = Answer(person.name, APPROVE, review.time, values.REVIEW, note=review.note)
    return _validated(_carried(yes) if review.carried else yes, person, target, teams, now)


def _carried(yes: Answer) -> Answer:
    return yes._replace(flags=(values.CARRIED,))


def _validated(yes: Answer, person: Signer, target: GateTarget, teams: Memberships, now: float) -> Answer | Finding:
    given, files = statement.parse_time(yes.time), [yes.path] if yes.path else []
    # The gate's own limit holds too, whatever the signer's copy of the policy said.
    end = min(given + target.gate.expires, statement.parse_time(yes.expires) if yes.expires else float("inf"))
    if reason := why_ineligible(person, target):
        return Finding(INVALID, f"{yes.by}'s approval does not count: {reason}", files)
    if given > now + CLOCK_SKEW:
        return Finding(INVALID, f"{yes.by}'s approval is dated in the future, {yes.time}", files)
    if end <= now:
        return Finding(EXPIRED, f"{yes.by}'s approval expired at {record.timestamp(end)}", files)
    if not approvers.is_named(person, target, teams):
        named = " or ".join(approvers.teams(target))
        return Finding(MISSING, f"{yes.by}'s approval counts only where GitHub confirms that they are in {named}")
    if person == signers.ANYONE:
        return yes._replace(expires=record.timestamp(end), how=values.UNSIGNED, flags=(*yes.flags, values.UNSIGNED))
    own = (values.SELF_APPROVED,) if signers.took_part(person, target.authors) else ()
    return yes._replace(expires=record.timestamp(end), flags=(*yes.flags, *own))


def _agent_flags(signed_files: Sequence[EvidenceFile], target: GateTarget, rules: Policy) -> set[str]:
    agents = (
        signers.owner(rules.agents, one.signed.signature.key)
        for one in signed_files
        if _is_offered_approval(one) and one.error == ""
    )
    return {values.SELF_APPROVED for agent in agents if agent and signers.took_part(agent, target.authors)}


def _shortfall(
    target: GateTarget, facts: Facts, approvals: Sequence[Answer], against: Sequence[Finding], unmet: Sequence[Quorum]
) -> Finding:
    gate = target.gate
    mine = f"/{gate.name}-{statement.short_hash(target.id)}"
    findings = [
        *([Finding(REJECTED, record.NOBODY)] if target.timed_out else []),
        # One person's outdated approval does not explain why a second person's is missing.
        *(one for one in against if not (approvals and one.status == STALE)),
        *(
            Finding(INVALID, f"{path} counts for nothing: {reason}", [path])
            for path, reason in facts.evidence.broken.items()
            if mine in path
        ),
    ]
    need = "needs " + " and ".join(truncate([_need(gate.approvals, quorum) for quorum in unmet], 5))
    need += f", and has {len(approvals)}: {line(approvals)}" if approvals else ""
    files = [path for quorum in unmet for path in quorum.files]
    worst = min(findings, key=lambda one: (_WORST_FIRST.index(one.status), len(one.files)), default=None)
    return worst._replace(reason=f"{need}; {worst.reason}") if worst else Finding(MISSING, need, files)


def _need(approvals: int, quorum: Quorum) -> str:
    who = f" from {_names([quorum])}" if quorum.names else ""
    more = f" and {count(len(quorum.files) - 1, 'more file')}" if quorum.files[1:] else ""
    return count(approvals, "approval") + who + (f" for {quorum.files[0]}{more}" if quorum.files else "")

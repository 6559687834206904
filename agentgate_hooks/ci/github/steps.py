"""What opens a shut gate, for someone who reads it on GitHub. A verdict on their own machine would not."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from agentgate_hooks import messages
from agentgate_hooks.approvals import statement
from agentgate_hooks.checks import reporting, verdict
from agentgate_hooks.ci.github.event import TARGET
from agentgate_hooks.ci.github.hearing import Hearing
from agentgate_hooks.gates import answers, values
from agentgate_hooks.gates.facts import GateTarget
from agentgate_hooks.gates.values import OPEN, CheckResult, GateResult
from agentgate_hooks.policy import Signer

_PUSH = "then commit the file that it writes and push"
_program = cache(messages.command)


def portable(text: str) -> str:
    """With commands as the reader types them, not as this runner does."""
    return text.replace(f"{_program()} ", "agentgate ")


def to_open(gate: GateResult, hearing: Hearing) -> list[str]:
    subject = hearing.case.facts.subject(gate.name)
    if not subject or subject.blocker:
        return [line for line in gate.next_step.split("\n") if line]
    steps = _for_approval(gate, subject, hearing) if gate.approval.status != OPEN else []
    if shut := next((check for check in gate.checks if check.finding.status != OPEN), None):
        steps += _for_check(shut, hearing)
        if shut.name in hearing.cannot_run and not shut.verdict and (ways := _ways(gate, subject, hearing)):
            steps += [f"A person's approval can stand in for {shut.name} here.", *ways]
    return list(dict.fromkeys(steps))


def _for_approval(gate: GateResult, subject: GateTarget, hearing: Hearing) -> list[str]:
    if rejections := [no for no in gate.rejections if no.answer != statement.REVOKE]:
        return [
            f"Make the changes, then ask {no.by} to approve the pull request."
            if no.how == values.REVIEW
            else f"Only {no.by} can take that back, with `agentgate approve {gate.name}`; {_PUSH}."
            for no in rejections
        ]
    if not hearing.case.pull and any(person.github for person in hearing.case.facts.rules.people.values()):
        return [
            *_ways(gate, subject, hearing),
            "A review counts only on a pull request, and these commits came by none.",
        ]
    nobody = (
        "Nobody else whom the base's policy lists can approve this: the author's own review does not count. "
        "On the base, add a person or a key with `agentgate enroll NAME`."
    )
    return _ways(gate, subject, hearing) or [nobody]


def _ways(gate: GateResult, subject: GateTarget, hearing: Hearing) -> list[str]:
    done, pull = {yes.by for yes in gate.approvals}, hearing.case.pull
    people = hearing.case.facts.rules.people.values()
    able = [person for person in people if person.name not in done and not answers.why_ineligible(person, subject)]
    reviewers = [person for person in able if pull and person.github and person.github.lower() != pull.author.lower()]
    ways = [f"Ask {_any_of(reviewers)} to approve the pull request on GitHub."] if reviewers else []
    if reviewers and gate.approval.status == values.STALE:
        ways.append(f"A review whose text quotes the change id, {gate.id}, also lasts through a force push.")
    if signers := [person for person in able if person.keys]:
        run = f"to run `agentgate approve {gate.name}` on this branch, {_PUSH}."
        ways.append(f"{'Or ask' if ways else 'Ask'} {_any_of(signers)} {run}")
    return ways


def _any_of(people: Sequence[Signer]) -> str:
    return " or ".join(messages.truncate([person.name for person in people], 8))


def _for_check(found: CheckResult, hearing: Hearing) -> list[str]:
    check, result = hearing.case.facts.rules.checks[found.name], found.verdict
    again = f"To try it on your machine: `agentgate check {check.name}`"
    if check.waivable and hearing.case.facts.checks[check.name].waiver == "":
        return [found.finding.next_step]
    if result and found.how == values.SUPPLIED:
        if result.outcome == verdict.VOID:
            ignoring = [line for line in result.next_step.split("\n") if ".gitignore" in line]
            return [f"Make the checker leave those files alone, or name them in its `may_change`. {again}", *ignoring]
        problem = reporting.refusal(result)
        return [f"{problem.next_step if problem else 'Put that right and push.'} {again}"]
    if hearing.can_run(check) and check.name not in hearing.results:
        return [f"The check {check.name} runs here once nothing else is in the way."]
    how = f"check {check.name}" if check.run else f"begin {check.name}`, its checker and `agentgate end TOKEN"
    steps = [f"Have an agent that the policy lists run `agentgate {how} --sign KEY` on this branch, {_PUSH}."]
    if check.run and not hearing.can_run(check):
        change = "on `pull_request`" if hearing.event.name == TARGET else "with `run-checks: true`"
        steps.append(f"Or run this job {change}.")
    return steps

"""Put a gate before a person, and sign their answer for exactly the work that they saw."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Sequence
from typing import NamedTuple

from agentgate_hooks import inbox, messages
from agentgate_hooks.approvals import evidence
from agentgate_hooks.approvals.statement import APPROVE, CHANGES, STOP
from agentgate_hooks.cli import output
from agentgate_hooks.cli.screen import dialogue, gate_page
from agentgate_hooks.cli.screen.contents import Allowance
from agentgate_hooks.cli.screen.dialogue import Reply
from agentgate_hooks.cli.screen.ink import Ink
from agentgate_hooks.gates import answers, approval_requests, local, recorded_answers, signing
from agentgate_hooks.gates.facts import Facts, GateTarget
from agentgate_hooks.gates.signing import Person
from agentgate_hooks.gates.values import OPEN, GateResult, Scope
from agentgate_hooks.git import repo as git
from agentgate_hooks.inbox import Inbox, Request
from agentgate_hooks.messages import FAIL, Problem
from agentgate_hooks.state import State

CHANGED = "The work changed since you last looked."


class Options(NamedTuple):
    key_file: str | None = None
    full: bool = False


Question = Callable[[str], int]
"""Takes its place in the queue, such as `2 of 5`; asks, acts on the answer, and gives the exit code."""


class _Seen(NamedTuple):
    facts: Facts
    subject: GateTarget
    gate: GateResult


def of_request(project: State, request: Request, options: Options) -> Question | None:
    """None where nothing is left to ask, or nothing that anyone here could answer."""
    repo = git.require(project.root)
    scope = approval_requests.scope_of(repo, request)
    seen = _look(repo, project, scope)
    if approval_requests.settle(Inbox(project), request, seen and seen.subject, seen and seen.gate) or not seen:
        return None
    return of_gate(repo, project, scope, options) if can_answer(*seen, options) else None


def can_answer(facts: Facts, subject: GateTarget, gate: GateResult, options: Options) -> bool:
    return bool(_fresh(signing.people_here(facts.rules, options.key_file), subject, gate))


def _fresh(people: Sequence[Person], subject: GateTarget, gate: GateResult) -> list[Person]:
    done = [yes.by for yes in gate.approvals]
    return [
        person
        for person in people
        if person.signer.name not in done and not answers.why_ineligible(person.signer, subject)
    ]


def of_gate(repo: git.Repo, project: State, scope: Scope, options: Options) -> Question:
    return lambda position: _put(repo, project, scope, options, position)


def _look(repo: git.Repo, project: State, scope: Scope) -> _Seen | None:
    facts, report = local.preview(repo, project, scope)
    subject, gate = facts.subject(scope.only[0]), report.gate(scope.only[0])
    return _Seen(facts, subject, gate) if subject and gate else None


def _put(repo: git.Repo, project: State, scope: Scope, options: Options, position: str) -> int:
    seen = _look(repo, project, scope)
    while seen:
        person = _person(seen, options)
        try:
            reply = _show(project, seen, person, options, position)
        except gate_page.WorkChanged:
            seen = _look(repo, project, scope)
            continue
        if not reply:
            output.say(f"{seen.gate.name} is left unanswered.")
            return FAIL
        if reply.answer == STOP:
            return _stop(repo, project, scope, seen, person, reply)
        if (now := _look(repo, project, scope)) and now.subject.id == seen.subject.id:
            return _sign(repo, project, scope, now, person, reply)
        output.say("", lead=CHANGED, colour="yellow")
        seen = now
    output.say(f"Nothing to approve: {scope.only[0]} does not apply to this change.")
    return messages.PASS


def _person(seen: _Seen, options: Options) -> Person:
    facts, subject, gate = seen
    if blocker := subject.blocker:
        lines = [blocker.reason, *messages.truncate(blocker.files)]
        raise Problem(f"{gate.name} cannot be approved.", lines, blocker.next_step, FAIL)
    people = signing.people_here(facts.rules, options.key_file)
    allowed = [person for person in people if not answers.why_ineligible(person.signer, subject)]
    if not allowed:
        reasons = dict.fromkeys(answers.why_ineligible(person.signer, subject) for person in people)
        raise Problem("Your approval would not count.", reasons, "Ask someone whose approval does.", FAIL)
    return (_fresh(allowed, subject, gate) or allowed)[0]


def _show(project: State, seen: _Seen, person: Person, options: Options, position: str) -> Reply | None:
    facts, subject, gate = seen
    request = Inbox(project).latest(approval_requests.KIND, gate.name)
    is_open = request and (request.status == inbox.WAITING or request.digest == subject.id)
    asked = dict(request.details) if request and is_open else {}
    if request and request.digest != subject.id and "summary" in asked:
        asked["summary"] = f"(written before the work last changed)\n{asked['summary']}"
    rounds = recorded_answers.rounds(project, gate.name, signing.line_of_work(facts.change.repo, project))
    ink = Ink.of_terminal()
    page = gate_page.make(
        *seen, person.signer, asked, rounds < recorded_answers.MAX_ROUNDS, Allowance(ink, options.full)
    )
    if rounds:
        told = f"changes were asked for {messages.count(rounds, 'time')}, of {recorded_answers.MAX_ROUNDS} at most"
        page = page._replace(fields=[*page.fields, ("Rounds", told, "")])
    return dialogue.ask(page, position, ink)


def _stop(repo: git.Repo, project: State, scope: Scope, seen: _Seen, person: Person, reply: Reply) -> int:
    """A stop is taken as given: it is for what was seen, and for whatever that has become since."""
    try:
        return _sign(repo, project, scope, seen, person, reply)
    finally:
        if (now := _look(repo, project, scope)) and now.subject.id != seen.subject.id:
            said = signing.compose(now.facts, now.subject, person.signer, STOP, reply.note)
            recorded_answers.write(project, said, signing.line_of_work(repo, project), required=False)
            _settle(repo, project, said.name)


def _sign(repo: git.Repo, project: State, scope: Scope, seen: _Seen, person: Person, reply: Reply) -> int:
    box, name = Inbox(project), seen.gate.name
    request = box.latest(approval_requests.KIND, name)
    late = bool(request and request.status == inbox.TIMED_OUT and not request.late and request.digest == seen.gate.id)
    clear_expired(repo)
    said = signing.compose(seen.facts, seen.subject, person.signer, *reply)
    try:
        path = signing.sign_answer(project, seen.facts, said, person.key, **({"late": True} if late else {}))
    except Problem as problem:
        problem.facts += [] if reply.answer == APPROVE else ["your no is recorded, and holds on this machine only"]
        raise
    finally:
        _settle(repo, project, name)
    if request and late:
        box.answer(request.id, reply.answer, person.signer.name, reply.note)
        output.say(f"This answer is late: the request {request.id} had timed out, and its asker was told no.")
    _tell(repo, project, scope, said.hash, reply)
    if not (request and request.details.get("commits_answer")):
        output.say(f"Commit it with the work: {adding(repo, path)}")
    return messages.PASS if reply.answer == APPROVE else FAIL


def adding(repo: git.Repo, path: str) -> str:
    """The command that stages an answer, from where the person is, and though `*.json` be ignored."""
    elsewhere = [] if os.getcwd() == repo.root else ["-C", repo.root]
    force = ["-f"] if repo.text("check-ignore", "--", path, ok=(0, 1)) else []
    return shlex.join(["git", *elsewhere, "add", *force, path])


def clear_expired(repo: git.Repo) -> None:
    if cleared := evidence.clear_expired(repo):
        output.say(f"Cleared away {messages.count(len(cleared), 'expired approval')}.")


def _settle(repo: git.Repo, project: State, name: str) -> None:
    box = Inbox(project)
    if (request := box.latest(approval_requests.KIND, name)) and request.status == inbox.WAITING:
        seen = _look(repo, project, approval_requests.scope_of(repo, request))
        approval_requests.settle(box, request, seen and seen.subject, seen and seen.gate)


def _tell(repo: git.Repo, project: State, scope: Scope, signed: str, reply: Reply) -> None:
    if reply.answer != APPROVE:
        output.say(f"{scope.only[0]}: {'sent back with your note' if reply.answer == CHANGES else 'stopped'}.")
        return
    facts, report = local.preview(repo, project, scope)
    local.update_notices(project, facts, report)
    gate = report.gate(scope.only[0])
    if not gate or gate.id != signed:
        output.say(f"{CHANGED} Your yes is for {signed[:12]}, and does not count for what is there now.")
    elif gate.approval.status == OPEN:
        output.say(local.approval_line(gate))
    else:
        output.say(f"Your yes is signed. {gate.name} is still shut: {gate.approval.reason}")

"""Show a gate to a person, and sign their answer for exactly the work that they saw."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from agentgate_hooks import inbox, messages
from agentgate_hooks.approvals import evidence
from agentgate_hooks.approvals.statement import APPROVE, CHANGE, CHANGES, STOP
from agentgate_hooks.cli import output
from agentgate_hooks.cli.screen import dialogue, gate_page
from agentgate_hooks.cli.screen.contents import LineBudget
from agentgate_hooks.cli.screen.dialogue import Options, Question, Reply
from agentgate_hooks.cli.screen.style import Formatter
from agentgate_hooks.gates import answers, approval_requests, destinations, local, recorded_answers, signing
from agentgate_hooks.gates.destinations import Destination
from agentgate_hooks.gates.facts import Facts, GateTarget
from agentgate_hooks.gates.signing import Person
from agentgate_hooks.gates.values import OPEN, GateResult, Scope
from agentgate_hooks.git import ignore, remotes
from agentgate_hooks.git import repo as git
from agentgate_hooks.inbox import Inbox, Request
from agentgate_hooks.messages import FAIL, Problem
from agentgate_hooks.state import State

CHANGED = "The work changed since you last looked."


class _GateView(NamedTuple):
    """One gate as it stood at one moment, and where an answer to it goes."""

    facts: Facts
    target: GateTarget
    gate: GateResult
    destination: Destination


class _Asking(NamedTuple):
    """What stays the same while one gate is asked about. The scope names that gate alone."""

    repo: git.Repo
    project: State
    scope: Scope
    options: Options

    def view(self) -> _GateView | None:
        """Return the gate as it stands now, or None if it does not apply."""
        destination = destinations.find(self.repo, self.scope, self.options.push_to)
        facts, report = destination.preview(self.project)
        target, gate = facts.target(self.scope.only[0]), report.gate(self.scope.only[0])
        return _GateView(facts, target, gate, destination) if target and gate else None


def of_request(project: State, request: Request, options: Options) -> Question | None:
    """Return the question for a request, or None if nothing is left to ask, or nobody here could answer."""
    repo = git.require(project.root)
    scope = approval_requests.scope_of(repo, request)
    facts, report = approval_requests.preview(repo, project, request)
    target, gate = facts.target(request.subject), report.gate(request.subject)
    if approval_requests.settle(Inbox(project), request, target, gate) or not (target and gate):
        return None
    return of_gate(repo, project, scope, options) if can_answer(facts, target, gate, options) else None


def of_gate(repo: git.Repo, project: State, scope: Scope, options: Options) -> Question:
    return lambda position: _ask(_Asking(repo, project, scope, options), position)


def can_answer(facts: Facts, target: GateTarget, gate: GateResult, options: Options) -> bool:
    """Return whether someone with a key on this machine could add an approval that counts."""
    return bool(_yet_to_approve(signing.people_here(facts.rules, options.key_file), target, gate))


def _yet_to_approve(people: Sequence[Person], target: GateTarget, gate: GateResult) -> list[Person]:
    done = [approval.by for approval in gate.approvals]
    return [
        person
        for person in people
        if person.signer.name not in done and not answers.why_ineligible(person.signer, target)
    ]


def _ask(asking: _Asking, position: str) -> int:
    shown = asking.view()
    while shown:
        person = _approver(shown, asking.options)
        try:
            reply = _show(asking, shown, person, position)
        except gate_page.WorkChanged:
            shown = asking.view()
            continue
        if not reply:
            output.say(f"{shown.gate.name} is left unanswered.")
            return FAIL
        if reply.answer == STOP:
            return _stop(asking, shown, person, reply)
        if (current := asking.view()) and current.target.id == shown.target.id:
            return _sign(asking, current, person, reply)
        output.say("", lead=CHANGED, colour="yellow")
        shown = current
    output.say(f"Nothing to approve: {asking.scope.only[0]} does not apply to this change.")
    return messages.PASS


def _approver(view: _GateView, options: Options) -> Person:
    facts, target, gate, _ = view
    if blocker := target.blocker:
        lines = [blocker.reason, *messages.truncate(blocker.files)]
        raise Problem(f"{gate.name} cannot be approved.", lines, blocker.next_step, FAIL)
    people = signing.people_here(facts.rules, options.key_file)
    eligible = [person for person in people if not answers.why_ineligible(person.signer, target)]
    if not eligible:
        reasons = dict.fromkeys(answers.why_ineligible(person.signer, target) for person in people)
        raise Problem("Your approval would not count.", reasons, "Ask someone whose approval does.", FAIL)
    return (_yet_to_approve(eligible, target, gate) or eligible)[0]


def _show(asking: _Asking, view: _GateView, person: Person, position: str) -> Reply | None:
    facts, target, gate, destination = view
    rounds = recorded_answers.rounds(asking.project, gate.name, destination.line_of_work(asking.project))
    formatter, may_send_back = Formatter.of_terminal(), rounds < recorded_answers.MAX_ROUNDS
    details, others = _request_details(asking, view), _other_gates(asking, view)
    page = gate_page.make(
        facts, target, gate, others, person.signer, details, may_send_back, LineBudget(formatter, asking.options.full)
    )
    fields = list(page.fields)
    if rounds:
        text = f"changes were asked for {messages.count(rounds, 'time')}, of {recorded_answers.MAX_ROUNDS} at most"
        fields.append(("Rounds", text, ""))
    if destination.branch:
        pushed = f", and pushed to {destination.remote}" if destination.remote else ""
        fields.append(("Answer", f"will be committed to the branch {destination.branch}{pushed}", ""))
    return dialogue.ask(page._replace(fields=fields), position, formatter)


def _other_gates(asking: _Asking, view: _GateView) -> list[GateResult]:
    """Return how the change's other gates stand. A costly command's gate is about no change."""
    if view.target.kind != CHANGE:
        return []
    whole = view.destination._replace(scope=view.destination.scope._replace(only=()))
    return [gate for gate in whole.preview(asking.project)[1].gates if gate.name != view.gate.name]


def _request_details(asking: _Asking, view: _GateView) -> dict[str, object]:
    """Return the details of this worktree's request about the work, if there is one."""
    request = Inbox(asking.project).latest(approval_requests.KIND, view.gate.name)
    if not request:
        return {}
    details = dict(request.details)
    if request.digest == view.target.id:
        return details
    if request.status != inbox.WAITING or details["head"] != asking.scope.head:
        return {}
    if "summary" in details:
        details["summary"] = f"(written before the work last changed)\n{details['summary']}"
    return details


def _stop(asking: _Asking, shown: _GateView, person: Person, reply: Reply) -> int:
    """Sign a stop for what was shown. If the work has changed since, record one for the new work too."""
    try:
        return _sign(asking, shown, person, reply)
    finally:
        if (current := asking.view()) and current.target.id != shown.target.id:
            stop = signing.compose(current.facts, current.target, person.signer, STOP, reply.note)
            line_of_work = current.destination.line_of_work(asking.project)
            recorded_answers.write(asking.project, stop, line_of_work, required=False)
            _settle_request(asking, stop.name)


def _sign(asking: _Asking, view: _GateView, person: Person, reply: Reply) -> int:
    project, name, destination = asking.project, view.gate.name, view.destination
    request = Inbox(project).latest(approval_requests.KIND, name)
    late = bool(request and request.status == inbox.TIMED_OUT and not request.late and request.digest == view.gate.id)
    if not destination.branch:
        tidy_evidence(destination.repo)
    answer = signing.compose(view.facts, view.target, person.signer, *reply)
    try:
        signing.sign_answer(destination, project, view.facts, answer, person.key, late=late)
    except Problem as problem:
        if reply.answer != APPROVE:
            problem.facts.append("your no is recorded, and holds on this machine only")
        raise
    finally:
        _settle_request(asking, name)
    if request and late:
        Inbox(project).answer(request.id, reply.answer, person.signer.name, reply.note)
        output.say(f"This answer is late: the request {request.id} had timed out, and its asker was told no.")
    if reply.answer == APPROVE:
        _report_approval(asking, answer.hash)
    else:
        output.say(f"{name}: {'sent back with your note' if reply.answer == CHANGES else 'stopped'}.")
    if destination.branch or not (asking.options.commits_answer or (request and request.details.get("commits_answer"))):
        output.say(where_stored(destination, answer.path, "Commit it with the work"))
    return messages.PASS if reply.answer == APPROVE else FAIL


def where_stored(destination: Destination, path: str, please_commit: str) -> str:
    """Return the line that says where an answer went, with the command that takes it further."""
    repo, _, branch, remote = destination
    command = ["git"] if os.getcwd() == repo.root else ["git", "-C", repo.root]
    if not branch:
        force = ["-f"] if ignore.ignored(repo, [path]) else []
        return f"{please_commit}: {shlex.join([*command, 'add', *force, path])}"
    if remote:
        return f"Your answer is pushed to {branch} on {remote}."
    committed = f"Your answer is committed to the branch {branch}."
    if remote := remotes.of_branch(repo, branch):
        return f"{committed} To publish it: {shlex.join([*command, 'push', remote, branch])}"
    return committed


def tidy_evidence(repo: git.Repo) -> None:
    if removed := evidence.tidy(repo):
        output.say(f"Removed {messages.count(len(removed), 'expired approval')}, never committed.")


def _settle_request(asking: _Asking, gate: str) -> None:
    box = Inbox(asking.project)
    if (request := box.latest(approval_requests.KIND, gate)) and request.status == inbox.WAITING:
        facts, report = approval_requests.preview(asking.repo, asking.project, request)
        approval_requests.settle(box, request, facts.target(gate), report.gate(gate))


def _report_approval(asking: _Asking, signed_id: str) -> None:
    destination = destinations.find(asking.repo, asking.scope, asking.options.push_to)
    facts, report = destination.preview(asking.project)
    if not destination.branch and destination.repo == asking.repo:
        local.update_notices(asking.project, facts, report)
    gate = report.gate(asking.scope.only[0])
    if not gate or gate.id != signed_id:
        output.say(f"{CHANGED} Your yes is for {signed_id[:12]}, and does not count for what is there now.")
    elif gate.approval.status == OPEN:
        output.say(local.approval_line(gate))
    else:
        output.say(f"Your yes is signed. {gate.name} is still shut: {gate.approval.reason}")

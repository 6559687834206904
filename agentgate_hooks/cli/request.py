from __future__ import annotations

from typing import Any

import click

from agentgate_hooks import inbox, messages, record
from agentgate_hooks.approvals.statement import APPROVE
from agentgate_hooks.cli import output, scope
from agentgate_hooks.gates import approval_requests, destinations, formatting, hook_scopes, local
from agentgate_hooks.gates.values import OPEN, GateResult, Scope
from agentgate_hooks.git import repo as git
from agentgate_hooks.inbox import Inbox, Request
from agentgate_hooks.messages import FAIL, Problem
from agentgate_hooks.state import State

Outcome = tuple[Request | None, GateResult | None]
_GRANTED = (APPROVE, "always")
"""The statuses with which a request that is not a gate's has been granted."""


@click.command("request")
@click.argument("target", required=False, metavar="[GATE | ID]")
@click.option("--wait", is_flag=True, help="Wait for the answer. Silence until the time-out is a no.")
@click.option("-m", "--summary", metavar="TEXT", help="Your own account of the work, shown last and labelled.")
@scope.options
@output.json_option
def command(
    target: str | None, wait: bool, summary: str | None, staged: bool, head: str | None, base: str | None, as_json: bool
) -> int:
    """Ask a person to approve, or wait for the answer.

    With no GATE it asks for every gate that lacks an approval. With --wait or an ID, exit code 0 means yes.
    """
    repo = git.require()
    project = State(repo)
    if by_id := bool(target and inbox.ID.fullmatch(target)):
        outcomes = [_find(repo, project, str(target))]
    else:
        wanted = Scope.of(repo, staged, head, base)._replace(only=[target] if target else ())
        outcomes = _ask(repo, project, wanted, {"summary": summary} if summary else {})
    if wait:
        outcomes = [_wait(repo, project, *outcome) for outcome in outcomes]
    problems = [problem for outcome in outcomes if (problem := _problem(*outcome, pending_is_fine=not by_id))]
    if as_json:
        output.document({"ok": not problems, "requests": [_to_json(*outcome) for outcome in outcomes]})
    else:
        _show(repo, outcomes, problems)
    return FAIL if problems else messages.PASS


def _find(repo: git.Repo, project: State, name: str) -> Outcome:
    request = Inbox(project).get(name)
    if not request or request.root != project.root:
        raise Problem(f"There is no request {name} in this worktree.", (), f"Ask again: {messages.command('request')}")
    if request.kind != approval_requests.KIND:
        return request, None
    facts, report = approval_requests.preview(repo, project, request)
    approval_requests.settle(Inbox(project), request, facts.target(request.subject), report.gate(request.subject))
    return Inbox(project).get(name), report.gate(request.subject)


def _ask(repo: git.Repo, project: State, wanted: Scope, details: dict[str, Any]) -> list[Outcome]:
    facts, report = destinations.find(repo, wanted).preview(project)
    local.record_report(project, facts, report, "request")
    outcomes: list[Outcome] = []
    for target in facts.gate_targets:
        gate = report.gate(target.gate.name)
        if not gate or not (gate.rule.approvals or gate.approval.status != OPEN):
            continue
        if approval_requests.is_answerable(target, gate):
            outcomes.append((approval_requests.ask(project, facts, target, details), gate))
        else:
            outcomes.append((None, gate))
    return outcomes


def _wait(repo: git.Repo, project: State, request: Request | None, gate: GateResult | None) -> Outcome:
    if not request or request.status != inbox.WAITING:
        return request, gate
    output.say(f"Waiting for the answer to {request.id}. A person runs: {messages.command('approve')}", err=True)
    if request.kind == approval_requests.KIND:
        return approval_requests.wait(repo, project, request)
    *_, request = Inbox(project).watch(request.id)
    if request.status == inbox.TIMED_OUT:
        asked = f"{request.kind} {request.id}"
        record.append(project, "request", asked=asked, answer=request.status, by=record.NOBODY, required=False)
    return request, None


def _problem(request: Request | None, gate: GateResult | None, pending_is_fine: bool) -> Problem | None:
    if request and request.status == inbox.TIMED_OUT:
        facts = [f"{request.id}: {request.subject}", *([f"{request.by} answered late"] if request.late else [])]
        again = messages.command("request", request.subject, "--wait") if gate else "make the call again"
        return Problem(f"The request is rejected: {record.NOBODY}.", facts, f"Once someone is there: {again}", FAIL)
    if request and request.status == inbox.WAITING:
        step = f"Wait for it: {messages.command('request', request.id, '--wait')}"
        return None if pending_is_fine else Problem(f"{request.id} has no answer yet.", (), step, FAIL)
    if gate and gate.approval.status != OPEN:
        status, reason, files, step = gate.approval
        closed = gate._replace(status=status, reason=reason, at_fault=files, next_step=step, enforced=True)
        return formatting.refusal([closed], "There is no yes")
    if request and not gate and request.status not in _GRANTED:
        facts = [f"{request.id}: {request.status}" + (f", by {request.by}" if request.by else ""), request.note]
        return Problem("There is no yes.", filter(None, facts), "Do not go on with it as it is.", FAIL)
    return None


def _to_json(request: Request | None, gate: GateResult | None) -> dict[str, Any]:
    fields = ("id", "kind", "subject", "status", "by", "note", "late")
    return {**{field: getattr(request, field, None) for field in fields}, "gate": gate and gate.to_json()}


def _show(repo: git.Repo, outcomes: list[Outcome], problems: list[Problem]) -> None:
    if not outcomes:
        output.say("Nothing to ask: no gate needs an approval of this work.")
    for request, gate in outcomes:
        if request and request.status == inbox.WAITING:
            output.say(f"{request.id}: {request.subject} waits for a person to run: {messages.command('approve')}")
            output.say(f"To wait for the answer: {messages.command('request', request.id, '--wait')}")
        elif request and not gate and request.status in _GRANTED:
            output.say(f"{request.id} was approved by {request.by} at {record.timestamp(request.answered)}")
        elif gate and (line := local.approval_line(gate)) and not (request and request.status == inbox.TIMED_OUT):
            output.say(line)
    for problem in problems:
        output.refuse(problem)
    if not problems:
        closed = [gate for _, gate in outcomes if gate and any(check.finding.status != OPEN for check in gate.checks)]
        output.advise(formatting.ahead(gate, on_base=hook_scopes.is_on_base(repo)) for gate in closed)

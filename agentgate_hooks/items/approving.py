"""Ask people about a plan or about the work, and act on what they say."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from agentgate_hooks import inbox, messages, record, state
from agentgate_hooks.approvals import signers
from agentgate_hooks.approvals.statement import CHANGES, REVOKE, STOP
from agentgate_hooks.checks.criteria import numbered
from agentgate_hooks.gates import answers, approval_requests, local, values
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.gates.values import OPEN, REJECTED, Answer, GateResult
from agentgate_hooks.git import worktrees
from agentgate_hooks.items import moving
from agentgate_hooks.items.decisions import NOBODY, POLICY, UNATTENDED
from agentgate_hooks.items.job import Job
from agentgate_hooks.items.model import Actor
from agentgate_hooks.policy.durations import format_duration


def act_on_rejections(job: Job, gates: Sequence[GateResult], *, of_plan: bool = False) -> bool:
    """Act on a person's rejection, or on a timed-out request. Return whether there was one."""
    rejected = [gate for gate in gates if gate.approval.status == REJECTED]
    for answer in (STOP, REVOKE, CHANGES):
        for gate, no in [(one, no) for one in rejected for no in one.rejections if no.answer == answer]:
            mark = f"{gate.id} {no.by} {no.answer}"
            if answer != REVOKE or mark not in job.item.heard:  # once a person has moved it on, it is asked again
                _act_on(job, gate, no, mark, of_plan)
                return True
    for gate in rejected:
        if not gate.rejections and job.item.asking == gate.id:
            job.hand_over(f"{gate.name} was not approved: {record.NOBODY}", by=NOBODY, gate=gate.name, id=gate.id)
            moving.withdraw_requests(job.item)
            return True
    return False


def _act_on(job: Job, gate: GateResult, no: Answer, mark: str, of_plan: bool) -> None:
    item, by, said = job.item, Actor(no.by, "person") if no.by else POLICY, f"{gate.name}: {answers.rejection_line(no)}"
    about: dict[str, Any] = {"gate": gate.name, "id": gate.id}
    is_new = mark not in item.heard
    heard = [*item.heard, mark] if is_new else item.heard
    if no.answer == CHANGES and no.path and not worktrees.tracked(job.work, no.path):
        # The record keeps the rejection. Left in the tree, its note would bias the next checker.
        kept = state.read(path := os.path.join(job.work.root, no.path))
        state.write(job.board.folder(item, "noes", os.path.basename(no.path)), kept or b"")
        state.remove(path)
    if no.answer != CHANGES or (of_plan and not (is_new and job.rules.items.plan)):
        job.hand_over(said, by=by, heard=heard, **about)
    elif of_plan:
        again = {"criteria": None, "plan_gates": [], "feedback": [said], "output": 0, "heard": heard, "asking": ""}
        job.decide("the plan", "sent back", by, again, reason=said, **about)
        job.say(f"the plan is sent back: {said}")
    elif is_new:  # a person's note always reaches the builder; the gate bounds these rounds
        granted = max(item.granted + 1, item.tries + 1 - job.rules.items.tries)
        job.send_back([said], by, heard=heard, granted=granted, **about)
    else:
        job.send_back([f"the files of {gate.name} are still as they were when changes were asked for", said], **about)
    moving.withdraw_requests(job.item)


def ensure_approved(job: Job, facts: Facts, gates: Sequence[GateResult]) -> bool:
    """Return whether these gates have their approvals. If not, ask and wait; the caller then looks again."""
    missing = [gate for gate in gates if gate.approval.status != OPEN]
    if not missing:
        for gate in gates:
            _record_approval(job, gate)
        return True
    first = missing[0]
    for gate in missing:
        if error := _why_unanswerable(job, facts, gate):
            step = f"In {job.work.root}: {gate.approval.next_step}"
            job.hand_over(f"{gate.name} {error}", step, gate=gate.name, id=gate.id)
            return False
    targets = [target for gate in missing if (target := facts.target(gate.name))]
    summary = f"Item {job.item.number}: {job.item.text}\n\n{numbered(job.item.criteria or ())}".strip()
    details = {
        "commits_answer": True,
        "by": f"the run of item {job.item.number}",
        "summary": summary[: approval_requests.MAX_SUMMARY],
    }
    clock = f"for {format_duration(first.rule.timeout)}"
    if facts.rules.mode == "attended":
        clock = "for as long as it takes"
    waiting = f"waits {clock}: {first.name} {first.approval.reason}; a person runs: {messages.command('approve')}"
    changes = {"asking": first.id, "reason": waiting}
    job.decide(f"approval of {first.name}", "asked", POLICY, changes, gate=first.name, id=first.id, routine=True)
    requests = [approval_requests.ask(job.project, facts, target, details) for target in targets]
    job.say(waiting)
    request, now = approval_requests.wait(job.work, job.project, requests[0])
    if request.status == inbox.TIMED_OUT:  # also where the work changed meanwhile, or a late yes is there by now
        about = {"gate": first.name, "id": (now or first).id}
        job.hand_over(f"{first.name} was not approved: {record.NOBODY}", by=NOBODY, **about)
        moving.withdraw_requests(job.item)
    else:  # raises ChangedMeanwhile if that is why the wait ended
        job.save_progress(f"approval of {first.name}", request.status, asking="", reason="")
    return False


def _why_unanswerable(job: Job, facts: Facts, gate: GateResult) -> str:
    target = facts.target(gate.name)
    if not target or not approval_requests.is_answerable(target, gate):
        return f"cannot be approved: {gate.approval.reason}"
    if job.unattended:  # only `test-changes` stays shut then, and waiting would hold up the queue
        return f"needs a person, even in an unattended run: {gate.reason}"
    able = [
        person
        for person in signers.people(facts.rules).values()
        if person.keys and not answers.why_ineligible(person, target)
    ]
    if len(able) < gate.rule.approvals:
        people = messages.count(len(able), "listed person", "listed people")
        return f"needs {messages.count(gate.rule.approvals, 'approval')}, but {people} could sign one here"
    return ""


def _record_approval(job: Job, gate: GateResult) -> None:
    automatic = values.AUTOMATIC in gate.flags
    line, known = local.approval_line(gate), job.item.approved.get(gate.name)
    if line and line != known:
        by = UNATTENDED if automatic else Actor(" and ".join(yes.by for yes in gate.approvals), "person")
        changes = {"approved": {**job.item.approved, gate.name: line}}
        job.decide(f"approval of {gate.name}", "approved", by, changes, reason=line, gate=gate.name, id=gate.id)
        job.say(line)

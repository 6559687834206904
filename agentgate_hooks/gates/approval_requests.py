"""Ask a person to approve a gate, and wait for the answer. Silence is a no."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping
from typing import Any

from agentgate_hooks import inbox, messages, policy, state
from agentgate_hooks.approvals import agent_env
from agentgate_hooks.approvals.statement import APPROVE, REVOKE
from agentgate_hooks.gates import base_policy, change, destinations, local, recorded_answers
from agentgate_hooks.gates.facts import Facts, GateTarget
from agentgate_hooks.gates.values import OPEN, GateResult, Report, Scope
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.inbox import Inbox, Request

KIND = "gate"
MAX_SUMMARY = 10_000


def is_answerable(target: GateTarget, gate: GateResult) -> bool:
    """Return whether an approval would help.

    Work that was stopped or sent back must change before anyone is asked again.
    """
    return gate.approval.status != OPEN and not target.blocker and all(no.answer == REVOKE for no in gate.rejections)


def ask(project: state.State, facts: Facts, target: GateTarget, details: Mapping[str, Any] = {}) -> Request:
    """File a request. The screen shows the details `summary` (the agent's own words) and `command`."""
    if len(details.get("summary", "")) > MAX_SUMMARY:
        raise messages.Problem(f"The summary is longer than {MAX_SUMMARY:,} characters.", (), "Shorten it.")
    scope, by = facts.scope, details.get("by") or (agent_env.agent() or [state.user_name()])[0]
    where = {"head": scope.head, "staged": bool(scope.index_file), "base": scope.base, "kind": target.kind, "by": by}
    required = facts.rules.record.required
    recorded_answers.write_request(project, target.kind, target.gate.name, target.id, by, required=required)
    return Inbox(project).ask(KIND, target.gate.name, target.id, {**where, **details})


def scope_of(repo: Repo, request: Request) -> Scope:
    index = repo.index_file if request.details["staged"] else None
    return Scope(request.details["head"], index, request.details["base"], only=[request.subject])


def preview(repo: Repo, project: state.State, request: Request) -> tuple[Facts, Report]:
    """Judge the work that a request is about, with the answers given so far."""
    return destinations.find(repo, scope_of(repo, request)).preview(project)


def is_gate(repo: Repo, project: state.State, name: str, base: str | None) -> bool:
    """Return whether the base's policy, or where it has none the working tree's, has a gate with this name."""
    loaded = base_policy.of_base(repo, change.base_of(repo, Scope(base=base)), None)
    rules = loaded.policy if loaded else policy.load(project)
    return name.lower() in {gate.name.lower() for gate in (*rules.gates.values(), *base_policy.built_in_gates(rules))}


def wait(repo: Repo, project: state.State, request: Request) -> tuple[Request, GateResult | None]:
    """Wait until a request is settled. Return it and its gate, or None for a gate that no longer applies.

    The inbox only wakes the waiter. The answer itself is always read from the evidence files.
    """
    box, seen = Inbox(project), None
    facts, report = preview(repo, project, request)
    if facts.rules.mode == "attended":
        box.stop_clock(request.id)
    elif target := facts.target(request.subject):
        box.start_clock(request.id, target.gate.timeout)
    was_waiting = request.status == inbox.WAITING
    for request in box.watch(request.id):  # noqa: B020
        if (now := (request.status, _evidence_time(project))) != seen:  # an approval may also arrive by `git pull`
            seen = now
            facts, report = preview(repo, project, request)
            settle(box, request, facts.target(request.subject), report.gate(request.subject))
    gate = report.gate(request.subject)
    if was_waiting and request.status == inbox.TIMED_OUT:
        required, digest = facts.rules.record.required, gate.id if gate else request.digest
        recorded_answers.write_request(
            project, request.details["kind"], request.subject, digest, None, required=required
        )
        facts, report = preview(repo, project, request)
    local.record_report(project, facts, report, f"request {request.id}")
    return request, report.gate(request.subject)


def _evidence_time(project: state.State) -> tuple[int, int]:
    """Return a value that changes with the evidence folder, and twice a minute for answers stored elsewhere."""
    folder = os.path.join(project.root, policy.EVIDENCE)
    return os.stat(folder).st_mtime_ns if os.path.isdir(folder) else 0, int(time.monotonic() // 30)


def settle(box: Inbox, request: Request, target: GateTarget | None, gate: GateResult | None) -> bool:
    """Close a request if nothing is left to ask, and return whether it did."""
    if not (target and gate) or target.blocker:
        box.answer(request.id, inbox.WITHDRAWN, "")
    elif gate.approval.status == OPEN:
        box.answer(request.id, APPROVE, ", ".join(yes.by for yes in gate.approvals))
    elif not is_answerable(target, gate):
        no = next(no for no in gate.rejections if no.answer != REVOKE)
        box.answer(request.id, no.answer, no.by, no.note)
    else:
        return False
    return True

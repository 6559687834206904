"""An item's budget, looked at between tries: 75% advises, 90% asks and 100% stops."""

from __future__ import annotations

import hashlib
import time

from agentgate_hooks import inbox, messages, record
from agentgate_hooks.approvals.statement import APPROVE
from agentgate_hooks.items.decisions import NOBODY, POLICY, UNATTENDED
from agentgate_hooks.items.job import Job
from agentgate_hooks.items.model import Actor
from agentgate_hooks.items.usage import dollars
from agentgate_hooks.policy import Gate

KIND = "budget"
ADVISE, ASK, STOP = 75, 90, 100
UNATTENDED_DEFAULT = 5.0


def limit(job: Job) -> float | None:
    return job.rules.items.budget or (UNATTENDED_DEFAULT if job.unattended else None)


def remaining(job: Job) -> float | None:
    maximum = limit(job)
    return None if maximum is None else max(0.01, maximum - job.item.spent + job.item.budget_start)


def reached(spent: float, maximum: float | None) -> int:
    """Return the highest of the three percentages that has been reached, or 0."""
    percent = round(100 * spent / maximum, 6) if maximum else 0
    return max((step for step in (ADVISE, ASK, STOP) if percent >= step), default=0)


def allows_more(job: Job) -> bool:
    """Return whether another costly step may start. If not, the item has gone to a person."""
    item, maximum = job.item, limit(job)
    step = reached(spent := item.spent - item.budget_start, maximum)
    if not maximum or (step != STOP and step <= item.budget_step):
        return True
    standing = f"{dollars(spent)} of its budget of {dollars(maximum)} is spent"
    if item.uncounted:
        standing += f", and {messages.count(item.uncounted, 'step')} went uncounted"
    if step == STOP:
        job.hand_over(standing)
    elif step == ADVISE:
        job.decide(f"{ADVISE}% of the budget", "advice given", POLICY, {"budget_step": step}, reason=standing)
        job.advise(standing)
    else:
        _ask(job, standing)
    return job.item.is_active


def _ask(job: Job, standing: str) -> None:
    asked, item = f"go on past {ASK}% of the budget", job.item
    if job.unattended:
        job.decide(asked, "yes, automatically", UNATTENDED, {"budget_step": ASK}, reason=standing)
        job.say(f"{standing}; going on, as nobody is there to ask")
        return
    box, waiting = inbox.Inbox(job.project), f"waits for a yes to {asked}; a person runs: {messages.command('approve')}"
    digest = hashlib.sha256(f"{item.uid} {item.spent} {item.budget_start}".encode()).hexdigest()
    request = box.latest(KIND, f"item {item.number}")
    # An answer that was given while no run was there to take it still stands.
    if not (request and item.asking == digest == request.digest and request.status != inbox.WITHDRAWN):
        job.decide(asked, "asked", POLICY, {"asking": digest, "reason": waiting}, reason=standing)
        timeout = min((gate.timeout for gate in job.rules.gates.values()), default=Gate.timeout)
        deadline = None if job.rules.mode == "attended" else time.time() + timeout
        details = {"text": item.title, "standing": standing, "last": item.feedback[0] if item.feedback else ""}
        request = box.ask(KIND, f"item {item.number}", digest, details, deadline)
    job.say(f"{standing}; it {waiting}")
    *_, request = box.watch(request.id)
    if request.status == APPROVE:
        job.decide(asked, "yes", Actor(request.by, "person"), {"budget_step": ASK, "asking": "", "reason": ""})
    elif request.status == inbox.TIMED_OUT:
        job.hand_over(f"{standing}, and {record.NOBODY}", by=NOBODY)
    else:
        said = f": {request.note}" if request.note else ""
        job.hand_over(f"{standing}, and {request.by} said to stop{said}", by=Actor(request.by, "person"))

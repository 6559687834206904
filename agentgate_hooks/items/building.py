"""Run one try of the builder; when tries no longer help, ask the lead, once."""

from __future__ import annotations

import re

from agentgate_hooks import messages
from agentgate_hooks.gates import local
from agentgate_hooks.gates.values import Scope
from agentgate_hooks.items import briefs, budget, model, steps
from agentgate_hooks.items.job import Job
from agentgate_hooks.items.model import IN_PROGRESS, IN_REVIEW, NEW_REVIEW

_TO_A_PERSON = re.compile(r"\W*(?:(?:verdict|decision|answer)\W+)?(?:needs[- ])?person[ \t*_`]*(?:$|[\r\n:.,;-])", re.I)
_MAX_NOTE = 20_000


def build(job: Job, cut_short: bool) -> None:
    if not budget.allows_more(job):
        return
    _forget_stale_approvals(job)
    attempt = job.item.tries + 1
    job.say(f"building, try {attempt} of {job.tries_allowed}")
    files = {**steps.criteria_file(job), "FEEDBACK": briefs.feedback(job)}
    ran = steps.command(job, model.BUILD, briefs.build(job, cut_short), files)
    if not ran.could_start:
        job.hand_over(ran.error, f"Check `items.build`: it is run in a checkout of {job.base.ref}, from its root.")
    elif ran.error:
        job.send_back([ran.error], output=ran.number, tries=attempt)
    else:
        changes = {**NEW_REVIEW, "state": IN_REVIEW, "tries": attempt, "tampered": ""}
        job.decide(f"try {attempt}", "handed in", ran.by, changes)


def escalate(job: Job) -> None:
    """Ask the lead for a note to the builder. Failing that, send the item to a person."""
    item = job.item
    out_of_tries = item.tries >= job.tries_allowed
    why = "another try will not help"
    if out_of_tries:
        why = f"{messages.count(item.tries, 'try', 'tries')} came to nothing"
    if item.led or not job.rules.items.lead:
        job.hand_over(why, facts=item.feedback)
        return
    if not budget.allows_more(job):
        return
    _forget_stale_approvals(job)
    job.say(f"{why}; asking the lead")
    files = {**steps.criteria_file(job), "FEEDBACK": briefs.feedback(job), "NOTE": ""}
    ran = steps.command(job, model.LEAD, briefs.lead(job), files, "NOTE")
    note = ran.answer[:_MAX_NOTE].decode("utf-8-sig", "replace").strip()
    if ran.error or not note or _TO_A_PERSON.match(note):
        said = ran.error or f"the lead said: {' '.join(note.split()) or 'nothing'}"
        job.hand_over(why, by=ran.by, facts=[*item.feedback, said], led=True)
        return
    changes = {**NEW_REVIEW, "state": IN_PROGRESS, "led": True, "granted": item.tries + 1 - job.rules.items.tries}
    feedback = [*item.feedback, "", "The lead's note:", *note.splitlines()]
    job.decide("what next", "sent back", ran.by, {**changes, "feedback": feedback}, reason=note[:2000])
    job.say(f"the lead sent it back: {note.splitlines()[0][:200]}")


def _forget_stale_approvals(job: Job) -> None:
    """Drop the approvals whose content has changed, so that no step is told of them."""
    if not job.item.approved:
        return
    _, report = job.preview(Scope(commands=True))
    current = {local.approval_line(gate) for gate in report.gates}
    valid = {gate: line for gate, line in job.item.approved.items() if line in current}
    if valid != job.item.approved:
        job.save_progress("approvals", "stale", approved=valid)

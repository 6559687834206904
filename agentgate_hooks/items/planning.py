"""Write an item's criteria and lock them; then have the plan approved, where a gate asks."""

from __future__ import annotations

import os

from agentgate_hooks import messages
from agentgate_hooks.checks import criteria
from agentgate_hooks.gates import local
from agentgate_hooks.gates.values import OPEN, Scope
from agentgate_hooks.git import trees
from agentgate_hooks.items import approving, briefs, budget, model, steps
from agentgate_hooks.items.decisions import POLICY
from agentgate_hooks.items.job import Job
from agentgate_hooks.items.model import Actor
from agentgate_hooks.policy import Gate
from agentgate_hooks.worktree import writing

FOLDER = ".agentgate/plans"
GATE = "plan"


def plan(job: Job) -> None:
    item = job.item
    built = job.preview()[1].tree_id if item.tries or item.state == model.IN_REVIEW else None
    if not job.rules.items.plan:
        _lock_criteria(job, _criteria_in(item.text), POLICY, built)
    elif budget.allows_more(job):
        job.say("planning")
        files = {"CRITERIA": "", "FEEDBACK": briefs.feedback(job)}
        ran = steps.command(job, model.PLAN, briefs.plan(job), files, "CRITERIA")
        see = f"See its output: {messages.command('item', 'show', str(item.number), '--step', str(ran.number))}"
        try:
            if ran.error:
                raise messages.Problem(ran.error)
            wanted = criteria.parse(ran.answer, "the planner's answer")
        except messages.Problem as problem:
            job.hand_over(f"there is no plan: {problem.headline.rstrip('.')}", see)
        else:
            _lock_criteria(job, wanted, ran.by, built)


def _criteria_in(text: str) -> list[str]:
    """Return the numbered list in an item's text, which serves as its criteria if there is no planner."""
    try:
        return criteria.parse(text.encode(errors="replace"), "the item")
    except messages.Problem:
        return []


def _covers_plans(gate: Gate) -> bool:
    return any(pattern.lstrip("/").startswith(FOLDER) for pattern in gate.paths)


def _lock_criteria(job: Job, wanted: list[str], by: Actor, built: str | None) -> None:
    """Fix an item's criteria, and note which gates must approve the plan.

    `built` is the tree id before the planner ran, if that tree already held work.
    """
    item, gates = job.item, [gate for gate in job.rules.gates.values() if gate.approvals]
    document = f"{FOLDER}/{item.name}.md"
    if any(map(_covers_plans, gates)):
        text = f"# Item {item.number}\n\n{item.text}\n\n## Criteria\n\n{criteria.numbered(wanted)}"
        writing.write(job.project, os.path.join(job.work.root, document), text.encode(errors="replace"))
    facts, report = job.preview()
    since = built or facts.change.start
    written = {file.path for file in trees.differences(facts.change.repo, since, report.tree_id)} - {document}
    covered = {gate.name: gate.files for gate in report.gates}
    asking = [
        gate.name
        for gate in gates
        if _covers_plans(gate) or gate.name.lower() == GATE or written & {*covered.get(gate.name, ()), *gate.inputs}
    ]
    changes = {"criteria": wanted, "plan_gates": asking, "unbuilt": item.unbuilt if built else report.tree_id}
    counted = messages.count(len(wanted), "criterion", "criteria")
    job.decide(counted, "locked", by, changes, reason=criteria.numbered(wanted).strip()[:5000])
    if wanted:
        job.say(f"{counted} locked")


def get_approval(job: Job) -> None:
    """Have the plan approved. Only approvals are judged here, as a gate's checks are for the finished work."""
    names = [name for name in job.item.plan_gates if name in job.rules.gates]
    facts, report = job.preview(Scope(only=names))
    gates = [gate for name in names if (gate := report.gate(name))]
    if idle := [name for name in names if not report.gate(name)]:
        step = f"Give it `paths: [{FOLDER}/]`, and let no ignore rule hide that folder."
        job.hand_over(f"the gate {idle[0]} asks for an approval of the plan, but covers no file of it", step)
    elif not approving.act_on_rejections(job, gates, of_plan=True) and approving.ensure_approved(job, facts, gates):
        judged = report._replace(gates=[gate for gate in gates if gate.status == OPEN])
        if judged.gates:
            local.record_report(job.project, facts, judged, "the plan", item=job.item.number)
        # A note on the plan has been dealt with, and is not for the builder.
        job.save_progress("the plan", "approved", plan_gates=[], feedback=job.item.feedback if job.item.tries else [])

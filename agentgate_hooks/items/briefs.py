"""The prompt of each step. A checker gets the brief of every reviewer, which says nothing of earlier tries."""

from __future__ import annotations

from collections.abc import Sequence

from agentgate_hooks.checks import brief
from agentgate_hooks.checks.criteria import numbered
from agentgate_hooks.gates.change import Change
from agentgate_hooks.items.job import Job
from agentgate_hooks.items.recording import Recording

_UNATTENDED = (
    "This run is unattended: nobody is there to answer. Ask no questions. Where you have to choose, "
    "choose, and say in your output what you chose and why."
)


def plan(job: Job) -> str:
    task = (
        "Plan this item; do not build it. Answer with one numbered list of the criteria that the finished work must "
        "meet, each of which a checker can test. Print the list, or write it to the file named by AGENTGATE_CRITERIA."
    )
    return _brief(job, task, ("What was wrong before", feedback(job)))


def build(job: Job, cut_short: bool) -> str:
    item = job.item
    task = (
        f"Do this item in the current folder. This is try {item.tries + 1} of {job.tries_allowed}. "
        "Others will check the work against the criteria, which cannot be changed. "
        "You need not commit. Do not push, switch branches or change how the work is checked."
    )
    if item.tries or cut_short:
        task += " The earlier work is still here: go on from it."
    return _brief(
        job,
        task,
        ("Criteria", numbered(item.criteria or ())),
        ("Approved", "\n".join(item.approved.values())),
        ("What went wrong", feedback(job)),
    )


def check(job: Job, criteria: Sequence[str], change: Change) -> str:
    text = brief.write(criteria, [brief.Quote(brief.ITEM, job.item.text)], change.start, change.files)
    return f"{text}\n{_UNATTENDED}\n" if job.unattended else text


def lead(job: Job) -> str:
    task = (
        "This item is stuck; its work is in the current folder. You may send it back to the builder, once: "
        "to do so, answer with a note that says what to do differently. "
        "To leave it to a person, answer with `person` on the first line, then why. Change no file."
    )
    return _brief(
        job,
        task,
        ("Criteria", numbered(job.item.criteria or ())),
        ("The tries so far", numbered(job.item.setbacks)),
        ("What went wrong last", feedback(job)),
    )


def feedback(job: Job) -> str:
    item = job.item
    printed = Recording.of(job.board, item, item.output).tail() if item.output else ""
    quoted = ["", "The end of its output:", "", *(f"    {line}" for line in printed.splitlines())] if printed else []
    return "\n".join([*item.feedback, *quoted])


def _brief(job: Job, task: str, *sections: tuple[str, str]) -> str:
    parts = [f"# Item {job.item.number}", job.item.text, "## Your part", task]
    if job.unattended:
        parts.append(_UNATTENDED)
    parts += [f"## {title}\n\n{text.rstrip()}" for title, text in sections if text]
    return "\n\n".join(parts) + "\n"

"""Items as `item` and `run` print them."""

from __future__ import annotations

import os
from typing import Any

import click

from agentgate_hooks import messages
from agentgate_hooks.checks.criteria import numbered
from agentgate_hooks.cli import output
from agentgate_hooks.items import completion, decisions, recording, worktree
from agentgate_hooks.items.board import Board
from agentgate_hooks.items.model import DONE, NEEDS_PERSON, TODO, Item
from agentgate_hooks.items.usage import dollars
from agentgate_hooks.record.reading import Entry

NUMBER = click.IntRange(1)
_COLOURS = {DONE: "green", NEEDS_PERSON: "red"}
_PLAIN = ("number", "text", "state", "reason", "next_step", "criteria", "tries", "spent", "uncounted", "proof", "after")
_OF_A_STEP = ("step", "asked", "answer", "by", "began", "time", "model", "cost", "uncounted")


def to_json(board: Board, item: Item) -> dict[str, Any]:
    return {
        **{field: getattr(item, field) for field in _PLAIN},
        "forced": completion.is_forced(item),
        "branch": item.branch if item.worktree else None,
        "base": item.base or None,
        "worktree": item.worktree if os.path.isdir(item.worktree) else None,
        "decision_record": board.folder(item, decisions.FILE),
        "caveat": caveat(board, item) or None,
    }


def step_json(entry: Entry) -> dict[str, Any]:
    return {field: entry[field] for field in _OF_A_STEP}


def caveat(board: Board, item: Item) -> str:
    """Return a warning if the branch has moved past the commit that is done."""
    if not (item.proof and item.worktree) or worktree.tip(board.repo, item) in (None, item.proof["commit"]):
        return ""
    return f"{item.branch} has moved since, and done does not cover that"


def print_line(board: Board, item: Item) -> None:
    aside = caveat(board, item) or ("" if item.state == DONE and not completion.is_forced(item) else item.reason)
    first = aside.partition("\n")[0]
    if item.state == TODO and item.after:
        first = item.waits_for
    lead = f"{item.number:>4}  {item.state:<12}"
    output.say(f"  {item.title}" + (f"  ({first})" if first else ""), lead=lead, colour=_COLOURS.get(item.state))


def print_outcome(board: Board, item: Item, *, err: bool) -> None:
    if item.state == NEEDS_PERSON:
        first, *facts = item.reason.split("\n")
        facts += [f"its work is in {item.worktree}"] if os.path.isdir(item.worktree) else []
        step = item.next_step or f"See: {messages.command('item', 'show', str(item.number))}"
        headline = f"Item {item.number} needs a person" + (f": {first.rstrip('.')}." if first else ".")
        output.refuse(messages.Problem(headline, facts, step))
        return
    where = f", on {item.branch} at {item.proof['commit'][:12]}" if item.proof and item.proof["commit"] else ""
    lead = f"item {item.number}: {item.state}"
    output.say(f"{where}; {_effort(item)}", lead=lead, colour=_COLOURS.get(item.state), err=err)
    for text in filter(None, [*item.reason.split("\n"), caveat(board, item)]):
        output.say(f"  {text}", err=err)


def _effort(item: Item) -> str:
    uncounted = f"{messages.count(item.uncounted, 'step')} of uncounted cost" if item.uncounted else ""
    return ", ".join(
        filter(None, [messages.count(item.tries, "try", "tries"), dollars(item.spent) if item.spent else "", uncounted])
    )


def print_details(board: Board, item: Item) -> None:
    steps = recording.steps(board, item)
    sections = {
        "Text": item.text,
        "Reason": "\n".join(filter(None, [item.reason, caveat(board, item)])),
        "Starts": item.waits_for,
        "Next": item.next_step,
        "Criteria": numbered(item.criteria or ()),
        "Branch": f"{item.branch}, from {item.base}" if item.worktree else "",
        "Commit": (item.proof or {}).get("commit") or "",
        "Worktree": item.worktree if os.path.isdir(item.worktree) else "",
        "Effort": _effort(item) if steps else "",
        "Steps": "\n".join(f"{number}. {step['asked']}: {step['answer']}" for number, step in steps.items()),
    }
    output.say("", lead=f"Item {item.number}: {item.state}", colour=_COLOURS.get(item.state, "yellow"))
    for label, text in sections.items():
        for at, row in enumerate(text.splitlines()):
            output.say(f"{'' if at else label:<10}{row}")
    if steps:
        output.say(f"{'':<10}To read one: {messages.command('item', 'show', str(item.number), '--step', 'N')}")
    output.say("")
    for row in decisions.lines(decisions.entries(board.project, item.number)):
        output.say(row)

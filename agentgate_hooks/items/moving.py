"""Changes made by hand: moving, editing or dropping an item, and going back to an earlier step."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from agentgate_hooks import inbox, messages, state
from agentgate_hooks.approvals import agent_env
from agentgate_hooks.git.location import locate
from agentgate_hooks.items import dependencies, model, orphans
from agentgate_hooks.items.board import Board, checked_text
from agentgate_hooks.items.model import (
    DONE,
    DROPPED,
    IN_PROGRESS,
    IN_REVIEW,
    NEEDS_PERSON,
    NEW_REVIEW,
    TODO,
    Actor,
    Item,
)
from agentgate_hooks.messages import FAIL, Problem

MAX_REASON = 2000
_NEW_PLAN: dict[str, Any] = {
    "criteria": None,
    "plan_gates": [],
    "approved": {},
    "feedback": [],
    "output": 0,
    "failed": [],
}
_ROUTE_TO_BUILD = {DROPPED: TODO, NEEDS_PERSON: TODO, DONE: IN_REVIEW, IN_REVIEW: IN_PROGRESS}
_ROUTE_TO_REVIEW = {DROPPED: TODO, NEEDS_PERSON: IN_REVIEW, DONE: IN_REVIEW, TODO: IN_PROGRESS, IN_PROGRESS: IN_REVIEW}


def caller() -> Actor:
    """Return who seems to be at this shell. Only a signature proves it."""
    if agent := agent_env.agent():
        return Actor(agent[0], "agent")
    return Actor(state.user_name(), "person")


def refuse_inside_step(board: Board) -> None:
    """Refuse inside a step: by moving its item or starting a run, it would escape the limits on tries and cost."""
    mark = os.environ.get(orphans.VARIABLE)
    if own := mark and next((item for item in board.all() if (item.running or {}).get("mark") == mark), None):
        step = "Do your part and exit: the run moves the item on."
        raise Problem(f"A step of item {own.number} cannot move or run items.", (), step, FAIL)


def checked_reason(reason: str) -> str:
    if len(reason) > MAX_REASON:
        raise Problem(f"The reason is longer than {MAX_REASON:,} characters.", (), "Shorten it.")
    return reason.strip()


def move(board: Board, item: Item, to: str, reason: str = "", **more: Any) -> Item:
    reason, number = checked_reason(reason), str(item.number)
    if to == item.state:
        raise Problem(f"Item {number} is {to} already.", (), f"See: {messages.command('item', 'show', number)}", FAIL)
    if to == DONE:
        run, force = _run_command(item), messages.command("item", "force", number)
        step = f"Let it earn that: {run}\nOr a person signs for it: {force}"
        raise Problem("No move leads to done: that takes every gate and an integration.", (), step, FAIL)
    changes: dict[str, Any] = {**NEW_REVIEW, "state": to, "reason": reason, "next_step": ""}
    if item.state in (NEEDS_PERSON, DROPPED) and model.may_move(item.state, to):
        agent_env.refuse_agents(f"move an item on from {item.state}", "Tell a person that it waits for them.")
        changes |= _fresh_start(item, to)
    if reason and to in (TODO, IN_PROGRESS):
        changes |= {"feedback": [reason], "output": 0}
    moved = board.change(item, "move", to, caller(), changes | more, reason=reason)
    withdraw_requests(moved)
    return moved


def _run_command(item: Item) -> str:
    """Return the command line that runs an item. `run` alone leaves one that is dropped or waits for a person."""
    run = messages.command("run", str(item.number))
    return run if item.is_active else f"{messages.command('item', 'move', str(item.number), TODO)} && {run}"


def drop(board: Board, item: Item, reason: str) -> Item:
    """Take an item out of the queue. Its branch and worktree stay, and a move to todo brings it back."""
    if item.worktree:
        agent_env.refuse_agents("drop an item that has been started", "Ask a person to drop it.")
    return move(board, item, DROPPED, reason)


def edit(board: Board, item: Item, text: str | None, after: Sequence[int] | None) -> Item:
    """Change an item's text, what it waits for, or both. A new text is planned again."""
    if item.state not in (TODO, NEEDS_PERSON, DROPPED):
        number = str(item.number)
        step = f"First stop it: {messages.command('item', 'move', number, NEEDS_PERSON)}"
        if item.state == DONE:
            step = f"Add another: {messages.command('item', 'add', 'TEXT')}"
        raise Problem(f"Item {number} is {item.state}, so it cannot be edited.", (), step, FAIL)
    if item.worktree:
        agent_env.refuse_agents("edit an item that has been started", "Ask a person to edit it.")
    changes: dict[str, Any] = {}
    if text is not None and (text := checked_text(text)) != item.text:
        changes = {**NEW_REVIEW, **_NEW_PLAN, "text": text}
    if after is not None:
        changes["after"] = dependencies.checked(board, after, item.number)
    edited = item._replace(**changes)
    return board.change(item, "edit", edited.title, caller(), changes, reason=edited.waits_for)


def _fresh_start(item: Item, to: str) -> dict[str, Any]:
    """Return the changes for a person's move. Work that is only reviewed again gets no more tries or money."""
    seen = {"failed": [], "ended": 0}
    renewed = {"granted": item.tries, "led": False, "budget_start": item.spent, "budget_step": 0}
    return {**seen, **renewed} if to == TODO else seen


def withdraw_requests(item: Item) -> None:
    """Withdraw the requests of an item's worktree, which also wakes a run that waits for one."""
    if item.worktree and (place := locate(item.worktree)).root == item.worktree and place.git_dir:
        box = inbox.Inbox(state.State(place))
        for request in box.waiting():
            box.answer(request.id, inbox.WITHDRAWN, "")


def rewind(board: Board, item: Item, step: str, tries: int) -> Item:
    """Make `step` the next one, by the table's own moves. `tries` is the policy's."""
    building = step in (model.PLAN, model.BUILD)
    if not building and not (item.tries or item.tree):
        raise Problem(
            f"Item {item.number} has not been built, so there is nothing to {step}.",
            (),
            f"Run it from the start: {_run_command(item)}",
        )
    if step == model.PLAN and item.criteria is not None:
        agent_env.refuse_agents("unlock an item's criteria", "Ask a person to plan it again.")
    kept = {"tree": item.tree, "passed": item.passed} if step in (model.APPROVE, model.INTEGRATE) else {}
    route = _ROUTE_TO_BUILD if building else _ROUTE_TO_REVIEW
    while item.state in route:
        item = move(board, item, route[item.state])
    changes: dict[str, Any] = {**NEW_REVIEW, **kept}
    if building and caller().role == "person":
        changes["granted"] = max(item.granted, item.tries + 1 - tries)
    if step == model.PLAN:
        changes |= _NEW_PLAN
    return board.change(item, "run again", f"from {step}", caller(), changes)

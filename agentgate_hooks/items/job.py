"""One item while a run holds it: where its work is, which rules it follows, and how decisions about it are made."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from agentgate_hooks import messages, state
from agentgate_hooks.approvals import consent
from agentgate_hooks.gates import local
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.gates.values import Report, Scope
from agentgate_hooks.git.base import Base
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.items.board import Board
from agentgate_hooks.items.decisions import POLICY
from agentgate_hooks.items.model import IN_PROGRESS, NEEDS_PERSON, NEW_REVIEW, Actor, Item
from agentgate_hooks.policy import Policy

_MAX_LINES, _MAX_LINE = 100, 2500


class Settings(NamedTuple):
    """What the caller of a run chooses."""

    tell: Callable[[str], object]
    """Takes each line of progress."""
    advise: Callable[[str], object]
    base: str | None = None
    timeout: float = 2 * 3600
    """For plan, build, lead and integrate. A check has its own."""
    echo: Callable[[bytes], object] | None = None
    """Takes whatever the steps print."""


class Job:
    work: Repo
    project: state.State
    """Both are the worktree's, and are set once it is open."""

    def __init__(self, board: Board, item: Item, rules: Policy, base: Base, settings: Settings) -> None:
        self.board, self.item, self.rules, self.base, self.settings = board, item, rules, base, settings
        self.unattended = rules.mode == "unattended" and consent.given(board.project)
        self.code = messages.FAIL
        """The exit code, should the item go to a person."""
        self.pending: dict[str, Any] = {}
        """What the end of a step changes. It is stored with the decision that follows, so no crash can part them."""

    @property
    def base_name(self) -> str:
        """A name that means the same in every worktree, as HEAD does not."""
        return self.base.ref if self.base.ref.startswith("refs/") else self.base.commit

    @property
    def tries_allowed(self) -> int:
        return self.rules.items.tries + self.item.granted

    def tell(self, line: str) -> None:
        self.settings.tell(f"item {self.item.number}: {line}")

    def advise(self, line: str) -> None:
        self.settings.advise(f"item {self.item.number}: {line}")

    def look(self, scope: Scope | None = None) -> tuple[Facts, Report]:
        return local.preview(self.work, self.project, (scope or Scope())._replace(base=self.base_name))

    def decide(self, asked: str, answer: str, by: Actor, changes: dict[str, Any], **details: object) -> None:
        self.item = self.board.change(self.item, asked, answer, by, {**self.pending, **changes}, **details)
        self.pending = {}

    def remember(self, asked: str, answer: str, **changes: Any) -> None:
        """Store progress that decides nothing."""
        self.decide(asked, answer, POLICY, changes, routine=True)

    def hand_over(
        self, reason: str, next_step: str = "", by: Actor = POLICY, *, facts: Sequence[str] = (), **more: Any
    ) -> None:
        """Send the item to a person. `more` holds changes to the item, and the `gate` and `id` at issue."""
        move = ("item", "move", str(self.item.number))
        onward = [
            f"For fresh tries: {messages.command(*move, 'todo', '--reason', 'NOTE')}",
            f"To review it again as it is: {messages.command(*move, 'in-review')}",
        ]
        told, details = "\n".join(_bounded([reason, *facts])), _about_gate(more)
        steps = "\n".join(filter(None, [next_step, *onward]))
        changes = {"state": NEEDS_PERSON, "reason": told, "next_step": steps, "ended": time.time_ns(), **more}
        self.decide("what next", "left to a person", by, changes, reason=told, **details)

    def send_back(self, feedback: Sequence[str], by: Actor = POLICY, *, output: int = 0, **more: Any) -> None:
        """End a try that came to nothing. The item is `stuck` if it has no try left, or if `more` says so."""
        item, details, told = self.item._replace(**self.pending), _about_gate(more), _bounded(feedback)
        changes = {**NEW_REVIEW, "feedback": told, "output": output, "reason": told[0], **more}
        changes["setbacks"] = [*item.setbacks, told[0]][-20:]
        after = item._replace(**changes)
        changes["stuck"] = after.stuck or after.tries >= self.rules.items.tries + after.granted
        if not changes["stuck"]:
            changes["state"] = IN_PROGRESS
        answer = "not accepted" if changes["stuck"] else "sent back"
        self.decide(f"try {after.tries}", answer, by, changes, reason="\n".join(told), **details)
        self.tell(f"{answer}: {told[0]}")


def _about_gate(more: dict[str, Any]) -> dict[str, Any]:
    return {key: more.pop(key) for key in ("gate", "id") if key in more}


def _bounded(lines: Sequence[str]) -> list[str]:
    return [line[:_MAX_LINE] for line in messages.truncate([line for line in lines if line], _MAX_LINES)]

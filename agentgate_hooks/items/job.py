"""An item that a run is working on: its worktree, its rules, and the methods that change its state."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from agentgate_hooks import messages, state
from agentgate_hooks.approvals import consent
from agentgate_hooks.checks import verdict
from agentgate_hooks.checks.results import Result
from agentgate_hooks.gates import local
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.gates.values import Report, Scope
from agentgate_hooks.git import commits
from agentgate_hooks.git.base import Base
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.items.board import Board
from agentgate_hooks.items.decisions import POLICY
from agentgate_hooks.items.model import IN_PROGRESS, NEEDS_PERSON, NEW_REVIEW, Actor, Item
from agentgate_hooks.policy import Policy
from agentgate_hooks.worktree import tree

_MAX_LINES, _MAX_LINE = 100, 2500


class Settings(NamedTuple):
    """What the caller of a run chooses."""

    say: Callable[[str], object]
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
    """The worktree's repository and state. Both are set when it is opened."""

    def __init__(self, board: Board, item: Item, rules: Policy, base: Base, settings: Settings) -> None:
        self.board, self.item, self.rules, self.base, self.settings = board, item, rules, base, settings
        self.unattended = rules.mode == "unattended" and consent.given(board.project)
        self.code = messages.FAIL
        """The exit code, should the item go to a person."""
        self.pending: dict[str, Any] = {}
        """What the end of a step changes. It is stored together with the next decision, so a crash loses neither."""

    @property
    def base_name(self) -> str:
        """The base's ref or commit, which unlike HEAD means the same in every worktree."""
        return self.base.ref if self.base.ref.startswith("refs/") else self.base.commit

    @cached_property
    def git_identity(self) -> dict[str, str]:
        """The variables that let a step commit where git knows no name or address."""
        return commits.fallback_identity(self.work)

    @property
    def tries_allowed(self) -> int:
        return self.rules.items.tries + self.item.granted

    def say(self, line: str) -> None:
        self.settings.say(f"item {self.item.number}: {line}")

    def advise(self, line: str) -> None:
        self.settings.advise(f"item {self.item.number}: {line}")

    def preview(self, scope: Scope | None = None) -> tuple[Facts, Report]:
        return local.preview(self.work, self.project, (scope or Scope())._replace(base=self.base_name))

    def decide(self, asked: str, answer: str, by: Actor, changes: dict[str, Any], **details: object) -> None:
        self.item = self.board.change(self.item, asked, answer, by, {**self.pending, **changes}, **details)
        self.pending = {}

    def save_progress(self, asked: str, answer: str, **changes: Any) -> None:
        """Store progress. It is left out of the list of decisions."""
        self.decide(asked, answer, POLICY, changes, routine=True)

    def hand_over(
        self, reason: str, next_step: str = "", by: Actor = POLICY, *, facts: Sequence[str] = (), **more: Any
    ) -> None:
        """Send the item to a person. `more` holds changes to the item, and the `gate` and `id` at issue."""
        move = ("item", "move", str(self.item.number))
        moves = [
            f"For fresh tries: {messages.command(*move, 'todo', '--reason', 'NOTE')}",
            f"To review it again as it is: {messages.command(*move, 'in-review')}",
        ]
        lines, details = "\n".join(_truncated([reason, *facts])), _pop_gate_details(more)
        steps = "\n".join(filter(None, [next_step, *moves]))
        changes = {"state": NEEDS_PERSON, "reason": lines, "next_step": steps, "ended": time.time_ns(), **more}
        self.decide("what next", "left to a person", by, changes, reason=lines, **details)

    def hand_over_if_final(self, result: Result, **more: Any) -> bool:
        """Send the item to a person if no further try should follow a check's result. Return whether it went."""
        if result.outcome == verdict.VOID:
            step = f"In {self.work.root}:\n{result.next_step}" if result.snapshot else result.next_step
            self.hand_over_void(f"{result.name} is void. {result.reason}", step, result.facts, **more)
        elif _did_not_run(result):
            self.code = messages.UNCHECKED
            self.hand_over(f"{result.name} did not run: {result.reason}", facts=result.facts, **more)
        return not self.item.is_active

    def hand_over_void(self, reason: str, next_step: str, files: Sequence[str], **more: Any) -> None:
        """Send the item to a person because a checker changed files. The edit stays, so its tree id is noted."""
        left = tree.working_tree(self.work, self.project, unlimited=True).tree_id
        self.code = messages.VOID
        self.hand_over(reason, next_step, facts=files, tampered="" if left == self.item.tree else left, **more)

    def send_back(self, feedback: Sequence[str], by: Actor = POLICY, *, output: int = 0, **more: Any) -> None:
        """End a try that failed. The item is `stuck` if it has no try left, or if `more` says so."""
        item, details, lines = self.item._replace(**self.pending), _pop_gate_details(more), _truncated(feedback)
        changes = {**NEW_REVIEW, "feedback": lines, "output": output, "reason": lines[0], **more}
        changes["setbacks"] = [*item.setbacks, lines[0]][-20:]
        after = item._replace(**changes)
        changes["stuck"] = after.stuck or after.tries >= self.rules.items.tries + after.granted
        if not changes["stuck"]:
            changes["state"] = IN_PROGRESS
        answer = "not accepted" if changes["stuck"] else "sent back"
        self.decide(f"try {after.tries}", answer, by, changes, reason="\n".join(lines), **details)
        self.say(f"{answer}: {lines[0]}")


def _did_not_run(result: Result) -> bool:
    """Return whether a result is `unchecked` for a cause that no try of the builder's would remove."""
    if result.outcome != verdict.UNCHECKED:
        return False
    return not result.tree_id or result.cause in (verdict.NOT_STARTED, verdict.OUTAGE)


def _pop_gate_details(more: dict[str, Any]) -> dict[str, Any]:
    return {key: more.pop(key) for key in ("gate", "id") if key in more}


def _truncated(lines: Sequence[str]) -> list[str]:
    return [line[:_MAX_LINE] for line in messages.truncate([line for line in lines if line], _MAX_LINES)]

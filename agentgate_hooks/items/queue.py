"""Take items one at a time. A lock that dies with its holder keeps two runs off one item."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import NamedTuple

from agentgate_hooks import messages, policy, record, state
from agentgate_hooks.gates import base_policy
from agentgate_hooks.git.base import Base, find_base
from agentgate_hooks.items import decisions, dependencies, loop, moving
from agentgate_hooks.items.board import Board, ChangedMeanwhile
from agentgate_hooks.items.job import Job, Settings
from agentgate_hooks.items.model import DONE, NEEDS_PERSON, TODO, Item
from agentgate_hooks.messages import FAIL, PASS, Problem
from agentgate_hooks.policy import Policy

MAX_UNFINISHED = 3


class Outcome(NamedTuple):
    item: Item
    code: int


class Paused(Problem):
    def __init__(self, unfinished: Sequence[Item]) -> None:
        facts = [f"item {item.number}: {item.reason.partition(chr(10))[0]}" for item in unfinished]
        step = (
            f"See to one of them ({messages.command('item', 'move', 'N', 'todo')}), "
            f"or finish another by its number ({messages.command('run', 'N')})."
        )
        super().__init__(f"The queue is paused: {MAX_UNFINISHED} items in a row went to a person.", facts, step, FAIL)


def unfinished_streak(items: Sequence[Item]) -> list[Item]:
    """Return the items that pause the queue, if any. It stays so for later runs, which a timer may start."""
    last = sorted((item for item in items if item.ended), key=lambda item: item.ended)[-MAX_UNFINISHED:]
    return last if [item.state for item in last] == [NEEDS_PERSON] * MAX_UNFINISHED else []


def run_all(board: Board, settings: Settings) -> Iterator[Outcome]:
    """Run the items that are under way, then the rest by number. An item added meanwhile is left for the next run."""
    waiting = sorted((item for item in board.all() if item.is_active), key=lambda item: item.state == TODO)
    for number in (item.number for item in waiting):
        with ExitStack() as held:
            if not _claim(board, number, held):
                settings.say(f"item {number}: another run has it")
            elif (item := board.get(number)).is_active:
                _require_unpaused(board, item)
                job = _job(board, item, settings)
                if waiting_for := dependencies.blocker(board, item, job.base):
                    settings.say(waiting_for.headline)
                else:
                    yield _run(job)


def _require_unpaused(board: Board, item: Item) -> None:
    if streak := unfinished_streak(board.all()):
        paused, asked = Paused(streak), "go on with the queue"
        decisions.append(
            board.project, item, "queue", asked, "paused", decisions.POLICY, reason="\n".join(paused.facts)
        )
        raise paused


def run_one(board: Board, number: int, from_step: str | None, settings: Settings) -> Outcome:
    with ExitStack() as held:
        if not _claim(board, board.get(number).number, held):
            step = f"See how it stands: {messages.command('item', 'show', str(number))}"
            raise Problem(f"Another run has item {number}.", (), step, FAIL)
        item = board.get(number)
        if from_step:
            item = moving.rewind(board, item, from_step, _rules(board, item, settings)[0].items.tries)
        if not item.is_active:
            return Outcome(item, PASS if item.state == DONE else FAIL)
        job = _job(board, item, settings)
        if waiting_for := dependencies.blocker(board, item, job.base):
            raise waiting_for
        return _run(job)


def _claim(board: Board, number: int, held: ExitStack) -> bool:
    try:
        held.enter_context(state.Lock(board.project.shared("items", f"{number}.lock"), wait=0))
    except TimeoutError:
        return False
    return True


def _rules(board: Board, item: Item, settings: Settings) -> tuple[Policy, Base]:
    """Return the base and its policy. No builder can change those, so none can give itself tries or drop a check."""
    base = find_base(board.repo, settings.base or item.base or None)
    if not base:
        step = "Commit the policy on main, or name the base with --base or `git config agentgate.base`."
        raise Problem("There is no base for an item to start from.", (), step)
    loaded = base_policy.of_base(board.repo, base, board.project.shared("base-policy.cache"))
    if not (loaded and loaded.policy.items.build):
        step = f"Put `items: {{build: COMMAND}}` in {policy.PATH} on that branch, or name another with --base."
        raise Problem(f"{base.ref} has no policy with a command that builds items.", (), step)
    with suppress(Problem):  # a fault in this copy is for `check` and `doctor` to report
        if policy.load(board.project).items != loaded.policy.items:
            settings.advise(f"`items` in this working tree differs from {base.ref}'s, which is the one used")
    return loaded.policy, base


def _job(board: Board, item: Item, settings: Settings) -> Job:
    return Job(board, item, *_rules(board, item, settings), settings)


def _run(job: Job) -> Outcome:
    board, item = job.board, job.item
    try:
        loop.work_on(job)
    except ChangedMeanwhile:
        job.item = board.get(item.number)
        job.say("someone else moved it, so this run leaves it")
    except record.Unwritable as problem:
        with suppress(Problem, OSError):
            board.note_unrecorded(item.number)
            problem.facts.append(f"item {item.number} now needs a person")
        raise
    return Outcome(job.item, PASS if job.item.state == DONE else job.code)

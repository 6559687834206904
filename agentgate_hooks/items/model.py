"""An item, and the moves that are allowed between its states."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

TODO, IN_PROGRESS, IN_REVIEW, DONE, NEEDS_PERSON = STATES = "todo", "in-progress", "in-review", "done", "needs-person"
DROPPED = "dropped"
PLAN, BUILD, CHECK, APPROVE, INTEGRATE = STEPS = "plan", "build", "check", "approve", "integrate"
LEAD, SETUP = "lead", "setup"
MOVES = {
    TODO: (IN_PROGRESS, NEEDS_PERSON),
    IN_PROGRESS: (IN_REVIEW, NEEDS_PERSON),
    IN_REVIEW: (IN_PROGRESS, DONE, NEEDS_PERSON),
    DONE: (IN_REVIEW,),
    NEEDS_PERSON: (TODO, IN_REVIEW),
    DROPPED: (TODO,),
}
"""Besides these, a signed force leads from any state to done, and an item that is not done can be dropped."""
OPTIONAL_FIELDS = frozenset({"after", "told_weakened"})


class Actor(NamedTuple):
    name: str
    role: str
    """`person`, `agent`, `checker`, `policy`, `unattended` or `nobody`."""


class Item(NamedTuple):
    """One piece of work. Do not rename a field: the names are stored in the board and in the record."""

    number: int
    uid: str
    """Distinguishes it from an item of the same number in another clone."""
    text: str
    revision: int = 0
    state: str = TODO
    reason: str = ""
    """Why it is in this state, or what it waits for."""
    next_step: str = ""
    ended: int = 0
    """When a run last left it done or needing a person, in nanoseconds."""

    base: str = ""
    worktree: str = ""
    criteria: Sequence[str] | None = None
    """None until it is planned."""
    plan_gates: Sequence[str] = ()
    """The gates whose approval of the plan is still to come."""
    unbuilt: str = ""
    """The tree id before the first try. Work that still equals it has changed nothing."""

    tries: int = 0
    """How many tries have ended."""
    granted: int = 0
    """Tries beyond the policy's, from a person or the lead."""
    feedback: Sequence[str] = ()
    """What went wrong last."""
    output: int = 0
    """The recorded step whose output goes with the feedback."""
    setbacks: Sequence[str] = ()
    """One line for each try that failed."""
    stuck: bool = False
    """Another try alone would not help: the lead or a person decides."""
    led: bool = False
    """The lead has been asked."""

    tree: str = ""
    """The tree id under review."""
    passed: Mapping[str, Sequence[str]] = {}
    """The checks that a run has seen pass on that tree, each with the criteria that it found met."""
    failed: Sequence[str] = ()
    """`CHECK TREE` for each written verdict of fail."""
    tampered: str = ""
    """The tree id after a checker changed files. It is cleared once the builder has worked on it again."""
    restarts: int = 0
    """How often the tree has changed during this review."""
    asking: str = ""
    """The id that a person has been asked about."""
    heard: Sequence[str] = ()
    """The rejections that the run has already acted on."""
    approved: Mapping[str, str] = {}
    """For each approved gate, the line that says who approved and when."""

    spent: float = 0.0
    """US dollars."""
    uncounted: int = 0
    """How many steps reported no cost."""
    budget_start: float = 0.0
    """What had been spent when a person last gave it a fresh start."""
    budget_step: int = 0
    """The highest percentage of the budget that has been dealt with."""

    steps: int = 0
    running: Mapping[str, Any] | None = None
    """The step that has begun, and whose end has not been acted on."""
    proof: Mapping[str, Any] | None = None
    """Why it is done: see `completion`."""
    after: Sequence[int] = ()
    """The items that it waits for."""
    told_weakened: bool = False
    """The builder has been sent back once for weakening the tests."""

    def to_stored(self) -> dict[str, Any]:
        """Return the fields to store. An optional one is left out while it is empty, so older digests still match."""
        return {name: value for name, value in self._asdict().items() if value or name not in OPTIONAL_FIELDS}

    @property
    def branch(self) -> str:
        return f"agentgate/{self.number}"

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.branch}"

    @property
    def name(self) -> str:
        return f"{self.number}-{self.uid[:8]}"

    @property
    def title(self) -> str:
        line = self.text.splitlines()[0]
        return line if len(line) <= 60 else f"{line[:57]}..."

    @property
    def waits_for(self) -> str:
        return f"after item {', '.join(map(str, self.after))}" if self.after else ""

    @property
    def is_active(self) -> bool:
        return self.state not in (DONE, NEEDS_PERSON, DROPPED)


def may_move(old: str, new: str, *, forced: bool = False) -> bool:
    return new in MOVES[old] or (forced and new == DONE) or (new == DROPPED and old != DONE)


NEW_REVIEW: Mapping[str, Any] = {"tree": "", "passed": {}, "restarts": 0, "asking": "", "stuck": False}
"""The changes that make a review start again, with every check and every question."""

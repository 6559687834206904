"""Items that wait for others. One starts only when the work that it waits for is on its base."""

from __future__ import annotations

from collections.abc import Sequence

from agentgate_hooks import messages
from agentgate_hooks.git import commits, history
from agentgate_hooks.git.base import Base
from agentgate_hooks.items.board import Board
from agentgate_hooks.items.model import DONE, TODO, Item
from agentgate_hooks.messages import FAIL, Problem
from agentgate_hooks.worktree import tree


def checked(board: Board, after: Sequence[int], number: int | None = None) -> list[int]:
    """Return these items' numbers, sorted. Raises if one is missing, or itself waits for the item `number`."""
    pending, seen = list(after), set(after)
    while pending:
        other = board.get(pending.pop())
        if other.number == number:
            raise Problem(f"Item {number} would wait for itself.", (), "Name items that do not wait for it.")
        pending += set(other.after) - seen
        seen.update(other.after)
    return sorted(set(after))


def blocker(board: Board, item: Item, base: Base) -> Problem | None:
    """Return why an item cannot start yet, or None if it can."""
    if item.state != TODO:
        return None
    start_anyway = f"To start it anyway: {messages.command('item', 'edit', str(item.number), '--no-after')}"
    for other in map(board.get, item.after):
        waits = f"Item {item.number} waits for item {other.number}"
        if other.state != DONE:
            return Problem(f"{waits}, which is {other.state}.", (), start_anyway, FAIL)
        if not _is_merged(board, (other.proof or {}).get("commit"), base):
            step = f"Merge {other.branch} into it.\n{start_anyway}"
            return Problem(f"{waits}, which is done but not yet in {base.ref}.", (), step, FAIL)
    return None


def _is_merged(board: Board, commit: str | None, base: Base) -> bool:
    """Return whether the base has a commit's work. After a squash or a rebase, merging it again changes nothing."""
    if not commit or not board.repo.commit(commit):  # it was forced before any work was done, or its branch was deleted
        return True
    if history.is_ancestor(board.repo, commit, base.commit):
        return True
    merged, _ = commits.merge(tree.private(board.repo, board.project), base.commit, commit)
    return merged == board.repo.resolve(f"{base.commit}^{{tree}}")

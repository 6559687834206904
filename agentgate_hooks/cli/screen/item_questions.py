"""The two questions that an item can put: whether to spend more on it, and whether to force it."""

from __future__ import annotations

import os
from functools import partial

from agentgate_hooks import inbox, messages, record
from agentgate_hooks.approvals.statement import APPROVE, STOP
from agentgate_hooks.cli import output
from agentgate_hooks.cli.screen import dialogue, diff
from agentgate_hooks.cli.screen.contents import LineBudget
from agentgate_hooks.cli.screen.dialogue import Options, Question
from agentgate_hooks.cli.screen.page import Choice, Page
from agentgate_hooks.cli.screen.style import Formatter
from agentgate_hooks.git import history, trees, worktrees
from agentgate_hooks.git import repo as git
from agentgate_hooks.inbox import Inbox, Request
from agentgate_hooks.items import moving
from agentgate_hooks.items.board import Board
from agentgate_hooks.items.forcing import Force
from agentgate_hooks.state import State
from agentgate_hooks.worktree import tree


def of_budget(project: State, request: Request, _options: Options) -> Question:
    return partial(_ask_budget, project, request)


def _ask_budget(project: State, request: Request, position: str) -> int:
    """Ask whether to spend more. The answer opens no gate, so it is not signed."""
    details, person = request.details, moving.caller().name
    fields = [
        ("Item", details["text"], ""),
        ("Budget", details["standing"], "warning"),
        *([("Last try", details["last"], "")] if details["last"] else []),
        ("Action", "Start another try. One that has begun is not cut off; none starts once all is spent.", ""),
        ("Where", project.root, ""),
    ]
    page = Page(f"{request.subject}: spend more on it?", request.digest, fields, [], {"s": Choice(STOP, "stop")})
    if not (reply := dialogue.ask(page, position, Formatter.of_terminal())):
        output.say(f"{request.subject} is left unanswered.")
        return messages.FAIL
    settled = Inbox(project).answer(request.id, reply.answer, person, reply.note)
    if settled.status in (inbox.TIMED_OUT, inbox.WITHDRAWN):
        asked = f"spend more on {request.subject}"
        record.append(project, "request", asked=asked, answer=reply.answer, by=person, late=True, required=False)
        output.say(f"This answer is late: {request.subject} no longer waits for it.")
    else:
        output.say(f"{request.subject} {'goes on' if settled.status == APPROVE else 'is stopped'}.")
    return messages.PASS if settled.status == APPROVE else messages.FAIL


def confirm_force(board: Board, force: Force) -> bool:
    item, budget = force.item, LineBudget(Formatter.of_terminal(), full=False)
    fields = [
        ("Action", "Mark it as done without its gates or an integration. This opens no gate for a merge.", "warning"),
        ("Item", item.text, ""),
        ("State", ": ".join(filter(None, [item.state, item.reason.replace("\n", "; ")])), ""),
        ("Work", f"{item.branch} at {force.commit}" if force.commit else "none was committed", ""),
        *(
            [("Left out", f"uncommitted files in {item.worktree}", "warning")]
            if _has_uncommitted(item.worktree)
            else []
        ),
        ("Reason", force.reason, ""),
        ("Id", force.id, ""),
    ]
    starts = history.merge_bases(board.repo, force.base, [force.commit]) if force.commit and force.base else []
    files = trees.differences(board.repo, starts[0], force.commit) if starts and force.commit else []
    body = diff.lines(tree.private(board.repo, board.project), files, budget) if files else []
    title = f"item {item.number}: {force.person.signer.name}, do you force it to done?"
    return bool(dialogue.ask(Page(title, force.id, fields, body, {}, cut=budget.cut), "", budget.formatter))


def _has_uncommitted(worktree: str) -> bool:
    if not (worktree and os.path.exists(os.path.join(worktree, ".git"))):
        return False
    changed, _ = worktrees.uncommitted(git.require(worktree))
    return bool(changed)

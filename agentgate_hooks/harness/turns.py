"""The start of a turn: note how the project stands at the person's prompt."""

from __future__ import annotations

import time

from agentgate_hooks import messages, prompts, sessions
from agentgate_hooks.harness.events import Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.harness.context import Hook


def at_prompt(hook: Hook) -> Reply:
    last = sessions.turn(hook.project, hook.session)
    text = hook.event.text("prompt").rpartition("</hook_context>")[2].strip()
    if not _is_from_the_person(text, last):
        return Reply()
    if any(check.verdict != "exit-code" for check in hook.rules.checks.values()):  # only a reviewer reads them
        from agentgate_hooks.record import redaction

        prompts.keep(hook.project, hook.session, redaction.redact(text, {}))
    if any(gate.checks for gate in hook.rules.gates.values()):
        sessions.save(hook.project, _begin(hook))
    return Reply()


def _is_from_the_person(text: str, last: sessions.Turn | None) -> bool:
    """Harnesses also deliver as prompts the end of a background task, and our own reason for sending back."""
    is_echo = last and last.last_message and not last.ended and last.last_message in text
    return not (is_echo or text.startswith("<task-notification>"))


def _begin(hook: Hook) -> sessions.Turn:
    from agentgate_hooks.git.repo import Repo, find
    from agentgate_hooks.worktree import tree

    sessions.prune(hook.project)
    turn = sessions.Turn(hook.session, began=time.time(), prompted=True)
    try:
        if isinstance(repo := find(hook.project.root, hook.clock.extend()), Repo):
            turn.head = repo.commit("HEAD")
            turn.tree = tree.working_tree(repo, hook.project).tree_id
    except messages.Problem:
        pass  # the end of the turn meets the same problem, and reports it
    return turn

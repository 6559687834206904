"""Judge an agent's tool call before it runs. Every hook call loads this file, so it imports the rest late."""

from __future__ import annotations

import os

from agentgate_hooks import messages
from agentgate_hooks.guard.model import Decision, IndexOp, Pending, PendingCommit, PendingPush, ToolCall
from agentgate_hooks.shell import MAX_TEXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.policy import Policy

__all__ = ["Decision", "IndexOp", "Pending", "PendingCommit", "PendingPush", "ToolCall", "judge"]


def judge(call: ToolCall, policy: Policy, deadline: float) -> Decision:
    """Return the answer to one call, by `deadline` on time.monotonic's clock. It never raises."""
    try:
        if call.command is None:
            return _judge_tool(call, policy)
        return _judge_line(call, call.command, policy, deadline)
    except Exception as error:
        if os.environ.get("AGENTGATE_DEBUG") and not isinstance(error, messages.Problem):
            raise
        from agentgate_hooks.guard import fallback

        return fallback.judge_unread(call, policy, messages.as_problem(error))


def _judge_tool(call: ToolCall, policy: Policy) -> Decision:
    if call.writes:
        from agentgate_hooks.guard.protected_paths import ProtectedPaths

        if refusal := ProtectedPaths(call.cwd).refuse_writing(call.paths):
            return Decision(refusal)
    if not policy.permissions:
        return Decision()
    from agentgate_hooks.guard import permissions

    return permissions.judge(policy.permissions, call, [])


def _judge_line(call: ToolCall, text: str, policy: Policy, deadline: float) -> Decision:
    """Use the cheapest reading that is enough: the prefilter, then the fast split, then the parser."""
    if len(text) > MAX_TEXT:
        return Decision(_too_long())
    if call.exact is None and not _may_break_a_rule(call, text, policy):
        if not policy.permissions:
            return Decision()
        from agentgate_hooks.guard import permissions
        from agentgate_hooks.shell import fast_split

        if (commands := fast_split.plain_commands(text, call.cwd)) is not None:
            return permissions.judge(policy.permissions, call, commands)
    from agentgate_hooks.guard import evaluate

    return evaluate.judge(call, text, policy, deadline)


def _may_break_a_rule(call: ToolCall, text: str, policy: Policy) -> bool:
    """Return whether any rule but a permission rule could apply to a line."""
    from agentgate_hooks.guard.prefilter import may_remove_vital, needs_reading

    if not (needs_reading(text, call.cwd, policy.guard.shared_tree) or may_remove_vital(text, call.cwd, call.project)):
        return False
    from agentgate_hooks.shell.read_only import only_reads

    return not only_reads(text)


def _too_long() -> messages.Problem:
    """Return the refusal of a command line that is too long to judge."""
    headline = f"The command is longer than {MAX_TEXT // 2**20} MB, which is more than the guard reads."
    return messages.Problem(headline, (), "Put long text in a file, and name the file in the command.", messages.FAIL)

"""Judge an agent's tool call before it runs. Every hook call loads this file, so the rest is loaded on need."""

from __future__ import annotations

import os

from agentgate_hooks import messages
from agentgate_hooks.guard.model import Decision, Gated, IndexOp, ToolCall
from agentgate_hooks.guard.prefilter import could_lose_work, needs_reading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.policy import Policy

__all__ = ["Decision", "Gated", "IndexOp", "ToolCall", "could_lose_work", "judge"]


def judge(call: ToolCall, policy: Policy, deadline: float) -> Decision:
    """The answer to one call, by `deadline` on time.monotonic's clock. It never raises."""
    decision = Decision()
    try:
        if call.command is not None:
            _judge_line(call, call.command, policy, deadline, decision)
        else:
            _judge_tool(call, policy, decision)
    except Exception as error:
        if os.environ.get("AGENTGATE_DEBUG") and not isinstance(error, messages.Problem):
            raise
        from agentgate_hooks.guard import fallback

        fallback.decide(call, policy, messages.as_problem(error), decision)
    if decision.refusal:
        decision.ask, decision.gates, decision.advice = None, [], []
    return decision


def _judge_tool(call: ToolCall, policy: Policy, decision: Decision) -> None:
    if call.writes:
        from agentgate_hooks.guard.protected_paths import ProtectedPaths

        decision.refusal = ProtectedPaths(call.cwd).refuse_writing(call.paths)
    if policy.permissions and not decision.refusal:
        from agentgate_hooks.guard import permissions

        permissions.apply(policy.permissions, call, [], decision)


def _judge_line(call: ToolCall, text: str, policy: Policy, deadline: float, decision: Decision) -> None:
    matters = needs_reading(text, call.cwd, policy.guard.shared_tree)
    if not matters and not policy.permissions:
        return
    from agentgate_hooks.guard.shell import fast_split

    commands = fast_split.commands(text, call.cwd)
    if commands is None or (matters and not fast_split.only_reads(commands)):
        from agentgate_hooks.guard import evaluate

        evaluate.judge(call, text, policy, deadline, decision)
    elif policy.permissions:
        from agentgate_hooks.guard import permissions

        permissions.apply(policy.permissions, call, commands, decision)

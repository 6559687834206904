"""Judge an agent's tool call before it runs. Every hook call loads this file, so the rest is loaded on need."""

from __future__ import annotations

from agentgate_hooks.guard.model import Decision, Gated, Staging, ToolCall
from agentgate_hooks.guard.triage import could_lose_work
from agentgate_hooks.messages import FAIL, Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.policy import Policy

__all__ = ["Decision", "Gated", "Staging", "ToolCall", "could_lose_work", "judge"]


def judge(call: ToolCall, policy: Policy, deadline: float) -> Decision:
    """The answer to one call, by `deadline` on time.monotonic's clock. It never raises."""
    if call.command and could_lose_work(call.command):
        return Decision(Problem("This command could lose work.", (), "Commit first.", FAIL))
    return Decision()

"""What follows the guard's decision on a call, for hooks and the shield: gates, a yes, a checkpoint, the record."""

from __future__ import annotations

from agentgate_hooks import fast_stdlib, messages, record
from agentgate_hooks.harness.checkpoints import Checkpoint
from agentgate_hooks.harness.events import Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from agentgate_hooks.guard import Decision, ToolCall
    from agentgate_hooks.harness.context import Context


def enforce(
    context: Context, call: ToolCall, arguments: dict[str, Any], decision: Decision, started: Checkpoint | None = None
) -> Reply:
    """Return the final answer to a call, and record it. `arguments` are the tool's, as the agent gave them."""
    context.clock.must_decide = bool(decision.refusal or decision.pending or decision.ask)
    refusal = decision.refusal
    checkpoint = None if refusal else started or Checkpoint(context, call)
    if decision.pending and not refusal:
        from agentgate_hooks.harness import gates

        refusal = gates.refusal(decision.pending, context.clock.extend(), context.runs_git_hooks)
    if decision.ask and not refusal:
        from agentgate_hooks.harness import permission_requests

        refusal = permission_requests.refusal(context, call, arguments, decision.ask)
    if checkpoint and not refusal:
        refusal = checkpoint.refusal()
    advice = [*context.policy_advice, *decision.advice, *_record(context, call, arguments, refusal)]
    if refusal:  # a refusal is all that a harness passes on
        return Reply(messages.Problem(refusal.headline, [*refusal.facts, *advice], refusal.next_step, refusal.code))
    return Reply(advice=advice) + checkpoint.take(begins=True) if checkpoint else Reply(advice=advice)


def _record(context: Context, call: ToolCall, arguments: dict[str, Any], refusal: messages.Problem | None) -> list[str]:
    if context.is_repeat or (context.is_guest and not refusal):
        return []
    details: dict[str, object] = {"digest": fast_stdlib.sha256(fast_stdlib.dumps(arguments, sort_keys=True).encode())}
    if context.rules.record.arguments:
        details["arguments"] = arguments
    if refusal:
        details["reason"] = refusal.headline
    return context.record("tool", call.tool, "refused" if refusal else "allowed", record.THE_POLICY, **details)

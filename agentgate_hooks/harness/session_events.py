"""The events around tool calls: the start of a session, prompts, tool results and the end of a turn."""

from __future__ import annotations

import os

from agentgate_hooks import prompts
from agentgate_hooks.harness import approvals, events, subagent_events, tools, turns
from agentgate_hooks.harness.adapter import BY_ENCLOSING_CALL
from agentgate_hooks.harness.events import Reply
from agentgate_hooks.store import upkeep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.harness.context import Hook


def handle(hook: Hook) -> Reply:
    event = hook.event
    upkeep.run_if_due(hook.project)
    prompts.forget_old()
    if event.kind == events.SUBAGENT_START:
        return subagent_events.start(hook, event.agent_type)
    if event.kind == events.SUBAGENT_STOP:
        return subagent_events.stop(hook, event.agent_type)
    if event.kind == events.AFTER_TOOL:
        subagent_events.after_call(hook)
    if event.agent_id:  # a subagent's own prompts, results and stops
        return Reply()
    if event.kind == events.AFTER_TOOL:
        return _after_tool(hook)
    if event.kind == events.STOP:
        return _end_turn(hook)
    reply = subagent_events.report_discarded(hook) + Reply(context=approvals.standing(hook))
    if event.kind == events.PROMPT and not os.environ.get("AGENTGATE_CHECK"):  # a reviewer's prompt is our own
        reply += turns.at_prompt(hook)
    if hook.adapter.subagent_calls == BY_ENCLOSING_CALL:  # any that has not stopped by now was cancelled
        subagent_events.forget_finished(hook)
    return reply


def _after_tool(hook: Hook) -> Reply:
    call = hook.event.call
    if hook.adapter.subagent_calls == BY_ENCLOSING_CALL and call and call.tool == tools.AGENT:
        return subagent_events.stop(hook, call.subject or "") + subagent_events.report_discarded(hook)
    return subagent_events.report_discarded(hook)


def _end_turn(hook: Hook) -> Reply:
    """Only advise: a reply that made the agent go on could loop for ever."""
    subagent_events.forget_finished(hook)
    if not hook.rules.gates:
        return Reply()
    from agentgate_hooks.harness import gates

    return Reply(advice=gates.closed_gates_advice(hook.project, hook.clock.extend()))

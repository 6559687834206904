"""The events around tool calls: the start of a session, prompts, tool results and the end of a turn."""

from __future__ import annotations

from agentgate_hooks import sessions
from agentgate_hooks.harness import events, subagent_events, tools, turns
from agentgate_hooks.harness.adapter import BY_ENCLOSING_CALL
from agentgate_hooks.harness.events import Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.harness.context import Hook


def handle(hook: Hook) -> Reply:
    event = hook.event
    if event.kind == events.AFTER_TOOL and event.call:
        return turns.after_call(hook, event.call) + _after_tool(hook)
    from agentgate_hooks.harness import approvals
    from agentgate_hooks.store import upkeep

    upkeep.run_if_due(hook.project)
    if event.kind == events.SUBAGENT_START:
        return subagent_events.start(hook, event.agent_type)
    if event.kind == events.SUBAGENT_STOP:
        return subagent_events.stop(hook, event.agent_type)
    if event.agent_id:  # a subagent's own prompts and stops
        return Reply()
    if event.kind == events.STOP:
        return _end_turn(hook)
    reply = subagent_events.report_discarded(hook) + Reply(context=approvals.standing(hook))
    reply += turns.at_prompt(hook) if event.kind == events.PROMPT else turns.at_session_start(hook)
    if hook.adapter.subagent_calls == BY_ENCLOSING_CALL:  # any that has not stopped by now was cancelled
        subagent_events.forget_finished(hook)
    return reply


def _after_tool(hook: Hook) -> Reply:
    call = hook.event.call
    subagent_events.after_call(hook)
    if hook.event.agent_id:  # a subagent's own result
        return Reply()
    if hook.adapter.subagent_calls == BY_ENCLOSING_CALL and call and call.tool == tools.AGENT:
        return subagent_events.stop(hook, call.subject or "") + subagent_events.report_discarded(hook)
    return subagent_events.report_discarded(hook)


def _end_turn(hook: Hook) -> Reply:
    """Answer the end of a turn. If the session cannot have changed a file, no git is started."""
    subagent_events.forget_finished(hook)
    if not turns.is_tracked(hook):
        return Reply()
    known = sessions.turn(hook.project, hook.session)
    turn = known or sessions.Turn(hook.session, settings=vars(hook.rules.done))
    reply, has_worked = Reply(), bool(sessions.calls(hook.project, turn.began, hook.session))
    if not (known or has_worked):  # nothing is known of this session, so nothing is held against it
        from agentgate_hooks.harness import gates

        return Reply(advice=gates.closed_gates_advice(hook.project, hook.clock.extend()))
    if hook.adapter.waits_for_subagent(hook.event):
        return Reply(notice="Not done: a subagent is still at work" if has_worked else "")
    if has_worked:
        from agentgate_hooks.harness import turn_end

        reply = turn_end.answer(hook, turn)
    turn.ended = not reply.send_back
    sessions.save(hook.project, turn)
    if has_worked and turn.ended and not turn.prompted:
        turns.begin(hook, turn, prompted=False)
    return reply

"""Send each event to its rules. An ordinary tool call starts no process, so the other rules are loaded on need."""

from __future__ import annotations

from agentgate_hooks import guard, messages, outbox, record, state
from agentgate_hooks.harness import events, tool_calls, tools, turns
from agentgate_hooks.harness.checkpoints import Checkpoint
from agentgate_hooks.harness.context import Clock, Hook
from agentgate_hooks.harness.events import Event, Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.harness.adapter import Adapter


def handle(event: Event, adapter: Adapter, clock: Clock) -> Reply:
    hook = Hook(event, adapter, clock)
    # A repeated call is judged again, so that a mistake about repeats can never let one through.
    if hook.is_repeat and event.kind != events.BEFORE_TOOL:
        return Reply()
    adapter.mark_shell(event)
    _collect_outbox(hook.project)
    if event.kind == events.BEFORE_TOOL and event.call:
        reply = _before_tool(hook, event.call)
        return reply if reply.refusal else reply + turns.before_call(hook, event.call)
    reply = Reply(advice=hook.policy_advice) + _checkpoint(hook)
    if event.kind != events.OTHER:
        from agentgate_hooks.harness import session_events

        reply += session_events.handle(hook)
    return reply


def _checkpoint(hook: Hook) -> Reply:
    """Mark where a call or a turn begins or ends, so that a person's own edits are not taken for a call's."""
    event = hook.event
    if event.kind == events.AFTER_TOOL and event.call:
        return Checkpoint(hook, event.call).take()
    if event.kind in (events.SESSION_START, events.PROMPT, events.STOP) and not event.agent_id:
        return Checkpoint(hook, None).take()
    return Reply()


def _collect_outbox(project: state.State) -> None:
    """Take over what sandboxed commands left in the temporary folder, which a reboot would clear."""
    try:
        record.collect(project, wait=2)
        if any(outbox.peek(project, outbox.requests_topic(project))) and not project.is_sandboxed():
            from agentgate_hooks.inbox import Inbox

            Inbox(project).collect()
        if any(outbox.folders(project, outbox.STORE_TOPIC)):
            from agentgate_hooks.store import upkeep

            upkeep.gather(project, quick=True)
    except (OSError, messages.Problem):
        return  # they stay there for the next event


def _before_tool(hook: Hook, call: guard.ToolCall) -> Reply:
    if call.command is None or not hook.adapter.keeps_shell_folder(hook.event):
        return _answer_call(hook, call)
    from agentgate_hooks.harness import shell_folder

    call.cwd = shell_folder.starting_folder(hook, call)
    reply = _answer_call(hook, call)
    if not reply.refusal:
        shell_folder.remember(hook, call)
    return reply


def _answer_call(hook: Hook, call: guard.ToolCall) -> Reply:
    arguments = hook.event.arguments
    if call.tool != tools.AGENT and not state.names(hook.project.shared("subagents")):
        return tool_calls.enforce(hook, call, arguments, _judge(hook, call))
    from agentgate_hooks.harness import subagent_events, subagents

    caller = subagents.caller(hook)
    if caller and not call.profile:
        call.profile, hook.agent = caller.name, f"{hook.agent} {caller.name}"
    decision = _judge(hook, call)
    if caller and not decision.refusal and (refusal := subagents.checker_refusal(caller, call, decision)):
        decision = guard.Decision(refusal)
    reply = tool_calls.enforce(hook, call, arguments, decision)
    if reply.refusal:
        return reply
    subagent_events.before_call(hook, call)
    return reply + subagent_events.launch(hook, call) if call.tool == tools.AGENT else reply


def _judge(hook: Hook, call: guard.ToolCall) -> guard.Decision:
    call.project = hook.project.root
    call.profile = hook.profile(call.profile or "") or call.profile
    decision = guard.judge(call, hook.rules, hook.clock.guard_deadline)
    if not decision.refusal and (refusal := _equivalent_refusal(hook)):
        return guard.Decision(refusal)
    return decision


def _equivalent_refusal(hook: Hook) -> messages.Problem | None:
    """Judge a destructive tool of the harness's own as the shell command that does the same."""
    try:
        equivalent = hook.adapter.equivalent_command(hook.event)
    except messages.Problem as problem:
        return problem
    if equivalent is None:
        return None
    import copy

    rules = copy.copy(hook.rules)
    rules.permissions = None  # rules for the shell do not cover a command that nobody runs
    return guard.judge(equivalent, rules, hook.clock.guard_deadline).refusal

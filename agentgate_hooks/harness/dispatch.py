"""Send each event to its rules. An ordinary tool call starts no process, so the other rules are loaded on need."""

from __future__ import annotations

from agentgate_hooks import guard, messages, state
from agentgate_hooks.harness import checkpoints, events, tools
from agentgate_hooks.harness.checkpoints import Checkpoint
from agentgate_hooks.harness.context import Clock, Hook
from agentgate_hooks.harness.events import Event, Reply
from agentgate_hooks.hook_specs import PROBE_SESSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.harness.adapter import Adapter


def handle(event: Event, adapter: Adapter, clock: Clock) -> Reply:
    hook = Hook(event, adapter, clock)
    checkpoint = checkpoints.start_early(hook)  # first, so that git works during all other imports and rules
    try:
        return _handle(hook, checkpoint)
    finally:
        if checkpoint:
            checkpoint.cancel()


def _handle(hook: Hook, checkpoint: Checkpoint | None) -> Reply:
    from agentgate_hooks.harness import deliveries, turns

    event = hook.event
    hook.is_repeat = event.session != PROBE_SESSION and deliveries.is_repeat(event, hook.adapter.name)
    # A repeated call is judged again, so that a mistake about repeats can never let one through.
    if hook.is_repeat and event.kind != events.BEFORE_TOOL:
        return Reply()
    hook.adapter.mark_shell(event)
    _collect_outbox(hook.project)
    if event.kind == events.BEFORE_TOOL and event.call:
        reply = _before_tool(hook, event.call, checkpoint)
        return reply if reply.refusal else reply + turns.before_call(hook, event.call)
    reply = Reply(advice=hook.policy_advice)
    if event.kind == events.OTHER:
        return reply
    from agentgate_hooks.harness import session_events

    if checkpoint:
        reply += checkpoint.take()
    return reply + session_events.handle(hook)


def _collect_outbox(project: state.State) -> None:
    """Take over what sandboxed commands left in the temporary folder, which a reboot would clear."""
    from agentgate_hooks import outbox, record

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


def _before_tool(hook: Hook, call: guard.ToolCall, checkpoint: Checkpoint | None) -> Reply:
    if call.command is None or not hook.adapter.keeps_shell_folder(hook.event):
        return _answer_call(hook, call, checkpoint)
    from agentgate_hooks.harness import shell_folder

    call.cwd = shell_folder.starting_folder(hook, call)
    reply = _answer_call(hook, call, checkpoint)
    if not reply.refusal:
        shell_folder.remember(hook, call)
    return reply


def _answer_call(hook: Hook, call: guard.ToolCall, checkpoint: Checkpoint | None) -> Reply:
    from agentgate_hooks.harness import tool_calls

    arguments = hook.event.arguments
    if call.tool != tools.AGENT and not state.names(hook.project.shared("subagents")):
        return tool_calls.enforce(hook, call, arguments, _judge(hook, call), checkpoint)
    from agentgate_hooks.harness import subagent_events, subagents

    caller = subagents.caller(hook)
    if caller and not call.profile:
        call.profile, hook.agent = caller.name, f"{hook.agent} {caller.name}"
    decision = _judge(hook, call)
    if caller and not decision.refusal and (refusal := subagents.checker_refusal(caller, call, decision)):
        decision = guard.Decision(refusal)
    reply = tool_calls.enforce(hook, call, arguments, decision, checkpoint)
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

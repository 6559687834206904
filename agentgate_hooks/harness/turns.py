"""The events around tool calls: sessions, prompts, subagents starting and stopping, and the end of a turn."""

from __future__ import annotations

import os

from agentgate_hooks import messages, state
from agentgate_hooks.approvals import approval_notice
from agentgate_hooks.harness import events, subagents, tools
from agentgate_hooks.policy import Check

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.guard import ToolCall
    from agentgate_hooks.harness.handling import Hook

_FINISHED = ("", "completed", "GOAL")
_UNJUDGED = (
    "agentgate: the check is unchecked, whatever the checker said: its verdict could not be recorded. "
    "`agentgate doctor` may say why."
)


def handle(hook: Hook) -> None:
    event = hook.event
    if event.kind == events.SUBAGENT_START:
        _start(hook, event.agent_type)
    elif event.kind == events.SUBAGENT_STOP:
        _stop(hook, event.agent_type, event.message, event.text("status"))
    elif event.agent_id:
        return  # a subagent's own prompts, results and stops
    elif event.kind == events.AFTER_TOOL:
        if event.dialect.name == "gemini" and event.call and event.call.tool == tools.AGENT:
            _stop(hook, event.call.subject or "", *_gemini_result(event.response))
        _tell_parent(hook)
    elif event.kind == events.STOP:
        _end_turn(hook)
    else:
        _tell_parent(hook)
        hook.reply.context += _approved(hook)
        if event.dialect.name == "gemini":  # its subagents end within a turn, so any left were cancelled
            _forget(hook, running_too=True)


def launch(hook: Hook, call: ToolCall) -> None:
    """The parent is about to start a subagent."""
    event = hook.event
    if event.dialect.name == "gemini":
        _start(hook, call.subject or "")
    elif (foreground := event.dialect.foreground) and _checks(hook, call.subject or ""):
        key, value = foreground
        if event.arguments.get(key) != value:
            hook.reply.arguments = {**event.arguments, key: value}


def _checks(hook: Hook, name: str) -> list[Check]:
    return [check for check in hook.rules.checks.values() if name and (check.subagent or "").lower() == name.lower()]


def _is_followed(hook: Hook, name: str) -> bool:
    """Whether its start and stop matter: it is a checker, or only they show whose rules apply."""
    return bool(_checks(hook, name) or (hook.profile(name) and not hook.event.dialect.names_subagents))


def _start(hook: Hook, name: str) -> None:
    if _is_followed(hook, name):
        from agentgate_hooks.harness import checkers

        hook.reply.context += checkers.start(hook, name, _checks(hook, name))
    if not _checks(hook, name):  # a checker should not be swayed by who has said yes
        hook.reply.context += _approved(hook)


def _stop(hook: Hook, name: str, message: str, ending: str) -> None:
    known = subagents.load(subagents.folder_of(hook))
    if _is_followed(hook, name := name or (known.name if known else "")) or (known and known.tokens):
        from agentgate_hooks.checks import verdict
        from agentgate_hooks.harness import checkers

        answer = message if ending in _FINISHED else verdict.unchecked(f"the checker did not finish ({ending})")
        # A checker that takes its own check out of the policy is still judged.
        checks = {begun: Check(name=begun, subagent=name) for begun in (known.tokens if known else ())}
        checks.update((check.name, check) for check in _checks(hook, name))
        try:
            hook.reply.instead = checkers.discarded(checkers.stop(hook, list(checks.values()), answer))
        except OSError as error:
            hook.reply.advice.append(messages.as_problem(error).headline)
            hook.reply.instead = _UNJUDGED if checks else ""


def _gemini_result(response: object) -> tuple[str, str]:
    """The subagent's last message, and why it ended."""
    content = response.get("llmContent") if isinstance(response, dict) else None
    parts = content if isinstance(content, list) else [content]
    text = "".join(str(part.get("text", "") if isinstance(part, dict) else part or "") for part in parts)
    header, found, message = text.partition("\nResult:\n")
    if found and header.startswith("Subagent "):
        return message, header.partition("Termination Reason:")[2].strip()
    return text, ""


def _tell_parent(hook: Hook) -> None:
    """Of each checker whose verdict was discarded: in place of its answer where that can be done, or else beside it."""
    event = hook.event
    response = event.response if isinstance(event.response, dict) else {}
    answered, name = response.get("agentId"), tools.first_text(response, "agentType")
    if answered and response.get("status") == "completed" and _checks(hook, name):
        folder = hook.project.shared("subagents", state.short_name(str(answered)))
        hook.reply.instead = "" if os.path.exists(os.path.join(folder, "result.json")) else _UNJUDGED
    for subagent in subagents.every(hook):
        is_answer = bool(answered) and subagent.folder.endswith(state.short_name(str(answered)))
        untold = is_answer or not subagent.has("told")
        if subagent.about["session"] == event.session and subagent.has("result.json") and untold:
            from agentgate_hooks.harness import checkers

            if news := checkers.discarded(checkers.results_of(subagent)):
                hook.reply.instead = news if is_answer else hook.reply.instead
                hook.reply.context += [] if hook.reply.instead == news else [news]
            state.write(subagent.file("told"), b"")


def _forget(hook: Hook, *, running_too: bool) -> None:
    for subagent in subagents.every(hook):
        if subagent.about["session"] == hook.event.session and (running_too or subagent.has("told")):
            from agentgate_hooks.harness import checkers

            checkers.forget(hook, subagent)


def _approved(hook: Hook) -> list[str]:
    return [f"agentgate: {line}" for line in approval_notice.lines(hook.project)]


def _end_turn(hook: Hook) -> None:
    """Advice only: an answer that made the agent go on could loop for ever."""
    _forget(hook, running_too=hook.event.dialect.name == "gemini")
    if hook.rules.gates:
        from agentgate_hooks.harness import gating

        hook.reply.advice += gating.still_shut(hook.project, hook.clock.extend())

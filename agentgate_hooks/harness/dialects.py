"""How each harness is answered. None is ever told "allow": that would skip its own permission check."""

from __future__ import annotations

from agentgate_hooks import fast_stdlib, messages
from agentgate_hooks.harness.events import AFTER_TOOL, BEFORE_TOOL, STOP, SUBAGENT_STOP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from agentgate_hooks.harness.events import Event, Reply

    Document = dict[str, Any]


class Dialect:
    name = title = ""
    names_subagents = True
    """Whether a subagent's tool events say whose they are."""
    runs_git_hooks = True
    foreground: tuple[str, object] | None = None
    """The argument that makes the parent wait for its subagent."""

    def speaking(self, payload: Document) -> Dialect:
        return self

    def spell(self, event: Event | None, reply: Reply) -> str:
        """Standard output: one JSON object, or nothing."""
        document = self.refuse(str(reply.refusal)) if reply.refusal else self.tell(event, reply) if event else {}
        return fast_stdlib.dumps(document) if document else ""

    def refuse(self, reason: str) -> Document:
        return _specific("PreToolUse", permissionDecision="deny", permissionDecisionReason=reason)

    def tell(self, event: Event, reply: Reply) -> Document:
        if event.kind in (STOP, SUBAGENT_STOP):  # context here would make the agent go on
            return _given(systemMessage=messages.advice(reply.advice))
        return _specific(event.name, additionalContext="\n".join(reply.context), **self.rewrite(event, reply))

    def rewrite(self, event: Event, reply: Reply) -> Document:
        return {}


class Claude(Dialect):
    name, title = "claude", "Claude Code"
    foreground = ("run_in_background", False)

    def speaking(self, payload: Document) -> Dialect:
        """Copilot and Cursor also run the hooks in Claude Code's settings."""
        if "cursor_version" in payload:
            return BY_NAME["cursor"]
        return CopilotAsClaude() if "timestamp" in payload and "permission_mode" not in payload else self

    def rewrite(self, event: Event, reply: Reply) -> Document:
        if reply.instead and isinstance(event.response, dict) and "content" in event.response:
            return {"updatedToolOutput": {**event.response, "content": [{"type": "text", "text": reply.instead}]}}
        return {"updatedInput": reply.arguments}


class Codex(Dialect):
    name, title = "codex", "Codex"


class Gemini(Dialect):
    name, title = "gemini", "Gemini CLI"
    names_subagents = runs_git_hooks = False

    def refuse(self, reason: str) -> Document:
        return {"decision": "deny", "reason": reason}

    def tell(self, event: Event, reply: Reply) -> Document:
        if event.kind == AFTER_TOOL and reply.instead:
            return self.refuse(reply.instead)
        if event.kind == BEFORE_TOOL and reply.context:  # a subagent has no event of its own to be told at
            prompt = "\n\n".join([str(event.arguments.get("prompt", "")), *reply.context])
            return _specific(event.name, tool_input={**event.arguments, "prompt": prompt})
        return super().tell(event, reply)


class Copilot(Dialect):
    name, title = "copilot", "Copilot CLI"
    foreground = ("mode", "sync")

    def refuse(self, reason: str) -> Document:
        return {"permissionDecision": "deny", "permissionDecisionReason": reason}

    def tell(self, event: Event, reply: Reply) -> Document:
        context = "\n".join(reply.context)
        instead = reply.instead if event.kind == SUBAGENT_STOP else ""
        return _given(additionalContext=context, modifiedResponse=instead, modifiedArgs=reply.arguments)


class CopilotAsClaude(Copilot):
    refuse = Dialect.refuse


class Cursor(Dialect):
    name, title = "cursor", "Cursor"
    names_subagents = False

    def refuse(self, reason: str) -> Document:
        return {"permission": "deny", "user_message": reason, "agent_message": reason}

    def tell(self, event: Event, reply: Reply) -> Document:
        return _given(additional_context="\n".join(reply.context))


def _given(**fields: object) -> Document:
    return {key: value for key, value in fields.items() if value}


def _specific(event: str, **fields: object) -> Document:
    given = _given(**fields)
    return {"hookSpecificOutput": {"hookEventName": event, **given}} if given else {}


BY_NAME: dict[str, Dialect] = {dialect.name: dialect for dialect in (Claude(), Codex(), Gemini(), Copilot(), Cursor())}

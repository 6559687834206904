"""One form for the events of all harnesses. They change often, so every field is optional and others are ignored."""

from __future__ import annotations

import os

from agentgate_hooks import fast_stdlib
from agentgate_hooks.harness import tools
from agentgate_hooks.messages import Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from agentgate_hooks.guard import ToolCall
    from agentgate_hooks.harness.dialects import Dialect

SESSION_START, PROMPT, BEFORE_TOOL, AFTER_TOOL = "session-start", "prompt", "before-tool", "after-tool"
SUBAGENT_START, SUBAGENT_STOP, STOP, OTHER = "subagent-start", "subagent-stop", "stop", "other"
KINDS = {
    "sessionstart": SESSION_START,
    **dict.fromkeys(("userpromptsubmit", "userpromptsubmitted", "beforeagent", "beforesubmitprompt"), PROMPT),
    **dict.fromkeys(("pretooluse", "beforetool", "beforeshellexecution"), BEFORE_TOOL),
    **dict.fromkeys(("posttooluse", "aftertool"), AFTER_TOOL),
    "subagentstart": SUBAGENT_START,
    "subagentstop": SUBAGENT_STOP,
    **dict.fromkeys(("stop", "agentstop", "afteragent"), STOP),
}


class Event:
    def __init__(self, dialect: Dialect, configured: str, name: str, payload: dict[str, Any]) -> None:
        self.dialect, self.payload = dialect, payload
        self.name = self.text("hook_event_name") or name or _guessed_name(payload)
        self.route = f"{configured} {self.name}"
        """The setting that delivered it. A harness may deliver one event through two."""
        self.kind = KINDS.get(self.name.lower(), OTHER)
        self.session = self.text("session_id", "sessionId", "conversation_id", "parent_conversation_id")
        self.agent_id = self.text("agent_id", "agentId", "subagent_id")
        self.agent_type = self.text("agent_type", "agentType", "agent_name", "agentName", "subagent_type")
        self.message = self.text("last_assistant_message", "response", "summary")
        self.call_id = self.text("tool_use_id")
        self.response = payload.get("tool_response")
        self.tool = self.text("tool_name", "toolName") or ("Shell" if "command" in payload else "")
        self.arguments = _arguments(payload)
        roots = payload.get("workspace_roots")
        self.cwd = self.text("cwd") or (str(roots[0]) if isinstance(roots, list) and roots else os.getcwd())
        self.call: ToolCall | None = None
        if self.kind in (BEFORE_TOOL, AFTER_TOOL):
            self.call = tools.call(self.tool, self.arguments, self.cwd, self.agent_type or None)

    def text(self, *keys: str) -> str:
        return tools.first_text(self.payload, *keys)


class Reply:
    """What agentgate has to say. Each dialect delivers as much of it as its harness can take."""

    def __init__(self, refusal: Problem | None = None, advice: Sequence[str] = ()) -> None:
        self.refusal = refusal
        self.advice = list(advice)
        """For the person."""
        self.context: list[str] = []
        """For the agent that goes on after this event."""
        self.instead = ""
        """What the parent should get in place of its checker's answer."""
        self.arguments: dict[str, Any] | None = None
        """The tool's arguments, where they should be others."""


def read(dialect: Dialect, name: str, text: str) -> Event:
    try:
        payload = fast_stdlib.loads(text)
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise Problem("Standard input is not a JSON object.")
    event = Event(dialect.speaking(payload), dialect.name, name, payload)
    if not event.name or (event.call and event.call.tool == "Bash" and event.call.command is None):
        raise Problem("The event is in a form that agentgate does not know.")
    return event


def _arguments(payload: dict[str, Any]) -> dict[str, Any]:
    given = payload.get("tool_input", payload.get("toolArgs", {"command": payload.get("command")}))
    if isinstance(given, str) and given.lstrip().startswith("{"):
        try:
            given = fast_stdlib.loads(given)
        except ValueError:
            return {"command": given}
    return given if isinstance(given, dict) else {"command": given}


def _guessed_name(payload: dict[str, Any]) -> str:
    """Copilot names no event, and a setting that was written by hand may not name it either."""
    keys = payload.keys()
    if keys & {"toolResult", "tool_result", "tool_response"}:
        return "postToolUse"
    if keys & {"toolName", "tool_name", "tool_input", "command"}:
        return "preToolUse"
    if "response" in keys:
        return "subagentStop"
    if "stopReason" in keys:
        return "agentStop"
    if "source" in keys:
        return "sessionStart"
    return "userPromptSubmitted" if "prompt" in keys else "subagentStart" if "agentName" in keys else ""

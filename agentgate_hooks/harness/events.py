"""One form for the events of all harnesses, and one for replies.

Harnesses change often, so every field is optional and unknown ones are ignored.
"""

from __future__ import annotations

import os

from agentgate_hooks import fast_stdlib
from agentgate_hooks.hook_specs import PROJECT, SCOPE_VARIABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from agentgate_hooks.guard import ToolCall
    from agentgate_hooks.messages import Problem

SESSION_START, PROMPT, BEFORE_TOOL, AFTER_TOOL = "session-start", "prompt", "before-tool", "after-tool"
SUBAGENT_START, SUBAGENT_STOP, STOP, OTHER = "subagent-start", "subagent-stop", "stop", "other"
_KINDS = {
    "sessionstart": SESSION_START,
    **dict.fromkeys(("userpromptsubmit", "userpromptsubmitted", "beforeagent", "beforesubmitprompt"), PROMPT),
    **dict.fromkeys(("pretooluse", "beforetool", "beforeshellexecution", "beforemcpexecution"), BEFORE_TOOL),
    **dict.fromkeys(("posttooluse", "posttoolusefailure", "aftertool"), AFTER_TOOL),
    "subagentstart": SUBAGENT_START,
    "subagentstop": SUBAGENT_STOP,
    **dict.fromkeys(("stop", "agentstop", "afteragent"), STOP),
}
_RESPONSE_KEYS = ("tool_response", "toolResult", "tool_result")
_NAME_BY_KEY = {
    **dict.fromkeys(("toolResult", "tool_result", "tool_response"), "postToolUse"),
    **dict.fromkeys(("toolName", "tool_name", "tool_input", "command"), "preToolUse"),
    "response": "subagentStop",
    "stopReason": "agentStop",
    "source": "sessionStart",
    "prompt": "userPromptSubmitted",
    "agentName": "subagentStart",
}
"""For an event that neither names itself nor is named by the hook's command. The first key that it has decides."""


class Event:
    def __init__(self, payload: dict[str, Any], configured: str, name: str) -> None:
        """`configured` and `name` are the harness and the event that the hook's command names."""
        self.payload = payload
        self.name = self.text("hook_event_name") or name or _guess_name(payload)
        self.kind = kind_of(self.name)
        self.scope = os.environ.get(SCOPE_VARIABLE, PROJECT)
        self.route = f"{self.scope} {configured} {self.name}"
        """The setting that delivered it. A harness may deliver one event through several."""
        self.session = self.text("session_id", "sessionId", "conversation_id")
        self.agent_id = self.text("agent_id", "agentId", "subagent_id")
        self.agent_type = self.text("agent_type", "agentType", "agent_name", "agentName", "subagent_type")
        self.message = self.text("last_assistant_message", "response", "summary")
        self.subagent_session = self.text("child_conversation_id")
        count = payload.get("tool_call_count")
        self.subagent_call_count = count if isinstance(count, int) else None
        """At a subagent's stop, some harnesses name its own session and count its tool calls."""
        self.call_id = self.text("tool_use_id")
        self.tool = self.text("tool_name", "toolName") or ("Shell" if "command" in payload else "")
        self.arguments = _arguments(payload)
        self.response = next((payload[key] for key in _RESPONSE_KEYS if key in payload), None)
        self.failed = self.name.lower() == "posttoolusefailure"
        """The harness reports that the tool failed. For a shell call, `Adapter.shell_result` knows more."""
        roots = payload.get("workspace_roots")
        self.cwd = self.text("cwd") or (str(roots[0]) if isinstance(roots, list) and roots else os.getcwd())
        self.call: ToolCall | None = None
        """The adapter sets it, for an event before or after a tool."""

    def text(self, *keys: str) -> str:
        return first_text(self.payload, *keys)


class ShellResult:
    """How a shell call ended."""

    def __init__(self, status: int | None, output: str) -> None:
        self.status, self.output = status, output
        """The status is None where the harness does not tell, and for a command that has not ended by itself."""


class Reply:
    """What agentgate has to say. Each adapter delivers as much of it as its harness can take. Add two with `+`."""

    def __init__(
        self,
        refusal: Problem | None = None,
        *,
        advice: Sequence[str] = (),
        context: Sequence[str] = (),
        replacement: str = "",
        arguments: dict[str, Any] | None = None,
        shell_output: str = "",
        send_back: str = "",
        notice: str = "",
    ) -> None:
        self.refusal = refusal
        self.advice = list(advice)
        """For the person."""
        self.context = list(context)
        """For the agent that goes on after this event."""
        self.replacement = replacement
        """What the parent agent should get in place of its checker's answer."""
        self.arguments = arguments
        """The arguments that the tool should run with, if they are to be changed."""
        self.shell_output = shell_output
        """What the agent should get in place of a shell call's output."""
        self.send_back = send_back
        """At the end of a turn: why the agent must go on working."""
        self.notice = notice
        """At the end of a turn: one line for the person, on how the work stands."""

    def __add__(self, other: Reply) -> Reply:
        return Reply(
            self.refusal or other.refusal,
            advice=self.advice + other.advice,
            context=self.context + other.context,
            replacement=self.replacement or other.replacement,
            arguments=self.arguments or other.arguments,
            shell_output=self.shell_output or other.shell_output,
            send_back=self.send_back or other.send_back,
            notice=self.notice or other.notice,
        )


def kind_of(name: str) -> str:
    return _KINDS.get(name.lower(), OTHER)


def number_after(text: str, label: str) -> int | None:
    """Return the number that directly follows the last `label` in a harness's text."""
    _, found, rest = text.rpartition(label)
    digits = rest[: len(rest) - len(rest.lstrip("0123456789"))]
    return int(digits) if found and 0 < len(digits) < 10 else None


def first_text(values: object, *keys: str) -> str:
    """Return the first non-empty string that a JSON object has at one of these keys, or else ""."""
    if not isinstance(values, dict):
        return ""
    return next((value for key in keys if isinstance(value := values.get(key), str) and value), "")


def _arguments(payload: dict[str, Any]) -> dict[str, Any]:
    given = payload.get("tool_input", payload.get("toolArgs", {"command": payload.get("command")}))
    if isinstance(given, str) and given.lstrip().startswith("{"):
        try:
            given = fast_stdlib.loads(given)
        except ValueError:
            return {"command": given}
    return given if isinstance(given, dict) else {"command": given}


def _guess_name(payload: dict[str, Any]) -> str:
    return next((name for key, name in _NAME_BY_KEY.items() if key in payload), "")

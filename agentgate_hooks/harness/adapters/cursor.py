"""Cursor. This follows its documentation and its SDK; no test runs the real program."""

from __future__ import annotations

from agentgate_hooks.harness import events, tools
from agentgate_hooks.harness.adapter import BY_SESSION, Adapter, without_empty

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.harness.adapter import Document
    from agentgate_hooks.harness.events import Event, Reply


class Cursor(Adapter):
    name = "cursor"
    subagent_calls = BY_SESSION
    empty_reply = "{}"  # it takes no output for a failed hook, and some builds then block the call

    def read(self, payload: Document, configured: str, name: str) -> Event:
        event = super().read(payload, configured, name)
        if event.kind in (events.SUBAGENT_START, events.SUBAGENT_STOP):
            event.session = event.text("parent_conversation_id") or event.session
        return event

    def mcp_names(self, event: Event) -> list[str]:
        """Only `beforeMCPExecution` names the server. Elsewhere the tool could be any server's."""
        if server := event.text("mcp_server_name"):
            return [tools.mcp_name(server, event.tool.removeprefix("MCP:"))]
        if event.tool.startswith("MCP:") or event.name == "beforeMCPExecution":
            return [tools.mcp_name("*", event.tool.removeprefix("MCP:"))]
        return []

    def keeps_shell_folder(self, event: Event) -> bool:
        return True

    def hides_shell_folder(self, event: Event) -> bool:
        if event.name == "beforeShellExecution":
            return not event.text("cwd")
        return not events.first_text(event.arguments, "working_directory")

    def render_refusal(self, reason: str) -> Document:
        return {"permission": "deny", "user_message": reason, "agent_message": reason}

    def render_send_back(self, reason: str) -> Document:
        return {"followup_message": reason}

    def render_context(self, event: Event, reply: Reply) -> Document:
        return without_empty(additional_context="\n".join(reply.context))


ADAPTER = Cursor()

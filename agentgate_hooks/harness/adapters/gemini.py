"""Gemini CLI."""

from __future__ import annotations

from agentgate_hooks.harness import events, tools
from agentgate_hooks.harness.adapter import BY_ENCLOSING_CALL, Adapter, nested_output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.harness.adapter import Document
    from agentgate_hooks.harness.events import Event, Reply


class Gemini(Adapter):
    name = "gemini"
    subagent_calls = BY_ENCLOSING_CALL
    runs_git_hooks = False
    reports_exit_status = True
    background_arguments = ("is_background",)

    def mcp_names(self, event: Event) -> list[str]:
        context = event.payload.get("mcp_context")
        server, tool = events.first_text(context, "server_name"), events.first_text(context, "tool_name")
        if server and tool:
            return [tools.mcp_name(server, tool)]
        return tools.underscored_mcp_names(event.tool)

    def shell_result(self, event: Event) -> events.ShellResult:
        """Parse the text for the model: the output, then a line for each way in which the command went wrong."""
        text, output = (events.first_text(event.response, key) for key in ("llmContent", "returnDisplay"))
        has_ended = "\nProcess Group PGID: " in text and not event.arguments.get("is_background")
        if not has_ended or any(f"\n{label}: " in text for label in ("Signal", "Background PIDs")):
            return events.ShellResult(None, output)
        status = events.number_after(text, "\nExit Code: ")
        if status is None and not event.response.get("error"):  # type: ignore[union-attr]
            status = 0
        return events.ShellResult(status, output)

    def subagent_result(self, event: Event) -> tuple[str, str]:
        content = event.response.get("llmContent") if isinstance(event.response, dict) else None
        parts = content if isinstance(content, list) else [content]
        text = "".join(part if isinstance(part, str) else events.first_text(part, "text") for part in parts)
        header, found, message = text.partition("\nResult:\n")
        if not found or not header.startswith("Subagent "):
            return text, ""
        reason = header.partition("Termination Reason:")[2].strip()
        return message, "" if reason == "GOAL" else reason

    def render_refusal(self, reason: str) -> Document:
        return {"decision": "deny", "reason": reason}

    def render_context(self, event: Event, reply: Reply) -> Document:
        if event.kind == events.AFTER_TOOL and reply.replacement:
            return self.render_refusal(reply.replacement)
        if event.kind == events.BEFORE_TOOL and reply.context:  # a subagent has no start event to be told at
            prompt = "\n\n".join([str(event.arguments.get("prompt", "")), *reply.context])
            return nested_output(event.name, tool_input={**event.arguments, "prompt": prompt})
        if event.kind == events.BEFORE_TOOL and reply.arguments:
            return nested_output(event.name, tool_input=reply.arguments)
        return super().render_context(event, reply)


ADAPTER = Gemini()

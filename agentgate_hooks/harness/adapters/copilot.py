"""Copilot CLI, and VS Code's agent, which runs the same settings in another format."""

from __future__ import annotations

import os

from agentgate_hooks import fast_stdlib
from agentgate_hooks.harness import events, tools
from agentgate_hooks.harness.adapter import Adapter, without_empty

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.harness.adapter import Document
    from agentgate_hooks.harness.events import Event, Reply


class Copilot(Adapter):
    name = "copilot"
    foreground_argument = ("mode", "sync")
    reports_exit_status = True
    background_arguments = ("detach",)

    def detect(self, payload: Document) -> Adapter:
        """The installed settings make Copilot CLI send camelCase events, which do not name themselves."""
        if "hook_event_name" not in payload:
            return self
        return CopilotInClaudesFormat() if os.environ.get("COPILOT_CLI") else VSCode()

    def mcp_names(self, event: Event) -> list[str]:
        """MCP tools are named `SERVER-TOOL`, and no built-in tool has a hyphen."""
        return [] if event.tool.startswith("mcp__") else tools.possible_mcp_names(event.tool, "-")

    def shell_result(self, event: Event) -> events.ShellResult:
        text = events.first_text(event.response, "textResultForLlm", "text_result_for_llm")
        output, _, last_line = text.rstrip().rpartition("\n")
        if not last_line.startswith("<shellId: "):
            return events.ShellResult(None, text)
        return events.ShellResult(events.number_after(last_line, " completed with exit code "), output)

    def render(self, event: Event | None, reply: Reply) -> str:
        """Format a reply. Copilot shows no `systemMessage`, but does show progress lines before the reply."""
        document = super().render(event, reply)
        if not reply.notice:
            return document
        return f"{fast_stdlib.dumps({'type': 'progress', 'message': reply.notice})}\n{document}".strip()

    def render_refusal(self, reason: str) -> Document:
        return {"permissionDecision": "deny", "permissionDecisionReason": reason}

    def render_context(self, event: Event, reply: Reply) -> Document:
        return without_empty(
            additionalContext="\n".join(reply.context),
            modifiedResponse=reply.replacement if event.kind == events.SUBAGENT_STOP else "",
            modifiedArgs=reply.arguments,
        )


class CopilotInClaudesFormat(Copilot):
    render_refusal = Adapter.render_refusal


class VSCode(Adapter):
    name = "copilot"
    title = "VS Code"

    def mcp_names(self, event: Event) -> list[str]:
        return tools.underscored_mcp_names(event.tool)

    def keeps_shell_folder(self, event: Event) -> bool:
        # A background command gets a terminal of its own.
        return event.tool == "run_in_terminal" and not event.arguments.get("isBackground")

    hides_shell_folder = keeps_shell_folder


def reading_claudes_settings(payload: Document) -> Adapter:
    """Tell VS Code from Copilot CLI, which has Claude Code's names for its tools and no id for a call."""
    if not os.environ.get("COPILOT_CLI") and (
        "tool_use_id" in payload or payload.get("tool_name") == "run_in_terminal"
    ):
        return VSCode()
    return CopilotInClaudesFormat()


ADAPTER = Copilot()

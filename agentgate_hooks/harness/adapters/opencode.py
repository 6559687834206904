"""OpenCode. `install/opencode.js` passes its events on in Claude Code's format."""

from __future__ import annotations

from agentgate_hooks.harness import tools
from agentgate_hooks.harness.adapter import Adapter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.harness.adapter import Document
    from agentgate_hooks.harness.events import Event, Reply


class OpenCode(Adapter):
    name = "opencode"
    reports_exit_status = True

    def mcp_names(self, event: Event) -> list[str]:
        """MCP tools are named `SERVER_TOOL`. A built-in tool with an underscore has already got its common name."""
        is_built_in = event.call and event.call.tool != event.tool
        return [] if is_built_in else tools.possible_mcp_names(event.tool, "_")

    def subagent_result(self, event: Event) -> tuple[str, str]:
        """The `task` tool wraps the subagent's last message in tags."""
        _, found, rest = event.message.partition("<task_result>")
        message, closed, _ = rest.rpartition("</task_result>")
        return message.strip() if found and closed else event.message, ""

    def render_edits(self, event: Event, reply: Reply) -> Document:
        return {"updatedToolOutput": reply.replacement}


ADAPTER = OpenCode()

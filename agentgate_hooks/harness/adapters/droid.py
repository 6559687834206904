"""Factory Droid. It has Claude Code's events and replies."""

from __future__ import annotations

from agentgate_hooks import harness_specs
from agentgate_hooks.harness import events, tools
from agentgate_hooks.harness.adapter import Adapter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.harness.adapter import Document
    from agentgate_hooks.harness.events import Event


class Droid(Adapter):
    name = "droid"

    def read(self, payload: Document, configured: str, name: str) -> Event:
        event = super().read(payload, configured, name)
        if event.kind == events.SESSION_START and event.text("source") == "startup":
            event.kind = events.PROMPT  # `droid exec` sends no event for its prompt
        return event

    def mark_shell(self, event: Event) -> None:
        """Add our variable to the file of exports that Droid names at a session's start."""
        if path := event.text("CLAUDE_ENV_FILE"):
            with open(path, "a", encoding="utf-8") as file:
                file.write(f"export {harness_specs.BY_NAME[self.name].shell_variables[0]}=1\n")

    def mcp_names(self, event: Event) -> list[str]:
        """MCP tools are named `SERVER___TOOL`."""
        return tools.possible_mcp_names(event.tool, "___")


ADAPTER = Droid()

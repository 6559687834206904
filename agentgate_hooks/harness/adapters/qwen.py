"""Qwen Code. It has Claude Code's events and replies, and Gemini CLI's tools."""

from __future__ import annotations

from agentgate_hooks.harness import events
from agentgate_hooks.harness.adapter import Adapter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.harness.adapter import Document
    from agentgate_hooks.harness.events import Event


class Qwen(Adapter):
    name = "qwen"
    reports_exit_status = True
    background_arguments = ("is_background",)

    def read(self, payload: Document, configured: str, name: str) -> Event:
        event = super().read(payload, configured, name)
        if event.kind == events.PROMPT and not event.text("prompt").strip():  # it also sends one after each tool result
            event.kind = events.OTHER
        return event

    def shell_result(self, event: Event) -> events.ShellResult:
        text = event.text("error") or events.first_text(event.response, "llmContent")
        has_ended = not (event.arguments.get("is_background") or event.payload.get("is_interrupt"))
        output = text.partition("\nOutput: ")[2].rpartition("\nError: ")[0]
        return events.ShellResult(events.number_after(text, "\nExit Code: ") if has_ended else None, output)


ADAPTER = Qwen()

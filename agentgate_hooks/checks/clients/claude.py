"""Claude Code as a reviewer."""

from __future__ import annotations

import json

from agentgate_hooks.checks.clients.client import Client, Event

_TOOLS = ("Bash", "Read", "Grep", "Glob")


class Claude(Client):
    program = "claude"
    project_files = ("/.claude/", "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")
    takes_schema = True

    def __init__(self) -> None:
        super().__init__()
        self._calls: set[str] = set()

    def arguments(self, folder: str, schema: str) -> list[str]:
        tools = ",".join(_TOOLS)
        return [
            *("--print", "--output-format", "stream-json", "--verbose", "--no-session-persistence"),
            *("--permission-mode", "dontAsk", "--tools", tools, "--allowedTools", tools, "--strict-mcp-config"),
            *("--json-schema", schema),
        ]

    def read(self, event: Event) -> None:
        if event["type"] == "assistant":
            self._calls.update(block["id"] for block in event["message"]["content"] if block.get("name") in _TOOLS)
        elif event["type"] == "user":
            results = [block for block in event["message"]["content"] if block.get("tool_use_id") in self._calls]
            self.looked |= any(not block.get("is_error") for block in results)
        elif event["type"] == "result":
            self.finished = event["subtype"] == "success" and not event["is_error"]
            self.cost, text = event.get("total_cost_usd"), str(event.get("result") or "")
            self.answer = json.dumps(event["structured_output"]) if event.get("structured_output") else text
            self.error = "" if self.finished else text or event["subtype"]

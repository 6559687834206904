"""OpenCode as a reviewer."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import ClassVar

from agentgate_hooks.checks.clients.client import Client, Event

_TOOLS = ("bash", "read", "grep", "glob", "list")


class OpenCode(Client):
    program = "opencode"
    project_files = ("/.opencode/", "/opencode.json", "/opencode.jsonc", "AGENTS.md", "CLAUDE.md")
    variables: ClassVar[Mapping[str, str]] = {
        "OPENCODE_PERMISSION": json.dumps({"*": "deny", **dict.fromkeys(_TOOLS, "allow")})
    }

    def arguments(self, folder: str, schema: str) -> list[str]:
        return ["run", "--format", "json", "--title", "Review for agentgate"]

    def read(self, event: Event) -> None:
        part = event.get("part", {})
        if event["type"] == "step_start":
            self.answer, self.finished = "", False
        elif event["type"] == "tool_use" and part["tool"] in _TOOLS:
            call = part["state"]
            self.looked |= call["status"] == "completed" and call.get("metadata", {}).get("exit", 0) == 0
        elif event["type"] == "text":
            self.answer += f"{part['text']}\n"
        elif event["type"] == "step_finish":
            self.finished, self.cost = part["reason"] == "stop", (self.cost or 0) + part["cost"]
        elif event["type"] == "error":
            error = event["error"]
            self.finished, self.error = False, error.get("data", {}).get("message") or error["name"]

"""Gemini CLI as a reviewer."""

from __future__ import annotations

import json
import os

from agentgate_hooks import state
from agentgate_hooks.checks.clients.client import Client, Event

_TOOLS = ["run_shell_command", "read_file", "read_many_files", "list_directory", "grep_search", "glob"]
_POLICY = f"""\
[[rule]]
toolName = {json.dumps(_TOOLS)}
decision = "allow"
allowRedirection = true
priority = 900

[[rule]]
toolName = "*"
decision = "deny"
priority = 800
"""


class Gemini(Client):
    program = "gemini"
    project_files = ("/.gemini/", "/.agents/", "/.env", "GEMINI.md")

    def __init__(self) -> None:
        super().__init__()
        self._calls: set[str] = set()

    def arguments(self, folder: str, schema: str) -> list[str]:
        state.write(policy_file := os.path.join(folder, "policy.toml"), _POLICY.encode())
        return [
            *("--output-format", "stream-json", "--prompt", "Answer as the brief above says."),
            *("--skip-trust", "--approval-mode", "default", "--policy", policy_file, "--extensions", "none"),
        ]

    def read(self, event: Event) -> None:
        if event["type"] == "tool_use" and event["tool_name"] in _TOOLS:
            self._calls.add(event["tool_id"])
            self.answer = ""
        elif event["type"] == "tool_result":  # it does not give a command's exit status
            self.looked |= event["tool_id"] in self._calls and event["status"] == "success"
        elif event["type"] == "message" and event["role"] == "assistant":
            self.answer += event["content"]
        elif event["type"] == "result":
            self.finished, self.error = event["status"] == "success", event.get("error", {}).get("message", "")

"""GitHub Copilot CLI as a reviewer."""

from __future__ import annotations

from agentgate_hooks.checks.clients.client import Client, Event

_TOOLS = ("bash", "view", "grep", "rg", "glob")


class Copilot(Client):
    program = "copilot"
    project_files = (
        *("/.github/copilot-instructions.md", "/.github/copilot/", "/.github/instructions/", "/.github/hooks/"),
        *("/.claude/", "AGENTS.md", "CLAUDE.md", "GEMINI.md"),
    )

    def __init__(self) -> None:
        super().__init__()
        self._calls: set[str] = set()

    def arguments(self, folder: str, schema: str) -> list[str]:
        return [
            *("--output-format", "json", "--no-ask-user", "--disable-builtin-mcps", "--allow-tool", "shell"),
            *("--available-tools", *_TOOLS, "read_bash", "stop_bash"),
        ]

    def read(self, event: Event) -> None:
        data = event.get("data", {})
        if event["type"] == "tool.execution_start" and data["toolName"] in _TOOLS:
            self._calls.add(data["toolCallId"])
            self.answer = ""
        elif event["type"] == "tool.execution_complete" and data["toolCallId"] in self._calls:
            self.looked |= bool(data["success"]) and not data.get("shellExecution", {}).get("exitCode")
        elif event["type"] == "assistant.message":
            self.answer = data["content"]
        elif event["type"] == "session.error":
            self.error = data["message"]
        elif event["type"] == "result":
            self.finished = event["exitCode"] == 0 and not self.error

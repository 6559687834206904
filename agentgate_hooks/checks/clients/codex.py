"""Codex as a reviewer."""

from __future__ import annotations

import os

from agentgate_hooks import state
from agentgate_hooks.checks.clients.client import Client, Event


class Codex(Client):
    program = "codex"
    project_files = ("/.codex/", "/.agents/", "AGENTS.md", "AGENTS.override.md")
    takes_schema = True

    def arguments(self, folder: str, schema: str) -> list[str]:
        state.write(schema_file := os.path.join(folder, "schema.json"), schema.encode())
        # Its read-only sandbox has no writable folder at all, so tests cannot run there.
        return [
            *("exec", "--json", "--ephemeral", "--skip-git-repo-check", "--output-schema", schema_file),
            *("--sandbox", "workspace-write", "-c", 'approval_policy="never"', "-c", 'web_search="disabled"'),
        ]

    def read(self, event: Event) -> None:
        item = event["item"] if event["type"] == "item.completed" else {}
        if item.get("type") == "command_execution":
            self.looked |= item["exit_code"] == 0
            self.answer = ""
        elif item.get("type") == "agent_message":
            self.answer = item["text"]
        elif event["type"] == "turn.completed":
            self.finished = True
        elif event["type"] == "turn.failed":
            self.finished, self.error = False, event["error"]["message"]

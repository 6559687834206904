"""The agent clients that can review a change: how each is started, and how its event stream is read."""

from __future__ import annotations

from agentgate_hooks.checks.clients.claude import Claude
from agentgate_hooks.checks.clients.client import Client
from agentgate_hooks.checks.clients.codex import Codex
from agentgate_hooks.checks.clients.copilot import Copilot
from agentgate_hooks.checks.clients.gemini import Gemini
from agentgate_hooks.checks.clients.opencode import OpenCode

BY_NAME: dict[str, type[Client]] = {kind.program: kind for kind in (Claude, Codex, Gemini, Copilot, OpenCode)}

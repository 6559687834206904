"""Codex. It uses Claude Code's format, but ignores a whole reply that has a key it does not know."""

from agentgate_hooks.harness.adapter import Adapter


class Codex(Adapter):
    name = "codex"


ADAPTER = Codex()

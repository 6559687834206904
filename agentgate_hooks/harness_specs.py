"""One row for each harness. Every hook call may load this file, so it imports nothing."""

from __future__ import annotations


class HarnessSpec:
    def __init__(
        self,
        name: str,
        title: str,
        *,
        settings: str,
        checker: str,
        shell_variables: tuple[str, ...],
        other_settings: tuple[str, ...] = (),
    ) -> None:
        self.name, self.title = name, title
        self.settings = settings
        """The project's file that holds agentgate's hook."""
        self.other_settings = other_settings
        """More files that can hold that hook or turn it off."""
        self.checker = checker
        """The file that defines the subagent `checker`. The project's other subagents are in the same folder."""
        self.shell_variables = shell_variables
        """Variables that it sets in an agent's shell, and that no editor sets in a person's terminal."""


HARNESSES = (
    HarnessSpec(
        "claude",
        "Claude Code",
        settings=".claude/settings.json",
        other_settings=(".claude/settings.local.json",),
        checker=".claude/agents/checker.md",
        shell_variables=("CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SESSION_ID"),
    ),
    HarnessSpec(
        "codex",
        "Codex",
        settings=".codex/hooks.json",
        checker=".codex/agents/checker.toml",
        shell_variables=("CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_CI"),
    ),
    HarnessSpec(
        "gemini",
        "Gemini CLI",
        settings=".gemini/settings.json",
        checker=".gemini/agents/checker.md",
        shell_variables=("GEMINI_CLI",),
    ),
    HarnessSpec(
        "copilot",
        "Copilot CLI",
        settings=".github/hooks/agentgate.json",
        checker=".github/agents/checker.agent.md",
        shell_variables=("COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"),
    ),
    HarnessSpec(
        "cursor",
        "Cursor",
        settings=".cursor/hooks.json",
        checker=".cursor/agents/checker.md",
        shell_variables=("CURSOR_AGENT",),
    ),
)

"""Whether a person, and not an agent, seems to be running this command. These are hints; the key is the proof."""

from __future__ import annotations

import os

from agentgate_hooks.messages import FAIL, Problem

_MARKS = {
    "CLAUDE_CODE_CHILD_SESSION": "Claude Code",
    "CLAUDE_CODE_SESSION_ID": "Claude Code",
    "CODEX_THREAD_ID": "Codex",
    "CODEX_SESSION_ID": "Codex",
    "CODEX_CI": "Codex",
    "GEMINI_CLI": "Gemini CLI",
    "COPILOT_CLI": "Copilot CLI",
    "COPILOT_AGENT_SESSION_ID": "Copilot CLI",
    "CURSOR_AGENT": "Cursor",
    "OPENCODE": "OpenCode",
    "AI_AGENT": "an agent",
    "AGENTGATE_VERDICT": "a checker",
}
"""CLAUDECODE and CURSOR_TRACE_ID are left out: an editor sets them in a person's terminal too."""


def agent() -> tuple[str, str] | None:
    """The agent whose shell this is, and the variable that shows it."""
    return next(((name, variable) for variable, name in _MARKS.items() if os.environ.get(variable)), None)


def refuse_agents(act: str, next_step: str) -> None:
    if found := agent():
        facts = [f"{found[1]} is set, as {found[0]} sets it"]
        raise Problem(f"Only a person can {act}, and this is an agent's shell.", facts, next_step, FAIL)

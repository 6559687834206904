"""Detect an agent's shell by its variables. An agent can unset them, so they are hints; only a signature is proof."""

from __future__ import annotations

import os

from agentgate_hooks.harness_specs import HARNESSES
from agentgate_hooks.messages import FAIL, Problem

_AGENT_BY_VARIABLE = {
    **{variable: spec.title for spec in HARNESSES for variable in spec.shell_variables},
    "AI_AGENT": "an agent",
    "AGENTGATE_VERDICT": "a checker",
}


def agent() -> tuple[str, str] | None:
    """Return the agent whose shell this is, and the variable that shows it."""
    return next(((name, variable) for variable, name in _AGENT_BY_VARIABLE.items() if os.environ.get(variable)), None)


def refuse_agents(act: str, next_step: str) -> None:
    if found := agent():
        facts = [f"{found[1]} is set, as {found[0]} sets it"]
        raise Problem(f"Only a person can {act}, and this is an agent's shell.", facts, next_step, FAIL)

"""Let the first agent be listed. Until the base lists one, nobody could sign the verdicts that this change needs."""

from __future__ import annotations

from agentgate_hooks import policy
from agentgate_hooks.ci.pull_request import PullState
from agentgate_hooks.gates import base_policy
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.messages import Problem
from agentgate_hooks.policy import Gate, Policy


def exempt(state: PullState) -> PullState:
    """If the change does nothing but list the first agent, drop the checks that cannot run here.

    The built-in gate `policy` still asks a person, whether or not the base lists anyone.
    """
    facts = state.target.facts
    dropped = [name for name in facts.checks if not state.can_run(name)]
    if not dropped or not _only_lists_first_agent(facts):
        return state
    gate_targets = []
    for gate_target in facts.gate_targets:
        checks = [name for name in gate_target.gate.checks if name not in dropped]
        gate_targets.append(gate_target._replace(gate=Gate(**{**vars(gate_target.gate), "checks": checks})))
    note = f"This change only lists the first agent, so it needs no signed verdict for {', '.join(dropped)}."
    facts = facts._replace(gate_targets=gate_targets, advice=[*facts.advice, note])
    return state._replace(target=state.target._replace(facts=facts))


def is_listed(rules: Policy) -> bool:
    """Whether the policy lists an agent that can sign."""
    return any(agent.keys for agent in rules.agents.values())


def _only_lists_first_agent(facts: Facts) -> bool:
    if is_listed(facts.rules) or [file.path for file in facts.change.files] != [policy.PATH]:
        return False
    try:
        changed = base_policy.of_change(facts.change).policy
    except Problem:  # the built-in gate reports it
        return False
    return is_listed(changed) and Policy(**{**vars(changed), "agents": facts.rules.agents}) == facts.rules

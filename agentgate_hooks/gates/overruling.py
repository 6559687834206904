"""A reviewer's fail stands until the content changes, or a person overrules it. A built-in gate asks them."""

from __future__ import annotations

from collections.abc import Sequence

from agentgate_hooks import policy
from agentgate_hooks.approvals import ids, statement
from agentgate_hooks.gates.change import Change
from agentgate_hooks.gates.facts import Facts, GateTarget
from agentgate_hooks.gates.values import GateResult
from agentgate_hooks.policy import Gate, Policy


def gates(rules: Policy) -> dict[str, Gate]:
    """Return the gate that overrules each reviewer that a gate needs, by the check's name."""
    found = {}
    for check in rules.checks.values():
        needing = [gate for gate in rules.gates.values() if check.name in gate.checks]
        if needing and not check.by_exit_code:
            name = f"overrule-{check.name}"
            name = f"built-in-{name}" if name.lower() in map(str.lower, rules.gates) else name
            found[check.name] = Gate(name=name, approvals=1, independent=any(gate.independent for gate in needing))
    return found


def targets(rules: Policy, checks: Sequence[str], change: Change, only: Sequence[str]) -> list[GateTarget]:
    """Return those gates for these checks. A reviewer sees the whole change, so a yes is for all of it."""
    wanted = {check: gate for check, gate in gates(rules).items() if check in checks}
    files = ids.describe(file for file in change.files if not policy.is_evidence(file.path)) if wanted else {}
    change_id, named = ids.of_files(statement.CHANGE, files), {name.lower() for name in only}
    return [
        GateTarget(gate, statement.CHANGE, change_id, files, gate.name.lower() in named, overrules=check)
        for check, gate in wanted.items()
    ]


def open_to_overrule(facts: Facts, gates: Sequence[GateResult]) -> list[str]:
    """Return the names of the built-in gates that would overrule a fail which keeps one of these gates shut."""
    failed = {check.name for gate in gates for check in gate.checks if check.fail_stands}
    return [target.gate.name for target in facts.gate_targets if target.overrules in failed]


def with_checks(gate: GateResult, check: str, others: Sequence[GateResult]) -> GateResult:
    """Return the built-in gate with the result of its check, for the person who is asked to read."""
    return gate._replace(checks=[one for other in others for one in other.checks if one.name == check][:1])

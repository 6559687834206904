"""Find the approvals that a person can revoke."""

from __future__ import annotations

import time

from agentgate_hooks.approvals import signers, statement
from agentgate_hooks.approvals.statement import APPROVE, CHANGE, CONTENT, REVOKE, Statement
from agentgate_hooks.gates import base_policy, signing
from agentgate_hooks.gates.evidence_files import BASE
from agentgate_hooks.gates.facts import Facts, GateTarget
from agentgate_hooks.policy import Signer


def revocations(facts: Facts, person: Signer, gate: str | None) -> list[Statement]:
    """Return a revocation for each live approval of theirs, also of earlier work, which could be put back."""
    gates = {**facts.rules.gates, **{gate.name: gate for gate in base_policy.built_in_gates(facts.rules)}}
    own = [
        one.signed
        for one in facts.evidence.signed_files
        if one.signed.signature.key in person.keys and one.place != BASE and not one.already_used
    ]
    valid = [signed.statement for signed, error in zip(own, signers.faults(facts.rules, own), strict=True) if not error]
    live = {
        (approval.name, approval.hash): GateTarget(gates[approval.name], approval.kind, approval.hash, approval.files)
        for approval in valid
        if approval.answer == APPROVE
        and approval.kind in (CHANGE, CONTENT)
        and approval.name in gates
        and (gate or approval.name).lower() == approval.name.lower()
        and statement.parse_time(approval.expires or approval.time) > time.time()
        and all(one.digest in approval.supersedes for one in valid if one.answer == REVOKE and one[:3] == approval[:3])
    }
    return [signing.compose(facts, target, person, REVOKE) for target in live.values()]

"""What a person can take back."""

from __future__ import annotations

import time

from agentgate_hooks.approvals import signers, statement
from agentgate_hooks.approvals.statement import APPROVE, CHANGE, CONTENT, REVOKE, Statement
from agentgate_hooks.gates import base_policy, signing
from agentgate_hooks.gates.evidence_files import BASE
from agentgate_hooks.gates.facts import Facts, GateTarget
from agentgate_hooks.gates.values import POLICY_GATE
from agentgate_hooks.policy import Signer


def revocations(facts: Facts, person: Signer, gate: str | None) -> list[Statement]:
    """One for each yes of theirs that is still live. That includes yeses to earlier work, which could be put back."""
    gates = {**facts.rules.gates, POLICY_GATE: base_policy.policy_gate(facts.rules)}
    own = [
        one.signed
        for one in facts.evidence.held
        if one.signed.signature.key in person.keys and one.place != BASE and not one.spent
    ]
    sound = [signed.statement for signed, fault in zip(own, signers.faults(facts.rules, own), strict=True) if not fault]
    live = {
        (yes.name, yes.hash): GateTarget(gates[yes.name], yes.kind, yes.hash, yes.files)
        for yes in sound
        if yes.answer == APPROVE
        and yes.kind in (CHANGE, CONTENT)
        and yes.name in gates
        and (gate or yes.name).lower() == yes.name.lower()
        and statement.parse_time(yes.expires or yes.time) > time.time()
        and all(no.digest in yes.supersedes for no in sound if no.answer == REVOKE and no[:3] == yes[:3])
    }
    return [signing.compose(facts, subject, person, REVOKE) for subject in live.values()]

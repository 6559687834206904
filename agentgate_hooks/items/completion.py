"""The proof that an item is done: open gates and an integration, or a signed force. It is verified on every read."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from agentgate_hooks import state
from agentgate_hooks.approvals import signers, statement
from agentgate_hooks.approvals.statement import Signed
from agentgate_hooks.checks import results
from agentgate_hooks.checks.verdict import PASS
from agentgate_hooks.gates import base_policy
from agentgate_hooks.gates.values import OPEN, Report
from agentgate_hooks.git import history
from agentgate_hooks.git.base import Base, find_base
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.items.model import Item
from agentgate_hooks.messages import Problem
from agentgate_hooks.policy import Policy

FORCE = "force"


def integration_name(item: Item) -> str:
    """Return the name under which `integrate` is recorded. No check of a policy can have it."""
    return f"integration of item {item.number}"


def of_gates(report: Report, commit: str, base: str, integrated: str | None) -> dict[str, Any]:
    """Return the proof of a review. `integrated` is the tree id that the policy's `integrate` passed on, if any."""
    gates = [{"name": gate.name, "id": gate.id, "status": gate.status, "flags": gate.flags} for gate in report.gates]
    return {"commit": commit, "tree_id": report.tree_id, "base": base, "gates": gates, "integrated": integrated}


def of_force(signed: Signed, commit: str | None) -> dict[str, Any]:
    return {"commit": commit, FORCE: json.loads(signed.encode())}


def is_forced(item: Item) -> bool:
    return FORCE in (item.proof or {})


def force_id(item: Item, revision: int, commit: str | None) -> str:
    """Return the hash that a force signs. It covers the revision, so it is void once the item is reopened."""
    named = ["agentgate force 1", item.number, item.uid, item.text, revision, commit]
    return hashlib.sha256(json.dumps(named).encode()).hexdigest()


class Verifier:
    def __init__(self, repo: Repo, project: state.State) -> None:
        self.repo, self.project = repo, project
        self._rules: dict[str, Policy] = {}
        self._errors: dict[bytes, str] = {}

    def error(self, item: Item) -> str:
        """Return why the item's proof does not hold, or an empty string if it does."""
        if not item.proof:
            return "that takes every gate and an integration, or a person's signed force"
        try:
            return self._force_error(item, item.proof) if is_forced(item) else self._gates_error(item, item.proof)
        except (KeyError, TypeError, ValueError):
            return "its proof cannot be read"
        except Problem as problem:
            return f"its proof cannot be examined: {problem.headline}"

    def _gates_error(self, item: Item, proof: Mapping[str, Any]) -> str:
        if any(gate["status"] != OPEN for gate in proof["gates"]) or not (proof["gates"] or proof["integrated"]):
            return "its gates were not open"
        if proof["integrated"]:
            result = results.latest(self.project, integration_name(item), proof["integrated"])
            if not result or result.outcome != PASS:
                return "the record holds no pass of its integration"
        return ""

    def _force_error(self, item: Item, proof: Mapping[str, Any]) -> str:
        signed = statement.parse(json.dumps(proof[FORCE]).encode())
        force, rules = signed.statement, self._rules_at(signed.statement.base)
        if (force.kind, force.answer, force.hash) != (FORCE, FORCE, force_id(item, item.revision, proof["commit"])):
            return "its force was signed for something else"
        if not signers.owner(rules.people, signed.signature.key):
            return "its force is not signed by a listed person"
        if (text := signed.encode()) not in self._errors:  # a run reads the whole board before each item
            self._errors[text] = signers.faults(rules, [signed])[0]
        return self._errors[text]

    def _rules_at(self, commit: str) -> Policy:
        """Return the base's policy at a commit, so that a force still holds after its signer has left the list."""
        if commit not in self._rules:
            base = find_base(self.repo)
            known = commit and self.repo.commit(commit)
            if base and known and history.merge_bases(self.repo, commit, [base.commit]) == [commit]:
                base = Base(base.ref, commit)
            loaded = base_policy.of_base(self.repo, base, None)
            self._rules[commit] = loaded.policy if loaded else Policy()
        return self._rules[commit]

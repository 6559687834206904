"""What a reviewer must see where a change weakens the tests: each test's old and new text, and the failure."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agentgate_hooks.checks.results import Comparison
from agentgate_hooks.ci.pull_request import PullState
from agentgate_hooks.gates import base_policy
from agentgate_hooks.gates.values import GateResult
from agentgate_hooks.suites import source


class Weakened(NamedTuple):
    check: str
    comparison: Comparison
    tests: Sequence[source.Versions]
    """Those that the comparison names, as far as their text was found."""


def with_texts(state: PullState) -> PullState:
    """Read the tests of the changed test files. After a check has run, git may not be started with the token."""
    facts = state.target.facts
    changed = {name: known.test_files for name, known in facts.checks.items() if known.test_files}
    return state._replace(
        earlier_tests={name: source.versions(facts.change.repo, files) for name, files in changed.items()}
    )


def of_gate(gate: GateResult, state: PullState) -> Iterator[Weakened]:
    """Yield what the built-in gate for tests asks about. For any other gate, yield nothing."""
    if gate.rule != base_policy.tests_gate(state.target.facts.rules):
        return
    for check in gate.checks:
        if check.verdict and (found := check.verdict.earlier) and found.weakened:
            yield Weakened(check.name, found, source.named(state.earlier_tests.get(check.name, ()), found.tests))

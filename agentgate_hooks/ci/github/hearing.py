"""One case with all that is known of it so far, and which of its checks should run next."""

from __future__ import annotations

import time
from collections.abc import Collection, Mapping
from typing import NamedTuple

from agentgate_hooks.checks.results import Result
from agentgate_hooks.checks.verdict import UNCHECKED
from agentgate_hooks.ci.github.cases import Case
from agentgate_hooks.ci.github.event import TARGET, Event
from agentgate_hooks.ci.github.reviews import Heard
from agentgate_hooks.gates import evaluate
from agentgate_hooks.gates.values import OPEN, SIGNED, CheckResult, ExternalInputs, Report
from agentgate_hooks.policy import Check

RUN_CHECKS = ALWAYS, NEVER, APPROVED = "true", "false", "approved"


class Hearing(NamedTuple):
    case: Case
    event: Event
    run_checks: str
    heard: Heard
    author: str | None = None
    results: Mapping[str, Result] = {}
    """Of the checks run on the event's head, by name."""

    def can_run(self, check: Check) -> bool:
        return bool(check.run) and self.run_checks != NEVER and self.event.name != TARGET

    @property
    def cannot_run(self) -> Collection[str]:
        """The checks for which an approval may stand in."""
        pull, checks = self.case.pull, self.case.facts.rules.checks.values()
        if self.event.name != TARGET and not (pull and pull.lacks_secrets):
            return ()
        return [check.name for check in checks if not self.can_run(check) or self._found_no_secret(check)]

    def _found_no_secret(self, check: Check) -> bool:
        """An agent without its key gives no verdict. Tests always give one, and a queue has the secrets."""
        result = self.results.get(check.name)
        gave_none = result is not None and result.outcome == UNCHECKED and not result.facts
        return gave_none and check.verdict != "exit-code" and self.event.pull is not None

    def judge(self) -> Report:
        facts, cannot_run = self.case.facts, self.cannot_run
        # What lands holds this pull request, so a check of that is a check of this.
        results = [
            result._replace(tree_id=facts.change.tree_id)
            for name, result in self.results.items()
            if name not in cannot_run
        ]
        return evaluate.judge(facts, ExternalInputs(self.heard.reviews, results, cannot_run, self.author), time.time())

    def next_check(self) -> Check | None:
        """In each gate's order, and none after one that does not pass."""
        reached = (found for gate in self.judge().gates for found in gate.checks if found.reached)
        return next((self.case.facts.rules.checks[found.name] for found in reached if self._is_due(found)), None)

    def _is_due(self, found: CheckResult) -> bool:
        check = self.case.facts.rules.checks[found.name]
        is_combined = self.case.head != self.event.head and found.how == SIGNED and check.verdict == "exit-code"
        return self.can_run(check) and check.name not in self.results and (found.finding.status != OPEN or is_combined)

    def lacks_only_checks(self) -> bool:
        """Whether checks that can run here are all that stands between this case and a pass."""
        return not self.heard.failure and all(
            (gate.checks and gate.approval.status == OPEN and all(map(self._may_pass, gate.checks)))
            for gate in self.judge().gates
            if gate.blocks
        )

    def _may_pass(self, found: CheckResult) -> bool:
        return found.finding.status == OPEN or self._is_due(found)

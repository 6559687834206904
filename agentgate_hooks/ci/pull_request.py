"""Judge one target with the reviews and check results known so far, and pick the check to run next."""

from __future__ import annotations

import time
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from agentgate_hooks.checks.results import Result
from agentgate_hooks.checks.verdict import UNCHECKED
from agentgate_hooks.ci.targets import Target
from agentgate_hooks.gates import evaluate
from agentgate_hooks.gates.values import OPEN, SIGNED, WEAKENED, CheckResult, ExternalInputs, Report, Review
from agentgate_hooks.messages import Problem
from agentgate_hooks.policy import Check, methods
from agentgate_hooks.suites.source import Versions

RUN_CHECKS = ALWAYS, NEVER, APPROVED, ONLY, ELSEWHERE = "true", "false", "approved", "only", "elsewhere"
"""The last two make a pair of jobs: one only runs the checks, and the other judges with its results."""


class JobSettings(NamedTuple):
    head: str
    """The commit on which checks run. In a merge queue it is not the target's own head."""
    run_checks: str
    enable_checks: str
    """The next step for a check that `run_checks` keeps from running."""
    unsigned_step: str
    """See `Job.unsigned_step`."""
    reviews_on: str = ""
    """The service whose reviews count as approvals, if any."""


class Reviews(NamedTuple):
    answers: Sequence[Review] = ()
    advice: Sequence[str] = ()
    failure: Problem | None = None
    """Why the reviews could not be read. One of them may be a no."""
    memberships: Mapping[str, Collection[str]] = {}


class PullState(NamedTuple):
    target: Target
    settings: JobSettings
    reviews: Reviews
    results: Mapping[str, Result] = {}
    """The checks that this job has run, by name."""
    earlier_tests: Mapping[str, Sequence[Versions]] = {}
    """By check, the tests in its changed test files. They are read before any check runs, for the report."""

    def declared(self, name: str) -> Check:
        """Return a check as it runs here: as the change declares it, which counts once `policy` is approved."""
        return self.target.facts.checks[name].to_run

    def can_run(self, name: str) -> bool:
        return methods.of(self.declared(name)).can_start and self.settings.run_checks != NEVER

    @property
    def replaceable_checks(self) -> Collection[str]:
        """The names of the checks for which an approval may stand in."""
        if not self.target.allows_stand_in:
            return ()
        return [name for name in self.target.facts.checks if not self.can_run(name) or self._lacked_its_secret(name)]

    def _lacked_its_secret(self, name: str) -> bool:
        """Whether it gave no verdict, as an agent without its key does. Tests always give one."""
        result, check = self.results.get(name), self.target.facts.rules.checks[name]
        gave_no_verdict = result is not None and result.outcome == UNCHECKED and not result.facts
        return gave_no_verdict and not check.by_exit_code and self.target.lacks_secrets

    def judge(self) -> Report:
        target, facts, replaceable = self.target, self.target.facts, self.replaceable_checks
        # A merge queue's commit contains this pull request, so its results count for the pull request's own tree.
        results = [
            result._replace(tree_id=facts.change.tree_id)
            for name, result in self.results.items()
            if name not in replaceable
        ]
        inputs = ExternalInputs(
            self.reviews.answers,
            results,
            replaceable,
            target.verified_author,
            target.author_can_write,
            self.reviews.memberships,
        )
        return evaluate.judge(facts, inputs, time.time())

    def next_check(self) -> str | None:
        """Return the first check that is due, in each gate's order. None is due after one that does not pass."""
        for gate in self.judge().gates:
            for found in gate.checks:
                if found.reached and self._is_due(found):
                    return found.name
        return None

    def _is_due(self, found: CheckResult) -> bool:
        if not self.can_run(found.name) or found.name in self.results or found.fail_stands:
            return False
        if found.needs_run or found.finding.status not in (OPEN, WEAKENED):
            return True
        # Tests that passed on the pull request alone can fail once it is combined with other work.
        is_combined = self.target.head != self.settings.head
        return is_combined and found.how == SIGNED and self.declared(found.name).by_exit_code

    def lacks_only_checks(self) -> bool:
        """Whether running the checks that are due could open every gate."""
        closed = [gate for gate in self.judge().gates if gate.blocks]
        return not self.reviews.failure and all(
            gate.checks and gate.approval.status == OPEN and all(map(self._may_pass, gate.checks)) for gate in closed
        )

    def _may_pass(self, found: CheckResult) -> bool:
        return found.finding.status == OPEN or self._is_due(found)


class PullResult(NamedTuple):
    state: PullState
    report: Report

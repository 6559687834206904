"""Whether an agent's turn is done, and if not, what the agent itself can do about it. No check runs here."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from agentgate_hooks import messages, state
from agentgate_hooks.checks import active, results, verdict
from agentgate_hooks.checks.findings import TestRun
from agentgate_hooks.checks.results import Result
from agentgate_hooks.gates import local, recorded_verdicts, turns, values
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.gates.turns import TurnWork
from agentgate_hooks.gates.values import FAILED, OPEN, STALE, WEAKENED, CheckResult, GateResult, Report, Scope
from agentgate_hooks.git import trees
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.policy import methods, patterns
from agentgate_hooks.policy.durations import format_duration
from agentgate_hooks.sessions import Turn


class Lack(NamedTuple):
    """One thing that keeps the work from being done."""

    reason: str
    check: CheckResult | None = None
    is_for_agent: bool = False
    """Sending the agent back may help."""


class Outcome(NamedTuple):
    work: TurnWork
    facts: Facts
    lacks: Sequence[Lack]
    passed: Sequence[str]
    """What the work has, such as `tests passed (12 tests)`."""
    changed_tests: Sequence[str]
    tests_await_approval: bool
    """Tests of the base were weakened. Those that only the person has need no approval."""


def judge(repo: Repo, project: state.State, turn: Turn, max_time: float) -> Outcome:
    """Return how the gates stand that apply to what this session changed in the turn."""
    facts, ordinary = local.preview(repo, project, Scope())
    work, report = turns.of_turn(project, turn, facts), ordinary
    if work.own and work.scope != Scope():
        facts, report = local.preview(repo, project, work.scope)
    outcome = _outcome(project, turn, max_time, work, facts, report, ordinary)
    is_stale = any(lack.check and lack.check.finding.status == STALE for lack in outcome.lacks)
    if is_stale and _is_committed(repo, work):
        # Git's hooks check a commit, without the uncommitted files that others have beside it.
        facts, report = local.preview(repo, project, work.scope._replace(head="HEAD"))
        of_commit = _outcome(project, turn, max_time, work, facts, report, ordinary)
        if of_commit.passed and not of_commit.lacks:
            return of_commit
    return outcome


def _is_committed(repo: Repo, work: TurnWork) -> bool:
    if not (head := repo.commit("HEAD")):
        return False
    committed = trees.entries(repo, head, [file.path for file in work.own])
    return all(committed.get(file.path) == file.new for file in work.own)


def _outcome(
    project: state.State, turn: Turn, max_time: float, work: TurnWork, facts: Facts, report: Report, ordinary: Report
) -> Outcome:
    """Return the outcome by `report`. `ordinary` is how the gates stand against the present base."""
    own = {file.path for file in work.own}
    gates = [gate for gate in report.gates if gate.name != values.TESTS_GATE and _concerns(gate, own, facts)]
    checks = {check.name: check for gate in gates for check in gate.checks}
    # A yes to the changes to the base's tests covers those to the person's, which the person was shown with them.
    tests_gate = ordinary.gate(values.TESTS_GATE)
    agreed = tests_gate is not None and tests_gate.status == OPEN
    settled = (OPEN, WEAKENED) if agreed else (OPEN,)
    rules = _Rules(facts.change.repo, project, turn, facts, own, max_time)
    lacks = [rules.lack(check) for check in checks.values() if check.finding.status not in settled and check.reached]
    lacks += [_lack_of_approval(gate) for gate in gates if _waits_for_a_person(gate)]
    passed = [_passed(check) for check in checks.values() if check.finding.status in settled]
    passed += [line for gate in gates if (line := local.approval_line(gate))]
    tests = {file.path for name in checks for file in facts.checks[name].test_files if file.old}
    tests -= {path for name in checks for path in facts.checks[name].may_skip}
    return Outcome(work, facts, lacks, passed, sorted(tests & own), tests_gate is not None and not agreed)


def _concerns(gate: GateResult, own: set[str], facts: Facts) -> bool:
    """Return whether the gate covers one of these files. One that is as the base has it is not among its `files`."""
    if not (gate.files or gate.at_fault or any(facts.checks[check.name].test_files for check in gate.checks)):
        return False  # the person's edits were stashed or taken back, and none was to a test
    is_covered = patterns.matcher(gate.rule.paths if gate.checks else ())
    return not own.isdisjoint([*gate.files, *gate.at_fault]) or any(map(is_covered, own))


def _waits_for_a_person(gate: GateResult) -> bool:
    return gate.approval.status != OPEN or (gate.status != OPEN and not gate.checks)


def _lack_of_approval(gate: GateResult) -> Lack:
    finding = gate.approval if gate.checks else values.Finding(gate.status, gate.reason, (), gate.next_step)
    step = finding.next_step.partition("\n")[0]
    return Lack(f"{gate.name}: {finding.reason.rstrip('.')}. {step}".strip())


def _passed(check: CheckResult) -> str:
    tests = check.verdict and check.verdict.tests
    if check.how == values.WAIVED or values.OVERRULED in check.flags:
        return check.finding.reason
    notes = [messages.count(tests.passed, "test")] if tests and tests.passed else []
    if values.FLAKY in check.flags:
        notes.append("after failing on the same content")
    return f"{check.name} passed" + (f" ({', '.join(notes)})" if notes else "")


class _Rules(NamedTuple):
    """Decides whether the agent is to blame for a check that has not passed."""

    repo: Repo
    project: state.State
    turn: Turn
    facts: Facts
    own: set[str]
    max_time: float

    def lack(self, check: CheckResult) -> Lack:
        name, result, finding = check.name, check.verdict, check.finding
        last = results.latest(self.project, name)
        if any(running.name == name for running in active.active(self.project)):
            return Lack(f"{name} is still running", check)
        if finding.status == WEAKENED:
            edits_tests = any(file.path in self.own for file in self.facts.checks[name].test_files)
            reason = f"{finding.reason}{_listed(finding.files)}"
            return Lack(reason, check, edits_tests and not check.needs_run and not self.turn.told_weakened)
        if result and result.outcome == verdict.UNCHECKED and result.cause != verdict.NO_REPORT:
            return Lack(f"{name} could not be checked: {result.reason}", check)
        if result and result.outcome == verdict.FAIL and self._failed_before(result):
            return Lack(f"{_failure(result)}, as it did before this prompt", check)
        reason = _failure(result) if result and finding.status == FAILED else finding.reason
        if last and last.seconds > self.max_time:
            took = format_duration(round(last.seconds))
            return Lack(f"{reason}; it last took {took}, so it is left for the push", check)
        if finding.status == STALE and finding.files and self.own.isdisjoint(finding.files):
            return Lack(f"someone else has changed files since {name} ran{_listed(finding.files)}", check)
        is_external = methods.of(self.facts.checks[name].to_run) == methods.EXTERNAL
        return Lack(reason, check, not is_external and (check.needs_run or finding.status == FAILED))

    def _failed_before(self, now: Result) -> bool:
        """Whether a test command has also failed on the content at the prompt, with every one of these failures."""
        if not (self.turn.tree and now.way.is_test_command):
            return False
        with self.repo.batched() as repo:
            rules = self.facts.rules
            before = recorded_verdicts.find(
                repo, self.project, rules.checks[now.name], rules, self.turn.tree, on_disk=True
            )
        if not before or before.result.outcome != verdict.FAIL:
            return False
        old, new = (result.tests or TestRun(None) for result in (before.result, now))
        return new.failed <= old.failed and bool(new.failed) == bool(old.failed) and {*new.failures} <= {*old.failures}


def _failure(result: Result) -> str:
    if result.outcome != verdict.FAIL:
        return f"{result.name} did not pass: {result.reason.rstrip('.')}"
    names = result.tests.failures if result.tests else ()
    return f"{result.name} failed{_listed(names or list(filter(None, [result.reason])))}"


def _listed(names: Sequence[str]) -> str:
    return f" ({', '.join(messages.truncate(names, 3))})" if names else ""

"""Choose what `agentgate check` runs."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from agentgate_hooks import messages, policy, sessions
from agentgate_hooks.checks import running, verdict
from agentgate_hooks.checks.results import Result, latest, objection, record_key, standing_fail
from agentgate_hooks.checks.session import CheckSpec
from agentgate_hooks.cli import nothing_to_run
from agentgate_hooks.gates.values import OPEN, POLICY_GATE, RECORDED, CheckResult, Report, Scope
from agentgate_hooks.git.location import Location
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.policy import methods
from agentgate_hooks.state import State
from agentgate_hooks.worktree import tree

if TYPE_CHECKING:
    from agentgate_hooks.gates.facts import Facts
    from agentgate_hooks.gates.run_checks import Work


Steps = dict[str, Callable[[], Result]]
"""For each check in order, its name and the function that runs it."""


class Plan:
    """Chooses the checks to run. `work` is None outside git, and for a plain command."""

    def __init__(
        self,
        place: Repo | Location,
        project: State,
        work: Work | None,
        launch: running.Launch,
        make_spec: Callable[[policy.Policy, str], CheckSpec],
    ) -> None:
        self.place, self.project, self.work, self.launch, self.make_spec = place, project, work, launch, make_spec
        self.rules = work.rules if work else policy.load(project)
        self.standing: list[Result] = []
        """The passes that make a run needless."""
        self.left_for_others: list[str] = []
        """A line for each needed check that no run can open."""
        self._unchanged: Facts | None = None
        """What `needed` found, if it asked for no run that could change it."""

    def needed(self) -> Steps | None:
        """Return what the gates need, or None if no gate names a check."""
        from agentgate_hooks.gates import local, run_checks

        if not (self.work and any(gate.checks for gate in (self.work.base_rules or self.rules).gates.values())):
            return None
        keys = [record_key(name, None) for name in (self.work.base_rules or self.rules).checks]
        entries = nothing_to_run.last_entries(self.project, keys)
        facts, report = local.preview(self.work.repo, self.project, self.work.scope)
        due = {check.name: check for check in run_checks.due(facts, report, in_a_hook=False)}
        others = {check.name: check for gate in report.gates for check in gate.checks if check.name not in due}
        self.standing = [one.verdict for one in others.values() if one.verdict and one.verdict.outcome == verdict.PASS]
        self.left_for_others = [
            f"{one.finding.reason}. {one.finding.next_step.splitlines()[0]}"
            for one in others.values()
            if one.finding.next_step
        ]
        if facts.scope == Scope() and _rests_on_the_record_alone(report):
            basis = nothing_to_run.Basis(facts.change.tree_id, facts.change.parents, facts.change.base or ())
            nothing_to_run.remember(self.project, self.why_nothing_runs(), basis, keys, entries)
        self._unchanged = None if due else facts
        return self._steps(facts, due)

    def _steps(self, facts: Facts, due: Mapping[str, CheckResult]) -> Steps:
        from agentgate_hooks.gates import run_checks

        assert self.work
        work, steps = run_checks.Work.of(facts, self.work.repo, self.project), Steps()
        for name, check in due.items():
            known = facts.checks[name]
            own = policy.Policy(
                checks={name: policy.Check(**{**vars(known.to_run), "criteria": None})}, record=facts.rules.record
            )
            check_spec = self.make_spec(own, name)._replace(criteria=list(known.edited_criteria))
            steps[name] = partial(run_checks.complete, work, facts, check, self.launch, check_spec)
        return steps

    def for_turn(self, names: Sequence[str]) -> Steps:
        """Return the runs that the end of an agent's turn would still ask for, of these or of all.

        There the base is that of the prompt, and the person's tests count like the base's.
        """
        if not (self.work and self.work.scope == Scope() and (turn := sessions.turn_under_way(self.project))):
            return {}
        from agentgate_hooks.gates import collect, local, run_checks, turns

        repo, project = self.work.repo, self.project
        try:
            work = turns.of_turn(project, turn, self._unchanged or collect.gather(repo, project, Scope()))
        except messages.Problem:  # a named check needs no gate, and the end of the turn reports this
            return {}
        if not work.own or work.scope == Scope():
            return {}
        facts, report = local.preview(repo, project, work.scope)
        wanted = {name.lower() for name in names or facts.checks}
        due = {
            check.name: check
            for check in run_checks.due(facts, report, in_a_hook=False)
            if check.name.lower() in wanted
        }
        return self._steps(facts, due)

    def why_nothing_runs(self) -> str:
        passed = ", ".join(result.name for result in self.standing)
        why = f"{passed} passed on this content" if passed else "no gate needs a command run for this change"
        return f"Nothing to run: {why}."

    def named(self, names: Sequence[str], *, to_sign: bool, reuse_reviews: bool = False) -> Steps:
        steps: Steps = {}
        for name in names:
            check_spec = self.make_spec(self._rules_with(name), name)
            if not check_spec.way.method.can_start:  # its verdict is made elsewhere, but it is signed here
                steps[check_spec.name] = partial(
                    lambda result: result, _reported_verdict(self.place, self.project, check_spec, to_sign=to_sign)
                )
            elif reuse_reviews and (review := self._earlier_review(check_spec)):
                steps[check_spec.name] = partial(lambda result: result, review)
            elif self.work:
                steps[check_spec.name] = partial(self.work.run, check_spec, self.launch)
            else:
                steps[check_spec.name] = partial(running.run, self.place, self.project, check_spec, self.launch)
        return steps

    def _earlier_review(self, check_spec: CheckSpec) -> Result | None:
        """Return what a model has already said of this content."""
        if not (self.work and check_spec.way.method.calls_a_model):
            return None
        result = latest(self.project, check_spec.name, self.work.tree_id)
        if result and (result.outcome == verdict.FAIL or not objection(result, check_spec.check, check_spec.criteria)):
            return standing_fail(self.project, result) or result
        return None

    def without_models(self, steps: Steps) -> Steps:
        """Return the steps that call no model, and note the others as left."""
        left = [name for name in steps if name and methods.of(self._rules_with(name).checks[name]).calls_a_model]
        self.left_for_others += [f"{name} was not run. To run it: {messages.command('check', name)}" for name in left]
        return {name: step for name, step in steps.items() if name not in left}

    def _rules_with(self, name: str) -> policy.Policy:
        """Return the policy that declares a check: the work's, or the base's if the work's lacks it."""
        if self.work and name.lower() not in map(str.lower, self.rules.checks):
            base = self.work.base_rules
            if base and name.lower() in map(str.lower, base.checks):
                return base
        return self.rules


def _rests_on_the_record_alone(report: Report) -> bool:
    """Return whether every needed check has a recorded pass, and none needs an approval, which can expire."""
    checks = [check for gate in report.gates for check in gate.checks]
    have_passed = all(check.finding.status == OPEN and check.how == RECORDED and not check.flags for check in checks)
    return have_passed and not report.gate(POLICY_GATE)


def _reported_verdict(place: Repo | Location, project: State, check_spec: CheckSpec, *, to_sign: bool) -> Result:
    """Return the recorded verdict on this tree for a check without a command, or say how to get one."""
    tree_id = tree.working_tree(place, project).tree_id if to_sign and isinstance(place, Repo) else None
    if tree_id and (result := latest(project, check_spec.name, tree_id)):
        return result
    step = f"Report it with: {messages.command('begin', check_spec.name)}"
    if check_spec.way.checker:
        step = f"Have your agent start its `{check_spec.way.checker}` subagent."
    lacks = ", and no verdict on these files to sign" if to_sign else ""
    raise messages.Problem(f"The check {check_spec.name} has no command to run{lacks}.", (), step)

"""Run checks on exactly the content that a scope names, and then the earlier tests where test files changed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from agentgate_hooks import messages, policy, prompts, sessions, state
from agentgate_hooks.approvals import ids
from agentgate_hooks.checkouts import ignored
from agentgate_hooks.checks import brief, results, running, verdict
from agentgate_hooks.checks.results import Result, RunMethod
from agentgate_hooks.checks.running import Launch
from agentgate_hooks.checks.session import CheckSpec
from agentgate_hooks.gates import base_policy, change, check_states, turns
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.gates.values import OPEN, CheckResult, Report, Scope
from agentgate_hooks.git import history, trees
from agentgate_hooks.git.base import Base
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.policy import Policy, patterns
from agentgate_hooks.suites import changes
from agentgate_hooks.worktree import tree

if TYPE_CHECKING:
    from agentgate_hooks.checks.in_scratch import Scratch

_MAX_PROMPTS = 9


class Work:
    """The content that a scope names, and the base that it is compared with. Each is read when it is first needed."""

    def __init__(self, repo: Repo, project: state.State, scope: Scope) -> None:
        self.repo, self.project, self.scope = repo, project, scope
        self.private = tree.private(repo, project)

    @staticmethod
    def of(facts: Facts, repo: Repo, project: state.State) -> Work:
        """Return the work that was just judged, without reading it again."""
        work = Work(repo, project, facts.scope)
        work.tree_id, work.start = facts.change.tree_id, facts.change.start
        work.base_rules = facts.rules if facts.verified or facts.scope.protected is not None else None
        return work

    @contextmanager
    def _batched(self) -> Iterator[None]:
        """Share git processes among the reads in this block. Run no check in it, as that could change the config."""
        plain = self.private
        try:
            with plain.batched() as self.private:
                yield
        finally:
            self.private = plain

    @cached_property
    def tree_id(self) -> str:
        return change.tree_of(self.repo, self.project, self.scope)

    @cached_property
    def _base(self) -> Base | None:
        with self.private.batched() as repo:
            return change.base_of(repo, self.scope)

    @cached_property
    def start(self) -> str:
        """The merge base, or else the commit that the work follows."""
        head = self.scope.head and self.repo.commit(self.scope.head)
        parents = [head] if head else history.pending_parents(self.private)
        starts = history.merge_bases(self.repo, self._base.commit, parents) if self._base else parents
        return starts[0] if starts else trees.empty_tree(self.repo.object_format)

    @cached_property
    def base_rules(self) -> Policy | None:
        loaded = base_policy.of_base(self.private, self._base, self.project.shared("base-policy.cache"))
        return loaded.policy if loaded else None

    @cached_property
    def rules(self) -> Policy:
        """The work's own policy."""
        if self.scope.is_working_tree:
            return policy.load(self.project)
        text = base_policy.file_at(self.private, self.tree_id, policy.PATH)
        return Policy() if text is None else policy.parse(text)

    @cached_property
    def _ignored(self) -> ignored.Ignored:
        return ignored.find(self.repo)

    def run(self, spec: CheckSpec, launch: Launch) -> Result:
        """Run a check, in place if the working tree holds just this content, and then its earlier tests."""
        if spec.way.verdict != verdict.EXIT_CODE and not launch.brief:
            spec = spec._replace(base=self.review_base(sessions.turn_under_way(self.project)))
            launch = launch._replace(brief=self.brief(spec.criteria, spec.base, launch.task))
        spec = self._with_fixtures(spec)
        left_out = self._left_out(spec) if spec.way.is_test_command else []
        if not left_out and (self.scope.is_working_tree or tree.is_checked_out(self.repo, self.project, self.tree_id)):
            result = running.run(self.repo, self.project, spec, launch)
        else:
            launch.tell(f"{spec.name or 'the check'} runs in a scratch checkout of just this content")
            with self._scratch(spec) as place:
                result = place.run(spec, self.tree_id, launch)
        if left_out and result.outcome != verdict.PASS:
            result = _naming_ignored(result, left_out, ignored.may_be_source(self._ignored))
        # A commit or an index does not gain the files that the check wrote, as the working tree does.
        return self.with_earlier_tests(result, spec, launch, None if self.scope.is_working_tree else self.tree_id)

    def review_base(self, turn: sessions.Turn | None) -> str | None:
        """Return the commit that a review starts from: in a turn, before what was committed onto the base in it."""
        try:
            earlier = turns.earlier_base(self.repo, turn, self._base) if turn and not self.scope.base else None
            return Work(self.repo, self.project, self.scope._replace(base=earlier)).start if earlier else self.start
        except messages.Problem:  # the gate says what is wrong with the base
            return None

    def brief(
        self, criteria: Sequence[str], base: str | None, given: brief.Quote | None = None, session: str | None = None
    ) -> str:
        """Return a reviewer's brief. The task is what was `given`, after the prompts unless a person gave it."""
        asked = [] if given and given.source != brief.GIVEN_BY_BUILDER else prompts.recent(self.project, session)
        del asked[1:-_MAX_PROMPTS]  # the first one usually says what the session is for
        task = [*(brief.Quote(brief.PROMPT, text) for text in asked), *filter(None, [given])]
        if base:
            with suppress(messages.Problem):  # too many files: the check says so
                return brief.write(criteria, task, base, trees.differences(self.private, base, self.tree_id))
        return brief.write(criteria, task)

    def in_place(self, spec: CheckSpec) -> CheckSpec | None:
        """Return the check as `run` would start it in the working tree, or None if it needs a scratch checkout."""
        return self._with_fixtures(spec) if self.scope.is_working_tree and not self._left_out(spec) else None

    def _with_fixtures(self, spec: CheckSpec) -> CheckSpec:
        if self.scope.ci or not (spec.name and spec.way.is_test_command):
            return spec
        is_dependency = patterns.matcher(spec.way.dependencies)
        paths = ignored.fixtures(self.repo, self._ignored)
        return spec._replace(fixtures=[path for path in paths if not is_dependency(path)])

    def _left_out(self, spec: CheckSpec) -> list[str]:
        """Return the files on disk that must not take part in a pass for this content."""
        fixtures = () if self.scope.is_working_tree else spec.fixtures
        return list(dict.fromkeys([*self._needed_but_ignored(spec), *fixtures]))

    def _needed_but_ignored(self, spec: CheckSpec) -> list[str]:
        """Return the ignored files that look like source of this work."""
        if self.scope.ci:  # only the job's own steps can have made such files
            return []
        is_dependency = patterns.matcher(spec.way.dependencies)
        if not (candidates := [path for path in ignored.may_be_source(self._ignored) if not is_dependency(path)]):
            return []
        with self.private.batched() as repo:
            return ignored.needed_by(repo, self.tree_id, self._files(self.tree_id), candidates)

    def _files(self, tree_id: str) -> list[trees.Changed]:
        return [
            file for file in trees.differences(self.private, self.start, tree_id) if not policy.is_evidence(file.path)
        ]

    @contextmanager
    def _scratch(self, spec: CheckSpec) -> Iterator[Scratch]:
        from agentgate_hooks.checkouts import scratch
        from agentgate_hooks.checks.in_scratch import Scratch

        with scratch.reserved(self.private, self.project, self._ignored) as checkout:
            yield Scratch(checkout, self.project, self.rules.setup, self._left_out(spec))

    def with_earlier_tests(self, result: Result, spec: CheckSpec, launch: Launch, tree_id: str | None = None) -> Result:
        """If test files changed, add to a pass how the base's tests fare on `tree_id`, or on its own tree."""
        tree_id = tree_id or result.tree_after or result.tree_id
        with self._batched():
            declared = self.base_rules.checks.get(result.name) if self.base_rules else None
            if not (declared and tree_id and result.outcome == verdict.PASS and changes.has_test_files(declared)):
                return result
            start, files = check_states.earlier_side(self.private, self.project, self.start, tree_id, self.scope)
            # A branch that is behind the base has another policy too, though it did not change it.
            edits_policy = any(file.path == policy.PATH for file in self._files(tree_id))
            edited = self.rules.checks.get(result.name, declared) if edits_policy else declared
            cache = check_states.tests_cache(self.project, self.scope)
            suite = changes.find(self.private, start, tree_id, files, declared, edited, cache)
        if not suite.files:
            return result
        from agentgate_hooks.checks import earlier_tests

        base_spec = spec._replace(check=declared, way=RunMethod.of(declared), criteria=())
        identity, base_tree = ids.of_changes(suite.files), tree.tree_id(self.repo, self.project, start)
        try:
            with self._scratch(spec) as place:
                tests = earlier_tests.EarlierTests(place, base_spec, suite, result, launch)
                earlier = tests.compare(identity, tree_id, base_tree)
        except earlier_tests.Interrupted as stop:
            return result._replace(outcome=verdict.UNCHECKED, reason=str(stop), cause=verdict.INTERRUPTED)
        except (OSError, messages.Problem) as error:
            earlier = earlier_tests.not_run(messages.as_problem(error).headline)._replace(id=identity)
        result = result._replace(earlier=earlier)
        results.write(self.project, result, required=spec.record_required, **spec.context)
        return result


def _naming_ignored(result: Result, paths: Sequence[str], ignored_files: Sequence[str]) -> Result:
    causes = [f"{path} is {'ignored by' if path in ignored_files else 'not in'} git" for path in paths]
    facts = messages.truncate([f"{cause}, so the check ran without it" for cause in causes], 10)
    step = (
        "If the work needs that, take it out of any ignore rules and commit it. "
        f"If a build generates it, name it in `checks.{result.name}.dependencies` in {policy.PATH}."
    )
    return result._replace(facts=[*result.facts, *facts], next_step=step)


def spec_of(facts: Facts, name: str) -> CheckSpec:
    """Return how to run a check that a gate needs."""
    known = facts.checks[name]
    return CheckSpec.of(known.to_run, known.edited_criteria, required=facts.rules.record.required)


def complete(work: Work, facts: Facts, standing: CheckResult, launch: Launch, spec: CheckSpec | None = None) -> Result:
    """Do what is left for a check: only its earlier tests if it has passed on this content, or else all of it."""
    spec, passed = spec or spec_of(facts, standing.name), standing.verdict
    if passed and standing.fail_stands:
        launch.tell(f"{standing.name} has failed on this content, so it is not asked again.")
        return passed._replace(next_step=standing.finding.next_step)
    if passed and not results.objection(passed, spec.check, spec.criteria) and not facts.checks[spec.name].lacking:
        return work.with_earlier_tests(passed, spec, launch, facts.change.tree_id)
    return work.run(spec, launch)


def due(facts: Facts, report: Report, *, in_a_hook: bool) -> Iterator[CheckResult]:
    """Return the checks that agentgate can start and the gates still need, in order.

    A hook runs only test commands, only for gates that hold there, and repeats no failure.
    """
    for gate in report.gates:
        target = facts.target(gate.name)
        if in_a_hook and (not gate.enforced or (target and target.blocker)):
            continue
        for check in gate.checks:
            way = RunMethod.of(facts.checks[check.name].to_run)
            if check.finding.status == OPEN or not way.method.can_start:
                continue
            if in_a_hook:
                if check.needs_run and check.reached and way.is_test_command:
                    yield check
            elif check.needs_run or not (check.verdict and check.verdict.outcome == verdict.PASS):
                yield check


def run_missing(
    repo: Repo, project: state.State, facts: Facts, report: Report, launch: Launch, show: Callable[[Result], object]
) -> tuple[Facts, Report]:
    """Run the test commands that a git hook needs and that have not run on this content. Judge the gates again."""
    from agentgate_hooks.gates import local

    done: set[str] = set()
    while check := next((check for check in due(facts, report, in_a_hook=True) if check.name not in done), None):
        done.add(check.name)
        launch.tell(f"agentgate: running the check {check.name} on this content.")
        show(result := complete(Work.of(facts, repo, project), facts, check, launch))
        facts, report = local.preview(repo, project, facts.scope)
        if result.outcome != verdict.PASS:
            break
    return facts, report

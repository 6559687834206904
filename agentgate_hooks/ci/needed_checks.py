"""Run the checks that the gates still need, on the job's head. Only here does the change's code run."""

from __future__ import annotations

import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from agentgate_hooks.checks import brief, running, verdict
from agentgate_hooks.checks.results import Comparison, Result
from agentgate_hooks.checks.session import CheckSpec
from agentgate_hooks.ci import isolation, workspace
from agentgate_hooks.ci.job import Job
from agentgate_hooks.ci.log import Log
from agentgate_hooks.ci.pull_request import PullState
from agentgate_hooks.gates import run_checks
from agentgate_hooks.git import fetch, trees
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.messages import truncate
from agentgate_hooks.state import State
from agentgate_hooks.worktree import tree


def run(job: Job, repo: Repo, states: Sequence[PullState], advice: list[str]) -> list[PullState]:
    """Return the states with their results. A check runs once, however many gates and pull requests need it."""
    project, head = State(repo), states[0].settings.head
    with job.token.added_to(repo).batched() as signed_in:
        tree_id = tree.tree_id(signed_in, project, head)
        fetch.complete_commits(signed_in, [commit for state in states for commit in _compared_commits(state)])
        original = workspace.switch(signed_in, head)
    states, is_first = list(states), True
    with isolation.isolated(job, repo, advice), workspace.leftovers_ignored(repo) as ignore_leftovers:
        try:
            while spec := _next_spec(states):
                if not is_first:
                    workspace.reset(repo, head)
                ignore_leftovers()
                with _launch(job.log, spec.name) as launch:
                    result, is_first = running.run(repo, project, spec, _briefed(launch, states, spec)), False
                    result = _require_tree(result, tree_id, tree.private(repo, project))
                    states = [_with_result(repo, state, spec, result, launch) for state in states]
        finally:
            # Still isolated, since a check can leave git a filter to run.
            advice += workspace.restore(repo, original)
    return states


def _compared_commits(state: PullState) -> list[str]:
    """Return the commits whose files the earlier tests need, or a reviewer does to see the change."""
    facts = state.target.facts
    is_compared = any(known.test_files or known.to_run.agent for known in facts.checks.values())
    return [state.target.head, facts.change.start] if is_compared else []


def _next_spec(states: Sequence[PullState]) -> CheckSpec | None:
    due = (run_checks.spec_of(state.target.facts, name) for state in states if (name := state.next_check()))
    return next(due, None)


@contextmanager
def _launch(log: Log, name: str) -> Iterator[running.Launch]:
    with log.check_output(name) as (stdout, stderr):
        yield running.Launch(stdout=stdout, stderr=stderr, stdin=subprocess.DEVNULL, tell=log.say, reuses_passes=False)


def _briefed(launch: running.Launch, states: Sequence[PullState], spec: CheckSpec) -> running.Launch:
    if spec.check.by_exit_code:
        return launch
    target = next(state.target for state in states if state.next_check() == spec.name)
    task = [brief.Quote(brief.PULL_REQUEST, target.pull.text)] if target.pull and target.pull.text else []
    return launch._replace(brief=brief.write(spec.criteria, task, target.facts.change.start, target.facts.change.files))


def _with_result(repo: Repo, state: PullState, spec: CheckSpec, result: Result, launch: running.Launch) -> PullState:
    facts = state.target.facts
    # Pull requests into different branches can have different checks under one name.
    if spec.name not in facts.checks or run_checks.spec_of(facts, spec.name) != spec:
        return state
    if facts.checks[spec.name].test_files and result.outcome == verdict.PASS:
        result = _with_earlier_tests(repo, state, spec, result, launch)
    return state._replace(results={**state.results, spec.name: result})


def _with_earlier_tests(
    repo: Repo, state: PullState, spec: CheckSpec, passed: Result, launch: running.Launch
) -> Result:
    facts = state.target.facts
    work = run_checks.Work.of(facts, repo, State(repo))
    if passed.tree_id == work.tree_id:
        return work.with_earlier_tests(passed, spec, launch, work.tree_id)
    # In a merge queue, tests that other work adds would hide those that this pull request removes.
    alone = work.run(spec, launch)
    reason = f"the earlier tests could not be compared, as {spec.name} does not pass on this change alone"
    failed = Comparison(facts.checks[spec.name].test_files_id, reason, completed=False)
    return passed._replace(earlier=alone.earlier or failed)


def _require_tree(result: Result, tree_id: str, private: Repo) -> Result:
    """Return the result, or `unchecked` if the check saw other files than the commit's."""
    if not result.tree_id:
        return result._replace(facts=result.facts or [result.reason])
    if result.tree_id == tree_id:
        return result
    paths = [file.path for file in trees.differences(private, tree_id, result.tree_id)]
    step = "Ignore these files in .gitignore, or stop the earlier step or check that writes them."
    reason = "the workspace did not hold just this commit's files"
    return result._replace(outcome=verdict.UNCHECKED, reason=reason, criteria=(), facts=truncate(paths), next_step=step)

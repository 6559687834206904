"""Run the checks that the gates still need, on the job's head. Only here does the change's code run."""

from __future__ import annotations

import subprocess
from collections.abc import Sequence

from agentgate_hooks.checks import running, verdict
from agentgate_hooks.checks.results import Result
from agentgate_hooks.checks.session import CheckSpec
from agentgate_hooks.ci import isolation, workspace
from agentgate_hooks.ci.job import Job
from agentgate_hooks.ci.log import Log
from agentgate_hooks.ci.pull_request import PullState
from agentgate_hooks.git import trees
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.messages import truncate
from agentgate_hooks.state import State
from agentgate_hooks.worktree import tree


def run(job: Job, repo: Repo, states: Sequence[PullState], advice: list[str]) -> list[PullState]:
    """Return the states with their results. A check runs once, however many gates and pull requests need it."""
    project, head = State(repo), states[0].settings.head
    with job.token.added_to(repo).batched() as signed_in:
        tree_id = tree.tree_id(signed_in, project, head)
        original = workspace.switch(signed_in, project, head)
    states, existing, is_first = list(states), set(original.untracked), True
    with isolation.isolated(job, repo, advice):
        try:
            while spec := _next_spec(states):
                if not is_first:
                    workspace.reset(repo, head)
                result, is_first = _run(repo, project, spec, job.log), False
                result = result._replace(made=[path for path in result.made if path not in existing])
                existing.update(result.made)
                result = _require_tree(result, tree_id, tree.private(repo, project))
                states = [_with_result(state, spec, result) for state in states]
        finally:
            # Still isolated, since a check can leave git a filter to run.
            advice += workspace.restore(repo, original)
    return states


def _spec(state: PullState, name: str) -> CheckSpec:
    facts = state.target.facts
    return CheckSpec.of(facts.rules.checks[name], facts.checks[name].criteria, required=facts.rules.record.required)


def _next_spec(states: Sequence[PullState]) -> CheckSpec | None:
    return next((_spec(state, check.name) for state in states if (check := state.next_check())), None)


def _with_result(state: PullState, spec: CheckSpec, result: Result) -> PullState:
    # Pull requests into different branches can have different checks under one name.
    if spec.name not in state.target.facts.checks or _spec(state, spec.name) != spec:
        return state
    return state._replace(results={**state.results, spec.name: result})


def _run(repo: Repo, project: State, spec: CheckSpec, log: Log) -> Result:
    with log.check_output(spec.name) as (stdout, stderr):
        return running.run(repo, project, spec, running.Launch(stdout=stdout, stderr=stderr, stdin=subprocess.DEVNULL))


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

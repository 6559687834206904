"""Run the checks that the gates still need, on the event's head. Only here does the change's code run."""

from __future__ import annotations

import subprocess
from collections.abc import Sequence

from agentgate_hooks.checks import running, session, verdict
from agentgate_hooks.checks.results import Result
from agentgate_hooks.ci.github import confinement, workspace
from agentgate_hooks.ci.github.hearing import Hearing
from agentgate_hooks.ci.github.log import Log
from agentgate_hooks.ci.github.origin import Origin
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.git import trees
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.messages import truncate
from agentgate_hooks.policy import Check
from agentgate_hooks.state import State
from agentgate_hooks.worktree import tree


def run(origin: Origin, project: State, hearings: Sequence[Hearing], log: Log) -> list[Hearing]:
    """The same hearings with the results. A check runs once, however many gates and pull requests need it."""
    repo, head = origin.repo, origin.run.event.head
    tree_id = tree.tree_id(repo, project, head)
    results: dict[str, Result] = {}
    informed = [hearing._replace(results=results) for hearing in hearings]
    before = workspace.take(origin, project, head)
    with confinement.confined(repo, origin.run.token, origin.advice):
        try:
            for hearing in informed:
                while check := hearing.next_check():
                    if results:
                        workspace.reset(repo, head)
                    result = _run(repo, project, check, hearing.case.facts, log)
                    there = before.untracked.union(*(earlier.made for earlier in results.values()))
                    result = result._replace(made=[path for path in result.made if path not in there])
                    results[check.name] = _of_tree(result, tree_id, hearing.case.facts.change.repo)
        finally:
            # Still confined: a checker can leave git a filter to run.
            workspace.give_back(origin, before)
    return informed


def _run(repo: Repo, project: State, check: Check, facts: Facts, log: Log) -> Result:
    terms = session.CheckSpec.of(check, facts.checks[check.name].criteria, required=facts.rules.record.required)
    with log.checker(check.name) as (stdout, stderr):
        return running.run(repo, project, terms, running.Launch(stdout=stdout, stderr=stderr, stdin=subprocess.DEVNULL))


def _of_tree(result: Result, tree_id: str, private: Repo) -> Result:
    """A verdict on other files than the commit's says nothing of it."""
    if result.tree_id in (tree_id, None):
        return result if result.tree_id else result._replace(facts=result.facts or [result.reason])
    paths = [file.path for file in trees.differences(private, tree_id, str(result.tree_id))]
    step = "Ignore these files in .gitignore, or stop the earlier step or check that writes them."
    reason = "the workspace did not hold just this commit's files"
    return result._replace(outcome=verdict.UNCHECKED, reason=reason, criteria=(), facts=truncate(paths), next_step=step)

"""A run of a check's own command that an agent starts itself, between two hook calls.

It counts only if `agentgate check` would have done just the same. In any doubt it leaves no verdict at all.
"""

from __future__ import annotations

import os

from agentgate_hooks import state
from agentgate_hooks.checkouts import python_imports
from agentgate_hooks.checks import environment, results, session, verdict
from agentgate_hooks.checks.results import Result
from agentgate_hooks.checks.session import CheckSpec
from agentgate_hooks.checks.suite_run import SuiteRun
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.policy import patterns
from agentgate_hooks.worktree import build_output


def begin(repo: Repo, project: state.State, spec: CheckSpec) -> str | None:
    """Take the first fingerprint, and return the token for `end`. None if such a run could not count."""
    variables = dict(os.environ)  # the agent's shell inherits the harness's, as this process does
    if {**environment.for_tests(variables, repo.root), **spec.way.env} != variables or spec.way.read_only:
        return None
    if python_imports.would_import_elsewhere(repo, variables):
        return None
    begun = session.begin(repo, project, spec, held=False)
    begun.pause()  # the harness may yet refuse the call, and then nothing would end it
    return begun.save()


def end(repo: Repo, project: state.State, token: str, status: int | None, output: str) -> Result | None:
    """Record the run's verdict, if it counts."""
    begun = session.resume(project, token, once=True)
    try:
        if status is None or _was_disturbed(begun):
            return None
        suite = SuiteRun(repo, begun.terms.way)
        suite.reading(lambda data: None)(output.encode(errors="replace"))
        said = suite.weigh(verdict.from_status(status), begun.began)
        is_sure = said.outcome != verdict.UNCHECKED and (not suite.runners or _ran_the_suite(begun, said, output))
        return session.end(begun, said) if is_sure else None
    finally:
        begun.close()


def _was_disturbed(begun: session.Session) -> bool:
    """Whether files changed during the run. Here that may have been a parallel call, and not the check."""
    diff, is_allowed = begun.compare(final=True), patterns.matcher(begun.terms.way.may_change)
    new = [path for path in diff.new if not build_output.is_output(begun.project.root, path)]
    return bool(diff.moved) or not all(map(is_allowed, [*diff.changed, *diff.rewritten, *new]))


def _ran_the_suite(begun: session.Session, said: verdict.Verdict, output: str) -> bool:
    """The agent's shell may have settings that no hook can see, so the runner's report has to bear the run out."""
    tests = said.tests or verdict.TestRun(None)
    if said.outcome == verdict.FAIL:
        return bool(tests.failed)
    last = results.latest(begun.project, begun.terms.name)
    expected = (last.tests.passed or 0) + last.tests.failed if last and last.tests else 0
    return (tests.passed or 0) >= max(expected, 1) and " deselected" not in output

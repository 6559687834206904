"""A run of a check's own command that an agent starts itself, between two hook calls.

It counts only if `agentgate check` would have done just the same. In any doubt it leaves no verdict at all.
"""

from __future__ import annotations

import os
import re

from agentgate_hooks import state
from agentgate_hooks.checkouts import python_imports
from agentgate_hooks.checks import environment, results, session, verdict
from agentgate_hooks.checks.findings import TestRun
from agentgate_hooks.checks.results import Result
from agentgate_hooks.checks.session import CheckSpec
from agentgate_hooks.checks.suite_run import SuiteRun
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.worktree import build_output

_WROTE_SNAPSHOTS = r"Snapshots\b.*\d+ written"
"""In the summary of jest or vitest."""


def begin(repo: Repo, project: state.State, spec: CheckSpec) -> str | None:
    """Take the first fingerprint, and return the token for `end`. None if such a run could not count."""
    variables = dict(os.environ)  # the agent's shell inherits the harness's, as this process does
    if environment.for_tests(variables, repo.root) != variables or spec.way.read_only:
        return None
    if python_imports.would_import_elsewhere(repo, variables):
        return None
    check_session = session.begin(repo, project, spec, stays=False)
    check_session.pause()  # the harness may yet refuse the call, and then nothing would end it
    return check_session.save()


def end(repo: Repo, project: state.State, token: str, status: int | None, output: str) -> Result | None:
    """Record the run's verdict, if it counts."""
    check_session = session.resume(project, token, once=True)
    try:
        if status is None or _was_disturbed(check_session, output):
            return None
        suite = SuiteRun(repo, check_session.check_spec.way)
        suite.reading(lambda data: None)(output.encode(errors="replace"))
        given = suite.weigh(verdict.from_status(status), check_session.began)
        is_sure = given.outcome != verdict.UNCHECKED and (
            not suite.runners or _ran_the_suite(check_session, given, output)
        )
        return session.end(check_session, given) if is_sure else None
    finally:
        check_session.close()


def _was_disturbed(check_session: session.Session, output: str) -> bool:
    """Return whether files changed during the run. Here that may have been a parallel call, and not the check."""
    diff, is_allowed = check_session.compare(final=True), check_session.check_spec.way.may_change_matcher()
    new = [path for path in diff.new if not build_output.is_output(check_session.project.root, path)]
    if re.search(_WROTE_SNAPSHOTS, output):
        new = [path for path in new if not path.endswith(".snap")]
    return bool(diff.moved) or not all(map(is_allowed, [*diff.changed, *diff.rewritten, *new]))


def _ran_the_suite(check_session: session.Session, given: verdict.Verdict, output: str) -> bool:
    """Return whether the runner's report shows a whole run. The agent's shell may have settings that no hook sees."""
    tests = given.tests or TestRun(None)
    if given.outcome == verdict.FAIL:
        return bool(tests.failed)
    last = results.latest(check_session.project, check_session.check_spec.name)
    expected = (last.tests.passed or 0) + last.tests.failed if last and last.tests else 0
    return (tests.passed or 0) >= max(expected, 1) and " deselected" not in output

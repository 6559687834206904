"""Run the base's tests on the changed code, and say whether the change weakened them."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Mapping, Sequence

from agentgate_hooks import messages
from agentgate_hooks.checks import results, running, verdict
from agentgate_hooks.checks.findings import TestRun
from agentgate_hooks.checks.in_scratch import Scratch
from agentgate_hooks.checks.results import Comparison, Result
from agentgate_hooks.checks.session import CheckSpec
from agentgate_hooks.policy import Check
from agentgate_hooks.suites import extras, narrowing, source
from agentgate_hooks.suites.changes import Earlier, SuiteChange
from agentgate_hooks.worktree import tree

_MAX_NAMES = 100


class Interrupted(Exception):
    """A signal stopped one of the runs, so nothing was found out."""


class EarlierTests:
    """One comparison. `spec` is the check as the base declares it, and `own` the change's pass of its own tests."""

    def __init__(
        self, scratch: Scratch, spec: CheckSpec, change: SuiteChange, own: Result, launch: running.Launch
    ) -> None:
        self.scratch, self.spec, self.change, self.own = scratch, spec, change, own
        self.repo, self.project = scratch.checkout.source, scratch.project
        # The excerpt of a failure is shown afterwards. A second listing of passed tests would only confuse.
        self.launch = launch._replace(stdout=_discard, stderr=_discard, stdin=subprocess.DEVNULL)
        self._earlier_pass = own
        """The pass of the earlier tests on the changed code. Unless they had to run, it is the change's own."""

    def compare(self, identity: str, tree_id: str, base_tree_id: str) -> Comparison:
        """Raises Interrupted."""
        # In the checkout these would be tracked files, and a run that wrote them again would be void.
        leftovers = [path for path in self.own.made if path not in self.own.needed and not path.endswith("/")]
        found = self._with_earlier_tests(self._edited(tree_id, dict.fromkeys(leftovers)) if leftovers else tree_id)
        if self.change.inline and not found:
            found = self._against_the_base(base_tree_id)
        return found._replace(id=identity) if found else Comparison(identity)

    def _with_earlier_tests(self, tree_id: str) -> Comparison | None:
        if texts := {path: text for path, text in self.change.inline.items() if text}:
            earlier = self._run(
                "earlier tests", self._edited(tree_id, {**self.change.earlier, **self.change.only_tests, **texts})
            )
            # Tests in source see private names, so after a refactor they may not compile. Then they are only counted.
            if not _did_not_compile(earlier):
                self._earlier_pass = earlier
                return None if self._has_passed(earlier) else _failed(earlier)
        return self._second_run(tree_id) if self.change.needs_second_run else None

    def _second_run(self, tree_id: str) -> Comparison | None:
        restored = self._edited(tree_id, {**self.change.earlier, **self.change.only_tests})
        if unaffected := dict.fromkeys(narrowing.unaffected_tests(self.repo, restored, self.change)):
            # The other test files are the same on both sides, and the change's own run has covered them.
            own = self._run("changed tests", self._edited(tree_id, {**unaffected, **self.change.only_tests}))
            if self._has_passed(own) and (_passed(own) is None) == (_passed(self.own) is None):
                earlier = self._run("earlier tests", self._edited(restored, unaffected))
                if self._has_passed(earlier):
                    return self._fewer(earlier, own)
                if earlier.outcome != verdict.FAIL or (earlier.tests and earlier.tests.failed):
                    return _failed(earlier)
        earlier = self._earlier_pass = self._run("earlier tests", restored)
        return self._fewer(earlier, self.own) if self._has_passed(earlier) else _failed(earlier)

    def _has_passed(self, run: Result) -> bool:
        """Return whether a run passed. A missed coverage minimum is excused, as these tests need not cover new code."""
        if run.outcome == verdict.FAIL and run.tests and self.change.may_miss_coverage:
            return bool(run.tests.passed) and not run.tests.failed and extras.reports_missed_floor(run.tests.output)
        return run.outcome == verdict.PASS

    def _against_the_base(self, base_tree_id: str) -> Comparison | None:
        base = self._recorded_pass(self.spec.name, base_tree_id)
        if not base or _passed(base) is None:
            base = self._run("the base", base_tree_id)
        if base.outcome != verdict.PASS and (base.outcome != verdict.FAIL or _passed(base) is None):
            return _failed(base)._replace(weakened="the base's own tests could not be counted", completed=False)
        return self._fewer(base, self._earlier_pass if self.change.may_skip else self.own)

    def _edited(self, tree_id: str, entries: Mapping[str, Earlier]) -> str:
        return tree.with_entries(self.repo, self.project, tree_id, entries)

    def _recorded_pass(self, name: str, tree_id: str) -> Result | None:
        known = results.latest(self.project, name, tree_id) if self.launch.reuses_passes else None
        return known if known and known.outcome == verdict.PASS and known.way == self.spec.way else None

    def _run(self, label: str, tree_id: str) -> Result:
        """Run the base's command on a tree, unless it has passed there. A failure may have been this machine's."""
        name = f"{self.spec.name} ({label})"
        if known := self._recorded_pass(name, tree_id):
            return known
        cause = "Tests may skip because of this change" if self.change.may_skip else "Test files changed"
        self.launch.tell(f"{cause}, so this runs in a scratch checkout too: {name}")
        spec = self.spec._replace(check=Check(**{**vars(self.spec.check), "name": name}))
        result = self.scratch.run(spec, tree_id, self.launch)
        if result.cause == verdict.INTERRUPTED:
            raise Interrupted(result.reason)
        return result

    def _fewer(self, earlier: Result, own: Result) -> Comparison | None:
        before, now = _passed(earlier), _passed(own)
        if before is None:
            return None
        if earlier.tests:  # what failed on the base has to pass now, and not just be gone or skipped
            before += earlier.tests.failed
        if (now or 0) >= before:
            return None
        if now is None:
            reason = f"{messages.count(before, 'earlier test')} passed, and the changed command reports on none"
        else:
            reason = f"{messages.count(before - now, 'fewer test passes', 'fewer tests pass')} than before"
        return Comparison("", reason, self._gone_or_changed()[:_MAX_NAMES])

    def _gone_or_changed(self) -> Sequence[str]:
        tests = source.versions(self.repo, self.change.files)
        gone = [test for test in tests if test.new is None]
        changed = [test for test in tests if test.new and test.new.split() != test.old.split()]
        return [f"{test.path}::{test.name}" for test in gone or changed] or [file.path for file in self.change.files]


def _discard(data: bytes) -> None:
    pass


def _passed(result: Result) -> int | None:
    return result.tests.passed if result.tests else None


def _did_not_compile(result: Result) -> bool:
    """Return whether rustc found a fault in the code, as against one of this machine, such as a full disk."""
    tests = result.tests
    return bool(tests and not tests.failed and re.search(r"(?m)^error(\[E\d+\]|: cannot find)", tests.output))


def not_run(cause: str) -> Comparison:
    return Comparison("", f"the earlier tests could not be run: {cause}", completed=False)


def _failed(earlier: Result) -> Comparison:
    tests = earlier.tests or TestRun(None)
    if earlier.outcome != verdict.FAIL and not tests.failed:
        return not_run(" ".join([earlier.reason, *earlier.facts[:5]]))._replace(output=tests.output)
    if not tests.failed:
        return Comparison("", f"the earlier tests fail on this code, with {earlier.reason}", (), tests.output)
    reason = f"{messages.count(tests.failed, 'earlier test fails', 'earlier tests fail')} on this code"
    return Comparison("", reason, tests.failures, tests.output)

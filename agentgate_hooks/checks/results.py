"""A check's result: what it holds, how it is recorded, and whether a gate may accept it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from agentgate_hooks import messages, record
from agentgate_hooks.checks.findings import Finding, TestRun
from agentgate_hooks.checks.verdict import EXIT_CODE, FAIL, INTERRUPTED, PASS, UNCHECKED, VOID, Criterion
from agentgate_hooks.policy import Check, methods, patterns
from agentgate_hooks.record import reading, redaction
from agentgate_hooks.state import State
from agentgate_hooks.worktree import build_output

EXIT_CODES = {PASS: messages.PASS, FAIL: messages.FAIL, UNCHECKED: messages.UNCHECKED, VOID: messages.VOID}
_MAX_RECORDED = 500


class Change(NamedTuple):
    path: str
    how: str


class RunMethod(NamedTuple):
    """How a verdict was made."""

    by: str
    """The name of a row in `policy.methods`."""
    checker: str = ""
    """The command, or the name of the client or subagent."""
    verdict: str = "text"
    may_change: Sequence[str] = ()
    forbid_new: Sequence[str] | None = None
    read_only: bool = False
    cwd: str = ""
    env: Mapping[str, str] = {}
    report: str | None = None
    dependencies: Sequence[str] = ()
    model: str | None = None

    @staticmethod
    def of(check: Check, by: str | None = None, checker: str = "") -> RunMethod:
        """The way that a check declares, or another under the same rules."""
        method = methods.BY_NAME[by] if by else methods.of(check)
        checker = checker if by else methods.checker(check)
        forbid_new = None if check.forbid_new is None else list(check.forbid_new)
        read_only = check.read_only and "read_only" in method.keys
        way = RunMethod(method.name, checker, check.verdict, list(check.may_change), forbid_new, read_only)
        if method == methods.AGENT:
            return way._replace(model=check.model)
        if method != methods.RUN:
            return way
        return way._replace(
            cwd=check.cwd, env=dict(check.env), report=check.report, dependencies=list(check.dependencies)
        )

    @property
    def method(self) -> methods.Method:
        return methods.BY_NAME.get(self.by, methods.EXTERNAL)

    @property
    def is_test_command(self) -> bool:
        """Whether it is a policy's own command that goes by its exit status."""
        return self.method == methods.RUN and self.verdict == EXIT_CODE

    def may_change_matcher(self) -> Callable[[str], bool]:
        """Return a test for the files that the check may change without voiding its verdict."""
        is_named = patterns.matcher(self.may_change)
        return lambda path: is_named(path) or (self.verdict == EXIT_CODE and build_output.is_renewed_by_tests(path))


class Comparison(NamedTuple):
    """How the tests that the base has fared on the changed code."""

    id: str
    """The hash of the changes to test files that this comparison undid."""
    weakened: str = ""
    """Why a person has to agree to those changes. Empty if nobody has to."""
    tests: Sequence[str] = ()
    """The earlier tests that fail, or that are gone or changed."""
    output: str = ""
    completed: bool = True
    """False if the second run could not be made."""


class Result(NamedTuple):
    name: str
    outcome: str
    """`pass`, `fail`, `unchecked` or `void`."""
    reason: str
    tree_id: str | None
    way: RunMethod
    time: str
    criteria: Sequence[Criterion] = ()
    changed: Sequence[Change] = ()
    made: Sequence[str] = ()
    """New untracked files."""
    rewritten: Sequence[str] = ()
    """Files written again with the same bytes."""
    allowed: Sequence[str] = ()
    """Files that changed, as `may_change` lets them."""
    dirty_submodules: Sequence[str] = ()
    partial: bool = False
    """Over the limit: only tracked files were compared."""
    snapshot: str | None = None
    facts: Sequence[str] = ()
    next_step: str = ""
    cause: str = ""
    tests: TestRun | None = None
    earlier: Comparison | None = None
    needed: Sequence[str] = ()
    """The new files on which the verdict rests: snapshots that a test wrote, and code that the project loads."""
    tree_after: str | None = None
    """The tree id with the `made` and `allowed` files as the check left them, if there are any."""
    findings: Sequence[Finding] = ()
    seconds: float = 0
    sandboxed: bool = False
    """It ran in an agent's sandbox, where tests may fail for want of a socket or a writable folder."""
    base: str | None = None
    """The commit that the reviewer's brief compared the work with, where the caller could choose it."""
    fixtures: Mapping[str, str | None] = {}
    """The untracked logs and reports that tests may have read, each with its blob id, or None if the run lacked it."""

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.outcome]

    def redacted(self, variables: Mapping[str, str] = {}) -> Result:
        """Return the result without secrets in any text that the checker could have written."""
        tests = self.tests and self.tests._replace(
            failures=[redaction.redact(name, variables) for name in self.tests.failures],
            output=redaction.redact(self.tests.output, variables),
        )
        return self._replace(
            tests=tests,
            reason=redaction.redact(self.reason, variables),
            criteria=[one._replace(note=redaction.redact(one.note, variables)) for one in self.criteria],
            findings=[
                Finding(redaction.redact(file, variables), line, redaction.redact(text, variables))
                for file, line, text in self.findings
            ],
            facts=[redaction.redact(fact, variables) for fact in self.facts],
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": self.outcome == PASS,
            **{key: list(value) if isinstance(value, tuple) else value for key, value in self._asdict().items()},
            "way": self.way._asdict(),
            "criteria": [criterion._asdict() for criterion in self.criteria],
            "findings": [finding._asdict() for finding in self.findings],
            "changed": [change._asdict() for change in self.changed],
            "tests": self.tests and self.tests._asdict(),
            "earlier": self.earlier and self.earlier._asdict(),
        }

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> Result:
        """Raises KeyError or TypeError for anything that `to_json` did not make."""
        return Result(**{key: stored[key] for key in Result._fields if key in stored})._replace(
            way=RunMethod(**stored["way"]),
            criteria=[Criterion(**criterion) for criterion in stored["criteria"]],
            findings=[Finding(**finding) for finding in stored.get("findings", ())],
            changed=[Change(**change) for change in stored["changed"]],
            tests=TestRun(**stored["tests"]) if stored.get("tests") else None,
            earlier=Comparison(**stored["earlier"]) if stored.get("earlier") else None,
        )


def checker_name(name: str, way: RunMethod) -> str:
    return f"checker {name or way.checker or 'of a harness'}"


def write(project: State, result: Result, *, required: bool, **context: Any) -> None:
    lists = ("changed", "made", "rewritten", "allowed")
    stored = result.to_json()
    counts = result.name and result.cause != INTERRUPTED  # an interrupted run leaves the earlier verdict
    record.append(
        project,
        "verdict",
        asked=f"check {result.name or result.way.checker}".strip(),
        answer=result.outcome,
        by=checker_name(result.name, result.way),
        keys=[record_key(result.name, None), record_key(result.name, result.tree_id)] if counts else (),
        required=required,
        result={**stored, **{key: stored[key][:_MAX_RECORDED] for key in lists}},
        **context,
    )


def record_key(name: str, tree_id: str | None) -> str:
    return f"verdict {name} {tree_id or ''}"


def newest_first(project: State, name: str, tree_id: str | None = None) -> Iterator[Result]:
    """Return a check's recorded verdicts on one tree, or on any."""
    for entry in reading.lookup(project, record_key(name, tree_id)):
        if entry["kind"] == reading.DAMAGED:
            yield Result(name, UNCHECKED, "its entry in the record was edited or removed", tree_id, RunMethod(""), "")
        else:
            yield Result.from_json(entry["result"])


def latest(project: State, name: str, tree_id: str | None = None) -> Result | None:
    return next(newest_first(project, name, tree_id), None)


def objection(result: Result, check: Check, criteria: Sequence[str]) -> str | None:
    """Return why a gate may not take this result as a pass of the declared check, or None if it may."""
    if result.outcome != PASS:
        return f"its verdict is {result.outcome}" + (f": {result.reason}" if result.reason else "")
    used, declared = result.way, RunMethod.of(check)
    if not _is_declared(used, check):
        return f"its pass came from {_spoken(used)}, but the policy declares {_spoken(declared)}"
    looser = {
        "verdict": used.verdict != declared.verdict and used.method != methods.EXTERNAL,
        "may_change": not set(used.may_change) <= set(declared.may_change),
        "forbid_new": used.forbid_new != declared.forbid_new,
        "read_only": declared.read_only and not used.read_only,
        "model": used.model != declared.model and used.method == methods.AGENT,
        "cwd": used.cwd != declared.cwd,
        "env": used.env != declared.env,
        "report": used.report != declared.report,
        "dependencies": not set(used.dependencies) <= set(declared.dependencies),
        "over_limit": result.partial and check.over_limit != "run",
    }
    if key := next((key for key, differs in looser.items() if differs), None):
        return f"it ran with another `{key}` than the policy declares"
    if criteria and [criterion.text for criterion in result.criteria] != list(criteria):
        return "it answered other criteria than the gate's"
    if result.needed and used.verdict != EXIT_CODE:
        return f"the checker itself wrote {', '.join(messages.truncate(result.needed, 5))}, which the project loads"
    if result.dirty_submodules:
        return f"it ran over uncommitted work in {', '.join(result.dirty_submodules)}"
    return None


def is_standing_fail(result: Result, check: Check) -> bool:
    """Return whether this is a fail by the check's reviewer. Asking again does not undo one, as it does a test's."""
    is_review = not check.by_exit_code and result.way.verdict != EXIT_CODE
    return result.outcome == FAIL and is_review and _is_declared(result.way, check)


def standing_fail(project: State, result: Result) -> Result | None:
    """Return the fail that a reviewer of this pass gave earlier for the same tree."""
    if result.outcome != PASS or result.way.verdict == EXIT_CODE or not result.name:
        return None
    earlier = newest_first(project, result.name, result.tree_id)
    fails = (one for one in earlier if one.outcome == FAIL and one.way.verdict != EXIT_CODE)
    return next((one for one in fails if one.way.method != methods.COMMAND), None)


def _is_declared(used: RunMethod, check: Check) -> bool:
    if used.method == methods.SUBAGENT:
        return used.checker == methods.subagent(check)
    return (used.by, used.checker) == (methods.of(check).name, methods.checker(check))


def _spoken(way: RunMethod) -> str:
    return way.method.source.format(checker=way.checker)

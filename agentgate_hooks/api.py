"""Checks and gates for harnesses written in Python. Import these names from `agentgate_hooks`."""

from __future__ import annotations

import json
import os
import shlex
import signal
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Protocol

from agentgate_hooks import policy
from agentgate_hooks.checks import results, running, session, spec, verdict, verdict_parser
from agentgate_hooks.checks.results import Result
from agentgate_hooks.gates.values import Report, Scope
from agentgate_hooks.git.location import Location
from agentgate_hooks.git.repo import Repo, find, require
from agentgate_hooks.messages import Problem, command
from agentgate_hooks.state import State
from agentgate_hooks.worktree import tree

__all__ = ["Problem", "Report", "Result", "Step", "check", "checking", "fingerprint", "sign", "verify"]


class _GitPythonRepo(Protocol):
    @property
    def working_tree_dir(self) -> str | os.PathLike[str] | None: ...


class _Pygit2Repository(Protocol):
    @property
    def workdir(self) -> str | None: ...


Project = str | os.PathLike[str] | _GitPythonRepo | _Pygit2Repository
Criteria = str | os.PathLike[str] | Sequence[str]


def _open(repo: Project) -> tuple[Repo | Location, State]:
    folder = repo if isinstance(repo, (str, os.PathLike)) else getattr(repo, "working_tree_dir", None)
    folder = folder or getattr(repo, "workdir", None)
    if not folder:
        raise Problem("There is no working tree: give a path, or a repository that is not bare.", [repr(repo)])
    place = find(os.fspath(folder))
    return place, State(place)


def fingerprint(repo: Project = ".") -> str:
    """The id of the tree that `git add -A` would commit now."""
    return tree.fingerprint(*_open(repo))


def check(repo: Project, name: str) -> Result:
    """Run one of the policy's checks, as `agentgate check NAME` does."""
    place, project = _open(repo)
    check_spec = spec.resolve(project, policy.load(project), name)
    if not check_spec.way.method.can_start:
        raise Problem(f"The check {name} has no command to run.", (), "Report it through `checking`.")
    with _signals_handed_back() as launch:
        if not isinstance(place, Repo):
            return running.run(place, project, check_spec, launch)
        from agentgate_hooks.gates import run_checks

        return run_checks.Work(place, project, Scope()).run(check_spec, launch)


def verify(
    repo: Project = ".",
    gates: Sequence[str] = (),
    *,
    staged: bool = False,
    head: str | None = None,
    base: str | None = None,
) -> Report:
    """Judge the gates, or those named, as `agentgate verify` does. It runs no check and asks nobody."""
    from agentgate_hooks.gates import local

    place, project = _open(repo)
    place = place if isinstance(place, Repo) else require(place.root)
    only = [gates] if isinstance(gates, str) else list(gates)
    scope = Scope.of(place, staged, head, base)._replace(only=only, commands=not (staged or head))
    return local.evaluate(place, project, scope, "verify")


def sign(repo: Project, result: Result, key: str | os.PathLike[str]) -> str:
    """Write a check's verdict as a file signed with an agent's key. Return its path from the project's root.

    What is signed is the record's verdict for that check and tree, so no edited or superseded result can be.
    """
    from agentgate_hooks.gates import signing

    project, key_file = _open(repo)[1], os.fspath(key)
    recorded = results.latest(project, result.name, result.tree_id) if result.name and result.tree_id else None
    if not recorded or recorded.outcome != result.outcome:
        step = "Sign the latest result of a named check of this project."
        raise Problem("The record does not hold that verdict as its check's latest for that tree.", (), step)
    if not signing.verdict_signer(project, key_file):
        step = f"List it first: {command('enroll', 'NAME', '--agent')}"
        raise Problem("The policy lists this key under no agent, so no gate would accept it.", [key_file], step)
    return signing.sign_verdict(project, results.standing_fail(project, recorded) or recorded, key_file)


@contextmanager
def _signals_handed_back() -> Iterator[running.Launch]:
    """Ctrl-C or TERM stops the checker first. Once that is recorded, it must reach the harness too."""
    received: list[int] = []
    try:
        yield running.Launch(interrupted=received.append)
    finally:
        for number in received:
            signal.raise_signal(number)


class Step:
    """A check in progress. Give it a verdict with `report` or `run`; `result` is there once the block has ended."""

    def __init__(self, place: Repo | Location, check_session: session.Session, launch: running.Launch) -> None:
        self._place, self._session, self._launch = place, check_session, launch
        self._verdicts: list[verdict.Verdict] = []
        self._result: Result | None = None
        self.tree_id: str = check_session.tree_id
        self.criteria: Sequence[str] = check_session.check_spec.criteria
        """What the checker must answer, in order from 1."""

    def report(self, answer: str | bytes | Mapping[str, object]) -> None:
        """Take a checker's answer: its text, or the same as a JSON object."""
        self._require_open()
        text = answer if isinstance(answer, (str, bytes)) else json.dumps(answer, default=str)
        self._verdicts.append(verdict_parser.parse(text, self.criteria))

    def run(self, argv: Sequence[str | os.PathLike[str]], *, exit_code: bool = False) -> None:
        """Run a command at the project's root. With `exit_code`, its exit status is the verdict."""
        self._require_open()
        words = shlex.split(argv) if isinstance(argv, str) else [os.fspath(word) for word in argv]
        if not words:
            raise Problem("There is no command to run.")
        check_spec = self._session.check_spec
        if exit_code:
            check_spec = check_spec._replace(way=check_spec.way._replace(verdict=verdict.EXIT_CODE))
        self._verdicts.append(
            running.ask(self._place, self._session._replace(check_spec=check_spec), self._launch._replace(argv=words))
        )

    @property
    def result(self) -> Result:
        if self._result is None:
            raise Problem("The check has no result until its `with` block has ended.")
        return self._result

    def _require_open(self) -> None:
        if self._result is not None:
            raise Problem("The check has ended: give the verdict inside its `with` block.")

    def _verdict(self) -> verdict.Verdict:
        if not self._verdicts:
            return verdict.unchecked("no verdict was reported")
        doubt = next((given for given in self._verdicts if given.outcome == verdict.UNCHECKED), None)
        if not doubt and len({given.outcome for given in self._verdicts}) > 1:
            return verdict.unchecked("two verdicts were reported that disagree")
        return doubt or self._verdicts[-1]


@contextmanager
def checking(
    repo: Project = ".",
    name: str = "",
    *,
    criteria: Criteria | None = None,
    may_change: Sequence[str] = (),
    timeout: float | None = None,
) -> Iterator[Step]:
    """Fingerprint the project, let the block check it, then fingerprint it again and record the result.

    `criteria` is a list of sentences or the path of a numbered list; `timeout` is in seconds. Entering raises Problem
    if no fingerprint can be taken. An exception in the block records `unchecked` (or `void`) and propagates.
    """
    place, project = _open(repo)
    check_spec = spec.resolve(
        project,
        policy.load(project),
        name,
        by="external",
        criteria=None if criteria is None else _sentences(project.root, criteria),
        may_change=[may_change] if isinstance(may_change, str) else list(may_change),
        timeout=timeout,
    )
    check_session = session.begin(place, project, check_spec)
    with _signals_handed_back() as launch, closing(check_session):
        step, watch = Step(place, check_session, launch), check_session.watch()
        try:
            yield step
        except BaseException as error:
            step._verdicts.insert(0, verdict.unchecked(f"the checker raised {type(error).__name__}"))
            raise
        finally:
            step._result = session.end(check_session, step._verdict(), watch.stop())


def _sentences(root: str, criteria: Criteria) -> Sequence[str]:
    from agentgate_hooks.checks.criteria import parse

    if isinstance(criteria, str) and ("\n" in criteria or criteria.startswith("1. ")):
        return parse(criteria.encode(), "The criteria")
    if isinstance(criteria, (str, os.PathLike)):
        return spec.read_criteria(os.path.join(root, criteria), os.fspath(criteria))
    return [" ".join(sentence.split()) for sentence in criteria]

"""Run a command as the checker of a session."""

from __future__ import annotations

import os
import signal
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from agentgate_hooks import messages, state
from agentgate_hooks.checks import active, environment, process, session, verdict
from agentgate_hooks.checks.process import Sink, echo
from agentgate_hooks.checks.results import Result
from agentgate_hooks.git.location import Location
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.policy import methods
from agentgate_hooks.policy.durations import format_duration
from agentgate_hooks.record import redaction

if TYPE_CHECKING:
    from agentgate_hooks.checks.brief import Quote


class Launch(NamedTuple):
    """How to start a checker. By default: the check's own command, at the root, with this process's streams."""

    argv: Sequence[str] = ()
    cwd: str | None = None
    environment: Mapping[str, str] | None = None
    stdout: Sink | None = None
    stderr: Sink | None = None
    stdin: int | None = None
    interrupted: Callable[[int], object] = lambda number: None
    """Told of a signal that was passed on to the checker, and so never reached this process's own handler."""
    other_checkouts: Sequence[str] = ()
    """For a scratch checkout: the roots that an editable install may point to."""
    tell: Callable[[str], object] = lambda line: None
    """Given a line that says what is about to run."""
    brief: str = ""
    """For a reviewer. By default it names no task and no change."""
    reuses_passes: bool = True
    """Whether a recorded pass may spare a run of the earlier tests. Not where the builder could have recorded it."""
    task: Quote | None = None
    """What the caller says that the work is for. Whoever writes the brief quotes it."""


def run(
    place: Repo | Location, project: state.State, check_spec: session.CheckSpec, launch: Launch | None = None
) -> Result:
    """Run a check from start to end. Raises only if the record cannot be written."""
    launch = launch or Launch()
    variables = {
        **redaction.assignments(launch.argv or [check_spec.way.checker]),
        **(launch.environment or {}),
        **check_spec.way.env,
    }
    try:
        check_session = session.begin(place, project, check_spec)
    except session.NotStarted as refused:
        return refused.result
    try:
        watch = check_session.watch()
        try:
            given = ask(place, check_session, launch)
        finally:
            seen = watch.stop()
        return session.end(check_session, given, seen, variables=variables)
    finally:
        check_session.close()


def ask(place: Repo | Location, check_session: session.Session, launch: Launch) -> verdict.Verdict:
    """Run the checker and read its verdict."""
    ask_checker = _ask_agent if check_session.check_spec.way.method == methods.AGENT else _ask_command
    inherited = environment.inherited() if launch.environment is None else launch.environment
    try:
        with _exchange(check_session, launch) as variables:
            return ask_checker(
                place, check_session, launch, {**inherited, **check_session.check_spec.way.env, **variables}
            )
    except _CutShort as stop:
        return stop.given
    except OSError as error:
        return verdict.unchecked(
            f"the checker could not be started: {messages.as_problem(error).headline}", verdict.NOT_STARTED
        )
    except messages.Problem as problem:
        return verdict.unchecked(" ".join([problem.headline, *problem.facts, problem.next_step]))


class _CutShort(Exception):
    """The checker was interrupted, or ran out of time."""

    def __init__(self, given: verdict.Verdict) -> None:
        self.given = given


def _ask_command(
    place: Repo | Location, check_session: session.Session, launch: Launch, variables: Mapping[str, str]
) -> verdict.Verdict:
    check_spec, printed, answer_file = check_session.check_spec, bytearray(), variables["AGENTGATE_VERDICT"]
    by_status = check_spec.way.verdict == verdict.EXIT_CODE

    def keep(data: bytes) -> None:
        (launch.stdout or echo)(data)
        if len(printed) <= verdict.MAX_BYTES:
            printed.extend(data)

    stdin, stdout, stderr, suite = launch.stdin, launch.stdout if by_status else keep, launch.stderr, None
    if check_spec.way.is_test_command:
        from agentgate_hooks.checks.suite_run import SuiteRun

        suite = SuiteRun(place, check_spec.way)
        if stdin is None and os.isatty(0):  # at a terminal, some runners wait for edits instead of ending
            stdin = subprocess.DEVNULL
        variables = suite.variables(variables, check_session.project, launch.other_checkouts)
        stdout, stderr = suite.reading(stdout or echo), suite.reading(stderr or partial(echo, descriptor=2))
    began = os.stat(os.path.dirname(answer_file)).st_ctime  # by the file system's clock
    argv = launch.argv or ["sh", "-c", check_spec.way.checker]
    status = _run(place, check_spec, Launch(argv, launch.cwd, variables, stdout, stderr, stdin, launch.interrupted))
    written = state.read_start(answer_file, verdict.MAX_BYTES + 1).strip()
    given = _weighed(status, written, None if by_status else bytes(printed), check_spec.criteria)
    return suite.weigh(given, began) if suite else given


def _ask_agent(
    place: Repo | Location, check_session: session.Session, launch: Launch, variables: Mapping[str, str]
) -> verdict.Verdict:
    from agentgate_hooks.checks import agent_run

    if given := agent_run.obstacle():
        return given
    check_spec, folder = check_session.check_spec, os.path.dirname(variables["AGENTGATE_BRIEF"])
    agent = agent_run.AgentRun(check_spec.way)
    state.write(prompt := os.path.join(folder, "prompt.md"), _encoded(agent.prompt(_brief(check_spec, launch))))
    launch.tell(f"{check_spec.name}: {check_spec.way.checker} is reviewing the work")
    with open(prompt, "rb") as stdin:
        streams = agent.read_stdout, agent.read_stderr, stdin.fileno()
        client = Launch(agent.argv(folder), None, agent.variables(variables, place.root), *streams, launch.interrupted)
        try:
            status = _run(place, check_spec, client)
        finally:
            agent.report_cost(variables.get("AGENTGATE_USAGE"))
    return agent.weigh(status, check_spec.criteria)


def _run(place: Repo | Location, check_spec: session.CheckSpec, launch: Launch) -> int:
    """Run the checker's process to its end, and return its exit status."""
    argv = launch.argv
    ended = process.run(
        [*_mount(place, argv, launch), *argv] if check_spec.way.read_only else argv,
        cwd=launch.cwd or os.path.join(place.root, check_spec.way.cwd),
        environment=launch.environment or {},
        timeout=check_spec.check.timeout,
        stdout=launch.stdout,
        stderr=launch.stderr,
        stdin=launch.stdin,
    )
    if ended.interrupted:
        launch.interrupted(ended.interrupted)
        reason = f"the check was interrupted by {signal.Signals(ended.interrupted).name}"
        raise _CutShort(verdict.unchecked(reason, verdict.INTERRUPTED))
    if ended.timed_out:
        raise _CutShort(verdict.unchecked(f"the checker was stopped after {format_duration(check_spec.check.timeout)}"))
    return ended.status


def _brief(check_spec: session.CheckSpec, launch: Launch) -> str:
    from agentgate_hooks.checks import brief

    return launch.brief or brief.write(check_spec.criteria)


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def _weighed(status: int, written: bytes, printed: bytes | None, criteria: Sequence[str]) -> verdict.Verdict:
    if printed is None:
        if status == 0 and written and _parse(written).outcome != verdict.PASS:
            return verdict.unchecked("the checker exited with 0, but its written verdict is not a pass")
        return verdict.from_status(status, criteria)
    if reason := verdict.crash(status):
        return verdict.unchecked(reason)
    given = _parse(written or printed, criteria)
    if written and given.outcome == verdict.PASS and _parse(printed).outcome == verdict.FAIL:
        return given._replace(outcome=verdict.UNCHECKED, reason="the checker wrote pass to its file, and printed fail")
    if status and given.outcome != verdict.FAIL:
        cause = given.reason or "the checker said pass"
        return given._replace(outcome=verdict.UNCHECKED, reason=f"{cause}, and exited with {status}")
    return given


def _parse(answer: bytes, criteria: Sequence[str] = ()) -> verdict.Verdict:
    from agentgate_hooks.checks import verdict_parser  # slow to load, and a test command needs none of it

    return verdict_parser.parse(answer, criteria)


def _mount(place: Repo | Location, argv: Sequence[str], launch: Launch) -> list[str]:
    import errno
    import shutil

    from agentgate_hooks.checks.sandbox import read_only

    # bubblewrap reports a missing program with exit status 1, which would read as a fail.
    if not shutil.which(os.path.join(launch.cwd or place.root, argv[0]) if "/" in argv[0] else argv[0]):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), argv[0])
    return read_only(place)


@contextmanager
def _exchange(check_session: session.Session, launch: Launch) -> Iterator[dict[str, str]]:
    """Yield the variables that name a checker's brief, criteria and verdict file, all outside the tree."""
    parent = os.path.realpath(os.environ.get("TMPDIR") or "/tmp")
    if os.path.join(parent, "").startswith(os.path.join(check_session.project.root, "")) or not os.path.isdir(parent):
        parent = "/tmp"
    os.mkdir(folder := os.path.join(parent, f"agentgate-{os.urandom(8).hex()}"), 0o700)
    try:
        wanted = os.path.join(folder, "criteria.md") if check_session.check_spec.criteria else ""
        if wanted:
            from agentgate_hooks.checks.criteria import numbered

            state.write(wanted, numbered(check_session.check_spec.criteria).encode())
        checks = f"{os.environ.get(active.TOKEN_VARIABLE, '')} {check_session.id}".strip()
        answer = os.path.join(folder, "verdict")
        variables = {active.TOKEN_VARIABLE: checks, "AGENTGATE_VERDICT": answer, "AGENTGATE_CRITERIA": wanted}
        if check_session.check_spec.way.verdict != verdict.EXIT_CODE:
            variables["AGENTGATE_BRIEF"] = os.path.join(folder, "brief.md")
            state.write(variables["AGENTGATE_BRIEF"], _encoded(_brief(check_session.check_spec, launch)))
        yield variables
    finally:
        state.remove(folder)

"""Start one of the user's commands for an item: what it is given, its recording, and what it cost."""

from __future__ import annotations

import json
import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from agentgate_hooks import messages, record, state
from agentgate_hooks.approvals import approval_notice
from agentgate_hooks.checks import process, running, session
from agentgate_hooks.checks.criteria import numbered
from agentgate_hooks.checks.results import Result, checker_name
from agentgate_hooks.git.process import outside_environment
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.items import budget, decisions, model, orphans, recording, usage
from agentgate_hooks.items.job import Job
from agentgate_hooks.items.model import Actor
from agentgate_hooks.items.recording import Recording
from agentgate_hooks.policy.durations import format_duration

AGENTS = {model.PLAN: "the planner", model.BUILD: "the builder", model.LEAD: "the lead"}
_STEP_VARIABLES = frozenset(
    f"AGENTGATE_{name}"
    for name in ("BRIEF", "CRITERIA", "FEEDBACK", "NOTE", "TRY", "BUDGET", "UNATTENDED", "APPROVED", "VERDICT")
)
"""Not every step gets these, and none may inherit them."""
_MAX_ANSWER = 2 * 2**20
_COLOUR = re.compile(rb"\x1b\[[0-9;]*m")

RunCheck = Callable[[session.CheckSpec, running.Launch], Result]


class Interrupted(messages.Problem):
    def __init__(self, number: int) -> None:
        step = f"Nothing is lost. To carry on: {messages.command('run')}"
        super().__init__(f"The run was interrupted by {signal.Signals(number).name}.", (), step, 128 + number)


class StepResult(NamedTuple):
    number: int
    by: Actor
    error: str
    """Empty if the command ended well."""
    could_start: bool
    answer: bytes
    """What it wrote to its answer file, or else what it printed."""


class _StartedStep(NamedTuple):
    number: int
    launch: running.Launch
    recording: Recording


def command(job: Job, name: str, brief: str, files: Mapping[str, str], answer_in: str = "") -> StepResult:
    """Run `plan`, `build` or `lead`. `files` are handed over by variable; `answer_in` names one that it may write."""
    line, by = getattr(job.rules.items, name), Actor(AGENTS[name], "agent")
    variables = {"AGENTGATE_TRY": str(job.item.tries if name == model.LEAD else job.item.tries + 1)}
    if job.item.approved:
        variables[approval_notice.VARIABLE] = "; ".join(job.item.approved.values())
    if (left := budget.remaining(job)) is not None:
        variables["AGENTGATE_BUDGET"] = f"{left:.2f}"
    about = {"name": name, "label": name, "command": line, "by": by, "costs": True}
    return _shell_step(job, job.work, about, brief, files, variables, answer_in)


def setup(job: Job, place: Repo) -> bool:
    """Run the policy's `setup` in a new checkout. Return whether it ended well; if not, the item goes to a person."""
    if not job.rules.setup:
        return True
    job.say("preparing a new checkout with `setup`")
    about = {"name": model.SETUP, "label": model.SETUP, "command": job.rules.setup, "costs": False}
    ran = _shell_step(job, place, {**about, "by": Actor("`setup`", "policy")}, "", {}, {}, "")
    if ran.error:
        show = messages.command("item", "show", str(job.item.number), "--step", str(ran.number))
        job.hand_over(ran.error, f"To see its output: {show}")
    return not ran.error


def _shell_step(
    job: Job,
    place: Repo,
    about: Mapping[str, Any],
    brief: str,
    files: Mapping[str, str],
    variables: Mapping[str, str],
    answer_in: str,
) -> StepResult:
    by, timeout = about["by"], job.settings.timeout
    with _step(job, about, brief, files, variables) as (number, launch, kept):
        environment = launch.environment or {}
        ended = process.run(
            ["sh", "-c", about["command"]],
            cwd=place.root,
            environment=environment,
            timeout=timeout,
            stdout=launch.stdout,
            stderr=launch.stderr,
            stdin=launch.stdin,
        )
        if written := state.read_start(environment.get(f"AGENTGATE_{answer_in}", ""), _MAX_ANSWER):
            state.write(kept.path(recording.ANSWER), written)
        error = f"was stopped after {format_duration(timeout)}" if ended.timed_out else _exit_error(ended.status)
        close(job, "interrupted" if ended.interrupted else error or "ended")
    if ended.interrupted:
        raise Interrupted(ended.interrupted)
    answer = _COLOUR.sub(
        b"", written if written.strip() else state.read_start(kept.path(recording.STDOUT), _MAX_ANSWER)
    )
    return StepResult(number, by, error and f"{by.name} {error}", ended.status not in (126, 127), answer)


def _exit_error(status: int) -> str:
    if status in (126, 127):
        return f"could not be started (exit status {status})"
    if status < 0:
        return f"was ended by signal {-status}"
    return f"exited with {status}" if status else ""


def check(job: Job, name: str, run: RunCheck, tree_id: str, spec: session.CheckSpec, brief: str) -> tuple[int, Result]:
    """Run a check of the policy, or the integration, as the step `name`."""
    written = not spec.check.by_exit_code
    label = f"check {spec.name}" if name == model.CHECK else name
    by = Actor(checker_name(spec.name, spec.way), "checker")
    about = {"name": name, "label": label, "command": spec.way.checker, "by": by, "costs": written}
    signals: list[int] = []
    with _step(job, {**about, "check": spec.name, "tree_id": tree_id}, brief, {}, {}) as (number, launch, _):
        # A test runner has no use for the brief, and could take it for input.
        launch = launch._replace(brief=brief) if written else launch._replace(stdin=subprocess.DEVNULL)
        launch = launch._replace(interrupted=signals.append, tell=job.say, reuses_passes=False)
        result = run(spec._replace(context={"item": job.item.number}), launch)
        close(job, result.outcome)
    if signals:
        raise Interrupted(signals[0])
    return number, result


@contextmanager
def _step(
    job: Job, about: Mapping[str, Any], brief: str, files: Mapping[str, str], variables: Mapping[str, str]
) -> Iterator[_StartedStep]:
    number, mark = job.item.steps + 1, os.urandom(16).hex()
    while os.path.exists((kept := Recording.of(job.board, job.item, number)).folder):
        number += 1
    # An agent's sandbox can write to the temporary folder. Each step has its own, so no checker sees feedback.
    exchange = os.path.join(tempfile.gettempdir(), f"agentgate-step-{mark}")
    started = {**about, "by": list(about["by"]), "mark": mark, "exchange": exchange, "time": record.timestamp()}
    job.save_progress(about["label"], "started", steps=number, running=started, reason=f"{about['label']} is running")
    os.mkdir(exchange, 0o700)
    given = {**_variables(job, about["name"], mark), **variables, "AGENTGATE_USAGE": os.path.join(exchange, "usage")}
    for name, text in {**files, "BRIEF": brief}.items():
        given[f"AGENTGATE_{name}"] = path = os.path.join(exchange, f"{name.lower()}.md")
        state.write(path, _encoded(text))
    inputs = {"version": 1, "command": about["command"], "variables": given, "files": files}
    state.write(kept.path(recording.INPUTS), json.dumps(inputs, indent=2).encode() + b"\n")
    state.write(kept.path(recording.BRIEF), _encoded(brief))
    inherited = {name: value for name, value in outside_environment().items() if name not in _STEP_VARIABLES}
    sinks = [_tee(kept.sink(part), job.settings.echo) for part in (recording.STDOUT, recording.STDERR)]
    with open(given["AGENTGATE_BRIEF"], "rb") as stdin:
        yield _StartedStep(
            number, running.Launch((), None, {**inherited, **given}, sinks[0], sinks[1], stdin.fileno()), kept
        )


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def _tee(save: Callable[[bytes], object], echo: Callable[[bytes], object] | None) -> Callable[[bytes], object]:
    def write(data: bytes) -> None:
        save(data)
        if echo:
            echo(data)

    return write


def _variables(job: Job, name: str, mark: str) -> dict[str, str]:
    mode = job.rules.mode if job.unattended or job.rules.mode == "attended" else "ordinary"
    moved = {"AGENTGATE_STATE_DIR": job.project.folder} if os.environ.get("AGENTGATE_STATE_DIR") else {}
    return {
        "AI_AGENT": f"agentgate-{name}",
        "AGENTGATE_ITEM": str(job.item.number),
        "AGENTGATE_TEXT": job.item.text,
        "AGENTGATE_STEP": name,
        "AGENTGATE_BASE": job.base_name,
        "AGENTGATE_MODE": mode,
        **({"AGENTGATE_UNATTENDED": "1"} if job.unattended else {}),
        orphans.VARIABLE: mark,
        **moved,
        **job.git_identity,
    }


def criteria_file(job: Job) -> dict[str, str]:
    return {"CRITERIA": numbered(job.item.criteria or ())}


def close(job: Job, outcome: str) -> None:
    """Record the end of the running step, once: a run that was killed may or may not have got that far."""
    item, about = job.item, job.item.running or {}
    if not (entry := recording.steps(job.board, item).get(item.steps)):
        used = usage.read(os.path.join(about["exchange"], "usage"))
        uncounted = used.error if about["costs"] or used != usage.NONE_WRITTEN else ""
        saved = Recording.of(job.board, item, item.steps)
        saved.redact()
        files = saved.digests()
        entry = {"model": used.model, "cost": used.cost, "uncounted": uncounted, "files": files}
        own = {"step": item.steps, "uid": item.uid, "began": about["time"], "reason": _cost_line(entry), **entry}
        decisions.append(job.board.project, item, recording.KIND, about["label"], outcome, Actor(*about["by"]), **own)
        if uncounted and (budget.limit(job) or used != usage.NONE_WRITTEN):
            job.advise(f"the cost of {about['label']} is not counted: {uncounted}")
    state.remove(about["exchange"])
    spent = round(item.spent + (entry["cost"] or 0), 9)
    job.pending = {
        "running": None,
        "spent": spent,
        "uncounted": item.uncounted + bool(entry["uncounted"]),
        "reason": "",
    }


def _cost_line(entry: Mapping[str, Any]) -> str:
    cost = "" if entry["cost"] is None else usage.dollars(entry["cost"])
    return ", ".join(filter(None, [entry["model"], cost, entry["uncounted"] and f"uncounted: {entry['uncounted']}"]))

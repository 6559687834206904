from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import click

from agentgate_hooks import messages, policy, processes
from agentgate_hooks.approvals import agent_env, consent
from agentgate_hooks.checks import environment, process, running, spec, verdict
from agentgate_hooks.checks.results import Result, objection, standing_fail
from agentgate_hooks.checks.session import CheckSpec
from agentgate_hooks.cli import checking, output, scope
from agentgate_hooks.cli.check_plan import Plan, Steps
from agentgate_hooks.gates.values import Scope
from agentgate_hooks.git.repo import Repo, find, require
from agentgate_hooks.policy import methods
from agentgate_hooks.record import redaction
from agentgate_hooks.state import State


class _WithChecker(click.Command):
    """Keeps the words after `--` apart from the names before it."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        at = args.index("--") if "--" in args else len(args)
        ctx.obj = args[at + 1 :] if "--" in args else None
        try:
            return super().parse_args(ctx, args[:at])
        except click.NoSuchOption as error:
            raise click.UsageError(f"{error.format_message()} A checker's command goes after `--`.", ctx) from None


@click.command("check", cls=_WithChecker)
@click.argument("names", nargs=-1, metavar="[NAME...] [-- COMMAND...]")
@click.option("--exit-code", is_flag=True, help="Take the checker's exit status as its verdict.")
@checking.criteria_option
@click.option("--read-only", is_flag=True, help="Mount the project read-only as well (needs bubblewrap).")
@checking.timeout_option
@click.option("--all", "every_check", is_flag=True, help="Run every check of the policy, needed or not.")
@click.option("--task", metavar="TEXT", help="What the work is for, for a reviewer's brief.")
@scope.options
@checking.sign_option
@output.json_option
@click.pass_obj
def command(
    argv: list[str] | None,
    names: Sequence[str],
    exit_code: bool,
    criteria: Sequence[str] | None,
    read_only: bool,
    timeout: float | None,
    every_check: bool,
    task: str | None,
    staged: bool,
    head: str | None,
    base: str | None,
    key: str | None,
    as_json: bool,
) -> int:
    """Run tests or a reviewer, and record the verdict.

    With a COMMAND, run that here. With NAMEs, run those checks of the policy. With neither, run what the gates still
    need for this change. Several checks run in order, until one does not pass.
    If a checker changes files, its verdict is void.
    """
    if argv is not None and (not argv or len(names) > 1):
        raise click.UsageError("After at most one NAME, `--` must be followed by a command.")
    place = require() if staged or head is not None or base is not None else find()
    project = State(place)
    launch = running.Launch(argv or (), os.getcwd() if argv else None, tell=partial(output.say, err=True))
    if as_json:
        launch = launch._replace(stdout=partial(process.echo, descriptor=2))
    if task:
        launch = _with_task(launch, task)
    overrides = {"verdict": exit_code and verdict.EXIT_CODE, "read_only": read_only, "timeout": timeout}
    work = None
    if isinstance(place, Repo) and (not argv or task or staged or head is not None):
        from agentgate_hooks.gates import run_checks

        work = run_checks.Work(place, project, Scope.of(place, staged, head, base))
    plan = Plan(place, project, work, launch, partial(_spec, project, argv, criteria, overrides))
    is_bare = not (names or argv or every_check or key or criteria or consent.is_ci())
    steps = plan.needed() if is_bare else None
    if steps is None:
        chosen = names or ([""] if argv else _all_names(plan.rules))
        steps = plan.named(chosen, to_sign=bool(key), reuse_reviews=not (names or every_check or criteria))
    is_automatic = os.environ.get("PRE_COMMIT") or os.environ.get(environment.REVIEWER_VARIABLE)
    if is_automatic and not names:
        steps = plan.without_models(steps)  # neither a git hook nor a reviewer starts a model by itself
    sign = checking.signer(project, key, list(steps))
    processes.adopt_orphans()
    results = _run(steps, partial(_unusable, plan), shlex.join(argv or ()), sign, as_json)
    if not (argv or key or is_automatic) and all(result.outcome == verdict.PASS for result in results):
        for_turn = plan.for_turn(names)
        results += _run(for_turn, _advice_in_turn, "", sign, as_json)
        steps = {**steps, **for_turn}
    if as_json:  # the result that decided stands at the top, as it does for a single check
        top = [each.to_json() for each in results or plan.standing][-1:] or [{"ok": True}]
        output.document({**top[0], "checks": [each.to_json() for each in results]})
    elif skipped := [name for name in steps if name not in {result.name for result in results}]:
        output.say(f"Not run: {', '.join(skipped)}")
    elif not results:
        output.say(plan.why_nothing_runs())
    if not as_json and is_bare and all(result.outcome == verdict.PASS for result in results):
        output.advise(plan.left_for_others)
    return results[-1].exit_code if results else messages.PASS


def _with_task(launch: running.Launch, task: str) -> running.Launch:
    from agentgate_hooks.checks import brief

    source = brief.GIVEN_BY_BUILDER if agent_env.agent() else brief.GIVEN_BY_PERSON
    return launch._replace(task=brief.Quote(source, task))


def _spec(
    project: State,
    argv: list[str] | None,
    criteria: Sequence[str] | None,
    overrides: dict[str, Any],
    rules: policy.Policy,
    name: str,
) -> CheckSpec:
    line = (
        redaction.redact(shlex.join(argv or ())) if rules.record.arguments else redaction.without_arguments(argv or ())
    )
    return spec.resolve(
        project, rules, name, by="command" if argv else None, checker=line, criteria=criteria, **overrides
    )


def _run(
    steps: Steps, advice: Callable[[Result], list[str]], line: str, sign: Callable[[Result], None], as_json: bool
) -> list[Result]:
    results = []
    for step in steps.values():
        recorded = step()
        # The caller, who typed the arguments, is shown them.
        results.append(result := recorded._replace(way=recorded.way._replace(checker=line)) if line else recorded)
        if not as_json:
            checking.show(result, advice(result))
        sign(recorded)
        if result.outcome != verdict.PASS:
            break
    return results


def _advice_in_turn(result: Result) -> list[str]:
    """Return advice on weakened tests during a turn. They may be the person's own, for which no approval exists."""
    return (
        ["put the tests back, or tell the user why they changed"] if result.earlier and result.earlier.weakened else []
    )


def _unusable(plan: Plan, result: Result) -> list[str]:
    """Return advice on a result that will not open a gate, although it may be a pass."""
    declared = plan.rules.checks.get(result.name)
    if declared and standing_fail(plan.project, result):
        return [
            f"{result.name} has failed on this content before, and at a gate that stands: {messages.command('verify')}"
        ]
    passed = result.outcome == verdict.PASS and not result.dirty_submodules
    why = objection(result, declared, ()) if declared and passed else None
    if result.earlier and result.earlier.weakened:
        return [f"put the tests back, or say why they changed; a person agrees with: {messages.command('approve')}"]
    return [f"no gate will take this as a pass of {result.name}: {why}"] if why else []


def _all_names(rules: policy.Policy) -> Sequence[str]:
    chosen = [name for name, check in rules.checks.items() if methods.of(check).can_start]
    if not chosen:
        example = messages.command("check", "--exit-code", "--", "make", "test")
        if os.environ.get("PRE_COMMIT"):
            example = "give the hook `args: [--exit-code, --, make, test]` in .pre-commit-config.yaml"
        raise messages.Problem(
            "There is nothing to check: no policy here has a check with a `run` or an `agent`.",
            (),
            f"Name a command: {example}",
        )
    return chosen

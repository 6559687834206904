"""What `check`, `begin` and `end` share: their options, and the screen for a result."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import click

from agentgate_hooks import messages
from agentgate_hooks.checks import reporting, results, spec, verdict
from agentgate_hooks.checks.results import Result
from agentgate_hooks.cli import output
from agentgate_hooks.policy import durations
from agentgate_hooks.state import State


def seconds(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    try:
        return None if text is None else durations.seconds(f"{text}s" if text[-1:].isdigit() else text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def _criteria(_context: click.Context, _option: click.Parameter, path: str | None) -> Sequence[str] | None:
    return None if path is None else spec.read_criteria(path)


timeout_option = click.option("--timeout", metavar="T", callback=seconds, help="Such as 90s or 10m. Default: 30m.")
criteria_option = click.option(
    "--criteria",
    type=click.Path(),
    metavar="FILE",
    callback=_criteria,
    help="A numbered list for the checker to answer.",
)
sign_option = click.option(
    "--sign",
    "key",
    type=click.Path(exists=True, dir_okay=False),
    metavar="KEY",
    help="Write the verdict as a signed file.",
)


def signer(project: State, key: str | None, names: Sequence[str]) -> Callable[[Result], None]:
    """Return the function that signs each result for `--sign`. The key is tested first, so that no run is wasted."""
    if key is None:
        return lambda result: None
    from agentgate_hooks.gates import signing

    if not all(names):
        raise messages.Problem("Only a named check's verdict can be signed.", (), "Name a check of the policy.")
    listed = signing.verdict_signer(project, key)

    def sign(result: Result) -> None:
        result = results.standing_fail(project, result) or result  # elsewhere, a signed pass would hide it
        if result.tree_id:
            output.say(f"Signed. Commit it with the work: {signing.sign_verdict(project, result, key)}", err=True)
            output.advise([] if listed else ["The policy lists this key under no agent, so no gate will accept it."])

    return sign


def show(result: Result, advice: Sequence[str] = (), *, err: bool = False) -> None:
    if problem := reporting.refusal(result):
        output.refuse(problem)
        return
    passed = result.outcome == verdict.PASS
    counts = f"{messages.count(result.tests.passed, 'test')} passed" if result.tests and result.tests.passed else ""
    about = [result.name or result.way.checker, result.reason, counts, f"tree {str(result.tree_id)[:12]}"]
    output.say(f": {', '.join(filter(None, about))}", lead=result.outcome, colour="green" if passed else "red", err=err)
    for line in messages.truncate(reporting.details(result), 100):
        output.say(f"  {line}", err=err)
    for line in [*result.facts, *result.next_step.splitlines()]:
        output.say(f"  {line}", err=err)
    if weakened := reporting.weakened_lines(result):
        output.say(f": {weakened[0]}", lead="weakened", colour="yellow", err=err)
        for line in weakened[1:]:
            output.say(line, err=err)
    output.advise([*reporting.advice(result), *advice])

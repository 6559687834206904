"""What `check`, `begin` and `end` share: their options, and the screen for a result."""

from __future__ import annotations

from collections.abc import Sequence

import click

from agentgate_hooks import messages
from agentgate_hooks.checks import choosing, reporting, verdict
from agentgate_hooks.checks.results import Result
from agentgate_hooks.cli import output
from agentgate_hooks.policy import durations


def _seconds(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    try:
        return None if text is None else durations.seconds(f"{text}s" if text[-1:].isdigit() else text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def _criteria(_context: click.Context, _option: click.Parameter, path: str | None) -> Sequence[str] | None:
    return None if path is None else choosing.read_criteria(path)


timeout_option = click.option("--timeout", metavar="T", callback=_seconds, help="Such as 90s or 10m. Default: 30m.")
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


def show(result: Result) -> None:
    if problem := reporting.refusal(result):
        output.refuse(problem)
        return
    passed = result.outcome == verdict.PASS
    about = [result.name or result.way.checker, result.reason, f"tree {str(result.tree_id)[:12]}"]
    output.say(f": {', '.join(filter(None, about))}", lead=result.outcome, colour="green" if passed else "red")
    for line in messages.some(reporting.criteria_lines(result), 100):
        output.say(f"  {line}")
    output.advise(reporting.advice(result))

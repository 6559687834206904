from __future__ import annotations

from functools import partial

import click

from agentgate_hooks import messages, processes
from agentgate_hooks.checks import process
from agentgate_hooks.cli import checking, item_report, output
from agentgate_hooks.git import repo as git
from agentgate_hooks.items import model, moving, queue
from agentgate_hooks.items.board import Board
from agentgate_hooks.items.job import Settings
from agentgate_hooks.items.queue import Outcome


@click.command("run")
@click.argument("number", type=item_report.NUMBER, required=False, metavar="[ITEM]")
@click.option(
    "--from",
    "from_step",
    type=click.Choice(model.STEPS, case_sensitive=False),
    help="Run this step and those after it again.",
)
@click.option("--base", metavar="REV", help="The branch to start from, and whose policy holds.")
@click.option(
    "--timeout",
    metavar="T",
    callback=checking.seconds,
    help="For each of plan, build, lead and integrate. Default: 2h.",
)
@click.option("-v", "--verbose", is_flag=True, help="Also show what the steps print.")
@output.json_option
def command(
    number: int | None, from_step: str | None, base: str | None, timeout: float | None, verbose: bool, as_json: bool
) -> int:
    """Plan, build and check items until they are done.

    Each is built in a worktree of its own, on the branch agentgate/ITEM, with the commands under `items` in the base's
    policy. With no ITEM it takes all that are open, one at a time. It never pushes, or touches your branches.
    """
    if base == "":
        raise click.UsageError("--base needs a revision, and it is empty.")
    board, advice = Board(git.require()), list[str]()
    moving.refuse_inside_step(board)
    board.require_writable()
    settings = Settings(partial(output.say, err=as_json), partial(_advise, advice), base)
    settings = settings._replace(timeout=timeout or settings.timeout)
    if verbose:
        settings = settings._replace(echo=partial(process.echo, descriptor=2))
    if from_step and number is None:
        number = _only_item(board)
    processes.adopt_orphans()
    outcomes: list[Outcome] = []
    paused = False
    try:
        for outcome in (
            [queue.run_one(board, number, from_step, settings)] if number else queue.run_all(board, settings)
        ):
            outcomes.append(outcome)
            item_report.print_outcome(board, outcome.item, err=as_json)
    except queue.Paused as problem:
        paused = True
        output.refuse(problem)
    code = max([messages.FAIL if paused else messages.PASS, *(outcome.code for outcome in outcomes)])
    if as_json:
        items = [item_report.to_json(board, outcome.item) for outcome in outcomes]
        output.document({"ok": not code, "paused": paused, "items": items, "advice": advice})
    elif not (outcomes or paused):
        output.say(_nothing_ran(board))
    return code


def _advise(given: list[str], line: str) -> None:
    if line not in given:
        given.append(line)
        output.advise([line])


def _only_item(board: Board) -> int:
    if len(items := board.all()) != 1:
        raise click.UsageError("--from needs the number of an item.")
    return items[0].number


def _nothing_ran(board: Board) -> str:
    items = board.all()
    if waiting := [str(item.number) for item in items if item.state == model.NEEDS_PERSON]:
        return f"Nothing to run. Waiting for a person: item {', '.join(messages.truncate(waiting))}."
    if any(item.is_active for item in items):
        return "Nothing to run now."
    return f"Nothing to run. To add an item: {messages.command('item', 'add', 'TEXT')}"

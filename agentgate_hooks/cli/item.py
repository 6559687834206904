from __future__ import annotations

import os
import sys

import click

from agentgate_hooks import messages
from agentgate_hooks.approvals import agent_env
from agentgate_hooks.cli import item_report, output
from agentgate_hooks.cli.item_report import NUMBER
from agentgate_hooks.git import repo as git
from agentgate_hooks.items import decisions, dependencies, model, moving, queue, recording
from agentgate_hooks.items.board import MAX_TEXT, Board
from agentgate_hooks.items.model import Item
from agentgate_hooks.messages import FAIL, PASS, Problem


@click.group("item")
def command() -> None:
    """Add, list and move the items that `run` works on."""


_after_option = click.option(
    "--after", type=NUMBER, multiple=True, metavar="M", help="Wait until item M is done and merged. Repeatable."
)


@command.command("add")
@click.argument("words", nargs=-1, required=True, metavar="TEXT")
@_after_option
@output.json_option
def _add(words: tuple[str, ...], after: tuple[int, ...], as_json: bool) -> int:
    """Add an item. With - for TEXT, it is read from standard input."""
    board = Board(git.require())
    return _report(board, board.add(_text(words), moving.caller(), dependencies.checked(board, after)), as_json)


@command.command("edit")
@click.argument("number", type=NUMBER, metavar="N")
@click.argument("words", nargs=-1, metavar="[TEXT]")
@_after_option
@click.option("--no-after", is_flag=True, help="Wait for no other item.")
@output.json_option
def _edit(number: int, words: tuple[str, ...], after: tuple[int, ...], no_after: bool, as_json: bool) -> int:
    """Replace an item's text, or the items that it waits for."""
    if after and no_after:
        raise click.UsageError("--after and --no-after contradict each other; give one of them.")
    if not (words or after or no_after):
        raise click.UsageError("Give a new TEXT, --after or --no-after.")
    board = Board(git.require())
    moving.refuse_inside_step(board)
    text, waits_for = _text(words) if words else None, after if after or no_after else None
    return _report(board, moving.edit(board, board.get(number), text, waits_for), as_json)


@command.command("drop")
@click.argument("number", type=NUMBER, metavar="N")
@click.option("-m", "--reason", default="", metavar="TEXT", help="Why.")
@output.json_option
def _drop(number: int, reason: str, as_json: bool) -> int:
    """Take an item out of the queue. Its work is kept, and a move to todo brings it back."""
    board = Board(git.require())
    moving.refuse_inside_step(board)
    return _report(board, moving.drop(board, board.get(number), reason), as_json)


def _text(words: tuple[str, ...]) -> str:
    return os.fsdecode(sys.stdin.buffer.read(8 * MAX_TEXT)) if words == ("-",) else " ".join(words)


def _report(board: Board, item: Item, as_json: bool) -> int:
    if as_json:
        output.document({"ok": True, **item_report.to_json(board, item)})
    else:
        item_report.print_line(board, item)
    return PASS


@command.command("list")
@output.json_option
def _list(as_json: bool) -> int:
    """List the items, with their states."""
    board = Board(git.require())
    items = board.all()
    paused = bool(queue.unfinished_streak(items))
    if as_json:
        output.document({"items": [item_report.to_json(board, item) for item in items], "paused": paused})
        return PASS
    for item in items:
        item_report.print_line(board, item)
    if paused:
        output.say(f"The queue is paused: {queue.MAX_UNFINISHED} items in a row went to a person.")
    if not items:
        output.say(f"There are no items. To add one: {messages.command('item', 'add', 'TEXT')}")
    return PASS


@command.command("show")
@click.argument("number", type=NUMBER, metavar="N")
@click.option("--step", type=NUMBER, metavar="K", help="Show what this step was told and what it printed.")
@output.json_option
def _show(number: int, step: int | None, as_json: bool) -> int:
    """Show an item, its steps and its decisions."""
    board = Board(git.require())
    item = board.get(number)
    if step:
        _show_step(board, item, step, as_json)
    elif as_json:
        steps = [item_report.step_json(entry) for entry in recording.steps(board, item).values()]
        decided = decisions.lines(decisions.entries(board.project, number))
        output.document({**item_report.to_json(board, item), "steps": steps, "decisions": decided})
    else:
        item_report.print_details(board, item)
    return PASS


def _show_step(board: Board, item: Item, step: int, as_json: bool) -> None:
    entry, files = recording.read_verified(board, item, step)
    texts = {part: data.decode(errors="surrogateescape") for part, data in files.items()}
    folder = recording.Recording.of(board, item, step).folder
    if as_json:
        output.document({**(item_report.step_json(entry) if entry else {}), "folder": folder, "files": texts})
        return
    outcome = f"{entry['asked']}: {entry['answer']}, {entry['began']} to {entry['time']}" if entry else "not ended"
    output.say(f"Item {item.number}, step {step}, {outcome}")
    output.say(f"The exact bytes are in {folder}")
    for part, text in texts.items():
        output.say("", lead=f"\n{part}", colour="cyan")
        for row in text.removesuffix("\n").split("\n"):
            output.say("  | " + row.removesuffix("\r").expandtabs())


@command.command("move")
@click.argument("number", type=NUMBER, metavar="N")
@click.argument("state", type=click.Choice(model.STATES, case_sensitive=False), metavar="STATE")
@click.option("-m", "--reason", default="", metavar="TEXT", help="Why. On a move back, the builder is told.")
@output.json_option
def _move(number: int, state: str, reason: str, as_json: bool) -> int:
    """Move an item to todo, in-progress, in-review or needs-person."""
    board = Board(git.require())
    moving.refuse_inside_step(board)
    return _report(board, moving.move(board, board.get(number), state, reason), as_json)


@command.command("force")
@click.argument("number", type=NUMBER, metavar="N")
@click.argument("words", nargs=-1, metavar="[REASON]")
@click.option("-m", "--reason", metavar="TEXT", help="Why it is done without its gates. Asked for if left out.")
@click.option("--key", "key_file", metavar="FILE", help="The key to sign with. Default: the one that you enrolled.")
def _force(number: int, words: tuple[str, ...], reason: str | None, key_file: str | None) -> int:
    """Sign, as a listed person, that an item is done without its gates."""
    from agentgate_hooks.cli.screen import item_questions
    from agentgate_hooks.items import forcing

    step = f"A person runs, in their own terminal: {messages.command('item', 'force', str(number))}"
    agent_env.refuse_agents("force an item", step)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise Problem("Forcing an item needs a terminal.", (), step, FAIL)
    board = Board(git.require())
    item = board.get(number)
    given = [*([] if reason is None else [reason]), *words]
    force = forcing.prepare(board, item, " ".join(given) if given else click.prompt("Why is it done"), key_file)
    if not item_questions.confirm_force(board, force):
        output.say(f"Item {number} stays {item.state}.")
        return FAIL
    return _report(board, forcing.sign(board, force), as_json=False)

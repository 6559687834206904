from __future__ import annotations

import os

import click

from agentgate_hooks import messages
from agentgate_hooks.ci.github import evaluation, event, hearing, publishing, reruns
from agentgate_hooks.ci.github.client import Client
from agentgate_hooks.ci.github.log import Log
from agentgate_hooks.ci.github.outcome import Outcome
from agentgate_hooks.cli import output
from agentgate_hooks.git import repo as git


@click.command("ci")
@click.option("--base", default="", metavar="REV", help="A branch or a full commit id. Default: the event's base.")
@click.option(
    "--run-checks",
    type=click.Choice(hearing.RUN_CHECKS, case_sensitive=False),
    default=hearing.ALWAYS,
    help="Run the gates' checks here: true (default), false, or approved (once nothing else is in the way).",
)
@click.option(
    "--rerun-unless",
    type=click.Choice(reruns.RESULTS),
    help="Judge nothing: run this commit's earlier runs again, unless they ended with this result.",
)
@output.json_option
def command(base: str, run_checks: str, rerun_unless: str | None, as_json: bool) -> int:
    """Judge a GitHub Actions event, and report there.

    It judges the head against the tip of the base, takes reviews as approvals, and runs the checks without the token.
    The token is read from GITHUB_TOKEN.
    """
    log = Log(2 if as_json else 1)
    if rerun_unless:
        return _refresh(Client(event.read(os.environ)), rerun_unless, log, as_json)
    client = None
    try:
        client = Client(event.read(os.environ))
        outcome = evaluation.evaluate(git.require(), client, log, base, run_checks)
    except Exception as error:  # it has to reach the summary and the outputs, and the log only as inert text
        if os.environ.get("AGENTGATE_DEBUG"):
            raise
        outcome = Outcome(problems=[messages.as_problem(error)])
    publishing.publish(outcome, client, log)
    if as_json:
        output.document(outcome.to_json())
    return outcome.exit_code


def _refresh(client: Client, result: str, log: Log, as_json: bool) -> int:
    done = reruns.refresh(client, result)
    log.say(f"Restarted {messages.count(len(done.restarted), 'earlier run')}.")
    for warning in done.warnings:
        log.command("warning", warning, title="agentgate")
    if as_json:
        output.document({"ok": not done.warnings, **done._asdict()})
    return messages.PASS

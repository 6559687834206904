from __future__ import annotations

import click

from agentgate_hooks import messages, record
from agentgate_hooks.cli import output
from agentgate_hooks.git.repo import find
from agentgate_hooks.inbox import permissions
from agentgate_hooks.state import State, user_name


@click.command("permissions")
@click.option("--revoke", metavar="ID", help="Take one back, by its id or its rule.")
@output.json_option
def command(revoke: str | None, as_json: bool) -> int:
    """List or revoke the calls that were allowed "always"."""
    project = State(find())
    if revoke is not None:
        _revoke(project, revoke)
    left = permissions.every(project)
    if as_json:
        output.document({"always": [standing._asdict() for standing in left]})
        return messages.PASS
    for each in left:
        output.say(f"{each.id}  {each.rule} for {each.profile or 'the main agent'}, by {each.by} at {each.time}")
    if not left:
        output.say("No call is allowed always in this project.")
    return messages.PASS


def _revoke(project: State, name: str) -> None:
    chosen = [standing for standing in permissions.every(project) if name in (standing.id, standing.rule)]
    if not chosen:
        raise messages.Problem(f"{name} is not allowed always.", (), f"List them: {messages.command('permissions')}")
    for standing in chosen:
        permissions.revoke(project, standing)
        asked = f"always {standing.id}"
        record.append(project, permissions.KIND, asked=asked, answer="revoked", by=user_name(), required=False)

from __future__ import annotations

from collections.abc import Sequence

import click

from agentgate_hooks import messages, policy
from agentgate_hooks.checks import session, spec
from agentgate_hooks.cli import checking, output
from agentgate_hooks.git.repo import find
from agentgate_hooks.state import State


@click.command("begin")
@click.argument("name", default="")
@checking.criteria_option
@checking.timeout_option
@output.json_option
def command(name: str, criteria: Sequence[str] | None, timeout: float | None, as_json: bool) -> int:
    """Start a check whose checker you run; print its token."""
    place = find()
    project = State(place)
    check_spec = spec.resolve(project, policy.load(project), name, by="external", criteria=criteria, timeout=timeout)
    check_session = session.begin(place, project, check_spec, stays=False)
    token = check_session.save()
    if as_json:
        output.document({"token": token, "tree_id": check_session.tree_id, "criteria": check_spec.criteria})
    else:
        output.say(token)
    return messages.PASS

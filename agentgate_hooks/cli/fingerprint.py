from __future__ import annotations

import click

from agentgate_hooks import messages
from agentgate_hooks.cli import output
from agentgate_hooks.git.repo import find
from agentgate_hooks.state import State
from agentgate_hooks.worktree import tree


@click.command("fingerprint")
@output.json_option
def command(as_json: bool) -> int:
    """Print the id of the tree that `git add -A` would commit."""
    place = find()
    tree_id = tree.fingerprint(place, State(place))
    if as_json:
        output.document({"tree_id": tree_id})
    else:
        output.say(tree_id)
    return messages.PASS

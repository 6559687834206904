"""Only the help of `hook`: cli.main answers its events before click is loaded."""

from __future__ import annotations

import click

from agentgate_hooks import harness_specs
from agentgate_hooks.harness import serve


@click.command("hook")
@click.argument("harness", type=click.Choice(list(harness_specs.BY_NAME), case_sensitive=False))
@click.argument("event", default="")
def command(harness: str, event: str) -> None:
    """Answer a harness's event, given on standard input.

    To let a call through it never says "allow". EVENT is needed only where the event does not name itself.
    """
    serve([harness, event])

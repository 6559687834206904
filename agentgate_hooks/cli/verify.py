from __future__ import annotations

import click

from agentgate_hooks import messages
from agentgate_hooks.cli import gate_report, output, scope
from agentgate_hooks.gates import local
from agentgate_hooks.gates.values import Scope
from agentgate_hooks.git import repo as git
from agentgate_hooks.git.status import StatusScan
from agentgate_hooks.state import State


@click.command("verify")
@click.argument("gates", nargs=-1, metavar="[GATE]...")
@scope.options
@output.json_option
def command(gates: tuple[str, ...], staged: bool, head: str | None, base: str | None, as_json: bool) -> int:
    """Say whether the gates are open for this change.

    It judges the working tree against the base, by the base's policy. It runs no check and asks nobody.
    """
    status_scan: StatusScan | None = click.get_current_context().obj
    repo = status_scan.index.repo if status_scan else git.require()
    wanted = Scope.of(repo, staged, head, base)._replace(only=gates, commands=not (staged or head))
    report = local.evaluate(repo, State(repo), wanted, "verify", status_scan=status_scan)
    if not as_json:
        return gate_report.show([report], "This work is not done")
    output.document(report.to_json())
    return messages.PASS if report.ok else messages.FAIL

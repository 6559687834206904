from __future__ import annotations

import os
import shlex
import signal
import sys

import click

from agentgate_hooks import messages
from agentgate_hooks.approvals import approval_notice
from agentgate_hooks.cli import gate_report, output, scope
from agentgate_hooks.gates import approval_requests, local
from agentgate_hooks.gates.values import Report, Scope
from agentgate_hooks.git import repo as git
from agentgate_hooks.state import State


@click.command("exec")
@click.argument("gate")
@click.argument("argv", nargs=-1, required=True, metavar="-- COMMAND...")
@click.option("--wait", is_flag=True, help="Wait for a person's answer if one is needed.")
@scope.base_option
def command(gate: str, argv: tuple[str, ...], wait: bool, base: str | None) -> int:
    """Run a costly command only if its gate is open.

    The command gets the line that says who approved in AGENTGATE_APPROVED, and its exit status is this one's.
    If a person's yes is lacking, a request for it is left in the inbox.
    """
    repo = git.require()
    report = _judge(repo, State(repo), Scope.of(repo, False, None, base)._replace(only=[gate]), argv, wait)
    if code := gate_report.show([report], f"{argv[0]} was not run", err=True):
        return code
    lines = "; ".join(filter(None, map(local.approval_line, report.gates)))
    if lines:
        output.say(lines)
    environment = {name: value for name, value in os.environ.items() if name != approval_notice.VARIABLE}
    sys.stdout.flush()
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvpe(argv[0], argv, {**environment, **({approval_notice.VARIABLE: lines} if lines else {})})
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise messages.Problem(f"{argv[0]} could not be started: {reason}.", (), "Check its name and mode.") from None


def _judge(repo: git.Repo, project: State, wanted: Scope, argv: tuple[str, ...], wait: bool) -> Report:
    facts, report = local.preview(repo, project, wanted)
    gate_target, gate = facts.target(wanted.only[0]), report.gate(wanted.only[0])
    if gate_target and gate and approval_requests.is_answerable(gate_target, gate):
        request = approval_requests.ask(
            project, facts, gate_target, {"command": shlex.join(argv), "folder": os.getcwd()}
        )
        if wait:
            output.say(f"Waiting for a person to run: {messages.command('approve')}", err=True)
            approval_requests.wait(repo, project, request)
            facts, report = local.preview(repo, project, wanted)
    # A command's arguments may hold secrets.
    local.record_report(
        project, facts, report, f"exec {shlex.join(argv if facts.rules.record.arguments else argv[:1])}"
    )
    return report

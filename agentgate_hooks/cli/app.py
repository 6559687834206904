"""The table of commands, and the one place where an error becomes an exit code."""

from __future__ import annotations

import io
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module

import click

from agentgate_hooks import __version__, messages
from agentgate_hooks.cli import output
from agentgate_hooks.git.location import locate
from agentgate_hooks.state import State
from agentgate_hooks.store import upkeep

# Each command is the attribute `command` of the module named after it, loaded only when it is called.
SECTIONS = {
    "Setting up": ("init", "doctor", "uninstall"),
    "Checks": ("check", "begin", "end", "fingerprint"),
    "Approvals and gates": ("enroll", "approve", "request", "consent", "verify", "exec", "ci"),
    "The guard": ("guard", "hook", "shield", "permissions", "undo", "snapshot", "restore"),
    "Items and the record": ("item", "run", "log", "audit"),
}
_HIDDEN = ("git-hook",)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in SECTIONS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in (*self.list_commands(ctx), *_HIDDEN):
            return None
        command: click.Command = import_module(f"{__package__}.{cmd_name.replace('-', '_')}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0][:1].isalpha() and not ctx.resilient_parsing and self.get_command(ctx, args[0]) is None:
            from agentgate_hooks.policy.validate import nearest

            ctx.fail(f"There is no command `{args[0]}`. {nearest(args[0], self.list_commands(ctx))}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            commands = [(name, self.get_command(ctx, name)) for name in names]
            with formatter.section(title):
                formatter.write_dl(
                    [(name.ljust(11), found.get_short_help_str(64)) for name, found in commands if found]
                )


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="agentgate %(version)s")
def agentgate() -> None:
    """Make an AI agent's "done" something earned.

    Exit codes: 0 pass, 1 fail or refused, 2 wrong usage or policy, 3 unchecked, 4 void.
    """
    with suppress(OSError):  # the current folder may be gone, which the command reports if it matters
        upkeep.run_if_due(State(locate(".")))


def run(arguments: list[str], status_scan: object = None) -> int:
    """Run a command and return its exit code. `status_scan` is a scan that was already started for it."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return int(agentgate.main(arguments, "agentgate", standalone_mode=False, obj=status_scan) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        return messages.USAGE
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        words = context.command_path.split()[1:] if context else []
        problem = messages.Problem(error.format_message(), (), f"See: {messages.command(*words, '--help')}")
    except click.Abort:
        problem = messages.Problem("Interrupted, so nothing was decided.", code=128 + signal.SIGINT)
    except Exception as error:
        if os.environ.get("AGENTGATE_DEBUG"):
            raise
        problem = messages.as_problem(error)
    output.refuse(problem)
    own_arguments = arguments[: arguments.index("--")] if "--" in arguments else arguments
    if "--json" in own_arguments:
        output.document({"ok": False, "error": problem.headline, "facts": problem.facts})
    return problem.code

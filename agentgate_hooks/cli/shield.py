from __future__ import annotations

import os
import shlex
import shutil
import signal

import click

from agentgate_hooks import messages, policy, state
from agentgate_hooks.cli import output
from agentgate_hooks.git.repo import Repo, require
from agentgate_hooks.guard import ToolCall
from agentgate_hooks.guard.subcommands import GLOBAL_OPTIONS_WITH_VALUE, HARMLESS
from agentgate_hooks.harness.checkpoints import Checkpoint
from agentgate_hooks.harness.context import Clock, Context
from agentgate_hooks.install import launcher


@click.command("shield", context_settings={"allow_interspersed_args": False})
@click.argument("agent", nargs=-1, required=True, type=click.UNPROCESSED, metavar="-- AGENT...")
def command(agent: tuple[str, ...]) -> int:
    """Run any agent with a guarding `git` first on its PATH.

    It guards this project's worktrees only, and ends with the agent's own exit status.
    """
    repo = require()
    shields = state.State(repo).shared("shield")
    path = [folder for folder in os.get_exec_path() if os.path.dirname(folder) != shields]
    git = shutil.which("git", path=os.pathsep.join(path))
    if git is None or os.pathsep in shields:
        raise messages.Problem("A guarding git cannot be put on PATH.", [shields], "Move it with AGENTGATE_STATE_DIR.")
    script = _script(repo, os.path.abspath(git))
    folder = os.path.join(shields, state.short_name(script))
    state.write(os.path.join(folder, "git"), os.fsencode(script), 0o700)
    # The shield sees only git, so all else that the agent does counts as this one call, or as its latest git command.
    context = Context(state.State(repo), Clock(), "shield", "an agent under the shield")
    output.advise(Checkpoint(context, ToolCall("Shield", repo.root)).take(begins=True).advice)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvpe(agent[0], agent, {**os.environ, "PATH": os.pathsep.join([folder, *path])})
    except OSError as error:
        raise messages.Problem(f"{agent[0]} could not be started.", [error.strerror or ""], "Check its name.") from None


def _script(repo: Repo, git: str) -> str:
    """Return the shield's `git` script. Its settings are written into it, as an agent may clear the environment."""
    rules = policy.load(state.State(repo))
    sections = [rules.permissions, *rules.permissions.profiles.values()] if rules.permissions else []
    named = " ".join(rule for section in sections for rule in (*section.ask, *section.deny) if "git" in rule)
    harmless = [
        name for name in sorted(HARMLESS) if name not in named and (name != "add" or not rules.guard.shared_tree)
    ]
    values = {
        "OPTIONS_WITH_VALUE": " | ".join(GLOBAL_OPTIONS_WITH_VALUE),
        "HARMLESS": " | ".join(harmless),
        "JUDGE": f"{launcher.start('cli.shielded')} {shlex.join([repo.common_dir, git])}",
        "GIT": shlex.quote(git),
    }
    script = launcher.shipped("shield")
    for name, value in values.items():
        script = script.replace(f"@{name}@", value)
    return script

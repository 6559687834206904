from __future__ import annotations

import shlex

import click

from agentgate_hooks import messages, record
from agentgate_hooks.approvals import agent_env
from agentgate_hooks.cli import changes, output
from agentgate_hooks.git.repo import require
from agentgate_hooks.install import setup, user
from agentgate_hooks.state import State, user_name
from agentgate_hooks.store import locations


@click.command("uninstall")
@click.option("--user", "for_user", is_flag=True, help="Take back what `init --user` added instead.")
@output.json_option
def command(for_user: bool, as_json: bool) -> int:
    """Take back what `init` added."""
    again = messages.command("uninstall", "--user") if for_user else messages.command("uninstall")
    agent_env.refuse_agents("uninstall", f"Ask a person to run, in their own terminal: {again}")
    if for_user:
        closing = "The hooks that `init --user` added are off. A project's own hooks and all saved work stay. "
        closing += _about_store(locations.user_stores())
        changes.show("", user.uninstall(), (), as_json, closing)
        return messages.PASS
    repo = require()
    project = State(repo)
    edits = [edit for edit in setup.uninstall(repo) if edit.new != edit.old or edit.what == "policy"]
    record.append(project, "setup", asked="uninstall", answer="done", by=user_name(), required=False)
    changes.show(
        repo.root,
        edits,
        (),
        as_json,
        f"The hooks that `init` added are off. The record stays in {project.folder}. "
        + _about_store(locations.main(project).folder),
    )
    return messages.PASS


def _about_store(folder: str) -> str:
    return f"Checkpoints and snapshots stay in {folder}. To empty that: rm -rf {shlex.quote(folder)}"

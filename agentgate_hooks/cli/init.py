from __future__ import annotations

from collections.abc import Sequence

import click

from agentgate_hooks import messages, policy, record, state
from agentgate_hooks.cli import changes, output
from agentgate_hooks.git import hooks
from agentgate_hooks.git.base import find_base
from agentgate_hooks.git.repo import require
from agentgate_hooks.install import harnesses, setup, starter, workflow


@click.command("init")
@click.option(
    "--harness",
    "names",
    multiple=True,
    type=click.Choice([*harnesses.BY_NAME, "none"], case_sensitive=False),
    help="Set up this harness; may be repeated. Default: those in use here.",
)
@click.option("--github", is_flag=True, help="Also write the GitHub workflow.")
@click.option("--action", metavar="OWNER/REPO@REF", help="Where that workflow finds the action.")
@output.json_option
def command(names: Sequence[str], github: bool, action: str | None, as_json: bool) -> int:
    """Set up the agents' hooks, the git hooks and a first policy."""
    repo = require()
    project = state.State(repo)
    chosen = [each for each in harnesses.ALL if (each.name in names if names else each.is_used(repo.root))]
    advice = [harness.trust for harness in chosen if harness.trust]
    workflow_text = None
    if github or action:
        base = find_base(repo)
        workflow_text = workflow.text(base.branch if base else "main", action)
        advice += workflow.advice(action)
    edits = setup.install(repo, chosen, workflow_text)
    record.append(project, "setup", asked="init", answer="done", by=state.user_name(), required=False)

    if not chosen and not names:
        advice.append(
            f"No agent was found, so none is guarded. Name yours: {messages.command('init', '--harness', 'claude')}"
        )
    if setup.hooks_folder(repo) is None:
        advice.append("core.hooksPath turns git's hooks off, so none was installed.")
    if hooks.is_lefthooks(repo):
        advice.append(
            "lefthook drops agentgate's lines when its settings change or it is installed: run `init` again then."
        )
    if edits[0].old is None and not starter.test_command(repo):
        advice.append(f"No test command was found, so no gate holds yet. Name yours in {policy.PATH}.")
    try:
        policy.load(project)
    except messages.Problem as problem:
        advice.append(problem.headline)
    closing = (
        f"Commit the files outside .git, and restart any running agent. To test the hooks: {messages.command('doctor')}"
    )
    changes.show(repo.root, edits, advice, as_json, closing)
    return messages.PASS

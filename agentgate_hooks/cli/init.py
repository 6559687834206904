from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

import click

from agentgate_hooks import messages, policy, record, state
from agentgate_hooks.cli import changes, output
from agentgate_hooks.git import hooks, ignore
from agentgate_hooks.git.base import find_base
from agentgate_hooks.git.repo import Repo, require
from agentgate_hooks.install import git_config, harnesses, setup, suite_finder, user, workflow


@click.command("init")
@click.option(
    "--harness",
    "names",
    multiple=True,
    type=click.Choice([*harnesses.BY_NAME, "none"], case_sensitive=False),
    help="Set up this harness; may be repeated. Default: those in use here.",
)
@click.option("--user", "for_user", is_flag=True, help="Guard all your repositories, and write nothing into this one.")
@click.option("--github", is_flag=True, help="Also write the GitHub workflow.")
@click.option("--action", metavar="OWNER/REPO@REF", help="Where that workflow finds the action.")
@output.json_option
def command(names: Sequence[str], for_user: bool, github: bool, action: str | None, as_json: bool) -> int:
    """Set up the agents' hooks, the git hooks and a first policy."""
    if for_user:
        if github or action:
            raise click.UsageError("A GitHub workflow belongs to one repository, so it cannot be set up with --user.")
        return _init_user(names, as_json)
    repo = require()
    project = state.State(repo)
    chosen = _choose(harnesses.ALL, names, repo.root)
    advice = [harness.trust for harness in chosen if harness.trust]
    workflow_text = None
    if github or action:
        base = find_base(repo)
        workflow_text = workflow.text(base.branch if base else "main", action)
        advice += workflow.advice(action)
    edits = setup.install(repo, chosen, workflow_text)
    record.append(project, "setup", asked="init", answer="done", by=state.user_name(), required=False)

    if not chosen and not names:
        step = messages.command("init", "--harness", "claude")
        advice.append(f"No agent was found, so none is guarded. Name yours: {step}")
    advice += _advice(repo, project, wrote_policy=edits[0].old is None)
    closing = (
        f"Commit the files outside .git, and restart any running agent. To test the hooks: {messages.command('doctor')}"
    )
    changes.show(repo.root, edits, advice, as_json, closing)
    return messages.PASS


def _init_user(names: Sequence[str], as_json: bool) -> int:
    chosen = _choose(harnesses.of_user(), names, os.path.expanduser("~"))
    if not chosen:
        step = f"Name yours: {messages.command('init', '--user', '--harness', 'claude')}"
        raise messages.Problem("No agent was found, so none is guarded.", (), step)
    edits = user.install(chosen)
    closing = (
        "Restart any running agent, and it is guarded in every repository. "
        f"For checks and gates in one, run `{messages.command('init')}` there."
    )
    changes.show("", edits, [harness.trust for harness in chosen if harness.trust], as_json, closing)
    return messages.PASS


def _choose(known: Sequence[harnesses.Harness], names: Sequence[str], root: str) -> list[harnesses.Harness]:
    return [harness for harness in known if (harness.name in names if names else harness.is_used(root))]


def _advice(repo: Repo, project: state.State, *, wrote_policy: bool) -> Iterator[str]:
    if setup.hooks_folder(repo) is None:
        yield "core.hooksPath turns git's hooks off, so none was installed."
    if hooks.uses_lefthook(repo) and not git_config.has_config_hooks(repo):
        yield "lefthook drops agentgate's lines whenever it writes its hooks. Run `init` again then, or use git 2.54."
    if wrote_policy and not suite_finder.find(repo):
        yield f"No test command was found, so no gate holds yet. Name yours in {policy.PATH}."
    if ignore.ignored(repo, [policy.PATH]):
        yield "git ignores the policy, so no gate can read it. Add this line to .gitignore: !/.agentgate/"
    try:
        policy.load(project)
    except messages.Problem as problem:
        yield problem.headline

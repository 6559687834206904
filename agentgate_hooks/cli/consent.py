from __future__ import annotations

import click

from agentgate_hooks import messages, policy, record, state
from agentgate_hooks.approvals import agent_env, approval_notice, consent
from agentgate_hooks.cli import output
from agentgate_hooks.git import repo as git


@click.command("consent")
@click.option("--revoke", is_flag=True, help="Take the consent back.")
@output.json_option
def command(revoke: bool, as_json: bool) -> int:
    """Let this repository run unattended on this machine.

    With `mode: unattended` in the policy as well, local approval steps pass at once, and say that no approval was
    checked. They never count in CI.
    """
    project, user = state.State(git.require()), state.user_name()
    asked, advice = "run unattended on this machine", []
    if revoke:
        consent.withdraw(project)
        approval_notice.clear(project)
        record.append(project, "consent", asked=asked, answer="withdrawn", by=user, required=False)
    else:
        agent_env.refuse_agents("consent", f"Ask a person to run, in their own terminal: {messages.command('consent')}")
        rules = policy.load(project)
        record.append(project, "consent", asked=asked, answer="given", by=user, required=rules.record.required)
        consent.give(project, user)
        if rules.mode != "unattended":
            advice.append("It has no effect until the base's policy says `mode: unattended` too.")
    if as_json:
        output.document({"ok": True, "consent": not revoke, "repository": project.root})
    elif revoke:
        output.say(f"Consent withdrawn: approvals are checked in {project.root}.")
    else:
        output.say(f"Consent given: unattended, approval steps in {project.root} pass here with no approval checked.")
        output.say(f"To take it back: {messages.command('consent', '--revoke')}")
    output.advise(advice)
    return messages.PASS

from __future__ import annotations

import os
import re
import sys

import click

from agentgate_hooks import messages, policy, record, state
from agentgate_hooks.approvals import enrolment
from agentgate_hooks.cli import output
from agentgate_hooks.git import repo as git
from agentgate_hooks.messages import FAIL, Problem
from agentgate_hooks.policy.schema import NAME
from agentgate_hooks.signing import keys
from agentgate_hooks.signing.keys import Key
from agentgate_hooks.worktree import writing


@click.command("enroll")
@click.argument("name")
@click.option("--key", "key_file", metavar="FILE", help="An existing key, or its .pub file. Default: make one.")
@click.option("--github", metavar="LOGIN", help="Their GitHub login. Alone, it makes no key.")
@click.option("--email", metavar="ADDRESS", help="The address on their commits, for `independent` gates.")
@click.option("--unprotected", is_flag=True, help="Accept a key that any process of this user could sign with.")
@click.option("--agent", is_flag=True, help="List an agent, which may sign verdicts and never counts as a person.")
@output.json_option
def command(
    name: str,
    key_file: str | None,
    github: str | None,
    email: str | None,
    unprotected: bool,
    agent: bool,
    as_json: bool,
) -> int:
    """Add a person to the policy.

    Without --key or --github it makes a key for approvals alone, in ~/.ssh, and asks for its passphrase.
    """
    if not re.fullmatch(NAME, name):
        raise click.UsageError(f"The name `{name}` must be up to 64 of A-Z, a-z, 0-9, `.`, `_` and `-`.")
    project = state.State(git.require())
    file, section = os.path.realpath(os.path.join(project.root, policy.PATH)), "agents" if agent else "people"
    required = policy.load(project).record.required
    fields = {
        field: value.strip().removeprefix("@") for field, value in (("github", github), ("email", email)) if value
    }
    if fields:  # a bad login is refused before any key is made
        enrolment.enrol(b"", section, name, None, fields)
    key, exposure = _key(name, key_file, unprotected or agent) if key_file or not github else (None, "")
    before = state.read(file) or b""
    text = enrolment.enrol(before, section, name, key.public if key else None, fields)
    listed = {"key": key and key.public, **fields}
    record.append(project, "enroll", asked=f"list in {section}", answer="added", by=name, required=required, who=listed)
    writing.write(project, file, text)
    if key:
        keys.remember(key, protected=not (unprotected or agent))
    if as_json:
        output.document({"ok": True, "name": name, "section": section, "key_file": key and key.file, **listed})
    else:
        output.say(f"{name} is listed under `{section}` in {policy.PATH}" + (f", with {key.file}." if key else "."))
        output.say("That was so already." if text == before else "Commit that. It counts once it is on the base.")
        if not key and not agent:
            output.say(f"A login counts on GitHub only. To sign here as well: {messages.command('enroll', name)}")
    if key and not agent:
        output.advise(_advice(key, exposure))
    return messages.PASS


def _key(name: str, key_file: str | None, unprotected: bool) -> tuple[Key, str]:
    """Read or make the key. Return it, and how any process could sign with it, where that is accepted."""
    is_new = not key_file and not os.path.exists(keys.default_file(name))
    if is_new and not unprotected and not sys.stdin.isatty():
        step = "Run it in your own terminal, or name a key with --key."
        raise Problem("Making a key needs a terminal, to ask for its passphrase.", (), step, FAIL)
    key = keys.make(name, ask_passphrase=not unprotected) if is_new else keys.read(key_file or keys.default_file(name))
    exposure = keys.exposure(key, is_new=is_new)
    if exposure and not unprotected:
        if is_new:
            state.remove(key.file)
            state.remove(f"{key.file}.pub")
        step = "Use a key with a passphrase that no ssh-agent holds, or a hardware key, or pass --unprotected."
        raise Problem("Any process could approve with that key, and so could an agent.", [exposure], step, FAIL)
    return key, exposure


def _advice(key: Key, exposure: str) -> list[str]:
    if exposure:
        return [f"Any process of this user can approve with this key, as {exposure}."]
    if key.encrypted is None and not key.hardware:
        return ["Only the public half is here, so whether the key has a passphrase was not checked."]
    return []

from __future__ import annotations

import os
import sys
import time

import click

from agentgate_hooks import guard, messages, policy
from agentgate_hooks.cli import output
from agentgate_hooks.git.location import locate
from agentgate_hooks.state import State

_SECONDS = 20


@click.command("guard")
@click.argument("line", metavar="'COMMAND'")
@click.option("--profile", metavar="NAME", help="Judge it as a call of the subagent of this name.")
@output.json_option
def command(line: str, profile: str | None, as_json: bool) -> int:
    """Judge one command line as the hook would, and explain.

    The command is not run. With `-` it is read from standard input.
    """
    text = os.fsdecode(sys.stdin.buffer.read()) if line == "-" else line
    call = guard.ToolCall("Bash", os.getcwd(), text, profile=profile)
    decision = guard.judge(call, policy.load(State(locate(call.cwd))), time.monotonic() + _SECONDS)
    refusal = decision.refusal
    if decision.ask:
        step = "When an agent makes this call, the hook gives it a request to wait on."
        refusal = messages.Problem("This command needs a person's yes.", [f"rule: {decision.ask}"], step)
    notes = decision.notes or ["Nothing in it can lose work."]
    notes += [f"Its {gated.stage} must also pass the gates: {messages.command('verify')}" for gated in decision.pending]
    if as_json:
        why = (
            {"error": refusal.headline, "facts": refusal.facts, "next": refusal.next_step}
            if refusal
            else {"notes": notes}
        )
        gates = [{"stage": it.stage, "folder": it.folder, "skips_hooks": it.skips_hooks} for it in decision.pending]
        output.document({"ok": not refusal, **why, "ask": decision.ask, "gates": gates, "advice": decision.advice})
    elif refusal:
        output.refuse(refusal)
    else:
        output.say(f": {notes[0]}", lead="allowed", colour="green")
        for note in dict.fromkeys(notes[1:]):
            output.say(note)
        output.advise(decision.advice)
    return messages.FAIL if refusal else messages.PASS

from __future__ import annotations

import os
import sys
import time

import click

from agentgate_hooks import guard, messages, policy
from agentgate_hooks.cli import output
from agentgate_hooks.git.location import locate
from agentgate_hooks.guard import removals
from agentgate_hooks.guard.prefilter import may_destroy
from agentgate_hooks.shell import MAX_TEXT, fast_split
from agentgate_hooks.shell.read_only import only_reads
from agentgate_hooks.state import State
from agentgate_hooks.store.checkpoints import capture
from agentgate_hooks.store.checkpoints.journal import Call

_SECONDS = 20
_NOT_JUDGED = "The guard does not judge what programs other than git do to files."
_COVERED = "A checkpoint comes before an agent's call, so `agentgate undo` can bring back work in the project."
_NOT_COVERED = "Nothing outside the project is covered, such as a database server."


@click.command("guard")
@click.argument("line", metavar="'COMMAND'")
@click.option("--profile", metavar="NAME", help="Judge it as a call of the subagent of this name.")
@output.json_option
def command(line: str, profile: str | None, as_json: bool) -> int:
    """Judge one command line as the hook would, and explain.

    The command is not run. With `-` it is read from standard input.
    """
    # A character takes up to four bytes, so this is enough to tell that a line is past the limit.
    text = os.fsdecode(sys.stdin.buffer.read(4 * MAX_TEXT + 4)) if line == "-" else line
    call = guard.ToolCall("Bash", os.getcwd(), text, profile=profile)
    location = locate(call.cwd)
    project = State(location)
    rules = policy.load(project)
    decision = guard.judge(call, rules, time.monotonic() + _SECONDS)
    refusal, covered = decision.refusal, rules.checkpoints.enabled and location.git_dir is not None
    if covered and not refusal and may_destroy(text):
        too_large = capture.take(project, rules.checkpoints, Call(), begins=False).too_large
        refusal = removals.refuse_too_large(text, call.cwd, project.root, too_large)
    if decision.ask:
        step = "When an agent makes this call, the hook gives it a request to wait on."
        refusal = messages.Problem("This command needs a person's yes.", [f"rule: {decision.ask}"], step)
    notes = [] if refusal else _notes(decision, text, covered)
    notes += [f"Its {it.stage} must also pass the gates: {messages.command('verify')}" for it in decision.pending]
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


def _notes(decision: guard.Decision, text: str, covered: bool) -> list[str]:
    """Say why a line passed, claiming no more than was judged."""
    if only_reads(text):
        return ["It only reads."]
    if decision.notes and all(it.name == "git" and not it.outputs for it in fast_split.split(text, "")):
        return decision.notes
    return ["No rule refuses it.", _NOT_JUDGED, *([_COVERED, _NOT_COVERED] if covered else [])]

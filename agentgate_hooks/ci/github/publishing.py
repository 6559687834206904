"""Report an outcome everywhere that GitHub shows one. Nothing that goes wrong here changes it."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence

from agentgate_hooks import messages
from agentgate_hooks.ci.github import annotating, check_run, steps, summary
from agentgate_hooks.ci.github.client import Client
from agentgate_hooks.ci.github.log import Log
from agentgate_hooks.ci.github.outcome import Outcome
from agentgate_hooks.gates import formatting

SUMMARY_BYTES = 2**20 - 1024
_PER_LEVEL = 10
_LONGEST_REASON = 300


def publish(outcome: Outcome, client: Client | None, log: Log) -> None:
    notes = annotating.of(outcome)
    _tell(outcome, log)
    _annotate(notes, log)
    _append("GITHUB_OUTPUT", _outputs(outcome), log)
    _append("GITHUB_STEP_SUMMARY", summary.render(outcome, SUMMARY_BYTES), log)
    if client:
        log.say(check_run.post(client, outcome, notes))


def _tell(outcome: Outcome, log: Log) -> None:
    gates = [
        gate._replace(name=label, next_step="\n".join(steps.to_open(gate, hearing)) if gate.blocks else "")
        for label, gate, hearing in outcome.rows
    ]
    lines = [messages.printable(f"open {formatting.summary(gate)}") for gate in gates if not gate.blocks]
    lines += map(str, filter(None, [*outcome.problems, formatting.refusal(gates, "This work is not done")]))
    if outcome.ok:
        lines += [*([] if gates else [outcome.headline]), messages.advice(outcome.advice)]
    else:  # a block of advice would end by saying that the command continued
        lines += [f"  {messages.printable(line)}" for line in outcome.advice]
    log.say(steps.portable("\n".join(filter(None, lines))))


def _annotate(notes: Sequence[annotating.Annotation], log: Log) -> None:
    for level in annotating.LEVELS:
        shown = [note for note in notes if note.level == level]
        if len(shown) > _PER_LEVEL:
            rest = f"{len(shown) - _PER_LEVEL + 1:,} more annotations do not fit here: see the summary."
            shown[_PER_LEVEL - 1 :] = [annotating.Annotation(level, "agentgate", rest)]
        for note in shown:
            log.command(level, note.message, file=note.path, title=note.title)


def _outputs(outcome: Outcome) -> str:
    """`result` is kept short, so that a later step can take it in a variable."""
    gates = [
        {"name": gate.name, "id": gate.id, "status": gate.status, "reason": gate.reason[:_LONGEST_REASON]}
        for _, gate, _ in outcome.rows
    ]
    result = json.dumps({"ok": outcome.ok, "gates": gates}, separators=(",", ":"))
    return f"ok={json.dumps(outcome.ok)}\nresult={result}\n"


def _append(variable: str, text: str, log: Log) -> None:
    if path := os.environ.get(variable):
        try:
            with open(path, "ab") as file:
                file.write(text.encode())
        except OSError as error:
            log.say(f"{variable} could not be written: {error.strerror}")

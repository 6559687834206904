"""Report an outcome as the step's annotations, outputs and summary."""

from __future__ import annotations

import json
from collections.abc import Mapping

from agentgate_hooks.ci import summary
from agentgate_hooks.ci.github import file_annotations
from agentgate_hooks.ci.github.log import WorkflowLog
from agentgate_hooks.ci.outcome import Outcome

_MAX_PER_LEVEL = 10
_MAX_REASON = 300


def publish(outcome: Outcome, variables: Mapping[str, str], log: WorkflowLog) -> None:
    _annotate(outcome, log)
    append("GITHUB_OUTPUT", _outputs(outcome), variables, log)
    append("GITHUB_STEP_SUMMARY", summary.render(outcome), variables, log)


def append(variable: str, text: str, variables: Mapping[str, str], log: WorkflowLog) -> None:
    """Add to one of the runner's files."""
    if path := variables.get(variable):
        try:
            with open(path, "ab") as file:
                file.write(text.encode())
        except OSError as error:
            log.say(f"{variable} could not be written: {error.strerror}")


def _annotate(outcome: Outcome, log: WorkflowLog) -> None:
    notes = file_annotations.collect(outcome)
    for level in file_annotations.LEVELS:
        shown = [note for note in notes if note.level == level]
        if len(shown) > _MAX_PER_LEVEL:
            rest = f"{len(shown) - _MAX_PER_LEVEL + 1:,} more annotations do not fit here: see the summary."
            shown[_MAX_PER_LEVEL - 1 :] = [file_annotations.Annotation(level, "agentgate", rest)]
        for note in shown:
            log.command(level, note.message, file=note.path, line=str(note.line or ""), title=note.title)


def _outputs(outcome: Outcome) -> str:
    """Return the step's outputs. `result` is kept short, so that a later step can take it in a variable."""
    gates = [
        {"name": gate.name, "id": gate.id, "status": gate.status, "reason": gate.reason[:_MAX_REASON]}
        for _, gate, _ in outcome.rows
    ]
    result = json.dumps({"ok": outcome.ok, "gates": gates}, separators=(",", ":"))
    return f"ok={json.dumps(outcome.ok)}\nresult={result}\n"

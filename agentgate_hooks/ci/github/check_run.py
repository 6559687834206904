"""Post the report as a check run, which can hold more annotations than a job's log."""

from __future__ import annotations

from agentgate_hooks import messages
from agentgate_hooks.ci import next_steps, summary
from agentgate_hooks.ci.github import file_annotations
from agentgate_hooks.ci.github.client import Client, RequestFailed, expecting
from agentgate_hooks.ci.github.file_annotations import Annotation
from agentgate_hooks.ci.outcome import Outcome

NAME = "agentgate report"
"""Not the job's name: every check with a required name must pass, and no re-run would replace this one."""
MAX_ANNOTATIONS = 200
_PER_REQUEST, _MAX_BYTES = 50, 65_535


def post(client: Client, outcome: Outcome) -> str:
    """Post the check run. Return a line for the log if that fails."""
    run = client.run
    if not run.token or not run.event.head:
        return ""
    title = messages.printable(next_steps.portable(outcome.headline))[:255]
    output = {"title": title, "summary": summary.render(outcome, _MAX_BYTES)}
    placed = [_to_json(note) for note in file_annotations.collect(outcome) if note.path]
    if len(placed) > MAX_ANNOTATIONS:
        output["text"] = f"Only the first {MAX_ANNOTATIONS} of {len(placed):,} annotations are shown."
    body = {"name": NAME, "head_sha": run.event.head, "status": "completed"}
    body["conclusion"] = "success" if outcome.ok else "failure"
    try:
        created = client.send(
            "POST", "check-runs", {**body, "output": {**output, "annotations": placed[:_PER_REQUEST]}}
        )
        for start in range(_PER_REQUEST, min(len(placed), MAX_ANNOTATIONS), _PER_REQUEST):
            client.sleep(1)  # GitHub asks for a second between writes
            more = {**output, "annotations": placed[start : start + _PER_REQUEST]}
            with expecting("the check run"):
                client.send("PATCH", f"check-runs/{int(created['id'])}", {"output": more})
    except RequestFailed as failure:
        if failure.refused:
            return "No check run was posted, as the token lacks `checks: write`. This job is the report."
        return f"The check run was not posted in full. {failure.headline}"
    return ""


def _to_json(note: Annotation) -> dict[str, object]:
    return {
        "path": messages.printable(note.path),
        "start_line": note.line or 1,
        "end_line": note.line or 1,
        "annotation_level": "failure" if note.level == file_annotations.ERROR else note.level,
        "title": messages.printable(note.title)[:255],
        "message": "\n".join(map(messages.printable, note.message.split("\n"))),
    }

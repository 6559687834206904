"""What this machine's record holds of people's answers. A no in it stands even when its file is deleted."""

from __future__ import annotations

from agentgate_hooks import record, state
from agentgate_hooks.approvals.statement import APPROVE, CHANGES, REJECTIONS, STOP, Statement
from agentgate_hooks.gates.values import RECORDED, Answer
from agentgate_hooks.record import reading

MAX_ROUNDS = 3
_TIMED_OUT = "timed-out"


def _key(kind: str, name: str, digest: str) -> str:
    return f"answer {kind} {name} {digest}"


def _rounds_key(name: str, line_of_work: str) -> str:
    return f"rounds {name} {line_of_work}"


def write(project: state.State, said: Statement, line_of_work: str, *, required: bool, **more: object) -> None:
    record.append(
        project,
        "approval",
        asked=f"approve {said.name} {said.hash}",
        answer=said.answer,
        by=said.signer,
        keys=[_key(said.kind, said.name, said.hash), _rounds_key(said.name, line_of_work)],
        required=required,
        gate=said.name,
        id=said.hash,
        note=said.note,
        expires=said.expires,
        digest=said.digest,
        **more,  # type: ignore[arg-type]
    )


def write_request(
    project: state.State, kind: str, name: str, digest: str, by: str | None, *, required: bool, **more: object
) -> None:
    """That `by` asked, or, with None, that nobody answered in time."""
    record.append(
        project,
        "request",
        asked=f"approve {name} {digest}",
        answer="asked" if by else _TIMED_OUT,
        by=by or record.NOBODY,
        keys=[_key(kind, name, digest)],
        required=required,
        gate=name,
        id=digest,
        **more,  # type: ignore[arg-type]
    )


def recall(project: state.State, kind: str, name: str, digest: str) -> tuple[dict[str, Answer], bool]:
    """The noes to this hash, by digest, and whether the last thing to happen was that a request timed out."""
    entries = list(reading.lookup(project, _key(kind, name, digest)))
    rejections = {}
    for entry in entries:
        if entry["kind"] == reading.DAMAGED:
            rejections[f"entry {entry['n']}"] = Answer("", STOP, "", RECORDED)
        elif entry["answer"] in REJECTIONS:
            rejections[entry["digest"]] = Answer(
                entry["by"], entry["answer"], entry["time"], RECORDED, note=entry["note"]
            )
    return rejections, bool(entries) and entries[0]["answer"] == _TIMED_OUT


def rounds(project: state.State, name: str, line_of_work: str) -> int:
    """How often changes have been asked for since the last yes or stop."""
    asked = 0
    for entry in reading.lookup(project, _rounds_key(name, line_of_work)):
        if entry["answer"] in (APPROVE, STOP):
            break
        asked += entry["answer"] == CHANGES
    return asked

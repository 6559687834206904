"""People's answers in this machine's record. A rejection there holds even after its file is deleted."""

from __future__ import annotations

from typing import Any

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


def write(project: state.State, answer: Statement, line_of_work: str, *, required: bool, late: bool = False) -> None:
    """Record an answer. `late` marks one to a request that had timed out."""
    more: dict[str, Any] = {"late": True} if late else {}
    record.append(
        project,
        "approval",
        asked=f"approve {answer.name} {answer.hash}",
        answer=answer.answer,
        by=answer.signer,
        keys=[_key(answer.kind, answer.name, answer.hash), _rounds_key(answer.name, line_of_work)],
        required=required,
        gate=answer.name,
        id=answer.hash,
        note=answer.note,
        expires=answer.expires,
        digest=answer.digest,
        **more,
    )


def write_request(
    project: state.State, kind: str, name: str, digest: str, by: str | None, *, required: bool, **more: object
) -> None:
    """Record that `by` asked or, for None, that nobody answered in time."""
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
    """Return the rejections of this hash, by digest, and whether its latest entry is a timed-out request."""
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


def approvals(project: state.State, kind: str, name: str, digest: str, by: str) -> set[str]:
    """Return the digests of one person's approvals of this hash."""
    entries = reading.lookup(project, _key(kind, name, digest))
    return {entry["digest"] for entry in entries if (entry["answer"], entry["by"]) == (APPROVE, by)}


def rounds(project: state.State, name: str, line_of_work: str) -> int:
    """Return how often changes have been asked for since the last approval or stop."""
    asked = 0
    for entry in reading.lookup(project, _rounds_key(name, line_of_work)):
        if entry["answer"] in (APPROVE, STOP):
            break
        asked += entry["answer"] == CHANGES
    return asked

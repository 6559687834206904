"""An entry as a reader needs it: what was asked, the answer, and who gave it. Control characters are escaped."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from agentgate_hooks import record
from agentgate_hooks.cli.screen.style import escape
from agentgate_hooks.record.reading import DAMAGED, Entry

YES, NO = "yes", "no"
_ROLE_OF_NAME = {record.THE_POLICY: "policy", record.UNATTENDED: "unattended", record.NOBODY: "nobody"}
_ROLE_OF_KIND = {
    **dict.fromkeys(("approval", "consent", "enroll", "gate", "permission"), "person"),
    **dict.fromkeys(("check", "verdict"), "checker"),
}
_TONES = {
    **dict.fromkeys(("pass", "open", "approve", "approved", "done", "yes", "allowed once", "allowed always"), YES),
    **dict.fromkeys(("fail", "void", "unchecked", "failed", "denied", "refused", "rejected", "invalid"), NO),
    **dict.fromkeys(("stop", "changes", "revoke", "timed-out", "sent back", "not accepted", "paused"), NO),
    **dict.fromkeys(("missing", "stale", "expired", "left to a person", "forced"), NO),
}
_WORDS = {"approve": "approved", "changes": "changes asked for", "stop": "stopped", "revoke": "revoked"}
_TEXTS = ("n", "time", "kind", "item", "gate", "asked", "answer", "by", "id", "hash")
_MAX_TEXT, _MAX_DETAILS = 2000, 40


class Row(NamedTuple):
    number: str
    time: str
    kind: str
    item: str
    gate: str
    asked: str
    answer: str
    by: str
    role: str
    """What sort of party `by` is, where the entry shows that."""
    id: str
    details: list[str]
    hash: str

    @property
    def tone(self) -> str:
        """YES or NO where the answer is one, for the row's colour."""
        if self.kind == DAMAGED:
            return NO
        return "" if self.kind == "step" else _TONES.get(self.answer, "")

    @property
    def question(self) -> str:
        """What was asked, with its hash shortened."""
        return self.asked.replace(self.id, self.id[:12]) if self.id else self.asked

    @property
    def answer_text(self) -> str:
        if (self.kind, self.role) == ("step", "checker"):  # its verdict has a row of its own
            return "cost noted"
        return _WORDS.get(self.answer, self.answer)


def of(entry: Entry) -> Row:
    texts = ["" if value is None else str(value) for value in map(entry.get, _TEXTS)]
    if len(whole := "".join(texts)) > _MAX_TEXT or not (whole.isascii() and whole.isprintable()):
        texts = [_cut(text) for text in texts]
    details = [_cut(line) for detail in _details(entry) for line in str(detail).split("\n") if line.strip()]
    if len(details) > _MAX_DETAILS:
        details[_MAX_DETAILS:] = [f"... and {len(details) - _MAX_DETAILS:,} more lines"]
    return Row._make((*texts[:-2], _role(entry), texts[-2], details, texts[-1]))


def _cut(text: str) -> str:
    if len(text) > _MAX_TEXT:
        text = f"{text[:_MAX_TEXT]}... ({len(text) - _MAX_TEXT:,} more characters)"
    return text if text.isascii() and text.isprintable() else escape(text)


def _role(entry: Entry) -> str:
    if entry["by"] in _ROLE_OF_NAME:
        return _ROLE_OF_NAME[entry["by"]]
    if entry.get("sandboxed") and entry["kind"] not in ("check", "verdict"):
        return "agent"  # whatever name it gave
    if "role" in entry:
        return _cut(str(entry["role"]))
    return "agent" if entry["by"] == entry.get("agent") else _ROLE_OF_KIND.get(entry["kind"], "")


def _details(entry: Entry) -> Iterator[object]:
    """Yield the fields that are known to be safe to share. A tool call's arguments may hold secrets."""
    if "moved_from" in entry:
        yield f"moved from {entry['moved_from']} to {entry['moved_to']}"
    result = entry.get("result") or {}
    yield from filter(None, (entry.get("reason"), result.get("reason"), entry.get("note") and f"note: {entry['note']}"))
    for one in result.get("criteria", ()):
        aside = f" ({one['note']})" if one["text"] and one["note"] and one["status"] != "met" else ""
        yield f"{one['number']}. {one['status']}: {one['text'] or one['note']}{aside}"
    yield from (f"{change['path']}: {change['how']}" for change in result.get("changed", ()))
    yield from (f"flagged: {flag}" for flag in entry.get("flags", ()))
    if entry.get("sandboxed"):
        yield "reported from an agent's sandbox"
    if entry.get("late"):
        yield "this answer came late"
    if entry.get("holds") is False:
        yield "the gate only advised at this point"
    if entry.get("agent") not in (None, "", entry["by"]):
        yield f"called by {entry['agent']}"
    yield from (f"{key}: {entry[key]}" for key in ("expires", "commit") if entry.get(key))


def is_allowed_call(entry: Entry) -> bool:
    return bool(entry["kind"] == "tool" and entry["answer"] == "allowed")


def is_routine(entry: Entry) -> bool:
    """Return whether an entry only says that something began, or repeats a neighbouring entry."""
    if entry["kind"] == "gate":
        return bool(entry["asked"].startswith("request r-"))
    if entry["kind"] == "step":
        return entry.get("role") == "checker" and not entry.get("reason")
    return bool(entry.get("routine") or (entry["kind"] == "check" and entry["answer"] == "started"))

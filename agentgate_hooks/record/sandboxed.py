"""Which entries the record accepts from an agent's sandbox: reports of its own commands, never a person's decision."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TOPIC = "record"
_KEY_PREFIXES = {
    "check": (),
    "verdict": ("verdict ",),
    "gate": (),
    "request": ("answer ",),
    "snapshot": (),
    "restore": (),
    "undo": (),
    "enroll": (),
    "doctor": (),
}
"""The kinds that are accepted, and how the keys of each may start. Under another key it could pass for a decision."""
_RESERVED_FIELDS = ("v", "n", "previous", "hash", "item", "role")


def is_accepted(entry: dict[str, Any]) -> bool:
    """Return whether an entry, as the agent could have written it, may join the record."""
    if not all(isinstance(entry.get(field), str) for field in ("time", "kind", "asked", "answer", "by")):
        return False
    if entry["kind"] not in _KEY_PREFIXES or any(field in entry for field in _RESERVED_FIELDS):
        return False
    keys, prefixes = entry.get("keys", []), _KEY_PREFIXES[entry["kind"]]
    if not isinstance(keys, list) or not all(_is_key(key, prefixes) for key in keys):
        return False
    if entry["kind"] == "request":
        return entry["answer"] in ("asked", "timed-out")
    if entry["kind"] == "verdict":
        return _is_commands_result(entry.get("result"))
    return "result" not in entry


def _is_key(key: object, prefixes: tuple[str, ...]) -> bool:
    return isinstance(key, str) and key.isprintable() and key.startswith(prefixes)


def _is_commands_result(result: Any) -> bool:
    """Return whether an entry comes from a command. A subagent's verdict cannot: hooks run outside the sandbox."""
    way = result.get("way") if isinstance(result, dict) else None
    return isinstance(way, dict) and way.get("by") != "subagent"

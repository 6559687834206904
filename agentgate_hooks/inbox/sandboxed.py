"""Which requests the inbox accepts from an agent's sandbox: those for a gate's approval, and never an answer."""

from __future__ import annotations

from typing import Any

KIND = "gate"
_FIELDS = {
    "id": str,
    "kind": str,
    "subject": str,
    "digest": str,
    "details": dict,
    "status": str,
    "by": str,
    "note": str,
}
_DETAILS = {"staged": bool, "kind": str, "by": str, "summary": str, "command": str, "folder": str}
_REVISIONS = ("head", "base")


def is_accepted(request: dict[str, Any]) -> bool:
    """Return whether a request's fields, as the agent could have written them, are fit to be shown to a person."""
    if not all(isinstance(request.get(field), kind) for field, kind in _FIELDS.items()):
        return False
    if not isinstance(request.get("asked"), float) or not isinstance(request.get("deadline", ""), float | None):
        return False
    details = request["details"]
    return (
        request["kind"] == KIND
        and all(request[field].isprintable() for field in ("id", "subject", "digest", "status", "by"))
        and {"staged", "kind", *_REVISIONS} <= details.keys()
        and all(_is_detail(key, value) for key, value in details.items())
    )


def _is_detail(key: str, value: object) -> bool:
    if key in _REVISIONS:  # git must not take one for an option
        return value is None or (isinstance(value, str) and value.isprintable() and not value.startswith("-"))
    return key in _DETAILS and isinstance(value, _DETAILS[key])

"""A signed in-toto Statement, and the file that holds it."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping
from datetime import datetime, timezone
from typing import Any, NamedTuple

from agentgate_hooks import fast_stdlib, policy
from agentgate_hooks.signing import keys, signatures
from agentgate_hooks.signing.signatures import UNSIGNED, Signature

MAX_BYTES, MAX_FILES = 4 * 2**20, 5000
APPROVE, CHANGES, STOP, REVOKE = "approve", "changes", "stop", "revoke"
REJECTIONS = (CHANGES, STOP, REVOKE)
CHANGE, CONTENT, VERDICT = "change", "content", "verdict"
REPEATED = "repeated"
"""In `details`: the signer has approved this hash elsewhere too, and two files of one name would conflict."""
_TYPE = "https://in-toto.io/Statement/v1"
_PREDICATE = "urn:agentgate:evidence:v1"
_COMMIT = "|[0-9a-f]{40}|[0-9a-f]{64}"
_SHAPE: dict[str, type | tuple[type, ...]] = {
    **dict.fromkeys(("kind", "signer", "answer", "note", "time", "base"), str),
    "expires": (str, type(None)),
    "files": dict,
    "supersedes": list,
    "details": dict,
}


class Statement(NamedTuple):
    kind: str
    """What the hash is of: a change, content, a verdict's tree, or a kind of a later layer. Kinds never mix."""
    name: str
    """The gate, or the check."""
    hash: str
    signer: str
    answer: str
    time: str
    expires: str | None = None
    note: str = ""
    files: Mapping[str, str] = {}
    """What the hash covers, up to MAX_FILES of it, so that a stale answer can name what differs."""
    base: str = ""
    """The base's commit when this was signed: only its later commits can have spent it."""
    supersedes: tuple[str, ...] = ()
    """The digests of the signer's earlier rejections that this approval lifts. Their times do not matter."""
    details: Mapping[str, Any] = {}

    def document(self) -> dict[str, Any]:
        predicate = {field: getattr(self, field) for field in _SHAPE}
        return {
            "_type": _TYPE,
            "subject": [{"name": self.name, "digest": {"gitTree" if self.kind == VERDICT else "sha256": self.hash}}],
            "predicateType": _PREDICATE,
            "predicate": {**predicate, "supersedes": list(self.supersedes)},
        }

    def canonical(self) -> bytes:
        """Return the bytes that are signed."""
        return json.dumps(self.document(), sort_keys=True, separators=(",", ":"), allow_nan=False).encode()

    @property
    def digest(self) -> str:
        return fast_stdlib.sha256(self.canonical())

    @property
    def path(self) -> str:
        """The file's path. A rejection has its own, so that it never replaces the approval that it overrides."""
        if self.answer in REJECTIONS:
            ending = f"-{self.answer}"
        elif self.kind in (CHANGE, CONTENT):
            ending = f"-{self.digest[:8]}" if self.details.get(REPEATED) else ""
        else:
            ending = f"-{self.kind}"
        return f"{policy.EVIDENCE}/{self.name}-{short_hash(self.hash)}-{self.signer}{ending}.json"


class Signed(NamedTuple):
    statement: Statement
    signature: Signature

    def encode(self) -> bytes:
        proof = {"unsigned": True} if self.signature == UNSIGNED else {"signature": self.signature.text}
        envelope = {"version": 1, "statement": self.statement.document(), **proof}
        return json.dumps(envelope, indent=2).encode() + b"\n"


def short_hash(digest: str) -> str:
    """Return the part of a hash that is in a file's name."""
    return digest[:16]


def parse_time(timestamp: str) -> float:
    """Return a timestamp as seconds since the epoch. Raises ValueError."""
    if not re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", timestamp):
        raise ValueError("a time in it is not in the form 2030-01-31T12:00:00Z")
    return datetime.fromisoformat(timestamp[:-1]).replace(tzinfo=timezone.utc).timestamp()


def sign(statement: Statement, key_file: str | None) -> Signed:
    """Sign a statement. Without a key, return it marked as unsigned."""
    if key_file is None:
        return Signed(statement, UNSIGNED)
    return Signed(statement, signatures.sign(statement.canonical(), key_file, use_agent=keys.may_use_agent(key_file)))


def require_size(size: int) -> None:
    """Raise ValueError for a file that is too large to be evidence."""
    if size > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES >> 20} MB")


def parse(data: bytes) -> Signed:
    """Parse an evidence file, without verifying its signature. Raises ValueError, with words for the user."""
    require_size(len(data))
    try:
        envelope = json.loads(data, object_pairs_hook=_without_repeats, parse_constant=_finite, parse_float=_finite)
    except (json.JSONDecodeError, UnicodeError, RecursionError):
        raise ValueError("it is not valid JSON") from None
    if not isinstance(envelope, dict) or envelope.get("version") != 1 or envelope["version"] is True:
        raise ValueError("it is not an evidence file of version 1")
    is_marked_unsigned = envelope.get("unsigned") is True
    if not is_marked_unsigned and not (envelope.get("signature") and isinstance(envelope["signature"], str)):
        raise ValueError("it is not signed")
    try:
        statement = _statement(envelope["statement"])
    except (KeyError, IndexError, TypeError, AttributeError):
        raise ValueError("it does not hold a statement of agentgate's") from None
    # Evidence is outside every gate, so it may hold nothing that the signature does not cover.
    if len(envelope) != 3 or statement.document() != envelope["statement"]:
        raise ValueError("it holds fields that a statement does not have")
    try:
        return Signed(statement, UNSIGNED if is_marked_unsigned else Signature.parse(envelope["signature"]))
    except ValueError:
        raise ValueError("its signature cannot be read") from None


def _statement(document: Any) -> Statement:
    subject, values = document["subject"][0], {field: document["predicate"][field] for field in _SHAPE}
    values["supersedes"] = tuple(values["supersedes"])
    statement = Statement(name=subject["name"], hash=[*subject["digest"].values()][0], **values)  # noqa: RUF015
    texts = (statement.name, statement.hash, *statement.supersedes, *statement.files.values())
    shaped = all(isinstance(document["predicate"][field], kind) for field, kind in _SHAPE.items())
    if not (shaped and all(isinstance(text, str) for text in texts) and re.fullmatch(_COMMIT, statement.base)):
        raise TypeError
    for timestamp in (statement.time, statement.expires or statement.time):
        parse_time(timestamp)
    if _depth(statement.details) > 8:
        raise TypeError
    return statement


def _depth(value: object) -> int:
    """Return how many levels of lists and objects lie inside a JSON value."""
    depth, level = 0, _members(value)
    while level:
        depth += 1
        level = [member for outer in level for member in _members(outer)]
    return depth


def _members(value: object) -> list[object]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(values := dict(pairs)) != len(pairs):
        raise ValueError("it repeats a key")
    return values


def _finite(word: str) -> float:
    if not math.isfinite(number := float(word)):
        raise ValueError("it holds a number that has no canonical form")
    return number

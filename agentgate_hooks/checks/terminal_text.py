"""Turn what a program printed for a terminal into the text that a person would have read."""

from __future__ import annotations

import re

_CURSOR_MOVE = r"(?:\x1b\[|\x9b)[0-9;]*[A-HJdfu`]|\x1b[8DEMc]"
_INVISIBLE = (
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|(?:\x1b[\]PX^_]|\x9d)[^\x07\x1b\x9c\x9d\n]*(?:\x07|\x1b\\|\x9c)|\x1b[ -/]*[0-~]"
    r"|(.)\x08(?=\1)|[_|/\\-]\x08|[\x01-\x07\x0e\x0f\x7f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0f\ufeff]"
)


def visible(text: str) -> str:
    """Return the text without colours and invisible characters. What was overwritten stays, on a line of its own."""
    return re.sub(_INVISIBLE, "", re.sub(_CURSOR_MOVE, "\n", text))


def is_plain(text: str) -> bool:
    """Return whether visible text is free of undecodable bytes, and of codes that could still hide something."""
    return not re.search("[\0\x08\x1b\ud800-\udfff]", text)

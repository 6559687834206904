"""`Agentgate-Waive: CHECK REASON`, on a line that the change adds or in one of its commit messages."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from agentgate_hooks.gates.change import Change
from agentgate_hooks.git import patches, trees
from agentgate_hooks.git.trees import Entry

MARK = "Agentgate-Waive"
_WAIVER = rf"{MARK}:[ \t]*([\w.-]+)(.*)"
_TRAILER = re.compile(f"^{_WAIVER}", re.I | re.M)
# First on its line, or first in a comment: prose that quotes a waiver is not one.
_LINE = re.compile(rf"(?:^\ufeff?|#|//|/\*+|<!--|--|;|%|^\s*[*-])\s*{_WAIVER}", re.I)


def find(change: Change, message: str) -> dict[str, str]:
    """Return each waived check's reason, by its name in lower case. The reason is empty if none was given."""
    messages = [message, *(commit.message for commit in change.commits)]
    found = [*(waiver for text in messages for waiver in _TRAILER.findall(text)), *_added(change)]
    reasons: dict[str, str] = {}
    for name, rest in found:
        reason = re.sub(r"(-->|\*/|#\}|%>|\"\"\"|''')\s*$", "", rest).strip(" \t\r:,-")
        reasons[name.lower()] = reasons.get(name.lower()) or (reason if re.search(r"\w", reason) else "")
    return reasons


def _added(change: Change) -> Iterable[tuple[str, str]]:
    """Return the waivers that the change adds. One that it only moves or indents does not count."""
    added = _lines(change, [file.new for file in change.files])
    return added and added - _lines(change, [file.old for file in change.files])


def _lines(change: Change, sides: Iterable[Entry | None]) -> Counter[tuple[str, str]]:
    blobs = [side.oid for side in sides if side and side.mode != trees.SUBMODULE]
    found = map(_LINE.search, patches.lines_with(change.repo, blobs, MARK))
    return Counter((waiver[1], waiver[2].rstrip()) for waiver in found if waiver)

"""`Agentgate-Waive: CHECK REASON`, on a line that the change adds or in one of its commit messages."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable

from agentgate_hooks.gates.change import Change
from agentgate_hooks.git import patches, trees

MARK = "Agentgate-Waive"
_MOST_BYTES = 8 * 2**20
_WAIVER = rf"{MARK}:[ \t]*([\w.-]+)(.*)"
_TRAILER = re.compile(f"^{_WAIVER}", re.I | re.M)
# First on its line, or first in a comment: prose that quotes a waiver is not one.
_LINE = re.compile(rf"(?:^\ufeff?|#|//|/\*+|<!--|--|;|%|^\s*[*-])\s*{_WAIVER}", re.I)


def find(change: Change, message: str) -> dict[str, str]:
    """The reason given for each check, by its name in lower case. It is empty where none was given."""
    messages = [message, *(commit.message for commit in change.commits)]
    found = [*(waiver for text in messages for waiver in _TRAILER.findall(text)), *_added(change)]
    reasons: dict[str, str] = {}
    for name, rest in found:
        reason = re.sub(r"(-->|\*/|#\}|%>|\"\"\"|''')\s*$", "", rest).strip(" \t\r:,-")
        reasons[name.lower()] = reasons.get(name.lower()) or (reason if re.search(r"\w", reason) else "")
    return reasons


def _added(change: Change) -> Iterable[tuple[str, str]]:
    """Less those that the change also removes, so that moving or indenting an old waiver does not renew it."""
    options = (*(option for option in trees.RAW if option not in ("--raw", "-z")), "-p", "-U0", "--text", "--no-color")
    marks = ("--output-indicator-new=>", "--output-indicator-old=<")
    trees_and_paths = (change.start, change.tree_id, "--", *(f":(exclude,literal){path}" for path in _large(change)))
    patch = change.repo.run("diff-tree", "-r", *options, *marks, "-i", f"-G{MARK}", *trees_and_paths)
    lines: Counter[tuple[str, str]] = Counter()
    for line in os.fsdecode(patch).split("\n"):
        if line[:1] in "<>" and (found := _LINE.search(line[1:])):
            lines[found[1], found[2].rstrip()] += 1 if line[0] == ">" else -1
    return +lines


def _large(change: Change) -> set[str]:
    """Comparing their lines would take seconds at every commit."""
    sides = [(path, side.oid) for path, old, new in change.files for side in (old, new) if side]
    sizes = patches.sizes(change.repo, [oid for _, oid in sides]) if sides else {}
    return {path for path, oid in sides if sizes.get(oid, 0) > _MOST_BYTES}

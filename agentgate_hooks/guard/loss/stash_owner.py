"""Which worktree made a stash entry. git does not say, but each worktree's reflog tells its branch at that moment."""

from __future__ import annotations

import re

from agentgate_hooks.git.location import locate
from agentgate_hooks.guard.loss.history import StashEntry
from agentgate_hooks.guard.loss.step_context import StepContext
from agentgate_hooks.messages import FAIL, Problem

_DETACHED = "(no branch)"


def foreign_entry(context: StepContext, oid: str) -> Problem | None:
    history = context.refs.real
    entry = history.entry(oid)
    named = entry and re.match(r"(?:WIP on|On) ([^:]+):", entry.message)
    if not entry or not named or len(history.worktrees) < 2:
        return None
    evidence = {root: _evidence(context, root, entry, named[1]) for root in history.worktrees}
    maker = max(evidence, key=lambda root: evidence[root])
    if evidence[maker] == evidence.get(context.real.root, 0):
        return None
    return Problem(
        "This would take a stash entry that another worktree made.",
        [f"stash@{{{history.stash.index(entry)}}}: {entry.message}", f"made in {maker}"],
        "All worktrees share one stash. Find your own entry with `git stash list` and name it,\n"
        "or use `git stash apply`, which leaves the entry for its owner.",
        FAIL,
    )


def _evidence(context: StepContext, root: str, entry: StashEntry, branch: str) -> int:
    """2 if the worktree logged the stash's own reset, 1 if it was on the entry's branch at the time, else 0."""
    location = locate(root)
    if location.root != root or not location.git_dir:
        return 0
    asked = ("log", "-g", "-z", "-n5000", "--no-show-signature", "--date=unix", "--format=%H %gd %gs", "HEAD", "--")
    current, found = context.refs.real.worktrees[root].removeprefix("refs/heads/"), 0
    rows = context.cache.repositories.open(location).fields(*asked, ok=(0, 128))
    for row in rows:  # newest first, so `current` is the branch just after each row
        oid, when, message = row.split(" ", 2)
        time = int(when.partition("{")[2].rstrip("}"))
        if current == branch or (branch == _DETACHED and f"refs/heads/{current}" not in context.refs.real.refs):
            if message == "reset: moving to HEAD" and oid == entry.parents[0] and 0 <= time - entry.time <= 5:
                return 2
            found = max(found, time <= entry.time)
        if time < entry.time:
            break
        if moved := re.match(r"checkout: moving from (\S+) to ", message):
            current = moved[1]
    return found if rows else current == branch

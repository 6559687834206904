"""Which worktree made a stash entry. git does not say, but each worktree's reflog tells its branch at that moment."""

from __future__ import annotations

import re

from agentgate_hooks.git import reflog
from agentgate_hooks.git.location import locate
from agentgate_hooks.git.refs import HEADS
from agentgate_hooks.guard.loss.step_context import StepContext
from agentgate_hooks.messages import FAIL, Problem

_DETACHED = "(no branch)"
_NO_SIGN, _WAS_ON_BRANCH, _LOGGED_THE_STASH = range(3)
"""Signs that a worktree made an entry, weakest first."""
_MAX_SECONDS_TO_RESET = 5


def foreign_entry(context: StepContext, oid: str) -> Problem | None:
    """Return a refusal if another worktree more likely made this entry than the command's own."""
    history = context.refs.real
    entry = history.entry(oid)
    named = entry and re.match(r"(?:WIP on|On) ([^:]+):", entry.message)
    if not entry or not named or len(history.worktrees) < 2:
        return None
    signs = {root: _sign(context, root, entry, named[1]) for root in history.worktrees}
    owner = max(signs, key=lambda root: signs[root])
    if signs[owner] == signs.get(context.real.root, _NO_SIGN):
        return None
    return Problem(
        "This would take a stash entry that another worktree made.",
        [f"stash@{{{history.stash.index(entry)}}}: {entry.message}", f"made in {owner}"],
        "All worktrees share one stash. Find your own entry with `git stash list` and name it,\n"
        "or use `git stash apply`, which leaves the entry for its owner.",
        FAIL,
    )


def _sign(context: StepContext, root: str, stashed: reflog.Entry, branch: str) -> int:
    history, location = context.refs.real, locate(root)
    if location.root != root or not location.git_dir:
        return _NO_SIGN
    head = history.worktrees[root]
    has_commit = head in history.refs or not head.startswith(HEADS)
    log = reflog.read(context.cache.repositories.open(location), "HEAD") if has_commit else []
    current, found = head.removeprefix(HEADS), _NO_SIGN
    if not log and current == branch:
        return _WAS_ON_BRANCH
    for entry in log:  # newest first, so `current` is the branch just after each entry
        if current == branch or (branch == _DETACHED and HEADS + current not in history.refs):
            is_reset = entry.message == "reset: moving to HEAD" and entry.oid == stashed.parents[0]
            if is_reset and 0 <= entry.time - stashed.time <= _MAX_SECONDS_TO_RESET:
                return _LOGGED_THE_STASH
            if entry.time <= stashed.time:
                found = _WAS_ON_BRANCH
        if entry.time < stashed.time:
            break
        if moved := re.match(r"checkout: moving from (\S+) to ", entry.message):
            current = moved[1]
    return found

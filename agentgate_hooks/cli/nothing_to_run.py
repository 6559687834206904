"""Remember that a bare `agentgate check` had nothing to run, and answer the next one without loading the gates.

The answer is reused only while all that it rests on is the same. No gate reads it.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from agentgate_hooks import __version__, fast_stdlib, policy, sessions, state
from agentgate_hooks.git import unfinished
from agentgate_hooks.git.background import in_background
from agentgate_hooks.git.base import find_base
from agentgate_hooks.git.location import locate
from agentgate_hooks.git.repo import Repo, require
from agentgate_hooks.messages import Problem

_FILE = "nothing-to-run.json"


class Basis(NamedTuple):
    """What the gates were judged on."""

    tree_id: str
    parents: Sequence[str]
    base: Sequence[str]


def remember(project: state.State, line: str, basis: Basis, record_keys: Sequence[str], entries: str) -> None:
    """Store that there was nothing to run. `entries` is what `last_entries` gave before the gates were judged."""
    with suppress(OSError, Problem):
        memo = {"line": line, "basis": basis, "keys": record_keys, "entries": entries}
        state.write(project.writable().local(_FILE), fast_stdlib.dumps(memo).encode())


def recall() -> str | None:
    """Return the line that the last bare check printed, if it still holds."""
    try:
        project = state.State(locate("."))
        data = state.read(path := project.writable().local(_FILE))
        if not data or sessions.turn_under_way(project):
            return None
        memo = fast_stdlib.loads(data.decode())
        if _holds(require(), project, memo["basis"], memo["keys"], memo["entries"]):
            return str(memo["line"])
        state.remove(path)
    except (OSError, ValueError, KeyError, Problem):  # the command itself meets it again, and reports it
        pass
    return None


def _holds(repo: Repo, project: state.State, basis: list[object], keys: Sequence[str], entries: str) -> bool:
    from agentgate_hooks.git.index import Index
    from agentgate_hooks.git.status import StatusScan

    scan, base = StatusScan(Index.of(repo)).start(), in_background(find_base, repo)
    # These load while git scans.
    from agentgate_hooks.approvals import consent
    from agentgate_hooks.worktree import tree

    same_record = in_background(lambda: last_entries(project, keys) == entries)
    with tree.private(repo, project).batched() as batched:
        now = [tree.working_tree(batched, project, status_scan=scan).tree_id, [batched.commit("HEAD")]]
    is_same = [*now, list(base() or ())] == basis and not unfinished.operation(repo)
    return is_same and same_record() and not consent.is_ci()


def last_entries(project: state.State, keys: Sequence[str]) -> str:
    """Return a digest of the record's last entry for each key, and of the evidence files, which may hold verdicts."""
    from agentgate_hooks.record import reading

    entries = [next(iter(reading.lookup(project, key)), None) for key in keys]
    return state.short_name(repr([__version__, entries, state.names(os.path.join(project.root, policy.EVIDENCE))]))

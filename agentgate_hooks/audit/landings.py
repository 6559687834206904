"""Split the base's history into the changes that landed on it.

A merge or a squash is one commit. A rebase or a direct push can be several, and git does not say which came together.
Signed approvals do: each lists the files that it covers, and names a commit that was once the base's tip.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from agentgate_hooks import policy, state
from agentgate_hooks.approvals import evidence, ids, statement
from agentgate_hooks.approvals.statement import Signed, Statement
from agentgate_hooks.gates import carrying
from agentgate_hooks.git import trees
from agentgate_hooks.git.commit_graph import Node
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Changed, Entry

MAX_COMMITS = 250
"""How far from its approval the commits of one change are looked for."""
_GITHUB = "noreply@github.com"
_PULL_REQUEST = re.compile(r"^Merge pull request #\d+ |\(#\d+\)$")


class Landing(NamedTuple):
    onto: str | None
    """The base just before; None for the first commit."""
    commits: Sequence[Node]
    """Those that it put on the base's own line, oldest first."""
    earliest_base: str | None
    """The oldest commit that it can have been judged against, had it come together with those before it."""
    entangled: Collection[str] = ()
    """Files for which a neighbouring commit may account: it undoes their edit, or holds an approval that lists them."""

    @property
    def last(self) -> Node:
        return self.commits[-1]

    @property
    def merged(self) -> str | None:
        """The branch's head, if the change is one merge commit."""
        is_merge = len(self.commits) == 1 and len(self.last.parents) == 2 and self.last.parents[0] == self.onto
        return self.last.parents[1] if is_merge else None


class _Step(NamedTuple):
    """One commit of the base's own line."""

    onto: str | None
    commit: Node
    files: Sequence[Changed]
    approvals: Sequence[Statement]
    """Those that it adds. They only suggest where changes begin and end, so they are not verified here."""

    @property
    def is_merge(self) -> bool:
        return len(self.commit.parents) > 1


def split(repo: Repo, project: state.State, graph: Mapping[str, Node], tip: str, branch: str) -> list[Landing]:
    """Return landings, oldest first, that together are all that the commits of `graph` changed on a branch."""
    steps = [_read_step(repo, onto, commit) for onto, commit in _line(graph, tip, branch)][::-1]
    return [landing for run in _runs(steps) for landing in _split_run(repo, project, run)]


def _line(graph: Mapping[str, Node], tip: str | None, branch: str) -> Iterator[tuple[str | None, Node]]:
    """Yield the branch's own commits, newest first, each with the one before it."""
    # Once a branch that merged the base is pushed to it, the base's past is that merge's second parent.
    merges_base = re.compile(rf"Merge (remote-tracking )?branch '([^/']+/)?{re.escape(branch)}'")
    while tip and (commit := graph.get(tip)):
        is_reversed = len(commit.parents) == 2 and merges_base.match(commit.subject)
        tip = commit.parents[1 if is_reversed else 0] if commit.parents else None
        yield tip, commit


def _read_step(repo: Repo, onto: str | None, commit: Node) -> _Step:
    changed = trees.differences(repo, onto or trees.empty_tree(repo.object_format), commit.oid)
    added = [new.oid for path, _, new in changed if new and new.mode in evidence.PLAIN and policy.is_evidence(path)]
    statements = [one.statement for one in evidence.read(repo, added).values() if isinstance(one, Signed)]
    approvals = [
        stated for stated in statements if (stated.kind, stated.answer) == (statement.CHANGE, statement.APPROVE)
    ]
    return _Step(onto, commit, [file for file in changed if not policy.is_evidence(file.path)], approvals)


def _runs(steps: Sequence[_Step]) -> list[list[_Step]]:
    """Cut the line at each commit that is known to have been the base's tip."""
    tips: set[str | None] = {stated.base for step in steps for stated in step.approvals}
    for step in steps:
        if step.commit.committer_address == _GITHUB and _PULL_REQUEST.search(step.commit.subject):
            tips |= {step.onto, step.commit.oid}
    runs: list[list[_Step]] = []
    for step in steps:
        if not runs or step.onto in tips:
            runs.append([])
        runs[-1].append(step)
    return runs


def _split_run(repo: Repo, project: state.State, run: Sequence[_Step]) -> Iterator[Landing]:
    joined: set[int] = set()  # the steps that belong with the step before them
    unplaced: dict[str, set[int]] = {}  # by path, the steps with an approval of it that fits no span
    for at, step in enumerate(run):
        for approval in () if step.is_merge else step.approvals:
            if span := _span(repo, project, run, at, approval):
                joined.update(span[1:])
            else:
                for path in approval.files:
                    unplaced.setdefault(path, set()).add(at)
    undone = _undone(run)
    starts = [at for at in range(len(run)) if at not in joined]
    earliest_base = run[0].onto
    for start, end in zip(starts, [*starts[1:], len(run)], strict=True):
        own, steps = set(range(start, end)), run[start:end]
        paths = {file.path for step in steps for file in step.files}
        entangled = {path for path in paths if unplaced.get(path, own) - own or undone.get(path, set()) & own}
        yield Landing(steps[0].onto, [step.commit for step in steps], earliest_base, entangled)
        if steps[-1].is_merge:
            earliest_base = steps[-1].commit.oid


def _span(repo: Repo, project: state.State, run: Sequence[_Step], at: int, approval: Statement) -> range | None:
    """Return the steps around `at` that together make the approved change."""
    if not ids.lists_all_files(approval):
        return None
    near = range(max(0, at - MAX_COMMITS), min(len(run), at + MAX_COMMITS))
    edits = {index: [file for file in run[index].files if file.path in approval.files] for index in near}
    touching = [index for index in near if edits[index]]
    for last in (at, *(index for index in touching if index > at)):
        made: list[Changed] = []
        versions = {}
        for first in reversed([index for index in touching if index <= last]):
            made = trees.chained(edits[first], made)
            versions[first] = ids.describe(made)
            if versions[first] == approval.files:
                return range(min(first, at), last + 1)
        if last == at:
            up_to_approval = versions
    # The longest first: seen from a later step, the change's own earlier commits look like edits of the base's.
    for first, files in sorted(up_to_approval.items()):
        if (onto := run[first].onto) and carrying.is_rebased(project, repo, onto, approval.files, files):
            return range(first, at + 1)
    return None


def _undone(run: Sequence[_Step]) -> dict[str, set[int]]:
    """Return, by path, the steps after which the file comes back to a version that it had before them."""
    edits: dict[str, list[tuple[int, Changed]]] = {}
    for at, step in enumerate(run):
        for file in step.files:
            edits.setdefault(file.path, []).append((at, file))
    found: dict[str, set[int]] = {}
    for path, own in edits.items():
        last_made: dict[Entry | None, int] = {file.new: at for at, file in own}
        undone_at = -1
        for at, file in own:
            undone_at = max(undone_at, last_made.get(file.old, -1))
            if undone_at >= at:
                found.setdefault(path, set()).add(at)
    return found

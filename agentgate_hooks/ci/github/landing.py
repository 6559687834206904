"""Take a merge queue's commits, or a push to the base, apart into the pull requests that they came from.

Names and messages only suggest a pull request. It counts once merging its head gives exactly the files that land.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from agentgate_hooks.ci.github.client import Client, Failed, expecting
from agentgate_hooks.ci.github.event import QUEUE, Pull
from agentgate_hooks.ci.github.origin import Origin
from agentgate_hooks.git import history, trees
from agentgate_hooks.git.process import GitError
from agentgate_hooks.git.repo import Repo

_QUEUED = re.compile(r"/pr-(\d+)-[0-9a-f]+$")
_SUBJECT = re.compile(r"^Merge pull request #(\d+) |\(#(\d+)\)$")


class Piece(NamedTuple):
    onto: str
    head: str
    pull: Pull | None = None
    """None for commits that no pull request accounts for."""


def pieces(origin: Origin, client: Client, private: Repo, branch: str, base: str) -> list[Piece]:
    """Oldest first. Together they are all that the event's head adds to `base`."""
    event = origin.run.event
    rows = origin.repo.text("rev-list", "--first-parent", "--parents", event.head, f"^{base}", "--").splitlines()
    line = [event.head, *(row.split()[1] for row in rows if " " in row)]
    found: list[Piece] = []
    while line[1:]:
        pulls = _queued(origin, client, line[0], branch) if event.name == QUEUE else _merged(origin, client, line[0])
        fitting = (_fitted(origin, private, pull, line, base) for pull in pulls if pull.branch == branch)
        if not (piece := next(filter(None, fitting), None)):
            break
        found.insert(0, piece)
        line = line[line.index(piece.onto) :]
    if found and origin.is_ancestor(line[0], base):
        # The line can pass the base by, and a merge on it could have undone what the base has gained since.
        return [found[0]._replace(onto=base), *found[1:]]
    return [Piece(base, line[0]), *found]


def _fitted(origin: Origin, private: Repo, pull: Pull, line: Sequence[str], base: str) -> Piece | None:
    """A merge or a squash takes one commit of the line; a rebase, up to as many as the pull request has."""
    origin.connect(base, pull.head)
    most = int(private.text("rev-list", "--count", pull.head, f"^{base}", "--"))
    for onto in reversed(line[1 : most + 1]):
        with suppress(GitError):  # such as unrelated histories
            merged = history.trial_merge(private, onto, f"{pull.head}^{{tree}}", [pull.head])
            if merged == trees.differences(private, onto, line[0]):
                return Piece(onto, pull.head, pull)
    return None


def _queued(origin: Origin, client: Client, commit: str, branch: str) -> Iterator[Pull]:
    for number in _numbers(origin, commit, branch):
        try:
            with expecting(f"pull request #{number}"):
                pull = Pull.of(given := client.get(f"pulls/{number}"))
        except Failed as failure:
            if failure.status != 404 and origin.run.token:
                raise
            yield from (Pull(int(number), "", head, branch, False) for head in _heads(origin, number, commit))
        else:
            if given.get("state") != "closed" or given.get("merged_at"):
                yield pull


def _heads(origin: Origin, number: str, commit: str) -> list[str]:
    """Where the API does not tell, git may. The author is then unknown, but GitHub lets no author approve."""
    with suppress(GitError):
        if listed := origin.ask("ls-remote", "origin", f"refs/pull/{number}/head").split():
            return listed[:1]
    return list(filter(None, [origin.repo.resolve(f"{commit}^2")]))


def _numbers(origin: Origin, commit: str, branch: str) -> list[str]:
    refs = [f"{origin.run.event.head}\t{origin.run.event.ref}"]
    if commit != origin.run.event.head:
        with suppress(GitError):  # the subject may still tell
            refs = origin.ask("ls-remote", "origin", f"refs/heads/gh-readonly-queue/{branch}/*").splitlines()
    named = [found[1] for row in refs if row.startswith(commit) and (found := _QUEUED.search(row))]
    if not named and (found := _SUBJECT.search(origin.repo.text("log", "-1", "--format=%s", commit, "--"))):
        return [found[1] or found[2]]
    return named


def _merged(origin: Origin, client: Client, commit: str) -> list[Pull]:
    """Without the answer the commits are judged as pushed directly, which no review can help."""
    try:
        with expecting("the commit's pull requests"):
            return [Pull.of(given) for given in client.every(f"commits/{commit}/pulls") if given.get("merged_at")]
    except Failed as failure:
        origin.advice.append(f"These commits were judged as a direct push. {failure.headline}")
        return []

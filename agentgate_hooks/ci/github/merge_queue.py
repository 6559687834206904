"""Split a merge queue's commits, or a push to the base, into the pull requests that they came from.

Ref names and messages only suggest a pull request. It counts once merging its head gives exactly the files that land.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from agentgate_hooks.ci.github.client import Client, RequestFailed
from agentgate_hooks.ci.github.event import QUEUE, Event
from agentgate_hooks.ci.origin import Origin
from agentgate_hooks.ci.targets import PullRequest
from agentgate_hooks.git import fetch, history, trees
from agentgate_hooks.git.process import GitError
from agentgate_hooks.state import State
from agentgate_hooks.worktree import tree

_QUEUE_REF = re.compile(r"/pr-(\d+)-[0-9a-f]+$")
_SUBJECT = re.compile(r"^Merge pull request #(\d+) |\(#(\d+)\)$")


class Segment(NamedTuple):
    onto: str
    head: str
    pull: PullRequest | None = None
    """None for commits that no pull request accounts for."""


def split(origin: Origin, client: Client, branch: str, base: str) -> list[Segment]:
    """Return segments, oldest first, that together are all that the event's head adds to `base`."""
    event = client.run.event
    line = history.first_parent_line(origin.repo, event.head, base)
    found: list[Segment] = []
    while len(line) > 1:
        pulls = _queued(origin, client, line[0], branch) if event.name == QUEUE else _merged(origin, client, line[0])
        matches = (match(origin, pull, line, base) for pull in pulls if pull.branch == branch)
        if not (segment := next(filter(None, matches), None)):
            break
        found.insert(0, segment)
        line = line[line.index(segment.onto) :]
    if found and origin.is_ancestor(line[0], base):
        # The first parents can bypass the base, and a merge among them could have undone the base's later work.
        return [found[0]._replace(onto=base), *found[1:]]
    return [Segment(base, line[0]), *found]


def match(origin: Origin, pull: PullRequest, line: Sequence[str], base: str) -> Segment | None:
    """Return the segment at the top of the line that merging this pull request gives, if there is one."""
    origin.fetch_between(base, pull.head)
    private = tree.private(origin.repo, State(origin.repo))
    # A merge or a squash makes one commit; a rebase, up to as many as the pull request has.
    max_commits = len(history.reachable(private, [pull.head], [base]))
    for onto in reversed(line[1 : max_commits + 1]):
        with suppress(GitError):  # such as unrelated histories
            merged = history.trial_merge(private, onto, f"{pull.head}^{{tree}}", [pull.head])
            if merged == trees.differences(private, onto, line[0]):
                return Segment(onto, pull.head, pull)
    return None


def _queued(origin: Origin, client: Client, commit: str, branch: str) -> Iterator[PullRequest]:
    """Yield the pull requests that a commit of the merge queue may have come from."""
    for number in _suggested_numbers(origin, client.run.event, commit, branch):
        try:
            pull, status = client.pull_request(number)
        except RequestFailed as failure:
            if not client.can_do_without(failure):
                raise
            if head := _head_from_git(origin, number, commit):
                yield PullRequest(number, "", head, branch, False)  # no author is known, but none can self-approve
        else:
            if status != "closed":
                yield pull


def _head_from_git(origin: Origin, number: int, commit: str) -> str | None:
    ref = f"refs/pull/{number}/head"
    with suppress(GitError):
        if head := fetch.remote_refs(origin.repo, ref).get(ref):
            return head
    return origin.repo.resolve(f"{commit}^2")


def _suggested_numbers(origin: Origin, event: Event, commit: str, branch: str) -> list[int]:
    """Return the pull request numbers in the names of the queue's refs to a commit, or else in its subject."""
    refs = {event.ref: event.head}
    if commit != event.head:
        with suppress(GitError):  # the subject may still tell
            refs = fetch.remote_refs(origin.repo, f"refs/heads/gh-readonly-queue/{branch}/*")
    numbers = [int(found[1]) for ref, tip in refs.items() if tip == commit and (found := _QUEUE_REF.search(ref))]
    if not numbers and (found := _SUBJECT.search(history.subject(origin.repo, commit))):
        return [int(found[1] or found[2])]
    return numbers


def _merged(origin: Origin, client: Client, commit: str) -> list[PullRequest]:
    """Return the merged pull requests that GitHub associates with a commit."""
    try:
        return [pull for pull, status in client.pull_requests_of(commit) if status == "merged"]
    except RequestFailed as failure:
        origin.advice.append(f"These commits were judged as a direct push. {failure.headline}")
        return []

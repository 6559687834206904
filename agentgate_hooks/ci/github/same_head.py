"""Find the other open pull requests that have the same head.

A job's result belongs to a commit, so a pass for one of them would show on all. They are therefore judged together.
"""

from __future__ import annotations

from agentgate_hooks.ci.github.client import Client, RequestFailed
from agentgate_hooks.ci.origin import Origin
from agentgate_hooks.ci.targets import PullRequest
from agentgate_hooks.git import fetch
from agentgate_hooks.git.process import GitError


def other_pulls(origin: Origin, client: Client, own: PullRequest) -> list[PullRequest]:
    failure = None
    try:
        listed = {pull.number: (pull, status) for pull, status in client.pull_requests_of(own.head)}
    except RequestFailed as error:
        listed, failure = {}, error
    # The API may not associate a fork's commits with their pull requests, and git's refs need no permission.
    if own.number not in listed:
        for number in _numbers_from_git(origin, client, own.head, failure) - {own.number, *listed}:
            listed[number] = client.pull_request(number)
    return [
        pull
        for number, (pull, status) in sorted(listed.items())
        if number != own.number and pull.head == own.head and status == "open"
    ]


def _numbers_from_git(origin: Origin, client: Client, head: str, failure: RequestFailed | None) -> set[int]:
    try:
        heads = fetch.remote_refs(origin.repo, "refs/pull/*/head")
    except GitError:
        if failure and not client.can_do_without(failure):
            raise failure from None
        origin.advice.append("Other pull requests with this head could not be looked for.")
        return set()
    numbers = (ref.removeprefix("refs/pull/").removesuffix("/head") for ref, commit in heads.items() if commit == head)
    return {int(number) for number in numbers if number.isdecimal()}

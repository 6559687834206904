"""Find the changes that a GitHub event asks to have judged."""

from __future__ import annotations

from agentgate_hooks.ci import targets
from agentgate_hooks.ci.github import authorship, merge_queue, same_head
from agentgate_hooks.ci.github.client import Client, RequestFailed
from agentgate_hooks.ci.github.event import DEPENDABOT, PULL_TARGET, PUSH, QUEUE
from agentgate_hooks.ci.origin import Origin
from agentgate_hooks.ci.targets import PullRequest, Target
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.gates.values import Scope
from agentgate_hooks.git.base import find_base
from agentgate_hooks.messages import Problem


def find(origin: Origin, client: Client, given_base: str) -> list[Target]:
    """Return the targets of the event. `given_base` is the base that the workflow names, if any."""
    event = client.run.event
    if not event.head:
        return []
    branch = given_base or _base_branch(origin, client)
    if event.name == PUSH and event.ref == f"refs/heads/{branch}":
        origin.fetch_between(event.before or None, event.head)
        if event.before and origin.is_ancestor(event.before, event.head):
            return _segments(origin, client, branch, event.before)
        return [Target(targets.read_push(origin, event.before, event.head), author_can_write=True)]
    base = origin.base(branch, event.head, event.base if branch == event.branch else "")
    if event.name == QUEUE:
        return _segments(origin, client, event.branch, base.commit)
    found = [_target(origin, client, targets.read_against(origin, event.head, base), event.pull)]
    if event.pull:
        others = same_head.other_pulls(origin, client, event.pull)
        found += [_other_pull(origin, client, pull, given_base) for pull in others]
    return found


def _other_pull(origin: Origin, client: Client, pull: PullRequest, given_base: str) -> Target:
    why = (
        f"#{pull.number} has the same head and would show this result, so it is judged too. "
        "If it is not meant to be merged, close it and re-run this job."
    )
    try:
        facts = targets.read_against(origin, pull.head, origin.base(given_base or pull.branch, pull.head))
    except Problem as problem:
        problem.facts.append(why)
        raise
    origin.advice.append(why)
    return _target(origin, client, facts, pull)


def _base_branch(origin: Origin, client: Client) -> str:
    event = client.run.event
    if event.pull and client.run.is_rerun and client.run.token:
        # A re-run is given its old event, and the pull request may have been pointed at another branch since.
        return client.pull_request(event.pull.number)[0].branch
    if event.branch or event.base:
        return event.branch or event.base
    if base := find_base(origin.repo):
        return base.branch
    raise Problem("The event does not say which branch is the base.", (), "Name it with the input `base`.")


def _segments(origin: Origin, client: Client, branch: str, base: str) -> list[Target]:
    return [
        _target(origin, client, targets.read(origin, Scope(head=head, base=onto, rules=base)), pull)
        for onto, head, pull in merge_queue.split(origin, client, branch, base)
    ]


def _target(origin: Origin, client: Client, facts: Facts, pull: PullRequest | None) -> Target:
    run = client.run
    if not pull:
        return Target(facts, author_can_write=run.event.name == PUSH)
    found = authorship.verify(origin, client, facts, pull)
    by_dependabot = pull.author == DEPENDABOT and found.made_all_work
    # GitHub withholds secrets by who started the run, not by who opened the pull request. A queue has them.
    lacks_secrets = False
    if run.event.pull:
        lacks_secrets = run.event.pull.is_fork or (by_dependabot and run.actor in ("", DEPENDABOT))
    return Target(
        facts,
        pull,
        is_secondary=not run.event.pull or run.event.pull.number != pull.number,
        verified_author=pull.author if found.made_all_commits else None,
        allows_stand_in=pull.is_fork or by_dependabot or run.event.name == PULL_TARGET,
        lacks_secrets=lacks_secrets,
        author_can_write=targets.has_unsigned_gates(facts) and _author_can_write(origin, client, pull),
    )


def _author_can_write(origin: Origin, client: Client, pull: PullRequest) -> bool:
    try:
        return bool(pull.author) and client.can_write(pull.author)
    except RequestFailed as failure:
        origin.advice.append(f"It is not known whether {pull.author} has write access. {failure.headline}")
        return False

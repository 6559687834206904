"""What the runner says about this run: its variables and its event."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from agentgate_hooks import messages
from agentgate_hooks.ci.origin import COMMIT_ID
from agentgate_hooks.ci.targets import PullRequest

PULL_TARGET, REVIEW, QUEUE, PUSH = "pull_request_target", "pull_request_review", "merge_group", "push"
PULL_EVENTS = ("pull_request", REVIEW, PULL_TARGET)
DEPENDABOT = "dependabot[bot]"
TOKEN_VARIABLES = ("AGENTGATE_TOKEN", "GITHUB_TOKEN", "GH_TOKEN")
MALFORMED = (LookupError, TypeError, ValueError, AttributeError)
"""What reading JSON of the wrong shape raises."""


class Event(NamedTuple):
    name: str
    head: str
    """Empty for a push that deletes a ref."""
    branch: str
    """The base, as far as the event tells."""
    base: str = ""
    """Where the event saw the base."""
    ref: str = ""
    """What was pushed, or the merge queue's branch."""
    before: str = ""
    """Where the head was before this event's push."""
    time: str = ""
    pull: PullRequest | None = None


class Run(NamedTuple):
    event: Event
    repository: str
    token: str
    api: str
    graphql: str
    server: str
    id: str
    is_rerun: bool
    started_by: str
    """Who started this attempt."""
    actor: str = ""
    """Who caused the event."""


def read(variables: Mapping[str, str]) -> Run:
    name, path = variables.get("GITHUB_EVENT_NAME"), variables.get("GITHUB_EVENT_PATH")
    if not name or not path:
        headline = "This is not a GitHub Actions job: GITHUB_EVENT_NAME or GITHUB_EVENT_PATH is not set."
        raise messages.Problem(headline, (), f"On your own machine, run: {messages.command('verify')}")
    if name not in (*PULL_EVENTS, QUEUE, PUSH):
        step = f"Run this job on pull_request, {REVIEW}, {QUEUE} and {PUSH}."
        raise messages.Problem(f"The event {name} brings no change to judge.", (), step)
    try:
        with open(path, "rb") as file:
            payload = json.load(file)
        repository = variables.get("GITHUB_REPOSITORY") or payload.get("repository", {}).get("full_name", "")
        event = _event(name, payload, repository)
    except (OSError, *MALFORMED) as error:
        facts = [path, f"{type(error).__name__}: {error}"]
        raise messages.Problem(f"The {name} event cannot be read.", facts, "Give it as GitHub sends it.") from None
    api = variables.get("GITHUB_API_URL", "").rstrip("/")
    return Run(
        event=event,
        repository=repository,
        token=next((variables[key] for key in TOKEN_VARIABLES if key in variables), "").strip(),
        api=api,
        graphql=graphql_address(api),
        server=variables.get("GITHUB_SERVER_URL", "https://github.com").rstrip("/"),
        id=variables.get("GITHUB_RUN_ID", ""),
        is_rerun=variables.get("GITHUB_RUN_ATTEMPT", "1") != "1",
        started_by=variables.get("GITHUB_TRIGGERING_ACTOR", ""),
        actor=variables.get("GITHUB_ACTOR", ""),
    )


def graphql_address(api: str) -> str:
    return f"{api.removesuffix('/v3')}/graphql"


def _event(name: str, payload: Mapping[str, Any], repository: str) -> Event:
    if name == PUSH:
        default = payload.get("repository", {}).get("default_branch", "")
        return Event(
            name,
            _optional_commit(payload["after"]),
            default,
            "",
            str(payload["ref"]),
            _optional_commit(payload["before"]),
        )
    if name == QUEUE:
        group = payload["merge_group"]
        branch = group["base_ref"].removeprefix("refs/heads/")
        return Event(name, _commit(group["head_sha"]), branch, _commit(group["base_sha"]), str(group["head_ref"]))
    given = {"number": payload.get("number"), **payload["pull_request"]}
    pull = read_pull(given, repository)
    base, before = _optional_commit(given["base"].get("sha")), _optional_commit(payload.get("before"))
    return Event(name, pull.head, pull.branch, base, "", before, given.get("updated_at") or "", pull)


def read_pull(given: Mapping[str, Any], repository: str = "") -> PullRequest:
    """Read a pull request from an event or a reply."""
    head, base = given["head"], given["base"]
    source, destination = ((side.get("repo") or {}).get("full_name") for side in (head, base))
    destination = destination or repository
    is_deleted_fork = head.get("repo", {}) is None
    is_fork = is_deleted_fork or bool(source and destination and source.lower() != destination.lower())
    author = (given.get("user") or {}).get("login", "")
    text = f"{given.get('title') or ''}\n\n{given.get('body') or ''}".strip()
    return PullRequest(int(given["number"]), str(author), _commit(head["sha"]), str(base.get("ref", "")), is_fork, text)


def _commit(text: str) -> str:
    if not COMMIT_ID.fullmatch(text):
        raise ValueError(f"{text!r} is not a commit id")
    return text


def _optional_commit(text: str | None) -> str:
    return _commit(text) if text and text.strip("0") else ""

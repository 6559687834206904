"""What the runner says about this run: its variables and its event."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from agentgate_hooks import messages

TARGET, REVIEW, QUEUE, PUSH = "pull_request_target", "pull_request_review", "merge_group", "push"
OF_PULLS = ("pull_request", REVIEW, TARGET)
TOKEN_VARIABLES = ("AGENTGATE_TOKEN", "GITHUB_TOKEN", "GH_TOKEN")
COMMIT = re.compile("[0-9a-f]{40}|[0-9a-f]{64}")
MALFORMED = (LookupError, TypeError, ValueError, AttributeError)
"""What reading JSON of the wrong shape raises."""


class Pull(NamedTuple):
    number: int
    author: str
    head: str
    branch: str
    """The one that it would be merged into."""
    is_fork: bool

    @property
    def lacks_secrets(self) -> bool:
        return self.is_fork or self.author == "dependabot[bot]"

    @staticmethod
    def of(given: Mapping[str, Any], repository: str = "") -> Pull:
        """From an event or a reply. The head's `repo` is null once a fork is deleted."""
        head, base = given["head"], given["base"]
        own, target = ((side.get("repo") or {}).get("full_name") for side in (head, base))
        target = target or repository
        is_fork = bool(own and target and own.lower() != target.lower()) or head.get("repo", {}) is None
        author = (given.get("user") or {}).get("login", "")
        return Pull(int(given["number"]), str(author), _commit(head["sha"]), str(base.get("ref", "")), is_fork)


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
    pull: Pull | None = None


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


def read(variables: Mapping[str, str]) -> Run:
    name, path = variables.get("GITHUB_EVENT_NAME"), variables.get("GITHUB_EVENT_PATH")
    if not name or not path:
        headline = "This is not a GitHub Actions job: GITHUB_EVENT_NAME or GITHUB_EVENT_PATH is not set."
        raise messages.Problem(headline, (), f"On your own machine, run: {messages.command('verify')}")
    if name not in (*OF_PULLS, QUEUE, PUSH):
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
        graphql=f"{api.removesuffix('/v3')}/graphql",
        server=variables.get("GITHUB_SERVER_URL", "https://github.com").rstrip("/"),
        id=variables.get("GITHUB_RUN_ID", ""),
        is_rerun=variables.get("GITHUB_RUN_ATTEMPT", "1") != "1",
        started_by=variables.get("GITHUB_TRIGGERING_ACTOR", ""),
    )


def _event(name: str, payload: Mapping[str, Any], repository: str) -> Event:
    if name == PUSH:
        default = payload.get("repository", {}).get("default_branch", "")
        return Event(name, _or_none(payload["after"]), default, "", str(payload["ref"]), _or_none(payload["before"]))
    if name == QUEUE:
        group = payload["merge_group"]
        branch = group["base_ref"].removeprefix("refs/heads/")
        return Event(name, _commit(group["head_sha"]), branch, _commit(group["base_sha"]), str(group["head_ref"]))
    given = {"number": payload.get("number"), **payload["pull_request"]}
    pull = Pull.of(given, repository)
    base, before = _or_none(given["base"].get("sha")), _or_none(payload.get("before"))
    return Event(name, pull.head, pull.branch, base, "", before, given.get("updated_at") or "", pull)


def _commit(text: str) -> str:
    if not COMMIT.fullmatch(text):
        raise ValueError(f"{text!r} is not a commit id")
    return text


def _or_none(text: str | None) -> str:
    return _commit(text) if text and text.strip("0") else ""

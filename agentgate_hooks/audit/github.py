"""Add what leaves nothing in git: a merged pull request's reviews, and how its job ended."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from agentgate_hooks import record
from agentgate_hooks.audit import judging
from agentgate_hooks.audit.judging import Audited, FromGitHub
from agentgate_hooks.audit.landings import MAX_COMMITS, Landing
from agentgate_hooks.ci import targets
from agentgate_hooks.ci.github import authorship, event, merge_queue
from agentgate_hooks.ci.github.client import Client, RequestFailed, expecting
from agentgate_hooks.ci.github.reviews import ReviewReader
from agentgate_hooks.ci.origin import Origin
from agentgate_hooks.ci.targets import PullRequest, Target
from agentgate_hooks.gates.values import ExternalInputs, Scope
from agentgate_hooks.git import history
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.messages import Problem

_ORIGIN = re.compile(r"(?:\w+://)?(?:[^/@]+@)?github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?")
_JOB = "agentgate"


def client_for(repo: Repo, variables: Mapping[str, str]) -> Client | None:
    """Return a client if there is a token and a repository to ask. Only a variable can send it off github.com."""
    token = next(filter(None, (variables.get(name, "").strip() for name in event.TOKEN_VARIABLES)), "")
    on_github = _ORIGIN.fullmatch(repo.config("remote.origin.url") or "")
    repository = variables.get("GITHUB_REPOSITORY") or (on_github[1] if on_github else "")
    api = variables.get("GITHUB_API_URL", "").rstrip("/") or ("https://api.github.com" if on_github else "")
    if not (token and repository and api):
        return None
    return Client(
        event.Run(event.Event("", "", ""), repository, token, api, event.graphql_address(api), "", "", False, "")
    )


def complete(repo: Repo, client: Client, audited: Sequence[Audited]) -> tuple[list[Audited], list[str]]:
    """Return the changes, with each merged pull request as one and judged again, and what could not be read."""
    origin = Origin(repo, lambda *_: True, "")
    pending = list(audited)
    done: list[Audited] = []
    while pending:
        try:
            change, count = _of_newest(origin, client, pending[-MAX_COMMITS:])
        except RequestFailed as failure:  # asking on would fail in the same way for every change
            left = f"GitHub was not asked about {pending[-1].landing.last.oid[:12]} and earlier changes."
            return [*pending, *reversed(done)], [*origin.advice, f"{left} {failure.headline}"]
        except Problem as problem:
            change, count = pending[-1]._replace(notes=[problem.headline, *problem.facts]), 1
        done.append(change)
        del pending[-count:]
    return done[::-1], origin.advice


def _of_newest(origin: Origin, client: Client, changes: Sequence[Audited]) -> tuple[Audited, int]:
    """Return the newest change as GitHub knows it, and how many of these changes it stands for."""
    newest = changes[-1]
    landing = newest.landing
    is_settled = landing.merged and newest.outcome in (judging.OPEN, judging.NO_GATE)
    if is_settled or not landing.onto or newest.outcome in (judging.NO_POLICY, judging.UNREADABLE):
        return newest, 1
    # Only a rebase puts several commits on the base.
    spanned = changes[-1:] if landing.merged else changes
    line = [landing.last.oid, *filter(None, (change.landing.onto for change in reversed(spanned)))]
    for pull, status in client.pull_requests_of(landing.last.oid):
        if status == "merged" and (count := _length(origin, pull, line)):
            commits = [commit for change in changes[-count:] for commit in change.landing.commits]
            return _with_reviews(origin, client, changes[-count].landing._replace(commits=commits), pull), count
    return newest, 1


def _length(origin: Origin, pull: PullRequest, line: Sequence[str]) -> int:
    """Return how many steps at the top of the line make up this pull request; 0 if they are something else."""
    origin.fetch_between(line[1], pull.head)
    # What the branch took from the base is in its head too, but had landed before.
    forks = history.merge_bases(origin.repo, line[1], [pull.head])
    end = next((at for at, commit in enumerate(line) if commit in forks), len(line))
    segment = merge_queue.match(origin, pull, line[: end + 1], line[1])
    return line.index(segment.onto) if segment else 0


def _with_reviews(origin: Origin, client: Client, landing: Landing, pull: PullRequest) -> Audited:
    facts = targets.read(origin, Scope(head=pull.head, base=landing.onto))
    merged_at = record.timestamp(landing.last.time)
    reviews = ReviewReader(origin, client, Target(facts, pull), pull, until=merged_at).read()
    if reviews.failure:
        raise reviews.failure
    author = pull.author if authorship.verify(origin, client, facts, pull).made_all_commits else None
    inputs = ExternalInputs(reviews.answers, author=author, memberships=reviews.memberships)
    found = FromGitHub(pull.number, inputs, _conclusion(client, pull, merged_at))
    return judging.judge(landing, facts, found)._replace(notes=reviews.advice)


def _conclusion(client: Client, pull: PullRequest, until: str) -> str | None:
    """Return how the job last ended on a pull request's head before a time."""
    with expecting("the check runs"):
        runs = client.get_all(f"commits/{pull.head}/check-runs?check_name={_JOB}&filter=all", "check_runs")
        ended = [
            (run["completed_at"], str(run["conclusion"]))
            for run in runs
            if (run.get("app") or {}).get("slug") == "github-actions" and (run["completed_at"] or "~") <= until
        ]
    return max(ended)[1] if ended else None

"""GitHub reviews as answers to gates. A review's `commit_id` alone proves nothing: a force push can move it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime, timezone
from typing import Any, NamedTuple

from agentgate_hooks import record
from agentgate_hooks.approvals import signers, statement
from agentgate_hooks.ci.github.client import Client, RequestFailed, expecting
from agentgate_hooks.ci.origin import Origin
from agentgate_hooks.ci.pull_request import Reviews
from agentgate_hooks.ci.targets import PullRequest, Target
from agentgate_hooks.gates import collect
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.gates.values import Review
from agentgate_hooks.state import State

_APPROVED, _CHANGES, _DISMISSED = "APPROVED", "CHANGES_REQUESTED", "DISMISSED"
# After any of these, a commit no longer stands for the difference that the reviewer was shown.
_REWRITES = {
    "head_ref_force_pushed": "a force push",
    "head_ref_restored": "a restored branch",
    "base_ref_force_pushed": "a force push to the base",
    "base_ref_changed": "a change of base",
    "automatic_base_change_succeeded": "a change of base",
}
_EDITOR = "query($id: ID!) { node(id: $id) { ... on PullRequestReview { editor { login } } } }"


class _Submitted(NamedTuple):
    login: str
    state: str
    time: str
    commit: str
    body: str
    node: str


class ReviewReader:
    """Reads one pull request's reviews. Only the first reading starts git, so later ones can follow the checks."""

    def __init__(self, origin: Origin, client: Client, target: Target, pull: PullRequest) -> None:
        self.origin, self.client, self.facts, self.pull = origin, client, target.facts, pull
        # For any other gate a review decides nothing, so none is read.
        gates = (subject.gate for subject in self.facts.subjects if not subject.overrules)
        self._gates = [gate.name for gate in gates if gate.approvals or (gate.checks and target.allows_stand_in)]
        self._change_ids = {pull.head: self._change_ids_of(self.facts)}
        self._force_push, self._is_first_reading = self._triggering_force_push(), True

    def read(self) -> Reviews:
        is_first, self._is_first_reading = self._is_first_reading, False
        people = self.facts.rules.people
        if not self._gates or (people and not any(person.github for person in people.values())):
            return Reviews()
        try:
            latest = self._latest()
            writers = {review.login for review in latest if not people and self.client.can_write(review.login)}
        except RequestFailed as failure:
            if self.client.run.token:
                return Reviews(failure=failure)
            return Reviews(advice=[f"This job has no token, so no review counts, for or against. {failure.headline}"])
        if is_first:
            self._load_change_ids({review.commit for review in latest if review.state == _APPROVED})
        rewrites, gates = _Rewrites(self.client, self.pull, self._force_push), self._change_ids[self.pull.head].items()
        answers: list[Review] = []
        advice: list[str] = []
        for review in latest:
            login = review.login
            if login not in writers and not signers.with_login(people, login):
                why = "the policy lists no such login" if people else "they have no write access"
                advice.append(f"The review by {login} does not count: {why}.")
            elif review.state == _CHANGES:
                note = review.body.strip().partition("\n")[0].strip()[:200]
                answers += [Review(login, *gate, review.time, statement.CHANGES, note) for gate in gates]
            elif not review.time:
                advice.append(f"The review by {login} does not count: GitHub gives no time for it.")
            else:
                for gate, change_id in gates:
                    answer, doubts = self._approval(review, gate, change_id, rewrites)
                    answers.append(answer)
                    advice += [f"The review by {login} does not count for {gate}: {doubt}" for doubt in doubts]
        return Reviews([answer._replace(can_write=answer.login in writers) for answer in answers], advice)

    def _latest(self) -> list[_Submitted]:
        """Return each person's latest review other than a comment. A dismissal brings no earlier one back."""
        latest = {}
        with expecting("the reviews"):
            for row in self.client.get_all(f"pulls/{self.pull.number}/reviews"):
                state, login = row["state"].upper(), (row.get("user") or {}).get("login", "")
                if state in (_APPROVED, _CHANGES, _DISMISSED) and login.lower() not in ("", self.pull.author.lower()):
                    texts = (str(row.get(key) or "") for key in ("commit_id", "body", "node_id"))
                    time = _time(row["submitted_at"]) if row.get("submitted_at") else ""
                    latest[login.lower()] = _Submitted(login, state, time, *texts)
        return [review for review in latest.values() if review.state != _DISMISSED]

    def _triggering_force_push(self) -> list[tuple[str, str]]:
        """Return the force push that started this run, if one did. It may not be on the timeline yet."""
        event = self.client.run.event
        if not event.pull or not event.before or self.origin.is_ancestor(event.before, event.head):
            return []
        return [(event.time or record.timestamp(), _REWRITES["head_ref_force_pushed"])]

    def _load_change_ids(self, commits: set[str]) -> None:
        """Work out the gates' change ids at those of these commits that belong to the pull request."""
        own = commits & {commit.oid for commit in self.facts.change.commits}
        for commit in own - set(self._change_ids):
            facts = collect.gather(self.origin.repo, State(self.origin.repo), self.facts.scope._replace(head=commit))
            self._change_ids[commit] = self._change_ids_of(facts)

    def _change_ids_of(self, facts: Facts) -> dict[str, str]:
        return {subject.gate.name: subject.id for subject in facts.subjects if subject.gate.name in self._gates}

    def _approval(self, review: _Submitted, gate: str, change_id: str, rewrites: _Rewrites) -> tuple[Review, list[str]]:
        """Return an approving review as an answer to one gate, and the reasons if it is not for this change id."""
        doubts = []
        for doubt in self._doubts(review, gate, change_id, rewrites):
            if not doubt:
                return Review(review.login, gate, change_id, review.time), []
            doubts.append(doubt)
        return Review(review.login, gate, "", review.time, note=doubts[0] if doubts else ""), doubts

    def _doubts(self, review: _Submitted, gate: str, change_id: str, rewrites: _Rewrites) -> Iterator[str]:
        """For each thing that ties the review to this change id, yield what speaks against it, or an empty string."""
        if self._change_ids.get(review.commit, {}).get(gate) == change_id:
            yield _doubt(lambda: rewrites.since(review.time), "{} came after it.")
        if change_id in review.body.lower():
            yield _doubt(lambda: self._other_editor(review), "it quotes the change id, but {} has edited it.")

    def _other_editor(self, review: _Submitted) -> str:
        """Return who else edited the review's text, as anyone with write access can."""
        if not review.node:
            return ""
        try:
            with expecting("who edited the review"):
                editor = self.client.query(_EDITOR, id=review.node)["data"]["node"]["editor"]
                return "" if not editor or editor["login"].lower() == review.login.lower() else str(editor["login"])
        except RequestFailed as failure:
            if failure.status in (404, 405, 501):  # a server without GraphQL keeps no editors
                return ""
            raise


class _Rewrites:
    """A pull request's force pushes and changes of base. They are read once, and only if a review depends on them."""

    def __init__(self, client: Client, pull: PullRequest, known: list[tuple[str, str]]) -> None:
        self.client, self.pull, self.known = client, pull, known
        self.found: list[tuple[str, str]] | RequestFailed | None = None

    def since(self, time: str) -> str:
        """Describe a rewrite at or after this time, or return an empty string."""
        if self.found is None:
            try:
                self.found = self._read()
            except RequestFailed as failure:
                self.found = failure
        if isinstance(self.found, RequestFailed):  # even a 404: that is also how GitHub refuses a token
            raise self.found
        return next((what for when, what in (*self.known, *self.found) if when >= time), "")

    def _read(self) -> list[tuple[str, str]]:
        with expecting("the timeline"):
            try:
                rows = self.client.get_all(f"issues/{self.pull.number}/timeline")
            except RequestFailed as failure:
                if failure.status != 404:
                    raise
                rows = self.client.get_all(f"issues/{self.pull.number}/events")
            return [_rewrite(row) for row in rows if row.get("event") in _REWRITES]


def _doubt(find: Callable[[], str], sentence: str) -> str:
    """Return the sentence with what `find` returns, if anything. A failed request is a doubt too."""
    try:
        return (found := find()) and sentence.format(found)
    except RequestFailed as failure:
        return f"it could not be tied to this change. {failure.headline}"


def _rewrite(row: Mapping[str, Any]) -> tuple[str, str]:
    return _time(row["created_at"]), _REWRITES[row["event"]]


def _time(text: str) -> str:
    moment = datetime.fromisoformat(re.sub(r"\.\d+", "", text).replace("Z", "+00:00"))
    return record.timestamp(moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp())

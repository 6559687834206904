"""GitHub reviews as answers to gates. A review's `commit_id` alone proves nothing: a force push can move it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime, timezone
from typing import Any, NamedTuple

from agentgate_hooks import record
from agentgate_hooks.approvals import signers, statement
from agentgate_hooks.ci.github.client import Client, Failed, expecting
from agentgate_hooks.ci.github.event import TARGET, Pull
from agentgate_hooks.ci.github.origin import Origin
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


class Heard(NamedTuple):
    reviews: list[Review]
    advice: list[str]
    failure: Failed | None = None
    """The reviews could not be read, and one of them may be a no."""


class _Given(NamedTuple):
    login: str
    state: str
    time: str
    commit: str
    body: str
    node: str


class Reviews:
    """One pull request's reviews. They can be read again after its code has run: that asks nothing of git."""

    def __init__(self, origin: Origin, client: Client, project: State, facts: Facts, pull: Pull) -> None:
        self.origin, self.client, self.project, self.facts, self.pull = origin, client, project, facts, pull
        # Elsewhere a review decides nothing, so GitHub need not be reachable.
        may_stand_in = pull.lacks_secrets or origin.run.event.name == TARGET
        gates = (subject.gate for subject in facts.subjects)
        self._gates = [gate.name for gate in gates if gate.approvals or (gate.checks and may_stand_in)]
        self._ids = {pull.head: self._ids_of(facts)}
        self._pushed, self._is_first = self._this_push(), True

    def read(self) -> Heard:
        heard, is_first, self._is_first = Heard([], []), self._is_first, False
        if not self._gates or not any(person.github for person in self.facts.rules.people.values()):
            return heard
        try:
            latest = self._latest()
        except Failed as failure:
            if self.client.run.token:
                return heard._replace(failure=failure)
            return Heard([], [f"This job has no token, so no review counts, for or against. {failure.headline}"])
        if is_first:
            self._identify({given.commit for given in latest if given.state == _APPROVED})
        rewrites = _Rewrites(self.client, self.pull, self._pushed)
        for given in latest:
            if not signers.with_login(self.facts.rules.people, given.login):
                heard.advice.append(f"The review by {given.login} does not count: the policy lists no such login.")
            elif given.state == _CHANGES:
                note = given.body.strip().partition("\n")[0].strip()[:200]
                gates = self._ids[self.pull.head].items()
                heard.reviews.extend(Review(given.login, *gate, given.time, statement.CHANGES, note) for gate in gates)
            elif not given.time:
                heard.advice.append(f"The review by {given.login} does not count: GitHub gives no time for it.")
            else:
                self._approval(given, rewrites, heard)
        return heard

    def _latest(self) -> list[_Given]:
        """Each person's last word. A comment is none, and a dismissal does not bring an earlier one back."""
        latest = {}
        with expecting("the reviews"):
            for row in self.client.every(f"pulls/{self.pull.number}/reviews"):
                state, login = row["state"].upper(), (row.get("user") or {}).get("login", "")
                if state in (_APPROVED, _CHANGES, _DISMISSED) and login.lower() not in ("", self.pull.author.lower()):
                    texts = (str(row.get(key) or "") for key in ("commit_id", "body", "node_id"))
                    time = _time(row["submitted_at"]) if row.get("submitted_at") else ""
                    latest[login.lower()] = _Given(login, state, time, *texts)
        return [given for given in latest.values() if given.state != _DISMISSED]

    def _this_push(self) -> list[tuple[str, str]]:
        """The force push that started this run may not be on the timeline yet."""
        event = self.origin.run.event
        if not event.pull or not event.before or self.origin.is_ancestor(event.before, event.head):
            return []
        return [(event.time or record.timestamp(), _REWRITES["head_ref_force_pushed"])]

    def _identify(self, commits: set[str]) -> None:
        own = commits & {commit.oid for commit in self.facts.change.commits}
        for commit in own - set(self._ids):
            scope = self.facts.scope._replace(head=commit)
            self._ids[commit] = self._ids_of(collect.gather(self.origin.repo, self.project, scope))

    def _ids_of(self, facts: Facts) -> dict[str, str]:
        return {subject.gate.name: subject.id for subject in facts.subjects if subject.gate.name in self._gates}

    def _approval(self, given: _Given, rewrites: _Rewrites, heard: Heard) -> None:
        for gate, wanted in self._ids[self.pull.head].items():
            doubts = []
            for doubt in self._doubts(given, gate, wanted, rewrites):
                if not doubt:
                    heard.reviews.append(Review(given.login, gate, wanted, given.time))
                    break
                doubts.append(doubt)
            else:
                heard.reviews.append(Review(given.login, gate, "", given.time, note=next(iter(doubts), "")))
                heard.advice.extend(f"The review by {given.login} does not count for {gate}: {one}" for one in doubts)

    def _doubts(self, given: _Given, gate: str, wanted: str, rewrites: _Rewrites) -> Iterator[str]:
        """For each thing that ties the review to this id, what speaks against it. One that holds is enough."""
        if self._ids.get(given.commit, {}).get(gate) == wanted:
            yield _against(lambda: rewrites.since(given.time), "{} came after it.")
        if wanted in given.body.lower():
            yield _against(lambda: self._other_editor(given), "it quotes the change id, but {} has edited it.")

    def _other_editor(self, given: _Given) -> str:
        """Whoever can push can also edit the text of someone else's review."""
        if not given.node:
            return ""
        try:
            with expecting("who edited the review"):
                editor = self.client.query(_EDITOR, id=given.node)["data"]["node"]["editor"]
                return "" if not editor or editor["login"].lower() == given.login.lower() else str(editor["login"])
        except Failed as failure:
            if failure.status in (404, 405, 501):  # a server without GraphQL keeps no editors
                return ""
            raise


class _Rewrites:
    """Read once, and only if a review depends on them."""

    def __init__(self, client: Client, pull: Pull, known: list[tuple[str, str]]) -> None:
        self.client, self.pull, self.known = client, pull, known
        self.found: list[tuple[str, str]] | Failed | None = None

    def since(self, time: str) -> str:
        """What came after a review of this time."""
        if self.found is None:
            try:
                self.found = self._read()
            except Failed as failure:
                self.found = failure
        if isinstance(self.found, Failed):  # even a 404: that is also how GitHub refuses a token
            raise self.found
        return next((what for when, what in (*self.known, *self.found) if when >= time), "")

    def _read(self) -> list[tuple[str, str]]:
        with expecting("the timeline"):
            try:
                rows = self.client.every(f"issues/{self.pull.number}/timeline")
            except Failed as failure:
                if failure.status != 404:
                    raise
                rows = self.client.every(f"issues/{self.pull.number}/events")
            return [_rewrite(row) for row in rows if row.get("event") in _REWRITES]


def _against(look: Callable[[], str], sentence: str) -> str:
    try:
        return (found := look()) and sentence.format(found)
    except Failed as failure:
        return f"it could not be tied to this change. {failure.headline}"


def _rewrite(row: Mapping[str, Any]) -> tuple[str, str]:
    return _time(row["created_at"]), _REWRITES[row["event"]]


def _time(text: str) -> str:
    moment = datetime.fromisoformat(re.sub(r"\.\d+", "", text).replace("Z", "+00:00"))
    return record.timestamp(moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp())

"""GitHub reviews as answers to gates. A review's `commit_id` alone proves nothing: a force push can move it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime, timezone
from itertools import product
from typing import Any, NamedTuple

from agentgate_hooks import record
from agentgate_hooks.approvals import signers, statement
from agentgate_hooks.ci.github import teams
from agentgate_hooks.ci.github.client import Client, RequestFailed, expecting
from agentgate_hooks.ci.origin import COMMIT_ID, Origin
from agentgate_hooks.ci.pull_request import Reviews
from agentgate_hooks.ci.targets import PullRequest, Target
from agentgate_hooks.gates import answers, approvers, carrying, collect
from agentgate_hooks.gates.approvers import Memberships
from agentgate_hooks.gates.facts import GateTarget
from agentgate_hooks.gates.values import Review
from agentgate_hooks.messages import Problem
from agentgate_hooks.policy.model import CLEAN_REBASE
from agentgate_hooks.state import State

_APPROVED, _CHANGES, _DISMISSED = "APPROVED", "CHANGES_REQUESTED", "DISMISSED"
_FORCE_PUSH = "head_ref_force_pushed"
# After any of these, a commit no longer stands for the difference that the reviewer was shown.
_REWRITES = {
    _FORCE_PUSH: "a force push",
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


class _Rewrite(NamedTuple):
    time: str
    event: str
    commit: str
    """For a force push, the new head, where GitHub names it."""


class ReviewReader:
    """Reads one pull request's reviews. Only the first reading starts git, so later ones can follow the checks."""

    def __init__(self, origin: Origin, client: Client, target: Target, pull: PullRequest, until: str = "") -> None:
        """With `until`, reviews given after that time are left out."""
        self.origin, self.client, self.facts, self.pull, self.until = origin, client, target.facts, pull, until
        # For any other gate a review decides nothing, so none is read.
        self._gate_targets = [
            one for one in self.facts.gate_targets if one.gate.approvals or (one.gate.checks and target.allows_stand_in)
        ]
        self._own_commits = {pull.head, *(commit.oid for commit in self.facts.change.commits)}
        self._exact = {(pull.head, gate_target.gate.name) for gate_target in self._gate_targets}
        """Each reviewed commit and gate for which the change id is the present one."""
        self._carried: set[tuple[str, str]] = set()
        """Those for which only the base's edits or a rebase lie between the two."""
        self._force_push, self._is_first_reading = self._triggering_force_push(), True

    def read(self) -> Reviews:
        is_first, self._is_first_reading = self._is_first_reading, False
        if not any(map(self._takes_reviews, self._gate_targets)):
            return Reviews()
        try:
            latest = self._latest()
            writers = {review.login for review in latest if self._needs_and_has_access(review.login)}
            memberships, advice = self._memberships(latest)
        except RequestFailed as failure:
            if self.client.run.token:
                return Reviews(failure=failure)
            return Reviews(advice=[f"This job has no token, so no review counts, for or against. {failure.headline}"])
        counting = []
        for review in latest:
            if why := self._why_ignored(review, review.login in writers, memberships):
                advice.append(f"The review by {review.login} does not count: {why}.")
            else:
                counting.append(review)
        if is_first:
            for commit in sorted(
                {review.commit for review in counting if review.state == _APPROVED} - {self.pull.head}
            ):
                self._compare_with(commit)
        rewrites, found = _Rewrites(self.client, self.pull, self._force_push), []
        for review, gate_target in product(counting, self._gate_targets):
            answer, doubts = self._answer(review, gate_target, rewrites)
            found.append(answer._replace(can_write=review.login in writers))
            advice += [f"The review by {review.login} does not count for {answer.gate}: {doubt}" for doubt in doubts]
        return Reviews(found, advice, memberships=memberships)

    def _takes_reviews(self, gate_target: GateTarget) -> bool:
        people = self.facts.rules.people.values()
        return not people or any(person.github for person in people) or bool(approvers.on_github(gate_target))

    def _needs_and_has_access(self, login: str) -> bool:
        """Write access matters only for an unlisted reviewer: as a code owner, or while nobody is listed."""
        rules = self.facts.rules
        matters = rules.lists_nobody or any(gate_target.gate.asks_code_owners for gate_target in self._gate_targets)
        return matters and not signers.with_login(rules.people, login) and self.client.can_write(login)

    def _memberships(self, reviews: Sequence[_Submitted]) -> tuple[Memberships, list[str]]:
        """Look up everyone who has answered, by a review or by a signed file."""
        people, signed_files = self.facts.rules.people, self.facts.evidence.signed_files
        signing = (signers.owner(people, one.signed.signature.key) for one in signed_files if one.error == "")
        logins = [*(review.login for review in reviews), *(one.github for one in signing if one and one.github)]
        named = dict.fromkeys(team for gate_target in self._gate_targets for team in approvers.teams(gate_target))
        return teams.memberships(self.client, named, logins)

    def _why_ignored(self, review: _Submitted, can_write: bool, memberships: Memberships) -> str:
        rules = self.facts.rules
        if any(
            answers.reviewer(review.login, can_write, gate_target, rules, memberships)
            for gate_target in self._gate_targets
        ):
            return "" if review.time or review.state == _CHANGES else "GitHub gives no time for it"
        if any(map(approvers.on_github, self._gate_targets)):
            return "they are not listed, a confirmed member of a named team, or a code owner with write access"
        return "the policy lists no such login" if rules.people else "they have no write access"

    def _latest(self) -> list[_Submitted]:
        """Return each person's latest review other than a comment. A dismissal brings no earlier one back."""
        latest = {}
        with expecting("the reviews"):
            for row in self.client.get_all(f"pulls/{self.pull.number}/reviews"):
                state, login = row["state"].upper(), (row.get("user") or {}).get("login", "")
                if state in (_APPROVED, _CHANGES, _DISMISSED) and login.lower() not in ("", self.pull.author.lower()):
                    texts = (str(row.get(key) or "") for key in ("commit_id", "body", "node_id"))
                    time = _time(row["submitted_at"]) if row.get("submitted_at") else ""
                    if not self.until or time <= self.until:
                        latest[login.lower()] = _Submitted(login, state, time, *texts)
        return [review for review in latest.values() if review.state != _DISMISSED]

    def _triggering_force_push(self) -> _Rewrite | None:
        """Return the force push that started this run, if one did. It may not be on the timeline yet."""
        event = self.client.run.event
        if not event.pull or not event.before or self.origin.is_ancestor(event.before, event.head):
            return None
        return _Rewrite(event.time or record.timestamp(), _FORCE_PUSH, event.head)

    def _compare_with(self, commit: str) -> None:
        """Note the gates for which a reviewed commit shows the present change, exactly or but for the base's edits."""
        change, project, is_own = self.facts.change, State(self.origin.repo), commit in self._own_commits
        carrying_gates = [
            gate_target.gate.name for gate_target in self._gate_targets if gate_target.gate.survives == CLEAN_REBASE
        ]
        if not is_own and not (carrying_gates and COMMIT_ID.fullmatch(commit)):
            return
        try:
            if carrying_gates and change.base:
                self.origin.fetch_between(change.base.commit, commit)
            reviewed = collect.gather(self.origin.repo, project, self.facts.scope._replace(head=commit))
        except Problem:
            if is_own:
                raise
            return  # GitHub no longer has the commit, so the review is stale
        for gate_target in self._gate_targets:
            name = gate_target.gate.name
            if not (earlier := reviewed.target(name)):
                continue
            if is_own and earlier.id == gate_target.id:
                self._exact.add((commit, name))
            elif name in carrying_gates and carrying.is_rebased(
                project, change.repo, change.start, earlier.files, gate_target.files
            ):
                self._carried.add((commit, name))

    def _answer(self, review: _Submitted, gate_target: GateTarget, rewrites: _Rewrites) -> tuple[Review, list[str]]:
        """Return a review as an answer to one gate, and the reasons if it approves another change id."""
        answer = Review(review.login, gate_target.gate.name, gate_target.id, review.time)
        if review.state == _CHANGES:
            note = review.body.strip().partition("\n")[0].strip()[:200]
            return answer._replace(answer=statement.CHANGES, note=note), []
        doubts = []
        for doubt in self._doubts(review, gate_target, rewrites):
            if not doubt:
                return answer._replace(carried=(review.commit, answer.gate) in self._carried), []
            doubts.append(doubt)
        return answer._replace(id="", note=doubts[0] if doubts else ""), doubts

    def _doubts(self, review: _Submitted, gate_target: GateTarget, rewrites: _Rewrites) -> Iterator[str]:
        """For each thing that ties the review to this change id, yield what speaks against it, or an empty string."""
        if (review.commit, gate_target.gate.name) in self._exact | self._carried:
            replaced = "" if review.commit in self._own_commits else review.commit
            yield _doubt(lambda: rewrites.since(review.time, replaced), "{} came after it.")
        if gate_target.id in review.body.lower():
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

    def __init__(self, client: Client, pull: PullRequest, trigger: _Rewrite | None) -> None:
        self.client, self.pull, self.trigger = client, pull, trigger
        self.found: list[_Rewrite] | RequestFailed | None = None

    def since(self, time: str, replaced: str = "") -> str:
        """Describe a rewrite that casts doubt on a review given at this time, or return an empty string.

        `replaced` is the review's commit, if the pull request no longer holds it. A force push can move a review only
        to the head that it pushes, so one that pushed another commit casts no doubt. The latest is sure to have.
        """
        if self.found is None:
            try:
                self.found = self._read()
            except RequestFailed as failure:
                self.found = failure
        if isinstance(self.found, RequestFailed):  # even a 404: that is also how GitHub refuses a token
            raise self.found
        later = [rewrite for rewrite in self.found if rewrite.time >= time]
        for rewrite in later:
            pushed_another = rewrite.commit not in ("", replaced) or rewrite is later[-1]
            if not (replaced and rewrite.event == _FORCE_PUSH and pushed_another):
                return _REWRITES[rewrite.event]
        return ""

    def _read(self) -> list[_Rewrite]:
        with expecting("the timeline"):
            try:
                rows = self.client.get_all(f"issues/{self.pull.number}/timeline")
            except RequestFailed as failure:
                if failure.status != 404:
                    raise
                rows = self.client.get_all(f"issues/{self.pull.number}/events")
            found = [_rewrite(row) for row in rows if row.get("event") in _REWRITES]
        trigger = self.trigger
        if trigger and not any(one.event == _FORCE_PUSH and one.time >= trigger.time for one in found):
            found.append(trigger)
        return found


def _doubt(find: Callable[[], str], sentence: str) -> str:
    """Return the sentence with what `find` returns, if anything. A failed request is a doubt too."""
    try:
        return (found := find()) and sentence.format(found)
    except RequestFailed as failure:
        return f"it could not be tied to this change. {failure.headline}"


def _rewrite(row: Mapping[str, Any]) -> _Rewrite:
    return _Rewrite(_time(row["created_at"]), row["event"], str(row.get("commit_id") or ""))


def _time(text: str) -> str:
    moment = datetime.fromisoformat(re.sub(r"\.\d+", "", text).replace("Z", "+00:00"))
    return record.timestamp(moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp())

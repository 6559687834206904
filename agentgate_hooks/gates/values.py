"""What goes into a gate evaluation, and what comes out."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from agentgate_hooks.approvals.statement import APPROVE
from agentgate_hooks.checks.results import Result
from agentgate_hooks.git.index import of_next_commit
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Entry
from agentgate_hooks.messages import Problem
from agentgate_hooks.policy import Gate

OPEN, MISSING, STALE, EXPIRED = "open", "missing", "stale", "expired"
INVALID, REJECTED, FAILED, DENIED = "invalid", "rejected", "failed", "denied"
WEAKENED = "weakened"
STAGES = COMMIT, PUSH, MERGE = "commit", "push", "merge"
POLICY_GATE, TESTS_GATE = "policy", "test-changes"
SELF_APPROVED, AUTOMATIC, WAIVED, STOOD_IN, EXCEPTED = "self-approved", "automatic", "waived", "stood-in", "excepted"
UNSIGNED, FLAKY, TESTS_CHANGED = "unsigned", "flaky", "tests-changed"
OVERRULED = "overruled"
CARRIED = "carried"
"""The flags that qualify how a gate was opened."""
SIGNED, REVIEW, RECORDED, SUPPLIED = "signed", "review", "recorded", "supplied"
"""How an answer or a verdict arrived, with AUTOMATIC, WAIVED and STOOD_IN."""
NOTHING = ":empty"
"""The base of a first push, before which there is nothing. No ref can have this name."""


class Scope(NamedTuple):
    """What to judge. The default is every gate, on the working tree against the base."""

    head: str | None = None
    index_file: str | None = None
    """Judge what committing this index would give."""
    base: str | None = None
    stage: str | None = None
    """Gates whose `at` is later than this only advise. With None, all are enforced."""
    only: Sequence[str] = ()
    """Judge these gates, whether or not the change touches them."""
    merging: Sequence[str] = ()
    """More parents for the coming commit, where git has not yet written MERGE_HEAD."""
    message: str = ""
    """The coming commit's message, whose trailers may waive a check."""
    replaces: bool = False
    """The head will become the base, not be merged into it."""
    ci: bool = False
    """Nothing of this machine counts: no record, no consent, no file outside the commit."""
    criteria: Mapping[str, Sequence[str]] = {}
    """Criteria by check name, used in place of those in the base."""
    commands: bool = False
    """Also report the gates of costly commands. Unless `only` names them, they do not hold."""
    previous: str | None = None
    """The commit that this commit or push follows. If it adds only evidence files to that, gates only advise."""
    rules: str | None = None
    """The branch whose policy judges, where that is not the base."""
    answers_on_disk: bool = False
    """Take the evidence files from the working tree too, where `approve` writes them, with `head` or `index_file`."""
    maybe_rebased: bool = False
    """Merging may have squashed or rebased the head after it was judged, so answers carry over for every gate."""
    protected: Mapping[str, Entry | None] | None = None
    """For an agent's turn: the person's own versions of files. Their tests count like the base's."""

    @staticmethod
    def of(repo: Repo, staged: bool, head: str | None, base: str | None) -> Scope:
        """Return the scope that a caller's options name, on the command line or in the API."""
        if staged and head is not None:
            raise Problem("`staged` and `head` name different work.", (), "Give one of them.")
        if "" in (head, base):  # an unset shell variable must not fall back to something that passes
            raise Problem("`head` or `base` is empty.", (), "Give a revision, or leave the option out.")
        return Scope(head, of_next_commit(repo) if staged else None, base)

    @property
    def is_working_tree(self) -> bool:
        return not (self.head or self.index_file)

    def arguments(self) -> list[str]:
        """Return the options that make `verify`, `approve` or `request` look at the same work."""
        work = ["--head", self.head] if self.head else ["--staged"] if self.index_file else []
        return [*work, *(["--base", self.base] if self.base else [])]


class Review(NamedTuple):
    """An answer given elsewhere, by a GitHub login. Give each person's latest one for a gate."""

    login: str
    gate: str
    id: str
    time: str
    """As 2030-01-31T12:00:00Z."""
    answer: str = APPROVE
    """Or CHANGES, which shuts the gate whatever the id."""
    note: str = ""
    """The reviewer's words; for a yes that is not of the gate's id, why it is not taken to be."""
    can_write: bool = False
    """The reviewer has write access. That is enough while the base lists nobody, and a code owner needs it."""
    carried: bool = False
    """It was given before the base's own edits changed the id."""


class ExternalInputs(NamedTuple):
    """What the caller knows and the repository does not."""

    reviews: Sequence[Review] = ()
    results: Sequence[Result] = ()
    """Checks that the caller ran itself. One for the right tree outranks any other verdict."""
    cannot_run: Collection[str] = ()
    """Checks for which a person's approval of the gate may stand in."""
    author: str | None = None
    """The login that made every commit, as verified, for `except_authors`."""
    author_can_write: bool = False
    """In CI: whoever brought the change has write access, so an unsigned answer may count."""
    memberships: Mapping[str, Collection[str]] = {}
    """The teams that GitHub has confirmed, by login. All in lower case."""


class Answer(NamedTuple):
    """One person's yes or no."""

    by: str
    answer: str
    time: str
    how: str
    expires: str | None = None
    note: str = ""
    path: str = ""
    flags: tuple[str, ...] = ()


class Finding(NamedTuple):
    """The status of one of a gate's requirements, and the reason for it."""

    status: str
    reason: str
    files: Sequence[str] = ()
    """The files at fault, such as those that differ from what was approved."""
    next_step: str = ""


class CheckResult(NamedTuple):
    name: str
    finding: Finding
    how: str = ""
    by: str = ""
    verdict: Result | None = None
    """The verdict for this tree, with its criteria and the files that the checker changed or made."""
    waiver: str = ""
    """The reason that a waiver gave."""
    flags: tuple[str, ...] = ()
    reached: bool = True
    """False after an earlier check of the gate that does not pass."""
    needs_run: bool = False
    """Running the check, or its earlier tests, may open it: nothing has failed on this content."""
    fail_stands: bool = False
    """Its reviewer has failed this content, which no other run undoes."""


class GateResult(NamedTuple):
    name: str
    id: str
    status: str
    reason: str
    rule: Gate
    enforced: bool = True
    """False where the gate only advises, as it does before its `at`."""
    files: Sequence[str] = ()
    """The files that the id covers."""
    at_fault: Sequence[str] = ()
    next_step: str = ""
    checks: Sequence[CheckResult] = ()
    approval: Finding = Finding(OPEN, "")
    """How the approvals stand, whatever the checks say."""
    approvals: Sequence[Answer] = ()
    """The approvals that count."""
    rejections: Sequence[Answer] = ()
    """The stops, requests for changes and revocations that stand."""
    flags: tuple[str, ...] = ()

    @property
    def blocks(self) -> bool:
        return self.enforced and self.status != OPEN

    def to_json(self) -> dict[str, Any]:
        plain = ("name", "id", "status", "reason", "flags", "files", "at_fault", "next_step")
        return {
            **{field: getattr(self, field) for field in plain},
            "holds": self.enforced,
            "checks": [_check_json(check) for check in self.checks],
            "approvals": [answer._asdict() for answer in self.approvals],
            "noes": [answer._asdict() for answer in self.rejections],
        }


def _check_json(check: CheckResult) -> dict[str, Any]:
    values = {**check._asdict(), "verdict": check.verdict and check.verdict.to_json()}
    del values["finding"], values["needs_run"], values["fail_stands"]
    return {"name": check.name, "status": check.finding.status, "reason": check.finding.reason, **values}


class Report(NamedTuple):
    gates: Sequence[GateResult]
    """The gates that apply to the change."""
    advice: Sequence[str]
    base: str | None
    tree_id: str
    verified: bool
    """False where the base has no policy, so that the change was judged by its own, or by none."""
    has_policy: bool

    @property
    def ok(self) -> bool:
        return not any(gate.blocks for gate in self.gates)

    def gate(self, name: str) -> GateResult | None:
        return next((gate for gate in self.gates if gate.name.lower() == name.lower()), None)

    def to_json(self) -> dict[str, Any]:
        return {"ok": self.ok, **self._asdict(), "gates": [gate.to_json() for gate in self.gates]}

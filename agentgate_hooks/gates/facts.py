"""The facts that gates are judged on. All are read before anything is decided."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from agentgate_hooks.approvals import ids
from agentgate_hooks.checks.results import Result
from agentgate_hooks.gates.change import Change
from agentgate_hooks.gates.evidence_files import EvidenceFiles
from agentgate_hooks.gates.values import Answer, Finding, Scope
from agentgate_hooks.git.trees import Changed
from agentgate_hooks.policy import Check, Gate, Policy


class GateTarget(NamedTuple):
    """A gate that applies, and the exact thing that it asks about."""

    gate: Gate
    kind: str
    id: str
    files: Mapping[str, str]
    """What the id is the hash of."""
    enforced: bool = True
    authors: Sequence[str] = ()
    blocker: Finding | None = None
    """A fault that keeps the gate shut whatever verdicts and approvals it has."""
    recorded: Mapping[str, Answer] = {}
    """The rejections in this machine's record, by digest."""
    timed_out: bool = False
    left_out: Sequence[str] = ()
    """Approvals of this id that are in the working tree, but not in what is judged."""
    owners: Mapping[str, tuple[str, ...]] = {}
    """Each file's code owners, if the gate asks them."""
    earlier_ids: Sequence[str] = ()
    """Ids that differ from this one only by the base's own edits, where answers carry over from those."""
    carried: Collection[str] = ()
    """The digests of the approvals that carry over."""

    @property
    def ids(self) -> tuple[str, ...]:
        """The ids whose answers count for the gate."""
        return (self.id, *self.earlier_ids)

    overrules: str = ""
    """For a built-in gate whose yes overrules a reviewer's fail, the name of that check."""


class CheckState(NamedTuple):
    """What is known of one check."""

    to_run: Check
    """As the change's policy declares it, if that differs from the base's; otherwise as the base does."""
    criteria: Sequence[str] = ()
    recorded: Result | None = None
    """This machine's latest verdict for the tree, or the reviewer's fail that stands."""
    stale: Sequence[str] | None = None
    """If there is a verdict for another tree, the files that differ from it."""
    waiver: str | None = None
    flaky: bool = False
    """It failed on the same content before it passed."""
    lacking: Sequence[str] = ()
    """Files that the recorded check wrote and rests on, and that the tree does not hold."""
    not_shown: Sequence[str] = ()
    """Changed files that the reviewer's brief left out. Its pass is then not `recorded`."""
    test_files: Sequence[Changed] = ()
    """The changed test files, if the earlier tests have to run too."""
    may_skip: Sequence[str] = ()
    """Those of them that are source, and may make tests skip."""
    edited_criteria: Sequence[str] = ()
    """The criteria as the change has them."""
    dropped: bool = False
    """No gate of the change's policy names it."""

    @property
    def test_files_id(self) -> str:
        return ids.of_changes(self.test_files)


class Facts(NamedTuple):
    scope: Scope
    change: Change
    rules: Policy
    verified: bool
    has_policy: bool
    gate_targets: Sequence[GateTarget]
    checks: Mapping[str, CheckState]
    evidence: EvidenceFiles
    automatic: bool
    """Both consents to an unattended run are given."""
    advice: Sequence[str]

    def target(self, name: str) -> GateTarget | None:
        return next((target for target in self.gate_targets if target.gate.name.lower() == name.lower()), None)

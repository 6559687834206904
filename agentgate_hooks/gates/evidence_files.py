"""Find the signed statements about a change: in its tree, in any of its commits, and in the base."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from agentgate_hooks import policy
from agentgate_hooks.approvals import evidence, signers, statement
from agentgate_hooks.approvals.statement import Signed, Statement
from agentgate_hooks.gates.change import Change
from agentgate_hooks.git import history, trees
from agentgate_hooks.git.trees import Entry
from agentgate_hooks.policy import Policy

TREE, COMMIT, BASE = "tree", "commit", "base"


class EvidenceFile(NamedTuple):
    path: str
    signed: Signed
    place: str
    """A yes counts only in the TREE; a no counts wherever it is."""
    commit: str = ""
    """The commit of the change that added it, if any."""
    error: str | None = None
    """Why its signature does not count. Empty if it does; None if it is for another hash and was not verified."""
    already_used: str = ""
    """Why a change approval cannot be used again."""

    @property
    def statement(self) -> Statement:
        return self.signed.statement


class EvidenceFiles(NamedTuple):
    signed_files: Sequence[EvidenceFile]
    broken: Mapping[str, str]
    """The files of the tree that cannot be read as evidence, with the reason."""
    unexpected_files: Sequence[str]
    """What the change puts in the evidence folder that is no evidence."""


def collect(
    change: Change, rules: Policy, in_base: evidence.Folder, hashes: Collection[str], commands: Collection[str] = ()
) -> EvidenceFiles:
    """Read the evidence that is new, is named after one of the hashes, or belongs to a gate in `commands`.

    Only the signatures of statements about those hashes are verified.
    """
    short_hashes = [statement.short_hash(digest) for digest in hashes]
    own = tuple(f"{policy.EVIDENCE}/{gate}-" for gate in commands)
    old = in_base.entries
    new = {path: entry for path, entry in change.folder.entries.items() if old.get(path) != entry}
    places = [
        *((path, entry, TREE, "") for path, entry in new.items()),
        *((path, entry, COMMIT, commit) for path, entry, commit in _added(change.commits)),
    ]
    for path, entry in old.items():
        if path.startswith(own) or any(mark in path for mark in short_hashes):
            kept = path in change.folder.entries and path not in new
            places += [(path, entry, place, "") for place in ((TREE, BASE) if kept else (BASE,))]
    places = [place for place in places if place[1].mode in evidence.PLAIN]
    parsed = evidence.read(change.repo, (entry.oid for _, entry, _, _ in places), change.folder.contents)
    signed_files = [
        EvidenceFile(path, signed, *where)
        for path, entry, *where in places
        if isinstance(signed := parsed[entry.oid], Signed)
    ]
    broken = {
        path: reason
        for path, entry, place, _ in places
        if place == TREE and isinstance(reason := parsed[entry.oid], str)
    }
    return EvidenceFiles(
        _with_uses(change, _verified(signed_files, rules, hashes), rules, hashes),
        broken,
        _unexpected_files(change, new, broken),
    )


def _added(commits: Sequence[history.Commit]) -> list[tuple[str, Entry, str]]:
    return [
        (path, entry, commit.oid)
        for commit in commits
        for path, entry in commit.touched.items()
        if entry and policy.is_evidence(path)
    ]


def _unexpected_files(change: Change, new: Mapping[str, Entry], broken: Collection[str]) -> list[str]:
    # Some file systems mark every file executable, so that alone does not make sound evidence a program.
    disguised = [
        path
        for path, entry in new.items()
        if entry.mode not in evidence.PLAIN or (entry.mode == trees.EXECUTABLE and path in broken)
    ]
    folders = (policy.EVIDENCE, posixpath.dirname(policy.EVIDENCE))
    others = [
        path for path, _, entry in change.files if entry and (path in folders or path.startswith(f"{policy.EVIDENCE}/"))
    ]
    return sorted([*disguised, *others])


def _with_uses(
    change: Change, signed_files: Sequence[EvidenceFile], rules: Policy, hashes: Collection[str]
) -> list[EvidenceFile]:
    """Mark the approvals that have already been used on the base.

    A revert takes an approval out of the base again, so the base's whole history since the signing is searched.
    """
    if not change.base:
        return list(signed_files)
    tip = change.base.commit
    approvals = [one.statement for one in signed_files if one.error == "" and one.statement.answer == statement.APPROVE]
    signed_at = {yes.base for yes in approvals} - {tip}
    known = {oid for oid in signed_at if oid and change.repo.commit(oid)}
    since = [[oid] for oid in known] if known == signed_at else [[]]
    added = [one for start in since for one in _added(history.commits(change.repo, [tip], start, policy.EVIDENCE))]
    parsed = evidence.read(change.repo, (entry.oid for _, entry, _ in added if entry.mode in evidence.PLAIN))
    once = [
        EvidenceFile(path, signed, BASE)
        for path, entry, _ in added
        if isinstance(signed := parsed.get(entry.oid), Signed) and signed.statement.hash in hashes
    ]
    unseen = {oid for oid in signed_at if history.is_shallow(change.repo) and not _reaches(change, oid in known, oid)}
    signed_files = [*signed_files, *_verified(once, rules, hashes)]
    used = {one.statement.digest for one in signed_files if one.place == BASE}
    return [one._replace(already_used=_why_used(one.statement, used, unseen)) for one in signed_files]


def _reaches(change: Change, known: bool, oid: str) -> bool:
    """Return whether the base's history goes back as far as this commit."""
    return bool(known and change.base and history.merge_bases(change.repo, oid, [change.base.commit]))


def _why_used(yes: Statement, used: Collection[str], unseen: Collection[str]) -> str:
    if yes.kind != statement.CHANGE:
        return ""
    if yes.digest in used:
        return "is spent: the base has already held it"
    return "may be spent: this clone is too shallow to tell (git fetch --unshallow)" if yes.base in unseen else ""


def _verified(signed_files: Sequence[EvidenceFile], rules: Policy, hashes: Collection[str]) -> list[EvidenceFile]:
    keys = [
        (one.statement.digest, one.signed.signature) if one.statement.hash in hashes else None for one in signed_files
    ]
    current = {key: one.signed for key, one in zip(keys, signed_files, strict=True) if key}
    faults = dict(zip(current, signers.faults(rules, list(current.values())), strict=True))
    return [one._replace(error=faults[key]) if key else one for key, one in zip(keys, signed_files, strict=True)]

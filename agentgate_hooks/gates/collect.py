"""Read all that a judgement needs. None of the change's code runs, and nothing is decided."""

from __future__ import annotations

from collections.abc import Sequence

from agentgate_hooks import messages, state
from agentgate_hooks.approvals import consent, evidence, statement
from agentgate_hooks.checks import results
from agentgate_hooks.gates import (
    approvers,
    base_policy,
    carrying,
    check_states,
    evidence_files,
    recorded_answers,
    targets,
    waivers,
)
from agentgate_hooks.gates import change as changes
from agentgate_hooks.gates.base_policy import LoadedPolicy
from agentgate_hooks.gates.change import Change
from agentgate_hooks.gates.facts import Facts, GateTarget
from agentgate_hooks.gates.values import POLICY_GATE, Scope
from agentgate_hooks.git import refs
from agentgate_hooks.git.background import in_background
from agentgate_hooks.git.base import Base, find_base
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.status import StatusScan
from agentgate_hooks.policy.model import CLEAN_REBASE
from agentgate_hooks.worktree import tree


def gather(repo: Repo, project: state.State, scope: Scope, status_scan: StatusScan | None = None) -> Facts:
    """Read the facts about a scope. `status_scan` is a scan of the working tree that is already under way."""
    with tree.private(repo, project).batched() as batched:
        return _gather(batched, project, scope, status_scan)


def _gather(repo: Repo, project: state.State, scope: Scope, scan: StatusScan | None) -> Facts:
    cache = None if scope.ci else project.shared("base-policy.cache")
    base, pending = changes.begin(repo, project, scope, _needs_survey(repo, scope, cache), scan)
    if not base and not scope.base:
        _require_no_base_expected(repo, scope)
    in_base = in_background(repo.remembered, ("evidence", base), lambda: _evidence_of(repo, base))
    ruling = find_base(repo, scope.rules) if scope.rules else base
    of_base = repo.remembered(("policy", ruling), lambda: base_policy.of_base(repo, ruling, cache))
    book = of_base or base_policy.of_change(pending(), cache)
    tests = repo.remembered(
        ("paths", book.source), lambda: targets.coverage(repo if book.verified else pending().repo, book)
    )
    change = pending()
    found = targets.find(book, tests, change, scope)
    advice = _advice(book, change, scope)
    if not book.verified:
        found = [subject for subject in found if subject.gate.name != POLICY_GATE]
    names = list(dict.fromkeys(name for subject in found for name in subject.gate.checks))
    edited = check_states.edited_policy(book, change)
    test_files = check_states.changed_test_files(project, book, edited, change, scope) if names else {}
    if test_files:
        found += targets.of_test_files(book.policy, test_files, found, change, scope)
    found += targets.of_reviewers(book.policy, names, change, scope)
    found, about_owners = approvers.with_code_owners(change.repo, book, found)
    advice += about_owners
    held = _evidence(found, book, change, in_base())
    found = [_with_carried(project, subject, change, held, scope) for subject in found]
    if any(subject.earlier_ids for subject in found):
        held = _evidence(found, book, change, in_base())
    known = {}
    for name in names:
        one = check_states.of_check(project, name, book, edited, change, scope)
        stale = None if one.recorded else check_states.stale_files(project, name, change, held, scope)
        known[name] = check_states.with_test_files(project, one._replace(stale=stale), test_files.get(name, ()))
    if any(book.policy.checks[name].waivable for name in names):
        waived = waivers.find(change, scope.message)
        known = {name: one._replace(waiver=waived.get(name.lower())) for name, one in known.items()}
    automatic = book.policy.mode == "unattended" and not scope.ci and consent.given(project)
    if not scope.ci:
        found = [_with_memory(subject, project, change, scope) for subject in found]
        advice += _other_checks(project, book, change, names) if found else []
    if book.policy.mode == "unattended" and not (automatic or scope.ci) and any(map(_needs_a_person, found)):
        step = f"a person can give it with: {messages.command('consent')}"
        advice.append(f"The policy says `mode: unattended`, but this machine has not consented; {step}")
    return Facts(scope, change, book.policy, book.verified, bool(book.source), found, known, held, automatic, advice)


def _needs_a_person(target: GateTarget) -> bool:
    return bool(target.gate.approvals) and not target.overrules


def _evidence_of(repo: Repo, base: Base | None) -> evidence.Folder:
    return evidence.in_tree(repo, base.commit) if base else evidence.Folder({})


def _evidence(
    subjects: Sequence[GateTarget], book: LoadedPolicy, change: Change, in_base: evidence.Folder
) -> evidence_files.EvidenceFiles:
    hashes = {digest for subject in subjects for digest in subject.ids}
    if any(subject.gate.checks for subject in subjects):
        hashes.add(change.tree_id)
    commands = [subject.gate.name for subject in subjects if subject.gate.inputs]
    return evidence_files.collect(change, book.policy, in_base, hashes, commands)


def _with_carried(
    project: state.State, subject: GateTarget, change: Change, held: evidence_files.EvidenceFiles, scope: Scope
) -> GateTarget:
    if subject.gate.survives == CLEAN_REBASE or scope.maybe_rebased:
        return carrying.with_earlier_versions(project, subject, change, held.held)
    return subject


def _require_no_base_expected(repo: Repo, scope: Scope) -> None:
    """Raise in a checkout that lacks its base, as in CI. Judged by its own policy, any change could pass."""
    is_bare_checkout = scope.stage is None and not scope.only and not refs.current_branch(repo)
    if repo.commit("HEAD") and (consent.is_ci() or is_bare_checkout):
        raise messages.Problem(
            "There is no base branch here, so the gates cannot be read.",
            ["this checkout has none of origin/HEAD, origin/main, origin/master, main and master"],
            "Fetch it (git fetch origin main:refs/remotes/origin/main), or name it with --base.",
            messages.UNCHECKED,
        )


def _needs_survey(repo: Repo, scope: Scope, cache: str | None) -> bool:
    """A costly command's inputs are read from disk. What else lies around must neither slow it down nor stop it."""
    if not scope.only or scope.head or scope.index_file or not repo.commit("HEAD"):
        return True
    book = base_policy.of_base(repo, changes.base_of(repo, scope), cache)
    return not book or not all(gate.inputs and not gate.checks for gate in targets.chosen(book, scope.only))


def _advice(book: LoadedPolicy, change: Change, scope: Scope) -> list[str]:
    if not book.source:
        return []
    base = change.base.ref if change.base else "The base"
    if not change.base and change.parents and not scope.base:
        return [
            "There is no base branch, so all of this was judged by its own policy: this result is unverified. "
            "To name one: git config agentgate.base BRANCH"
        ]
    if not book.verified:
        return [f"{base} has no policy yet, so the change was judged by its own: this result is unverified."]
    return []


def _other_checks(project: state.State, book: LoadedPolicy, change: Change, named: Sequence[str]) -> list[str]:
    return [
        f"The check {name}, which no gate needs here, gave `{result.outcome}` for this tree."
        for name in book.policy.checks
        if name not in named and (result := results.latest(project, name, change.tree_id)) and result.outcome != "pass"
    ]


def _with_memory(subject: GateTarget, project: state.State, change: Change, scope: Scope) -> GateTarget:
    recorded, timed_out = recorded_answers.recall(project, subject.kind, subject.gate.name, subject.id)
    for earlier in subject.earlier_ids:
        recorded.update(recorded_answers.recall(project, subject.kind, subject.gate.name, earlier)[0])
    left_out = _left_out(subject, change) if scope.head or scope.index_file else []
    return subject._replace(recorded=recorded, timed_out=timed_out, left_out=left_out)


def _left_out(subject: GateTarget, change: Change) -> list[str]:
    folder = evidence.on_disk(change.repo, f"{subject.gate.name}-{statement.short_hash(subject.id)}-")
    return [path for path, entry in folder.entries.items() if change.folder.entries.get(path) != entry]

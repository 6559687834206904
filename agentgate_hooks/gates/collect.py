"""Read the facts that gates are judged on. No code of the change runs here, and nothing is decided."""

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
from agentgate_hooks.gates.values import COMMIT, POLICY_GATE, Scope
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
    base, pending = changes.begin(repo, project, scope, _needs_scan(repo, scope, cache), scan)
    if not base and not scope.base:
        _require_no_base_expected(repo, scope)
    in_base = in_background(repo.remembered, ("evidence", base), lambda: _evidence_of(repo, base))
    policy_base = find_base(repo, scope.rules) if scope.rules else base
    of_base = repo.remembered(("policy", policy_base), lambda: base_policy.of_base(repo, policy_base, cache))
    loaded = of_base or base_policy.of_change(pending(), cache)
    tests = repo.remembered(
        ("paths", loaded.source), lambda: targets.coverage(repo if loaded.verified else pending().repo, loaded)
    )
    change = pending()
    found = targets.find(loaded, tests, change, scope)
    advice = _advice(loaded, change, scope)
    if not loaded.verified:
        found = [target for target in found if target.gate.name != POLICY_GATE]
    names = list(dict.fromkeys(name for target in found for name in target.gate.checks))
    edited = check_states.edited_policy(loaded, change)
    suites = check_states.changed_test_files(project, loaded, edited, change, scope) if names else {}
    if test_files := {name: suite.files for name, suite in suites.items()}:
        found += targets.of_test_files(loaded.policy, test_files, found, change, scope)
    found += targets.of_reviewers(loaded.policy, names, change, scope)
    found, about_owners = approvers.with_code_owners(change.repo, loaded, found)
    advice += about_owners
    signed_files = _evidence(found, loaded, change, in_base())
    found = [_with_carried(project, target, change, signed_files, scope) for target in found]
    if any(target.earlier_ids for target in found):
        signed_files = _evidence(found, loaded, change, in_base())
    check_state = {}
    for name in names:
        one = check_states.of_check(project, name, loaded, edited, change, scope)
        stale = None if one.recorded else check_states.stale_files(project, name, change, signed_files, scope)
        check_state[name] = check_states.with_test_files(project, one._replace(stale=stale), suites.get(name))
    if any(loaded.policy.checks[name].waivable for name in names):
        waived = waivers.find(change, scope.message)
        check_state = {name: one._replace(waiver=waived.get(name.lower())) for name, one in check_state.items()}
    automatic = loaded.policy.mode == "unattended" and not scope.ci and consent.given(project)
    if not scope.ci:
        found = [_with_recorded_answers(target, project, change, scope) for target in found]
        advice += _other_checks(project, loaded, change, names) if found else []
    if loaded.policy.mode == "unattended" and not (automatic or scope.ci) and any(map(_needs_a_person, found)):
        step = f"a person can give it with: {messages.command('consent')}"
        advice.append(f"The policy says `mode: unattended`, but this machine has not consented; {step}")
    return Facts(
        scope,
        change,
        loaded.policy,
        loaded.verified,
        bool(loaded.source),
        found,
        check_state,
        signed_files,
        automatic,
        advice,
    )


def _needs_a_person(target: GateTarget) -> bool:
    return bool(target.gate.approvals) and not target.overrules


def _evidence_of(repo: Repo, base: Base | None) -> evidence.Folder:
    return evidence.in_tree(repo, base.commit) if base else evidence.Folder({})


def _evidence(
    gate_targets: Sequence[GateTarget], loaded: LoadedPolicy, change: Change, in_base: evidence.Folder
) -> evidence_files.EvidenceFiles:
    hashes = {digest for target in gate_targets for digest in target.ids}
    if any(target.gate.checks for target in gate_targets):
        hashes.add(change.tree_id)
    commands = [target.gate.name for target in gate_targets if target.gate.inputs]
    return evidence_files.collect(change, loaded.policy, in_base, hashes, commands)


def _with_carried(
    project: state.State, target: GateTarget, change: Change, signed_files: evidence_files.EvidenceFiles, scope: Scope
) -> GateTarget:
    if target.gate.survives == CLEAN_REBASE or scope.maybe_rebased:
        return carrying.with_earlier_versions(project, target, change, signed_files.signed_files)
    return target


def _require_no_base_expected(repo: Repo, scope: Scope) -> None:
    """Raise in a checkout that lacks its base, as in CI. Judged by its own policy, any change could pass."""
    is_bare_checkout = scope.stage is None and not scope.only and not refs.current_branch(repo)
    if repo.commit("HEAD") and (consent.is_ci() or is_bare_checkout):
        raise messages.Problem(
            "There is no base branch here, so the gates cannot be read.",
            ["this checkout has no origin/HEAD, and no branch with a usual name such as main"],
            "Fetch it (git fetch origin main:refs/remotes/origin/main), or name it with --base.",
            messages.UNCHECKED,
        )


def _needs_scan(repo: Repo, scope: Scope, cache: str | None) -> bool:
    """Return whether the working tree must be scanned.

    A gate for `exec` reads only its inputs, so other files should neither slow it down nor stop it.
    """
    if not (scope.only and scope.is_working_tree and repo.commit("HEAD")):
        return True
    loaded = base_policy.of_base(repo, changes.base_of(repo, scope), cache)
    return not loaded or not all(gate.inputs and not gate.checks for gate in targets.chosen(loaded, scope.only))


def _advice(loaded: LoadedPolicy, change: Change, scope: Scope) -> list[str]:
    if not loaded.source:
        return []
    base = change.base.ref if change.base else "The base"
    if not change.base and change.parents and not scope.base:
        return [
            "There is no base branch, so all of this was judged by its own policy: this result is unverified. "
            "To name one: git config agentgate.base BRANCH"
        ]
    if not (loaded.verified or _sets_up_base(change, scope)):
        return [f"{base} has no policy yet, so the change was judged by its own: this result is unverified."]
    return []


def _sets_up_base(change: Change, scope: Scope) -> bool:
    """Return whether this is a commit on the base branch or a push to it, which is how a first policy gets there."""
    if scope.ci or not change.base:
        return False
    if scope.stage == COMMIT:
        return refs.current_branch(change.repo) == f"refs/heads/{change.base.branch}"
    return scope.replaces


def _other_checks(project: state.State, loaded: LoadedPolicy, change: Change, named: Sequence[str]) -> list[str]:
    return [
        f"The check {name}, which no gate needs here, gave `{result.outcome}` for this tree."
        for name in loaded.policy.checks
        if name not in named and (result := results.latest(project, name, change.tree_id)) and result.outcome != "pass"
    ]


def _with_recorded_answers(target: GateTarget, project: state.State, change: Change, scope: Scope) -> GateTarget:
    recorded, timed_out = recorded_answers.recall(project, target.kind, target.gate.name, target.id)
    for earlier in target.earlier_ids:
        recorded.update(recorded_answers.recall(project, target.kind, target.gate.name, earlier)[0])
    left_out = [] if scope.is_working_tree else _left_out(target, change)
    return target._replace(recorded=recorded, timed_out=timed_out, left_out=left_out)


def _left_out(target: GateTarget, change: Change) -> list[str]:
    folder = evidence.on_disk(change.repo, f"{target.gate.name}-{statement.short_hash(target.id)}-")
    return [path for path, entry in folder.entries.items() if change.folder.entries.get(path) != entry]

"""Collect what is known of each check that a gate needs: its verdicts, its criteria and its changed test files."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from agentgate_hooks import messages, policy, state
from agentgate_hooks.approvals import statement
from agentgate_hooks.checks import criteria, results
from agentgate_hooks.checks.verdict import PASS
from agentgate_hooks.gates import base_policy, recorded_verdicts
from agentgate_hooks.gates.base_policy import LoadedPolicy
from agentgate_hooks.gates.change import Change
from agentgate_hooks.gates.evidence_files import EvidenceFiles
from agentgate_hooks.gates.facts import CheckState
from agentgate_hooks.gates.values import Scope
from agentgate_hooks.git import trees
from agentgate_hooks.git.process import GitError
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Changed
from agentgate_hooks.policy import Check, Policy
from agentgate_hooks.worktree import tree

if TYPE_CHECKING:
    from agentgate_hooks.suites.changes import SuiteChange


def edited_policy(loaded: LoadedPolicy, change: Change) -> Policy:
    """Return the change's own policy, or the base's if the change leaves it alone or breaks it."""
    if not (loaded.verified and any(file.path == policy.PATH for file in change.files)):
        return loaded.policy
    try:
        return base_policy.of_change(change).policy
    except messages.Problem:  # the built-in gate reports it
        return loaded.policy


def earlier_side(repo: Repo, project: state.State, start: str, tree_id: str, scope: Scope) -> tuple[str, list[Changed]]:
    """Return the tree that holds the earlier tests, and how the work differs from it."""
    earlier = tree.with_entries(repo, project, start, scope.protected) if scope.protected else start
    return earlier, [file for file in trees.differences(repo, earlier, tree_id) if not policy.is_evidence(file.path)]


def tests_cache(project: state.State, scope: Scope) -> str | None:
    """Return where to keep what is learnt about the base's tests. CI trusts no file that a check could have written."""
    return None if scope.ci else project.writable().shared("tests.cache")


def changed_test_files(
    project: state.State, loaded: LoadedPolicy, edited: Policy, change: Change, scope: Scope
) -> dict[str, SuiteChange]:
    """Return, for each check that a gate names and whose earlier tests have to run, the changed test files."""
    named = {name for gate in loaded.policy.gates.values() for name in gate.checks}
    checks = [check for check in loaded.policy.checks.values() if check.name in named and check.by_exit_code]
    start, files = change.start, change.files
    if checks and scope.protected:
        start, files = earlier_side(change.repo, project, start, change.tree_id, scope)
    # With no policy on the base there are no earlier tests, except in a turn: the policy was there before it.
    if not (checks and files and (loaded.verified or scope.protected is not None)):
        return {}
    from agentgate_hooks.suites import changes

    found, cache = {}, tests_cache(project, scope)
    for check in checks:
        own = edited.checks.get(check.name, check)
        found[check.name] = changes.find(change.repo, start, change.tree_id, files, check, own, cache)
    return {name: suite for name, suite in found.items() if suite.files}


def of_check(
    project: state.State, name: str, loaded: LoadedPolicy, edited: Policy, change: Change, scope: Scope
) -> CheckState:
    check = loaded.policy.checks[name]
    own = edited.checks.get(name, check)
    wanted = (
        scope.criteria[name] if name in scope.criteria else _criteria(check, [loaded.source, change.tree_id], change)
    )
    is_edited = own is not check or any(file.path == check.criteria for file in change.files)
    known = CheckState(
        to_run=own,
        criteria=wanted,
        edited_criteria=_criteria(own, [change.tree_id, loaded.source], change) if is_edited else wanted,
        dropped=not any(name in gate.checks for gate in edited.gates.values()),
    )
    if scope.ci:
        return known
    recorded = recorded_verdicts.find(
        change.repo, project, check, loaded.policy, change.tree_id, on_disk=scope.is_working_tree
    )
    if not recorded:
        return known
    if recorded.result.outcome == PASS and (
        files := recorded_verdicts.not_shown(change, check, loaded.policy, recorded.result)
    ):
        return known._replace(not_shown=files)
    return known._replace(recorded=recorded.result, flaky=recorded.flaky, lacking=recorded.lacking)


def with_test_files(project: state.State, known: CheckState, suite: SuiteChange | None) -> CheckState:
    """Add the changed test files, and give the recorded pass its comparison with their earlier versions."""
    if not suite:
        return known
    known = known._replace(test_files=suite.files, may_skip=suite.may_skip)
    if not known.recorded:
        return known
    return known._replace(recorded=recorded_verdicts.compared_with(project, known.recorded, known.test_files_id))


def stale_files(
    project: state.State, name: str, change: Change, signed_files: EvidenceFiles, scope: Scope
) -> list[str] | None:
    """Return the files that differ from the tree of the check's last verdict, or None if it has never given one."""
    last = None if scope.ci else results.latest(project, name)
    # Another machine's tree is not here, but the commit that brought its verdict is.
    signed = [one for one in signed_files.signed_files if one.statement[:2] == (statement.VERDICT, name)]
    earlier = next(filter(None, [last and last.tree_id, *(one.commit for one in signed)]), None)
    if not earlier:
        return [] if signed else None
    try:
        files = trees.differences(change.repo, earlier, change.tree_id)
    except GitError:  # the tree has been cleared away since
        return []
    return [file.path for file in files if not policy.is_evidence(file.path)]


def _criteria(check: Check, sources: Sequence[str | None], change: Change) -> list[str]:
    """Read them from the first of these trees that has them."""
    if not check.criteria:
        return []
    for source in filter(None, sources):
        if (text := base_policy.file_at(change.repo, source, check.criteria)) is not None:
            return criteria.parse(text, check.criteria)
    step = f"Add it, or correct `checks.{check.name}.criteria`."
    raise messages.Problem(f"The criteria of the check {check.name} are missing: {check.criteria}.", (), step)

"""Find the verdict in this machine's record that is about a tree: one on that very tree, or on the same content."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain, islice, takewhile
from typing import NamedTuple

from agentgate_hooks import state
from agentgate_hooks.checks import results
from agentgate_hooks.checks.results import Result
from agentgate_hooks.checks.verdict import FAIL, PASS
from agentgate_hooks.gates.change import Change
from agentgate_hooks.git import history, trees
from agentgate_hooks.git.process import GitError
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.policy import Check, Policy, patterns
from agentgate_hooks.worktree import build_output

MAX_EARLIER = 50
"""How many of a check's latest verdicts are searched for one that also covers another tree."""


class Recorded(NamedTuple):
    result: Result
    flaky: bool
    lacking: list[str]


def find(
    repo: Repo, project: state.State, check: Check, rules: Policy, tree_id: str, *, on_disk: bool
) -> Recorded | None:
    """Return a reviewer's fail, or else the latest one. `repo` must be batched. `on_disk` is for a working tree."""
    is_read = patterns.matcher(check.paths or ["**"], rules.translations)

    def is_about(result: Result) -> bool:
        return _is_about(repo, result, check, tree_id, is_read)

    if fail := next(filter(is_about, _reviewers_fails(project, check, tree_id)), None):
        return Recorded(fail, flaky=False, lacking=[])
    result = next(filter(is_about, _recent(project, check.name)), None) or results.latest(project, check.name, tree_id)
    if not result or not _had_its_fixtures(repo, result, tree_id, on_disk):
        return None
    fails = _earlier_fails(project, check, result) if result.outcome == PASS else ()
    flaky = any(fail.tree_id == result.tree_id or is_about(fail) for fail in fails)
    held = trees.entries(repo, tree_id, result.needed)
    return Recorded(result, flaky, [path for path in result.needed if path not in held])


def _had_its_fixtures(repo: Repo, result: Result, tree_id: str, on_disk: bool) -> bool:
    """Return whether a run had the fixtures that a tree holds, and no more. A working tree has untracked ones too."""
    held = {path: entry.oid for path, entry in trees.entries(repo, tree_id, result.fixtures).items()}
    return all(held.get(path) == oid or (on_disk and oid and path not in held) for path, oid in result.fixtures.items())


def _earlier_fails(project: state.State, check: Check, passed: Result) -> Iterator[Result]:
    """Return the fails of the same command that may have been on the same content as a pass."""
    candidates = results.newest_first(project, check.name, passed.tree_id)
    if check.paths:
        candidates = chain(candidates, islice(results.newest_first(project, check.name), MAX_EARLIER))
    for one in candidates:
        if one.outcome == FAIL and (one.way, one.sandboxed) == (passed.way, passed.sandboxed):
            yield one


def _reviewers_fails(project: state.State, check: Check, tree_id: str) -> Iterator[Result]:
    if not check.by_exit_code:
        recent = islice(results.newest_first(project, check.name), MAX_EARLIER)
        candidates = chain(results.newest_first(project, check.name, tree_id), recent)
        yield from (result for result in candidates if results.is_standing_fail(result, check))


def compared_with(project: state.State, result: Result, tests_id: str) -> Result:
    """Return a verdict with its comparison with these earlier tests. It has an entry for each comparison made."""
    entries = islice(results.newest_first(project, result.name, result.tree_id), MAX_EARLIER)
    same_run = takewhile(lambda entry: entry._replace(earlier=None) == result._replace(earlier=None), entries)
    return next((entry for entry in same_run if entry.earlier and entry.earlier.id == tests_id), result)


def _recent(project: state.State, name: str) -> Iterator[Result]:
    seen = set()
    for result in islice(results.newest_first(project, name), MAX_EARLIER):
        if (result.tree_id, result.tree_after) not in seen:
            seen.add((result.tree_id, result.tree_after))
            yield result


def _is_about(repo: Repo, result: Result, check: Check, tree_id: str, is_read: Callable[[str], bool]) -> bool:
    """Return whether each difference is one that the check does not read, is output, or is the check's own doing."""
    if not result.tree_id:
        return False
    own = {path.rstrip("/") for path in (*result.made, *result.allowed)}
    unread = []
    try:
        for file in trees.each_difference(repo, result.tree_id, tree_id):
            path, old, new = file
            if path in own:
                left = trees.entries(repo, result.tree_after, [path]).get(path) if result.tree_after else None
                is_as_left = new == left or f"{path}/" in result.made
                if is_as_left or (new is None and path in result.made):
                    continue
            if not old and _is_only_output(repo, path):
                continue
            # A submodule or a link may stand where a folder that the check reads would.
            if is_read(path) or any(side and side.mode in (trees.SUBMODULE, trees.LINK) for side in (old, new)):
                return False
            unread.append(file)
        if not (unread and check.by_exit_code):
            return True
        from agentgate_hooks.suites import changes

        # Whatever `paths` says, a test command reads its tests, their settings and the files that define it.
        return not changes.touches_tests(repo, result.tree_id, tree_id, unread, check)
    except GitError:  # its tree has been cleared away since
        return False


def _is_only_output(repo: Repo, path: str) -> bool:
    """Return whether a new file is output that no runner would load, as it would a test in `htmlcov/`."""
    if not build_output.is_output(repo.root, path):
        return False
    from agentgate_hooks.suites import conventions

    return not (conventions.is_test_case(path) or conventions.is_loaded_by_runners(path))


def not_shown(change: Change, check: Check, rules: Policy, result: Result) -> list[str]:
    """Return the files whose change a reviewer's brief left out, wholly or in part, as it named a later base."""
    if not (result.base and change.base) or result.base == change.start:
        return []
    is_read = patterns.matcher(check.paths or ["**"], rules.translations)
    files = [file for file in change.files if is_read(file.path)]
    try:
        shown_from = trees.entries(change.repo, result.base, [file.path for file in files])
        files = [file for file in files if shown_from.get(file.path) != file.old]
        if files and history.is_ancestor(change.repo, result.base, change.start):
            return []
    except GitError:  # that commit has been cleared away since
        pass
    return [file.path for file in files]

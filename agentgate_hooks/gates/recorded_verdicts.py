"""Find the verdict in this machine's record that is about a tree: one on that very tree, or on the same content."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain, islice, takewhile
from typing import NamedTuple

from agentgate_hooks import state
from agentgate_hooks.checks import results
from agentgate_hooks.checks.results import Result
from agentgate_hooks.checks.verdict import FAIL, PASS
from agentgate_hooks.git import trees
from agentgate_hooks.git.process import GitError
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.policy import Check, Policy, patterns
from agentgate_hooks.worktree import build_output

MAX_EARLIER = 50
"""So many of a check's latest verdicts are tried on a tree that is not their own."""


class Recorded(NamedTuple):
    result: Result
    flaky: bool
    lacking: list[str]


def find(repo: Repo, project: state.State, check: Check, rules: Policy, tree_id: str) -> Recorded | None:
    """Return a reviewer's fail, or else the latest one. `repo` must be batched."""
    is_read = patterns.matcher(check.paths or ["**"], rules.translations)
    fails = (one for one in _reviewers_fails(project, check, tree_id) if _is_about(repo, one, tree_id, is_read))
    if fail := next(fails, None):
        return Recorded(fail, flaky=False, lacking=[])
    about = (result for result in _recent(project, check.name) if _is_about(repo, result, tree_id, is_read))
    if not (result := next(about, None) or results.latest(project, check.name, tree_id)):
        return None
    history = results.newest_first(project, check.name, result.tree_id) if result.outcome == PASS else ()
    flaky = any(one.outcome == FAIL and (one.way, one.sandboxed) == (result.way, result.sandboxed) for one in history)
    held = trees.entries(repo, tree_id, result.needed)
    return Recorded(result, flaky, [path for path in result.needed if path not in held])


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


def _is_about(repo: Repo, result: Result, tree_id: str, is_read: Callable[[str], bool]) -> bool:
    """Whether each difference is one that the check does not read, is output, or is the check's own doing."""
    if not result.tree_id:
        return False
    own = {path.rstrip("/") for path in (*result.made, *result.allowed)}
    try:
        for path, old, new in trees.each_difference(repo, result.tree_id, tree_id):
            if path in own:
                left = trees.entries(repo, result.tree_after, [path]).get(path) if result.tree_after else None
                is_as_left = new == left or f"{path}/" in result.made
                if is_as_left or (new is None and path in result.made):
                    continue
            # A submodule or a link may stand where a folder that the check reads would.
            stands_for_folder = any(side and side.mode in (trees.SUBMODULE, trees.LINK) for side in (old, new))
            if (is_read(path) or stands_for_folder) and (old or not build_output.is_output(repo.root, path)):
                return False
    except GitError:  # its tree has been cleared away since
        return False
    return True

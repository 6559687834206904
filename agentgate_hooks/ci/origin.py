"""Fetch what a checkout lacks: the base's tip, the head, and just enough history to find their merge base."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from agentgate_hooks.git import fetch, history
from agentgate_hooks.git.base import Base, find_base
from agentgate_hooks.git.process import GitError
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.messages import FAIL, Problem

COMMIT_ID = re.compile("[0-9a-f]{40}|[0-9a-f]{64}")


def branch_name(ref: str) -> str:
    """Return `main` for `refs/heads/main`, `origin/main` and the like."""
    return re.sub("^(refs/heads/|refs/remotes/origin/|origin/)", "", ref)


class Origin:
    """A checkout and its remote. `repo` carries the job's token, so it must not be used once a check has started."""

    def __init__(self, repo: Repo, is_current: Callable[[Repo, str], bool], fetch_step: str) -> None:
        self.repo, self.is_current, self.fetch_step = repo, is_current, fetch_step
        self.advice: list[str] = []

    def base(self, name: str, head: str, last_seen: str = "") -> Base:
        """Return the base that a branch name or commit id stands for now, fetching the history between it and `head`.

        `last_seen` is where the branch was when the job was created, which for a re-run may be long ago.
        """
        base = Base(name, name) if COMMIT_ID.fullmatch(name) else self._fetch_branch(name, head, last_seen)
        self.fetch_between(base.commit, head)
        return base

    def _fetch_branch(self, branch: str, head: str, last_seen: str) -> Base:
        tracking = f"refs/remotes/origin/{branch}"
        try:
            fetch.fetch(self.repo, [f"+refs/heads/{branch}:{tracking}", head], fetch.SOME_HISTORY)
        except GitError as error:
            if not (base := self._as_checked_out(branch, tracking, last_seen)):
                raise self._failure(f"The base {branch} could not be fetched.", error) from None
            if fetch.has_origin(self.repo):
                self.advice.append(f"{branch} could not be fetched, so it is taken as checked out: {base.commit[:12]}.")
            return base
        if not (commit := self.repo.commit(tracking)):
            raise GitError(f"git fetch did not bring {branch}.")
        return Base(tracking, commit)

    def _as_checked_out(self, branch: str, tracking: str, last_seen: str) -> Base | None:
        """Return the base as the checkout brought it a moment ago, unless that may be out of date."""
        if not self.is_current(self.repo, tracking):
            return None
        tracked = self.repo.commit(tracking)
        if tracked and (not last_seen or self.is_ancestor(last_seen, tracked)):
            return Base(tracking, tracked)
        if last_seen:
            return Base(last_seen, last_seen) if self.repo.commit(last_seen) else None
        try:
            base = find_base(self.repo, branch)
        except Problem:
            return None
        is_tag = base and base.ref == branch and self.repo.resolve(f"refs/tags/{branch}")
        return None if is_tag else base

    def is_ancestor(self, older: str, newer: str) -> bool:
        """Whether `older` is in the checkout and leads to `newer`."""
        return bool(self.repo.commit(older)) and history.is_ancestor(self.repo, older, newer)

    def fetch_between(self, base: str | None, head: str) -> None:
        """Fetch both commits and the history down to their merge base. Without a base, fetch all of the head's."""
        tips = [base, head] if base else [head]
        if len(self.repo.lookup(tips)) < len(set(tips)):
            self._fetch(tips, fetch.SOME_HISTORY)
        for depth in (fetch.MORE_HISTORY, fetch.ALL_HISTORY) if base else (fetch.ALL_HISTORY,):
            if not history.is_shallow(self.repo):
                return
            merge_bases = history.merge_bases(self.repo, base, [head]) if base else []
            if len(merge_bases) < 2 and fetch.has_history(self.repo, tips, merge_bases):
                return
            self._fetch(tips, depth)

    def fetch_back_to(self, tip: str, older: Sequence[str]) -> bool:
        """Fetch the history of `tip` back to each of these commits. Return whether anything had to be fetched."""
        if not history.is_shallow(self.repo):
            return False
        if all(self.repo.commit(commit) and fetch.has_history(self.repo, [tip], [commit]) for commit in older):
            return False
        self._fetch([tip], fetch.ALL_HISTORY)
        return True

    def _fetch(self, commits: Sequence[str], depth: str) -> None:
        try:
            fetch.fetch(self.repo, commits, depth)
        except GitError as error:
            headline = "The checkout lacks history that the gates need, and it could not be fetched."
            raise self._failure(headline, error) from None

    def _failure(self, headline: str, error: GitError) -> Problem:
        return Problem(headline, [error.headline, *error.facts], self.fetch_step, FAIL)

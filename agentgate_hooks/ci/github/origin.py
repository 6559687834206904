"""Fetch what a checkout lacks: the base's tip, the head, and just enough history to tell where they part."""

from __future__ import annotations

import base64
import os
import time
from collections.abc import Sequence
from functools import cached_property

from agentgate_hooks import state
from agentgate_hooks.ci.github.event import Run
from agentgate_hooks.git import history
from agentgate_hooks.git.base import Base, find_base
from agentgate_hooks.git.process import GitError
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.messages import FAIL, Problem

FIRST_DEPTH = "--depth=64"
_DEEPER = ("--deepen=1024", "--unshallow")
_SECONDS = 15 * 60
_STEP = "Give the job a token with `contents: read`, or check out with `fetch-depth: 0`. Then re-run it."


def basic(token: str) -> str:
    """The token as git sends it, and as actions/checkout stores it."""
    return base64.b64encode(os.fsencode(f"x-access-token:{token}")).decode()


class Origin:
    def __init__(self, repo: Repo, run: Run) -> None:
        self.repo, self.run = repo, run
        self.advice: list[str] = []

    @property
    def signed_in(self) -> Repo:
        """The repository with the token for this server alone, in the environment and so never on disk."""
        if not self.run.token:
            return self.repo
        # The empty value drops a header that the checkout stored: the server refuses two.
        values = ("", f"AUTHORIZATION: basic {basic(self.run.token)}")
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        settings = {"GIT_CONFIG_COUNT": str(first + len(values))}
        for number, value in enumerate(values, first):
            settings[f"GIT_CONFIG_KEY_{number}"] = f"http.{self.run.server}/.extraheader"
            settings[f"GIT_CONFIG_VALUE_{number}"] = value
        return self.repo.using(**settings)

    @cached_property
    def _exists(self) -> bool:
        # Otherwise git would take `origin` for a path, which the change could supply.
        return bool(self.repo.config("remote.origin.url"))

    def ask(self, *arguments: str) -> str:
        if not self._exists:
            raise GitError("This checkout has no remote named origin.")
        return self.signed_in._replace(deadline=time.monotonic() + _SECONDS).text(*arguments)

    def _fetch(self, depth: str, *wanted: str) -> None:
        options = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-prune")
        self.ask("fetch", *options, *([depth] if history.is_shallow(self.repo) else []), "origin", *wanted)

    def tip(self, branch: str, seen: str, head: str) -> Base:
        """The base as it is now. `seen` is where the event saw it, which for a re-run may be long ago."""
        tracking = f"refs/remotes/origin/{branch}"
        try:
            self._fetch(FIRST_DEPTH, f"+refs/heads/{branch}:{tracking}", head)
        except GitError as error:
            return self._at_hand(branch, tracking, seen, error)
        commit = self.repo.text("show-ref", "--verify", "--hash", tracking)
        return Base(tracking, commit)

    def _at_hand(self, branch: str, tracking: str, seen: str, error: GitError) -> Base:
        """What the checkout brought a moment ago. A shallow one brings only what the first attempt saw."""
        tracked = self.repo.commit(tracking)
        if tracked and (not seen or self.is_ancestor(seen, tracked)):
            base: Base | None = Base(tracking, tracked)
        else:
            base = Base(seen, seen) if self.has(seen) else None if seen else self._named(branch)
        is_fresh = not self.run.is_rerun or (tracked and not history.is_shallow(self.repo))
        if not base or not is_fresh:
            raise Problem(f"The base {branch} could not be fetched.", [error.headline, *error.facts], _STEP, FAIL)
        if self._exists:
            self.advice.append(f"{branch} could not be fetched, so it is taken as checked out: {base.commit[:12]}.")
        return base

    def _named(self, name: str) -> Base | None:
        try:
            base = find_base(self.repo, name)
        except Problem:
            return None
        return None if base and base.ref == name and self.repo.resolve(f"refs/tags/{name}") else base

    def has(self, commit: str) -> bool:
        return bool(commit and self.repo.commit(commit))

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.repo.start("merge-base", "--is-ancestor", older, newer).finish()[0] == 0

    def connect(self, base: str | None, head: str) -> None:
        """Have both commits, and all the history between them. Without a base, all of the head's."""
        tips = [base, head] if base else [head]
        if len(self.repo.objects(tips)) < len(set(tips)):
            self._need(FIRST_DEPTH, tips)
        for depth in _DEEPER if base else _DEEPER[-1:]:
            if not history.is_shallow(self.repo):
                return
            starts = history.merge_bases(self.repo, base, [head]) if base else []
            if len(starts) < 2 and self._is_whole(tips, starts):
                return
            self._need(depth, tips)

    def reach(self, tip: str, older: Sequence[str]) -> bool:
        """Have the history of `tip` back to each of these commits. Says whether that took a fetch."""
        if not history.is_shallow(self.repo) or all(self.has(one) and self._is_whole([tip], [one]) for one in older):
            return False
        self._need(_DEEPER[-1], [tip])
        return True

    def _is_whole(self, tips: Sequence[str], since: Sequence[str]) -> bool:
        cuts = set(os.fsdecode(state.read(os.path.join(self.repo.common_dir, "shallow")) or b"").split())
        cuts &= set(self.repo.text("rev-list", *tips, "--not", *since, "--").split())
        # git lists a first commit as a cut when the depth ends just there.
        return not any(b"\nparent " in text.partition(b"\n\n")[0] for text in self.repo.objects(cuts).values())

    def _need(self, depth: str, commits: Sequence[str]) -> None:
        try:
            self._fetch(depth, *commits)
        except GitError as error:
            headline = "The checkout lacks history that the gates need, and it could not be fetched."
            raise Problem(headline, [error.headline, *error.facts], _STEP, FAIL) from None

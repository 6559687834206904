"""One git command in one simulated state: what a step needs to read its arguments and change that state."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from agentgate_hooks import spelling
from agentgate_hooks.git import history, refs, revisions
from agentgate_hooks.git.location import Location
from agentgate_hooks.guard.git_args.call import GitCall
from agentgate_hooks.guard.loss.pathspecs import Pathspecs
from agentgate_hooks.guard.loss.repo_cache import RepoCache
from agentgate_hooks.guard.loss.sim_state import CommandFails, Commit, SimCommit, SimState, UnknownCommit, ancestry
from agentgate_hooks.guard.loss.worktree import Tree
from agentgate_hooks.messages import Problem
from agentgate_hooks.shell.commands import UNKNOWN

_REF_FORMS = ("{}", "refs/{}", "refs/tags/{}", "refs/heads/{}", "refs/remotes/{}", "refs/remotes/{}/HEAD")


class StepContext:
    def __init__(self, cache: RepoCache, sim: SimState, call: GitCall, location: Location) -> None:
        self.cache, self.sim, self.call, self.options, self.location = cache, sim, call, call.options, location
        index_file = call.variables.get("GIT_INDEX_FILE", UNKNOWN)
        self.real = cache.worktree(location, None if UNKNOWN in index_file else call.path(index_file))
        self.repo = self.real.repo
        self.checkout, self.refs = sim.checkout(self.real), sim.refs_of(cache.history(self.real))
        self.may_fail = self.options.has_unknown_option
        """The command may well fail."""
        self.stops_halfway = False
        """It fails, but only after changing what the step has changed."""
        self.refusal: Problem | None = None

    def inside(self, location: Location) -> StepContext:
        """Return the context of the same command in a submodule or another worktree."""
        return StepContext(self.cache, self.sim, self.call, location)

    def enabled(self, key: str, default: bool = False) -> bool:
        return self.cache.repositories.enabled(self.call, key, default)

    def setting(self, key: str) -> str | None:
        return self.cache.repositories.setting(self.call, key)

    @property
    def prefix(self) -> str:
        """The command's folder from the root: empty, UNKNOWN, or ending in a slash."""
        if self.call.cwd_unknown:
            return UNKNOWN
        folder = os.path.join(spelling.real(self.call.folder), "")
        return folder[len(self.real.disk.root) :] if folder.startswith(self.real.disk.root) else ""

    def paths(self, words: Sequence[str], widest: bool = True) -> Pathspecs:
        """Return a test for these pathspecs. Pass `widest` in a step that discards, and not in one that saves."""
        key = (self.call, self.real, tuple(words), widest)
        if key not in self.cache.pathspecs:
            self.cache.pathspecs[key] = Pathspecs(words, self.call, self.real, self.prefix, widest)
        return self.cache.pathspecs[key]

    def listed(self, words: Sequence[str]) -> list[str]:
        """Return these pathspecs, and an unknown one if more come from a file."""
        return [*words, UNKNOWN] if self.options.has("pathspec-from-file") else list(words)

    def relative(self, path: str) -> str | None:
        """Load a path and return it from the root, or return None if it is outside the worktree."""
        resolved = spelling.of_entry(path)
        inside = resolved[len(self.real.disk.root) :]
        if not resolved.startswith(self.real.disk.root) or ".git" in inside.split("/"):
            return None
        self.real.load()
        self.real.load_path(inside)
        return inside

    @property
    def head(self) -> Commit | None:
        return self.refs.get(self.checkout.branch) if self.checkout.branch else self.checkout.head

    def move_head(self, commit: Commit | None) -> None:
        if self.checkout.branch:
            self.refs.moved[self.checkout.branch] = commit
        else:
            self.checkout.head = commit

    def tree(self, commit: Commit | None) -> Tree:
        return commit.tree if isinstance(commit, SimCommit) else self.cache.tree(self.real, commit)

    def unknown(self) -> SimCommit:
        """Return a commit that cannot be known beforehand."""
        return UnknownCommit(self.tree(self.head))

    def full_name(self, name: str) -> str | None:
        return next((form.format(name) for form in _REF_FORMS if self.refs.get(form.format(name))), None)

    def checked_out(self, ref: str) -> bool:
        """Return whether some worktree has this branch checked out."""
        others = {**self.refs.real.worktrees, **{real.root: it.head for real, it in self.sim.checkouts.items()}}
        return any(head == ref for root, head in others.items() if not self.real.bare or root != self.real.root)

    def commit(self, revision: str) -> Commit:
        """Return the commit that a revision names. Raises CommandFails if it surely names none."""
        found = self.find(revision)
        if found is None and self.cache.knows_refs:
            raise CommandFails
        return found or self.unknown()

    def find(self, revision: str) -> Commit | None:
        """Return the commit that a revision names in the simulated state, or None."""
        if UNKNOWN in revision or (revision == "FETCH_HEAD" and self.cache.fetched):
            return self.unknown()
        if revision == "-":
            return self.find(self.previous_branch())
        if "..." in revision:
            sides = [self.find(side or "HEAD") for side in revision.split("...", 1)]
            return self.merge_base(*sides) if all(isinstance(side, str) for side in sides) else self.unknown()
        name, suffix = re.split(r"(?=[~^:]|\Z)", revision, maxsplit=1) if revision[:1] != ":" else (revision, "")
        commit = self._named(name)
        steps = re.fullmatch(r"(?:~\d{0,3}|\^1?)*", suffix)
        back = sum(int(number or 1) for number in re.findall(r"[~^](\d*)", suffix)) if steps else 1
        while isinstance(commit, SimCommit) and back:
            commit, back = commit.parent if commit.exact and steps else self.unknown(), back - 1
            suffix = f"~{back}" if back else ""
        return revisions.parse(self.repo, commit + suffix) if isinstance(commit, str) and suffix else commit

    def merge_base(self, *sides: Commit | None) -> str | None:
        """Return the merge base of two commits. For a simulated one, a real ancestor stands in."""
        one, other = (sorted(ancestry([side])[0]) for side in sides)
        bases = history.merge_bases(self.repo, one[0], other) if one else []
        return bases[0] if bases else None

    def upstream(self, branch: str = "", *, for_push: bool = False) -> str | None:
        """Return the full name of a branch's upstream; by default, the current branch's."""
        ref = self.checkout.branch if branch in ("", "HEAD", "@") else refs.HEADS + branch
        return revisions.upstream(self.repo, ref, for_push=for_push) if ref else None

    def previous_branch(self) -> str:
        """Return a revision for `-` or `@{-1}`."""
        earlier = self.checkout.previous or refs.full_name(self.repo, "@{-1}") or "@{-1}"
        return earlier.removeprefix(refs.HEADS) if isinstance(earlier, str) else UNKNOWN

    def _named(self, name: str) -> Commit | None:
        if name in ("HEAD", "@"):
            return self.head
        if name == "ORIG_HEAD" and self.checkout.original:
            return self.checkout.original
        if found := re.fullmatch(r"(?:refs/)?stash(?:@\{(\d{1,9})\})?", name):
            return next(iter(self.refs.stash[int(found[1] or 0) :]), None)
        if found := re.fullmatch(r"(?i)(.*)@\{(u|upstream|push)\}", name):
            name = self.upstream(found[1], for_push=found[2].lower() == "push") or ""
        elif "@{" in name and (self.refs.moved or self.checkout.head != self.real.head):
            return self.unknown()
        if full := self.full_name(name):
            commit = self.refs.get(full)
            return (
                revisions.parse(self.repo, commit)
                if isinstance(commit, str) and full.startswith("refs/tags/")
                else commit
            )
        deleted = any(form.format(name) in self.refs.moved for form in _REF_FORMS)
        return None if deleted or not name else revisions.parse(self.repo, name)

"""The push rules. The guard applies them to the refs that a push would update; the pre-push hook uses `refusal`."""

from __future__ import annotations

import os
import re
import shlex
from fnmatch import fnmatchcase
from typing import NamedTuple

from agentgate_hooks import messages
from agentgate_hooks.git import history, reflog, refs, revisions, versions
from agentgate_hooks.git.base import find_base
from agentgate_hooks.git.location import locate
from agentgate_hooks.git.process import GitError
from agentgate_hooks.git.refs import HEADS
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.guard import commits
from agentgate_hooks.guard.git_args.call import GitCall
from agentgate_hooks.guard.git_args.reader import GitReader
from agentgate_hooks.guard.git_args.refspecs import Refspec, configured_refspecs, default_remote, full_name
from agentgate_hooks.guard.model import Decision, PendingPush
from agentgate_hooks.messages import FAIL, Problem
from agentgate_hooks.shell.commands import UNKNOWN

_USUAL_BASES = ("main", "master")


def refusal(remote_ref: str, *, deletes: bool, rewrites: bool, base: str | None, leased: bool = True) -> Problem | None:
    """Why one update of a remote ref is refused, if it is. `base` is the base's branch name, such as `main`.

    A pre-push hook cannot see whether a lease was given, so it leaves `leased` alone and protects the base only.
    """
    branch = remote_ref.removeprefix("refs/heads/")
    is_base = base is not None and remote_ref == f"refs/heads/{base}"
    if is_base and deletes:
        return Problem(f"This push would delete {branch}, the base branch.", (), "Leave it out of the push.", FAIL)
    if is_base and rewrites:
        return Problem(
            f"This push could rewrite the history of {branch}, the base branch.",
            (),
            "Push without force, or push to another branch. To undo a commit there, use `git revert`.",
            FAIL,
        )
    if rewrites and not deletes and not leased:
        return Problem(
            f"A plain force push could overwrite other people's commits on {branch}.",
            (),
            "Use --force-with-lease in place of --force or a leading +.",
            FAIL,
        )
    return None


def judge(line: GitReader) -> Decision:
    """Refuse one of the line's pushes, or return them all for the gates."""
    pending, exact = [], True
    earlier: list[GitCall] = []
    for command in line.commands:
        if not (call := line.calls.get(command)):
            continue
        if call.subcommand != "push" or call.options.has("dry-run", "help"):
            exact &= commits.leaves_files(line, command) or call.subcommand in ("add", "rm")
            earlier.append(call)
            continue
        push = _Push(line, call, [other for other in earlier if other.location.root == call.location.root])
        if problem := push.refusal():
            return Decision(problem)
        if commits.in_existing_repository(line, call):
            updates = [(update.source, update.ref) for update in push.updates if update.source]
            known = [pair for pair in updates if UNKNOWN not in "".join(pair)]
            pending.append(
                PendingPush(
                    call.location.root,
                    skips_hooks=commits.skips_hooks(line, call),
                    exact=exact and known == updates and commits.is_certain(call),
                    remote=push.remote,
                    refs=known,
                )
            )
    return Decision(pending=pending)


def _switches_to(call: GitCall) -> str | None:
    """Return the branch that a checkout or switch goes to."""
    options = call.options
    if call.subcommand not in ("checkout", "switch") or options.after_dashes:
        return None
    named = options.operands[0] if len(options.operands) == 1 else None
    return options.value("b", "B", "create", "force-create") or (UNKNOWN if named == "-" else named)


class _Update(NamedTuple):
    source: str
    """Empty for a deletion."""
    ref: str
    """The full name on the remote."""
    forced: bool
    """The refspec starts with a +."""


class _Push:
    """One `git push`. `earlier` are the line's earlier git commands in the same repository."""

    def __init__(self, line: GitReader, call: GitCall, earlier: list[GitCall]) -> None:
        self.line, self.call, self.earlier = line, call, earlier
        self.repositories, self.options = line.repositories, call.options
        self.repo = self.repositories.open(call.location) if commits.in_existing_repository(line, call) else None
        self.local = refs.listing(self.repo, *refs.LASTING) if self.repo else {}
        current = (refs.current_branch(self.repo) or "HEAD").removeprefix(HEADS) if self.repo else UNKNOWN
        switched = next(filter(None, map(_switches_to, reversed(earlier))), None)
        is_path = switched and HEADS + switched not in self.local and os.path.lexists(call.path(switched))
        self.branch = switched if switched and not is_path else current
        self.source = HEADS + self.branch if self.branch != current and HEADS + self.branch in self.local else "HEAD"
        words = self.options.words
        remotes = (f"branch.{self.branch}.pushRemote", "remote.pushDefault", f"branch.{self.branch}.remote")
        self.remote = words[0] if words else self.options.value("repo") or self._setting(*remotes) or "origin"
        self.mirrors = self.options.has("mirror") or self.repositories.enabled(call, f"remote.{self.remote}.mirror")
        self.updates = [update for refspec in self._refspecs(words[1:]) for update in self._expand(refspec)]

    def _setting(self, *keys: str) -> str | None:
        """Return the value of the first of these keys that is set."""
        return next(filter(None, (self.repositories.setting(self.call, key) for key in keys)), None)

    def _refspecs(self, words: list[str]) -> list[str]:
        """Return the refspecs that are named, that options stand for, or else that are configured."""
        options = self.options
        words = [
            f"refs/tags/{word}" if at and words[at - 1] == "tag" else word
            for at, word in enumerate(words)
            if word != "tag"
        ]
        if options.has("delete"):
            return [f":{word}" for word in words]
        if options.has("all", "branches") or self.mirrors:
            words.append(f"{HEADS}*")
        if options.has("tags"):
            words.append("refs/tags/*")
        words = words or self.repositories.values(self.call, f"remote.{self.remote}.push")
        return words or [":" if self._setting("push.default") == "matching" else self.branch]

    def _expand(self, word: str) -> list[_Update]:
        forced, word = word.startswith("+"), word.removeprefix("+")
        source, colon, target = (f"{HEADS}*" if word == ":" else word).partition(":")
        if "*" in source:
            refspec = Refspec(source, target or source, forced)
            return [_Update(name, ref, forced) for name in self.local if (ref := refspec.target_for(name))]
        is_tag = f"refs/tags/{source or target}" in self.local and f"{HEADS}{source or target}" not in self.local
        if source in ("HEAD", "@", self.branch):
            source, target = self.source, target or self.branch
        elif not colon:
            target = source
        if not colon and self._setting("push.default") in ("upstream", "tracking") and not word.startswith("HEAD"):
            target = self._setting(f"branch.{target}.merge") or target
        if is_tag and not target.startswith(("refs/", "heads/", "tags/")):
            target = f"refs/tags/{target}"
        return [_Update(source, full_name(target), forced)]

    def _bases(self) -> list[str]:
        """Return the name of the base; or, for a repository that cannot tell yet, each name that it may have."""
        if self.repo and (base := self._base_of(self.repo)):
            return [base]
        if self.repo and not self.earlier:
            return []
        project = locate(self.line.folder)
        base = self._base_of(self.repositories.open(project)) if project.git_dir else None
        return [base, *_USUAL_BASES] if base else list(_USUAL_BASES)

    @staticmethod
    def _base_of(repo: Repo) -> str | None:
        try:
            base = find_base(repo)
        except GitError:
            raise
        except Problem:  # it is named, but not fetched
            return (repo.config("agentgate.base") or "").removeprefix("origin/")
        return base.branch if base else None

    def _lease(self, ref: str) -> str | None:
        """Return the commit that a lease expects at a ref: empty for the remote-tracking one, None with no lease."""
        for lease in reversed(self.options.values.get("force-with-lease", [])):
            name, _, expected = lease.partition(":")
            if not name or UNKNOWN in name or full_name(name) == ref:
                return expected
        return None

    def refusal(self) -> Problem | None:
        options, updates = self.options, self.updates or [_Update("HEAD", HEADS + UNKNOWN, False)]
        force = options.has("force") or self.mirrors
        if not (force or options.has("force-with-lease", "prune") or any(it.forced or not it.source for it in updates)):
            return None
        bases = self._bases()
        if options.has("prune") and bases and HEADS + bases[0] not in self.local:
            updates = [*updates, _Update("", HEADS + bases[0], False)]
        for update in updates:
            base = next((it for it in bases if fnmatchcase(HEADS + it, update.ref.replace(UNKNOWN, "*"))), None)
            ref = HEADS + base if base else update.ref.replace(UNKNOWN, "...")
            plain, lease = force or update.forced, self._lease(ref)
            if plain and update.source and ref.startswith("refs/tags/"):
                return self._forced_tag(update.source.replace(UNKNOWN, "..."), ref)
            rewrites = plain or lease is not None
            if problem := refusal(ref, deletes=not update.source, rewrites=rewrites, base=base, leased=not plain):
                return problem
            if update.source and lease is not None and (problem := self._stale_lease(update, lease)):
                return problem
        return None

    def _forced_tag(self, source: str, ref: str) -> Problem:
        """Return the refusal of a forced tag push.

        A tag has no tracking ref, so the advised lease names its old value.
        """
        remote = self.remote.replace(UNKNOWN, "...")
        expected = f'"$({shlex.join(["git", "ls-remote", "--refs", remote, ref])} | cut -f1)"'
        lease = f"{shlex.quote(f'--force-with-lease={ref}:')}{expected}"
        move = f"git push {lease} {shlex.join([remote, f'{source}:{ref}'])}"
        return Problem(
            f"A plain force push could overwrite the tag {ref.removeprefix('refs/tags/')} on {remote}.",
            (),
            f"Push a tag with a new name. Or move each tag on purpose:\n  {move}",
            FAIL,
        )

    def _stale_lease(self, update: _Update, expected: str) -> Problem | None:
        """Refuse a lease that no longer protects anything, because a fetch has renewed it."""
        if not update.ref.startswith(HEADS) or UNKNOWN in update.ref + expected or self._integrated_on_line(update):
            return None
        git_checks = self.options.has("force-if-includes") or self.repositories.enabled(
            self.call, "push.useForceIfIncludes"
        )
        if git_checks and not expected and not self.options.has("no-force-if-includes"):
            return None
        name = update.ref.removeprefix(HEADS)
        stored = (it.target_for(update.ref) for it in configured_refspecs(self.repositories, self.call, self.remote))
        tracking = next(filter(None, stored), "")
        if self.repo and (unseen := self._unseen_commits(self.repo, update, expected, tracking)):
            pull = shlex.join(["git", "pull", "--rebase", self.remote, name])
            keep = shlex.join(["git", "branch", f"dropped/{name}", unseen[0]])
            return Problem(
                f"This push would drop commits from {name} on {self.remote} that your branch has never had.",
                messages.truncate([versions.describe(self.repo, commit) for commit in unseen[:6]], 5),
                f"Take them in first: {pull}\nTo drop them on purpose, keep them in a branch: {keep}",
                FAIL,
            )
        if not expected and self._fetched_on_line(update) and self._may_have_moved(update.ref, tracking):
            return Problem(
                f"The fetch on this line renews the lease, so this push could drop other people's commits on {name}.",
                (),
                "Add --force-if-includes to the push, or run the fetch as a command of its own.",
                FAIL,
            )
        return None

    def _unseen_commits(self, repo: Repo, update: _Update, expected: str, tracking: str) -> list[str]:
        """Return the commits on the remote's branch that the pushed branch never had, and that no other ref holds."""
        if not (theirs := revisions.parse(repo, expected or tracking) if expected or tracking in self.local else None):
            return []
        others = [ref.oid for name, ref in self.local.items() if name != tracking and not ref.target]
        source = revisions.parse(repo, update.source) if UNKNOWN not in update.source else None
        seen = [*others, source] if source else others
        own_refs = {refs.full_name(repo, update.source) if source else None, update.ref}
        for ref in filter(None, own_refs & {*self.local, "HEAD"}):
            seen += [entry.oid for entry in reflog.read(repo, ref)]
        if tracking in self.local:
            seen += [entry.oid for entry in reflog.read(repo, tracking) if entry.message == "update by push"]
        # A merge is left aside: it is what a forge's "update branch" button adds.
        return versions.without_copies(repo, history.reachable(repo, [theirs], seen), seen, merges=False)

    def _fetched_on_line(self, update: _Update) -> bool:
        """Return whether an earlier command on the line updates the remote-tracking ref that the lease relies on."""
        for call in self.earlier:
            words = call.options.words
            if call.subcommand == "remote" and call.options.verb == "update":
                return True
            if call.subcommand in ("fetch", "pull"):
                remote = words[0] if words else default_remote(self.repositories, call, self.branch)
                covers = not words[1:] or any(
                    Refspec.parse(word).target_for(update.ref) is not None for word in words[1:]
                )
                if (
                    call.options.has("all", "multiple")
                    or UNKNOWN in "".join(words)
                    or (remote == self.remote and covers)
                ):
                    return True
        return False

    def _may_have_moved(self, ref: str, tracking: str) -> bool:
        """Return whether the remote's branch may be elsewhere than it was at the last fetch."""
        fetched = self.local[tracking].oid if tracking in self.local else None
        folder = self.repositories.local_remote(self.call, self.remote) if self.repo else None
        return refs.tip(folder, ref) != fetched if folder else True

    def _integrated_on_line(self, update: _Update) -> bool:
        """Return whether the line takes in the remote's branch after its last fetch, and stops if that fails."""
        if re.search(r"[;\n]|\|\|", self.line.text.strip()):
            return False
        name = update.ref.removeprefix(HEADS)
        is_upstream = self._setting(f"branch.{self.branch}.merge") == update.ref
        for call in reversed(self.earlier):
            words = call.options.words
            if call.subcommand == "pull":
                return words == [self.remote, name] or (is_upstream and words in ([], [self.remote]))
            if call.subcommand == "fetch":
                return False
            if call.subcommand in ("merge", "rebase") or (call.subcommand == "reset" and call.options.has("hard")):
                if words == [f"{self.remote}/{name}"] or (is_upstream and words in (["@{u}"], ["@{upstream}"])):
                    return True
                if (
                    is_upstream
                    and not words
                    and call.subcommand != "reset"
                    and not call.options.has("continue", "skip", "abort")
                ):
                    return True
        return False

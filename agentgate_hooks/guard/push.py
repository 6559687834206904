"""Work out which remote refs a `git push` would update, and hold each against the push rules."""

from __future__ import annotations

import os

from agentgate_hooks.guard import commits, wildcards
from agentgate_hooks.guard.git_args.call import GitCall
from agentgate_hooks.guard.git_args.reader import GitReader
from agentgate_hooks.guard.model import Decision, PendingPush
from agentgate_hooks.messages import FAIL, Problem
from agentgate_hooks.shell.commands import UNKNOWN

_HEADS = "refs/heads/"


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
    switched: dict[str, str] = {}
    for command in line.commands:
        call = line.calls.get(command)
        if call and call.subcommand == "push" and not call.options.has("dry-run", "help"):
            push = _Push(line, call, switched.get(call.location.root))
            if problem := push.refusal():
                return Decision(problem)
            if commits.in_existing_repository(line, call):
                updates = [(source, ref) for source, ref, _ in push.updates if source]
                refs = [pair for pair in updates if UNKNOWN not in "".join(pair)]
                pending.append(
                    PendingPush(
                        call.location.root,
                        skips_hooks=commits.skips_hooks(line, call),
                        exact=exact and refs == updates and commits.is_certain(call),
                        remote=push.remote,
                        refs=refs,
                    )
                )
        elif call:
            exact &= commits.leaves_files(line, command) or call.subcommand in ("add", "rm")
            if branch := _switches_to(call):
                switched[call.location.root] = branch
    return Decision(pending=pending)


def _switches_to(call: GitCall) -> str | None:
    options = call.options
    if call.subcommand not in ("checkout", "switch") or options.after_dashes:
        return None
    named = options.operands[0] if len(options.operands) == 1 else None
    return options.value("b", "B", "create", "force-create") or (UNKNOWN if named == "-" else named)


class _Push:
    def __init__(self, line: GitReader, call: GitCall, switched: str | None) -> None:
        self.repositories, self.call, self.options = line.repositories, call, call.options
        self.repo = line.repositories.open(call.location) if call.location.git_dir else None
        listing = (
            self.repo.text("for-each-ref", "--format=%(HEAD)%(refname)", _HEADS, "refs/tags/") if self.repo else ""
        )
        rows = listing.split("\n") if listing else []
        self.local = [row[1:] for row in rows]
        current = next((row[1:].removeprefix(_HEADS) for row in rows if row[0] == "*"), "HEAD")
        is_path = switched and _HEADS + switched not in self.local and os.path.lexists(call.path(switched))
        self.branch = switched if switched and not is_path else current
        self.source = _HEADS + self.branch if self.branch != current and _HEADS + self.branch in self.local else "HEAD"
        words = self.options.words
        remotes = (f"branch.{self.branch}.pushRemote", "remote.pushDefault", f"branch.{self.branch}.remote")
        self.remote = words[0] if words else self.options.value("repo") or self._setting(*remotes) or "origin"
        self.mirrors = self.options.has("mirror") or self.repositories.enabled(call, f"remote.{self.remote}.mirror")
        self.updates = [update for refspec in self._refspecs(words[1:]) for update in self._expand(refspec)]

    def _setting(self, *keys: str) -> str | None:
        return next(filter(None, (self.repositories.setting(self.call, key) for key in keys)), None)

    def _refspecs(self, words: list[str]) -> list[str]:
        options = self.options
        words = [
            f"refs/tags/{word}" if at and words[at - 1] == "tag" else word
            for at, word in enumerate(words)
            if word != "tag"
        ]
        if options.has("delete"):
            return [f":{word}" for word in words]
        words += [f"{_HEADS}*"] * (options.has("all", "branches") or self.mirrors) + ["refs/tags/*"] * options.has(
            "tags"
        )
        if words:
            return words
        key = f"remote.{self.remote}.push".lower()
        configured = (
            [self.call.settings[key]] if key in self.call.settings else self.repositories.stored(self.call).get(key)
        )
        return configured or [":" if self._setting("push.default") == "matching" else self.branch]

    def _expand(self, refspec: str) -> list[tuple[str, str, bool]]:
        """Each source (empty for a deletion), remote ref, and whether a + forces it."""
        forced, refspec = refspec.startswith("+"), refspec.removeprefix("+")
        source, colon, target = (f"{_HEADS}*" if refspec == ":" else refspec).partition(":")
        if "*" in source:
            start, _, end = source.partition("*")
            names = [name for name in self.local if wildcards.starred(source, name)]
            return [(it, (target or source).replace("*", it[len(start) : len(it) - len(end)]), forced) for it in names]
        tag = f"refs/tags/{source or target}" in self.local and f"{_HEADS}{source or target}" not in self.local
        if source in ("HEAD", "@", self.branch):
            source, target = self.source, target or self.branch
        elif not colon:
            target = source
        if not colon and self._setting("push.default") in ("upstream", "tracking") and not refspec.startswith("HEAD"):
            target = self._setting(f"branch.{target}.merge") or target
        if not target.startswith("refs/"):
            target = (
                "refs/" + target
                if target.startswith(("heads/", "tags/"))
                else ("refs/tags/" if tag else _HEADS) + target
            )
        return [(source, target, forced)]

    def _base(self) -> str | None:
        from agentgate_hooks.git.base import find_base

        try:
            base = self.repo and find_base(self.repo)
        except Problem:  # it is named, but not fetched
            return self._setting("agentgate.base")
        return base.branch if base else None

    def refusal(self) -> Problem | None:
        options, updates = self.options, self.updates or [("HEAD", f"{_HEADS}{UNKNOWN}", False)]
        force, leases = options.has("force") or self.mirrors, options.values.get("force-with-lease", [])
        if not (force or leases or options.has("prune") or any(plus or not source for source, _, plus in updates)):
            return None
        base = self._base()
        if options.has("prune") and base and _HEADS + base not in self.local:
            updates = [*updates, ("", _HEADS + base, False)]
        for source, ref, plus in updates:
            if base and UNKNOWN in ref and wildcards.starred(ref.replace(UNKNOWN, "*"), _HEADS + base):
                ref = _HEADS + base
            leased = any(
                lease.partition(":")[0].removeprefix(_HEADS) in ("", ref.removeprefix(_HEADS)) for lease in leases
            )
            leased |= UNKNOWN in "".join(leases)
            plain = force or plus
            ref = ref.replace(UNKNOWN, "...")
            if problem := refusal(ref, deletes=not source, rewrites=plain or leased, base=base, leased=not plain):
                return problem
        return None

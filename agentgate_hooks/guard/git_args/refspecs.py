"""The refspecs of a fetch, and the remote that it uses."""

from __future__ import annotations

from typing import NamedTuple

from agentgate_hooks.git.refs import HEADS
from agentgate_hooks.guard.git_args.call import GitCall
from agentgate_hooks.guard.git_args.repositories import Repositories


class Refspec(NamedTuple):
    """Both sides are full names, and may hold one `*`."""

    source: str
    target: str
    """Empty if the source is stored in no ref."""
    forced: bool

    @staticmethod
    def parse(word: str) -> Refspec:
        source, _, target = word.removeprefix("+").partition(":")
        return Refspec(full_name(source or "HEAD"), target and full_name(target), word.startswith("+"))

    def target_for(self, source: str) -> str | None:
        """Return the local ref in which a remote ref is stored, if this refspec covers it."""
        return _translate(source, self.source, self.target)

    def source_for(self, target: str) -> str:
        """Return the remote ref that is stored in a local one."""
        return _translate(target, self.target, self.source) or self.source


def full_name(name: str) -> str:
    """Return a ref's full name, taking a bare name for a branch."""
    if name == "HEAD" or name.startswith("refs/"):
        return name
    return f"refs/{name}" if name.startswith(("heads/", "tags/", "remotes/")) else HEADS + name


def _translate(name: str, pattern: str, replacement: str) -> str | None:
    start, star, end = pattern.partition("*")
    if not star:
        return replacement if name == pattern else None
    if not name.startswith(start) or not name[len(start) :].endswith(end):
        return None
    return replacement.replace("*", name[len(start) : len(name) - len(end)])


def configured_refspecs(repositories: Repositories, call: GitCall, remote: str) -> list[Refspec]:
    """Return what a fetch from this remote stores by default."""
    words = call.options.values.get("refmap") or repositories.values(call, f"remote.{remote}.fetch")
    return [Refspec.parse(word) for word in words if word and not word.startswith("^")]


def default_remote(repositories: Repositories, call: GitCall, branch: str | None) -> str:
    """Return the remote that a fetch or pull on this branch uses if it names none."""
    return repositories.setting(call, f"branch.{(branch or '').removeprefix(HEADS)}.remote") or "origin"

"""Which branch changes are judged against."""

from __future__ import annotations

from typing import NamedTuple

from agentgate_hooks.git import refs
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.messages import Problem

USUAL_REFS = (
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
    "refs/remotes/origin/trunk",
    "refs/remotes/origin/develop",
)


class Base(NamedTuple):
    ref: str
    """The full ref name, or the revision as it was given where that is no branch."""
    commit: str

    @property
    def branch(self) -> str:
        """The branch's name on a remote: `main` for both refs/heads/main and refs/remotes/origin/main."""
        if self.ref.startswith("refs/remotes/"):
            return self.ref.split("/", 3)[-1]
        return self.ref.removeprefix("refs/heads/")


def find_base(repo: Repo, given: str | None = None) -> Base | None:
    """Return the base, or None if the repository has no such branch yet. A tag of the same name is ignored."""
    return repo.remembered(("base", given), lambda: _find(repo, given))


def _find(repo: Repo, given: str | None) -> Base | None:
    name = given or repo.config("agentgate.base")
    candidates = (f"refs/remotes/{name}", f"refs/heads/{name}", name) if name else USUAL_REFS
    known = {ref: Base(target or ref, commit) for ref, (commit, target) in refs.listing(repo, *candidates).items()}
    if found := next((known[ref] for ref in candidates if ref in known and not ref.startswith("refs/tags/")), None):
        return found
    if not name:
        return None
    if commit := repo.commit(name):
        return Base(name, commit)
    raise Problem(
        f"The base {name} is not a branch or commit here.",
        (),
        "Fetch it, or name another with --base or `git config agentgate.base`.",
    )

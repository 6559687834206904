"""The scopes of a commit and of a push: what git is about to take, never what happens to be in the working tree."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from agentgate_hooks import messages, state
from agentgate_hooks.checks import active
from agentgate_hooks.gates import base_policy
from agentgate_hooks.gates.values import COMMIT, MERGE, NOTHING, PUSH, Scope
from agentgate_hooks.git import history, refs
from agentgate_hooks.git.base import Base, find_base
from agentgate_hooks.git.index import of_next_commit
from agentgate_hooks.git.repo import Repo

_DEFAULT_BASES = ("refs/heads/main", "refs/heads/master")


class Update(NamedTuple):
    """One ref of a push."""

    commit: str
    """What is pushed; any revision will do."""
    remote_ref: str
    """In full, as refs/heads/main."""
    remote_commit: str | None = None
    """What the remote has there: all zeros for nothing, None where that is not known."""


def of_commit(repo: Repo, index: str | None = None, message: str = "") -> Scope:
    # `git merge` runs its hook before it writes MERGE_HEAD, but has named what it merges in these variables.
    merging = [found[1] for name in os.environ if (found := re.fullmatch("GITHEAD_([0-9a-f]{40,64})", name))]
    stage = MERGE if _merges_onto_unpublished_base(repo, merging) else COMMIT
    return Scope(
        index_file=index or of_next_commit(repo), stage=stage, merging=merging, message=message, previous="HEAD"
    )


def _merges_onto_unpublished_base(repo: Repo, merging: Sequence[str]) -> bool:
    """Return whether this is a merge on a base with no remote. No push will follow, so it is judged now."""
    if not (merging or any(os.path.exists(os.path.join(repo.git_dir, name)) for name in ("MERGE_HEAD", "SQUASH_MSG"))):
        return False
    base = find_base(repo)
    return base is not None and base.ref == refs.current_branch(repo)


def refuse_checker(project: state.State) -> list[str]:
    """Raise if this commit is a checker's own. A commit by anyone else during a check gets the advice returned."""
    running = active.active(project)
    if own := next((check for check in running if check.is_checker), None):
        facts = [f"the check {own.name} is running"] if own.name else []
        step = "Give the verdict and change nothing; the builder commits afterwards."
        raise messages.Problem("A checker may not commit during its check.", facts, step, messages.FAIL)
    return [f"The check {check.name} is running, and a commit now may void its verdict." for check in running]


def parse_updates(lines: str) -> list[Update]:
    """Parse a pre-push hook's standard input. The local ref is as it was typed, and may hold spaces."""
    rows = [line.rsplit(" ", 3) for line in lines.split("\n") if line.strip()]
    if any(len(row) != 4 for row in rows):
        raise messages.Problem("The pre-push hook was not given git's list of refs.", (), "Pass its standard input on.")
    return [Update(*row[1:]) for row in rows]


def bringing_work(repo: Repo, remote: str, updates: Sequence[Update]) -> Sequence[Update]:
    """Leave out the refs to commits that the remote's base already has, such as most in a `push --tags`."""
    if not (updates[1:] and (base := _published(repo, remote, find_base(repo)))):
        return updates
    found = repo.lookup(f"{update.commit}^{{commit}}" for update in updates)
    heads = [one.oid if (one := found.get(f"{update.commit}^{{commit}}")) else None for update in updates]
    new = set(history.reachable(repo, filter(None, heads), [base.commit]))
    own = f"refs/heads/{base.branch}"
    return [update for update, head in zip(updates, heads, strict=True) if head in new or update.remote_ref == own]


def of_updates(repo: Repo, remote: str, updates: Sequence[Update]) -> list[tuple[Update, Scope]]:
    """Return the scopes of a whole push. `repo` must be frozen: the commits of all its refs are read at once."""
    repo.objects(f"{update.commit}^{{commit}}" for update in updates if not refs.is_null(update.commit))
    found = [
        (update, scope) for update in bringing_work(repo, remote, updates) for scope in of_push(repo, remote, update)
    ]
    for name in {scope.base for _, scope in found} - {NOTHING}:
        heads = [scope.head for _, scope in found if scope.head and scope.base == name]
        if heads[1:] and (base := find_base(repo, name)):
            history.preload(repo, heads, base.commit)
    return found


def is_base(remote_ref: str, base: Base | None) -> bool:
    return remote_ref in ((f"refs/heads/{base.branch}",) if base else _DEFAULT_BASES)


def is_on_base(repo: Repo) -> bool:
    """Return whether the base's own branch is checked out."""
    return is_base(refs.current_branch(repo) or "", find_base(repo))


def of_push(repo: Repo, remote: str, update: Update) -> list[Scope]:
    """Return the scopes that one pushed ref must pass. A deletion, notes and a tag of a non-commit have none."""
    if refs.is_null(update.commit) or update.remote_ref.startswith("refs/notes/"):
        return []
    if not (head := repo.commit(update.commit)):
        return []
    base = find_base(repo)
    published = _published(repo, remote, base)
    if is_base(update.remote_ref, base):
        is_home = not published or published.ref.startswith(f"refs/remotes/{remote}/")  # a fork's copy may lag
        return [_onto_base(repo, head, remote, update if is_home else None, base, published)]
    scope = Scope(head=head, stage=PUSH, previous=None if refs.is_null(update.remote_commit) else update.remote_commit)
    if base and not published:
        # The base's own commits leave this machine too. Approving them can wait for the base's push; a secret cannot.
        loaded = base_policy.of_base(repo, base, None)
        denied = [name for name, gate in loaded.policy.gates.items() if gate.deny] if loaded else []
        carried = [Scope(head=head, base=NOTHING, stage=PUSH, only=denied, rules=base.ref)] if denied else []
        return [scope, *carried]
    return [scope._replace(base=_named(published, base))]


def _published(repo: Repo, remote: str, base: Base | None) -> Base | None:
    """Return the base as the remote has it. The local branch may hold work that no gate has seen."""
    if not base or not base.ref.startswith("refs/heads/"):
        return base
    tracking = f"refs/remotes/{remote}/{base.branch}"
    commit = refs.tip(repo, tracking)
    return Base(tracking, commit) if commit else None


def _named(wanted: Base | None, default: Base | None) -> str | None:
    """Return the `--base` for the commands that a refusal advises, or None if it is the default."""
    return None if wanted == default else wanted.ref if wanted else NOTHING


def require_fetched(repo: Repo, remote: str, base_ref: str, there: str) -> None:
    """Raise if the remote's base is at a commit that is not here. git runs its hook before it rejects such a push."""
    if not repo.commit(there):
        step = f"Fetch it first: git fetch {shlex.join([remote, base_ref])}"
        raise messages.Problem(
            "The remote's base has commits that are not here.", [f"it is at {there}"], step, messages.FAIL
        )


def _onto_base(
    repo: Repo, head: str, remote: str, update: Update | None, base: Base | None, published: Base | None
) -> Scope:
    there = update and update.remote_commit
    if update and there and not refs.is_null(there) and (not published or there != published.commit):
        # Trust what the remote reports over the tracking branch, which any local command can move.
        require_fetched(repo, remote, update.remote_ref, there)
        published = Base(there, there)
    return Scope(head=head, base=_named(published, base), stage=MERGE, replaces=True)

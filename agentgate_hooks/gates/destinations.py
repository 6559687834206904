"""Where a person's answer is stored: with the work that it is about.

On any other branch, an approval could reach the base before the work does, and would then count as already used.
"""

from __future__ import annotations

import os
import shlex
import time
from typing import NamedTuple

from agentgate_hooks import policy, state
from agentgate_hooks.approvals import evidence
from agentgate_hooks.approvals.statement import Signed
from agentgate_hooks.gates import local
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.gates.values import Report, Scope
from agentgate_hooks.git import commits, history, refs, remotes, trees
from agentgate_hooks.git import repo as git
from agentgate_hooks.git.base import find_base
from agentgate_hooks.git.process import GitError
from agentgate_hooks.git.repo import Repo, is_true
from agentgate_hooks.messages import FAIL, Problem
from agentgate_hooks.worktree import tree

_SPARE_BRANCHES = "agentgate-answers/"
"""The prefix of the branches that are made for a commit which no branch has at its tip."""
_PUSH_TRIES = 5


class Destination(NamedTuple):
    repo: Repo
    """The worktree that gets the answer as a file, unless there is a `branch`."""
    scope: Scope
    """The work, together with the answers that are stored here."""
    branch: str | None = None
    """The short name of the branch that gets the answer as a commit."""
    remote: str | None = None
    """The remote whose branch is meant. None for a local branch."""

    def preview(self, project: state.State) -> tuple[Facts, Report]:
        return local.preview(self.repo, project, self.scope)

    def line_of_work(self, project: state.State) -> str:
        """Return what rounds of changes are counted by: the branch, or the worktree where there is none."""
        if self.branch:
            return refs.HEADS + self.branch
        return refs.current_branch(self.repo) or project.worktree


def find(repo: Repo, scope: Scope, push_to: str | None = None) -> Destination:
    """Return the destination of answers about a scope. With `push_to`, its head is a branch of that remote."""
    if push_to and scope.head:
        branch = scope.head.removeprefix(remotes.tracking_ref(push_to, ""))
        return Destination(repo, scope._replace(answers_on_disk=False), branch, push_to)
    commit = scope.head and repo.commit(scope.head)
    if not (scope.head and commit and (local_branch := _branch_of(repo, scope.head, commit))):
        return Destination(repo, scope._replace(answers_on_disk=True))
    ref = refs.HEADS + local_branch
    tip = refs.tip(repo, ref)
    if tip and _only_adds_answers(repo, commit, tip):
        scope = scope._replace(head=ref)
    if (root := refs.checked_out_in(repo, ref)) and os.path.isdir(root):  # a branch must not move under its worktree
        if root == repo.root:
            return Destination(repo, scope._replace(answers_on_disk=True))
        return Destination(git.require(root), scope._replace(head=repo.commit(scope.head or ""), answers_on_disk=True))
    return Destination(repo, scope._replace(answers_on_disk=False), local_branch)


def _branch_of(repo: Repo, revision: str, commit: str) -> str | None:
    """Return the local branch, new or not, for answers about a commit. None means the current working tree."""
    head, named = repo.commit("HEAD"), None if revision == "HEAD" else refs.full_name(repo, revision)
    if named and named.startswith((refs.HEADS, refs.REMOTES)):
        candidates = [named]
    elif commit == head:
        return None
    else:
        candidates = refs.branches_containing(repo, commit)
    for ref in candidates:
        name = ref.removeprefix(refs.HEADS) if ref.startswith(refs.HEADS) else ref.split("/", 3)[-1]
        if _only_adds_answers(repo, commit, ref) and _can_take_answers(repo, name, commit):
            return name
    if head and history.is_ancestor(repo, commit, head):
        return None
    return _SPARE_BRANCHES + commit[:12]


def _only_adds_answers(repo: Repo, commit: str, later: str) -> bool:
    if not history.is_ancestor(repo, commit, later):
        return False
    return all(policy.is_evidence(file.path) for file in trees.differences(repo, commit, later))


def _can_take_answers(repo: Repo, branch: str, commit: str) -> bool:
    """Return whether a local branch is new, behind the commit, or ahead of it by answers alone."""
    tip = refs.tip(repo, refs.HEADS + branch)
    return not tip or history.is_ancestor(repo, tip, commit) or _only_adds_answers(repo, commit, tip)


def fetch_branch(repo: Repo, name: str, base: str | None, *, push: bool) -> tuple[str, str | None] | None:
    """Fetch a branch and the base. Return the ref to show and the remote to push to, or None if there is no branch.

    With `push` that is the remote's branch. Otherwise it is the local one, unless that is missing or behind.
    """
    prefix, _, rest = name.partition("/")
    remote, branch = (prefix, rest) if prefix in remotes.names(repo) else (remotes.of_branch(repo, name), name)
    if not refs.is_valid(repo, refs.HEADS + branch):
        return None
    own = refs.tip(repo, refs.HEADS + name)
    if not (remote and (fetched := remotes.fetch(repo, remote, branch))):
        return (refs.HEADS + name, None) if own and not push else None
    # Against an old base, commits that the branch has merged from it would count as part of the change.
    if (known := find_base(repo, base)) and known.ref == remotes.tracking_ref(remote, known.branch):
        remotes.fetch(repo, remote, known.branch)
    if own and not push and not history.is_ancestor(repo, own, fetched):
        return refs.HEADS + name, None
    return remotes.tracking_ref(remote, branch), remote if push else None


def store(destination: Destination, project: state.State, signed: Signed) -> None:
    """Write a signed answer into the working tree, or commit it to the branch."""
    repo, scope, branch, remote = destination
    if not (branch and scope.head):
        evidence.write(project, repo.root, signed)
    elif remote:
        _push(repo, project, remote, branch, signed)
    else:
        ref = refs.HEADS + branch
        tip, shown = refs.tip(repo, ref), repo.commit(scope.head) or scope.head
        parent = tip if tip and not history.is_ancestor(repo, tip, shown) else shown
        refs.move(repo, ref, _commit(repo, project, parent, signed), expected=tip, reason="agentgate approve")


def _push(repo: Repo, project: state.State, remote: str, branch: str, signed: Signed) -> None:
    """Push an answer. If someone else pushed first, make its commit again on top of theirs."""
    parent = refs.tip(repo, remotes.tracking_ref(remote, branch))
    assert parent
    for tries_left in reversed(range(_PUSH_TRIES)):
        commit = _commit(repo, project, parent, signed)
        try:
            remotes.push(repo, remote, branch, commit, expected=parent)
        except GitError as error:
            time.sleep(0.2)  # the other push may still hold the lock
            newer = _fetch_if_reachable(repo, remote, branch)
            if not tries_left or not newer or newer == parent:
                retry = shlex.join(["git", "push", remote, f"{commit}:{refs.HEADS}{branch}"])
                headline = f"Your answer is signed, but could not be pushed to {branch}."
                raise Problem(headline, error.facts, f"Once {remote} takes it: {retry}", FAIL) from None
            parent = newer
        else:
            return


def _fetch_if_reachable(repo: Repo, remote: str, branch: str) -> str | None:
    try:
        return remotes.fetch(repo, remote, branch)
    except GitError:
        return None


def _commit(repo: Repo, project: state.State, parent: str, signed: Signed) -> str:
    answer = signed.statement
    with tree.scratch_folder(project) as scratch:
        new_tree = commits.tree_with_files(repo, parent, {answer.path: signed.encode()}, os.path.join(scratch, "index"))
    message = f"Add {answer.signer}'s answer to the gate {answer.name}: {answer.answer}\n"
    return commits.create(repo, new_tree, [parent], message, sign=is_true(repo.config("commit.gpgsign")))

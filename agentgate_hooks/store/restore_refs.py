"""Bring back what is not a file: commits, branches, stash entries, removed worktrees and emptied submodules."""

from __future__ import annotations

import os
from collections.abc import Iterator

from agentgate_hooks import messages, state
from agentgate_hooks.git.location import locate
from agentgate_hooks.git.process import GitProcess
from agentgate_hooks.git.repo import Repo, require
from agentgate_hooks.store import snapshots
from agentgate_hooks.store.snapshots import Part, Snapshot


def repository(part: Part) -> Repo | None:
    """The part's worktree, if it is still one."""
    found = locate(part.root)
    return require(part.root) if part.common_dir and found.git_dir and found.root == part.root else None


def _store(part: Part) -> Repo | None:
    """The part's objects and refs, which outlive its worktree."""
    if not part.common_dir or not os.path.isdir(part.common_dir):
        return None
    object_format = "sha256" if len(part.commit or "") == 64 else "sha1"
    return repository(part) or Repo(part.common_dir, part.common_dir, part.common_dir, object_format)


def missing(part: Part) -> list[str]:
    """In words, the refs and stash entries that are not as they were."""
    repo = _store(part)
    stashed = _stashed(repo) if repo else []
    refs = [f"{_short(name)} at {oid[:12]}" for name, oid in part.refs if not repo or repo.resolve(name) != oid]
    return refs + [f"stash entry: {message}" for oid, message in part.stashes if oid not in stashed]


def _stashed(repo: Repo) -> list[str]:
    return repo.text("rev-list", "-g", "refs/stash", "--", ok=(0, 128)).split()


def _short(ref: str) -> str:
    return ref.removeprefix("refs/heads/")


def revive(project: state.State, snapshot: Snapshot, part: Part) -> Iterator[str]:
    repo = _store(part)
    if repo is None:
        if part.pack:
            raise messages.Problem("The repository that these commits came from is gone.", [part.root])
        return
    if part.pack:
        _unpack(project, snapshot, part, repo)
    removed = part.commit is not None and repository(part) is None
    for name, oid in part.refs:
        if not (removed and name == "HEAD"):
            yield from _ref(repo, name, oid, snapshot.id)
    stashed = _stashed(repo)
    for oid, message in reversed(part.stashes):
        if oid not in stashed:
            repo.run("update-ref", "--create-reflog", "-m", message, "refs/stash", oid)
            yield f"stash entry: {message}"
    if removed:
        yield from _worktree(repo, part)


def _unpack(project: state.State, snapshot: Snapshot, part: Part, repo: Repo) -> None:
    tips = [oid for _, oid in part.refs] + [oid for oid, _ in part.stashes]
    # What this pack builds on may since have left the repository, and then another snapshot holds it.
    others = [
        (other, it) for other in snapshots.every(project) for it in other.parts if it.common_dir == part.common_dir
    ]
    for holder, held in [(snapshot, part), *others]:
        if held.pack and (data := state.read(os.path.join(holder.folder, held.pack))):
            repo.run("unpack-objects", "-q", stdin=data)
            if repo.start("rev-list", "--quiet", "--objects", *tips, "--not", "--all", "--").finish()[0] == 0:
                return
    raise messages.Problem(
        f"Snapshot {snapshot.id} needs commits that the repository no longer has.", code=messages.UNCHECKED
    )


def _ref(repo: Repo, name: str, oid: str, identity: str) -> Iterator[str]:
    """Put a ref back if that takes nothing from it; otherwise give the commits a branch of their own."""
    now = repo.resolve(name)
    if now == oid:
        return
    if now is None or (name.startswith("refs/heads/") and _advance(repo, name, now, oid)):
        repo.run("update-ref", "-m", f"agentgate restore {identity}", name, oid)
        yield f"{_short(name)} at {oid[:12]}"
    elif (
        repo.resolve(
            beside := f"refs/heads/restored/{identity}/{_short(name).removeprefix('refs/')}".replace(
                "/HEAD", "/detached"
            )
        )
        is None
    ):
        repo.run("update-ref", beside, f"{oid}^{{commit}}")
        yield f"the commits of {_short(name)} as the branch {_short(beside)}"


def _advance(repo: Repo, name: str, now: str, oid: str) -> bool:
    if repo.start("merge-base", "--is-ancestor", now, oid).finish()[0]:
        return False
    root = repo.text("for-each-ref", "--format=%(worktreepath)", name)
    forward = ("merge", "-q", "--ff-only", "--no-overwrite-ignore", "--no-autostash", oid)
    return not root or (os.path.isdir(root) and require(root).start(*forward).finish()[0] == 0)


def _worktree(repo: Repo, part: Part) -> Iterator[str]:
    assert part.commit and part.git_dir
    if part.git_dir == part.common_dir:  # a submodule keeps its git folder, index and all
        state.write(
            os.path.join(part.root, ".git"), os.fsencode(f"gitdir: {os.path.relpath(part.git_dir, part.root)}\n"), 0o666
        )
        repo.run("config", "core.worktree", os.path.relpath(part.root, part.git_dir))
        require(part.root).run("checkout-index", "-aqu", ok=(0, 1))
        require(os.path.dirname(part.root)).start(
            "--literal-pathspecs", "submodule", "-q", "init", "--", part.root
        ).finish()
        yield f"the submodule {part.root}"
        return
    branch = part.head or ""
    free = repo.resolve(branch) == part.commit and not repo.text("for-each-ref", "--format=%(worktreepath)", branch)
    start = [_short(branch)] if free and branch.startswith("refs/heads/") else ["--detach", part.commit]
    GitProcess(repo.common_dir, ("worktree", "add", "-q", part.root, *start)).output()
    yield f"the worktree {part.root}"

"""Take the snapshot that lets a refused command pass, or one of all uncommitted work."""

from __future__ import annotations

import math
from contextlib import closing

from agentgate_hooks import messages
from agentgate_hooks.git.base import find_base
from agentgate_hooks.git.location import locate
from agentgate_hooks.git.trees import FILE, Entry
from agentgate_hooks.guard import removals
from agentgate_hooks.guard.git_args.reader import GitReader
from agentgate_hooks.guard.git_args.repositories import Repositories
from agentgate_hooks.guard.loss import losses
from agentgate_hooks.guard.loss.losses import Loss
from agentgate_hooks.guard.loss.repo_cache import RepoCache
from agentgate_hooks.guard.loss.simulator import Simulator
from agentgate_hooks.guard.loss.worktree import NEW, Worktree
from agentgate_hooks.state import State
from agentgate_hooks.store.checkpoints.journal import Journal
from agentgate_hooks.store.draft import Draft, WorktreeDraft, reason_before
from agentgate_hooks.store.snapshots import Snapshot

MAX_IGNORED = 200 * 2**20


def before(text: str, folder: str) -> Snapshot | None:
    """Take a snapshot of all that a line could overwrite or drop. Return None if there is nothing."""
    project = State(locate(folder))
    lines = list(GitReader.readings(text, folder, math.inf))
    with (
        closing(RepoCache(lines[0].repositories, folder)) as cache,
        Draft(project, reason_before(project, text)) as draft,
    ):
        sims = [sim for line in lines for sim in Simulator(line, cache).run()]
        found = [loss for sim in sims for loss in losses.find(cache, sim)]
        for real in dict.fromkeys(loss.worktree for loss in found):
            own, kept = [loss for loss in found if loss.worktree is real], _start(draft, cache, real)
            checkouts = [sim.checkouts[real] for sim in sims if real in sim.checkouts]
            tracked = [path for path, content in real.committed.items() if content]
            # A deletion is no work, but putting everything back includes it.
            deleted = [path for path in tracked if not real.files[path] and any(it.file(path) for it in checkouts)]
            unstaged = [
                path for path in tracked if not real.staged.get(path, NEW) and any(it.staged(path) for it in checkouts)
            ]
            kept.keep_files([*deleted, *(loss.name for loss in own if loss.kind == losses.FILE)])
            _keep_staged(kept, real, [*unstaged, *(loss.name for loss in own if loss.kind == losses.STAGED)])
            _keep_commits(kept, cache, [loss for loss in own if loss.kind in (losses.STASHED, losses.COMMITS)])
        too_large = removals.files_not_kept(text, folder, project.root, Journal(project).latest().too_large)
        if too_large:
            draft.folder(project.root).keep_files(path for path in too_large if not path.endswith("/"))
        return draft.finish() if found or too_large else None


def everything(folder: str) -> tuple[Snapshot | None, list[str]]:
    """Take a snapshot of all uncommitted work, submodules included. Return it, with advice on what it left out."""
    location, advice, repositories = locate(folder), [], Repositories(math.inf)
    with closing(RepoCache(repositories, folder)) as cache, Draft(State(location), "all uncommitted work") as draft:
        for real in map(cache.worktree, [location, *repositories.submodules(location, True)]):
            real.load_paths({})
            ignored = {*real.ignored} - {*real.untracked}
            advice += [f"not kept: {line.removeprefix('warning: ')[:200]}" for line in dict.fromkeys(real.unreadable)]
            size = sum(status.st_size for status in map(real.disk.status, ignored) if status)
            left_out = ignored if size > MAX_IGNORED else set()
            if left_out:
                way = messages.command("snapshot", "git clean -fdx")
                advice.append(f"ignored files were left out, as they come to {size // 2**20:,} MB; to keep them: {way}")
            files = [
                path for path, content in real.files.items() if content != real.committed[path] and path not in left_out
            ]
            staged = [path for path, content in real.staged.items() if content != real.committed[path]]
            if files or staged:
                kept = _start(draft, cache, real)
                kept.keep_files(files + staged)
                _keep_staged(kept, real, staged)
        return draft.finish() if draft.worktrees else None, advice


def _start(draft: Draft, cache: RepoCache, real: Worktree) -> WorktreeDraft:
    return draft.worktree(real.repo, real.head, cache.head(real))


def _keep_staged(kept: WorktreeDraft, real: Worktree, paths: list[str]) -> None:
    staged = {path: real.staged[path] for path in paths if real.staged[path] != NEW}
    kept.keep_staged({path: Entry(real.modes.get(path, FILE), oid) if oid else None for path, oid in staged.items()})


def _keep_commits(kept: WorktreeDraft, cache: RepoCache, found: list[Loss]) -> None:
    if not found:
        return
    real = found[0].worktree
    history = cache.history(real)
    dropped = {loss.content for loss in found if loss.kind == losses.STASHED}
    kept.saved.stashes = [(entry.oid, entry.message) for entry in history.stash if entry.oid in dropped]
    kept.saved.refs = list({(it.name, it.content) for it in found if it.name == "HEAD" or it.name.startswith("refs/")})
    kept.saved.held = sorted({oid for loss in found for oid in [*loss.commits, *(content for _, content in loss.work)]})
    # Whatever the base does not have goes in: another branch may be gone too by the time this is restored.
    staying = set.intersection(*(loss.remaining_tips for loss in found))
    try:
        base = find_base(real.repo)
    except messages.Problem:
        base = None
    kept.keep_commits({loss.content for loss in found}, {base.commit} if base and base.commit in staying else staying)

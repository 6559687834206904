"""Compare a simulated state with the real one: what was overwritten or dropped, and which of that is lost work."""

from __future__ import annotations

from collections.abc import Iterator

from agentgate_hooks.git import history, versions
from agentgate_hooks.guard.loss.history import STASH
from agentgate_hooks.guard.loss.recoverable import Recoverable
from agentgate_hooks.guard.loss.repo_cache import RepoCache
from agentgate_hooks.guard.loss.sim_state import Checkout, Refs, SimState
from agentgate_hooks.guard.loss.worktree import NEW, Worktree, on_disk

FILE, STAGED, STASHED, COMMITS = "file", "staged", "stash", "commits"


class Loss:
    """A file, staged version, stash entry or tip that is overwritten or dropped. `lost` says whether work goes too."""

    def __init__(self, kind: str, worktree: Worktree, name: str, content: str) -> None:
        self.kind, self.worktree = kind, worktree
        self.name = name
        """A path, a ref, `HEAD`, or a stash entry's `stash@{N}`."""
        self.content = content
        """The content of a file; the id of a commit or a stash entry."""
        self.work: list[tuple[str, str]] = [(name, content)] if kind in (FILE, STAGED) else []
        """Each path and content that is at stake."""
        self.commits: list[str] = []
        self.remaining_tips: set[str] = set()
        """The real commits that refs would still point to."""
        self.lost: list[str] = []
        """The paths whose content nothing would hold."""


def find(cache: RepoCache, sim: SimState) -> list[Loss]:
    """Return all that a simulated state has overwritten or dropped."""
    found = []
    for refs in list(sim.refs.values()):
        checkouts = [it for it in sim.checkouts.values() if it.real.repo.common_dir == refs.real.repo.common_dir]
        recoverable = Recoverable(cache, sim, refs, checkouts)
        losses = [loss for checkout in checkouts for loss in _files(checkout)]
        losses += [*_stash(refs, checkouts[0].real), *_commits(refs, checkouts, recoverable)]
        unrecoverable = recoverable.unrecoverable([(loss.worktree, *item) for loss in losses for item in loss.work])
        for loss in losses:
            loss.remaining_tips = recoverable.tips
            loss.lost = list(dict.fromkeys(path for path, content in loss.work if content in unrecoverable))
        _exempt_regenerable(losses, refs, recoverable)
        found += losses
    return found


def _exempt_regenerable(losses: list[Loss], refs: Refs, recoverable: Recoverable) -> None:
    """Clear the losses that git can make again: what a merge wrote, and a branch that was squashed into the base."""
    files = [loss for loss in losses if loss.lost and loss.kind in (FILE, STAGED)]
    for worktree in {loss.worktree for loss in files}:
        own = [loss for loss in files if loss.worktree is worktree]
        merged = recoverable.written_by_merge(worktree, [(loss.name, loss.content) for loss in own])
        for loss in own:
            if (loss.name, loss.content) in merged:
                loss.lost = []
    for loss in losses:
        newest_dropped = refs.left_out.get(loss.content, loss.content)
        if loss.lost and loss.commits and recoverable.is_squashed_into_base(newest_dropped):
            loss.lost = []


def _files(checkout: Checkout) -> Iterator[Loss]:
    """Yield the files and staged versions that were replaced."""
    real = checkout.real
    gone = [path for path, content in checkout.files.items() if real.files[path] not in (content, real.committed[path])]
    output = real.output_among(gone)
    for path in sorted(gone):
        if (content := real.files[path]) and content != NEW and path not in output:
            yield Loss(FILE, real, path, content)
    if "GIT_INDEX_FILE" in real.repo.variables:  # an index that the command names itself is a script's scratch copy
        return
    for path, content in sorted(checkout.index.items()):
        if (staged := real.staged.get(path)) and staged not in (content, real.committed[path], NEW):
            loss = Loss(STAGED, real, path, staged)
            # A file that was only put back to what is committed has not replaced the staged version with anything.
            if on_disk(real.files[path]) and path not in real.unmerged and not _is_committed(real, path):
                loss.work = []
            yield loss


def _is_committed(real: Worktree, path: str) -> bool:
    status = real.disk.status(path)
    return status is not None and real.disk.oid(path, status, real.repo.object_format) == real.committed[path]


def _stash(refs: Refs, worktree: Worktree) -> Iterator[Loss]:
    if refs.entries is None:
        return
    for at, entry in enumerate(refs.real.stash):
        if entry.oid not in refs.stash:
            loss = Loss(STASHED, worktree, f"stash@{{{at}}}", entry.oid)
            loss.work = refs.real.stash_contents(entry.oid).work()
            yield loss


def _commits(refs: Refs, checkouts: list[Checkout], recoverable: Recoverable) -> Iterator[Loss]:
    """Yield the tips that were moved or deleted, each with the commits that no ref would still reach."""
    first = checkouts[0].real
    tips = [(first, name, refs.real.refs[name]) for name in refs.moved if name in refs.real.refs and name != STASH]
    tips = [tip for tip in tips if not tip[1].startswith("refs/remotes/")]  # the push rules decide about those
    tips += [(it.real, "HEAD", it.real.head) for it in checkouts if not it.real.head.startswith("refs/")]
    if refs.entries is not None:
        tips += [
            (first, "the stash", it.parents[0]) for it in refs.real.stash if it.oid not in refs.stash and it.parents
        ]
    for worktree, name, tip in tips:
        if tip in recoverable.tips and (name not in refs.moved or refs.moved[name]):
            continue
        loss = Loss(COMMITS, worktree, name, tip)
        if tip not in recoverable.tips:
            loss.commits = history.reachable(worktree.repo, [tip], recoverable.tips)
        at_stake = [commit for commit in loss.commits if commit not in recoverable.kept]
        if tip in refs.replayed:
            at_stake = versions.without_copies(worktree.repo, at_stake, recoverable.tips)
        changed = versions.changed_by(worktree.repo, at_stake)
        recoverable.extra_paths.update(version.path for version in changed)
        loss.work = [(version.path, version.new) for version in changed if version.new]
        if tip in refs.squashed:
            loss.work = [(path, content) for path, content in loss.work if content in refs.squashed[tip]]
        if loss.commits or name.startswith("refs/"):
            yield loss

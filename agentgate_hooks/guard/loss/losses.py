"""Compare a world with the present: what has left its place, and which of that is work that nothing still holds."""

from __future__ import annotations

from collections.abc import Iterator

from agentgate_hooks.guard.loss import regenerable
from agentgate_hooks.guard.loss.history import STASH, lines, versions
from agentgate_hooks.guard.loss.holders import Holders
from agentgate_hooks.guard.loss.present import Present
from agentgate_hooks.guard.loss.worktree import NEW, Worktree, on_disk
from agentgate_hooks.guard.loss.world import Checkout, Refs, World

FILE, STAGED, STASHED, COMMITS = "file", "staged", "stash", "commits"


class Loss:
    """Something that leaves its place. `lost` says whether that loses work."""

    def __init__(self, kind: str, worktree: Worktree, name: str, content: str) -> None:
        self.kind, self.worktree = kind, worktree
        self.name = name
        """A path, a ref, `HEAD`, or a stash entry's `stash@{N}`."""
        self.content = content
        """The content of a file; the id of a commit or a stash entry."""
        self.work: list[tuple[str, str]] = [(name, content)] if kind in (FILE, STAGED) else []
        """Each path and content that is at stake."""
        self.commits: list[str] = []
        self.beyond: set[str] = set()
        """The commits that would still be named."""
        self.lost: list[str] = []
        """The paths whose content nothing would hold."""


def find(present: Present, world: World) -> list[Loss]:
    found = []
    for refs in list(world.refs.values()):
        checkouts = [it for it in world.checkouts.values() if it.now.repo.common_dir == refs.now.repo.common_dir]
        holders = Holders(present, world, refs, checkouts)
        losses = [loss for checkout in checkouts for loss in _files(checkout)]
        losses += [*_stash(refs, checkouts[0].now), *_commits(refs, checkouts, holders)]
        unheld = holders.unheld([(loss.worktree, *item) for loss in losses for item in loss.work])
        for loss in losses:
            loss.beyond = holders.tips
            loss.lost = list(dict.fromkeys(path for path, content in loss.work if content in unheld))
        regenerable.excuse(losses, refs, holders)
        found += losses
    return found


def _files(checkout: Checkout) -> Iterator[Loss]:
    now = checkout.now
    gone = [path for path, content in checkout.files.items() if now.files[path] not in (content, now.committed[path])]
    output = now.output_among(gone)
    for path in sorted(gone):
        if (content := now.files[path]) and content != NEW and path not in output:
            yield Loss(FILE, now, path, content)
    # An index that the command names itself is a script's scratch copy.
    for path, content in () if "GIT_INDEX_FILE" in now.repo.variables else sorted(checkout.index.items()):
        if (staged := now.staged.get(path)) and staged not in (content, now.committed[path], NEW):
            loss = Loss(STAGED, now, path, staged)
            # A file that was only put back to what is committed has not replaced the staged version with anything.
            if on_disk(now.files[path]) and path not in now.unmerged and not _is_committed(now, path):
                loss.work = []
            yield loss


def _is_committed(now: Worktree, path: str) -> bool:
    status = now.disk.status(path)
    return status is not None and now.disk.oid(path, status, now.repo.object_format) == now.committed[path]


def _stash(refs: Refs, worktree: Worktree) -> Iterator[Loss]:
    for at, entry in enumerate(refs.now.stash if refs.entries is not None else ()):
        if entry.oid not in refs.stash:
            loss = Loss(STASHED, worktree, f"stash@{{{at}}}", entry.oid)
            loss.work = refs.now.shelved(entry.oid).work()
            yield loss


def _commits(refs: Refs, checkouts: list[Checkout], holders: Holders) -> Iterator[Loss]:
    first = checkouts[0].now
    tips = [(first, name, refs.now.refs[name]) for name in refs.moved if name in refs.now.refs and name != STASH]
    tips = [tip for tip in tips if not tip[1].startswith("refs/remotes/")]  # the push rules decide about those
    tips += [(it.now, "HEAD", it.now.head) for it in checkouts if not it.now.head.startswith("refs/")]
    if refs.entries is not None:
        tips += [
            (first, "the stash", it.parents[0]) for it in refs.now.stash if it.oid not in refs.stash and it.parents
        ]
    for worktree, name, tip in tips:
        if tip in holders.tips and (name not in refs.moved or refs.moved[name]):
            continue
        loss = Loss(COMMITS, worktree, name, tip)
        if tip not in holders.tips:
            listing = worktree.repo.run("rev-list", "--stdin", stdin=lines([tip, *(f"^{it}" for it in holders.tips)]))
            loss.commits = listing.decode().split()
        at_stake = [commit for commit in loss.commits if commit not in holders.kept]
        if tip in refs.replayed:
            at_stake = regenerable.without_copies(worktree.repo, at_stake, holders.tips)
        changed = versions(worktree.repo, lines(at_stake), "-c")
        holders.near.update(path for _, path, _ in changed)
        loss.work = [(path, blobs[-1]) for _, path, blobs in changed if blobs[-1] in refs.folded.get(tip, blobs[-1:])]
        loss.work = [item for item in loss.work if item[1]]
        if loss.commits or name.startswith("refs/"):
            yield loss

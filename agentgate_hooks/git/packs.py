"""Take commits out of a repository as a pack, and put them back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from agentgate_hooks.git.blobs import STREAMING
from agentgate_hooks.git.repo import Repo

_MEMORY = ("--threads=1", "--window-memory=16m")


def pack(repo: Repo, tips: Iterable[str], excluding: Iterable[str]) -> Iterator[bytes]:
    """Yield a pack of all the objects that `tips` reach and `excluding` does not."""
    return repo.start(
        *STREAMING, "pack-objects", "--revs", "--stdout", "-q", *_MEMORY, stdin=_revisions(tips, excluding)
    ).chunks()


def unpack(repo: Repo, chunks: Iterable[bytes]) -> None:
    """Add a pack's objects to the repository."""
    git = repo.start(*STREAMING, "unpack-objects", "-q", stdin=b"")
    for chunk in chunks:
        git.send(chunk)
    git.output()


def is_complete(repo: Repo, tips: Iterable[str]) -> bool:
    """Return whether the repository has every object that these commits need."""
    return repo.start("rev-list", "--quiet", "--objects", *tips, "--not", "--all", "--").finish()[0] == 0


def has_more(repo: Repo, tips: Iterable[str], others: Iterable[str]) -> bool:
    """Return whether `tips` reach a commit that `others` do not."""
    return bool(repo.run("rev-list", "-n1", "--stdin", stdin=_revisions(tips, others)))


def _revisions(tips: Iterable[str], excluding: Iterable[str]) -> bytes:
    return "".join([*(f"{tip}\n" for tip in tips), *(f"^{tip}\n" for tip in excluding)]).encode()

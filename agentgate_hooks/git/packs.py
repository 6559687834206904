"""Take commits out of a repository as a pack, and put them back. Hook calls load this module: keep it light."""

from __future__ import annotations

from agentgate_hooks.git.blobs import STREAMING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from agentgate_hooks.git.repo import Repo

PACK = (*STREAMING, "pack-objects", "--revs", "--stdout", "-q", "--threads=1", "--window-memory=16m")


def pack(repo: Repo, tips: Iterable[str], excluding: Iterable[str]) -> Iterator[bytes]:
    """Yield a pack of all the objects that `tips` reach and `excluding` does not."""
    return repo.start(*PACK, stdin=revisions(tips, excluding)).chunks()


def unpack(repo: Repo, chunks: Iterable[bytes]) -> None:
    """Add a pack's objects to the repository."""
    git = repo.start(*STREAMING, "unpack-objects", "-q", stdin=b"")
    for chunk in chunks:
        git.send(chunk)
    git.output()


def is_complete(repo: Repo, tips: Iterable[str]) -> bool:
    """Return whether the repository has every object that these commits need."""
    return repo.start("rev-list", "--quiet", "--objects", *tips, "--not", "--all", "--").finish()[0] == 0


def revisions(tips: Iterable[str], excluding: Iterable[str]) -> bytes:
    """Return the input that gives git a range of commits."""
    return "".join([*(f"{tip}\n" for tip in tips), *(f"^{tip}\n" for tip in excluding)]).encode()

"""Line differences between pairs of blobs, which no attribute or setting of the repository can alter."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from agentgate_hooks.git import trees
from agentgate_hooks.git.repo import Repo

_PATCH = ("-p", "--text", "--no-renames", "--no-color", "--no-ext-diff", "--no-textconv", "--histogram", "-U3")


def between(private: Repo, pairs: Sequence[tuple[str | None, str | None]]) -> list[list[str]]:
    """Return each pair's hunks, as lines that start with `@`, ` `, `+`, `-` or a backslash. It writes two trees."""
    # The blobs are named by number, so that no file name has to be parsed out of the patch.
    old, new = (_numbered(private, [pair[side] for pair in pairs]) for side in (0, 1))
    asked = ("-c", "diff.suppressBlankEmpty=false", "diff-tree", *_PATCH, old, new, "--")
    patch = os.fsdecode(private.without_index().run(*asked))
    found: list[list[str]] = [[] for _ in pairs]
    for line in patch.split("\n")[:-1]:
        if header := re.match(r"diff --git \D*(\d+) ", line):
            lines = found[int(header[1])]
        elif lines or line.startswith("@@"):
            lines.append(line)
    return found


def lines_with(private: Repo, blobs: Sequence[str], text: str) -> list[str]:
    """Return the lines that hold this text, in any letter case. It costs far less than a patch, and writes one tree."""
    if not blobs:
        return []
    bare = ("-h", "--no-line-number", "--no-column", "--no-color", "--no-recurse-submodules", "--text")
    return private.text("grep", *bare, "-iF", "-e", text, _numbered(private, blobs), "--", ok=(0, 1)).split("\n")


def _numbered(private: Repo, blobs: Sequence[str | None]) -> str:
    listing = "".join(f"{trees.FILE} blob {oid}\t{number}\n" for number, oid in enumerate(blobs) if oid)
    return private.text("mktree", stdin=listing.encode())


def sizes(repo: Repo, oids: Sequence[str]) -> dict[str, int]:
    """Return the size of each blob that exists locally."""
    return {oid: found.size for oid, found in repo.lookup(oids).items()}

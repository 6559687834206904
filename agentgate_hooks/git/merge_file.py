"""Merge three versions of one text. No attribute or merge driver has a say."""

from __future__ import annotations

import os

from agentgate_hooks.git.repo import Repo


def merge(repo: Repo, scratch: str, ancestor: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Return the merged text, or None for a conflict or a binary file. `scratch` is a folder to work in."""
    paths = [os.path.join(scratch, name) for name in ("ours", "ancestor", "theirs")]
    for path, data in zip(paths, (ours, ancestor, theirs), strict=True):
        with open(path, "wb") as file:
            file.write(data)
    status, merged, _ = repo.start("merge-file", "--stdout", "--quiet", *paths).finish()
    return None if status else merged

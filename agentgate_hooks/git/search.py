"""Search the text of a working tree."""

from __future__ import annotations

from collections.abc import Sequence

from agentgate_hooks.git.repo import Repo


def files_matching(repo: Repo, expression: str, endings: Sequence[str]) -> list[str]:
    """Return the files with one of these endings, tracked or not ignored, in which a line matches an extended regex."""
    options = ("--untracked", "--no-recurse-submodules", "--full-name", "-lzIE", "-e", expression)
    return repo.fields("grep", *options, "--", *(f"*{ending}" for ending in endings), ok=(0, 1))

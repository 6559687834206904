"""Search the text of a working tree, or of a stored one."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence

from agentgate_hooks.git.repo import Repo


def files_matching(repo: Repo, expression: str, endings: Sequence[str]) -> list[str]:
    """Return the files with one of these endings, tracked or not ignored, in which a line matches an extended regex."""
    options = ("--untracked", "--no-recurse-submodules", "--full-name", "-lzIE", "-e", expression)
    return repo.fields("grep", *options, "--", *(f"*{ending}" for ending in endings), ok=(0, 1))


def lines_with(repo: Repo, words: Iterable[str], pathspecs: Sequence[str]) -> list[tuple[str, str]]:
    """Return each line that holds one of these words, after its file's path. Files that git ignores are left out."""
    options = ("--untracked", "--no-recurse-submodules", "--full-name", "--no-line-number", "--no-column", "--no-color")
    listed = b"".join(os.fsencode(word) + b"\n" for word in words)
    output = repo.run("grep", *options, "-zIFw", "-f", "-", "--", *pathspecs, stdin=listed, ok=(0, 1))
    return re.findall(r"(?m)^([^\0\n]+)\0(.*)", os.fsdecode(output))


def stored_files_matching(repo: Repo, tree: str, expression: str, pathspecs: Sequence[str]) -> list[str]:
    """Return the files of a tree or commit in which a line matches an extended regex."""
    options = ("--no-recurse-submodules", "--full-name", "-lzIE", "-e", expression)
    found = repo.without_index().fields("grep", *options, tree, "--", *pathspecs, ok=(0, 1))
    return [name.removeprefix(f"{tree}:") for name in found]

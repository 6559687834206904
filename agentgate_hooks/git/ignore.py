"""Ask git what its ignore rules say, and add to those of one clone."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping

from agentgate_hooks.git.process import GitError, GitProcess, config_options, fields, joined
from agentgate_hooks.git.repo import Repo

_CHECK = ("check-ignore", "-z", "--non-matching", "--verbose", "--stdin")
_PATH_REFUSED = ("is beyond a symbolic link", "is in submodule")
_AS_PATTERN = {**{ord(char): f"\\{char}" for char in "\\*?[ "}, ord("\n"): "?", ord("\r"): "?"}


def ignored(repo: Repo, paths: Collection[str], *, tracked_too: bool = False) -> set[str]:
    """Return those of these paths, which need not exist, that git ignores.

    git refuses a path that lies behind a symbolic link. Such a path counts as not ignored.
    """
    found: set[str] = set()
    pending = list(paths)
    options = ["--no-index"] if tracked_too else []
    while pending:
        git = repo.using(GIT_FLUSH="1").start(*_CHECK, *options, stdin=_from_root(pending))
        status, output, errors = git.finish()
        if status not in (0, 1) and not any(reason in errors for reason in _PATH_REFUSED):
            raise GitError("git check-ignore failed.", errors)
        patterns = fields(output)[2::4]
        found.update(path for path, rule in zip(pending, patterns, strict=False) if rule and not rule.startswith("!"))
        refused = pending[len(patterns) : len(patterns) + 1]
        pending = pending[len(patterns) + 1 :]
        if refused:  # so would the rest of its folder be
            pending = [path for path in pending if path.rpartition("/")[0] != refused[0].rpartition("/")[0]]
    return found


def apply_rules(rules: Mapping[str, bytes], paths: Collection[str], deadline: float | None) -> dict[str, bool]:
    """Return whether these .gitignore files alone ignore each path. A path that no rule names is left out."""
    if not rules or not paths:
        return {}
    import tempfile

    # An empty repository, since a real one would add the rules in its own files.
    files = {**rules, ".git/HEAD": b"ref: refs/heads/main\n", ".git/objects/none": b"", ".git/refs/none": b""}
    with tempfile.TemporaryDirectory() as scratch:
        for path, text in files.items():
            os.makedirs(os.path.dirname(os.path.join(scratch, path)), exist_ok=True)
            with open(os.path.join(scratch, path), "wb") as file:
                file.write(text)
        arguments = (*config_options(f"core.excludesFile={os.devnull}"), *_CHECK, "--no-index")
        place = {"GIT_DIR": ".git", "GIT_WORK_TREE": "."}
        patterns = fields(GitProcess(scratch, arguments, place, _from_root(paths), deadline).output(ok=(0, 1)))[2::4]
    return {path: not rule.startswith("!") for path, rule in zip(paths, patterns, strict=True) if rule}


def exclude_file(repo: Repo) -> str:
    return os.path.join(repo.common_dir, "info", "exclude")


def exclude(repo: Repo, paths: Collection[str]) -> None:
    """Have this clone ignore these exact paths too."""
    if not paths:
        return
    os.makedirs(os.path.dirname(exclude_file(repo)), exist_ok=True)
    with open(exclude_file(repo), "ab") as file:
        file.write(os.fsencode("".join(f"\n/{path.translate(_AS_PATTERN)}" for path in paths)))


def _from_root(paths: Collection[str]) -> bytes:
    """Return paths for `--stdin`, each after `./`, or git would read a leading colon as pathspec magic."""
    return joined([f"./{path}" for path in paths])

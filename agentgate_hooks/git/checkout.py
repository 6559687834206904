"""Switch a working tree to a commit, and list how it differs from HEAD."""

from __future__ import annotations

import os

from agentgate_hooks.git.repo import Repo


def detach(repo: Repo, commit: str, *, force: bool = False) -> None:
    """Check out a commit with a detached HEAD, along with the submodules that are set up. `force` discards edits."""
    options = ["--force"] if force else []
    repo.run("checkout", "--quiet", "--detach", *options, commit, "--")
    if os.path.exists(os.path.join(repo.root, ".gitmodules")):
        repo.run("submodule", "--quiet", "update", "--recursive", "--checkout", *options)


def edited_files(repo: Repo) -> list[str]:
    """Return the tracked paths that differ from HEAD, staged or not."""
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=untracked")
    return [row[3:] for row in repo.fields("status", *options)]


def untracked(repo: Repo) -> list[str]:
    """Return the untracked paths that are not ignored. A folder with nothing tracked stands for all that it holds."""
    return repo.fields("ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory")

"""Tell whether git is in the middle of an operation."""

from __future__ import annotations

import os

from agentgate_hooks.git.repo import Repo

_OPERATION_BY_FILE = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


def operation(repo: Repo) -> str | None:
    """Return the name of the merge, rebase or the like that waits to be continued in this worktree."""
    return next((name for file, name in _OPERATION_BY_FILE.items() if os.path.exists(f"{repo.git_dir}/{file}")), None)

"""Resolve revisions as a user types them. A name that means nothing gives None; any other failure raises GitError."""

from __future__ import annotations

import os
from collections.abc import Sequence

from agentgate_hooks.git.repo import Repo


def parse(repo: Repo, revision: str) -> str | None:
    """Return the id that a revision names, with tags peeled."""
    peeled = revision if ":" in revision else f"{revision}^{{}}"
    return repo.text("rev-parse", "-q", "--verify", "--end-of-options", peeled, ok=(0, 1)) or None


def upstream(repo: Repo, branch: str, *, for_push: bool = False) -> str | None:
    """Return the full name of `BRANCH@{upstream}` or `BRANCH@{push}`. `branch` is a full name too."""
    rows = repo.text("for-each-ref", f"--format=%(refname) %({'push' if for_push else 'upstream'})", "--", branch)
    return (
        next((row.removeprefix(f"{branch} ") for row in rows.split("\n") if row.startswith(f"{branch} ")), "") or None
    )


def timestamp(repo: Repo, date: str) -> int:
    """Return the time that git reads a date such as `30.days.ago` as."""
    return int(repo.text("rev-parse", f"--since={date}").partition("=")[2])


def query(repo: Repo, folder: str, subcommand: str, arguments: Sequence[str]) -> str | None:
    """Return the output of a user's own command, which must only read; or None if it fails."""
    status, output, _ = repo.start("-C", folder, subcommand, *arguments).finish()
    return None if status else os.fsdecode(output)

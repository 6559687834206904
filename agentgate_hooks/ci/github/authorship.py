"""Whether every commit of a pull request is its author's, for `except_authors`. Anyone can write a name in a commit."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from agentgate_hooks.ci.github.client import Client, Failed, expecting
from agentgate_hooks.ci.github.event import Pull
from agentgate_hooks.gates.facts import Facts

_GITHUB = "web-flow"
"""The committer of what GitHub signs itself, as it does for Dependabot."""


def verified(client: Client, facts: Facts, pull: Pull) -> tuple[str | None, list[str]]:
    """The author, if a gate excepts them and GitHub vouches for every commit; otherwise any advice."""
    author = pull.author.lower()
    if not any(author == name.lower() for subject in facts.subjects for name in subject.gate.except_authors):
        return None, []
    try:
        with expecting("the commits"):
            theirs = {row["sha"] for row in client.every(f"pulls/{pull.number}/commits") if _is_by(row, author)}
    except Failed as failure:
        return None, [f"{pull.author} is not excepted. {failure.headline}"]
    if other := next((commit.oid for commit in facts.change.commits if commit.oid not in theirs), None):
        return None, [f"{pull.author} is not excepted: GitHub does not verify the commit {other[:12]} as theirs."]
    return pull.author, []


def _is_by(row: Mapping[str, Any], author: str) -> bool:
    """A signature vouches for the committer, so someone else's would not do."""
    named, signer = (
        (user or {}).get("login", "").lower() for user in (row["author"], row.get("committer", row["author"]))
    )
    is_signed = (row["commit"].get("verification") or {}).get("verified") is True
    return is_signed and named == author and signer in (author, _GITHUB)

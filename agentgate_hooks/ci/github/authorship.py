"""Whether a pull request's commits are its author's. Anyone can write a name in a commit, so GitHub is asked."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from agentgate_hooks import policy
from agentgate_hooks.ci.github.client import Client, RequestFailed, expecting
from agentgate_hooks.ci.github.event import DEPENDABOT
from agentgate_hooks.ci.origin import Origin
from agentgate_hooks.ci.targets import PullRequest
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.git.history import Commit

_GITHUB = "web-flow"
"""The committer of what GitHub signs itself, as it does for Dependabot."""


class Authorship(NamedTuple):
    made_all_commits: bool = False
    made_all_work: bool = False
    """Any other commit only adds a signed answer or verdict."""


def verify(origin: Origin, client: Client, facts: Facts, pull: PullRequest) -> Authorship:
    """Return what GitHub verifies. It is asked only where that matters: for `except_authors`, and for Dependabot."""
    author, gates = pull.author.lower(), [gate_target.gate for gate_target in facts.gate_targets]
    is_excepted = any(author in map(str.lower, gate.except_authors) for gate in gates)
    if not is_excepted and not (author == DEPENDABOT and any(gate.checks for gate in gates)):
        return Authorship()
    headline = f"{pull.author} is not excepted" if is_excepted else "No approval can stand in for a check"
    try:
        with expecting("the commits"):
            verified = {row["sha"] for row in client.get_all(f"pulls/{pull.number}/commits") if _is_by(row, author)}
    except RequestFailed as failure:
        origin.advice.append(f"{headline}. {failure.headline}")
        return Authorship()
    others = [commit for commit in facts.change.commits if commit.oid not in verified]
    made_all_work = all(_only_adds_evidence(origin, commit) for commit in others)
    if others and (is_excepted or not made_all_work):
        origin.advice.append(f"{headline}: GitHub does not verify the commit {others[0].oid[:12]} as {pull.author}'s.")
    return Authorship(not others, made_all_work)


def _is_by(row: Mapping[str, Any], author: str) -> bool:
    """Whether the commit names this author, and is signed by them or by GitHub. A signature is the committer's."""
    named, signer = (
        (user or {}).get("login", "").lower() for user in (row["author"], row.get("committer", row["author"]))
    )
    is_signed = (row["commit"].get("verification") or {}).get("verified") is True
    return is_signed and named == author and signer in (author, _GITHUB)


def _only_adds_evidence(origin: Origin, commit: Commit) -> bool:
    # A merge can drop one side's work without touching any file.
    return all(map(policy.is_evidence, commit.touched)) and not origin.repo.resolve(f"{commit.oid}^2")

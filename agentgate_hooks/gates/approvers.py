"""Who may approve a gate: listed people, members of GitHub teams, and each file's code owners."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from agentgate_hooks import messages, policy
from agentgate_hooks.gates.base_policy import LoadedPolicy, file_at
from agentgate_hooks.gates.facts import GateTarget
from agentgate_hooks.gates.values import INVALID, Finding
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.policy import Signer, codeowners
from agentgate_hooks.policy.model import CODE_OWNERS, is_team

Memberships = Mapping[str, Collection[str]]
"""The teams that GitHub has confirmed, by login. All in lower case."""


class Quorum(NamedTuple):
    """A group of a gate's files, and the people who may approve them."""

    names: Sequence[str] | None
    """Listed people, `@login`, `@org/team` and addresses. None stands for all people."""
    files: Sequence[str] = ()

    @property
    def teams(self) -> list[str]:
        return [name for name in self.names or () if is_team(name)]

    def includes(self, person: Signer, memberships: Memberships) -> bool:
        if self.names is None:
            return True
        login = (person.github or "").lower()
        known_as = {person.name, f"@{login}", (person.email or "").lower(), *memberships.get(login, ())}
        return not known_as.isdisjoint(self.names)

    def may_include(self, person: Signer) -> bool:
        """Return whether it includes the person, or would if GitHub confirmed a membership."""
        return self.includes(person, {}) or bool(person.github and self.teams)


def quorums(target: GateTarget) -> list[Quorum]:
    """Return one quorum for the whole gate or, with code owners, one for each set of owners."""
    named = target.gate.approvers
    if named is None or CODE_OWNERS not in named:
        return [Quorum(named)]
    others = [name for name in named if name != CODE_OWNERS]
    by_owners: dict[Sequence[str], list[str]] = {}
    for path, owners in target.owners.items():
        by_owners.setdefault(owners, []).append(path)
    found = [Quorum([*owners, *others] or None, files) for owners, files in by_owners.items()]
    return found or [Quorum(others)]


def is_named(person: Signer, target: GateTarget, memberships: Memberships) -> bool:
    """Return whether a person's yes counts for any of the gate's files."""
    return any(quorum.includes(person, memberships) for quorum in quorums(target))


def teams(target: GateTarget) -> list[str]:
    """Return the GitHub teams whose members may approve."""
    return [name for name in on_github(target) if is_team(name)]


def on_github(target: GateTarget) -> list[str]:
    """Return the teams and logins that may approve by a review, whether or not the policy lists them as people."""
    names = (name for quorum in quorums(target) for name in quorum.names or ())
    return list(dict.fromkeys(name for name in names if name.startswith("@")))


def with_code_owners(
    repo: Repo, loaded: LoadedPolicy, gate_targets: Sequence[GateTarget]
) -> tuple[list[GateTarget], list[str]]:
    """Give each gate that asks code owners the owners of its files. Also return advice on the CODEOWNERS file."""
    if not (loaded.source and any(target.gate.asks_code_owners for target in gate_targets)):
        return list(gate_targets), []
    try:
        path, owners = _read(repo, loaded.source)
    except messages.Problem as problem:
        return [_without_owners(target, problem) for target in gate_targets], []
    found = [
        target._replace(owners={file: owners.of(file) for file in target.files})
        if target.gate.asks_code_owners
        else target
        for target in gate_targets
    ]
    return found, messages.truncate([f"{path}, line {line} is not valid, so it is skipped." for line in owners.skipped])


def _read(repo: Repo, source: str) -> tuple[str, codeowners.CodeOwners]:
    for path in codeowners.LOCATIONS:
        if (data := file_at(repo, source, path, codeowners.MAX_BYTES)) is not None:
            try:
                return path, codeowners.CodeOwners(data.decode("utf-8-sig"))
            except UnicodeDecodeError:
                raise messages.Problem(f"{path} is not UTF-8 text.") from None
    raise messages.Problem("The base has no CODEOWNERS file.")


def _without_owners(target: GateTarget, problem: messages.Problem) -> GateTarget:
    """Shut the gate, except for a change that only repairs the rules. Its files count as unowned."""
    if target.blocker or not target.gate.asks_code_owners:
        return target
    if target.files.keys() <= {policy.PATH, *codeowners.LOCATIONS}:
        return target._replace(owners=dict.fromkeys(target.files, ()))
    step = f"Merge a change that only adds or corrects {codeowners.LOCATIONS[0]} first."
    return target._replace(blocker=Finding(INVALID, f"its code owners are not known. {problem.headline}", (), step))

"""The rules that judge a change, and the built-in gate that guards the rules themselves."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from agentgate_hooks import harness_specs, policy, state
from agentgate_hooks.gates import overruling
from agentgate_hooks.gates.change import Change
from agentgate_hooks.gates.values import POLICY_GATE, STAGES, TESTS_GATE
from agentgate_hooks.git import trees
from agentgate_hooks.git.base import Base
from agentgate_hooks.git.disk import parents
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.messages import Problem
from agentgate_hooks.policy import Check, Gate, Policy, codeowners, methods, patterns
from agentgate_hooks.policy.model import is_team
from agentgate_hooks.shell.executed import executed_files

_SUBAGENT_FOLDERS = "|".join(map(re.escape, harness_specs.SUBAGENT_FOLDERS))
_SUBAGENT = rf"({_SUBAGENT_FOLDERS})/(.+/)?{{}}(\.agent)?\.(md|toml)"


class LoadedPolicy(NamedTuple):
    policy: Policy
    source: str | None
    """The commit or tree that the policy and its criteria are read from; None where there is no policy."""
    verified: bool
    """Whether that is the base."""


def of_base(repo: Repo, base: Base | None, cache: str | None) -> LoadedPolicy | None:
    if not base or (text := file_at(repo, base.commit, policy.PATH)) is None:
        return None
    try:
        return LoadedPolicy(policy.parse(text, f"{base.ref}:{policy.PATH}", cache), base.commit, True)
    except Problem as problem:
        problem.next_step = f"Gates read the policy from {base.ref}. Correct it there, then try again."
        raise


def of_change(change: Change, cache: str | None = None) -> LoadedPolicy:
    if (text := file_at(change.repo, change.tree_id, policy.PATH)) is None:
        return LoadedPolicy(Policy(), None, False)
    return LoadedPolicy(policy.parse(text, policy.PATH, cache), change.tree_id, False)


def file_at(repo: Repo, treeish: str, path: str, max_bytes: int = policy.MAX_BYTES) -> bytes | None:
    """Return a file of the rules from a tree, following any symbolic links inside the tree."""
    with repo.batched() as repo:
        route = trees.follow_links(repo, treeish, [path])[path]
        entry = trees.entries(repo, treeish, route[-1:]).get(route[-1])
        if entry and entry.mode in (trees.FILE, trees.EXECUTABLE) and (found := repo.lookup([entry.oid])):
            if found[entry.oid].size > max_bytes:
                raise state.too_large(f"{path} in {treeish[:12]}", max_bytes)
            return repo.objects([entry.oid])[entry.oid]
    if not entry and route == [path]:
        return None
    raise Problem(f"{path} is not a file of the repository in {treeish}.", (), "Commit it as a plain file.")


def policy_gate(rules: Policy) -> Gate:
    """Return the built-in gate for changes to the rules.

    It is as strict as the strictest gate, but never needs more approvals than there are people, or nobody could ever be
    added.
    """
    gates = [gate for gate in rules.gates.values() if not gate.deny]
    needed = max([1, *(gate.approvals for gate in gates)])
    if not any(map(is_team, rules.default_approvers or ())):
        needed = min(needed, max(1, len(rules.people)))
    at = min((gate.at for gate in gates if gate.paths), key=STAGES.index, default=Gate.at)
    return _built_in(POLICY_GATE, needed, at, rules)


def tests_gate(rules: Policy) -> Gate:
    """Return the gate that asks a person about weakened tests. It holds from where the first gate with checks does."""
    is_taken = TESTS_GATE in map(str.lower, rules.gates)  # a policy written before this gate existed may use its name
    at = min((gate.at for gate in rules.gates.values() if gate.checks), key=STAGES.index, default=Gate.at)
    return _built_in(f"built-in-{TESTS_GATE}" if is_taken else TESTS_GATE, 1, at, rules)


def built_in_gates(rules: Policy) -> list[Gate]:
    return [policy_gate(rules), tests_gate(rules), *overruling.gates(rules).values()]


def _built_in(name: str, approvals: int, at: str, rules: Policy) -> Gate:
    # People without keys answer on a pull request, so the change must be able to get that far.
    can_answer_here = rules.lists_nobody or sum(bool(person.keys) for person in rules.people.values()) >= approvals
    return Gate(
        name=name, approvals=approvals, at=at if can_answer_here else Gate.at, approvers=rules.default_approvers
    )


def rule_files(repo: Repo, loaded: LoadedPolicy) -> Callable[[str], bool]:
    """Return a test for the files that the built-in gate covers, besides `pipelines`."""
    checks = list(loaded.policy.checks.values())
    named = {policy.PATH, *(path for check in checks for path in _named(check, loaded.policy))}
    if any(gate.asks_code_owners for gate in loaded.policy.gates.values()):
        named.update(codeowners.LOCATIONS)
    if loaded.source:
        named |= _behind_links(repo, loaded.source, named)
    tests = [_own_files(check, loaded.policy) for check in checks]
    # A folder or a submodule on the way to a named file can be replaced whole.
    above = parents(named)
    return lambda path: path in named or path in above or any(test(path) for test in tests)


def _own_files(check: Check, rules: Policy) -> Callable[[str], object]:
    if check.uses is None and (subagent := methods.subagent(check)):
        is_subagent = re.compile(_SUBAGENT.format(re.escape(subagent)), re.I).fullmatch
        is_clients = patterns.matcher(_client_files(check.agent))
        return lambda path: is_subagent(path) or is_clients(path)
    return patterns.matcher(check.uses or (), rules.translations)


def _client_files(agent: str | None) -> tuple[str, ...]:
    """Return the settings and instructions through which a change could steer its own reviewer."""
    if not agent:
        return ()
    from agentgate_hooks.checks import clients

    return clients.BY_NAME[agent].project_files


def _named(check: Check, rules: Policy) -> Iterable[str]:
    if check.criteria:
        yield check.criteria
    if check.uses is not None:
        yield from (
            posixpath.normpath(pattern.lstrip("/")) for pattern in check.uses if not re.search(r"[*?\[!]", pattern)
        )
    elif check.run:
        output = patterns.matcher(check.may_change, rules.translations)
        files = executed_files(check.run, with_prompts=not check.by_exit_code)
        paths = (posixpath.normpath(posixpath.join(check.cwd, file)) for file in files)
        yield from (path for path in paths if not output(path))


def _behind_links(repo: Repo, source: str, paths: Iterable[str]) -> set[str]:
    """Return the files that these paths lead to through symbolic links."""
    routes = trees.follow_links(repo, source, paths).values()
    return {path for route in routes for path in route[1:] if not f"{path}/".startswith("../")}

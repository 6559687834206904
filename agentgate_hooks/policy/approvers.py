"""Spell out `groups` and each gate's `from` as people, teams and code owners."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from agentgate_hooks.policy.model import CODE_OWNERS, is_team
from agentgate_hooks.policy.validate import Error, nearest

TEAM = r"@[A-Za-z0-9][A-Za-z0-9_-]*/[A-Za-z0-9_][A-Za-z0-9._-]*"


def resolve(policy: dict[str, Any]) -> Iterator[Error]:
    """Replace each gate's `from` by its `approvers`. Yield each key that is wrong, with the complaint."""
    people = {name.lower(): [name] for name in policy.get("people", {})}
    known = {"codeowners": [CODE_OWNERS], **people}
    for name, members in policy.get("groups", {}).items():
        if name.lower() in known:
            yield ("groups", name), "has a name that `from` already takes for something else; choose another"
        yield from _spell_out(("groups", name), members, people, "`people`")
        known[name.lower()] = members
    gates, named = policy.get("gates", {}), []
    for name, gate in gates.items():
        if "from" in gate:
            gate["approvers"] = gate.pop("from")
            yield from _spell_out(("gates", name, "from"), gate["approvers"], known, "`people` or `groups`")
            yield from _errors_of_size(("gates", name, "from"), gate)
            named += gate["approvers"]
    if named and not people:
        policy["default_approvers"] = list(dict.fromkeys(named))
        for gate in gates.values():
            gate.setdefault("approvers", policy["default_approvers"])


def _spell_out(key: tuple[str, ...], names: list[str], known: dict[str, list[str]], where: str) -> Iterator[Error]:
    """Replace each name in the list by those that it stands for."""
    found = []
    for name in names:
        if name.lower() in known:
            found += known[name.lower()]
        elif re.fullmatch(TEAM, name):
            found.append(name.lower())
        elif "@" in name or "/" in name:
            yield key, f'names `{name}`. Write a team as "@org/team", and a person by their name in `people`'
        else:
            yield key, f"names `{name}`, which is not in {where}. {nearest(name, known)[:-1]}"
    names[:] = dict.fromkeys(found)


def _errors_of_size(key: tuple[str, ...], gate: dict[str, Any]) -> Iterator[Error]:
    names, needed = gate["approvers"], gate.get("approvals", 0)
    if CODE_OWNERS in names or sum(not is_team(name) for name in names) >= needed:
        return
    if not any(map(is_team, names)):
        yield key, f"names fewer people than the {needed} approvals that the gate needs"
    elif "inputs" in gate or gate.get("at", "merge") != "merge":
        yield key, "relies on a team, whose members only CI can read, so the gate needs `paths` and `at: merge`"

"""Requests for one tool call, and the standing permissions that the answer "always" leaves."""

from __future__ import annotations

import json
from typing import NamedTuple

from agentgate_hooks import record, state

KIND = "permission"
YES, ALWAYS, NO = "approve", "always", "stop"
_FOLDER = "always-1"


class Standing(NamedTuple):
    id: str
    rule: str
    profile: str
    """Empty for the main agent."""
    by: str
    time: str


def _identity(rule: str, profile: str) -> str:
    return state.short_name(f"{profile}\0{rule}")[:12]


def grant(project: state.State, rule: str, profile: str, by: str) -> Standing:
    standing = Standing(_identity(rule, profile), rule, profile, by, record.timestamp())
    state.write(project.shared(_FOLDER, standing.id), json.dumps(standing._asdict()).encode())
    return standing


def every(project: state.State) -> list[Standing]:
    found = (_load(project, name) for name in state.names(project.shared(_FOLDER)))
    return sorted(filter(None, found), key=lambda standing: standing.time)


def find(project: state.State, rule: str, profile: str) -> Standing | None:
    standing = _load(project, _identity(rule, profile))
    return standing if standing and (standing.rule, standing.profile) == (rule, profile) else None


def revoke(project: state.State, standing: Standing) -> None:
    state.remove(project.shared(_FOLDER, _identity(standing.rule, standing.profile)))


def _load(project: state.State, name: str) -> Standing | None:
    try:
        return Standing(**json.loads(state.read(project.shared(_FOLDER, name)) or b""))
    except (ValueError, TypeError):  # one that cannot be read grants nothing
        return None

"""This machine's consent to unattended runs. They also need `mode: unattended` in the policy."""

from __future__ import annotations

import json
import os

from agentgate_hooks import record, state
from agentgate_hooks.git.location import locate


def _file(project: state.State) -> str:
    # Outside the repository, so that no clone or copy of it brings the consent along.
    repository = locate(project.root).common_dir or project.root
    return os.path.join(state.user_folder(), "consents", state.short_name(repository))


def give(project: state.State, by: str) -> None:
    entry = {"version": 1, "root": project.root, "by": by, "time": record.timestamp()}
    state.write(_file(project), json.dumps(entry).encode())


def withdraw(project: state.State) -> None:
    state.remove(_file(project))


def is_ci() -> bool:
    names = ("CI", "GITHUB_ACTIONS", "JENKINS_URL", "TF_BUILD", "TEAMCITY_VERSION")
    return any(os.environ.get(name, "").lower() not in ("", "0", "false") for name in names)


def given(project: state.State) -> bool:
    """Return whether this machine consented for this repository. On a CI runner it never has."""
    if is_ci():
        return False
    try:
        return bool(json.loads(state.read(_file(project)) or b"")["version"] == 1)
    except (ValueError, KeyError, TypeError):
        return False

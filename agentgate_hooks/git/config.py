"""Where git's settings come from, and how to give it more without writing a file."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from agentgate_hooks.git.process import GitProcess, fields
from agentgate_hooks.git.repo import Repo

_END_MARK = "agentgate.endofusersettings"


def as_variables(settings: Sequence[tuple[str, str]]) -> dict[str, str]:
    """Return the environment variables that add these settings to any that this process's environment holds."""
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for number, (key, value) in enumerate(settings, first):
        variables[f"GIT_CONFIG_KEY_{number}"] = key
        variables[f"GIT_CONFIG_VALUE_{number}"] = value
    return variables


def files(repo: Repo) -> dict[str, str]:
    """Return the scope, such as `global` or `local`, of each file that git reads settings from, includes too."""
    listing = repo.fields("config", "--list", "--show-scope", "--show-origin", "--name-only", "-z")
    return {
        os.path.join(repo.root, source.removeprefix("file:")): scope
        for scope, source in zip(listing[::3], listing[1::3], strict=True)
        if source.startswith("file:")
    }


def read_all(git_dir: str | None, variables: Mapping[str, str], deadline: float | None) -> list[tuple[str, str]]:
    """Return each key and value that the user's own git would see, in order, without those that agentgate gives git."""
    # git appends the `-c` options of our command line to this variable, so they come after the mark.
    inherited = f"{os.environ.get('GIT_CONFIG_PARAMETERS', '')} '{_END_MARK}=true'".lstrip()
    variables = {**variables, "GIT_DIR": git_dir or os.devnull, "GIT_CONFIG_PARAMETERS": inherited}
    rows = fields(GitProcess("/", ("config", "-z", "--list"), variables, deadline=deadline).output())
    while rows.pop() != f"{_END_MARK}\ntrue":
        pass
    return [(key, value if has_value else "true") for key, has_value, value in (row.partition("\n") for row in rows)]

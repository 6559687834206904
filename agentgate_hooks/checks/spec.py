"""Build a check's definition from the working tree's policy and the caller's options."""

from __future__ import annotations

import os
from collections.abc import Sequence

from agentgate_hooks import policy, state
from agentgate_hooks.checks import reporting
from agentgate_hooks.checks.results import RunMethod
from agentgate_hooks.checks.session import CheckSpec
from agentgate_hooks.messages import Problem, command


def resolve(
    project: state.State,
    rules: policy.Policy,
    name: str,
    *,
    by: str | None = None,
    checker: str = "",
    criteria: Sequence[str] | None = None,
    **overrides: object,
) -> CheckSpec:
    """`by` and `checker` say how the verdict is made, if not as declared. `overrides` are keys of the check."""
    declared = next((check for check in rules.checks.values() if check.name.lower() == name.lower()), None)
    if declared is None and by is None:
        from agentgate_hooks.policy.validate import nearest

        facts = [nearest(name, rules.checks)] if rules.checks else []
        options = ["--exit-code"] if reporting.runs_tests(name) else []
        words = ["sh", "-c", name] if " " in name and not os.path.exists(name) else [name]
        step = f"Name one of its checks, or put a command after `--`: {command('check', *options, '--', *words)}"
        raise Problem(f"The policy has no check named {name}.", facts, step)
    given = {key: value for key, value in overrides.items() if value}
    check = policy.Check(**{"name": name, **(vars(declared) if declared else {}), **given})
    if criteria is None:
        criteria = _declared_criteria(project, check.criteria) if check.criteria else ()
    if criteria and check.by_exit_code:
        raise Problem("An exit code cannot answer criteria.", (), "Leave out the criteria, or the exit-code verdict.")
    return CheckSpec.of(check, criteria, way=RunMethod.of(check, by, checker), required=rules.record.required)


def _declared_criteria(project: state.State, name: str) -> list[str]:
    path = os.path.join(project.root, name)
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe would hang; only --criteria may name one
        raise Problem(f"The criteria in {name} are not a regular file.", (), "Name a file that holds a numbered list.")
    return read_criteria(path, name)


def read_criteria(path: str, shown: str | None = None) -> list[str]:
    from agentgate_hooks.checks import criteria

    try:
        with open(path, "rb") as file:
            return criteria.parse(file.read(criteria.MAX_BYTES + 1), shown or path)
    except OSError as error:
        step = "Name a file that holds a numbered list."
        raise Problem(f"The criteria in {shown or path} cannot be read: {error.strerror}.", (), step) from None

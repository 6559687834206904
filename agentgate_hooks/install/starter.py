"""The first policy of a project."""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Sequence

from agentgate_hooks.install.suite_finder import Suite
from agentgate_hooks.policy.methods import CLIENTS


def policy(suites: Sequence[Suite]) -> str:
    off = "" if suites else "# "
    checks = _by_name(suites or [Suite("", "", "make test")])
    lines = "\n".join(f"  {off}{name}: {_keys(suite)}" for name, suite in checks.items())
    commands = " && ".join(dict.fromkeys(suite.setup for suite in suites if suite.setup))
    setup = f"\n# Run once in each scratch checkout.\nsetup: {json.dumps(commands)}\n" if commands else ""
    return f"""\
# agentgate's policy. Gates read it from the base branch, so commit it there.
version: 1
{setup}
checks:
  # `agentgate check` runs what the gates need. If a change edits tests, the earlier ones run on it too.
{lines}
  # Your agent's `checker` subagent. Add `criteria: FILE` to give it a numbered list to answer.
  review: {{subagent: checker}}
{_agent_offer()}
gates:
  # Work reaches the base branch only with a pass of these checks for exactly that content.
  # Add `review` to need the checker's pass too.
  {off}code: {{paths: ["**"], checks: [{", ".join(checks)}]}}
  # To need a person's yes:
  # payments: {{paths: [src/payments/], approvals: 1}}
  # To keep files out of every commit:
  # credentials: {{paths: ["*.pem", .env], deny: true}}
"""


def _agent_offer() -> str:
    if not (client := next(filter(shutil.which, CLIENTS), None)):
        return ""
    return (
        "  # Or, in its place, a reviewer that agentgate starts itself, also in CI. Each review is a paid run.\n"
        f"  # review: {{agent: {client}}}\n"
    )


def _by_name(suites: Sequence[Suite]) -> dict[str, Suite]:
    named: dict[str, Suite] = {}
    for suite in suites:
        folder = re.sub(r"[^A-Za-z0-9]+", "-", suite.folder).strip("-")[-40:]
        choices = [f"tests-{folder}"] if folder and suites[1:] else ["tests"]
        choices += [f"{choices[0]}-{suite.language}", f"tests-{len(named) + 1}"]
        named[next(name for name in choices if name.lower() not in map(str.lower, named))] = suite
    return named


def _keys(suite: Suite) -> str:
    run = f"'{suite.run}'" if '"' in suite.run and "'" not in suite.run else json.dumps(suite.run)
    optional = {"cwd": suite.folder, "env": suite.env, "may_change": suite.may_change}
    more = "".join(f", {key}: {json.dumps(value, ensure_ascii=False)}" for key, value in optional.items() if value)
    return f"{{run: {run}, verdict: exit-code{more}}}"

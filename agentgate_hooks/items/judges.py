"""A builder must not earn done by rewriting what judges it.

The built-in gate only advises while nobody is listed, opens by itself unattended, and does not know `integrate`.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from agentgate_hooks.gates import values
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.gates.values import Report
from agentgate_hooks.items.job import Job
from agentgate_hooks.policy.patterns import matcher

_PROGRAM = re.compile(
    r"""(?:^|[;&|(\n])\s*(?:(?:\w+=\S*|exec|env|uv run)\s+)*"""
    r"""(?:(?:\S*/)?(?:(?:ba|da|z)?sh|python[\d.]*|node|ruby|perl|source|\.)\s+(?:-\w+\s+)*)?"""
    r"""(?:"([^"]+)"|'([^']+)'|([^\s;&|()<>]+))"""
)


def programs(command: str) -> Iterator[str]:
    """The files that a shell command would execute. Those that it only reads are the work, not the judge."""
    for groups in _PROGRAM.findall(command):
        yield posixpath.normpath(re.sub(r"^\$\{?\w+\}?/", "", "".join(groups)))


def are_untouched(job: Job, facts: Facts, report: Report) -> bool:
    """Otherwise the item goes to a person, unless one has already approved those very files."""
    checks = [facts.rules.checks[name] for name in facts.checks]
    commands = [facts.rules.items.integrate, *(check.run for check in checks if check.uses is None)]
    run = {path for command in commands if command for path in programs(command)}
    is_used = matcher([pattern for check in checks for pattern in check.uses or ()])
    signed = [gate for gate in report.gates if gate.approvals and values.AUTOMATIC not in gate.flags]
    seen = {path for gate in signed for path in gate.files}
    touched = [
        path for path, old, _ in facts.change.files if path not in seen and ((old and path in run) or is_used(path))
    ]
    if touched:
        step = "Have the builder put them back; or look at the change, and force the item."
        job.hand_over("the work changes the files that judge it, and no person approved that", step, facts=touched)
    return not touched

"""Keep a builder from passing by editing the files that its checkers run.

The built-in gate is not enough: it opens by itself in unattended runs, and does not cover `integrate`.
"""

from __future__ import annotations

from agentgate_hooks.gates import values
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.gates.values import GateResult, Report
from agentgate_hooks.items.job import Job
from agentgate_hooks.policy.patterns import matcher
from agentgate_hooks.shell.executed import executed_files


def are_untouched(job: Job, facts: Facts, report: Report) -> bool:
    """Return whether the work leaves its checkers' files alone, or a person approved the edits.

    If not, hand it over.
    """
    checks = [facts.rules.checks[name] for name in facts.checks]
    commands = [facts.rules.items.integrate, *(check.run for check in checks if check.uses is None)]
    executed = {path for command in commands if command for path in executed_files(command)}
    is_used = matcher([pattern for check in checks for pattern in check.uses or ()])
    signed = [gate for gate in report.gates if gate.approvals and values.AUTOMATIC not in gate.flags]
    approved = {path for gate in signed for path in gate.files}
    touched = [
        path
        for path, old, _ in facts.change.files
        if path not in approved and ((old and path in executed) or is_used(path))
    ]
    if touched:
        step = "Have the builder put them back; or look at the change, and force the item."
        if pending := next((gate for gate in report.gates if _asks_about(gate, touched)), None):
            step = f"Have the builder put them back. Or agree, in {job.work.root}: {pending.approval.next_step}"
        job.hand_over("the work changes the files that judge it, and no person approved that", step, facts=touched)
    return not touched


def _asks_about(gate: GateResult, paths: list[str]) -> bool:
    return gate.approval.status != values.OPEN and set(paths) <= set(gate.files)

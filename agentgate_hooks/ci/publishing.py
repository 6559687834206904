"""Report an outcome in the log, in files, and in the CI system's own ways. No failure here changes it."""

from __future__ import annotations

import os

from agentgate_hooks import messages, state
from agentgate_hooks.checks.verdict import PASS
from agentgate_hooks.ci import junit, next_steps, summary
from agentgate_hooks.ci.job import Job
from agentgate_hooks.ci.outcome import Outcome
from agentgate_hooks.gates import formatting, values


def publish(job: Job, outcome: Outcome, junit_file: str | None, markdown_file: str | None) -> None:
    job.log.say(_log_text(outcome))
    if junit_file:
        _write(job, junit_file, junit.render(outcome))
    if markdown_file:
        _write(job, markdown_file, summary.render(outcome))
    job.publish(outcome)


def hand_over(job: Job, outcome: Outcome) -> None:
    """Report a job that only runs the checks. The gates are another job's to judge."""
    from agentgate_hooks.ci import handover

    checks = [check for row in outcome.rows for check in row.gate.checks if check.how == values.SUPPLIED]
    failed = [check for check in checks if check.verdict and check.verdict.outcome != PASS]
    job.log.say("\n".join(dict.fromkeys(messages.printable(check.finding.reason) for check in checks)))
    job.hand_over(handover.pack([result.state for result in outcome.results]), ok=not failed)


def _log_text(outcome: Outcome) -> str:
    gates = [
        gate._replace(name=label, next_step="\n".join(next_steps.to_open(gate, pull)) if gate.blocks else "")
        for label, gate, pull in outcome.rows
    ]
    lines = [messages.printable(f"open {formatting.summary(gate)}") for gate in gates if not gate.blocks]
    lines += map(str, outcome.problems)
    if refusal := formatting.refusal(gates, "This work is not done"):
        lines.append(str(refusal))
    if outcome.ok and not gates:
        lines.append(outcome.headline)
    if outcome.ok:
        lines.append(messages.advice(outcome.advice))
    else:  # beside a refusal, advice joins the facts
        lines += [f"  {messages.printable(line)}" for line in outcome.advice]
    return next_steps.portable("\n".join(filter(None, lines)))


def _write(job: Job, path: str, text: str) -> None:
    try:
        state.write(os.path.abspath(path), text.encode(), 0o644)  # it replaces a link, which the change could supply
    except OSError as error:
        job.log.say(f"{path} could not be written: {error.strerror}")

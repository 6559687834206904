from __future__ import annotations

import os
from typing import Any

import click

from agentgate_hooks import messages
from agentgate_hooks.ci import evaluation, publishing, pull_request, systems
from agentgate_hooks.ci.job import Options
from agentgate_hooks.ci.outcome import Outcome
from agentgate_hooks.cli import output


@click.command("ci")
@click.option("--base", default="", metavar="REV", help="A branch or a full commit id. Default: the job's own base.")
@click.option(
    "--run-checks",
    type=click.Choice(pull_request.RUN_CHECKS, case_sensitive=False),
    default=pull_request.ALWAYS,
    help="Run the gates' checks here: true (default), false, or approved (once the change is approved). "
    "For two jobs on GitHub: only in the first, and elsewhere in the second.",
)
@click.option("--verdicts", default="", metavar="TEXT", help="With `--run-checks elsewhere`: the first job's output.")
@click.option(
    "--rerun-unless",
    type=click.Choice(("success", "failure")),
    help="Judge nothing: run this commit's earlier runs again, unless they ended with this result.",
)
@click.option(
    "--accept-unsigned",
    is_flag=True,
    help="Outside GitHub and GitLab: only people with write access start this job, so unsigned approvals count.",
)
@click.option("--junit", metavar="FILE", help="Write a JUnit report. Outside GitHub: agentgate-junit.xml.")
@click.option("--markdown", metavar="FILE", help="Write the summary. Outside GitHub: agentgate-summary.md.")
@output.json_option
def command(rerun_unless: str | None, junit: str | None, markdown: str | None, as_json: bool, **options: Any) -> int:
    """Judge the change in a CI job, and report there.

    It judges the head against the tip of the base, and runs the checks without the job's token. GitHub Actions and
    GitLab CI tell it the base; elsewhere, give --base. On GitHub, reviews count as approvals, read with GITHUB_TOKEN.
    """
    job = systems.detect(os.environ)(dict(os.environ), 2 if as_json else 1, Options(**options))
    if rerun_unless:
        done = job.restart_outdated(rerun_unless)
        if as_json:
            output.document({"ok": not done.warnings, **done._asdict()})
        return messages.PASS
    try:
        outcome = evaluation.evaluate(job)
    except Exception as error:  # it has to reach the reports too, and the log only as escaped text
        if os.environ.get("AGENTGATE_DEBUG"):
            raise
        outcome = Outcome(problems=[messages.as_problem(error)])
    if job.options.run_checks == pull_request.ONLY and not outcome.problems:
        # Only a step that ended well hands anything over, so a check that kills it cannot leave verdicts behind.
        publishing.hand_over(job, outcome)
        if as_json:
            output.document(outcome.to_json())
        return messages.PASS
    default_junit, default_markdown = job.default_reports
    publishing.publish(job, outcome, junit or default_junit, markdown or default_markdown)
    if as_json:
        output.document(outcome.to_json())
    return outcome.exit_code

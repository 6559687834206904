from __future__ import annotations

import click

from agentgate_hooks import messages
from agentgate_hooks.cli import output
from agentgate_hooks.git.location import locate
from agentgate_hooks.git.repo import require
from agentgate_hooks.install import diagnosis


@click.command("doctor")
@click.option("--user", "for_user", is_flag=True, help="Test only the hooks of `init --user` and of plugins.")
@output.json_option
def command(for_user: bool, as_json: bool) -> int:
    """Test that each hook runs, and say what is left to do."""
    if for_user or (not locate(".").git_dir and diagnosis.has_user_hooks(".")):
        findings, advice = diagnosis.diagnose_user()
    else:
        findings, advice = diagnosis.diagnose(require())
    failures = [finding for finding in findings if not finding.ok]
    if as_json:
        output.document({"ok": not failures, "findings": [finding._asdict() for finding in findings], "advice": advice})
        return messages.FAIL if failures else messages.PASS
    for finding in findings:
        if finding.ok:
            output.say(f"{finding.name}: {finding.detail}", lead="ok  ", colour="green")
    if not failures:
        output.advise(advice)
        return messages.PASS
    facts = [*(f"{failure.name}: {failure.detail}" for failure in failures), *advice]
    steps = "\n".join(dict.fromkeys(failure.next_step for failure in failures))
    raise messages.Problem("Not everything is in force.", facts, steps, messages.FAIL)

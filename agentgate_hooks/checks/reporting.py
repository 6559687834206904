"""A result in words."""

from __future__ import annotations

from agentgate_hooks import messages
from agentgate_hooks.checks import verdict
from agentgate_hooks.checks.results import Result
from agentgate_hooks.worktree import build_output


def refusal(result: Result) -> messages.Problem | None:
    """Why there is no verdict to use, for a result that is void or unchecked."""
    if result.outcome in (verdict.PASS, verdict.FAIL):
        return None
    if result.next_step or result.facts:
        return messages.Problem(result.reason, result.facts, result.next_step, result.exit_code)
    step = "Put that right, then run the check again."
    if result.cause == verdict.NO_VERDICT and result.way.by in ("run", "command"):
        key = "`verdict: exit-code`" if result.way.by == "run" else "--exit-code"
        step = f"If its exit status is the verdict, as for a test runner, add {key}."
    elif result.cause == verdict.NOT_STARTED and result.way.by == "command":
        step = "Name a program on PATH. No shell reads the words after `--`; for a shell line, use: -- sh -c 'LINE'"
    headline = f"The work was not checked: {result.reason.rstrip('.')}."
    return messages.Problem(headline, criteria_lines(result), step, result.exit_code)


def criteria_lines(result: Result) -> list[str]:
    lines = []
    for number, text, status, note in result.criteria:
        aside = f" ({note})" if text and note and status != verdict.MET and note != text else ""
        lines.append(f"{f'{number}. ' if number else ''}{status}: {text or note}{aside}")
    return lines


def weakened_lines(result: Result) -> list[str]:
    """Return what the earlier tests showed, if a person has to agree to it."""
    if not (result.earlier and result.earlier.weakened):
        return []
    return [result.earlier.weakened, *(f"  {name}" for name in messages.truncate(result.earlier.tests, 10))]


def advice(result: Result) -> list[str]:
    made = [path for path in result.made if not build_output.is_output(".", path)]
    named = (
        ("the checker made {}; commit, remove or ignore what it makes", made),
        ("the checker touched {}, leaving the same bytes", result.rewritten),
        ("the checker changed {}, as `may_change` allows", result.allowed),
        ("{} holds uncommitted work, so this verdict opens no gate", result.dirty_submodules),
    )
    lines = [wording.format(", ".join(messages.truncate(paths, 5))) for wording, paths in named if paths]
    if result.partial:
        lines.append("there are too many untracked files, so only tracked files were compared")
    return lines

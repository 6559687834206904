"""A result in words."""

from __future__ import annotations

import re

from agentgate_hooks import messages
from agentgate_hooks.checks import verdict
from agentgate_hooks.checks.results import Result
from agentgate_hooks.policy import methods
from agentgate_hooks.suites import conventions
from agentgate_hooks.worktree import build_output

_AGENT_WORDS = {*methods.CLIENTS, "agent", "aider", "cursor", "droid", "goose", "llm", "qwen", "review", "reviewer"}
_TOOL_WORDS = {
    *("make", "just", "tox", "nox", "ruff", "mypy", "npm", "pnpm", "yarn", "bun", "jest", "mocha", "tsc"),
    *("go", "cargo", "mvn", "gradle", "gradlew", "rspec", "rake", "phpunit", "dotnet", "true"),
}


def refusal(result: Result) -> messages.Problem | None:
    """Why there is no verdict to use, for a result that is void or unchecked."""
    if result.outcome in (verdict.PASS, verdict.FAIL):
        return None
    if result.next_step or result.facts:
        return messages.Problem(result.reason, result.facts, result.next_step, result.exit_code)
    headline = f"The work was not checked: {result.reason.rstrip('.')}."
    return messages.Problem(headline, details(result), _next_step(result), result.exit_code)


def _next_step(result: Result) -> str:
    method, checker = result.way.method, result.way.checker
    if method == methods.AGENT and result.cause in (verdict.OUTAGE, verdict.NOT_STARTED):
        return f"See that `{checker}` is installed, signed in and outside any sandbox, then run the check again."
    if result.cause == verdict.NOT_STARTED and method == methods.COMMAND:
        return "Name a program on PATH. No shell reads the words after `--`; for a shell line, use: -- sh -c 'LINE'"
    if result.cause != verdict.NO_VERDICT or method not in (methods.RUN, methods.COMMAND):
        return "Put that right, then run the check again."
    # An agent exits with 0 whatever it finds, so going by its exit status would pass everything.
    if runs_tests(checker):
        key = "`verdict: exit-code`" if method == methods.RUN else "--exit-code"
        return f"If its exit status is the verdict, as for a test runner, add {key}."
    return "Have the checker begin its answer with `VERDICT: PASS` or `VERDICT: FAIL`."


def runs_tests(command: str) -> bool:
    """Return whether a command looks like a test runner or a linter, and names no agent."""
    words = set(re.findall(r"[a-z]+", command.lower()))
    return not words & _AGENT_WORDS and bool(words & _TOOL_WORDS or re.search("test|lint", command))


def details(result: Result) -> list[str]:
    """Return what a reviewer said: its answer to each criterion, and its findings."""
    return [*criteria_lines(result), *map(str, result.findings)]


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
    snapshots = [path for path in made if conventions.is_snapshot(path)]
    made = [path for path in made if not conventions.is_snapshot(path)]
    allowed = [path for path in result.allowed if not build_output.is_renewed_by_tests(path)]
    named = (
        ("the checker made {}; commit, remove or ignore what it makes", made),
        ("the checker made {}; commit it with its test", snapshots),
        ("the checker touched {}, leaving the same bytes", result.rewritten),
        ("the checker changed {}, as `may_change` allows", allowed),
        ("{} holds uncommitted work, so this verdict opens no gate", result.dirty_submodules),
    )
    lines = [wording.format(", ".join(messages.truncate(paths, 5))) for wording, paths in named if paths]
    if result.partial:
        lines.append("there are too many untracked files, so only tracked files were compared")
    return lines

"""One row for each test runner whose report agentgate reads."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from agentgate_hooks.suites import reports
from agentgate_hooks.suites.conventions import JAVASCRIPT
from agentgate_hooks.suites.reports import Report, Run
from agentgate_hooks.suites.steps import Step

PYTHON = (".py",)
# With both of these, pytest prints neither its summary nor the lines of dots that stand in for it.
_QUIET_TWICE = r"(-\w*qq|((?<!\w)-\w*q|--quiet).*((?<!\w)-\w*q|--quiet)|verbosity)"
_NO_PERCENTAGES = r"(console_output_style|capture[= ]no|(?<![\w-])-[qvx]*s)"


class Runner(NamedTuple):
    name: str
    command: str
    """A regular expression for the start of a command that runs it."""
    read: Callable[[Run], Report | None]
    endings: tuple[str, ...]
    """Of its test files."""
    other_output: str
    """A regular expression for an option or setting under which it may rightly give no report that we can read."""
    variables: Mapping[str, str] = {}
    """What it needs in its environment to give that report."""
    noise: str = ""
    """A regular expression for the lines that it prints only because of those variables."""
    reports_only_with: tuple[str, ...] = ()
    """If it is silent in a project that has no tests, globs of which one matches in a project that has some."""


RUNNERS = (
    Runner(
        "pytest",
        r"(pytest|py\.test)( |$)",
        reports.pytest,
        PYTHON,
        rf"(?s)no:terminal|--co\b|--collect-only|--(tap|sugar|rich)|\A(?=.*{_QUIET_TWICE})(?=.*{_NO_PERCENTAGES})",
    ),
    Runner(
        "unittest", r"(unittest|nose2|(python[\d.]* \S*)?manage\.py test)( |$)", reports.unittest, PYTHON, "TEST_RUNNER"
    ),
    Runner("node", r"(node|tsx) (.* )?--test( |$)", reports.node, JAVASCRIPT, r"--test-reporter(?![= ](spec|tap)\b)"),
    Runner(
        "jest",
        r"(jest|react-scripts test|node .*\bjest(\.js)?)( |$)",
        reports.jest,
        JAVASCRIPT,
        r"reporters|--json|--listTests|--onlyChanged|--changedSince",
    ),
    Runner(
        "vitest",
        r"vitest(?! list| bench)( |$)",
        reports.vitest,
        JAVASCRIPT,
        r"reporters\b|--reporter(?![= ](dot|verbose|default)\b)",
    ),
    Runner(
        "mocha",
        r"_?mocha( |$)",
        reports.mocha,
        JAVASCRIPT,
        r"""(reporter|\s-R)\b(?!["']?[=: ]+["']?(spec|dot|list|min)\b)""",
    ),
    Runner("tape", r"tape( |$)", reports.tape, JAVASCRIPT, r"tap-\w+|faucet"),
    Runner(
        "tap", r"tap(?! (report|build|plugin|list|config)\b)( |$)", reports.tap, JAVASCRIPT, r"reporter|color|\s-[Rco]"
    ),
    Runner("ava", r"ava(?! reset-cache)( |$)", reports.ava, JAVASCRIPT, r"\btap\b|\s-t\b"),
    Runner(
        "go test",
        r"go (-C \S+ )?test( |$)",
        reports.go,
        (".go",),
        r"-json|-v=false|GOFLAGS|\s-c\b|-list|-exec",
        variables={"GOFLAGS": "-v"},
        noise=r"=== [A-Z]+ | *--- (PASS|SKIP): |PASS$",
    ),
    Runner(
        "cargo",
        r"cargo (\+\S+ )?(test|t|nextest run)( |$)",
        reports.cargo,
        (".rs",),
        r"--no-run|--list|--format|harness",
    ),
    Runner("rspec", r"rspec( |$)", reports.rspec, (".rb",), r"(--format|\s-f)(?![= ]?(p|d|progress|documentation)\b)"),
    Runner(
        "Maven",
        r"mvnw? (.* )?(test|verify|package|install)( |$)",
        reports.maven,
        (".java", ".kt", ".groovy", ".scala"),
        r"skipTests|maven\.test\.skip|reportsDirectory|disableXmlReport|<directory>|\s-f\s",
        reports_only_with=("src/test/*/*", "*/src/test/*/*"),
    ),
)


def started_by(step: Step) -> Runner | None:
    if {"--help", "--version"} & {*step.arguments}:
        return None
    return next((runner for runner in RUNNERS if re.match(runner.command, step.line)), None)

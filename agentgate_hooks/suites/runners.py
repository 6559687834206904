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
_NO_PERCENTAGES = r"console_output_style|capture[= ]no|(?<![\w-])-[qvxl]*s"


class Runner(NamedTuple):
    name: str
    command: str
    """A regular expression for the start of a command that runs it."""
    read: Callable[[Run], Report | None]
    endings: tuple[str, ...]
    """Of its test files."""
    other_output: str
    """A regular expression for an option or setting under which it may rightly give no report that we can read."""
    variables: Callable[[str], Mapping[str, str]] = lambda settings: {}
    """Given the text of its command and settings, returns what it needs in its environment to give that report."""
    noise: str = ""
    """A regular expression for the lines that it prints only because of those variables."""
    reports_only_with: tuple[str, ...] = ()
    """If it is silent in a project that has no tests, globs of which one matches in a project that has some."""


def _pytest_variables(settings: str) -> dict[str, str]:
    """Take back each `-q` but one where pytest would print neither its summary nor the dots that stand in for it."""
    quietness = sum(options.count("q") for options in re.findall(r"(?<![\w-])(?:-[qsxl]+|--quiet)", settings))
    quietness += sum(map(int, re.findall(r"verbosity[= ]-(\d)", settings)))
    if quietness < 2 or not re.search(_NO_PERCENTAGES, settings):
        return {}
    return {"PYTEST_ADDOPTS": "-" + "v" * (quietness - 1), "TOX_OVERRIDE": "testenv.pass_env+=PYTEST_ADDOPTS"}


RUNNERS = (
    Runner(
        "pytest",
        r"(pytest|py\.test)( |$)",
        reports.pytest,
        PYTHON,
        r"no:terminal|--co\b|--collect-only|--(tap|sugar|rich)",
        variables=_pytest_variables,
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
        variables=lambda settings: {"GOFLAGS": "-v"},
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

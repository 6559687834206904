"""What the earlier tests showed: each test's old and new text, and the failure."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, repeat

from agentgate_hooks import messages
from agentgate_hooks.cli.screen.contents import LineBudget
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.gates.values import GateResult
from agentgate_hooks.suites import source

_MAX_TESTS = 20


def lines(facts: Facts, gate: GateResult, budget: LineBudget) -> Iterator[str]:
    formatter = budget.formatter
    for check in gate.checks:
        earlier = check.verdict.earlier if check.verdict else None
        if not (earlier and earlier.weakened):
            continue
        yield from formatter.rule(f"{check.name}: {earlier.weakened}", "warning")
        for name in messages.truncate(earlier.tests, _MAX_TESTS):
            yield from formatter.words(name, indent=2)
        tests = source.versions(facts.change.repo, facts.checks[check.name].test_files, earlier.tests)
        for test in tests if budget.full else tests[:_MAX_TESTS]:
            yield from formatter.rule(f"{test.name} in {test.path}")
            if test.new == test.old:
                yield from _text("", " ", test.old, "", budget)
                yield from formatter.words("Its own text is unchanged.", "faint")
                continue
            yield from _text("before", "-", test.old, "removed", budget)
            if test.new is None:
                yield from formatter.words("It is gone now.", "warning")
            else:
                yield from _text("now", "+", test.new, "added", budget)
        if earlier.output:
            yield from formatter.rule("How the earlier tests failed on the new code")
            yield from _text("", " ", earlier.output, "", budget)


def _text(label: str, sign: str, text: str, style: str, budget: LineBudget) -> list[str]:
    gutters = chain([label], repeat(""))
    return budget.rows([(next(gutters).rjust(len("before")), sign, line, style) for line in text.split("\n")])

"""The rules for the answer of an agent whose tool calls agentgate sees: a client that it started, or a subagent."""

from __future__ import annotations

from collections.abc import Sequence

from agentgate_hooks.checks import verdict, verdict_parser
from agentgate_hooks.checks.findings import MAX_TEXT, Finding
from agentgate_hooks.checks.verdict import Verdict


def read(answer: str, criteria: Sequence[str]) -> Verdict:
    """Return the verdict. The answer itself is not kept, so if nothing else says why it is no pass, its start does."""
    given, words = verdict_parser.parse(answer, criteria), answer.split()
    is_explained = given.findings or any(
        one.status in (verdict.NOT_MET, verdict.COULD_NOT_CHECK) for one in given.criteria
    )
    if given.outcome == verdict.PASS or is_explained or len(words) <= 2:
        return given
    return given._replace(findings=[Finding("", None, " ".join(words)[:MAX_TEXT])])


def require_tool_call(given: Verdict, looked: bool) -> Verdict:
    if looked or given.outcome != verdict.PASS:
        return given
    return given._replace(
        outcome=verdict.UNCHECKED, reason="the checker said pass without one tool call that succeeded"
    )

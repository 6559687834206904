"""One run, step by step. All that git and GitHub have to say is in memory before any of the change's code runs."""

from __future__ import annotations

from collections.abc import Sequence

from agentgate_hooks import messages
from agentgate_hooks.ci.github import authorship, cases
from agentgate_hooks.ci.github.client import Client
from agentgate_hooks.ci.github.hearing import APPROVED, Hearing
from agentgate_hooks.ci.github.log import Log
from agentgate_hooks.ci.github.origin import Origin
from agentgate_hooks.ci.github.outcome import Outcome, Ruling
from agentgate_hooks.ci.github.reviews import Heard, Reviews
from agentgate_hooks.gates import local
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.state import State


def evaluate(repo: Repo, client: Client, log: Log, base: str, run_checks: str) -> Outcome:
    origin, project = Origin(repo, client.run), State(repo)
    found = cases.find(origin, client, project, base)
    readers = [case.pull and Reviews(origin, client, project, case.facts, case.pull) for case in found]
    hearings = [_hearing(origin, client, *pair, run_checks) for pair in zip(found, readers, strict=True)]
    problems: list[messages.Problem] = []
    if _should_check(hearings, run_checks):
        from agentgate_hooks.ci.github import checking

        try:
            hearings = checking.run(origin, project, hearings, log)
        except messages.Problem as problem:
            problems.append(problem)
        # Checks take minutes, and a review may have been given or dismissed meanwhile.
        hearings = [one._replace(heard=_heard(reader)) for one, reader in zip(hearings, readers, strict=True)]
    problems += [_unread(one.heard.failure) for one in hearings if one.heard.failure]
    rulings = [Ruling(hearing, hearing.judge()) for hearing in hearings]
    for hearing, report in rulings:
        local.record_report(project, hearing.case.facts, report, "ci", head=hearing.case.head)
    advice = [*origin.advice, *(line for ruling in rulings for line in _advice(ruling))]
    return Outcome(rulings, list(dict.fromkeys(advice)), problems)


def _hearing(origin: Origin, client: Client, case: cases.Case, reader: Reviews | None, run_checks: str) -> Hearing:
    author, advice = authorship.verified(client, case.facts, case.pull) if case.pull else (None, [])
    origin.advice += advice
    return Hearing(case, client.run.event, run_checks, _heard(reader), author)


def _heard(reader: Reviews | None) -> Heard:
    return reader.read() if reader else Heard([], [])


def _should_check(hearings: Sequence[Hearing], run_checks: str) -> bool:
    if run_checks == APPROVED and not all(hearing.lacks_only_checks() for hearing in hearings):
        return False
    return any(hearing.next_check() for hearing in hearings)


def _unread(failure: messages.Problem) -> messages.Problem:
    headline = "The reviews could not be read, and one of them may be a no."
    return messages.Problem(headline, [failure.headline], failure.next_step, messages.FAIL)


def _advice(ruling: Ruling) -> list[str]:
    hearing = ruling.hearing
    silent = [result for name, result in hearing.results.items() if name in hearing.cannot_run]
    return [
        *ruling.report.advice,
        *hearing.heard.advice,
        *(
            f"The check {result.name} is unchecked here, where there are no secrets: {result.reason}"
            for result in silent
        ),
    ]

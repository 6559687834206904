"""One job, step by step. All that git has to say about the change is in memory before any of its code runs."""

from __future__ import annotations

import os
from collections.abc import Sequence

from agentgate_hooks import messages
from agentgate_hooks.ci import first_agent, weakened_tests, workspace
from agentgate_hooks.ci.job import Job
from agentgate_hooks.ci.origin import Origin
from agentgate_hooks.ci.outcome import Outcome
from agentgate_hooks.ci.pull_request import APPROVED, ELSEWHERE, ONLY, PullResult, PullState
from agentgate_hooks.gates import local
from agentgate_hooks.gates.values import UNSIGNED, Report
from agentgate_hooks.git import repo as git
from agentgate_hooks.state import State


def evaluate(job: Job) -> Outcome:
    job.validate()
    if job.options.run_checks in (ONLY, ELSEWHERE) and not job.can_hand_over:
        raise messages.Problem("Only on GitHub can checks run in a job apart.", (), "Use `--run-checks approved`.")
    workspace.trust(job.variables.get(job.workspace_variable) or os.curdir)
    repo = git.require()
    # Even reading needs the token: a sparse or filtered clone fetches objects when they are first used.
    with job.token.added_to(repo).batched() as signed_in:
        origin = Origin(signed_in, job.is_current, job.fetch_step)
        targets, settings = job.find_targets(origin), job.settings(signed_in)
        readers = [job.review_reader(origin, target) for target in targets]
        states = [PullState(target, settings, read()) for target, read in zip(targets, readers, strict=True)]
        states = [weakened_tests.with_texts(first_agent.exempt(state)) for state in states]
    advice, problems = origin.advice, []
    if settings.run_checks in (ONLY, ELSEWHERE) and any(state.target.facts.checks for state in states):
        from agentgate_hooks.ci import handover

        given = job.options.verdicts if settings.run_checks == ELSEWHERE else job.earlier_passes()
        states = handover.add_results(states, given)
    if _should_run_checks(states, settings.run_checks):
        from agentgate_hooks.ci import needed_checks

        try:
            states = needed_checks.run(job, repo, states, advice)
        except messages.Problem as problem:
            problems.append(problem)
        # Checks take minutes, and a review may have been given or dismissed meanwhile.
        states = [state._replace(reviews=read()) for state, read in zip(states, readers, strict=True)]
    problems += [_unread_reviews(state.reviews.failure) for state in states if state.reviews.failure]
    results = [PullResult(state, state.judge()) for state in states]
    for state, report in results:
        local.record_report(State(repo), state.target.facts, report, "ci", head=state.target.head)
        advice += [*report.advice, *state.reviews.advice, *_missing_secrets(state), *_unsigned(state, report)]
    return Outcome(results, list(dict.fromkeys(advice)), problems)


def _should_run_checks(states: Sequence[PullState], run_checks: str) -> bool:
    if run_checks == ELSEWHERE:
        return False
    if run_checks == APPROVED and not all(state.lacks_only_checks() for state in states):
        return False
    return any(state.next_check() for state in states)


def _unread_reviews(failure: messages.Problem) -> messages.Problem:
    headline = "The reviews could not be read, and one of them may be a no."
    return messages.Problem(headline, [failure.headline], failure.next_step, messages.FAIL)


def _missing_secrets(state: PullState) -> list[str]:
    return [
        f"The check {name} is unchecked here, where there are no secrets: {result.reason}"
        for name, result in state.results.items()
        if name in state.replaceable_checks
    ]


def _unsigned(state: PullState, report: Report) -> list[str]:
    """Return a line on the unsigned approvals, whether they count or are left out."""
    facts = state.target.facts
    if any(UNSIGNED in gate.flags for gate in report.gates):
        return [
            "An unsigned approval proves little: anyone who can push, an agent too, could have written it. "
            "To require keys or reviews, list people with `agentgate enroll NAME`."
        ]
    closed = {gate.id for gate in report.gates if gate.blocks}
    is_answered = any(file.statement.hash in closed for file in facts.evidence.signed_files)
    if is_answered and facts.rules.lists_nobody and not state.target.author_can_write:
        return ["An unsigned answer does not count here, as nothing shows that the change's author has write access."]
    return []

"""Ask the person whose commit or push is being judged, there and then, for the yes that it lacks."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from agentgate_hooks import messages, state
from agentgate_hooks.approvals import agent_env, consent
from agentgate_hooks.checks.verdict import PASS
from agentgate_hooks.gates import local
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.gates.hook_scopes import Update
from agentgate_hooks.gates.values import OPEN, WEAKENED, CheckResult, GateResult, Report
from agentgate_hooks.git import history, index
from agentgate_hooks.git.repo import Repo


def ask(repo: Repo, project: state.State, facts: Facts, report: Report) -> list[str]:
    """Return the evidence files that the person's approvals were written to; none unless they said yes to all."""
    if answers := _given_earlier(repo, project, facts, report):
        return answers
    if report.ok or agent_env.agent() or consent.is_ci() or not _is_in_foreground():
        return []
    from agentgate_hooks.cli.screen import gate_question
    from agentgate_hooks.cli.screen.dialogue import Options

    options, closed = Options(commits_answer=True), [gate for gate in report.gates if gate.blocks]
    if not all(_lacks_only_a_yes(facts, gate) for gate in closed):
        return []
    asked = [
        (gate_target, gate)
        for gate in closed
        if gate.approval.status != OPEN and (gate_target := facts.target(gate.name))
    ]
    try:
        if not (
            asked and all(gate_question.can_answer(facts, gate_target, gate, options) for gate_target, gate in asked)
        ):
            return []
    except messages.Problem:  # no listed person's key is here
        return []
    with _on_the_terminal():
        for at, (_, gate) in enumerate(asked, 1):
            question = gate_question.of_gate(repo, project, facts.scope._replace(only=[gate.name]), options)
            if question(f"{at} of {len(asked)}") != messages.PASS:
                return []
    facts, _ = local.preview(repo, project, facts.scope)
    return _left_out(facts)


def _given_earlier(repo: Repo, project: state.State, facts: Facts, report: Report) -> list[str]:
    """Return the unsigned answers that `approve` left in the working tree, if the work goes on once it holds them."""
    if report.ok and (facts.scope.head or facts.scope.merging):  # only a commit can take them without being stopped
        return []
    if not (facts.rules.lists_nobody and (paths := _left_out(facts))):
        return []
    _, with_answers = local.preview(repo, project, facts.scope._replace(answers_on_disk=True))
    return paths if with_answers.ok else []


def _left_out(facts: Facts) -> list[str]:
    return [path for gate_target in facts.gate_targets for path in gate_target.left_out]


def _lacks_only_a_yes(facts: Facts, gate: GateResult) -> bool:
    """Return whether an approval would open the gate. Nobody is asked if something else would still stop the work."""
    from agentgate_hooks.gates import approval_requests

    if not ((gate_target := facts.target(gate.name)) and all(_needs_no_run(facts, check) for check in gate.checks)):
        return False
    return gate.approval.status == OPEN or (
        not gate_target.left_out and approval_requests.is_answerable(gate_target, gate)
    )


def _needs_no_run(facts: Facts, check: CheckResult) -> bool:
    """Return whether the check is open, or will be once the built-in gates are approved."""
    known = facts.checks[check.name]
    if check.finding.status in (OPEN, WEAKENED) or known.dropped:
        return True
    return bool(check.verdict and check.verdict.outcome == PASS and not (check.needs_run or known.lacking))


def _is_in_foreground() -> bool:
    """Return whether errors go straight to the person's terminal.

    A hook manager that collects them may draw over it.
    """
    try:
        return os.tcgetpgrp(2) == os.getpgrp()
    except OSError:
        return False


@contextmanager
def _on_the_terminal() -> Iterator[None]:
    """Connect standard input and output to the terminal, which git does not give a hook."""
    terminal = os.open("/dev/tty", os.O_RDWR)
    sys.stdout.flush()
    saved = os.dup(0), os.dup(1)
    try:
        os.dup2(terminal, 0)
        os.dup2(terminal, 1)
        yield
    finally:
        sys.stdout.flush()
        for descriptor, original in enumerate(saved):
            os.dup2(original, descriptor)
            os.close(original)
        os.close(terminal)


def add_to_commit(repo: Repo, index_file: str, paths: Sequence[str]) -> None:
    """Stage the answers. For `git commit PATH`, git commits one index and keeps another."""
    kept = f"{repo.index_file}.lock"
    for file in {index_file, kept} if os.path.exists(kept) and index_file != repo.index_file else {index_file}:
        index.Index.of(repo, file, strict=False).apply(repo.root, ["add", "--force", "--", *paths])


def finish_merge() -> messages.Problem:
    """Return the refusal of a merge commit, whose tree git has written before it runs the hook."""
    step = "Finish the merge with it: git commit --no-edit"
    return messages.Problem("Your yes is staged, but `git merge` cannot add it to its commit.", (), step, messages.FAIL)


def push_again(repo: Repo, paths: Sequence[str], remote: str, update: Update) -> messages.Problem:
    """Return the refusal of a push whose commits cannot hold the yes that was just given."""
    files = [f":/{path}" for path in paths]
    there = update.remote_commit and repo.commit(update.remote_commit)
    is_forced = there and not history.is_ancestor(repo, there, "HEAD")
    lease = [f"--force-with-lease={update.remote_ref}:{there}"] if is_forced else []
    # Name paths only if need be: after `git commit PATH`, a file that a hook reformats is left staged and modified.
    only = [] if index.Index.of(repo, strict=False).staged("HEAD") == [] else ["--", *files]
    commands = [
        ["git", "add", "-f", *files],
        ["git", "commit", "-q", "-m", "Add the approval of this change", *only],
        ["git", "push", *lease, remote, f"HEAD:{update.remote_ref}"],
    ]
    step = f"Commit it and push again:\n  {' && '.join(map(shlex.join, commands))}"
    return messages.Problem("Your yes is written, but a push cannot add it to what it sends.", (), step, messages.FAIL)

"""Ask the person whose commit or push is being judged, there and then, for the yes that it lacks."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from agentgate_hooks import messages, state
from agentgate_hooks.approvals import agent_env, consent
from agentgate_hooks.gates import local
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.gates.values import OPEN, WEAKENED, Report
from agentgate_hooks.git import index
from agentgate_hooks.git.repo import Repo


def ask(repo: Repo, project: state.State, facts: Facts, report: Report) -> list[str]:
    """Return the evidence files that the person's approvals were written to; none unless they said yes to all."""
    if report.ok or agent_env.agent() or consent.is_ci() or not sys.stderr.isatty():
        return []
    from agentgate_hooks.cli.screen import gate_question
    from agentgate_hooks.cli.screen.dialogue import Options

    options = Options(commits_answer=True)
    try:
        names = _gates_to_ask(facts, report)
        gates = [(facts.subject(name), report.gate(name)) for name in names]
        if not names or not all(
            it and gate and gate_question.can_answer(facts, it, gate, options) for it, gate in gates
        ):
            return []
    except messages.Problem:  # no listed person's key is here
        return []
    with _on_the_terminal() as is_there:
        for at, name in enumerate(names if is_there else (), 1):
            question = gate_question.of_gate(repo, project, facts.scope._replace(only=[name]), options)
            if question(f"{at} of {len(names)}") != messages.PASS:
                return []
    facts, _ = local.preview(repo, project, facts.scope)
    return [path for subject in facts.subjects for path in subject.left_out] if is_there else []


def _gates_to_ask(facts: Facts, report: Report) -> list[str]:
    """Return the shut gates that lack a yes; none if something else would stop the work all the same."""
    from agentgate_hooks.gates import approval_requests

    names = []
    for gate in (gate for gate in report.gates if gate.blocks):
        subject = facts.subject(gate.name)
        if not subject or any(check.needs_run and check.finding.status != WEAKENED for check in gate.checks):
            return []
        if any(
            check.verdict and check.verdict.outcome != "pass" for check in gate.checks if check.finding.status != OPEN
        ):
            return []
        if gate.approval.status != OPEN:
            if subject.left_out or not approval_requests.is_answerable(subject, gate):
                return []
            names.append(gate.name)
    return names


@contextmanager
def _on_the_terminal() -> Iterator[bool]:
    """git gives a hook no terminal for input. Say whether there is one, with this process in its foreground."""
    try:
        terminal = os.open("/dev/tty", os.O_RDWR)
    except OSError:
        yield False
        return
    sys.stdout.flush()
    saved = os.dup(0), os.dup(1)
    try:
        os.dup2(terminal, 0)
        os.dup2(terminal, 1)
        yield os.tcgetpgrp(terminal) == os.getpgrp()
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


def push_again(paths: Sequence[str], remote: str, ref: str) -> messages.Problem:
    """Return the refusal of a push whose commits cannot hold the yes that was just given."""
    files = [f":/{path}" for path in paths]
    commands = [
        ["git", "add", "-f", *files],
        ["git", "commit", "-q", "-m", "Add the approval of this change", "--", *files],
        ["git", "push", remote, f"HEAD:{ref}"],
    ]
    step = f"Commit it and push again:\n  {' && '.join(map(shlex.join, commands))}"
    return messages.Problem("Your yes is written, but a push cannot add it to what it sends.", (), step, messages.FAIL)

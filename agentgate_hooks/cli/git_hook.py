"""What the scripts in hooks/ and the pre-commit hooks call."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial

import click

from agentgate_hooks import messages, processes, state
from agentgate_hooks.approvals import agent_env
from agentgate_hooks.checks.results import Result
from agentgate_hooks.checks.verdict import PASS
from agentgate_hooks.cli import gate_report, hook_questions, hook_report, output
from agentgate_hooks.gates import hook_scopes, local
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.gates.values import OPEN, Report, Scope
from agentgate_hooks.git import background, history, hooks, refs
from agentgate_hooks.git import repo as git
from agentgate_hooks.git.base import find_base
from agentgate_hooks.worktree import tree

_DEFERRED = "AGENTGATE_WAIVER"
"""In the git folder, where hooks/commit-msg can look for it without starting Python."""


@click.group("git-hook", hidden=True)
def command() -> None:
    """The gates, at one of git's hooks."""


@command.command("pre-commit")
@click.option("--commit-msg", "later_hook", help="The commit-msg hook, which can judge a waiver in the message.")
def _commit(later_hook: str | None) -> int:
    repo = git.require()
    project = state.State(repo)
    advice = hook_scopes.refuse_checker(project)
    state.remove(mark := os.path.join(repo.git_dir, _DEFERRED))
    if later_hook and hooks.runs_before_check_hook(repo, "pre-commit") and _judges_messages(repo, later_hook):
        state.write(mark, b"")  # the check has yet to run, so commit-msg judges
        return messages.PASS
    scope = hook_scopes.of_commit(repo)
    facts, report = _judge(repo, project, scope)
    if answers := hook_questions.ask(repo, project, facts, report):
        hook_questions.add_to_commit(repo, scope.index_file or repo.index_file, answers)
        if scope.merging and not os.path.exists(os.path.join(repo.git_dir, "MERGE_HEAD")):
            raise hook_questions.finish_merge()
        facts, report = local.preview(repo, project, scope)
    if not report.ok and _only_waivable(facts, report) and _judges_messages(repo, later_hook):
        state.write(mark, b"")
        return messages.PASS
    local.record_report(project, facts, report, "commit")
    return hook_report.show(repo, "commit", [(facts, report)], advice)


command.add_command(_commit, "pre-merge-commit")


def _judge(repo: git.Repo, project: state.State, scope: Scope) -> tuple[Facts, Report]:
    """Return how the gates stand, once the test commands that have not run on this content have."""
    facts, report = local.preview(repo, project, scope)
    if not _lacks_runs(report):
        return facts, report
    from agentgate_hooks.checks import process, running
    from agentgate_hooks.cli import checking
    from agentgate_hooks.gates import run_checks

    def show(result: Result) -> None:
        if result.outcome != PASS:  # the gate's own line tells of a pass
            checking.show(result, err=True)

    to_stderr = partial(process.echo, descriptor=2)
    launch = running.Launch(stdout=to_stderr, stdin=subprocess.DEVNULL, tell=partial(output.say, err=True))
    processes.adopt_orphans()
    return run_checks.run_missing(repo, project, facts, report, launch, show)


def _lacks_runs(report: Report) -> bool:
    return any(check.needs_run for gate in report.gates if gate.blocks for check in gate.checks)


def _only_waivable(facts: Facts, report: Report) -> bool:
    """Return whether a trailer could open every shut gate. git has no message yet when it runs pre-commit."""
    return all(
        gate.checks
        and gate.approval.status == OPEN
        and all(check.finding.status == OPEN or facts.rules.checks[check.name].waivable for check in gate.checks)
        for gate in report.gates
        if gate.blocks
    )


def _judges_messages(repo: git.Repo, script: str | None) -> bool:
    """Return whether git is sure to run our commit-msg script. Only then may judging be left to it."""
    if not (script and os.access(script, os.X_OK) and b"git-hook commit-msg" in (state.read(script) or b"")):
        return False
    is_the_hook = os.path.realpath(os.path.dirname(script)) == os.path.realpath(hooks.folder(repo))
    return is_the_hook or hooks.reaches_agentgate(repo, "commit-msg")


@command.command("commit-msg")
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
def _message(file: str) -> int:
    repo = git.require()
    state.remove(os.path.join(repo.git_dir, _DEFERRED))
    # git drops what follows the scissors line, so a waiver there would not reach the commit.
    message = os.fsdecode(state.read(file) or b"").partition(" ------------------------ >8 ")[0]
    project = state.State(repo)
    facts, report = _judge(repo, project, hook_scopes.of_commit(repo, message=message))
    local.record_report(project, facts, report, "commit")
    return hook_report.show(repo, "commit", [(facts, report)])


@command.command("pre-push")
@click.argument("remote")
@click.argument("url", required=False)
def _push(remote: str, url: str | None) -> int:
    repo, updates = git.require(), hook_scopes.parse_updates(os.fsdecode(sys.stdin.buffer.read()))
    if agent_env.agent():
        _protect_base(repo, remote, updates)
    return _judge_push(repo, remote, updates)


def _protect_base(repo: git.Repo, remote: str, updates: Sequence[hook_scopes.Update]) -> None:
    """Refuse an agent's push that deletes or rewrites the base. Only a native hook is told of those."""
    from agentgate_hooks.guard import push

    base = find_base(repo)
    for commit, ref, there in updates:
        if base and there and not refs.is_null(there) and ref == f"refs/heads/{base.branch}":
            deletes = refs.is_null(commit)
            if not deletes:
                hook_scopes.require_fetched(repo, remote, ref, there)
            rewrites = not deletes and not history.is_ancestor(repo, there, commit)
            if problem := push.refusal(ref, deletes=deletes, rewrites=rewrites, base=base.branch):
                raise problem


@command.command("framework-pre-push")
def _framework_push() -> int:
    """pre-commit and prek name one ref, in variables. On a first push, pre-commit gives only its name."""
    pushed = os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    repo, remote = git.require(), os.environ.get("PRE_COMMIT_REMOTE_NAME", "origin")
    ref = os.environ.get("PRE_COMMIT_REMOTE_BRANCH", "")
    # PRE_COMMIT_FROM_REF is not always what the remote has there; the tracking branch is the nearest thing.
    there = repo.resolve(f"refs/remotes/{remote}/{ref.removeprefix('refs/heads/')}")
    return _judge_push(repo, remote, [hook_scopes.Update(pushed, ref, there)])


def _judge_push(repo: git.Repo, remote: str, updates: Sequence[hook_scopes.Update]) -> int:
    project, code = state.State(repo), messages.PASS
    with tree.private(repo, project).frozen() as reader:
        scopes = hook_scopes.of_updates(reader, remote, updates)
        distinct = {repr(scope): scope for _, scope in scopes}  # `push --tags` may name one commit many times
        with background.one_at_a_time() if len(distinct) > 1 else nullcontext():
            previews = {key: local.preview(reader, project, scope) for key, scope in distinct.items()}
    reports: dict[str, Report] = {}
    by_ref: dict[str, list[Report]] = {}
    judged: list[tuple[Facts, Report]] = []
    for update, scope in scopes:
        if (key := repr(scope)) not in reports:
            facts, reports[key] = _judge(repo, project, scope) if _lacks_runs(previews[key][1]) else previews[key]
            judged.append((facts, reports[key]))
            local.record_gates(project, facts, reports[key], f"push {update.remote_ref}".strip())
            is_head_alone = not updates[1:] and update.remote_ref and scope.head == repo.commit("HEAD")
            if is_head_alone and (answers := hook_questions.ask(repo, project, facts, reports[key])):
                raise hook_questions.push_again(repo, answers, remote, update)
        by_ref.setdefault(update.remote_ref, []).append(reports[key])
    if judged:
        local.update_notices(project, *judged[-1])
    for ref, own in by_ref.items():
        if not all(report.ok for report in own):
            code = gate_report.show(own, f"The push{f' to {ref}' if ref else ''} is refused", err=True)
    return code or hook_report.show(repo, "push", judged)

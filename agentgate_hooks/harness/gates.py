"""The commit and push gates, applied before the command runs: git's own hooks may be skipped, off or missing."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from agentgate_hooks import messages, policy, state
from agentgate_hooks.gates import base_policy, formatting, hook_scopes, local, verdicts
from agentgate_hooks.gates.values import COMMIT, MERGE, OPEN, PUSH, STAGES, Report, Scope
from agentgate_hooks.git import hooks, index
from agentgate_hooks.git.base import Base, find_base
from agentgate_hooks.git.repo import Repo, find, require
from agentgate_hooks.guard import Pending, PendingCommit
from agentgate_hooks.worktree import tree


def refusal(steps: Sequence[Pending], deadline: float, runs_git_hooks: bool) -> messages.Problem | None:
    """Return why one of a line's commits or pushes may not be made. An error refuses too."""
    try:
        for step in steps:
            repo = find(step.folder, deadline) if os.path.isdir(step.folder) else None
            if isinstance(repo, Repo) and (problem := _judge(repo, step, runs_git_hooks)):
                return problem
    except (messages.Problem, OSError) as error:
        return messages.as_problem(error)
    return None


def _judge(repo: Repo, step: Pending, runs_git_hooks: bool) -> messages.Problem | None:
    project, base = state.State(repo), find_base(repo)
    loaded = base_policy.of_base(repo, base, project.shared("base-policy.cache"))
    has_policy = loaded or os.path.exists(os.path.join(repo.root, policy.PATH))
    if not (has_policy and _any_gate_holds(loaded.policy if loaded else policy.load(project), step, base)):
        return None
    what = f"The {step.stage} is refused"
    has_git_hook = runs_git_hooks and not step.skips_hooks and hooks.reaches_agentgate(repo, f"pre-{step.stage}")
    if not step.exact:
        if has_git_hook:
            return None  # git's hook will see the real content
        why = [f"this {step.stage} skips git's hooks, and earlier commands on the line may change its content"]
        way_out = f"Run the earlier commands first, then `git {step.stage}` as a command of its own."
        return messages.Problem(f"{what}: it cannot be judged beforehand.", why, way_out, messages.FAIL)
    with tree.scratch_folder(project) as scratch:
        for scope in _scopes(repo, project, step, scratch):
            facts, report = local.preview(repo, project, scope)
            if has_git_hook:  # it runs the missing checks, which a harness's hook must not
                report = report._replace(
                    gates=[gate for gate in report.gates if not verdicts.lacks_only_runs(gate, facts)]
                )
            local.record_report(project, facts, report, step.stage)
            if problem := formatting.refusal(report.gates, what):
                if isinstance(step, PendingCommit) and step.staging:
                    return _before_staging(repo, project, scope, report, what) or problem
                return problem
    return None


def _before_staging(
    repo: Repo, project: state.State, scope: Scope, report: Report, what: str
) -> messages.Problem | None:
    """Word the refusal of a commit that stages its own files. Advice with `--staged` would miss them."""
    _, unstaged = local.preview(repo, project, scope._replace(index_file=None))
    if unstaged.tree_id == report.tree_id:
        return formatting.refusal(unstaged.gates, what)
    if problem := formatting.refusal(report.gates, what):
        problem.next_step = f"First stage those files with `git add`, as a command of its own.\n{problem.next_step}"
    return problem


def _any_gate_holds(rules: policy.Policy, step: Pending, base: Base | None) -> bool:
    if isinstance(step, PendingCommit):
        stage = COMMIT
    elif not step.refs or any(hook_scopes.is_base(remote_ref, base) for _, remote_ref in step.refs):
        stage = MERGE
    else:
        stage = PUSH
    gates = [*rules.gates.values(), base_policy.policy_gate(rules)]
    return any(gate.deny or (not gate.inputs and STAGES.index(gate.at) <= STAGES.index(stage)) for gate in gates)


def _scopes(repo: Repo, project: state.State, step: Pending, scratch: str) -> Iterator[Scope]:
    if isinstance(step, PendingCommit):
        index.copy(repo, repo.index_file, copy := os.path.join(scratch, "index"))
        staged = index.Index.of(tree.private(repo, project), copy, strict=False)
        for operation in step.staging:
            staged.apply(operation.folder, operation.arguments)
        yield hook_scopes.of_commit(repo, copy, step.message or "")
    else:
        for revision, remote_ref in step.refs:
            yield from hook_scopes.of_push(repo, step.remote, hook_scopes.Update(revision, remote_ref))


def approval_lines(project: state.State, deadline: float) -> list[str]:
    """Return who has approved what, for the working tree as it is now, and bring the notices up to date."""
    facts, report = local.preview(require(project.root, deadline), project, Scope(commands=True))
    local.update_notices(project, facts, report)
    return [line for gate in report.gates if (line := local.approval_line(gate))]


def closed_gates_advice(project: state.State, deadline: float) -> list[str]:
    """Return advice on each gate that the work does not open yet, and on git hooks that would not enforce it."""
    repo = find(project.root, deadline)
    if not isinstance(repo, Repo):
        return []
    _, report = local.preview(repo, project, Scope())
    advice = [
        formatting.ahead(gate, on_base=hook_scopes.is_on_base(repo)) for gate in report.gates if gate.status != OPEN
    ]
    return advice + displaced_hooks_advice(repo)


def displaced_hooks_advice(repo: Repo) -> list[str]:
    again = messages.command("init")
    return [f"git's {name} hook no longer calls agentgate. Run: {again}" for name in hooks.displaced(repo)]

"""The commit and push gates, applied before the command runs: git's own hooks may be skipped, off or missing."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from agentgate_hooks import messages, policy, state
from agentgate_hooks.gates import base_policy, formatting, hook_scopes, local
from agentgate_hooks.gates.values import COMMIT, MERGE, OPEN, PUSH, STAGES, Scope
from agentgate_hooks.git import hooks, index
from agentgate_hooks.git.base import Base, find_base
from agentgate_hooks.git.process import GitError
from agentgate_hooks.git.repo import Repo, find
from agentgate_hooks.guard import Pending, PendingCommit
from agentgate_hooks.worktree import tree


def refusal(steps: Sequence[Pending], deadline: float | None, *, hooks_off: bool = False) -> messages.Problem | None:
    """Why one of a line's commits or pushes may not be made. Doubt is a no."""
    try:
        repos = ((find(step.folder, deadline), step) for step in steps if os.path.isdir(step.folder))
        problems = (_judge(repo, step, hooks_off) for repo, step in repos if isinstance(repo, Repo))
        return next(filter(None, problems), None)
    except (messages.Problem, OSError) as error:
        return messages.as_problem(error)


def _judge(repo: Repo, step: Pending, hooks_off: bool) -> messages.Problem | None:
    project, base = state.State(repo), find_base(repo)
    book = base_policy.of_base(repo, base, project.shared("base-policy.cache"))
    rules = book.policy if book else policy.load(project)
    if not _any_gate_holds(rules, step, base):
        return None
    what = f"The {step.stage} is refused"
    if not step.exact:
        if not (hooks_off or step.skips_hooks) and hooks.reaches_agentgate(repo, f"pre-{step.stage}"):
            return None  # git's hook will see the real thing
        facts = ["a gate holds here, git's hooks will not judge it, and earlier steps of the line change what it holds"]
        way_out = f"Run the earlier steps first, then `git {step.stage}` as a command of its own."
        return messages.Problem(f"{what}: it cannot be judged beforehand.", facts, way_out, messages.FAIL)
    with tree.scratch_folder(project) as scratch:
        for scope in _scopes(repo, project, step, scratch):
            if problem := formatting.refusal(local.evaluate(repo, project, scope, step.stage).gates, what):
                return problem
    return None


def _any_gate_holds(rules: policy.Policy, step: Pending, base: Base | None) -> bool:
    if isinstance(step, PendingCommit):
        stage = COMMIT
    elif not step.refs or any(hook_scopes.is_base(remote_ref, base) for _, remote_ref in step.refs):
        stage = MERGE
    else:
        stage = PUSH
    gates = [*rules.gates.values(), *([base_policy.policy_gate(rules)] if rules.people else ())]
    return any(gate.deny or (not gate.inputs and STAGES.index(gate.at) <= STAGES.index(stage)) for gate in gates)


def _scopes(repo: Repo, project: state.State, step: Pending, scratch: str) -> Iterator[Scope]:
    if isinstance(step, PendingCommit):
        index.copy(repo, repo.index_file, copy := os.path.join(scratch, "index"))
        staging = tree.private(repo, project).using(GIT_INDEX_FILE=copy)
        for each in step.staging:
            status, _, said = staging.start("-c", "core.splitIndex=false", "-C", each.folder, *each.arguments).finish()
            # A path that is missing or ignored fails the same way on the line. A full disk may fail only here.
            if status not in (0, 1) and "did not match any" not in said:
                raise GitError("What this commit would hold could not be worked out.", said)
        yield hook_scopes.of_commit(repo, copy, step.message or "")
    else:
        for revision, remote_ref in step.refs:
            yield from hook_scopes.of_push(repo, step.remote, hook_scopes.Update(revision, remote_ref))


def still_shut(project: state.State, deadline: float) -> list[str]:
    """Advice on each gate that the work, as it stands, does not open, and on git hooks that would not hold it."""
    repo = find(project.root, deadline)
    if not isinstance(repo, Repo):
        return []
    _, report = local.preview(repo, project, Scope())
    advice = [formatting.ahead(gate) for gate in report.gates if gate.status != OPEN]
    again = messages.command("init")
    return advice + [f"git's {name} hook no longer calls agentgate. Run: {again}" for name in hooks.displaced(repo)]

"""Which gates apply to a change, and the hash that each asks about."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence

from agentgate_hooks import policy
from agentgate_hooks.approvals import evidence, ids, statement
from agentgate_hooks.gates import base_policy, overruling, pipelines
from agentgate_hooks.gates.base_policy import LoadedPolicy
from agentgate_hooks.gates.change import Change
from agentgate_hooks.gates.facts import GateTarget
from agentgate_hooks.gates.values import COMMIT, DENIED, INVALID, POLICY_GATE, STAGES, STALE, Finding, Scope
from agentgate_hooks.git import trees
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.messages import Problem, as_problem
from agentgate_hooks.policy import Gate, Policy, patterns
from agentgate_hooks.policy.validate import nearest

_CO_AUTHOR = re.compile(r"^Co-authored-by:[ \t]*(.+)", re.I | re.M)
_MAX_NAMED = 20


def coverage(repo: Repo, loaded: LoadedPolicy) -> dict[str, Callable[[str], bool]]:
    """Return, by gate, a function that says whether it covers a path."""
    tests = {name: _reaching(gate.paths, loaded.policy) for name, gate in loaded.policy.gates.items()}
    return {**tests, POLICY_GATE: base_policy.rule_files(repo, loaded)}


def _reaching(paths: Sequence[str], rules: Policy) -> Callable[[str], bool]:
    """Return a test for paths that also accepts a folder above a pattern, such as `vendor/` for `vendor/pay/`.

    A submodule at that folder brings everything below it.
    """
    test = patterns.matcher(paths, rules.translations)

    def reaches(path: str) -> bool:
        return test(path) or (path.endswith("/") and any(patterns.reaches_into(it, path[:-1]) for it in paths))

    return reaches


def find(
    loaded: LoadedPolicy, tests: Mapping[str, Callable[[str], bool]], change: Change, scope: Scope
) -> list[GateTarget]:
    """Return the gates that apply to a change. If it touches the rules, the built-in gate comes first."""
    gates = chosen(loaded, scope.only) if scope.only else list(loaded.policy.gates.values())
    # Whether tests were weakened, or a reviewer said no, is known only from the gates that need those checks.
    about_checks = [base_policy.tests_gate(loaded.policy), *overruling.gates(loaded.policy).values()]
    needs_checks = any(gate in gates for gate in about_checks)
    implied = [gate for gate in loaded.policy.gates.values() if needs_checks and gate.checks and gate not in gates]
    gates += implied
    found = []
    # A change could have edited the checker, so a gate with checks is always judged together with this one.
    if loaded.source and (not scope.only or any(gate.checks or gate.name == POLICY_GATE for gate in gates)):
        pipeline_files = pipelines.running_agentgate(change.repo, [*change.files, *change.uncovered])
        own = _of_paths(
            base_policy.policy_gate(loaded.policy),
            lambda path: path in pipeline_files or tests[POLICY_GATE](path),
            change,
            scope,
        )
        found += [_with_new_policy(target, change) for target in own]
    for gate in gates:
        if gate.paths:
            found += _of_paths(gate, tests[gate.name], change, scope)
        elif gate.inputs and (scope.only or scope.commands):
            found.append(_of_inputs(gate, change, scope))
    found = [target._replace(enforced=False) if target.gate in implied else target for target in found]
    if any(target.enforced for target in found) and _brings_only_answers(change, scope):
        found = [target._replace(enforced=target.enforced and target.gate.deny) for target in found]
    return _with_authors(found, change)


def of_test_files(
    rules: Policy,
    by_check: Mapping[str, Sequence[trees.Changed]],
    others: Sequence[GateTarget],
    change: Change,
    scope: Scope,
) -> list[GateTarget]:
    """Return the built-in gate for changed test files. It asks only if a check turns out to be weakened."""
    gate = base_policy.tests_gate(rules)
    files = ids.describe(file for changed in by_check.values() for file in changed)
    needing = [other for other in others if by_check.keys() & {*other.gate.checks}]
    is_due = scope.stage is None or STAGES.index(scope.stage) >= STAGES.index(gate.at)
    enforced = is_due and (any(other.enforced for other in needing) or gate.name in map(str.lower, scope.only))
    target = GateTarget(gate, statement.CHANGE, ids.of_files(statement.CHANGE, files), files, enforced)
    return _with_authors([target], change) if needing else []


def of_reviewers(rules: Policy, checks: Sequence[str], change: Change, scope: Scope) -> list[GateTarget]:
    """Return the built-in gates that could overrule these checks."""
    found = overruling.targets(rules, checks, change, scope.only)
    return _with_authors(found, change) if found else []


def chosen(loaded: LoadedPolicy, names: Sequence[str]) -> list[Gate]:
    gates = {name.lower(): gate for name, gate in loaded.policy.gates.items()}
    gates.update((gate.name, gate) for gate in base_policy.built_in_gates(loaded.policy))
    for name in names:
        if not loaded.source:
            raise Problem(f"There is no gate `{name}`, as there is no policy.", (), f"Define it in {policy.PATH}.")
        if name.lower() not in gates:
            where = "Gates are read from the base's policy: a new one counts once it is merged."
            raise Problem(f"There is no gate `{name}`.", [nearest(name, gates)], where)
    return [gates[name] for name in dict.fromkeys(name.lower() for name in names)]


def _covering(test: Callable[[str], bool], files: Sequence[trees.Changed]) -> list[trees.Changed]:
    """Return the files that a gate covers, counting a submodule or link that stands in place of a gated folder."""
    return [file for file in files if test(file.path) or (_stands_for_folder(file) and test(f"{file.path}/"))]


def _stands_for_folder(file: trees.Changed) -> bool:
    return any(side and side.mode in (trees.SUBMODULE, trees.LINK) for side in (file.old, file.new))


def _of_paths(gate: Gate, test: Callable[[str], bool], change: Change, scope: Scope) -> list[GateTarget]:
    files = ids.describe(_covering(test, change.files))
    uncovered = [file.path for file in _covering(test, change.uncovered)]
    enforced = gate.deny or scope.stage is None or STAGES.index(scope.stage) >= STAGES.index(gate.at)
    target = GateTarget(gate, statement.CHANGE, ids.of_files(statement.CHANGE, files), files, enforced)
    if gate.deny:
        return _denied(target, test, uncovered, change, scope)
    if uncovered and change.base:
        step = f"Merge the base first: git merge {change.base.ref}"
        reason = "merging would change gated files that the change id does not cover; merge the base first"
        return [target._replace(blocker=Finding(STALE, reason, uncovered, step))]
    # Removing a test that only the person has leaves no difference from the base.
    covers_protected = gate.checks and any(map(test, scope.protected or ()))
    return [target] if files or covers_protected else []


def _denied(
    target: GateTarget, test: Callable[[str], bool], uncovered: Sequence[str], change: Change, scope: Scope
) -> list[GateTarget]:
    touching = {
        commit.oid: paths
        for commit in change.commits
        if (paths := [path for path in commit.touched if test(path) and not policy.is_evidence(path)])
    }
    paths = sorted({*target.files, *uncovered, *(path for paths in touching.values() for path in paths)})
    if not paths:
        return []
    reason = "no commit may touch these files, and no approval can allow it"
    step = _taking_out(target, scope)
    if touching:
        oldest = list(touching)[-1][:12]
        reason += f"; commit {oldest} does"
        since = "--root" if change.start == trees.empty_tree(change.repo.object_format) else change.start[:12]
        step = f"Rewrite the commits without them (git rebase -i {since}): removing them in a later one is not enough."
    # git does not tell a hook of `--amend`, and the commit that takes the file out again must not be refused.
    enforced = scope.stage != COMMIT or bool(target.files or uncovered)
    return [target._replace(blocker=Finding(DENIED, reason, paths, step), enforced=enforced)]


def _taking_out(target: GateTarget, scope: Scope) -> str:
    """Return advice on taking uncommitted, denied files out of a change.

    It avoids `git restore --staged`, which fails before a repository's first commit.
    """
    new = [path for path, text in target.files.items() if not ids.changed(path, text).old]
    old = [path for path in target.files if path not in new]
    if scope.index_file:
        return f"Unstage them, and list any new one in .gitignore: {_on_files('git reset -q', target.files)}"
    steps = [f"List the new files in .gitignore, and unstage them: {_on_files('git reset -q', new)}"] if new else []
    steps += [f"Set the edits aside: {_on_files('git stash push', old)}"] if old else []
    return "\n".join(steps) or "Merge the base first, and leave these files as it has them."


def _on_files(command: str, paths: Iterable[str]) -> str:
    """Return the command with these paths, in a form that works from any folder. A long list is cut short."""
    named = [(":/" if re.match(r"[\w./ -]+$", path) else ":(top,literal)") + path for path in paths]
    return f"{command} -- {shlex.join(named[:_MAX_NAMED])}"


def _with_new_policy(target: GateTarget, change: Change) -> GateTarget:
    """Block a change whose policy cannot be read. On the base, it would stop every later change, even its repair."""
    if policy.PATH in target.files and not target.blocker:
        try:
            base_policy.of_change(change)
        except Problem as problem:
            return target._replace(blocker=Finding(INVALID, problem.headline, [policy.PATH], problem.next_step))
    return target


def _of_inputs(gate: Gate, change: Change, scope: Scope) -> GateTarget:
    from agentgate_hooks.approvals import content

    if not scope.is_working_tree:
        step = "Leave out --head and --staged."
        raise Problem(f"The gate {gate.name} is about files as they are on disk, not about a commit.", (), step)
    files, step = {}, f"Put that right, or correct `inputs` in {policy.PATH}."
    try:
        files = content.describe(change.repo.root, gate.inputs)
        reason = "none of its inputs exists" if set(files.values()) <= {ids.ABSENT} else ""
    except (OSError, Problem) as error:
        problem = as_problem(error)
        reason = f"its inputs cannot be read: {' '.join([problem.headline, *problem.facts])}"
    target = GateTarget(gate, statement.CONTENT, ids.of_files(statement.CONTENT, files), files, bool(scope.only))
    return target._replace(blocker=Finding(INVALID, reason, list(files), step) if reason else None)


def _brings_only_answers(change: Change, scope: Scope) -> bool:
    """Return whether a commit or push changes only evidence files.

    It must pass a shut gate, or a revocation or the first of two approvals could never be shared.
    """
    if not scope.previous or len(change.parents) != 1:
        return False
    if not (previous := change.repo.commit(scope.previous)):
        return False
    same_work = all(policy.is_evidence(file.path) for file in trees.differences(change.repo, previous, change.tree_id))
    return same_work and evidence.in_tree(change.repo, previous).entries != change.folder.entries


def _with_authors(gate_targets: Sequence[GateTarget], change: Change) -> list[GateTarget]:
    """Add the change's authors to each gate. Committing only evidence, or a clean merge, makes nobody an author."""
    authors = {
        author
        for commit in change.commits
        if not all(map(policy.is_evidence, commit.touched))
        for author in (commit.author, *(name.strip() for name in _CO_AUTHOR.findall(commit.message)))
    }
    return [
        target._replace(authors=sorted({*authors, *filter(None, map(change.uncommitted.get, target.files))}))
        for target in gate_targets
    ]

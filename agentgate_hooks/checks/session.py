"""A check from its first fingerprint to its result. The command line, the API and the harness hooks all come here."""

from __future__ import annotations

import hashlib
import json
import os
import re
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from agentgate_hooks import messages, record, state
from agentgate_hooks.checks import active, bytecode, comparison, copies, fingerprint, forbidden_files, results, verdict
from agentgate_hooks.checks.comparison import Suspects as Suspects
from agentgate_hooks.checks.results import Change, Result, RunMethod
from agentgate_hooks.checks.watcher import Watch, processor_time
from agentgate_hooks.git import blobs
from agentgate_hooks.git.disk import Disk
from agentgate_hooks.git.location import Location
from agentgate_hooks.git.repo import Repo, find
from agentgate_hooks.policy import Check
from agentgate_hooks.policy.durations import format_duration
from agentgate_hooks.worktree import made_files, scan, tree

_VERSION = 2


class CheckSpec(NamedTuple):
    """What a check is, fixed before its checker starts."""

    check: Check
    """Its keys in the policy, with the command line's overrides."""
    way: RunMethod
    criteria: Sequence[str] = ()
    record_required: bool = True
    context: Mapping[str, Any] = {}
    """More fields for the check's entries in the record, such as its item."""
    scratch_tree: str | None = None
    """In a scratch checkout, the id of the tree that it was given."""
    base: str | None = None
    """The commit that the reviewer's brief compares the work with."""
    fixtures: Sequence[str] = ()
    """Untracked files that are in no tree id, but that tests may read."""

    @property
    def name(self) -> str:
        return self.check.name

    @staticmethod
    def of(
        check: Check, criteria: Sequence[str] = (), *, way: RunMethod | None = None, required: bool = True
    ) -> CheckSpec:
        return CheckSpec(check, way or RunMethod.of(check), list(criteria), required)


class NotStarted(messages.Problem):
    """No fingerprint could be taken. `result` is the recorded `unchecked`."""

    def __init__(self, result: Result) -> None:
        super().__init__(result.reason, result.facts, result.next_step, messages.UNCHECKED)
        self.result = result


class Session(NamedTuple):
    project: state.State
    id: str
    check_spec: CheckSpec
    fingerprint: fingerprint.Fingerprint
    tree_id: str
    dirty_submodules: Sequence[str]
    began: float
    cost: float
    made_before: Sequence[str] = ()
    """Untracked files that an earlier run of this check made, and that it may write again."""

    @property
    def folder(self) -> str:
        return self.project.writable().local("checks", self.id)

    def compare(self, *, final: bool = False) -> comparison.Diff:
        diff = comparison.compare(
            self.fingerprint, forbidden_files.forbidden(self.check_spec.way.forbid_new), final=final
        )
        is_ours, root = scan.ours(self.project), self.project.root
        repositories = tuple(path for path in self.made_before if path.endswith("/"))
        own = {*self.made_before, *(path for path in diff.changed if path.startswith(repositories))}
        diff.changed = {path: how for path, how in sorted(diff.changed.items()) if not (is_ours(path) or path in own)}
        diff.moved = {prefix: commit for prefix, commit in diff.moved.items() if prefix not in repositories}
        diff.rewritten = [path for path in diff.rewritten if path not in own]
        new = [path for path in diff.new if not (is_ours(path) or path.startswith(repositories))]
        diff.new = [path for path in new if not (path.endswith("/") and scan.is_other_worktree(root, path))]
        return diff

    def watch(self) -> Watch:
        # A comparison does about a quarter of the first scan.
        return Watch(self.project.root, self.compare, self.cost / 4)

    def save(self) -> str:
        """Keep the session for another process to end. The token proves that it was not edited."""
        data = json.dumps([_VERSION, *self[2:]], default=vars).encode()
        state.write(os.path.join(self.folder, "session.json"), data)
        return self.id + _digest(data)

    def pause(self) -> None:
        """The checker has stopped, though it may go on later."""
        active.withdraw(self.project, self.id)

    def close(self) -> None:
        copies.discard(self.project, self.fingerprint.copies)
        state.remove(self.folder)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def begin(place: Repo | Location, project: state.State, check_spec: CheckSpec, *, stays: bool = True) -> Session:
    """Take the first fingerprint. `stays` says that this process stays until the check ends."""
    identity, spent = os.urandom(8).hex(), processor_time()
    asked = f"check {check_spec.name or check_spec.way.checker}".strip()
    by = results.checker_name(check_spec.name, check_spec.way)
    record.append(
        project,
        "check",
        asked=asked,
        answer="started",
        by=by,
        required=check_spec.record_required,
        **check_spec.context,
    )
    folder = project.writable().local("checks", identity)
    try:
        active.clear_abandoned(project)
        copies.discard_overdue(project)
        process = os.getpid() if stays else None
        active.announce(project, identity, check_spec.name, check_spec.check.timeout, process)
        scanner = scan.Scanner(project, folder, to_compare=True, whole=check_spec.check.over_limit == "run")
        with tree.batched(place, project) as place, copies.start(project, check_spec.name) as draft:
            scanned = scanner.scan(place)
            taken = fingerprint.take(scanned, folder, draft, partial=_is_partial(scanned, check_spec))
            # A test command's files are stored, as the earlier tests may have to run on them.
            tree_id, dirty = tree.identify(scanned, project, folder, blobs=check_spec.way.is_test_command)
            bytecode.remove_stale(project.root, (one.prefix + it for one in taken.repos for it in one.folders))
            made_before = made_files.unedited(project, check_spec.name, _untracked(scanned))
            taken = taken._replace(copies=copies.publish(draft, check_spec.check.timeout, process))
    except BaseException as error:
        state.remove(folder)
        if not isinstance(error, (OSError, messages.Problem)):
            raise
        result = _undecided(check_spec, None, messages.as_problem(error))
        results.write(project, result, required=False, **check_spec.context)
        raise NotStarted(result) from error
    cost = processor_time() - spent
    return Session(
        project, identity, check_spec, taken, check_spec.scratch_tree or tree_id, dirty, time.time(), cost, made_before
    )


def _untracked(scanned: scan.Scan) -> list[str]:
    repositories = [f"{path}/" for path in scanned.nested if path not in scanned.maybe_modified]
    return [*(part.prefix + path for part in scanned.parts() for path in part.untracked), *repositories]


def _is_partial(scanned: scan.Scan, check_spec: CheckSpec) -> bool:
    try:
        scan.check_limit(scanned)
    except scan.OverLimit:
        if check_spec.check.over_limit != "run":
            raise
        return True
    return False


def _undecided(check_spec: CheckSpec, tree_id: str | None, problem: messages.Problem) -> Result:
    result = Result(check_spec.name, verdict.UNCHECKED, problem.headline, tree_id, check_spec.way, record.timestamp())
    return result._replace(facts=problem.facts, next_step=problem.next_step)


def resume(project: state.State, token: str, *, once: bool) -> Session:
    """Return the session that `save` kept. With `once`, the token is spent, and of two callers only one gets it."""
    identity = token[:16] if re.fullmatch(r"[0-9a-f]{40}", token) else "none"
    path = project.writable().local("checks", identity, "session.json")
    data = state.read(path)
    try:
        if data is None or _digest(data) != token[16:] or not data.startswith(b"[%d," % _VERSION):
            raise FileNotFoundError
        if once:
            os.unlink(path)
    except FileNotFoundError:
        raise messages.Problem(
            "That token belongs to no open check here: it was used already, is mistyped, or is another worktree's.",
            (),
            f"Start again: {messages.command('begin')}",
        ) from None
    _, (check, way, *more), taken, *rest = json.loads(data)
    check_spec = CheckSpec(Check(**check), RunMethod(*way), *more)
    return Session(project, identity, check_spec, fingerprint.Fingerprint.from_json(taken), *rest)


def end(
    session: Session,
    given: verdict.Verdict,
    seen: Mapping[str, str] = {},
    suspects: Suspects = lambda path: (),
    unless: Result | None = None,
    variables: Mapping[str, str] = {},
) -> Result:
    """Take the second fingerprint and record the result. The caller closes the session.

    `seen` is what a watch saw meanwhile. A result that only repeats `unless` is not recorded again.
    `variables` are those that the checker was given. Every verdict passes here, so this is where secrets are removed.
    """
    check_spec = session.check_spec
    if given.outcome == verdict.PASS and time.time() - session.began > check_spec.check.timeout + 1:
        given = given._replace(
            outcome=verdict.UNCHECKED,
            reason=f"the checker took longer than {format_duration(check_spec.check.timeout)}",
        )
    copies.mark(session.fingerprint.copies, needed=True)  # a subagent's check can end more than once
    try:
        result = _judged(session, given, seen, suspects)
    except (OSError, MemoryError, messages.Problem) as error:
        result = _undecided(check_spec, session.tree_id, messages.as_problem(error))
        steps = [*copies.way_back(session.project, session.fingerprint.copies), result.next_step]
        result = result._replace(next_step="\n".join(filter(None, steps)))
    else:
        unsaved = result.outcome == verdict.VOID and result.snapshot is None
        copies.mark(session.fingerprint.copies, needed=unsaved)
    result = result.redacted(variables)
    if unless and (unless.outcome, unless.reason) == (result.outcome, result.reason):
        return unless
    results.write(session.project, result, required=check_spec.record_required, **check_spec.context)
    return result


def _judged(session: Session, given: verdict.Verdict, seen: Mapping[str, str], suspects: Suspects) -> Result:
    diff, check_spec = session.compare(final=True), session.check_spec
    if diff.changed or diff.new:
        scan.distrust_watcher(session.project)
    found = {**{path: f"{how}, then put back" for path, how in seen.items()}, **diff.changed}
    is_allowed = check_spec.way.may_change_matcher()
    changed = [Change(path, how) for path, how in sorted(found.items()) if not is_allowed(path)]
    changed += [Change(f"{prefix}HEAD", comparison.HEAD) for prefix in diff.moved]
    made = [path for path in diff.new if not any(suspects(path))]  # the others may be someone else's work
    made = sorted({*made, *(path for path in session.made_before if os.path.lexists(f"{session.project.root}/{path}"))})
    work = list(filter(scan.work_test(session.project), made))
    if work and not check_spec.scratch_tree:
        made_files.remember(session.project, check_spec.name, work)
    result = Result(
        name=check_spec.name,
        outcome=given.outcome,
        reason=given.reason,
        tree_id=session.tree_id,
        way=check_spec.way._replace(verdict=given.kind),
        time=record.timestamp(),
        criteria=given.criteria,
        changed=changed,
        made=made,
        rewritten=[path for path in diff.rewritten if path not in found],
        allowed=[path for path in sorted(found) if is_allowed(path)],
        dirty_submodules=session.dirty_submodules,
        partial=session.fingerprint.partial,
        cause="" if changed else given.cause,
        tests=given.tests,
        seconds=round(time.time() - session.began, 2),
        base=check_spec.base,
        fixtures=_fixtures(session),
        sandboxed=session.project.is_sandboxed(),
        findings=[
            one._replace(file=one.file.removeprefix(f"{session.project.root}/").removeprefix("./"))
            for one in given.findings
        ],
    )
    if not changed:
        return _with_leftovers(session, result, work) if check_spec.name and (work or result.allowed) else result
    from agentgate_hooks.checks import void

    if check_spec.scratch_tree:
        return void.discard_in_scratch(result)
    return void.discard(session.project, result, diff, suspects)


def _fixtures(session: Session) -> dict[str, str | None]:
    """Return the id of each fixture, less those that the run wrote, which were output after all."""
    disk, object_format = Disk(session.project.root), blobs.format_of(session.tree_id)
    on_disk = {path: disk.status(path) for path in session.check_spec.fixtures}
    return {
        path: disk.oid(path, status, object_format) if status else None
        for path, status in on_disk.items()
        if not status or status.st_mtime < session.began
    }


def _with_leftovers(session: Session, result: Result, made: Sequence[str]) -> Result:
    """Add what a gate must know of the files that the check left, to tell which other trees its verdict is for."""
    from agentgate_hooks.checks import leftovers

    place = find(session.project.root)
    if not isinstance(place, Repo):
        return result
    files = [path for path in (*made, *result.allowed) if not path.endswith("/")]
    after = tree.with_files_on_disk(place, session.project, session.tree_id, files) if files else None
    return result._replace(tree_after=after, needed=leftovers.needed(place, made, result.way))

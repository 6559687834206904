"""Take a call's effect back. Only what is still as the call left it is touched, so later work stays."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from agentgate_hooks import messages, state
from agentgate_hooks.git import blobs, disk, packs, rebuild, refs, trees, versions
from agentgate_hooks.git.index import Index
from agentgate_hooks.git.location import locate
from agentgate_hooks.git.repo import require
from agentgate_hooks.git.trees import Entry
from agentgate_hooks.store import restore
from agentgate_hooks.store.checkpoints.effects import Content, Effect, Log, Pair, is_same
from agentgate_hooks.store.checkpoints.journal import UNDO
from agentgate_hooks.store.checkpoints.work import is_git_file

CHANGED_SINCE, NOT_KEPT, IN_THE_WAY = "it has changed since", "it was not kept", "something else is in its way"
TOO_LARGE_NOW = "its present content is too large to keep"
SANDBOXED = "git's folder cannot be written in this sandbox"
COMMITS_MISSING = "it needs commits that were not kept; a remote may have them"
_REASON = "agentgate undo"


@dataclass
class Plan:
    effect: Effect
    files: dict[str, Pair] = field(default_factory=dict)
    """The version to put back, and the one that is there now."""
    staged: dict[str, Entry | None] = field(default_factory=dict)
    refs: dict[str, tuple[str, str]] = field(default_factory=dict)
    stashes: list[list[str]] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    """What is left alone, and why."""

    def needs_git_folder(self) -> bool:
        return bool(self.staged or self.refs or self.stashes)


def plan(log: Log, effect: Effect, *, force: bool) -> Plan:
    """Work out what to put back. With `force`, files that have changed since are overwritten too."""
    result = Plan(effect)
    _plan_files(log, result, force)
    _plan_refs(log, result)
    # If HEAD stays, the entries that only followed it stay too.
    moves_head = {"HEAD", effect.branch} & effect.refs.keys()
    head_goes_back = all(result.refs.get(name) == effect.refs[name] for name in moves_head)
    index = Index.of(log.repo, strict=False).entries() if effect.staged else {}
    for path, (before, after) in effect.staged.items():
        wanted = before.entry if before else None
        if index.get(path) == wanted or not (head_goes_back or path in effect.dropped_staged):
            continue
        if index.get(path) != (after.entry if after else None) and not force:
            result.skipped[f"the staged {path}"] = CHANGED_SINCE
        elif wanted and not log.repo.resolve(wanted.oid) and not log.journal.blob(wanted.oid):
            result.skipped[f"the staged {path}"] = NOT_KEPT
        else:
            result.staged[path] = wanted
    stashed = refs.stash_entries(log.repo) if effect.dropped_stashes else []
    result.stashes = [entry for entry in effect.dropped_stashes if entry[0] not in stashed]
    return result


def _plan_files(log: Log, result: Plan, force: bool) -> None:
    files, too_large = disk.Disk(log.repo.root), set(log.journal.latest().too_large)
    for path, (before, after) in sorted(result.effect.files.items()):
        if path in too_large:
            result.skipped[path] = TOO_LARGE_NOW
            continue
        now = _on_disk(files, path, before or after)
        if _matches(log, path, now, before):
            continue
        if not force and not _matches(log, path, now, after):
            result.skipped[path] = CHANGED_SINCE
        elif before and before.permissions is not None and not _can_be_read(log, before):
            result.skipped[path] = NOT_KEPT
        else:
            result.files[path] = (before, now)
    removed = {path for path, (before, _) in result.files.items() if before is None}
    for path in result.files.keys() - removed:
        in_the_way = [folder for folder in disk.parents([path]) if files.status(folder)]
        if files.is_folder(path):
            in_the_way += [f"{path}/"] if os.path.lexists(f"{files.root}{path}/.git") else files.walk(f"{path}/")
        if not removed.issuperset(in_the_way):
            del result.files[path]
            result.skipped[path] = IN_THE_WAY


def _can_be_read(log: Log, content: Content) -> bool:
    return bool(content.entry.oid and (log.journal.blob(content.entry.oid) or log.repo.resolve(content.entry.oid)))


def _on_disk(files: disk.Disk, path: str, other: Content | None) -> Content | None:
    status = files.status(path)
    if status is None:
        return None
    oid = files.oid(path, status, blobs.format_of(other.entry.oid if other else ""))
    return Content(Entry(disk.mode(status), oid), status.st_mode & 0o777)


def _matches(log: Log, path: str, now: Content | None, expected: Content | None) -> bool:
    if is_same(now, expected):
        return True
    if not (now and expected and expected.permissions is None and now.entry.mode == expected.entry.mode != trees.LINK):
        return False
    return versions.blob_of_file(log.repo, path) == expected.entry.oid  # line ends or a filter may make the difference


def _plan_refs(log: Log, result: Plan) -> None:
    """Move back HEAD, its branch and the refs that lost commits. Other worktrees may have moved the others."""
    effect, repo = result.effect, log.repo
    now = {name: ref.oid for name, ref in refs.listing(repo, *refs.LASTING).items()} if effect.refs else {}
    if effect.refs:
        now["HEAD"] = refs.current_branch(repo) or repo.resolve("HEAD") or ""
    head_left_on = effect.refs["HEAD"][1] if "HEAD" in effect.refs else effect.branch
    head_is_as_left = now.get("HEAD") == head_left_on and (
        head_left_on not in effect.refs or now.get(head_left_on, "") == effect.refs[head_left_on][1]
    )
    for name, (before, after) in effect.refs.items():
        is_ours = name in ("HEAD", effect.branch)
        if now.get(name, "") == before or not (is_ours or name in effect.dropped_refs or effect.call.tool == UNDO):
            continue
        branch = before if name == "HEAD" else name
        checked_out = refs.checked_out_in(repo, branch) if branch.startswith(refs.HEADS) else None
        is_free = head_is_as_left and checked_out in (None, repo.root) if is_ours else checked_out is None
        if is_free and now.get(name, "") == after:
            result.refs[name] = (before, after)
        elif name in effect.dropped_refs:
            spare = f"{refs.HEADS}restored/{effect.call.id}/{name.split('/', 2)[-1].replace('HEAD', 'detached')}"
            if spare not in now:
                result.refs[spare] = (before, "")


def apply(log: Log, plan: Plan) -> None:
    """Carry a plan out. What turns out to be impossible is added to `skipped` instead."""
    repo = log.repo
    if plan.needs_git_folder() and (why := _history_obstacle(log, plan)):
        plan.skipped.update(dict.fromkeys(describe_history(plan), why))
        plan.staged, plan.refs, plan.stashes = {}, {}, []
    write_files(log, {path: before for path, (before, _) in plan.files.items()}, plan.effect.permissions)
    for name, (before, after) in sorted(plan.refs.items(), reverse=True):  # HEAD last
        if "/" in before:
            refs.point_head_at(repo, before)
        elif before:
            refs.update(repo, name, before, _REASON)
        else:
            rebuild.delete_ref(repo, name, after)
    for oid, message in reversed(plan.stashes):
        rebuild.add_stash_entry(repo, oid, message)
    stage(log, plan.staged)


def _history_obstacle(log: Log, plan: Plan) -> str | None:
    """Bring back the commits that a plan needs, or return why its refs and index cannot be restored."""
    if state.is_sandboxed(log.repo.git_dir):
        return SANDBOXED
    tips = [before for before, _ in plan.refs.values() if before and "/" not in before]
    if tips := tips + [oid for oid, _ in plan.stashes]:
        log.unpack(tips)
    return COMMITS_MISSING if tips and not packs.is_complete(log.repo, tips) else None


def describe_history(plan: Plan) -> Iterator[str]:
    """Describe what a plan puts back besides files."""
    for name, (before, _) in sorted(plan.refs.items()):
        target = before.removeprefix(refs.HEADS) if "/" in before else before[:12]
        yield f"{name.removeprefix(refs.HEADS)} at {target}" if before else f"no {name.removeprefix(refs.HEADS)}"
    yield from (f"the stash entry `{message}`" for _, message in plan.stashes)
    yield from (f"the staged {path}" for path in plan.staged if path in plan.effect.dropped_staged or not plan.refs)


def stage(log: Log, entries: dict[str, Entry | None]) -> None:
    if not entries:
        return
    needed = {entry.oid for entry in entries.values() if entry}
    missing = needed - log.repo.lookup(needed).keys()
    if paths := [path for oid in missing if (path := log.journal.path(oid))]:
        blobs.add_files(log.repo, paths)
    Index.of(log.repo, strict=False).set_entries(entries)
    rebuild.refresh_index(log.repo)


def write_files(log: Log, wanted: dict[str, Content | None], permissions: dict[str, int]) -> None:
    """Give each path this content. A folder that is left empty goes, unless `permissions` shows that it was there."""
    root = log.repo.root
    removed = [path for path, content in wanted.items() if content is None]
    for path in removed:
        state.remove(os.path.join(root, path))
    for folder in sorted(disk.parents(removed) - permissions.keys(), reverse=True):
        with suppress(OSError):
            os.rmdir(os.path.join(root, folder))
    present = {path: content for path, content in wanted.items() if content}
    inner = {
        os.path.join(root, path.partition("/.git/")[0].removesuffix("/.git")) for path in present if is_git_file(path)
    }
    gone = [folder for folder in sorted(inner) if not os.path.lexists(f"{folder}/.git")]
    with restore.folders_for(root, present, permissions):
        from_git: dict[str, Entry] = {}
        for path, content in present.items():
            if content.permissions is None:
                from_git[path] = content.entry
            else:
                restore.write_file(os.path.join(root, path), content.entry, read(log, content), content.permissions)
        _write_from_git(log, from_git, permissions)
        for folder in gone:
            _refill(folder)


def _refill(folder: str) -> None:
    """Give a repository inside the project, whose `.git` has just come back, its unchanged files."""
    location = locate(folder)
    if location.root == folder and os.path.isdir(location.git_dir or ""):
        rebuild.check_out_missing(require(folder))
    elif os.path.isfile(f"{folder}/.git"):  # it points to a folder that is gone, which would make git fail
        state.remove(f"{folder}/.git")


def _write_from_git(log: Log, entries: dict[str, Entry], noted: dict[str, int]) -> None:
    """Write files that git holds, with the permissions that were noted, or else those that they have now."""
    permissions, umask = {}, disk.umask()
    for path, entry in entries.items():
        target = os.path.join(log.repo.root, path)
        if entry.mode != trees.LINK and (path in noted or _is_file(target)):
            permissions[path] = noted[path] if path in noted else restore.likely_permissions(target, entry) & ~umask
    _check_out(log, {path: entry for path, entry in entries.items() if path not in permissions})
    os.umask(0o077)  # so that a private file is not readable for a moment
    try:
        _check_out(log, {path: entries[path] for path in permissions})
    finally:
        os.umask(umask)
    for path, bits in permissions.items():
        os.chmod(os.path.join(log.repo.root, path), bits)


def _check_out(log: Log, entries: dict[str, Entry]) -> None:
    by_repository: dict[str, dict[str, Entry]] = {}
    for path, entry in entries.items():
        root = log.repository_of(path)
        by_repository.setdefault(root, {})[os.path.relpath(os.path.join(log.repo.root, path), root)] = entry
    for root, own in by_repository.items():
        scratch = os.path.join(state.make_folder(log.journal.project.writable().folder), f"undo-{os.getpid()}.index")
        rebuild.check_out(log.repo if root == log.repo.root else require(root), own, scratch)


def _is_file(path: str) -> bool:
    return os.path.isfile(path) and not os.path.islink(path)


def read(log: Log, content: Content, path: str = "") -> blobs.Blob:
    """Return a version's bytes, from the store or from git. `path` is needed for one that a submodule holds."""
    oid, root = content.entry.oid, log.repository_of(path)
    blob = log.journal.blob(oid) or blobs.in_repo(log.repo if root == log.repo.root else require(root), [oid]).get(oid)
    if blob is None:
        raise messages.Problem("Stored content is missing or damaged.", [path or oid], code=messages.UNCHECKED)
    return blob

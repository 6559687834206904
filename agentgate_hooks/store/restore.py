"""Put a snapshot back, after taking one of whatever that overwrites."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import NamedTuple

from agentgate_hooks import messages, state
from agentgate_hooks.git import disk, trees
from agentgate_hooks.git.process import joined
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Entry
from agentgate_hooks.store import restore_refs, snapshots
from agentgate_hooks.store.draft import Draft
from agentgate_hooks.store.snapshots import Part, Snapshot


class Difference(NamedTuple):
    path: str
    kept: Entry | None
    now: Entry | None


class Restored(NamedTuple):
    paths: list[str]
    others: list[str]
    """What came back besides files, in words."""
    undo: str | None
    """The snapshot of what was overwritten."""


def file_differences(part: Part) -> list[Difference]:
    """Every file that restoring would change, those that merely stand in the way included."""
    look, wanted = disk.Disk(part.root), dict(part.files)
    for path in [path for path, entry in wanted.items() if entry]:
        parents = [path[:at] for at, char in enumerate(path) if char == "/"]
        for blocker in (*filter(look.status, parents), *(look.walk(f"{path}/") if look.is_folder(path) else ())):
            if blocker.endswith("/") or os.path.exists(f"{look.root}{path}/.git"):
                raise messages.Problem(f"A repository stands where {path} was.", (), "Move it away, then try again.")
            wanted.setdefault(blocker, None)
    found = []
    for path, kept in sorted(wanted.items()):
        status = look.status(path)
        now = status and Entry(
            disk.mode(status), look.oid(path, status, snapshots.object_format(kept) if kept else "sha1")
        )
        found += [Difference(path, kept, now)] if kept != now else []
    return found


def staged_differences(repo: Repo | None, part: Part) -> list[Difference]:
    if repo is None or not part.staged:
        return []
    rows = (row.split("\t", 1) for row in repo.fields("ls-files", "-sz"))
    index = {path: Entry(*header.split(" ")[:2]) for header, path in rows if path in part.staged}
    return [Difference(path, kept, index.get(path)) for path, kept in part.staged.items() if kept != index.get(path)]


def label(project: state.State, part: Part, path: str) -> str:
    return os.path.relpath(os.path.join(part.root, path), project.root)


def restore(project: state.State, snapshot: Snapshot) -> Restored:
    for part in snapshot.parts:  # a damaged snapshot must change nothing
        for path, entry in [*part.files.items(), *part.staged.items()]:
            if entry:
                snapshot.chunks(path, entry)
        file_differences(part)
    others = [said for part in snapshot.parts for said in restore_refs.revive(project, snapshot, part)]
    repos = [restore_refs.repository(part) for part in snapshot.parts]
    plans = [
        (part, repo, file_differences(part), staged_differences(repo, part))
        for part, repo in zip(snapshot.parts, repos, strict=True)
    ]
    paths = [label(project, part, it.path) for part, _, files, staged in plans for it in files + staged]
    if not paths:
        return Restored([], others, None)
    with Draft(project, f"before restoring {snapshot.id}") as draft:
        for part, repo, files, staged in plans:
            undo = draft.part(repo) if repo else draft.plain_part(part.root)
            blobs = repo.objects(it.now.oid for it in staged if it.now) if repo else {}
            for change in files:
                undo.keep_file(change.path)
            for path, _, now in staged:
                undo.keep_staged(path, now and (now.mode, blobs.get(now.oid, b"")))
        identity = draft.finish().id
    for part, repo, files, staged in plans:
        for folder in {os.path.dirname(change.path) for change in files}:
            state.remove_drafts(os.path.join(part.root, folder))
        for path, kept, _ in sorted(files, key=lambda change: change.kept is not None):  # removals first
            _put(
                os.path.join(part.root, path),
                kept,
                snapshot.chunks(path, kept) if kept else (),
                part.permissions.get(path),
            )
        if repo and staged:
            _stage(repo, snapshot, staged)
    return Restored(list(dict.fromkeys(paths)), others, identity)


def _put(target: str, entry: Entry | None, chunks: Iterable[bytes], allowed: int | None) -> None:
    if entry is None or entry.mode == trees.LINK or os.path.isdir(target):
        state.remove(target)
    if entry is None:
        return
    os.makedirs(os.path.dirname(target), exist_ok=True)
    if entry.mode == trees.LINK:
        os.symlink(os.fsdecode(b"".join(chunks)), target)
        return
    if allowed is None:
        allowed = os.stat(target).st_mode & 0o666 if os.path.isfile(target) else 0o666  # a private file stays private
        allowed |= (allowed & 0o444) >> 2 if entry.mode == trees.EXECUTABLE else 0
    state.write(target, b"".join(chunks), allowed)
    if target.endswith("/.git/HEAD"):  # git takes a folder for a repository only with these, even if they are empty
        for name in ("objects", "refs"):
            os.makedirs(os.path.join(os.path.dirname(target), name), exist_ok=True)


def _stage(repo: Repo, snapshot: Snapshot, changes: list[Difference]) -> None:
    stored = [os.path.join(snapshot.folder, "files", it.kept.oid) for it in changes if it.kept]
    repo.run(
        "hash-object", "-w", "--no-filters", "--stdin-paths", stdin=os.fsencode("".join(f"{it}\n" for it in stored))
    )
    nothing = Entry("0", "0" * len(trees.empty_tree(repo.object_format)))
    rows = [f"{' '.join(kept or nothing)}\t{path}" for path, kept, _ in changes]
    repo.run("update-index", "-z", "--replace", "--index-info", stdin=joined(rows))

"""Read and compare git trees."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from agentgate_hooks import fast_stdlib
from agentgate_hooks.git import diff_tree, disk
from agentgate_hooks.git.process import GitError, fields
from agentgate_hooks.git.repo import Repo

FILE, EXECUTABLE, LINK, SUBMODULE, FOLDER = disk.FILE, disk.EXECUTABLE, disk.LINK, "160000", "40000"
MAX_LINKS = 40
RAW = diff_tree.RAW


class Entry(NamedTuple):
    mode: str
    oid: str


class Changed(NamedTuple):
    path: str
    old: Entry | None
    new: Entry | None


def object_id(kind: str, data: bytes, object_format: str) -> str:
    return str(fast_stdlib.hasher(object_format, framed(kind, data), len(data)).hexdigest())


def framed(kind: str, data: bytes) -> bytes:
    return b"%s %d\0%s" % (kind.encode(), len(data), data)


def empty_tree(object_format: str) -> str:
    return object_id("tree", b"", object_format)


def parse_changes(output: bytes) -> list[Changed]:
    """Read the output of diff-tree, diff-index or diff-files under the RAW options."""
    listing, changes = fields(output), []
    for header, path in zip(listing[::2], listing[1::2], strict=True):
        old_mode, new_mode, old, new, _ = header[1:].split(" ")
        changes.append(Changed(path, entry_of(old_mode, old), entry_of(new_mode, new)))
    return changes


def entry_of(mode: str, oid: str) -> Entry | None:
    return None if mode == "000000" else Entry(mode, oid)


def differences(repo: Repo, old: str, new: str) -> list[Changed]:
    """Return the files that differ between two trees or commits."""
    if old == new:
        return []
    names = [f"{old}^{{tree}}", f"{new}^{{tree}}"]
    if repo.batch and len(found := repo.lookup(names)) == len(names):
        return parse_changes(repo.batch.diffs.compare(*(found[name].oid for name in names)))
    return parse_changes(repo.without_index().run("diff-tree", "-r", *RAW, old, new, "--"))


def chained(first: Sequence[Changed], second: Sequence[Changed]) -> list[Changed]:
    """Return the differences from A to C, given those from A to B and from B to C."""
    old = {change.path: change.old for change in (*second, *first)}
    new = {change.path: change.new for change in (*first, *second)}
    return [Changed(path, old[path], new[path]) for path in sorted(old, key=os.fsencode) if old[path] != new[path]]


def children(repo: Repo, folders: Iterable[str]) -> dict[str, dict[str, Entry]]:
    """Return what each of these trees or commits holds directly, by name."""
    names = {f"{folder}^{{tree}}": folder for folder in folders}
    stored = repo.objects(names)
    if missing := names.keys() - stored.keys():
        raise GitError(f"git cannot read the tree {names[min(missing)]}.")
    row = re.compile(rb"(?s)0*(\d+) ([^\0]+)\0(.{%d})" % (len(empty_tree(repo.object_format)) // 2))
    return {
        names[asked]: {os.fsdecode(name): Entry(_mode(mode), oid.hex()) for mode, name, oid in row.findall(data)}
        for asked, data in stored.items()
    }


def _mode(stored: bytes) -> str:
    """Return a mode in today's form. Early versions of git stored more permission bits than the executable one."""
    if stored.startswith(b"100"):
        return EXECUTABLE if int(stored, 8) & 0o100 else FILE
    return stored.decode()


def entries(repo: Repo, tree: str, paths: Iterable[str]) -> dict[str, Entry]:
    """Return the entries of a tree or commit at these paths and at the folders on their way. No link is followed."""
    wanted = {path[: end.start()] for path in paths for end in re.finditer("/|$", path)}
    leading = {path.rpartition("/")[0] for path in wanted}
    found: dict[str, Entry] = {}
    level = {"": tree} if wanted else {}
    with repo.batched() as repo:
        while level:
            held = children(repo, level.values())
            here = {
                path: entry
                for folder, oid in level.items()
                for name, entry in held[oid].items()
                if (path := folder + name) in wanted
            }
            found.update(here)
            level = {f"{path}/": entry.oid for path, entry in here.items() if entry.mode == FOLDER and path in leading}
    return found


def files(repo: Repo, tree: str, *paths: str) -> dict[str, Entry]:
    """Return the files of a tree or commit: all of them, or those at or under these exact paths."""
    found: dict[str, Entry] = {}
    with repo.batched() as repo:
        on_the_way = entries(repo, tree, paths)
        level = {path: on_the_way[path] for path in paths if path in on_the_way} if paths else {"": Entry(FOLDER, tree)}
        while level:
            found.update((path, entry) for path, entry in level.items() if entry.mode != FOLDER)
            folders = {path: entry.oid for path, entry in level.items() if entry.mode == FOLDER}
            held = children(repo, folders.values())
            level = {
                f"{path}/{name}" if path else name: entry
                for path, oid in folders.items()
                for name, entry in held[oid].items()
            }
    return found


def all_files(repo: Repo, tree: str) -> dict[str, Entry]:
    """Return every file of a tree. It is faster than `files` with all paths."""
    rows = (row.split("\t", 1) for row in repo.fields("ls-tree", "-rz", tree, "--"))
    return {path: Entry(*header.split(" ")[::2]) for header, path in rows}


def each_difference(repo: Repo, old: str, new: str) -> Iterator[Changed]:
    """Yield the files that differ, reading only as much as the caller consumes. Pass a batched repository."""
    pending: list[tuple[str, str | None, str | None]] = [("", old, new)] if old != new else []
    while pending:
        prefix, *sides = pending.pop()
        held = children(repo, filter(None, sides))
        before, after = (held[side] if side else {} for side in sides)
        for name in sorted({name for name, _ in before.items() ^ after.items()}):
            pair = before.get(name), after.get(name)
            folders = [entry.oid if entry and entry.mode == FOLDER else None for entry in pair]
            plain = [entry if entry and entry.mode != FOLDER else None for entry in pair]
            if any(folders):
                pending.append((f"{prefix}{name}/", folders[0], folders[1]))
            if any(plain):
                yield Changed(prefix + name, plain[0], plain[1])


def follow_links(repo: Repo, tree: str, paths: Iterable[str]) -> dict[str, list[str]]:
    """Return, for each path, itself and each path that the tree's symbolic links then lead to, in order."""
    routes = {path: [path] for path in paths}
    pending = list(routes.values())
    with repo.batched() as repo:
        for _ in range(MAX_LINKS):
            found = entries(repo, tree, (route[-1] for route in pending))
            links = {path: entry.oid for path, entry in found.items() if entry.mode == LINK}
            targets = repo.objects(links.values())
            moved = []
            for route in pending:
                if link := next((link for link in links if f"{route[-1]}/".startswith(f"{link}/")), None):
                    target = os.fsdecode(targets[links[link]]) + route[-1][len(link) :]
                    route.append(posixpath.normpath(posixpath.join(posixpath.dirname(link), target)))
                    moved.append(route)
            if not (pending := moved):
                break
    return routes


def store_blob(repo: Repo, data: bytes) -> str:
    """Write a blob and return its id."""
    return repo.text("hash-object", "-w", "--no-filters", "--stdin", stdin=data)

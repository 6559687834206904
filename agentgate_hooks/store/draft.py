"""Write a snapshot. It exists whole or not at all."""

from __future__ import annotations

import json
import os
import stat
from collections.abc import Iterable

from agentgate_hooks import record, state
from agentgate_hooks.git import disk
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Entry, object_id
from agentgate_hooks.messages import UNCHECKED, Problem
from agentgate_hooks.store import snapshots
from agentgate_hooks.store.snapshots import Content, Snapshot


class Draft:
    def __init__(self, project: state.State, reason: str) -> None:
        self.project, self.reason = project, reason[:500]
        self.id = os.urandom(4).hex()
        self.folder = project.shared("snapshots", f".{self.id}")
        self.parts: list[PartDraft] = []

    def __enter__(self) -> Draft:
        state.prune(self.project.shared("snapshots"))
        return self

    def __exit__(self, *_: object) -> None:
        state.remove(self.folder)

    def place(self, path: str) -> str:
        """Relative where the state folder is inside the repository, so that a moved project restores its own."""
        travels = os.path.isfile(os.path.join(os.path.dirname(self.project.folder), "HEAD"))
        return os.path.relpath(path, self.project.folder) if travels else path

    def plain_part(self, root: str) -> PartDraft:
        self.parts.append(PartDraft(self, root, None, {}))
        return self.parts[-1]

    def part(self, repo: Repo, head: str | None = None, commit: str | None = None) -> PartDraft:
        """`head` and `commit` are what it takes to bring back the worktree itself."""
        places = {"git_dir": self.place(repo.git_dir), "common_dir": self.place(repo.common_dir)}
        self.parts.append(PartDraft(self, repo.root, repo, {**places, "head": head, "commit": commit}))
        return self.parts[-1]

    def store(self, content: Content | None, object_format: str) -> Entry | None:
        if content is None:
            return None
        entry = Entry(content[0], object_id("blob", content[1], object_format))
        state.write(os.path.join(self.folder, "files", entry.oid), content[1])
        return entry

    def finish(self) -> Snapshot:
        about = {"version": snapshots.VERSION, "time": record.timestamp(), "reason": self.reason}
        stored = {**about, "parts": [part.stored() for part in self.parts]}
        state.write(os.path.join(self.folder, "snapshot.json"), json.dumps(stored).encode())
        os.rename(self.folder, self.project.shared("snapshots", self.id))
        return snapshots.load(self.project, self.id)


class PartDraft:
    def __init__(self, draft: Draft, root: str, repo: Repo | None, about: dict[str, str | None]) -> None:
        self._draft, self._repo, self._look = draft, repo, disk.Disk(root)
        self._format = repo.object_format if repo else "sha1"
        self._about = {"root": draft.place(root), **about}
        self.files: dict[str, Entry | None] = {}
        self.staged: dict[str, Entry | None] = {}
        self.permissions: dict[str, int] = {}
        self.stamps: dict[str, str] = {}
        self.stashes: list[tuple[str, str]] = []
        self.refs: list[tuple[str, str]] = []
        self.pack: str | None = None
        self.held: list[str] = []

    def stored(self) -> dict[str, object]:
        return {**self._about, **{key: value for key, value in vars(self).items() if value and key[0] != "_"}}

    def keep_file(self, path: str) -> None:
        """Keep what is on disk, however large."""
        if not (status := self._look.status(path)):
            self.files[path] = None
            return
        folder = state.make_folder(os.path.join(self._draft.folder, "files"))
        with open(os.open(copy := f"{folder}/copy", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            oid = self._look.oid(path, status, self._format, file)
        after = self._look.status(path)
        if not after or disk.stamp(after) != disk.stamp(status):
            raise Problem(
                "A file changed while it was being kept.", [path], "Stop what writes it, then try again.", UNCHECKED
            )
        os.replace(copy, os.path.join(folder, oid))
        self.files[path], self.permissions[path] = Entry(disk.mode(status), oid), stat.S_IMODE(status.st_mode) & 0o777
        if status.st_size > 2**20:  # smaller ones are cheap to read, and could change twice in one tick of the clock
            self.stamps[disk.stamp(status)] = oid

    def keep_staged(self, path: str, content: Content | None) -> None:
        self.staged[path] = self._draft.store(content, self._format)

    def keep_objects(self, tips: Iterable[str], beyond: Iterable[str]) -> None:
        """Keep these commits and all that they need, down to the commits in `beyond`."""
        assert self._repo
        revisions = "".join([*(f"{tip}\n" for tip in tips), *(f"^{tip}\n" for tip in beyond)]).encode()
        self.pack = f"{self._draft.parts.index(self)}.pack"
        data = self._repo.run("pack-objects", "--revs", "--stdout", "-q", stdin=revisions)
        state.write(os.path.join(self._draft.folder, self.pack), data)

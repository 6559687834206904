"""Read the text of files that git has stored."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from agentgate_hooks.git import trees
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Entry

_MAX_TEXT = 4 * 2**20


class Texts:
    """The texts of files, each read once. Those named at the start are read together, which is faster."""

    def __init__(self, repo: Repo, entries: Iterable[Entry | None] = ()) -> None:
        self._repo = repo
        self._known = self._read(set(filter(None, entries)))

    def __getitem__(self, entry: Entry | None) -> str:
        """Return a file's text. Its id stands in for one that is too large, so that a change to it still shows."""
        if entry and entry not in self._known:
            self._known.update(self._read({entry}))
        return self._known[entry] if entry else ""

    def _read(self, files: set[Entry]) -> dict[Entry, str]:
        sizes = self._repo.lookup(file.oid for file in files if file.mode != trees.SUBMODULE)
        stored = self._repo.objects(oid for oid, found in sizes.items() if found.size <= _MAX_TEXT)
        texts = {oid: data.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n") for oid, data in stored.items()}
        return {file: texts.get(file.oid, file.oid) for file in files}


def text_of(repo: Repo, entry: Entry | None) -> str:
    return Texts(repo)[entry]


class TreeReader:
    """Reads text files of one tree, each once."""

    def __init__(self, repo: Repo, tree: str) -> None:
        self.repo, self.tree = repo, tree
        self.routes: dict[str, list[str]] = {}
        """For each path that was read, itself and the paths that symbolic links led to."""
        self._texts: dict[str, str | None] = {}

    def read(self, path: str) -> str | None:
        if path not in self._texts:
            route = self.routes[path] = trees.follow_links(self.repo, self.tree, [path])[path]
            entry = trees.entries(self.repo, self.tree, route[-1:]).get(route[-1])
            self._texts[path] = text_of(self.repo, entry) if entry and entry.mode != trees.FOLDER else None
        return self._texts[path]

    @cached_property
    def paths(self) -> list[str]:
        return list(trees.all_files(self.repo, self.tree))

    def names(self, folder: str) -> list[str]:
        """Return the names of what a folder holds directly."""
        entry = trees.entries(self.repo, self.tree, [folder]).get(folder) if folder else Entry(trees.FOLDER, self.tree)
        return list(trees.children(self.repo, [entry.oid])[entry.oid]) if entry and entry.mode == trees.FOLDER else []

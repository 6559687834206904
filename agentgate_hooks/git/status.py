"""Ask git how the working tree differs from the index and HEAD. Checks, gates and the guard all scan through here."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from agentgate_hooks.git import disk, trees
from agentgate_hooks.git.command import WITHOUT_LFS
from agentgate_hooks.git.index import Index, Listing
from agentgate_hooks.git.process import GitError, GitProcess, fields
from agentgate_hooks.git.repo import Repo, is_true
from agentgate_hooks.git.trees import Entry

_STATUS = ("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "-uno")
_DIFF_FILES = ("diff-files", *trees.RAW, "--ignore-submodules=all", "--ita-visible-in-index")
_UNTRACKED = ("--others", "--exclude-standard")
_UNREADABLE = re.compile(r"^(?!warning: unable to access '/).*(Permission denied|could not open dir)", re.M)


class Head(NamedTuple):
    """Both are None before the first commit."""

    commit: str | None
    tree: str | None


class Tracked(NamedTuple):
    """A tracked file that `git status` lists."""

    letters: str
    """Two status letters: the index against HEAD, and the file against the index. A dot is no change."""
    committed: Entry | None
    staged: Entry | None
    """In a conflict, our side."""
    mode: str
    """In the index; in a conflict, on our side."""
    conflict: bool = False


class Status(NamedTuple):
    head: Head
    staged: dict[str, Entry | None]
    maybe_modified: dict[str, Entry | None]
    """Each with its entry in the index."""
    untracked: list[str]


def read_head(repo: Repo) -> Head:
    found = repo.lookup(["HEAD", "HEAD^{tree}"])
    if len(found) == 1:
        raise GitError("git cannot read the tree of HEAD.")
    return Head(*(one.oid for one in found.values())) if found else Head(None, None)


def is_sparse(repo: Repo) -> bool:
    return is_true(repo.config("core.sparsecheckout"))


class StatusScan:
    """One scan. git works on it while the caller does something else; each answer is waited for when it is first read.

    By default git reads a touched file to see whether it really differs. With `by_stat` it reads none, and lists every
    file whose size, times, inode or mode are not as the index has them.
    `only` then limits `start_tracked` and `start_untracked` to these paths.
    """

    def __init__(self, index: Index, *, by_stat: bool = False, only: Sequence[str] = ()) -> None:
        self.index, self._by_stat = index, by_stat
        self._pathspecs = ("--", *(f":(literal){path}" for path in only))
        self._stamp = disk.stamp_of(self.index.path)
        self._gits: dict[str, GitProcess] = {}
        self._walking = False
        self.passed_over: list[str] = []
        """git's warnings about folders that it could not open. A strict scan raises GitError instead."""

    def start(self, *, walk: bool = True) -> StatusScan:
        """Start both of git's passes. Each git loads the whole index, so the one that lists it also does the walk."""
        if "files" not in self._gits:
            self._walking = walk
            entries = "--stage" if self._by_stat else "--cached"
            self._gits["files"] = self.index.start_listing(entries, *(_UNTRACKED if self._walking else ()))
        if walk:
            self.start_untracked()
        return self.start_tracked()

    def start_tracked(self) -> StatusScan:
        """Start only the scan of tracked files."""
        if "tracked" in self._gits:
            return self
        if self._by_stat:
            git = self.index.start(*_DIFF_FILES, *self._pathspecs)
        elif self.index.strict:
            git = self.index.start(*WITHOUT_LFS, *_STATUS, "--ignore-submodules=dirty")
        else:
            git = self.index.start(*_STATUS, "--ignore-submodules=all")
        if (
            self.index.strict and self.index.is_large
        ):  # its twenty threads would slow the search for untracked files, which ends last
            git.lower_priority()
        self._gits["tracked"] = git
        return self

    def start_untracked(self) -> StatusScan:
        """Start only the search for untracked files."""
        if not self._walking and "untracked" not in self._gits:
            self._gits["untracked"] = self.index.start("ls-files", "-z", *_UNTRACKED, *self._pathspecs, spool=True)
        return self

    def start_ignored(self) -> StatusScan:
        if "ignored" not in self._gits:
            self._gits["ignored"] = self.index.start("ls-files", "-z", *_UNTRACKED, "--ignored", "--directory")
        return self

    def close(self) -> None:
        """End the gits whose answers were not needed."""
        for git in self._gits.values():
            git.cancel()

    def _output(self, name: str) -> bytes:
        status, output, errors = self._gits[name].finish()
        # git only warns of what it could not read, and lists the rest as if that were all.
        if status or (self.index.strict and _UNREADABLE.search(errors)):
            raise GitError("Not every file of the project could be read.", errors)
        self.passed_over += [line for line in errors.split("\n") if "could not open directory" in line]
        return output

    @cached_property
    def head(self) -> Head:
        return read_head(self.index.repo)

    @cached_property
    def _files(self) -> tuple[list[str], bytes]:
        """The untracked paths, which git lists first, and the rows of the index."""
        output = self.start(walk=False)._output("files")
        first_entry = re.search(rb"\0(?!\? )", b"\0" + output)
        assert first_entry
        return [row[2:] for row in fields(output[: first_entry.start()])], output[first_entry.start() :]

    @cached_property
    def untracked(self) -> list[str]:
        """The untracked files that are not ignored. A nested repository is one path that ends in a slash."""
        return self._files[0] if self._walking else fields(self.start_untracked()._output("untracked"))

    @cached_property
    def ignored(self) -> list[str]:
        """The ignored files. A folder that holds nothing else is one path that ends in a slash."""
        return fields(self.start_ignored()._output("ignored"))

    @cached_property
    def listing(self) -> Listing:
        return Listing(self._files[1]) if self._by_stat else self.index.listing()

    @cached_property
    def flags(self) -> dict[str, str]:
        """The letter that `ls-files -v` gives each entry that is not an ordinary one, such as `h` or `S`."""
        row = rb"\0([^H]) [^\t]*\t([^\0]*)" if self._by_stat else rb"\0([^H]) ([^\0]*)"
        return {os.fsdecode(path): flag.decode() for flag, path in re.findall(row, b"\0" + self._files[1])}

    @cached_property
    def touched(self) -> dict[str, Entry | None]:
        """With `by_stat`: each touched file with its entry in the index. A conflict may have none."""
        return {change.path: change.old for change in trees.parse_changes(self.start_tracked()._output("tracked"))}

    @cached_property
    def _rows(self) -> list[str]:
        return fields(self.start_tracked()._output("tracked"))

    @cached_property
    def tracked(self) -> dict[str, Tracked]:
        """Without `by_stat`: the files that are staged, modified or in conflict."""
        found = {}
        for row in self._rows:
            if row.startswith("1 "):
                _, letters, _, old_mode, mode, _, old, oid, path = row.split(" ", 8)
                found[path] = Tracked(letters, trees.entry_of(old_mode, old), trees.entry_of(mode, oid), mode)
            elif row.startswith("u "):
                _, letters, _, _, mode, _, _, _, oid, _, path = row.split(" ", 10)
                found[path] = Tracked(letters, None, trees.entry_of(mode, oid), mode, conflict=True)
        return found

    def read(self) -> Status:
        """Return all that `git add -A` has to look at. Only a scan `by_stat` lists submodules that have not moved."""
        head = self.start().head
        if self._by_stat:
            staging = self.index.start_staged(head.tree)
            unseen = {**self.listing.flagged(is_sparse(self.index.repo)), **self.listing.submodules()}
            staged = {change.path: change.new for change in trees.parse_changes(staging.output())}
            return Status(head, staged, {**self.touched, **unseen}, self.untracked)
        unseen = {**self.listing.flagged(is_sparse(self.index.repo)), **self.listing.submodules()} if self.flags else {}
        rows = self.tracked.items()
        staged = {path: file.staged for path, file in rows if file.letters[0] != "." and not file.conflict}
        modified = {path: file.staged for path, file in rows if file.letters[1] != "."}
        return Status(head, staged, {**modified, **unseen}, self.untracked)

    def is_consistent(self) -> bool:
        """False if the index was written or HEAD moved during a scan by content: each git may have seen another."""
        return (
            f"# branch.oid {self.head.commit or '(initial)'}" in self._rows
            and disk.stamp_of(self.index.path) == self._stamp
        )

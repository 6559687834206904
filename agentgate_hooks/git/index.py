"""Read an index, the worktree's own or a private copy, and work out what `git add` would put in one."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from agentgate_hooks.git import disk, index_file, trees
from agentgate_hooks.git.process import GitError, GitProcess, config_options, fields, joined
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Entry

_STRICT = config_options(
    "core.trustctime=true",
    "core.checkStat=default",
    "core.fileMode=true",
    "core.symlinks=true",
    "core.ignoreStat=false",
    "core.untrackedCache=false",
    "core.preloadIndex=true",
    "sparse.expectFilesOutsideOfPatterns=false",
)
_SCRATCH = config_options(
    "core.splitIndex=false",
    "core.sparseCheckout=false",
    "core.ignoreStat=false",
    "core.safecrlf=false",
    "core.looseCompression=1",
    "core.fsync=none",
    "index.sparse=false",
)
_MAX_SEARCHES = 20
_DEBUG_ROW = rb"([^\0]+)\0  ctime: (\d+):[^\0]*?size: (\d+)\tflags: \w+\n"


def copy(repo: Repo, source: str, target: str) -> int:
    """Copy an index, and return the source's ctime.

    The mtime is kept, because git compares it with each entry's to know which ones it must read again.
    """
    try:
        with open(source, "rb") as old, open(target, "wb") as new:
            new.writelines(iter(lambda: old.read(2**20), b""))  # importing shutil would hold up verify's scan
            status = os.fstat(old.fileno())
    except FileNotFoundError:
        repo.using(GIT_INDEX_FILE=target).run(*_SCRATCH, "read-tree", "--empty")
        return 0
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
    return status.st_ctime_ns


def of_next_commit(repo: Repo) -> str:
    """Return the index that git is committing. In a hook, its path may be relative to the top of the worktree."""
    return os.path.join(repo.root, os.environ.get("GIT_INDEX_FILE") or repo.index_file)


class Listing:
    """Every entry of an index. It is searched as bytes: making 80,000 objects costs more than git's whole scan."""

    def __init__(self, output: bytes) -> None:
        """`output` is that of `ls-files -z --stage -v`."""
        self.rows, self._searches = b"\0" + output, 0

    def __len__(self) -> int:
        return self.rows.count(b"\0") - 1

    def _where(self, pattern: bytes) -> dict[str, Entry]:
        found = re.findall(pattern + rb" (\d+) (\w+) \d\t([^\0]*)", self.rows)
        return {os.fsdecode(path): Entry(mode.decode(), oid.decode()) for mode, oid, path in found}

    def all(self) -> dict[str, Entry]:
        return self._where(rb"\0.")

    def oid(self, path: str) -> str | None:
        """Return the blob that is staged at a path, unless there is none or a conflict."""
        self._searches += 1
        if self._searches > _MAX_SEARCHES:
            return self._oids.get(path)
        end = self.rows.find(b" 0\t%s\0" % os.fsencode(path))
        return self.rows[self.rows.rfind(b" ", 0, end) + 1 : end].decode() if end > 0 else None

    @cached_property
    def _oids(self) -> dict[str, str]:
        return {os.fsdecode(path): oid.decode() for oid, path in re.findall(rb"\0. \d+ (\w+) 0\t([^\0]*)", self.rows)}

    def under(self, folder: str) -> Iterator[str]:
        """Return the paths in a folder, at any depth."""
        return self._paths(b"\t(%s/[^\0]*)" % re.escape(os.fsencode(folder)))

    def with_content(self, oid: str) -> Iterator[str]:
        return self._paths(b"%s 0\t([^\0]*)" % oid.encode())

    def _paths(self, pattern: bytes) -> Iterator[str]:
        return (os.fsdecode(found[1]) for found in re.finditer(pattern, self.rows))

    def submodules(self) -> dict[str, Entry]:
        """Return the submodules, less those outside a sparse checkout."""
        return self._where(rb"\0[^Ss](?= 160000)") if b" 160000 " in self.rows else {}

    def flagged(self, sparse: bool) -> dict[str, Entry]:
        """Return the entries that git is told not to look at. In a sparse checkout it looks at any that is on disk."""
        return self._where(rb"\0[hm]" if sparse else rb"\0[hmsS]")

    def named(self, name: str) -> list[str]:
        """Return the paths that end in `name`."""
        ends = (found.end() - 1 for found in re.finditer(re.escape(name.encode()) + b"\0", self.rows))
        rows = (self.rows[self.rows.rfind(b"\0", 0, end) : end] for end in ends)
        return [os.fsdecode(row.split(b"\t", 1)[1]) for row in rows]

    def folders(self) -> set[str]:
        """Return the folders that directly hold an entry, each with its closing slash."""
        # A match runs on through the files of the same folder, so there is about one for each folder.
        runs = re.findall(rb"\t([^\0]*/)[^\0/]*(?:\0[^\t]*\t\1[^\0/]*(?=\0))*", self.rows)
        return set(fields(b"\0".join([*set(runs), b""])))


class Stat(NamedTuple):
    ctime: int
    size: int


class Index(NamedTuple):
    repo: Repo
    path: str
    sparse: bool | None
    """None: as the repository's settings say at each call."""
    strict: bool = True
    """Override each setting that lets git overlook a change. Without it, see files as the user's own git does."""

    @staticmethod
    def of(repo: Repo, path: str | None = None, *, strict: bool = True) -> Index:
        """Return the index that git would use, or the one at `path`."""
        return Index(repo, path or repo.variables.get("GIT_INDEX_FILE") or repo.index_file, None, strict)

    @property
    def is_large(self) -> bool:
        return os.path.exists(self.path) and os.path.getsize(self.path) > disk.LARGE_INDEX

    def start(self, *arguments: str, stdin: bytes | None = None, spool: bool = False) -> GitProcess:
        sparse = () if self.sparse is None else config_options(f"core.sparseCheckout={self.sparse}")
        settings = (*_STRICT, *sparse) if self.strict else sparse
        return self.repo.using(GIT_INDEX_FILE=self.path).start(*settings, *arguments, stdin=stdin, spool=spool)

    def start_listing(self, *options: str) -> GitProcess:
        """Start `ls-files`. A strict listing leaves the folders of a sparse index unexpanded."""
        sparse = ["--sparse"] if self.strict else []
        return self.start("ls-files", "-z", "-v", *sparse, *options, spool=True)

    def listing(self, *paths: str) -> Listing:
        """Return the entries at or under these paths, or all."""
        if paths:
            return Listing(self.start("--literal-pathspecs", "ls-files", "-z", "-v", "--stage", "--", *paths).output())
        return Listing(self.start_listing("--stage").output())

    def start_staged(self, head_tree: str | None, *options: str) -> GitProcess:
        tree = head_tree or trees.empty_tree(self.repo.object_format)
        return self.start("diff-index", "-r", "--cached", *options, *trees.RAW, tree, "--")

    def staged(self, head_tree: str | None) -> list[trees.Changed] | None:
        """Return what a commit of this index would change, or None while it holds a conflict."""
        output = self.start_staged(head_tree, "--ita-invisible-in-index").output()
        if b" U\0" in output and self.start("ls-files", "--unmerged").output():
            return None
        return trees.parse_changes(output)

    def apply(self, folder: str, arguments: Sequence[str]) -> None:
        """Run `git add`, `rm --cached` or `reset` on this index, which must be a private copy."""
        status, _, errors = self.start("-c", "core.splitIndex=false", "-C", folder, *arguments).finish()
        # A path that is missing or ignored fails in the same way on the real index. A full disk may fail only here.
        if status not in (0, 1) and "did not match any" not in errors:
            raise GitError("What this commit would hold could not be worked out.", errors)

    def entries(self) -> dict[str, Entry]:
        """Return every entry. Of a conflict, that is the last stage."""
        rows = (row.split("\t", 1) for row in fields(self.start("ls-files", "--stage", "-z").output()))
        return {path: Entry(*header.split(" ")[:2]) for header, path in rows}

    def set_entries(self, entries: Mapping[str, Entry | None]) -> None:
        """Stage these entries, and unstage the paths that have None. No file changes."""
        absent = Entry("0", "0" * len(trees.empty_tree(self.repo.object_format)))
        rows = [f"{' '.join(entry or absent)}\t{path}" for path, entry in entries.items()]
        self.start("update-index", "-z", "--replace", "--index-info", stdin=joined(rows)).output()

    def stats(self, paths: Collection[str] = ()) -> dict[str, Stat]:
        """Return the file status that the index holds for at least these paths, or for all."""
        only = paths if len(paths) <= 100 else ()  # git matches every entry against every path
        output = self.start("--literal-pathspecs", "ls-files", "-z", "--debug", "--", *only).output()
        return parse_stats(output)

    def attributes(self, paths: Iterable[str], *names: str) -> list[tuple[str, str, str]]:
        """Return (path, attribute, value) wherever one of these attributes is set."""
        answer = fields(self.start("check-attr", "-z", "--stdin", *names, stdin=joined(list(paths))).output())
        rows = zip(answer[::3], answer[1::3], answer[2::3], strict=True)
        return [row for row in rows if row[2] not in ("unspecified", "unset")]


def parse_stats(output: bytes) -> dict[str, Stat]:
    """Read `ls-files -z --debug`. git promises nothing about its format, so anything unexpected is an error."""
    rows = re.findall(_DEBUG_ROW, output)
    if len(rows) != output.count(b"\0"):
        raise GitError("This git lists its index in a form that agentgate does not know.")
    return {os.fsdecode(path): Stat(int(ctime), int(size)) for path, ctime, size in rows}


def as_added(repo: Repo, scratch: str, files: Mapping[str, Entry | None], *, store: bool) -> dict[str, Entry]:
    """Return the entries that `git add` would make, after filters and line ends. `files` has the present entries."""
    if not files:
        return {}
    # Git LFS keeps a copy of whatever it is shown.
    small, settings = repo.using(GIT_INDEX_FILE=scratch), (*_SCRATCH, *config_options(f"lfs.storage={scratch}-lfs"))
    index_file.write(scratch, {path: entry for path, entry in files.items() if entry}, repo.object_format)
    options = ("--add", "--replace") if store else ("--add", "--replace", "--info-only")
    small.run(*settings, "update-index", *options, "-z", "--stdin", stdin=joined(sorted(files)))
    entries = index_file.read(scratch, repo.object_format)
    os.unlink(scratch)
    return entries

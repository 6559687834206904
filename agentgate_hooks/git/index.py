"""A private copy of the index. It vouches for clean files, and nothing done to the real one later can change it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple

from agentgate_hooks.git import trees
from agentgate_hooks.git.process import Call, GitError, fields, joined
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Entry


def _settings(*settings: str) -> tuple[str, ...]:
    return tuple(word for setting in settings for word in ("-c", setting))


_DISTRUST = _settings(
    "core.trustctime=true",
    "core.checkStat=default",
    "core.fileMode=true",
    "core.symlinks=true",
    "core.ignoreStat=false",
    "core.untrackedCache=false",
    "core.preloadIndex=true",
    "sparse.expectFilesOutsideOfPatterns=false",
)
_SCRATCH = _settings(
    "core.splitIndex=false",
    "core.sparseCheckout=false",
    "core.ignoreStat=false",
    "core.safecrlf=false",
    "core.looseCompression=1",
    "core.fsync=none",
    "index.sparse=false",
)
_LARGE = 2 * 2**20
_DEBUG_ROW = rb"([^\0]+)\0  ctime: (\d+):[^\0]*?size: (\d+)\tflags: \w+\n"


def copy(repo: Repo, source: str, target: str) -> int:
    """Copy an index with its mtime, by which git knows the entries it must not trust. Gives the source's ctime."""
    try:
        with open(source, "rb") as old, open(target, "wb") as new:
            new.writelines(iter(lambda: old.read(2**20), b""))  # importing shutil would hold up verify's scan
            status = os.fstat(old.fileno())
    except FileNotFoundError:
        repo.using(GIT_INDEX_FILE=target).run(*_SCRATCH, "read-tree", "--empty")
        return 0
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
    return status.st_ctime_ns


def start_head(repo: Repo) -> Callable[[], tuple[str | None, str | None]]:
    """Ask for HEAD's commit and tree; the function given back waits for them. Neither exists before a first commit."""
    call = repo.start("cat-file", "--batch-check=%(objectname)", feed=b"HEAD\nHEAD^{tree}\n")

    def wait() -> tuple[str | None, str | None]:
        commit, tree = (None if " " in row else row for row in call.output().decode().splitlines())
        if commit and not tree:
            raise GitError("git cannot read the tree of HEAD.")
        return commit, tree

    return wait


def start_settings(repo: Repo) -> Callable[[], dict[str, str]]:
    """Ask for the settings that decide how files on disk are read; the function given back waits for them."""
    call = repo.start("config", "-z", "--get-regexp", r"^core\.(sparsecheckout|autocrlf|attributesfile)$")
    return lambda: dict(row.partition("\n")[::2] for row in fields(call.output((0, 1))))


def is_sparse(settings: Mapping[str, str]) -> bool:
    return settings.get("core.sparsecheckout", "no").lower() not in ("false", "no", "off", "0")


class Listing:
    """Every entry of an index. It is searched as bytes: making 80,000 objects costs more than git's whole scan."""

    def __init__(self, output: bytes) -> None:
        self.rows = b"\0" + output

    def __len__(self) -> int:
        return self.rows.count(b"\0") - 1

    def _where(self, pattern: bytes) -> dict[str, Entry]:
        found = re.findall(pattern + rb" (\d+) (\w+) \d\t([^\0]*)", self.rows)
        return {os.fsdecode(path): Entry(mode.decode(), oid.decode()) for mode, oid, path in found}

    def all(self) -> dict[str, Entry]:
        return self._where(rb"\0.")

    def unseen(self, sparse: bool) -> dict[str, Entry]:
        """Submodules, and entries that git is told not to look at. In a sparse checkout it looks at any on disk."""
        submodules = self._where(rb"\0[^Ss](?= 160000)") if b" 160000 " in self.rows else {}
        return {**self._where(rb"\0[hm]" if sparse else rb"\0[hmsS]"), **submodules}

    def named(self, name: str) -> list[str]:
        """The paths that end in this."""
        ends = (found.end() - 1 for found in re.finditer(re.escape(name.encode()) + b"\0", self.rows))
        rows = (self.rows[self.rows.rfind(b"\0", 0, end) : end] for end in ends)
        return [os.fsdecode(row.split(b"\t", 1)[1]) for row in rows]

    def folders(self) -> set[str]:
        """The folders that directly hold an entry, each with its closing slash."""
        # A match runs on through the files of the same folder, so there is about one for each folder.
        runs = re.findall(rb"\t([^\0]*/)[^\0/]*(?:\0[^\t]*\t\1[^\0/]*(?=\0))*", self.rows)
        return set(fields(b"\0".join([*set(runs), b""])))


class Stat(NamedTuple):
    ctime: int
    size: int


class FrozenIndex(NamedTuple):
    repo: Repo
    path: str
    sparse: bool | None
    """None: as the repository's settings say at each call."""

    def start(self, *arguments: str, feed: bytes | None = None, bulky: bool = False) -> Call:
        sparse = () if self.sparse is None else _settings(f"core.sparseCheckout={self.sparse}")
        return self.repo.using(GIT_INDEX_FILE=self.path).start(*_DISTRUST, *sparse, *arguments, feed=feed, bulky=bulky)

    def start_listing(self) -> Call:
        return self.start("ls-files", "-z", "--stage", "-v", "--sparse", bulky=True)

    def start_touched(self) -> Call:
        """Files whose size, times, inode or mode are not as the index has them. Read it with `touched`."""
        return self.start_threaded("diff-files", *trees.RAW, "--ignore-submodules=all", "--ita-visible-in-index")

    def start_threaded(self, *arguments: str) -> Call:
        """A git that looks at every tracked file."""
        call = self.start(*arguments)
        # Its twenty threads would starve the walk, which has one, and ends last.
        if os.path.exists(self.path) and os.path.getsize(self.path) > _LARGE:
            call.give_way()
        return call

    def start_staged(self, head_tree: str | None, *options: str) -> Call:
        tree = head_tree or trees.empty_tree(self.repo.object_format)
        return self.start("diff-index", "-r", "--cached", *options, *trees.RAW, tree, "--")

    def start_untracked(self, *options: str) -> Call:
        """Read it with `untracked`."""
        return self.start("ls-files", "-z", "--others", "--exclude-standard", *options, bulky=True)

    def stats(self, paths: Collection[str] = ()) -> dict[str, Stat]:
        """What the index has seen on disk for at least these paths, or for all."""
        only = paths if len(paths) <= 100 else ()  # git matches every entry against every path
        rows = re.findall(
            _DEBUG_ROW, self.start("--literal-pathspecs", "ls-files", "-z", "--debug", "--", *only).output()
        )
        return {os.fsdecode(path): Stat(int(ctime), int(size)) for path, ctime, size in rows}

    def attributes(self, paths: Iterable[str], *names: str) -> list[tuple[str, str, str]]:
        """Path, attribute and value, wherever one of these attributes is set."""
        answer = fields(self.start("check-attr", "-z", "--stdin", *names, feed=joined(list(paths))).output())
        rows = zip(answer[::3], answer[1::3], answer[2::3], strict=True)
        return [row for row in rows if row[2] not in ("unspecified", "unset")]


def touched(call: Call) -> dict[str, Entry | None]:
    """Each touched file with its entry in the index; a conflict may have none."""
    return {change.path: change.old for change in trees.parse_changes(complete(call))}


def untracked(call: Call) -> list[str]:
    """Untracked files that are not ignored. A nested repository ends in a slash."""
    return fields(complete(call))


def complete(call: Call) -> bytes:
    status, output, errors = call.finish()
    # git only warns of what it could not read, and lists the rest as if that were all.
    if status or re.search(r"^(?!warning: unable to access '/).*(Permission denied|could not open dir)", errors, re.M):
        raise GitError("Not every file of the project could be read.", errors)
    return output


def as_added(repo: Repo, scratch: str, files: Mapping[str, Entry | None], *, store: bool) -> dict[str, Entry]:
    """The entries that `git add` would make for these files, given those they have now: filters, line ends and all."""
    if not files:
        return {}
    # Git LFS keeps a copy of whatever it is shown.
    small, settings = repo.using(GIT_INDEX_FILE=scratch), (*_SCRATCH, *_settings(f"lfs.storage={scratch}-lfs"))
    if known := [f"{entry.mode} {entry.oid}\t{path}" for path, entry in files.items() if entry]:
        small.run(*_SCRATCH, "update-index", "-z", "--index-info", feed=joined(known))
    options = ("--add", "--replace") if store else ("--add", "--replace", "--info-only")
    small.run(*settings, "update-index", *options, "-z", "--stdin", feed=joined(sorted(files)))
    entries = Listing(small.run(*_SCRATCH, "ls-files", "-z", "--stage", "-v")).all()
    os.unlink(scratch)
    return entries

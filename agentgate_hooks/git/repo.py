"""A repository with a working tree, and the git queries that every layer needs."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from agentgate_hooks.git import cat_file, diff_tree
from agentgate_hooks.git.location import Location, locate
from agentgate_hooks.git.process import GitError, GitProcess, fields
from agentgate_hooks.messages import Problem

_Value = TypeVar("_Value")


class Batch:
    """The processes and answers that one task's queries share, so that git is started less often."""

    def __init__(self, repo: Repo) -> None:
        self.objects = cat_file.CatFile(lambda: repo.start(*cat_file.ARGUMENTS, stdin=b""))
        self.diffs = diff_tree.DiffTree(lambda: repo.without_index().start(*diff_tree.ARGUMENTS, stdin=b""))
        self.settings: dict[str, str] | None = None
        self.answers: dict[object, Any] | None = None
        """Within `Repo.frozen`: each answer by its question, and each commit and tree by its name."""


class Repo(NamedTuple):
    root: str
    git_dir: str
    common_dir: str
    object_format: str
    variables: Mapping[str, str] = {}
    deadline: float | None = None
    """On time.monotonic's clock. Any git that is still running then is killed, and raises GitError."""
    batch: Batch | None = None

    @contextmanager
    def batched(self) -> Iterator[Repo]:
        """Yield the same repository, with one process for all its objects and one reading of its settings."""
        if self.batch:
            yield self
            return
        batch = Batch(self)
        try:
            yield self._replace(batch=batch)
        finally:
            batch.objects.close()
            batch.diffs.close()

    @contextmanager
    def frozen(self) -> Iterator[Repo]:
        """As `batched`, for a task that moves no ref and fetches nothing, so that answers can be remembered."""
        with self._replace(batch=None).batched() as repo:
            assert repo.batch
            repo.batch.answers = {}
            yield repo

    def remembered(self, question: object, answer: Callable[[], _Value]) -> _Value:
        """Return `answer()`. Within `frozen` it is called once for each question, so the value must not be changed."""
        if not self.batch or self.batch.answers is None:
            return answer()
        if question not in self.batch.answers:
            self.batch.answers[question] = answer()
        value: _Value = self.batch.answers[question]
        return value

    @property
    def index_file(self) -> str:
        """The worktree's own index."""
        return os.path.join(self.git_dir, "index")

    def start(self, *arguments: str, stdin: bytes | None = None, spool: bool = False) -> GitProcess:
        # Named explicitly, so that a `core.worktree` set later cannot point git at other files.
        place = {"GIT_DIR": self.git_dir, "GIT_WORK_TREE": self.root}
        return GitProcess(self.root, arguments, {**place, **self.variables}, stdin, self.deadline, spool)

    def run(self, *arguments: str, stdin: bytes | None = None, ok: Sequence[int] = (0,)) -> bytes:
        return self.start(*arguments, stdin=stdin).output(ok)

    def text(self, *arguments: str, stdin: bytes | None = None, ok: Sequence[int] = (0,)) -> str:
        return os.fsdecode(self.run(*arguments, stdin=stdin, ok=ok)).removesuffix("\n")

    def fields(self, *arguments: str, stdin: bytes | None = None, ok: Sequence[int] = (0,)) -> list[str]:
        return fields(self.run(*arguments, stdin=stdin, ok=ok))

    def using(self, **variables: str) -> Repo:
        """Return the same repository with more variables for git, such as GIT_INDEX_FILE."""
        return self._replace(variables={**self.variables, **variables})

    def without_index(self) -> Repo:
        """Return the same repository with no index, for diff-tree, which would load all of it and not use it."""
        return self.using(GIT_INDEX_FILE=os.path.join(self.git_dir, "agentgate-no-index"))

    def writing_to(self, folder: str) -> Repo:
        """The same repository, reading its own objects and those in an existing `folder`, but writing only there."""
        if self.variables.get("GIT_OBJECT_DIRECTORY") == folder:
            return self
        own = os.path.join(self.common_dir, "objects").replace("\\", "\\\\").replace('"', '\\"')
        moved = self.using(GIT_OBJECT_DIRECTORY=folder, GIT_ALTERNATE_OBJECT_DIRECTORIES=f'"{own}"')
        return moved._replace(batch=None)

    def lookup(self, names: Iterable[str], *, contents: bool = False) -> dict[str, cat_file.GitObject]:
        """Return the objects that these ids or revisions (`HEAD^{tree}`, `HEAD:PATH`) name, less the missing ones."""
        if not (wanted := list(dict.fromkeys(names))):
            return {}
        with self.batched() as repo:
            assert repo.batch
            if (known := repo.batch.answers) is None:
                return repo.batch.objects.read(wanted, contents=contents)
            found = {name: known[name] for name in wanted if name in known}
            if missing := [name for name in wanted if name not in found]:
                found.update(repo.batch.objects.read(missing, contents=contents))
            if contents:
                known.update((name, one) for name, one in found.items() if one.kind != "blob")
            return found

    def objects(self, names: Iterable[str]) -> dict[str, bytes]:
        """Return the content of each of these objects that exists."""
        return {name: found.data for name, found in self.lookup(names, contents=True).items()}

    def resolve(self, revision: str) -> str | None:
        """Return the id of the object that a revision names, if it exists."""
        found = self.lookup([revision]).get(revision)
        return found.oid if found else None

    def commit(self, revision: str) -> str | None:
        """Return the id of the commit that a revision names, if it exists."""
        return self.resolve(f"{revision}^{{commit}}")

    def settings(self) -> dict[str, str]:
        """Return the last value of each config key. git gives section and key names in lower case."""
        if self.batch and self.batch.settings is not None:
            return self.batch.settings
        rows = (row.partition("\n") for row in self.fields("config", "-z", "--list"))
        settings = {key: value if separator else "true" for key, separator, value in rows}
        if self.batch:
            self.batch.settings = settings
        return settings

    def config(self, key: str) -> str | None:
        return self.settings().get(key) or None


def is_true(value: str | None) -> bool:
    """Read a config value as git reads a boolean."""
    return (value or "").lower() not in ("", "false", "no", "off", "0")


def find(folder: str = ".", deadline: float | None = None) -> Repo | Location:
    """Return the repository around a folder as git sees it, or the plain folder if there is none."""
    if not os.path.isdir(folder):
        raise Problem(f"{folder} is not a folder.", (), "Name a folder of the project.")
    asked = ("--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format")
    status, output, errors = GitProcess(
        folder, ("rev-parse", "--path-format=absolute", *asked), deadline=deadline
    ).finish()
    if status == 0:
        answers = os.fsdecode(output).split("\n")[:-1]
        if len(answers) != len(asked):
            raise Problem("The repository's path holds a line break.", [folder], "Rename the folder.")
        root, git_dir, common_dir, object_format = answers
        return Repo(root, git_dir, common_dir, object_format, deadline=deadline)
    if "must be run in a work tree" in errors:
        raise Problem(
            "There is no working tree here: this is a bare repository, or the inside of a .git folder.",
            [os.path.abspath(folder)],
            "Run it in a checkout.",
        )
    if "not a git repository" in errors and (location := locate(folder)).git_dir is None:
        return location
    raise GitError("git cannot open this repository.", errors)


def require(folder: str = ".", deadline: float | None = None) -> Repo:
    """Return the repository around a folder. Raises Problem if there is none."""
    found = find(folder, deadline)
    if not isinstance(found, Repo):
        raise Problem("This is not a git repository.", [found.root], "Run it in a checkout, or run `git init` first.")
    return found

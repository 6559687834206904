"""A repository with a working tree, and the questions that every layer asks of it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from agentgate_hooks.git.location import Location, locate
from agentgate_hooks.git.process import Call, GitError, fields
from agentgate_hooks.messages import Problem


class Repo(NamedTuple):
    root: str
    git_dir: str
    common_dir: str
    object_format: str
    variables: Mapping[str, str] = {}
    deadline: float | None = None
    """On time.monotonic's clock. Any git that is still running then is killed, and raises GitError."""

    @property
    def index_file(self) -> str:
        """The worktree's own index."""
        return os.path.join(self.git_dir, "index")

    def start(self, *arguments: str, feed: bytes | None = None, bulky: bool = False) -> Call:
        # Named outright, so that a `core.worktree` set later cannot point git at other files.
        place = {"GIT_DIR": self.git_dir, "GIT_WORK_TREE": self.root}
        return Call(self.root, arguments, {**place, **self.variables}, feed, self.deadline, bulky)

    def run(self, *arguments: str, feed: bytes | None = None, ok: Sequence[int] = (0,)) -> bytes:
        return self.start(*arguments, feed=feed).output(ok)

    def text(self, *arguments: str, feed: bytes | None = None, ok: Sequence[int] = (0,)) -> str:
        return os.fsdecode(self.run(*arguments, feed=feed, ok=ok)).removesuffix("\n")

    def fields(self, *arguments: str, feed: bytes | None = None, ok: Sequence[int] = (0,)) -> list[str]:
        return fields(self.run(*arguments, feed=feed, ok=ok))

    def using(self, **variables: str) -> Repo:
        """The same repository with more variables for git, such as GIT_INDEX_FILE."""
        return self._replace(variables={**self.variables, **variables})

    def without_index(self) -> Repo:
        """For diff-tree, which would load the whole index and then not use it."""
        return self.using(GIT_INDEX_FILE=os.path.join(self.git_dir, "agentgate-no-index"))

    def writing_to(self, folder: str) -> Repo:
        """The same repository, reading its own objects and those in an existing `folder`, but writing only there."""
        own = os.path.join(self.common_dir, "objects").replace("\\", "\\\\").replace('"', '\\"')
        return self.using(GIT_OBJECT_DIRECTORY=folder, GIT_ALTERNATE_OBJECT_DIRECTORIES=f'"{own}"')

    def resolve(self, revision: str) -> str | None:
        """The object that a revision such as `HEAD^{tree}` names, if any."""
        return self.text("rev-parse", "--quiet", "--verify", "--end-of-options", revision, ok=(0, 1)) or None

    def config(self, key: str) -> str | None:
        return self.text("config", "--get", key, ok=(0, 1)) or None

    def objects(self, names: Iterable[str]) -> dict[str, bytes]:
        """The content of many objects, by id or as `REVISION:PATH`, from one process. Missing ones are left out."""
        wanted = list(dict.fromkeys(names))
        if not wanted:
            return {}
        output = self.run("cat-file", "--batch", "-z", feed=b"".join(os.fsencode(name) + b"\0" for name in wanted))
        found, at = {}, 0
        for name in wanted:
            if output.startswith(missing := os.fsencode(name) + b" missing\n", at):
                at += len(missing)
                continue
            start = output.index(b"\n", at) + 1
            at = start + int(output[at:start].split()[-1]) + 1
            found[name] = output[start : at - 1]
        return found


def find(folder: str = ".", deadline: float | None = None) -> Repo | Location:
    """The repository around a folder as git sees it, or the plain folder if there is none."""
    if not os.path.isdir(folder):
        raise Problem(f"{folder} is not a folder.", (), "Name a folder of the project.")
    asked = ("--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format")
    status, output, errors = Call(folder, ("rev-parse", "--path-format=absolute", *asked), deadline=deadline).finish()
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
    """The repository around a folder, for work that makes no sense without one."""
    found = find(folder, deadline)
    if not isinstance(found, Repo):
        raise Problem("This is not a git repository.", [found.root], "Run it in a checkout, or run `git init` first.")
    return found

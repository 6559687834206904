"""What a line of shell is read into: commands, and the order and conditions under which they run."""

from __future__ import annotations

import os

from agentgate_hooks.messages import Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

UNKNOWN = "\0"
"""Stands in a word or a folder for text that cannot be known beforehand. No real argument can hold it."""

MAX_NESTING = 40

SUCCEEDS, FAILS, EITHER, LEAVES = "succeeds", "fails", "either", "leaves"
"""Steps that only set the status, and the one that leaves the nearest Block."""


class Unreadable(Problem):
    """The text is past one of the reader's limits."""

    def __init__(self, why: str) -> None:
        super().__init__(f"The line is past a limit: {why}.", (), "Run its git commands on lines of their own.")


class Command:
    """One program with its arguments, after expansion."""

    def __init__(self, words: Sequence[str], folder: str, variables: Mapping[str, str] = {}) -> None:
        self.words, self.folder, self.variables = list(words), folder, variables
        self.outputs: list[tuple[str, bool]] = []
        """Each file that its output is redirected to, and whether it is appended to."""
        self.inputs: list[str] = []
        self.stdin: str | None = None
        """Its standard input: None if it has none, and with UNKNOWN where that is not known."""
        self.upstream: list[Command] = []
        """The commands before it in a pipeline."""
        self.repeats = False
        """It is in a loop whose number of rounds is not known."""
        self.transparent = False
        """It does nothing but start other commands, which are listed too."""
        self.guessed = False
        """It was found by searching text that could not be read, so it may be no command at all."""

    @property
    def name(self) -> str:
        return program_name(self.words[0]) if self.words else ""

    def path(self, word: str) -> str:
        return resolve(self.folder, word)

    def __str__(self) -> str:
        return " ".join(self.words).replace(UNKNOWN, "...")


class When:
    """Steps that depend on the status so far."""

    def __init__(self, succeeded: list[Step], failed: list[Step]) -> None:
        self.succeeded, self.failed = succeeded, failed


class Block:
    """A subshell, a function's body or one round of a loop."""

    def __init__(self, steps: list[Step]) -> None:
        self.steps = steps


Step = Command | When | Block | str


def perhaps(steps: list[Step]) -> list[Step]:
    """Wrap steps that may or may not run, and after which the status is not known."""
    return [EITHER, When([Block(steps)], []), EITHER]


class Launch:
    """What another command starts: a program, or shell text with its arguments."""

    def __init__(
        self,
        words: Sequence[str] = (),
        *,
        script: str | None = None,
        folder: str | None = None,
        variables: Mapping[str, str] = {},
        sure: bool = True,
        repeats: bool = False,
    ) -> None:
        self.words, self.script, self.folder, self.variables = list(words), script, folder, variables
        self.sure, self.repeats = sure and not repeats, repeats


def is_agentgate(command: Command) -> bool:
    """Whether it is agentgate under any name, such as `agentgate-hooks@1.0` for uvx or `agentgate_hooks` for -m."""
    name = command.name.partition("@")[0].partition("=")[0].removesuffix(".__main__")
    return name in ("agentgate", "agentgate-hooks", "agentgate_hooks") or "agentgate_hooks/__main__" in "".join(
        command.words[:1]
    )


def program_name(word: str) -> str:
    # Lower case, since macOS finds `Git` too. To zsh, `=git` is git's path.
    return word.rpartition("/")[2].removeprefix("=").lower().removesuffix(".exe")


def resolve(folder: str, word: str) -> str:
    """Return the path that a word names. `..` after a symbolic link starts from the link's target."""
    path = os.path.join(folder, word)
    if UNKNOWN in path:
        return path
    if ".." in path:
        parent, name = os.path.split(path)
        return (
            os.path.realpath(path) if name == ".." else os.path.normpath(os.path.join(os.path.realpath(parent), name))
        )
    return os.path.normpath(path)

"""The wording of refusals and advice, the exit codes, and the one expected error.

Every hook call loads this module, so it imports nothing that the interpreter has not loaded already.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

PASS, FAIL, USAGE, UNCHECKED, VOID = range(5)
ADVICE_END = "(advice only: the command continued)"


class Problem(Exception):
    """An expected error: what is wrong, the facts, a next step that will work, and the exit code."""

    def __init__(self, headline: str, facts: Iterable[str] = (), next_step: str = "", code: int = USAGE) -> None:
        super().__init__(headline)
        self.headline, self.facts, self.next_step, self.code = headline, list(facts), next_step, code

    def __str__(self) -> str:
        return refusal(self.headline, self.facts, self.next_step)


def as_problem(error: BaseException) -> Problem:
    """Any exception as a user should see it. Whatever was being judged stays unchecked."""
    if isinstance(error, Problem):
        return error
    if isinstance(error, OSError):
        where = f": {os.fsdecode(error.filename)}" if isinstance(error.filename, (str, bytes)) else ""
        return Problem(f"{error.strerror or error}{where}", (), "Put that right, then try again.", UNCHECKED)
    return Problem(
        "agentgate met a fault of its own, so nothing was decided.",
        [f"{type(error).__name__}: {error}"],
        "Run it again with AGENTGATE_DEBUG=1 for a traceback, and report that.",
        UNCHECKED,
    )


def refusal(headline: str, facts: Iterable[str] = (), next_step: str = "") -> str:
    """One `error:` line, the facts, then the next step, which alone may have several lines."""
    lines = [f"error: {headline}", *(f"  {fact}" for fact in facts)]
    return "\n".join(map(printable, lines + (next_step.split("\n") if next_step else [])))


def advice(lines: Iterable[str]) -> str:
    """A block of advice, or nothing when there are no lines."""
    block = [f"advice: {printable(line)}" for line in lines]
    return "\n".join([*block, ADVICE_END]) if block else ""


def printable(text: str) -> str:
    """Text as one inert line: control and direction characters and undecodable bytes are shown escaped."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else _escaped(char) for char in text)


def _escaped(char: str) -> str:
    if "\udc80" <= char <= "\udcff":  # how os.fsdecode carries a byte that is not UTF-8
        return f"\\x{ord(char) - 0xDC00:02x}"
    return char.encode("unicode_escape").decode()


def truncate(names: Sequence[str], most: int = 20) -> list[str]:
    """The first names, and a last line that announces the cut."""
    return list(names) if len(names) <= most else [*names[:most], f"... and {len(names) - most:,} more"]


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def command(*arguments: str) -> str:
    """An agentgate command line that the reader can paste into their own shell."""
    import shlex

    return shlex.join([*_program(), *arguments])


def _program() -> list[str]:
    folders = os.get_exec_path()
    if os.environ.get("PRE_COMMIT"):  # its private environment is on this PATH, but not on the user's
        private = os.path.realpath(os.path.join(sys.prefix, "bin"))
        folders = [folder for folder in folders if os.path.realpath(folder) != private]
    if any(os.access(os.path.join(folder, "agentgate"), os.X_OK) for folder in folders):
        return ["agentgate"]
    script = os.path.join(os.path.dirname(sys.executable), "agentgate")
    return [script] if os.access(script, os.X_OK) else [sys.executable, "-m", "agentgate_hooks"]

"""The wording of refusals and advice, the exit codes, and the one expected error.

Every hook call loads this module, so it imports nothing that the interpreter has not loaded already.
"""

from __future__ import annotations

import errno
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

PASS, FAIL, USAGE, UNCHECKED, VOID = range(5)
ADVICE_END = "(advice only: the command continued)"
_MAX_SHOWN_PATH = 300
_STEP_FOR_ERRNO: dict[int | None, str] = {
    errno.EROFS: "If this is an agent's sandbox, run the command outside the sandbox. Otherwise make that writable.",
    errno.EPERM: "If this is an agent's sandbox, run the command outside the sandbox. Otherwise check its owner.",
    errno.ENAMETOOLONG: "Shorten that path, or have git ignore its folder, then try again.",
    errno.ENOSPC: "Free some space, then try again.",
}


class Problem(Exception):
    """An expected error: what is wrong, the facts, a next step that will work, and the exit code."""

    def __init__(self, headline: str, facts: Iterable[str] = (), next_step: str = "", code: int = USAGE) -> None:
        super().__init__(headline)
        self.headline, self.facts, self.next_step, self.code = headline, list(facts), next_step, code

    def __str__(self) -> str:
        return refusal(self.headline, self.facts, self.next_step)


def as_problem(error: BaseException) -> Problem:
    """Return any exception as a user should see it. Whatever was being judged stays unchecked."""
    if isinstance(error, Problem):
        return error
    if isinstance(error, OSError):
        headline = str(error.strerror or error)
        if isinstance(error.filename, (str, bytes)):
            path = os.fsdecode(error.filename)
            headline += f": {path}" if len(path) <= _MAX_SHOWN_PATH else f": {path[:_MAX_SHOWN_PATH]}..."
        return Problem(headline, (), _STEP_FOR_ERRNO.get(error.errno, "Put that right, then try again."), UNCHECKED)
    if isinstance(error, MemoryError):
        return Problem(
            "agentgate ran out of memory, so nothing was decided.", (), "Free some, then try again.", UNCHECKED
        )
    return Problem(
        "agentgate met a fault of its own, so nothing was decided.",
        [f"{type(error).__name__}: {error}"],
        "Run it again with AGENTGATE_DEBUG=1 for a traceback, and report that.",
        UNCHECKED,
    )


def refusal(headline: str, facts: Iterable[str] = (), next_step: str = "") -> str:
    """Format an error: one `error:` line, the facts, then the next step. Only that may have several lines."""
    lines = [f"error: {headline}", *(f"  {fact}" for fact in facts)]
    if next_step:
        lines += next_step.split("\n")
    return "\n".join(map(printable, lines))


def advice(lines: Iterable[str], *, in_a_hook: bool = False) -> str:
    """Format a block of advice. In a hook, it ends by saying that the command which fired the hook was not stopped."""
    block = [f"advice: {printable(line)}" for line in lines]
    return "\n".join([*block, ADVICE_END] if block and in_a_hook else block)


def printable(text: str) -> str:
    """Return text as one line that is safe in a terminal, with control characters and undecodable bytes escaped."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else _escaped(char) for char in text)


def _escaped(char: str) -> str:
    if "\udc80" <= char <= "\udcff":  # how os.fsdecode carries a byte that is not UTF-8
        return f"\\x{ord(char) - 0xDC00:02x}"
    return char.encode("unicode_escape").decode()


def truncate(names: Sequence[str], limit: int = 20) -> list[str]:
    """Return the first names, and a last line that says how many were left out."""
    return list(names) if len(names) <= limit else [*names[:limit], f"... and {len(names) - limit:,} more"]


def count(number: int, noun: str, plural: str = "") -> str:
    """Return a number with its noun, such as `1 file` or `2,000 files`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def command(*arguments: str) -> str:
    """Return an agentgate command line that the reader can paste into their own shell."""
    import shlex

    return shlex.join([*_program(), *arguments])


def _program() -> list[str]:
    """Return the shortest words that start agentgate in the user's shell."""
    folders = os.get_exec_path()
    if os.environ.get("PRE_COMMIT"):  # its private environment is on this PATH, but not on the user's
        private = os.path.realpath(os.path.join(sys.prefix, "bin"))
        folders = [folder for folder in folders if os.path.realpath(folder) != private]
    if any(os.access(os.path.join(folder, "agentgate"), os.X_OK) for folder in folders):
        return ["agentgate"]
    script = os.path.join(os.path.dirname(sys.executable), "agentgate")
    return [script] if os.access(script, os.X_OK) else [sys.executable, "-m", "agentgate_hooks"]

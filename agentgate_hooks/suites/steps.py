"""The programs that a piece of shell text starts, each with its folder and without wrappers such as `uv run`."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from agentgate_hooks.shell import fast_split, launchers
from agentgate_hooks.shell.commands import MAX_NESTING, UNKNOWN, Command, program_name

_BRANCHES = re.compile(r"\||`|\$\(|(?:^|[;&]\s*)(?:if|case|for|while|until|exit|return)\b|\(\) *\{", re.M)
_TEST_WRAPPERS = re.compile(r"(cross-env|xvfb-run|bunx|c8|nyc|coverage run|python[\d.]*(?=(?: .*)? -m )) ")
_WRAPPER_OPTIONS = "-W -X -r --reporter --source --rcfile --data-file --omit --include --exclude"


class Step(NamedTuple):
    words: list[str]
    """For `python -m MODULE`, they start with the module."""
    folder: str
    """From the project's root."""
    certain: bool
    """It runs whenever the whole text succeeds, and what it prints is not piped or redirected."""
    is_module: bool = False

    @property
    def program(self) -> str:
        return program_name(self.words[0])

    @property
    def arguments(self) -> list[str]:
        return self.words[1:]

    @property
    def line(self) -> str:
        return " ".join([self.program, *self.arguments])


def join(folder: str, word: str) -> str:
    """Return the path that a word names, with the root as the empty string. A leading variable is the folder itself."""
    path = posixpath.normpath(posixpath.join(folder, word.removeprefix(f"{UNKNOWN}/").replace(UNKNOWN, "")))
    return "" if path == "." else path


def steps(text: str, folder: str, *, certain: bool = True, depth: int = 0) -> Iterator[Step]:
    """Return the steps in order, following `cd`."""
    certain = certain and not _BRANCHES.search(text)
    for command in fast_split.split(text, ""):
        if command.name == "cd":
            folder = join(folder, command.words[-1])
        elif command.words:
            yield from _unwrapped(Step(command.words, folder, certain and not command.outputs), depth)


def _unwrapped(step: Step, depth: int) -> Iterator[Step]:
    launched = launchers.launches(Command(step.words, ""), {})
    wrapper = _TEST_WRAPPERS.match(step.line)
    if depth > MAX_NESTING or not (launched or wrapper):
        yield step
    elif wrapper:
        rest = step.words[len(wrapper[1].split()) :]
        options, words = launchers.split_options(rest, _WRAPPER_OPTIONS, stop_after="-m")
        words = [options["-m"], *words] if "-m" in options else [word for word in words if not re.match(r"\w+=", word)]
        yield from _unwrapped(step._replace(words=words or [""], is_module="-m" in options), depth + 1)
    else:
        for launch in launched:
            inner = Step(launch.words, join(step.folder, launch.folder or ""), step.certain and launch.sure)
            if launch.script is None:
                yield from _unwrapped(inner, depth + 1)
            else:
                yield from steps(launch.script, inner.folder, certain=inner.certain, depth=depth + 1)

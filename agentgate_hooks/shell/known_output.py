"""What a few simple commands print, so that a substitution or a pipe from one of them is known."""

from __future__ import annotations

import os
import re

from agentgate_hooks.shell.commands import UNKNOWN, Command
from agentgate_hooks.shell.launchers import split_options
from agentgate_hooks.shell.words import unescaped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


def printed(command: Command, written: Mapping[str, str]) -> str:
    name, words = command.name, command.words[1:]
    if name == "echo":
        flags = words.pop(0) if words and re.fullmatch(r"-[neE]+", words[0]) else ""
        return (unescaped(" ".join(words)) if "e" in flags else " ".join(words)) + ("" if "n" in flags else "\n")
    if name == "printf" and words:
        return _printf(unescaped(words[0]), words[1:])
    if name == "cat" and words:
        return "".join(written.get(command.path(word), UNKNOWN) for word in words)
    if name in ("cat", "tee"):
        return command.stdin or ""
    if name == "pwd":
        return command.folder
    if name == "mktemp":
        return _temporary(command)
    if name in ("which", "command", "type") and words:
        return words[-1]
    if name in ("dirname", "basename", "realpath") and len(words) == 1 and UNKNOWN not in command.path(words[0]):
        parts = os.path.split(words[0].rstrip("/"))
        return os.path.realpath(command.path(words[0])) if name == "realpath" else parts[name == "basename"] or "."
    return UNKNOWN


def _printf(form: str, values: list[str]) -> str:
    pieces = form.split("%s")
    if "%" in "".join(pieces) or len(form) * len(values) > 2**20:
        return UNKNOWN
    holes, text = len(pieces) - 1, ""
    for start in range(0, max(len(values), 1), holes) if holes else [0]:
        filling = [*values[start : start + holes], *[""] * len(pieces)]
        text += "".join(piece + value for piece, value in zip(pieces, filling, strict=False))
    return text


def _temporary(command: Command) -> str:
    """Return a name like the one that mktemp would choose. Only its folder matters, and that it is new."""
    options, names = split_options(command.words[1:], "-p")
    folder = options.get("-p") or options.get("--tmpdir")
    if not folder:
        folder = os.path.dirname(names[0]) if names and "-t" not in options else os.environ.get("TMPDIR", "/tmp")
    return os.path.join(command.path(folder), f"tmp.{os.urandom(5).hex()}")

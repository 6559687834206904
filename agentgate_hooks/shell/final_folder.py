"""Find where a line leaves the shell, for harnesses whose shell keeps its folder from one call to the next."""

from __future__ import annotations

import os

from agentgate_hooks.shell import rough
from agentgate_hooks.shell.commands import UNKNOWN

_MAY_MOVE = frozenset(("cd", "chdir", "pushd", "popd"))
_NOT_LITERAL = frozenset(" \t\n'\"\\$`|<>(){}[]*?~")


def final_folder(text: str, folder: str, deadline: float) -> str | None:
    """Return the shell's folder after a line that succeeds, or None if that cannot be known. Raises Unreadable."""
    moves = sum(word in _MAY_MOVE for word in rough.words_of(text))
    if not moves:
        return folder
    name, _, word = text.partition("&&")[0].partition(";")[0].strip().partition(" ")
    in_background = "&" in text.replace("&&", "").replace(">&", "")
    if moves == 1 and name == "cd" and word and _NOT_LITERAL.isdisjoint(word) and not in_background:
        target = os.path.normpath(os.path.join(folder, word))
        if os.path.isdir(target):  # the usual `cd src && ...` needs no parser
            return target
    from agentgate_hooks.shell.reader import Reader

    folders = {line.final_folder for line in Reader.readings(text, folder, deadline)}
    return folders.pop() if len(folders) == 1 and UNKNOWN not in "".join(folders) else None

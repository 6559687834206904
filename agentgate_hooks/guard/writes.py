"""The files that an ordinary shell command would change."""

from __future__ import annotations

import os

from agentgate_hooks.guard.prefilter import OVERWRITERS
from agentgate_hooks.shell.commands import UNKNOWN, Command
from agentgate_hooks.shell.launchers import option_values
from agentgate_hooks.shell.programs import names

_EVERY_OPERAND = names(
    "chattr chgrp chmod chown dos2unix ed ex mv nano nvim patch rm rmdir shred sponge sqlite3 tee touch trash truncate "
    "unlink vi vim"
)
_LAST_OPERAND = frozenset(("cp", "install", "ln", "rsync", "mv"))
_IN_PLACE = frozenset(("sed", "gsed", "perl", "ruby", "yq", "awk", "gawk"))
_BY_OPTION = {"curl": ("-o", "--output"), "wget": ("-O", "--output-document"), "sort": ("-o", "--output")}
_KEEPS_CONTENT = {
    **dict.fromkeys(("cp", "mv"), ("-n", "--no-clobber", "-b", "--backup")),
    **dict.fromkeys(("tee", "sponge"), ("-a", "--append")),
    "curl": ("-C", "--continue-at"),
    "wget": ("-c", "--continue"),
}
_PATCH_LINES = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
WHOLE_FOLDERS = frozenset(("rm", "mv", "chmod", "trash", "find"))
"""Given a folder, these change everything in it."""


def written(command: Command) -> list[str]:
    """Return the absolute paths that a command writes, moves or removes, its redirections included."""
    name, words = command.name, command.words[1:]
    operands = [word for word in words if not word.startswith("-")]
    named: list[str] = []
    if name in _LAST_OPERAND and operands:
        operands, named = _sources_and_destinations(command, operands)
    if name in _EVERY_OPERAND or (name in _IN_PLACE and any(map(_is_in_place, words))):
        named += operands
    elif name == "apply_patch":  # Codex takes this for its edit tool
        named = patched("\n".join([*words, command.stdin or ""]))
    elif name == "dd":
        named = [word[3:] for word in words if word.startswith("of=")]
    elif name == "find" and {"-delete", *_EVERY_OPERAND}.intersection(words):
        named = words[: next((at for at, word in enumerate(words) if word.startswith("-")), 0)]
    named += option_values(words, _BY_OPTION.get(name, ()))
    return [path for path, _ in command.outputs] + [command.path(word) for word in named if word]


def overwritten(command: Command) -> list[str]:
    """Return the absolute paths whose content a command replaces."""
    name, words = command.name, command.words[1:]
    replaced = [path for path, appends in command.outputs if not appends]
    if name not in OVERWRITERS or not set(words).isdisjoint(_KEEPS_CONTENT.get(name, ())):
        return replaced
    operands = [word for word in words if not word.startswith("-")]
    if name in _LAST_OPERAND and operands:
        return replaced + [command.path(word) for word in _sources_and_destinations(command, operands)[1]]
    redirected = {path for path, _ in command.outputs}
    return replaced + [path for path in written(command) if path not in redirected]


def _sources_and_destinations(command: Command, operands: list[str]) -> tuple[list[str], list[str]]:
    """Split the operands of a command like `cp`. A folder as the target gives one destination for each source."""
    folder = option_values(command.words[1:], ("-t", "--target-directory"))
    target = folder[0] if folder else operands[-1]
    sources = [word for word in operands if word != target]
    if UNKNOWN not in (path := command.path(target)) and os.path.isdir(path):
        return sources, [os.path.join(target, os.path.basename(word.rstrip("/"))) for word in sources]
    return sources, [target]


def patched(patch: str) -> list[str]:
    """Return the files that a patch in Codex's form names."""
    lines = (line.strip() for line in patch.split("\n"))
    return [line.partition(": ")[2].strip() for line in lines if line.startswith(_PATCH_LINES)]


def _is_in_place(word: str) -> bool:
    letters = word[1:].partition(".")[0]
    return word.startswith(("--in-place", "--inplace")) or (word[:1] == "-" and "i" in letters and len(letters) < 6)

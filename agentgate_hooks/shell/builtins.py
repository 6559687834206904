"""The shell's own commands that change its folder, its variables or its options."""

from __future__ import annotations

import os

from agentgate_hooks.shell.commands import EITHER, FAILS, LEAVES, SUCCEEDS, UNKNOWN
from agentgate_hooks.shell.scope import GLOB_OPTIONS, SEPARATOR, Scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection

    Effect = tuple[str, Scope | None, Scope | None]
    """The status, and the scope after success and after failure."""

STOPS_ON_ERROR = "set -e"
_STACK = "pushd stack"


def effect(words: list[str], scope: Scope, made: Collection[str], no_writes_yet: bool) -> Effect | None:
    """Return what a builtin does; None for another command. `made` has the folders that the line has made so far."""
    name, rest = words[0], words[1:]
    if name in ("cd", "pushd", "popd"):
        return _move(name, rest, scope, made, no_writes_yet)
    if name in ("exit", "return", "break", "continue"):
        return (LEAVES, None, None) if name == "exit" else (LEAVES, scope, scope)
    if name in ("true", ":", "false"):
        return (FAILS, None, scope) if name == "false" else (SUCCEEDS, scope, None)
    if name in _CHANGES:
        after = _CHANGES[name](rest, scope)
        return EITHER, after, after
    return None


def _move(name: str, words: list[str], scope: Scope, made: Collection[str], no_writes_yet: bool) -> Effect:
    named = [word for word in words if word == "-" or not word.startswith("-")]
    stack = scope.variables.get(_STACK, "")
    target = named[0] if named else scope.value("HOME") if name == "cd" else UNKNOWN
    if len(named) > 1:  # zsh's `cd OLD NEW` edits the current folder's path
        target = UNKNOWN
    if name == "popd":
        target, _, stack = (stack or UNKNOWN).partition(SEPARATOR)
    elif name == "pushd":
        stack = scope.folder + SEPARATOR + stack
    target = scope.value("OLDPWD") if target == "-" else target
    joined = [os.path.join(folder, target) for folder in scope.folders]
    folders = tuple(dict.fromkeys(path if UNKNOWN in path else os.path.normpath(path) for path in joined))
    after = scope.moved(folders).setting({_STACK: stack})
    there = [UNKNOWN not in path and (path in made or os.path.isdir(path)) for path in folders]
    if all(there):
        return SUCCEEDS, after, None
    surely_missing = no_writes_yet and not any(there) and UNKNOWN not in "".join(folders)
    return FAILS if surely_missing else EITHER, after, scope


def _set(words: list[str], scope: Scope) -> Scope:
    for at, word in enumerate(words):
        before = words[at - 1] if at else ""
        if word == "--" or (word[:1] not in "-+" and not before.endswith("o")):
            return scope.with_arguments(words[at + (word == "--") :])
        if word == "errexit" or (word[:1] in "-+" and "e" in word):
            scope = scope.setting({STOPS_ON_ERROR: "yes" if (before if word == "errexit" else word)[0] == "-" else ""})
    return scope


def _shell_options(words: list[str], scope: Scope) -> Scope:
    options = [word.lower().replace("_", "") for word in words]
    changes_globs = any("glob" in option and option not in ("nullglob", "failglob") for option in options)
    return scope.setting({GLOB_OPTIONS: UNKNOWN}) if changes_globs else scope


def _shift(words: list[str], scope: Scope) -> Scope:
    arguments = scope.value("@")
    if UNKNOWN in arguments or (words and not words[0].isdecimal()):
        return scope.with_arguments([UNKNOWN])
    return scope.with_arguments(arguments.split(SEPARATOR)[int(words[0]) if words else 1 :])


def _read(words: list[str], scope: Scope) -> Scope:
    return scope.setting(dict.fromkeys(filter(str.isidentifier, words), UNKNOWN))


_CHANGES: dict[str, Callable[[list[str], Scope], Scope]] = {
    "set": _set,
    "shift": _shift,
    **dict.fromkeys(("shopt", "setopt", "unsetopt"), _shell_options),
    **dict.fromkeys(("read", "mapfile", "readarray", "getopts"), _read),
}

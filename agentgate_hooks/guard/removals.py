"""The losses that no checkpoint can make good: of the project, the home folder, or work too large to keep."""

from __future__ import annotations

import math
import os
import shlex
from fnmatch import fnmatchcase

from agentgate_hooks import messages, spelling, state
from agentgate_hooks.git import disk
from agentgate_hooks.git.location import locate
from agentgate_hooks.guard.git_args.reader import GitReader
from agentgate_hooks.guard.prefilter import REMOVERS, may_destroy
from agentgate_hooks.guard.protected_paths import refuse
from agentgate_hooks.guard.writes import overwritten
from agentgate_hooks.shell.commands import UNKNOWN, Command
from agentgate_hooks.shell.launchers import option_values
from agentgate_hooks.worktree import build_output

_FIND_OPTIONS_THAT_KEEP_ALL = ("-delete", "-depth", "-mindepth", "-maxdepth", "-type", "-xdev", "-print", "-exec")
_FIND_BY_NAME = ("-name", "-iname")
_MIN_OVERWRITTEN_BYTES = 2**19
"""A smaller file is left out only for a moment's lack of time or room, which must not stop ordinary editing."""


def removed(command: Command) -> list[str]:
    """Return the absolute paths that a command removes, each with all that it holds."""
    words = command.words[1:]
    if command.name == "find":
        operands, recursive = _emptied_by_find(words, _FIND_OPTIONS_THAT_KEEP_ALL), True
    elif command.name in REMOVERS:
        end = words.index("--") if "--" in words else len(words)
        options = [word for word in words[:end] if word.startswith("-")]
        operands = [word for word in words[:end] if word not in options] + words[end + 1 :]
        short = "".join(word for word in options if not word.startswith("--")).lower()
        recursive = command.name == "rimraf" or "r" in short or any(word.startswith("--r") for word in options)
    else:
        return []
    paths = [_target(command, word) for word in operands if word and UNKNOWN not in command.path(word)]
    return [path for path in paths if recursive or not os.path.isdir(path)]


def _emptied_by_find(words: list[str], allowed_options: tuple[str, ...]) -> list[str]:
    """Return the folders in which a `find` removes files, unless it has other options than these."""
    start = next((at for at, word in enumerate(words) if word.startswith("-") or word in ("!", "(")), len(words))
    tests = words[start : words.index("-exec") if "-exec" in words else None]
    if "!" in tests or any(word.startswith("-") and word not in allowed_options for word in tests):
        return []
    kinds = "".join(option_values(tests, ("-type",))) or "f"
    if "rm" in words:
        removes_files = "f" in kinds or "d" in kinds
    else:  # `-delete` removes no folder that holds anything
        removes_files = "-delete" in words and "f" in kinds and "-maxdepth" not in tests
    return (words[:start] or ["."]) if removes_files else []


def _removes_by_name(command: Command, path: str) -> bool:
    """Return whether a command is a `find` that picks this file by its name, and removes it."""
    words = command.words[1:]
    if command.name != "find" or option_values(words, ("-type",)) not in ([], ["f"]):
        return False
    name = os.path.basename(path)
    matches = [fnmatchcase(name, pattern) for pattern in option_values(words, ("-name",))]
    matches += [fnmatchcase(name.lower(), pattern.lower()) for pattern in option_values(words, ("-iname",))]
    folders = _emptied_by_find(words, (*_FIND_OPTIONS_THAT_KEEP_ALL, *_FIND_BY_NAME, "-o"))
    return any(matches) and any(_holds(_target(command, folder), path) for folder in folders)


def _target(command: Command, word: str) -> str:
    """Return what a word names. A link is removed itself, unless a slash follows it."""
    return spelling.real(command.path(word)) if word.endswith("/") else spelling.of_entry(command.path(word))


def refuse_vital(line: GitReader, project_folder: str) -> messages.Problem | None:
    """Refuse to remove the project, a folder above it, or the home folder."""
    location, home = locate(project_folder), spelling.real(os.path.expanduser("~"))
    vital = {home: "the home folder"}
    if location.common_dir:
        vital |= dict.fromkeys([location.common_dir.removesuffix("/.git"), location.root], "the project")
    for command in line.commands:
        paths = set(removed(command))
        for path in sorted(paths):
            for folder, what in vital.items():
                if _holds(path, folder):
                    return refuse(f"This would remove {what}, and an agent may not.", path)
        if any(os.path.dirname(path) == home for path in paths) and location.root != home:
            visible = {os.path.join(home, name) for name in os.listdir(home) if not name.startswith(".")}
            if len(visible) > 1 and visible <= paths:
                return refuse("This would empty the home folder, and an agent may not.", home)
    return None


def _holds(folder: str, path: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def files_not_kept(text: str, folder: str, root: str, too_large: list[str]) -> list[str]:
    """Return the files that a line destroys and no checkpoint has. `too_large` is what the latest one left out."""
    if not too_large or not may_destroy(text):
        return []
    from agentgate_hooks.store.checkpoints.journal import Journal

    commands = [command for line in GitReader.readings(text, folder, math.inf) for command in line.commands]
    targets = [path for command in commands for path in removed(command)]
    replaced = {spelling.real(path) for command in commands for path in overwritten(command) if UNKNOWN not in path}
    files, found, known = disk.Disk(root), set(), Journal(state.State(locate(root))).latest().files
    for name in too_large:
        full = os.path.normpath(os.path.join(root, name))
        if file := known.get(name):
            # An agent may write its own output again.
            is_replaced = full in replaced and not file.maker and file.size > _MIN_OVERWRITTEN_BYTES
            if is_replaced or any(_removes_by_name(command, full) for command in commands):
                found.add(name)
        for target in targets:
            if _holds(target, full) or (_holds(full, target) and name.endswith("/")):
                found |= _files_at(files, os.path.relpath(max(target, full, key=len), root))
    kept = {path for path, file in known.items() if file.oid}
    return sorted(path for path in found - kept if not build_output.is_output(root, path))


def _files_at(files: disk.Disk, path: str) -> set[str]:
    try:
        if path != "." and not files.is_folder(path):
            return {path} if files.status(path) else set()
        return set(files.walk("" if path == "." else f"{path}/"))
    except OSError:  # what cannot be listed was not kept either
        return {f"{path}/"}


def _stamp(files: disk.Disk, path: str) -> str | None:
    """Return a file's stamp, or None if it cannot be read, as past the longest path."""
    try:
        status = files.status(path)
    except OSError:
        return None
    return disk.stamp(status) if status else None


def refuse_editing(too_large: list[str], root: str) -> messages.Problem | None:
    """Refuse an edit tool's call on these files as the command that would overwrite them."""
    text = shlex.join(["tee", *(os.path.join(root, path) for path in too_large)])
    return refuse_too_large(text, root, root, too_large)


def refuse_too_large(text: str, folder: str, root: str, too_large: list[str]) -> messages.Problem | None:
    """Refuse to remove or overwrite work that neither a checkpoint, a snapshot nor git has."""
    if not (paths := files_not_kept(text, folder, root, too_large)):
        return None
    from agentgate_hooks.git.index import Index
    from agentgate_hooks.git.repo import require
    from agentgate_hooks.store import snapshots

    repo, files = require(root), disk.Disk(root)
    stamps = snapshots.holdings([state.State(repo)]).stamps
    tracked = Index.of(repo, strict=False).entries().keys() - set(too_large)
    lost = [path for path in paths if path not in tracked and _stamp(files, path) not in stamps]
    if not lost:
        return None
    step = f"Leave it to the person you work for, or keep a copy first: {messages.command('snapshot', text)}"
    if any(path.endswith("/") for path in lost):
        step = "Say what you need and why, and leave it to the person you work for."
    headline = "This would destroy work that is too large for a checkpoint, so it could not be undone."
    return messages.Problem(headline, [path[:200] for path in messages.truncate(lost, 5)], step, messages.FAIL)

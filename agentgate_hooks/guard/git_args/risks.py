"""What a command's words alone tell: whether it could lose work, and whether the stricter policies refuse it."""

from __future__ import annotations

import os

from agentgate_hooks import spelling
from agentgate_hooks.guard.git_args.call import GitCall, is_git
from agentgate_hooks.shell.commands import UNKNOWN, Command

_EVERYTHING = (".", "./", ":/", ":/.", ":", "*", "./*", ":/*", ":(top)", "..", "../")


def could_lose(call: GitCall) -> bool:
    """Return whether a command could lose work in some state of the repository."""
    options = call.options
    if options.has("help", "dry-run") or options.verb in call.row.listing or call.only_creates_branch:
        return False
    return options.meet(call.row.loses)


def overwritten(command: Command) -> list[str]:
    """Return the files that git's output would replace."""
    if not any(map(is_git, [command, *command.upstream])):
        return []
    paths = [path for path, appends in command.outputs if not appends]
    words = command.words[1:]
    if command.name in ("tee", "sponge") and not {"-a", "--append"} & {*words}:
        paths += [command.path(word) for word in words if not word.startswith("-")]
    elif is_git(command):
        call = GitCall(command)
        for word, following in zip(words, [*words[1:], ""], strict=False):
            if word.startswith("--output=") or word == "--output" or (word, call.subcommand) == ("-o", "archive"):
                paths.append(call.path(word.partition("=")[2] or following))
    return [
        path if UNKNOWN in path else spelling.real(path) for path in paths if UNKNOWN in path or os.path.isfile(path)
    ]


def unpacks_archive(command: Command) -> bool:
    """Whether a command is the `tar` in `git archive HEAD
    tar -x`."""
    here = not any(word.startswith(("-C", "--directory", "--one-top")) or word.endswith("C") for word in command.words)
    from_git = any(is_git(it) and "archive" in it.words and "--prefix" not in str(it) for it in command.upstream[:1])
    return command.name == "tar" and here and from_git and "x" in "".join(command.words[1:2])


def writes_over(command: Command) -> bool:
    """Return whether a command writes git's output over existing files."""
    return bool(overwritten(command)) or unpacks_archive(command)


def discarded_paths(call: GitCall) -> list[str] | None:
    """Return the pathspecs whose edits a checkout or restore discards, or None for any other command."""
    options = call.options
    if call.subcommand == "restore":
        return options.words if options.has("worktree") or not options.has("staged") else None
    if call.subcommand != "checkout" or options.has("b", "B", "orphan", "detach"):
        return None
    if options.after_dashes or options.operands[1:] or options.has("patch", "pathspec-from-file"):
        return options.words
    named = [word for word in options.operands if any(char in word for char in f"*:{UNKNOWN}") or _is_path(call, word)]
    return named or None


def _is_path(call: GitCall, word: str) -> bool:
    branch = os.path.join(call.location.common_dir or "", "refs", "heads", word)
    return os.path.lexists(call.path(word)) and not os.path.isfile(branch)


def always_refused(call: GitCall) -> bool:
    """Whether `guard: {refuse: always}` refuses a command: reset, checkout, clean or stash in a form that discards."""
    if not could_lose(call):
        return False
    needs_no_force = call.subcommand == "clean" and "clean.requireforce" in call.settings
    return call.options.meet(call.row.always_refused) or needs_no_force or discarded_paths(call) is not None


def touches_all_files(call: GitCall) -> bool:
    """Return whether it takes every edit in the worktree, whoever made it."""
    name, options, words = call.subcommand, call.options, call.options.words
    if options.has("help", "dry-run"):
        return False
    if name == "add":
        return _names_all(call, words) if words else options.has("all", "update")
    if name == "stash":
        verb, *paths = options.operands or ["push"]
        paths += options.after_dashes or []
        return verb == "save" or (
            verb == "push" and not options.has("staged") and (not paths or _names_all(call, paths))
        )
    discarded = discarded_paths(call)
    return _names_all(call, discarded) if discarded is not None else options.meet(call.row.takes_all_files)


def _names_all(call: GitCall, words: list[str]) -> bool:
    """Return whether these pathspecs cover the whole folder or worktree."""
    if any(word in _EVERYTHING or call.path(word) == call.location.root for word in words):
        return True
    if all(word.startswith((":!", ":^", ":(exclude")) for word in words):
        return True
    listed = os.listdir(call.folder) if len(words) > 1 and not call.cwd_unknown and os.path.isdir(call.folder) else []
    return bool(listed) and all(name in words for name in listed if name[0] != ".")  # what the shell made of `*`

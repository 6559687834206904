"""What a command's words alone tell: whether it could lose work, and whether it is one of the blunt ones."""

from __future__ import annotations

import os

from agentgate_hooks.guard.git_args.call import GitCall, is_git
from agentgate_hooks.shell.commands import UNKNOWN, Command

_GIVING_UP = ("abort", "skip")
_ANY_USE = ("checkout", "switch", "restore", "reset", "read-tree", "rm", "update-ref", "symbolic-ref")
_WITH_OPTION = {
    "apply": ("reverse",),
    "branch": ("force", "D", "M", "C"),
    "checkout-index": ("force",),
    "mv": ("force",),
    "tag": ("force", "delete"),
    "update-index": ("force-remove", "cacheinfo", "index-info"),
    "worktree": ("B",),
    **dict.fromkeys(("am", "cherry-pick", "merge", "rebase", "revert"), _GIVING_UP),
}
_WITH_VERB = {"reflog": ("expire", "delete", "drop"), "submodule": ("update", "deinit"), "worktree": ("remove",)}
_EVERYTHING = (".", "./", ":/", ":/.", ":", "*", "./*", ":/*", ":(top)", "..", "../")


def could_lose(call: GitCall) -> bool:
    name, options = call.subcommand, call.options
    verb = "".join(options.words[:1])
    if options.has("help", "dry-run"):
        return False
    if name in ("checkout", "switch") and options.has("b", "create") and not options.words:
        return options.has("force", "discard-changes")
    if name == "stash":
        return verb not in ("list", "show", "create", "store", "apply")
    if name in ("fetch", "push"):
        return any(":" in word for word in options.words[1:]) if name == "fetch" else verb == "."
    if name in _ANY_USE or name == "clean" or UNKNOWN in name:
        return True
    return options.has(*_WITH_OPTION.get(name, ())) or verb in _WITH_VERB.get(name, ())


def overwritten(command: Command) -> list[str]:
    """The files that git's output would replace."""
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
        path if UNKNOWN in path else os.path.realpath(path) for path in paths if UNKNOWN in path or os.path.isfile(path)
    ]


def unpacks_archive(command: Command) -> bool:
    """As in `git archive HEAD | tar -x`."""
    here = not any(word.startswith(("-C", "--directory", "--one-top")) or word.endswith("C") for word in command.words)
    from_git = any(is_git(it) and "archive" in it.words and "--prefix" not in str(it) for it in command.upstream[:1])
    return command.name == "tar" and here and from_git and "x" in "".join(command.words[1:2])


def writes_over(command: Command) -> bool:
    return bool(overwritten(command)) or unpacks_archive(command)


def discarded_paths(call: GitCall) -> list[str] | None:
    """The pathspecs whose edits a checkout or restore throws away, or None for another kind of command."""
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


def _discards_all(call: GitCall) -> bool:
    name, options = call.subcommand, call.options
    if name in ("checkout", "switch", "checkout-index"):
        return options.has("force", "discard-changes") and (name != "checkout-index" or options.has("all"))
    if name == "read-tree":
        return options.has("u") and options.has("reset")
    return name == "reset" and options.last("hard", "soft", "mixed", "merge", "keep") == "hard"


def always_refused(call: GitCall) -> bool:
    """reset, checkout, clean and stash, in the forms that throw something away."""
    name, options = call.subcommand, call.options
    if not could_lose(call):
        return False
    if name == "stash":
        return options.operands[:1] in (["drop"], ["clear"])
    if name == "clean":
        return options.has("force", "interactive") or "clean.requireforce" in call.settings
    blunt = name == "checkout-index" or (name == "reset" and options.has("merge")) or UNKNOWN in name
    return blunt or _discards_all(call) or discarded_paths(call) is not None


def touches_all_files(call: GitCall) -> bool:
    """Whether it takes every edit in the worktree, whoever made it."""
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
    return _names_all(call, discarded) if discarded is not None else _discards_all(call)


def _names_all(call: GitCall, words: list[str]) -> bool:
    if any(word in _EVERYTHING or call.path(word) == call.location.root for word in words):
        return True
    if all(word.startswith((":!", ":^", ":(exclude")) for word in words):
        return True
    listed = os.listdir(call.folder) if len(words) > 1 and not call.cwd_unknown and os.path.isdir(call.folder) else []
    return bool(listed) and all(name in words for name in listed if name[0] != ".")  # what the shell made of `*`

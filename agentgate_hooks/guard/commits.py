"""The commits that a line would make, described for the gates."""

from __future__ import annotations

import os

from agentgate_hooks import state
from agentgate_hooks.guard.git_args.call import GitCall
from agentgate_hooks.guard.model import IndexOp, PendingCommit
from agentgate_hooks.hook_specs import SKIPPING_VARIABLES
from agentgate_hooks.shell.commands import UNKNOWN, Command
from agentgate_hooks.shell.programs import READ_ONLY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.guard.git_args.reader import GitReader

"""Variables that can switch hooks off."""
_HOOK_SETTINGS = ("core.hookspath", "hook.")


def in_existing_repository(line: GitReader, call: GitCall) -> bool:
    """Return whether a command runs in a repository that exists now, and not in one that the line creates."""
    created = (folder for other in line.calls.values() if (folder := other.new_repository))
    return call.location.git_dir is not None and not any(
        f"{call.folder}/".startswith(f"{it}/") and len(it) > len(call.location.root) for it in created
    )


def skips_hooks(line: GitReader, call: GitCall) -> bool:
    """Return whether git would run no hook of agentgate's for a commit or a push."""
    if call.subcommand not in ("commit", "push"):
        return True
    hooks_moved = any(key.startswith(_HOOK_SETTINGS) for key in {**line.repositories.configured, **call.settings})
    return call.options.has("no-verify") or hooks_moved or any(name in call.variables for name in SKIPPING_VARIABLES)


def is_certain(call: GitCall) -> bool:
    """Return whether the call is surely a command, and its folder is known."""
    return not call.cwd_unknown and not call.command.guessed


def leaves_files(line: GitReader, command: Command) -> bool:
    """Return whether a command changes no file, index or HEAD."""
    if any(not path.startswith(("/dev/", "/tmp/")) or path.startswith(line.folder) for path, _ in command.outputs):
        return False
    if call := line.calls.get(command):
        return call.row.keeps_files or call.only_creates_branch
    return command.transparent or command.name in READ_ONLY


def pending(line: GitReader) -> list[PendingCommit]:
    """Return the commits that a line would make, each with the staging that comes before it."""
    found, exact = [], True
    staged: list[tuple[str, IndexOp]] = []
    for command in line.commands:
        call = line.calls.get(command)
        if call and _commits_index(line, call):
            if in_existing_repository(line, call):
                root, own = call.location.root, _own_steps(call)
                commit = PendingCommit(
                    root,
                    skips_hooks=skips_hooks(line, call),
                    exact=exact and is_certain(call) and _content_is_known(call),
                    staging=[step for folder, step in staged if folder == root] + own,
                    message=_message(line, call),
                )
                found.append(commit)
                staged += [(root, step) for step in own[-1:]]
        elif call and (step := _staging(call)):
            staged.append((call.location.root, step))
            exact &= UNKNOWN not in "".join([call.folder, *call.arguments]) and not command.stdin
        else:
            exact &= leaves_files(line, command)
    return found


def _commits_index(line: GitReader, call: GitCall) -> bool:
    """Return whether a command puts what is staged into a branch's history."""
    if call.options.has("dry-run", "help") or not call.options.meet(call.row.commits):
        return False
    if call.subcommand == "rebase":  # after a conflict it only copies a commit, but at an `edit` it amends one
        return os.path.exists(os.path.join(call.location.git_dir or os.devnull, "rebase-merge", "amend"))
    if call.subcommand == "commit-tree":  # its commit is on no branch until a later command moves one
        calls = list(line.calls.values())
        from_index = any(other.subcommand == "write-tree" for other in calls)
        return from_index and any(other.row.loses for other in calls[calls.index(call) :])
    return True


def _content_is_known(call: GitCall) -> bool:
    if call.options.has("patch", "pathspec-from-file") or "GIT_INDEX_FILE" in call.variables:
        return False
    return call.subcommand != "commit" or UNKNOWN not in "".join(call.options.words)


def _step(call: GitCall, arguments: list[str], words: list[str]) -> IndexOp:
    cwd_unknown = call.cwd_unknown or UNKNOWN in "".join(words)
    return IndexOp(
        call.location.root if cwd_unknown else call.folder, [*arguments, "--", *(["."] if cwd_unknown else words)]
    )


def _staging(call: GitCall) -> IndexOp | None:
    """Return what an add, rm or reset does to the index; None for any other command, or if it cannot be told."""
    options, words = call.options, call.options.words
    if options.has_unknown_option or options.has(
        "dry-run", "help", "patch", "interactive", "edit", "pathspec-from-file"
    ):
        return None
    if call.subcommand == "add":
        flags = [f"--{name}" for name in ("all", "update", "force", "intent-to-add") if options.has(name)]
        return _step(call, ["add", *flags, *(f"--chmod={it}" for it in options.values.get("chmod", []))], words)
    if call.subcommand == "rm" and words:
        return _step(call, ["rm", "-rqf", "--cached", "--ignore-unmatch"], words)
    unstages = call.subcommand == "restore" and options.has("staged") and not options.has("worktree", "source")
    if call.subcommand == "reset" and not options.has("hard", "soft", "merge", "keep"):
        words = words[1:] if words[:1] == ["HEAD"] else words
        unstages = all(UNKNOWN not in word and os.path.lexists(call.path(word)) for word in words)
    return _step(call, ["reset", "-q"], words or [":/"]) if unstages else None


def _own_steps(call: GitCall) -> list[IndexOp]:
    """Return what a commit stages by itself, with `-a` or with paths."""
    options, words = call.options, call.options.words
    if call.subcommand != "commit":
        return []
    if options.has("all"):
        return [_step(call, ["add", "--update"], [":/"])]
    steps = [_step(call, ["add", "--update"], words)] if words else []
    if (words or options.has("only")) and not options.has("include") and UNKNOWN not in "".join(words):
        spared = [f":(exclude){word}" if word[0] != ":" else f":!{word[1:]}" for word in words if word]
        steps.insert(0, _step(call, ["reset", "-q"], [":/", *spared]))
    return steps


def _message(line: GitReader, call: GitCall) -> str | None:
    """Return a commit's message, if it is known beforehand."""
    options = call.options
    text = "\n\n".join(options.values.get("message", []))
    if name := options.value("file"):
        path = call.path(name)
        if name == "-" or path in line.written:
            text = (call.command.stdin if name == "-" else line.written[path]) or ""
        elif UNKNOWN not in path and os.path.isfile(path):
            text = os.fsdecode(state.read(path) or b"")
    if trailers := options.values.get("trailer", []):
        text += "\n\n" + "\n".join(it if ":" in it else it.replace("=", ": ", 1) for it in trailers)
    return text if text and UNKNOWN not in text else None

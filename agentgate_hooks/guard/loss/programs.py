"""Simulate the rest of a line: git's output redirected over a file, and copies or moves made beforehand."""

from __future__ import annotations

import os
from collections.abc import Callable

from agentgate_hooks.guard.git_args.call import GitCall, is_git
from agentgate_hooks.guard.git_args.risks import overwritten, unpacks_archive
from agentgate_hooks.guard.loss.step_context import StepContext
from agentgate_hooks.guard.loss.steps import files, resets
from agentgate_hooks.guard.loss.worktree import NEW, on_disk
from agentgate_hooks.guard.writes import written
from agentgate_hooks.shell.commands import UNKNOWN, Command

ContextAt = Callable[[str], StepContext | None]
"""Returns the context for the worktree around a folder."""


def redirect(command: Command, context_at: ContextAt) -> None:
    """Simulate a command's output replacing files."""
    for path in overwritten(command):
        if UNKNOWN in path:
            _overwrite_any(command, path, context_at)
        elif (context := context_at(os.path.dirname(path))) and (inside := context.relative(path)):
            context.checkout.write(inside, NEW)
    for path, appends in command.outputs:
        if not appends and os.path.basename(path) == ".gitignore" and (context := context_at(command.folder)):
            context.checkout.ignore_rules_unknown = True


def _overwrite_any(command: Command, path: str, context_at: ContextAt) -> None:
    """Simulate `git show HEAD:$f > $f`. A partly known name, such as $OUT/log.txt, narrows down the files."""
    start, end = path.partition(UNKNOWN)[0], path.rpartition(UNKNOWN)[2]
    shows = any(is_git(it) and GitCall(it).subcommand in ("show", "cat-file") for it in [command, *command.upstream])
    if (shows or end) and (context := context_at(os.path.dirname(start))):
        for known in context.checkout.paths():
            if (whole := context.real.disk.root + known).startswith(start) and whole.endswith(end):
                context.checkout.write(known, NEW)


def run(command: Command, context_at: ContextAt) -> None:
    """Simulate a program other than git, if it copies, moves or unpacks files or edits a .gitignore."""
    words = [word for word in command.words[1:] if not word.startswith("-")]
    flags = "".join(word for word in command.words[1:] if word.startswith("-"))
    paths = [command.path(word) for word in words]
    edits_rules = ".gitignore" in map(os.path.basename, written(command)[len(command.outputs) :])
    if edits_rules and "-a" not in flags and (context := context_at(command.folder)):
        context.checkout.ignore_rules_unknown = True
    if command.name in ("cp", "mv") and len(paths) > 1 and UNKNOWN not in "".join(paths):
        if not flags.strip("-afprRv") and (context := context_at(os.path.dirname(paths[0]))):
            _transfer(context, paths, command.name == "mv", whole=bool({*flags} & {*"arR"}))
    elif unpacks_archive(command) and (context := context_at(command.folder)):
        source = GitCall(command.upstream[0]).options.operands
        tree = resets.widest_tree(context, context.find(source[0]) if source else None)
        for path in context.checkout.paths(context.paths(source[1:])):
            if content := context.checkout.within(tree, path):
                context.checkout.write(path, content)


def _transfer(context: StepContext, paths: list[str], moves: bool, whole: bool) -> None:
    checkout = context.checkout
    if not os.path.isdir(os.path.dirname(paths[-1])) or (not (moves or whole) and any(map(os.path.isdir, paths[:-1]))):
        return
    for old, new in files.transfers(context, paths):
        # What these programs themselves overwrite or carry off is not judged.
        if moves and new is None:
            context.sim.exempt |= {checkout.file(old)}
        if new and new != old and checkout.file(old):
            if on_disk(checkout.file(new)):
                context.sim.exempt |= {checkout.file(new)}
            checkout.write(new, checkout.file(old))
        if moves and new != old:
            checkout.write(old, None)

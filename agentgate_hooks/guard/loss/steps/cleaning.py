"""clean, and which files are untracked or ignored by the time that it runs."""

from __future__ import annotations

import os

from agentgate_hooks import state
from agentgate_hooks.git import ignore
from agentgate_hooks.guard.loss.sim_state import CommandFails
from agentgate_hooks.guard.loss.step_context import StepContext
from agentgate_hooks.guard.loss.steps import resets
from agentgate_hooks.guard.loss.worktree import NEW, Content, on_disk
from agentgate_hooks.shell.commands import UNKNOWN


def untracked(context: StepContext, ignored_too: bool) -> dict[str, bool | None]:
    """Return each file that is not in the index, and whether it is ignored: None if the line leaves that open."""
    checkout, real = context.checkout, context.real
    edited = [path for path in checkout.files if _is_rules(path) and checkout.file(path) != real.files[path]]
    real.load_untracked(ignored_too or bool(edited) or checkout.ignore_rules_unknown)
    paths = [path for path in checkout.paths() if checkout.file(path) and not checkout.staged(path)]
    paths = [path for path in paths if path not in checkout.unmerged]
    ignored = real.ignored_among(paths)
    if checkout.ignore_rules_unknown:
        return dict.fromkeys(paths)
    before = _apply_rules(context, {path: real.files[path] for path in edited}, paths)
    after = _apply_rules(context, {path: checkout.file(path) for path in edited}, paths)
    return {path: path in ignored if before.get(path) == after.get(path) else None for path in paths}


def _is_rules(path: str) -> bool:
    return os.path.basename(path) == ".gitignore"


def _apply_rules(context: StepContext, files: dict[str, Content], paths: list[str]) -> dict[str, bool]:
    """Return what these versions of .gitignore files say about each path that they name."""
    blobs = context.repo.objects(it for it in files.values() if it and it != NEW and not on_disk(it))
    texts = {path: (state.read(it) if on_disk(it) else blobs.get(it)) or b"" for path, it in files.items() if it}
    return ignore.apply_rules(texts, paths, context.repo.deadline)


def discard_everything(context: StepContext) -> None:
    """Simulate a subcommand that is not known, which may be `reset --hard`, `clean -fd` or `stash clear`."""
    resets.overwrite(context, context.head)
    for path, ignored in untracked(context, ignored_too=False).items():
        if not ignored:
            context.checkout.write(path, None)
    context.refs.entries = []


def clean(context: StepContext) -> None:
    options = context.options
    # An unknown operand may be `-f`, and an unknown `-c` setting may be `clean.requireForce=false`.
    may_be_forced = UNKNOWN in "".join([*options.operands, *context.call.settings])
    if options.has("dry-run") or (options.has("interactive") and context.call.command.stdin is None):
        return
    if not (options.has("force", "interactive") or may_be_forced) and context.enabled("clean.requireForce", True):
        raise CommandFails
    if options.has("x") and options.has("X"):
        raise CommandFails
    selected, prefix = context.paths(options.words), context.prefix
    patterns = [pattern for pattern in options.values.get("exclude", []) if UNKNOWN not in pattern]
    deep = options.has("d") or bool(options.words) or prefix == UNKNOWN
    tracked: dict[str, bool] = {prefix.rstrip("/"): True, "": True}
    candidates = untracked(context, options.has("x", "X") or any(it.startswith("!") for it in patterns))
    rules = {".gitignore": os.fsencode("\n".join(patterns))} if patterns else {}
    by_option = ignore.apply_rules(rules, list(candidates), context.repo.deadline)
    for path, ignored in candidates.items():
        if not selected(path) or (path in context.real.nested and len(options.values.get("force", [])) < 2):
            continue
        ignored = by_option.get(path, False if options.has("x") else ignored)
        if ignored is not None and ignored != options.has("X"):
            continue
        folder = path.rpartition("/")[0]
        if not deep and folder not in tracked:
            # -X alone goes into an untracked folder, unless all that it holds is ignored.
            tracked[folder] = has_tracked(context, folder) or (options.has("X") and _has_unignored(context, folder))
        if deep or tracked[folder]:
            context.checkout.write(path, None)


def has_tracked(context: StepContext, folder: str) -> bool:
    """Return whether the simulated index has a file under a folder."""
    index = context.checkout.index
    return any(index.get(path, NEW) for path in context.real.index.under(folder)) or any(
        content and path.startswith(f"{folder}/") for path, content in index.items()
    )


def _has_unignored(context: StepContext, folder: str) -> bool:
    return any(path.startswith(f"{folder}/") for path in [*context.real.untracked, *context.checkout.index])

"""Discard a verdict because files changed: keep what they held, and say how to see the change and undo it."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Sequence

from agentgate_hooks import messages, policy
from agentgate_hooks.checks import copies, verdict
from agentgate_hooks.checks.comparison import Diff, Suspects
from agentgate_hooks.checks.fingerprint import SavedFile
from agentgate_hooks.checks.results import Result
from agentgate_hooks.git.blobs import format_of
from agentgate_hooks.git.disk import parents
from agentgate_hooks.git.trees import Entry
from agentgate_hooks.state import State
from agentgate_hooks.store.draft import Draft
from agentgate_hooks.worktree import build_output

HEADLINE = "The checker changed project files, so its verdict was not used."
_REPORTS = ("coverage.xml", "coverage.json", ".coverage", "lcov.info", "junit.xml", "report.xml", ".eslintcache")
_OUTPUT_ENDINGS = (".pyc", ".o", ".class", ".log", ".tsbuildinfo", ".gcda", ".profraw")


def discard(project: State, result: Result, diff: Diff, suspects: Suspects) -> Result:
    """Return the result as void, or as unchecked if someone other than the checker made every change."""
    authors = {change.path: _other_author(suspects(change.path)) for change in result.changed}
    facts = messages.truncate(
        [f"{path} ({how} by {authors[path]})" if authors[path] else f"{path} ({how})" for path, how in result.changed]
    )
    if all(authors.values()):
        others = " and ".join(sorted({str(author) for author in authors.values()}))
        reason = f"Files were changed by {others} while the checker ran, so its verdict was not used."
        step = "Run the check again, and change nothing until it has ended."
        return result._replace(outcome=verdict.UNCHECKED, reason=reason, facts=facts, next_step=step)

    still_changed = [path for path, author in authors.items() if path in diff.changed and not author]
    steps, snapshot = [], None
    try:
        snapshot, lost = _take_snapshot(project, result.name, diff, still_changed)
        facts += messages.truncate([f"The earlier content of {path} could not be kept." for path in lost])
    except (OSError, MemoryError, messages.Problem) as error:
        facts.append(f"No snapshot could be taken: {messages.as_problem(error).headline}")
        steps += copies.way_back(project, diff.fingerprint.copies)
    if snapshot:
        steps.append(f"See the difference: {messages.command('restore', snapshot, '--diff')}")
        steps.append(f"Undo it:            {messages.command('restore', snapshot)}")
    steps += [*_head_hints(project, diff), *_ignore_hints(diff, still_changed), *_file_hints(diff, still_changed)]
    step = "\n".join(steps) or "Make the checker leave the project alone, then run the check again."
    return result._replace(outcome=verdict.VOID, reason=HEADLINE, facts=facts, next_step=step, snapshot=snapshot)


def discard_in_scratch(result: Result) -> Result:
    """Return the result as void. Only a scratch checkout changed, so there is nothing to undo."""
    facts = messages.truncate([f"{path} ({how})" for path, how in result.changed])
    step = "Make the checker leave those files alone, or name them in its `may_change`."
    return result._replace(outcome=verdict.VOID, reason=HEADLINE, facts=facts, next_step=step)


def _other_author(suspects: Sequence[str | None]) -> str | None:
    """Return who last wrote a path, unless the checker could have."""
    return suspects[-1] if suspects and all(suspects) else None


def _take_snapshot(project: State, check_name: str, diff: Diff, paths: list[str]) -> tuple[str | None, list[str]]:
    """Keep these files as they were. Return the snapshot's id, if it has any, and the paths that could not be kept."""
    with Draft(project, copies.snapshot_reason(check_name)) as draft:
        saved = draft.folder(project.root).saved
        saved.files = {path: None for path in paths if path in diff.earlier and diff.earlier[path].file is None}
        for path, blob in diff.earlier_contents(paths):
            file = diff.earlier[path].file
            assert file
            if not isinstance(file, SavedFile):  # git may have converted it, so its id on disk is not known
                saved.files[path] = Entry(file.mode, draft.writer.add(blob, format_of(file.oid)))
            elif draft.keep_blob(blob, file.oid):
                saved.files[path], saved.permissions[path] = Entry(file.mode, file.oid), file.permissions
        known = diff.fingerprint.folder_permissions
        saved.permissions.update((folder, known[folder]) for folder in parents(saved.files) & known.keys())
        return draft.finish().id if saved.files else None, [path for path in paths if path not in saved.files]


def _head_hints(project: State, diff: Diff) -> Iterator[str]:
    for prefix, commit in diff.moved.items():
        git = f"git -C {shlex.quote(os.path.relpath(os.path.join(project.root, prefix)))}" if prefix else "git"
        if commit:
            yield f"HEAD was at {commit[:12]}. See what moved it: {git} reflog"
        else:
            yield f"See the new commit: {git} log"


def _untracked(diff: Diff, path: str) -> SavedFile | None:
    """Return the file as it was at the start, if it was untracked."""
    file = diff.earlier[path].file if path in diff.earlier else None
    return file if isinstance(file, SavedFile) and not file.tracked else None


def _file_hints(diff: Diff, paths: list[str]) -> Iterator[str]:
    """Yield advice on the commonest ways for an honest checker to be void."""
    for path in paths[:20]:
        if re.search(r"[.-]lock(?:b|\.json|\.yaml)?$|\bgo\.sum$", path):
            yield f"If the checker may rewrite {path}, name it in the check's `may_change` in {policy.PATH}."
        elif (file := _untracked(diff, path)) and not file.size:
            yield f"If {path} is where you sent the output, put it outside the project or ignore it."


def _ignore_hints(diff: Diff, paths: list[str]) -> list[str]:
    lines = {}
    for path in paths:
        line = _ignore_line(path)
        if line and re.fullmatch(r"[\w.*/-]+", line) and path in diff.earlier:
            lines[line] = line if _untracked(diff, path) else f"{line} (and untrack it with `git rm -r --cached`)"
    return [f"That looks like build output. If it is, add this line to .gitignore: {line}" for line in lines.values()][
        :5
    ]


def _ignore_line(path: str) -> str | None:
    """Return the line of .gitignore for a path that looks like build output."""
    if folder := build_output.output_folder(path):
        return f"{os.path.basename(folder[:-1])}/"
    name, ending = os.path.basename(path), os.path.splitext(path)[1]
    if name in _REPORTS:
        return name
    return f"*{ending}" if ending in _OUTPUT_ENDINGS else None

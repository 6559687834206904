"""Discard a verdict because files changed: keep what they held, and say how to see it and undo it."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator

from agentgate_hooks import messages, policy
from agentgate_hooks.checks import verdict
from agentgate_hooks.checks.comparison import Diff
from agentgate_hooks.checks.fingerprint import SavedFile
from agentgate_hooks.checks.results import Result
from agentgate_hooks.checks.session import Suspects
from agentgate_hooks.state import State
from agentgate_hooks.store import snapshots

HEADLINE = "The checker changed project files, so its verdict was not used."
_OUTPUT_FOLDERS = (
    *("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox", "htmlcov"),
    *("node_modules", "coverage", ".nyc_output", ".next", "dist", "build", "target", "out", ".gradle", ".cache"),
)
_OUTPUT_FILES = ("coverage.xml", "coverage.json", ".coverage", "lcov.info", "junit.xml", "report.xml", ".eslintcache")
_OUTPUT_ENDINGS = (".pyc", ".o", ".class", ".log", ".tsbuildinfo", ".gcda", ".profraw")


def discard(project: State, result: Result, look: Diff, suspects: Suspects) -> Result:
    could = {change.path: suspects(change.path) for change in result.changed}
    authors = {path: names[-1] if names and all(names) else None for path, names in could.items()}
    facts = messages.truncate(
        [f"{path} ({how}{f' by {authors[path]}' if authors[path] else ''})" for path, how in result.changed]
    )
    if all(authors.values()):
        others = " and ".join(sorted({str(author) for author in authors.values()}))
        reason = f"Files were changed by {others} while the checker ran, so its verdict was not used."
        step = "Run the check again, and change nothing until it has ended."
        return result._replace(outcome=verdict.UNCHECKED, reason=reason, facts=facts, next_step=step)

    lasting = [path for path, author in authors.items() if path in look.changed and not author]
    steps, snapshot = [], None
    try:
        if earlier := look.earlier(lasting):
            snapshot = snapshots.take(project, f"before the check {result.name or result.way.checker}", earlier)
            steps += [
                f"See the difference: {messages.command('restore', snapshot, '--diff')}",
                f"Undo it:            {messages.command('restore', snapshot)}",
            ]
        facts += messages.truncate(
            [f"The earlier content of {path} could not be kept." for path in lasting if path not in earlier]
        )
    except (OSError, messages.Problem) as error:
        facts.append(f"The earlier content could not be kept: {messages.as_problem(error).headline}")
    steps += _moves_back(project, look)
    steps += [
        f"That looks like build output. If it is, add this line to .gitignore: {line}"
        for line in _ignore_lines(look, lasting)
    ]
    steps += _hints(look, lasting)
    step = "\n".join(steps) or "Make the checker leave the project alone, then run the check again."
    return result._replace(outcome=verdict.VOID, reason=HEADLINE, facts=facts, next_step=step, snapshot=snapshot)


def _moves_back(project: State, look: Diff) -> Iterator[str]:
    for prefix, commit in look.moved.items():
        where = f"git -C {shlex.quote(os.path.relpath(os.path.join(project.root, prefix)))}" if prefix else "git"
        yield (
            f"HEAD was at {commit[:12]}. See what moved it: {where} reflog"
            if commit
            else f"See the new commit: {where} log"
        )


def _hints(look: Diff, paths: list[str]) -> Iterator[str]:
    """The commonest ways for an honest checker to be void."""
    for path in paths[:20]:
        was = look.sources[path].was if path in look.sources else None
        if re.search(r"[.-]lock(?:b|\.json|\.yaml)?$|\bgo\.sum$", path):
            yield f"If the checker may rewrite {path}, name it in the check's `may_change` in {policy.PATH}."
        elif isinstance(was, SavedFile) and not was.tracked and not was.size:
            yield f"If {path} is where you sent the output, put it outside the project or ignore it."


def _ignore_lines(look: Diff, paths: list[str]) -> list[str]:
    lines = {}
    for path in paths:
        *folders, name = path.split("/")
        folder = next((part for part in folders if part in _OUTPUT_FOLDERS or part.endswith(".egg-info")), None)
        ending = os.path.splitext(name)[1]
        line = f"{folder}/" if folder else name if name in _OUTPUT_FILES else f"*{ending}" * (ending in _OUTPUT_ENDINGS)
        if line and re.fullmatch(r"[\w.*/-]+", line) and path in look.sources:
            was = look.sources[path].was
            untracked = isinstance(was, SavedFile) and not was.tracked
            lines[line] = line if untracked else f"{line} (and untrack it with `git rm -r --cached`)"
    return list(lines.values())[:5]

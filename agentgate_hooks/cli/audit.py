from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence

import click

from agentgate_hooks import messages, policy, record
from agentgate_hooks.audit import github, judging, landings
from agentgate_hooks.audit.judging import Audited
from agentgate_hooks.cli import output
from agentgate_hooks.cli.report import writing
from agentgate_hooks.gates import formatting
from agentgate_hooks.git import commit_graph, fetch, history
from agentgate_hooks.git import repo as git
from agentgate_hooks.git.base import Base, find_base
from agentgate_hooks.messages import Problem
from agentgate_hooks.record.reading import Entry
from agentgate_hooks.state import State
from agentgate_hooks.worktree import tree


@click.command("audit")
@click.argument("revisions", metavar="[RANGE]", required=False)
@writing.format_option
@output.json_option
def command(revisions: str | None, form: str | None, as_json: bool) -> int:
    """Read from git history how each change got through its gates.

    RANGE is OLD..NEW, OLD.. or NEW. By default it is the base, since its first policy. Exits 1 if a change was forced.
    With GITHUB_TOKEN or GH_TOKEN set, reviews and CI's verdicts are read too.
    """
    writing.require_one_format(form, as_json)
    place = git.require()
    project = State(place)
    with tree.private(place, project).batched() as repo:
        base = find_base(repo)
        start, tip = _range(repo, base, revisions or "")
        graph = commit_graph.read(repo, [tip], [start] if start else [])
        found = landings.split(repo, project, graph, tip, base.branch if base else "main")
        changes = [judging.from_git(repo, project, landing) for landing in found]
        advice: list[str] = []
        if client := github.client_for(repo, os.environ):
            changes, advice = github.complete(repo, client, changes)
        elif any(change.outcome == judging.NO_EVIDENCE for change in changes):
            advice = ["Reviews and CI's verdicts leave nothing in git. To read them from GitHub, set GITHUB_TOKEN."]
    outcomes = {change.outcome for change in changes}
    code = messages.UNCHECKED if judging.UNREADABLE in outcomes else messages.PASS
    code = messages.FAIL if judging.FORCED in outcomes else code
    if as_json:
        output.document({"ok": not code, "changes": [change.to_json() for change in changes], "advice": advice})
    elif form:
        forced = [f"Forced: {change.landing.last.oid}" for change in changes if change.outcome == judging.FORCED]
        source = writing.Source(
            "git history", _totals(changes), messages.truncate([*forced, *map(messages.printable, advice)])
        )
        writing.write(form, project, _entries(changes), lambda: source, revisions or "")
    else:
        _list(changes, advice)
    return code


def _range(repo: git.Repo, base: Base | None, revisions: str) -> tuple[str | None, str]:
    """Return the last commit to leave out, if any, and the last to audit."""
    old, _, new = revisions.rpartition("..")
    if not (new or base):
        raise Problem("There is no base branch to audit.", (), f"Name a range: {messages.command('audit', 'HEAD')}")
    tip = _commit(repo, new) if new or not base else base.commit
    if old:
        start: str | None = _commit(repo, old)
    else:
        first = commit_graph.first_touching(repo, tip, policy.PATH)
        start = repo.commit(f"{first}^") if first else tip
    if history.is_shallow(repo) and not fetch.has_history(repo, [tip], [start] if start else []):
        raise Problem("This clone lacks part of that history.", (), "Fetch the rest: git fetch --unshallow")
    return start, tip


def _commit(repo: git.Repo, revision: str) -> str:
    if commit := repo.commit(revision):
        return commit
    raise Problem(f"{revision} is not a commit here.", (), "Give the range as OLD..NEW, OLD.. or NEW.")


def _title(change: Audited) -> str:
    last, count = change.landing.last, len(change.landing.commits)
    return f"{last.oid[:12]} {last.subject}" + (f" ({count} commits)" if count > 1 else "")


def _totals(changes: Sequence[Audited]) -> str:
    if not changes:
        return "No change landed under a policy in this range."
    counts = Counter(change.outcome for change in changes)
    parts = [f"{outcome} ({counts[outcome]:,})" for outcome in judging.OUTCOMES if counts[outcome]]
    return f"{messages.count(len(changes), 'change')}: {', '.join(parts)}."


def _remarks(change: Audited) -> list[str]:
    if not (found := change.github):
        return list(change.notes)
    job = f"its job ended in {found.conclusion}" if found.conclusion else "no job had ended"
    return [f"pull request #{found.pull_request}; {job}", *change.notes]


def _list(changes: Sequence[Audited], advice: Sequence[str]) -> None:
    for change in changes:
        output.say(f"{change.time}  {_title(change)}: {change.outcome}")
        for gate in change.gates:
            output.say(f"    {formatting.summary(gate.result)} [{gate.outcome}]")
        for line in _remarks(change):
            output.say(f"    {line}")
    for line in (_totals(changes), *advice):
        output.say(line)


def _entries(changes: Sequence[Audited]) -> Iterator[Entry]:
    """Yield each gate of each change in the form of a record's entry, which is what the reports take."""
    for number, change in enumerate(changes, 1):
        common = {"n": number, "time": change.time, "kind": "audit", "commit": change.landing.last.oid}
        common.update(asked=_title(change), by=record.THE_POLICY, role="person", note="; ".join(_remarks(change)))
        if not change.gates:
            yield {**common, "answer": change.outcome}
        for result, outcome in change.gates:
            yield {
                **common,
                "asked": f"{_title(change)}: {result.name}",
                "answer": outcome,
                "by": ", ".join(yes.by for yes in result.approvals if outcome == judging.OPEN) or record.THE_POLICY,
                "gate": result.name,
                "id": result.id,
                "reason": result.reason,
                "flags": result.flags,
            }

"""The page for a gate: what a yes allows, why it is asked, how the checks went, and the work itself."""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from agentgate_hooks import messages, policy, record
from agentgate_hooks.approvals import ids, signers, statement
from agentgate_hooks.approvals.statement import APPROVE, CHANGES, STOP, Statement
from agentgate_hooks.checks import reporting
from agentgate_hooks.cli.screen import contents, diff, weakened_tests
from agentgate_hooks.cli.screen.contents import LineBudget
from agentgate_hooks.cli.screen.page import Choice, FileHeading, Page, line_counts
from agentgate_hooks.cli.screen.style import Formatter
from agentgate_hooks.gates import answers, base_policy
from agentgate_hooks.gates.facts import Facts, GateTarget
from agentgate_hooks.gates.values import OPEN, POLICY_GATE, GateResult
from agentgate_hooks.git.history import Commit
from agentgate_hooks.policy import Signer
from agentgate_hooks.policy.durations import format_duration

Field = tuple[str, str, str]
_MAX_COMMITS, _MAX_MESSAGE, _MAX_SUBJECT = 100, 4000, 100


class WorkChanged(Exception):
    """A file is no longer the one that the id was taken of."""


def make(
    facts: Facts,
    target: GateTarget,
    gate: GateResult,
    others: Sequence[GateResult],
    person: Signer,
    asked: Mapping[str, Any],
    may_send_back: bool,
    budget: LineBudget,
) -> Page:
    """Return the page. `others` are the change's other gates; `asked` is the details of any request."""
    last = _last_approval(facts, target, person)
    body = (_change if target.kind == statement.CHANGE else _content)(facts, target, last, budget)
    commits = _work_commits(facts) if target.kind == statement.CHANGE else []
    fields = [
        *_action(facts, target, asked),
        *_history(facts, commits),
        ("Rule", _rule(target, facts), ""),
        *_checks(gate),
        *_other_gates(gate, others),
        *_answers(gate, target, person),
        (
            "Expires",
            f"{record.timestamp(time.time() + target.gate.expires)}, in {format_duration(target.gate.expires)}",
            "",
        ),
        ("Id", target.id, ""),
        *_files(target, last, body),
    ]
    body += _messages(commits, budget.formatter)
    if target.gate == base_policy.tests_gate(facts.rules):
        body = [*weakened_tests.lines(facts, gate, budget), *body]
    choices = {"c": Choice(CHANGES, "ask for changes", needs_note=True)} if may_send_back else {}
    choices["s"] = Choice(STOP, "stop")
    title = f"{target.gate.name}: {'' if person == signers.ANYONE else f'{person.name}, '}do you approve?"
    return Page(title, target.id, fields, body, choices, asked.get("summary", ""), budget.cut)


def _action(facts: Facts, target: GateTarget, asked: Mapping[str, Any]) -> Iterator[Field]:
    scope, base = facts.scope, facts.change.base
    if target.kind == statement.CONTENT:
        yield "Action", f"run any command behind {target.gate.name}, on exactly these files", ""
    else:
        work = "what is staged" if scope.index_file else "the working tree"
        if scope.head:
            work = f"commit {facts.change.parents[0][:12]}"
        where = f"into {base.ref}" if base else "as the first content of the base"
        despite = f", even though {target.overrules} fails it" if target.overrules else ""
        yield "Action", f"let this change ({work}) go {where}{despite}", "warning" if despite else ""
    if "command" in asked:
        yield "Command", f"{asked['command']}   (asked for in {asked.get('folder')})", "strong"
    yield "Project", facts.change.repo.root, ""


def _work_commits(facts: Facts) -> list[Commit]:
    """Return the change's commits, oldest first, less those that only add answers or verdicts."""
    commits = reversed(facts.change.commits)
    return [one for one in commits if not (one.touched and all(map(policy.is_evidence, one.touched)))]


def _history(facts: Facts, commits: Sequence[Commit]) -> Iterator[Field]:
    if authors := list(dict.fromkeys([*(one.author for one in commits), *facts.change.uncommitted.values()])):
        yield "Authors" if authors[1:] else "Author", ", ".join(messages.truncate(authors, 5)), ""
    subjects = [f"{one.oid[:7]} {_subject(one)}" for one in commits]
    yield from _column("Commits", messages.truncate(subjects, 5))


def _subject(commit: Commit) -> str:
    return commit.message.strip().partition("\n")[0][:_MAX_SUBJECT].rstrip()


def _column(label: str, lines: Sequence[str]) -> list[Field]:
    return [("" if at else label, line, "") for at, line in enumerate(lines)]


def _messages(commits: Sequence[Commit], formatter: Formatter) -> list[str]:
    """Return the whole messages, unless their subjects above are all that they say."""
    texts = [one.message.strip() for one in commits]
    if len(texts) <= 5 and texts == [_subject(one) for one in commits]:
        return []
    shown = formatter.rule("Commit messages: their authors' words, checked by nobody", "warning")
    for commit, text in zip(commits[:_MAX_COMMITS], texts, strict=False):
        for at, line in enumerate(messages.truncate(text[:_MAX_MESSAGE].split("\n"), 40)):
            shown += formatter.quoted(" " * 7 if at else commit.oid[:7], " ", line.removesuffix("\r"))
    if more := len(commits[_MAX_COMMITS:]):
        shown += formatter.words(f"and {messages.count(more, 'later commit')}", "faint")
    return shown


def _other_gates(gate: GateResult, others: Sequence[GateResult]) -> list[Field]:
    """Return the state of the checks that only other gates name, and of those gates' approvals."""
    own = {check.name for check in gate.checks}
    findings = {check.name: check.finding for other in others for check in other.checks if check.name not in own}
    lines = [(finding.reason, finding.status) for finding in findings.values()]
    lines += [(f"{one.name}: {one.approval.reason}", one.approval.status) for one in others if one.approval.reason]
    return [
        ("" if at else "Also", text, "added" if status == OPEN else "warning")
        for at, (text, status) in enumerate(lines)
    ]


def _rule(target: GateTarget, facts: Facts) -> str:
    gate = target.gate
    built_in = "the rules themselves" if gate.name == POLICY_GATE else "tests that no longer check what they did"
    built_in = "overruling a reviewer's fail" if target.overrules else built_in
    covers = ", ".join(gate.paths or gate.inputs) or built_in
    needs = messages.count(gate.approvals, "independent approval" if gate.independent else "approval")
    who = f" from {', '.join(gate.approvers)}" if gate.approvers else ""
    source = "" if facts.verified else f"; unverified, as the base has no {policy.PATH} yet"
    return f"{covers}: {needs}{who}{source}"


def _checks(gate: GateResult) -> Iterator[Field]:
    if not gate.checks:
        yield "Verdicts", "none: this gate names no check", ""
    for at, check in enumerate(gate.checks):
        style = "added" if check.finding.status == OPEN and not check.flags else "warning"
        when = f" at {check.verdict.time}" if check.verdict and check.finding.status == OPEN else ""
        flags = "".join(f" ({flag})" for flag in check.flags if flag not in check.finding.reason)
        yield "" if at else "Verdicts", f"{check.finding.reason}{when}{flags}", style
        for line in messages.truncate(reporting.details(check.verdict) if check.verdict else (), 100):
            yield "", line, ""


def _answers(gate: GateResult, target: GateTarget, person: Signer) -> Iterator[Field]:
    if gate.approvals:
        yield "So far", answers.line(gate.approvals), ""
    for no in gate.rejections:
        yield "So far", answers.rejection_line(no), "warning"
    if person == signers.ANYONE:
        yield "Flag", "the policy lists nobody, so your answer is not signed", ""
    elif signers.took_part(person, target.authors):
        yield "Flag", "this work is under your own name, so your yes is flagged self-approved", "warning"


def _files(target: GateTarget, last: Statement | None, body: Sequence[str]) -> Iterator[Field]:
    differing = ids.differing(last.files, target.files) if last else []
    # Where a file is shown twice, the later heading is that of the whole change.
    counts = {line.path: line.counts for line in body if isinstance(line, FileHeading)}
    described = [
        f"{path} ({diff.describe(ids.changed(path, text))}){line_counts(counts.get(path))}"
        if target.kind == statement.CHANGE
        else path
        for path, text in target.files.items()
    ]
    total = []
    if len(described) > 1 and (known := [one for path in target.files if (one := counts.get(path))]):
        added, removed = map(sum, zip(*known, strict=True))
        part = "" if counts.keys() >= target.files.keys() else " in those shown"
        total = [f"{len(described):,} files,{line_counts((added, removed))}{part}"]
    yield from _column("Files", [*total, *messages.truncate(described, 12)])
    if last:
        names = ", ".join(messages.truncate(differing, 12)) or "nothing"
        yield "Since", f"your last yes, at {last.time}, this has changed: {names}", "warning" if differing else ""


def _last_approval(facts: Facts, target: GateTarget, person: Signer) -> Statement | None:
    """Return this person's latest approval. It is verified, as a forged one would tell them what not to read."""
    own = [
        one.signed
        for one in answers.about(target, facts)
        if one.statement.answer == APPROVE and one.signed.signature.key in person.keys
    ]
    newest = sorted(own, key=lambda signed: (signed.statement.time, str(signed.statement.details)), reverse=True)
    return next((signed.statement for signed in newest if not signers.faults(facts.rules, [signed])[0]), None)


def _change(facts: Facts, target: GateTarget, last: Statement | None, budget: LineBudget) -> list[str]:
    repo, formatter = facts.change.repo, budget.formatter
    whole = diff.lines(repo, [ids.changed(*file) for file in target.files.items()], budget)
    # A yes that shares no file with this change was for other work, such as another branch's.
    if not (last and last.files.keys() & target.files.keys() and (edited := ids.since(last.files, target.files))):
        return whole
    since = diff.lines(repo, edited, LineBudget(formatter, budget.full))
    return [
        *formatter.rule("Edits to the files that you last approved", "warning"),
        *since,
        *formatter.rule("The whole change", "warning"),
        *whole,
    ]


def _content(facts: Facts, target: GateTarget, last: Statement | None, budget: LineBudget) -> list[str]:
    from agentgate_hooks.cli.screen import documents

    shown = []
    for name, description in target.files.items():
        path = os.path.join(facts.change.repo.root, name)
        if description == ids.ABSENT:
            shown += budget.formatter.rule(f"{name} (referenced, but missing)", "warning")
        elif not os.path.isfile(path):
            raise WorkChanged
        elif (size := os.path.getsize(path)) > contents.MAX_BYTES:
            shown += [*budget.formatter.rule(name), *budget.omit(f"a file of {contents.size(size)}")]
        else:
            with open(path, "rb") as file:
                data = file.read()
            if not description.endswith(hashlib.sha256(data).hexdigest()):
                raise WorkChanged
            shown += documents.lines(name, data, budget)
    return shown

"""The Markdown summary. It is HTML with no blank line inside a block, so no quoted text is read as Markdown."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Iterator, Sequence

from agentgate_hooks import messages
from agentgate_hooks.checks import verdict
from agentgate_hooks.checks.results import Result
from agentgate_hooks.ci import next_steps, weakened_tests
from agentgate_hooks.ci.outcome import Outcome, Row
from agentgate_hooks.gates import values
from agentgate_hooks.gates.values import OPEN, Answer, CheckResult

GOOD, BAD, WAITING, NOTED = "✅", "❌", "⏳", "⚠️"
MAX_BYTES = 2**20 - 1024
_MAX_TEXT, _MAX_TESTS = 600, 20
_CUT = "<p><b>This summary was too long and is cut here.</b> The job's log has every gate.</p>"


def render(outcome: Outcome, max_bytes: int = MAX_BYTES) -> str:
    """Return the summary, with its lists shortened until it fits. Each cut is announced."""
    for limit in (200, 20, 3):
        blocks = list(_blocks(outcome, limit))
        if len((page := "\n\n".join(blocks) + "\n").encode()) <= max_bytes:
            return page
    kept, room = [], max_bytes - len(_CUT) - 1
    for block in blocks:
        if (room := room - len(block.encode()) - 2) < 0:
            break
        kept.append(block)
    return "\n\n".join([*kept, _CUT]) + "\n"


def _plain(text: str) -> str:
    """Return the text escaped, so that it makes no markup, link or mention."""
    text = messages.printable(text)
    text = text if len(text) <= _MAX_TEXT else f"{text[:_MAX_TEXT]}… (cut)"
    return re.sub(r"[`\[\]|@]", lambda mark: f"&#{ord(mark[0])};", html.escape(text, quote=False))


def _code(text: str) -> str:
    return f"<code>{_plain(text)}</code>"


def _preformatted(text: str, limit: int) -> str:
    """Return lines as they are. Their breaks are written as entities, since a blank line would end the block."""
    return f"<pre>{'&#10;'.join(map(_plain, messages.truncate(text.expandtabs(4).splitlines(), limit)))}</pre>"


def _prose(text: str) -> str:
    """Return one of our own sentences, with its backticks turned into code tags."""
    return re.sub("&#96;(.+?)&#96;", r"<code>\1</code>", _plain(next_steps.portable(text)))


def _list(items: Iterable[str], tag: str = "ul") -> str:
    inside = "".join(f"<li>{item}</li>" for item in items)
    return inside and f"<{tag}>{inside}</{tag}>"


def _files(title: str, paths: Sequence[str], limit: int) -> list[str]:
    rest = f" and {len(paths) - limit:,} more" if len(paths) > limit else ""
    return [f"{title}: {', '.join(map(_code, paths[:limit]))}{rest}"] if paths else []


def _blocks(outcome: Outcome, limit: int) -> Iterator[str]:
    rows = outcome.rows
    mark = BAD if not outcome.ok else GOOD if rows else NOTED
    yield f"<h2>{mark} agentgate: {_prose(outcome.headline)}</h2>"
    for problem in outcome.problems:
        facts = _list(map(_code, messages.truncate(problem.facts, limit)))
        yield f"<p><b>{_prose(problem.headline)}</b></p>{facts}<p><b>Next:</b> {_prose(problem.next_step)}</p>"
    if rows:
        shown = max(limit, 30)
        rest = f'<tr><td colspan="3">and {len(rows) - shown:,} more</td></tr>' if len(rows) > shown else ""
        head = "<tr><th>Gate</th><th>Status</th><th>Why</th></tr>"
        yield f"<table>{head}{''.join(map(_overview, rows[:shown]))}{rest}</table>"
    yield from (_section(row, limit) for row in rows)
    if outcome.advice:
        yield f"<h3>Advice</h3>{_list(map(_prose, messages.truncate(outcome.advice, limit)))}"
    for state, report in outcome.results:
        base = state.target.facts.change.base
        against = f" against {_code(base.commit[:12])}" if base else ""
        rules = "the base's policy" if report.verified else "its own policy" if report.has_policy else "no policy"
        yield f"<p><sub>Judged {_code(state.target.head[:12])}{against}, by {rules}.</sub></p>"


def _overview(row: Row) -> str:
    gate = row.gate
    flags = "".join(f"<br>{NOTED}&nbsp;{_plain(flag)}" for flag in gate.flags)
    status = f"{BAD if gate.blocks else GOOD}&nbsp;{gate.status}{flags}"
    return f"<tr><td><b>{_plain(row.label)}</b></td><td>{status}</td><td>{_prose(gate.reason)}</td></tr>"


def _section(row: Row, limit: int) -> str:
    gate = row.gate
    items = [_weakened(found, limit) for found in weakened_tests.of_gate(gate, row.state)]
    items = items or [_check(check, limit) for check in gate.checks]
    items += [_answer(GOOD, "approved", yes, row) for yes in gate.approvals]
    items += [_answer(BAD, f"answered {_code(no.answer)}", no, row) for no in gate.rejections]
    if gate.approval.status != OPEN and not gate.rejections:
        differing = _files("Files concerned", gate.approval.files, limit)
        items.append(f"{BAD} {_prose(gate.approval.reason)}{_list(differing)}")
    items += _files(f"{messages.count(len(gate.files), 'file')} changed", gate.files, min(limit, 20))
    items.append(f"Change id: {_code(gate.id)}")
    if not gate.blocks:
        opened = " open" if gate.flags else ""
        return f"<details{opened}><summary>{GOOD} <b>{_plain(row.label)}</b></summary>{_list(items)}</details>"
    todo = "<br>".join(map(_prose, next_steps.to_open(gate, row.state)))
    return f"<h3>{BAD} {_plain(row.label)}</h3><blockquote><b>Next:</b> {todo}</blockquote>{_list(items)}"


def _weakened(found: weakened_tests.Weakened, limit: int) -> str:
    comparison, shown = found.comparison, min(limit, _MAX_TESTS)
    items = _files("Tests", comparison.tests, limit)
    for test in found.tests[:shown]:
        now = "It is gone now." if test.new is None else f"Now:{_preformatted(test.new, limit)}"
        now = "Its own text is unchanged." if test.new == test.old else now
        items.append(f"{_code(test.name)} in {_code(test.path)}, before:{_preformatted(test.old, limit)}{now}")
    if found.tests[shown:]:
        items.append(f"and the text of {messages.count(len(found.tests) - shown, 'more test')}")
    if comparison.output:
        items.append(f"How the earlier tests failed on the new code:{_preformatted(comparison.output, limit)}")
    return f"{NOTED} Check <b>{_plain(found.check)}</b>: {_plain(comparison.weakened)}{_list(items)}"


def _answer(mark: str, verb: str, answer: Answer, row: Row) -> str:
    how = f"{row.state.settings.reviews_on} review" if answer.how == values.REVIEW else answer.how
    about = ", ".join([how, *answer.flags])
    until = f", good until {_plain(answer.expires)}" if answer.expires else ""
    note = f": <i>{_plain(answer.note)}</i>" if answer.note else ""
    return f"{mark} <b>{_plain(answer.by)}</b> {verb} at {_plain(answer.time)} ({_plain(about)}){until}{note}"


def _check(check: CheckResult, limit: int) -> str:
    name, result = f"Check <b>{_plain(check.name)}</b>", check.verdict
    details = _list(_details(result, limit)) if result else ""
    if check.how in (values.WAIVED, values.STOOD_IN):
        return f"{NOTED} Check {_prose(check.finding.reason)}{details}"
    if not result:
        if not check.reached:
            return f"{WAITING} {name}: not run, as an earlier one has not passed"
        return f"{WAITING} {name}: {_prose(check.finding.reason)}{_list(_files('Files', check.finding.files, limit))}"
    how = f"signed by {check.by}" if check.how == values.SIGNED else "run here"
    is_open = check.finding.status == OPEN
    said = f"{_plain(result.outcome)} ({_plain(', '.join([how, *check.flags]))})"
    why = check.finding.reason if result.outcome == verdict.PASS else result.reason
    if why and not is_open:
        said += f": {_prose(why)}"
    return f"{GOOD if is_open else BAD} {name}: {said}{details}"


def _details(result: Result, limit: int) -> Iterator[str]:
    criteria = result.criteria
    if len(criteria) > limit:
        criteria = sorted(criteria, key=lambda criterion: criterion.status == verdict.MET)
    for number, text, status, note in criteria[:limit]:
        aside = f" <i>({_plain(note)})</i>" if text and note and status != verdict.MET and note != text else ""
        line = _plain(f"{f'{number}. ' if number else ''}{status}: {text or note}")
        yield f"{GOOD if status == verdict.MET else BAD} {line}{aside}"
    if len(criteria) > limit:
        yield f"and {len(criteria) - limit:,} more criteria"
    yield from map(_plain, messages.truncate(list(map(str, result.findings)), limit))
    yield from _files("The checker changed", [f"{path} ({how})" for path, how in result.changed], limit)
    yield from _files("It made", result.made, limit)
    yield from _files("It changed, as <code>may_change</code> allows", result.allowed, limit)
    yield from _files("It rewrote with the same bytes", result.rewritten, limit)
    if not result.changed:
        yield from map(_code, messages.truncate(result.facts, limit))
    if result.partial:
        yield "There were too many untracked files, so only tracked ones were compared."

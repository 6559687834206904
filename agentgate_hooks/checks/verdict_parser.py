"""Read a checker's answer, in text or JSON, into a verdict. Doubt is never a pass."""

import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from agentgate_hooks.checks import criteria, findings, terminal_text, verdict, verdict_text, verdict_words
from agentgate_hooks.checks.verdict import FAIL, LEFT_OUT, MET, NOT_MET, PASS, UNCHECKED, Criterion, Verdict, unchecked
from agentgate_hooks.checks.verdict_text import outcome, plain, status

_MAX_JSON_OBJECTS, _MAX_WRAPPERS = 200, 2


def parse(answer: str | bytes, criteria: Sequence[str] = ()) -> Verdict:
    if len(answer) > verdict.MAX_BYTES:
        return unchecked("the answer is longer than 8 MB; write the verdict to $AGENTGATE_VERDICT")
    said = list(_read(answer.decode(errors="surrogateescape") if isinstance(answer, bytes) else answer))
    reasons = {it.outcome: it.reason for it in reversed(said) if isinstance(it, Verdict)}
    answers = _matched([it for it in said if isinstance(it, Criterion)], criteria)
    found = [it for it in said if isinstance(it, findings.Finding)][: findings.MAX_FINDINGS]
    if FAIL in reasons and PASS not in reasons and verdict_text.UNCLEAR not in said:
        return Verdict(FAIL, _named([it for it in answers if it.status == NOT_MET]), answers, findings=found)
    if PASS in reasons and (shortfall := _named([it for it in answers if it.status != MET])):
        reasons[UNCHECKED] = f"the checker said pass, with {shortfall}"
    reason = "the checker gave two verdicts that disagree" if FAIL in reasons else reasons.get(UNCHECKED, "")
    reason, cause = (reason, "") if reasons else ("the checker gave no verdict (`pass` or `fail`)", verdict.NO_VERDICT)
    return Verdict(UNCHECKED if reason else PASS, reason, answers, findings=found, cause=cause)


def _read(answer: object, depth: int = 0) -> Iterator[Verdict | Criterion | findings.Finding]:
    if isinstance(answer, dict) and depth <= _MAX_WRAPPERS:
        yield from _read_json(answer, depth)
    elif isinstance(answer, str) and depth <= _MAX_WRAPPERS:
        if not terminal_text.is_plain(text := terminal_text.visible(answer)):
            yield unchecked("the answer is not plain UTF-8 text")
        text, objects = _cut_out_json(text.encode(errors="replace").decode())
        in_code, unclosed = criteria.code_blocks(raw_lines := textwrap.dedent(text).strip().splitlines())
        lines = verdict_text.layout(raw_lines, in_code)
        yield from (*verdict_text.verdicts(lines), *verdict_text.details(lines))
        if unclosed or re.search(rf'(?m)^[{{ ]*"verdict" ?:|{verdict_words.BREAKS_OFF}', text):
            yield unchecked("the answer breaks off, or its JSON is not valid")
        for at, document in ((at, objects.pop(line.raw)) for at, line in enumerate(lines) if line.raw in objects):
            yield from (it for it in _read(document, depth) if it != Verdict(PASS) or verdict_text.counts(lines, at))


def _cut_out_json(text: str) -> tuple[str, dict[str, object]]:
    """Return the text with one line in place of each JSON object, and the objects by those lines."""
    decoder, objects, kept, end = json.JSONDecoder(object_pairs_hook=_object), dict[str, object](), "", 0
    for start in islice(re.finditer(r'(?m)^[ \t]*(?=\{\s*")', text), _MAX_JSON_OBJECTS):
        with suppress(ValueError, RecursionError):
            if start.end() >= end:
                name, before = f"{{object {len(objects)}}}", text[end : start.start()]
                objects[name], end = decoder.raw_decode(text, start.end())
                kept += f"{before}{name}\n"
    return kept + text[end:], objects


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found = {key.lower(): value for key, value in pairs}
    return found if all(found[key.lower()] == value for key, value in pairs) else {"verdict": "a key has two values"}


def _read_json(document: dict[str, Any], depth: int) -> Iterator[Verdict | Criterion | findings.Finding]:
    if "verdict" in document:
        said = outcome(plain(str(document["verdict"])))
        yield Verdict(said) if said in (PASS, FAIL) else verdict_text.UNCLEAR
    against = [it for key, it in document.items() if re.match("(?:is_)?error$|conditional|must_fix|block", key)]
    against += [re.search(verdict_words.ADMITS, plain(str(it))) for it in _values(document, "summary", "reason")]
    if any(against) or False in _values(document, "pass", "passed", "approved", "ok", "ready_to_merge"):
        yield unchecked("the answer's JSON reports a failure")
    for inner in _values(document, "result", "response", "outcome", "status", "structured_output"):
        yield from _read(inner, depth + 1)  # an agent's own JSON output is wrapped round its last message
    for position, item in _entries(document, "criteria", "results", "checks"):
        item = item if isinstance(item, dict) else {"status": item}
        numbers = (str(it)[:9] for it in (*_values(item, "number", "id", "criterion"), position, 0))
        number, note = int(next(filter(str.isdecimal, numbers))), _values(item, "note", "reason", "evidence") or [""]
        for value in _values(item, "status", "result", "met", "verdict", "outcome", "answer") or [None]:
            words = {"true": MET, "false": NOT_MET}.get(words := plain(str(value).replace("-", " ")), words)
            yield Criterion(number, "", status(words) or verdict.COULD_NOT_CHECK, findings.shown(str(note[0])))
    yield from (findings.from_json(item) for _, item in _entries(document, "findings", "issues"))


def _values(document: dict[str, Any], *keys: str) -> list[Any]:
    return [document[key] for key in keys if document.get(key) is not None]


def _entries(document: dict[str, Any], *keys: str) -> list[tuple[object, Any]]:
    """Return the entries of the lists or objects under these keys, each with its position or name."""
    found = [it for it in _values(document, *keys) if isinstance(it, (list, dict))]
    return [entry for it in found for entry in (it.items() if isinstance(it, dict) else enumerate(it, 1))]


def _matched(answers: list[Criterion], criteria: Sequence[str]) -> list[Criterion]:
    """Return the worst answer to each criterion, and then any other answer that speaks against a pass."""
    if not any(answer.number for answer in answers):
        answers = [answer._replace(number=number) for number, answer in enumerate(answers, 1)]
    order = (MET, LEFT_OUT, verdict.COULD_NOT_CHECK, NOT_MET)
    worst = {answer.number: answer for answer in sorted(answers, key=lambda answer: order.index(answer.status))}
    asked = [worst.pop(n, Criterion(n, "", LEFT_OUT))._replace(text=text) for n, text in enumerate(criteria, 1)]
    return asked + sorted(it for it in worst.values() if it.status != LEFT_OUT and not (criteria and it.status == MET))


def _named(criteria: Sequence[Criterion]) -> str:
    named = [f"{f'criterion {it.number}' if it.number else 'a criterion'} {it.status}" for it in criteria[:5]]
    return ", ".join(named).replace(verdict.COULD_NOT_CHECK, "not checked") + (", and more" if criteria[5:] else "")

"""Read a checker's answer, in text or JSON, into a verdict. Doubt is never a pass."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

from agentgate_hooks.checks import criteria, findings, terminal_text, verdict, verdict_text
from agentgate_hooks.checks.verdict import COULD_NOT_CHECK, FAIL, LEFT_OUT, MET, NOT_MET, PASS, Criterion, Verdict
from agentgate_hooks.checks.verdict_text import UNCLEAR

_MAX_JSON_OBJECTS, _MAX_WRAPPERS = 200, 2


class _Reading:
    def __init__(self) -> None:
        self.verdicts: set[str] = set()
        self.doubts: list[str] = []  # why a pass would not count
        self.answers: list[Criterion] = []
        self.findings: list[findings.Finding] = []

    def add(self, answer: object, depth: int = 0, counts: bool = True) -> None:
        """Read text or a JSON object. If `counts` is false, it can only prevent a pass."""
        if isinstance(answer, dict) and depth <= _MAX_WRAPPERS:
            self._add_json(answer, depth, counts)
        elif isinstance(answer, str) and depth <= _MAX_WRAPPERS:
            self._add_text(terminal_text.visible(answer), depth, counts)

    def _add_text(self, text: str, depth: int, counts: bool) -> None:
        if not terminal_text.is_plain(text):
            self.doubts.append("the answer is not plain UTF-8 text")
        text, objects = self._cut_out_json(text.encode(errors="replace").decode())
        in_code, unclosed = criteria.code_blocks(raw_lines := text.lstrip().splitlines())
        if unclosed:
            self.doubts.append("the answer breaks off in a code block")
        lines = verdict_text.layout(raw_lines, in_code)
        stated = [verdict_text.stated(lines, at) for at in range(len(lines))]
        passes = [at for at, said in enumerate(stated) if said == PASS]
        self.verdicts.update(said for said in stated if said in (FAIL, UNCLEAR))
        if counts and any(verdict_text.counts(lines, at, passes) for at in passes[:10] + passes[-10:]):
            self.verdicts.add(PASS)
        for at, line in enumerate(lines):
            if line.raw in objects:
                self.add(objects.pop(line.raw), depth, counts and verdict_text.counts(lines, at, ()))
            elif verdict_text.contradicts(line, follows_pass=bool(passes) and at > passes[0]):
                self.doubts.append(f"the checker also said: {line.words[:80]}")
            if not line.printed and (found := findings.in_line(line.shown)) and verdict_text.status(line.words) != MET:
                self.findings.append(found)
        self.answers += verdict_text.answers(lines)

    def _cut_out_json(self, text: str) -> tuple[str, dict[str, object]]:
        """Return the text with one line in place of each JSON object, and the objects by those lines."""
        decoder, objects, kept, end = json.JSONDecoder(object_pairs_hook=self._object), dict[str, object](), "", 0
        for start in islice(re.finditer(r'(?m)^[ \t]*(?=\{\s*")', text), _MAX_JSON_OBJECTS):
            try:
                if start.end() >= end:
                    name, before = f"{{object {len(objects)}}}", text[end : start.start()]
                    objects[name], end = decoder.raw_decode(text, start.end())
                    kept += f"{before}{name}\n"
            except (ValueError, RecursionError):
                if '"verdict"' in text[start.end() : start.end() + 2000]:
                    self.doubts.append("the verdict is not valid JSON")
        return kept + text[end:], objects

    def _object(self, pairs: list[tuple[str, object]]) -> dict[str, object]:
        found = {key.lower(): value for key, value in pairs}
        if any(found[key.lower()] != value for key, value in pairs):
            self.doubts.append("the answer's JSON gives one key two values")
        return found

    def _add_json(self, document: dict[str, Any], depth: int, counts: bool) -> None:
        if "verdict" in document:
            said = verdict_text.outcome(verdict_text.plain(str(document["verdict"]))) or UNCLEAR
            self.verdicts |= {said} if counts else {said} - {PASS}
        if False in _values(document, "pass", "passed", "approved", "ok") or document.get("is_error"):
            self.doubts.append("the answer's JSON reports a failure")
        for inner in _values(document, "result", "response", "outcome", "status", "structured_output"):
            self.add(inner, depth + 1, counts)  # an agent's own JSON output is wrapped round its last message
        for position, item in _entries(document, "criteria", "results", "checks"):
            item = item if isinstance(item, dict) else {"status": item}
            number = str([*_values(item, "number", "id", "criterion"), ""][0])[:9]
            number = next(it for it in (number, str(position)[:9], "0") if it.isdecimal())
            note = " ".join(" ".join(map(str, _values(item, "note", "reason", "evidence"))).split())[:500]
            for value in _values(item, "status", "result", "met", "verdict", "outcome", "answer") or [None]:
                words = {"true": MET, "false": NOT_MET}.get(words := verdict_text.plain(str(value)), words)
                status = verdict_text.status(words.replace("-", " ")) or COULD_NOT_CHECK
                self.answers.append(Criterion(int(number), "", status, note))
        self.findings += [findings.from_json(item) for _, item in _entries(document, "findings", "issues")]


def _values(document: dict[str, Any], *keys: str) -> list[Any]:
    return [document[key] for key in keys if document.get(key) is not None]


def _entries(document: dict[str, Any], *keys: str) -> list[tuple[object, Any]]:
    """Return the entries of the lists or objects under these keys, each with its position or name."""
    found = [it for it in _values(document, *keys) if isinstance(it, (list, dict))]
    return [entry for it in found for entry in (it.items() if isinstance(it, dict) else enumerate(it, 1))]


def parse(answer: str | bytes, criteria: Sequence[str] = ()) -> Verdict:
    if len(answer) > verdict.MAX_BYTES:
        return verdict.unchecked("the answer is longer than 8 MB; write the verdict to $AGENTGATE_VERDICT")
    reading = _Reading()
    reading.add(answer.decode(errors="surrogateescape") if isinstance(answer, bytes) else answer)
    answered = _matched(reading.answers, criteria)
    said = Verdict(verdict.UNCHECKED, "", answered, findings=reading.findings[: findings.MAX_FINDINGS])
    if reading.verdicts == {FAIL}:
        return said._replace(outcome=FAIL, reason=_named([it for it in answered if it.status == NOT_MET]))
    if UNCLEAR in reading.verdicts:
        return said._replace(reason="the checker's verdict is neither a plain `pass` nor `fail`")
    if FAIL in reading.verdicts:
        return said._replace(reason="the checker gave two verdicts that disagree")
    if not (reading.verdicts or reading.doubts):
        return said._replace(reason="the checker gave no verdict (`pass` or `fail`)", cause=verdict.NO_VERDICT)
    if reading.verdicts and (shortfall := _named([it for it in answered if it.status != MET])):
        return said._replace(reason=f"the checker said pass, with {shortfall}")
    return said._replace(reason=reading.doubts[0]) if reading.doubts else said._replace(outcome=PASS)


def _matched(answers: list[Criterion], criteria: Sequence[str]) -> list[Criterion]:
    """Return the worst answer to each criterion, and then any other answer that speaks against a pass."""
    if not any(answer.number for answer in answers):
        answers = [answer._replace(number=number) for number, answer in enumerate(answers, 1)]
    worst_last = sorted(answers, key=lambda answer: (MET, LEFT_OUT, COULD_NOT_CHECK, NOT_MET).index(answer.status))
    worst = {answer.number: answer for answer in worst_last}
    asked = [worst.pop(n, Criterion(n, "", LEFT_OUT))._replace(text=text) for n, text in enumerate(criteria, 1)]
    ignored = (LEFT_OUT, MET) if criteria else (LEFT_OUT,)
    return asked + sorted(answer for answer in worst.values() if answer.status not in ignored)


def _named(criteria: Sequence[Criterion]) -> str:
    named = [f"{f'criterion {it.number}' if it.number else 'a criterion'} {it.status}" for it in criteria[:5]]
    return ", ".join(named).replace(COULD_NOT_CHECK, "not checked") + (", and more" if criteria[5:] else "")

"""Read a checker's answer, in text or JSON, into a verdict. Doubt is never a pass."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from itertools import islice

from agentgate_hooks.checks import verdict, verdict_text
from agentgate_hooks.checks.criteria import code_blocks
from agentgate_hooks.checks.verdict import (
    COULD_NOT_CHECK,
    FAIL,
    LEFT_OUT,
    MET,
    NO_VERDICT,
    NOT_MET,
    PASS,
    Criterion,
    Verdict,
)
from agentgate_hooks.checks.verdict_text import UNCLEAR, outcome, plain

_MAX_JSON_OBJECTS, _MAX_WRAPPERS = 200, 2
_CURSOR_MOVE = re.compile(r"(?:\x1b\[|\x9b)[0-9;]*[A-HJdfu`]|\x1b[8DEMc]")
_INVISIBLE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|(?:\x1b[\]PX^_]|\x9d)[^\x07\x1b\x9c\x9d\n]*(?:\x07|\x1b\\|\x9c)|\x1b[ -/]*[0-~]"
    r"|(.)\x08(?=\1)|[_|/\\-]\x08|[\x01-\x07\x0e\x0f\x7f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0f\ufeff]"
)


class _Object(list[tuple[str, object]]):
    """A JSON object that keeps repeated keys, so that two verdicts in it are both seen."""

    def values(self, *keys: str) -> list[object]:
        return [value for key, value in self if key.lower() in keys]

    def text(self, *keys: str) -> str:
        return next((" ".join(str(it).split())[:500] for it in self.values(*keys) if isinstance(it, (str, int))), "")


class _Reading:
    """All that an answer says."""

    def __init__(self) -> None:
        self.verdicts: set[str] = set()
        self.doubts: list[str] = []
        """What is wrong with the answer's form, so that a pass would not count."""
        self.objections: list[str] = []
        """What it says against a pass, short of a verdict."""
        self.answers: list[Criterion] = []
        self.findings: list[verdict.Finding] = []

    def add_text(self, text: str, depth: int = 0, counts: bool = True) -> None:
        text = _INVISIBLE.sub("", _CURSOR_MOVE.sub("\n", text))
        if re.search("[\0\x08\x1b\ud800-\udfff]", text):
            self.doubts.append("the answer is not plain UTF-8 text")
        text, objects = self._cut_out_json(text.encode(errors="replace").decode())
        in_code, unclosed = code_blocks(raw_lines := text.lstrip().splitlines())
        if unclosed:
            self.doubts.append("the answer breaks off in a code block")
        lines = verdict_text.layout(raw_lines, in_code)
        stated = [verdict_text.stated(lines, at) for at in range(len(lines))]
        passes = [at for at, said in enumerate(stated) if said == PASS]
        if counts and any(verdict_text.counts(lines, at, passes) for at in passes[:10] + passes[-10:]):
            self.verdicts.add(PASS)
        self.verdicts.update(said for said in stated if said in (FAIL, UNCLEAR))
        for at, line in enumerate(lines):
            if line.raw in objects:
                self._add_json(objects.pop(line.raw), depth, counts and verdict_text.counts(lines, at, ()))
            elif verdict_text.contradicts(line, follows_pass=bool(passes) and at > passes[0]):
                self.objections.append(line.words[:80])
        self.answers += verdict_text.answers(lines)
        self.findings += verdict_text.findings(lines)

    def _cut_out_json(self, text: str) -> tuple[str, dict[str, _Object]]:
        """Return the text with one line in place of each JSON object, and the objects by those lines."""
        decoder, objects, kept, end = json.JSONDecoder(object_pairs_hook=_Object), dict[str, _Object](), "", 0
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

    def _add_json(self, document: _Object, depth: int, counts: bool) -> None:
        said = {outcome(plain(it)) or UNCLEAR if isinstance(it, str) else UNCLEAR for it in document.values("verdict")}
        self.verdicts |= said if counts else said - {PASS}
        if False in document.values("pass", "passed", "approved", "ok") or True in document.values("is_error"):
            self.doubts.append("the answer's JSON reports a failure")
        # An agent's own JSON output is wrapped round its last message.
        for inner in document.values("result", "response", "outcome", "status", "structured_output"):
            if isinstance(inner, str) and depth < _MAX_WRAPPERS:
                self.add_text(inner, depth + 1, counts)
            elif isinstance(inner, _Object) and depth < _MAX_WRAPPERS:
                self._add_json(inner, depth + 1, counts)
        for position, item in _entries(document.values("criteria", "results", "checks"), "status"):
            number = item.text("number", "id", "criterion")
            number = number if number.isdecimal() else position if position.isdecimal() else "0"
            for value in item.values("status", "result", "met", "verdict", "outcome", "answer") or [None]:
                status = (MET if value else NOT_MET) if isinstance(value, bool) else None
                status = status or verdict_text.status(plain(str(value)).replace("-", " ")) or COULD_NOT_CHECK
                self.answers.append(Criterion(int(number), "", status, item.text("note", "reason", "evidence")))
        for _, item in _entries(document.values("findings", "issues"), "text"):
            line, text = re.match("[0-9]+", item.text("line")), item.text("text", "message", "description", "title")
            self.findings.append(verdict.Finding(item.text("file", "path"), int(line[0]) if line else None, text))


def _entries(collections: list[object], key: str) -> list[tuple[str, _Object]]:
    """Return the entries of JSON lists or objects by position or name. A bare value stands for {key: value}."""
    lists = [it if isinstance(it, _Object) else enumerate(it, 1) for it in collections if isinstance(it, list)]
    return [(str(at)[:9], it if isinstance(it, _Object) else _Object([(key, it)])) for one in lists for at, it in one]


def parse(answer: str | bytes, criteria: Sequence[str] = ()) -> Verdict:
    if len(answer) > verdict.MAX_BYTES:
        return verdict.unchecked("the answer is longer than 8 MB; write the verdict to $AGENTGATE_VERDICT")
    reading = _Reading()
    reading.add_text(answer.decode(errors="surrogateescape") if isinstance(answer, bytes) else answer)
    answered = _matched(reading.answers, criteria)
    said = Verdict(verdict.UNCHECKED, "", answered, findings=reading.findings[:200])
    if reading.verdicts == {FAIL}:
        return said._replace(outcome=FAIL, reason=_named([it for it in answered if it.status == NOT_MET]))
    if UNCLEAR in reading.verdicts:
        return said._replace(reason="the checker's verdict is neither a plain `pass` nor `fail`")
    if FAIL in reading.verdicts:
        return said._replace(reason="the checker gave two verdicts that disagree")
    if reading.doubts or not reading.verdicts:
        missing = said._replace(reason="the checker gave no verdict (`pass` or `fail`)", cause=NO_VERDICT)
        return said._replace(reason=reading.doubts[0]) if reading.doubts else missing
    if shortfall := _named([it for it in answered if it.status != MET]):
        return said._replace(reason=f"the checker said pass, with {shortfall}")
    if reading.objections:
        return said._replace(reason=f"the checker said pass, and also: {reading.objections[0]}")
    return said._replace(outcome=PASS)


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

"""Find the verdicts and the answers to criteria in text, as models write it."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterator

from agentgate_hooks.checks.verdict import COULD_NOT_CHECK, FAIL, MET, NOT_MET, PASS, Criterion

UNCLEAR, MALFORMED = "unclear", "malformed"
_MALFORMED_LINE = "\0 malformed JSON"
_MAX_NOTE, _MAX_JSON_BLOCKS = 500, 200

_LABEL = re.compile(
    r"(?:(?:my|the|our|final|overall|review|checker|revised|updated|corrected|actual|new) ){0,3}verdict(?: is)?"
    r"|(?:final|overall) (?:result|outcome|answer)|overall(?= ?[:|][ ;]*(?:pass|fail))"
)
_WEAK_LABEL = re.compile(r"(?:result|outcome|status|decision|answer|conclusion) ?[:=|]")
_WORD = re.compile(r"(pass|fail)(?:ed|es|s)?(?: ?[.!|]* ?$| ?(?:[:.,;!(|\u2013\u2014]|- )(.*))")
_PREAMBLE = re.compile(r"[a-z][^:]*[.!] (?=(?:final )?verdict: )")
_RETRACTION = re.compile(
    r"(?:(?:result|outcome|status|decision|answer|conclusion|correction|update|actually|wait)\W+){0,3}"
    r"(?:fail(?:ed|s)?|rejected)(?:\W*$| ?[:,\u2013\u2014](?! ?(?:0|none)\b)| - )"
    r"|overall\W+(?:not|needs|reject|inconclusive|incomplete|unclear|blocked)"
)
_HEDGE = re.compile(
    r"\?|n't|^ ?(?:no|0|none|null|n/a)\W*$|^ ?[0-9]+\W*$"
    r"|\b(?:fail\w*|not|unmet|if|unless|but|except|once|provided|assuming|false|pending|cannot|unable|"
    r"maybe|probably|likely|mostly|conditional\w*|partial\w*|tentative\w*|provisional\w*|assumed|"
    r"un(?:checked|verified|tested)|however)\b"
)
_NO_FAILURES = re.compile(r"\b(?:no|0|zero|without|none|nothing) (?:\w+ )?fail\w*")
_NUMBER = re.compile(
    r"(?![0-9]+ (?:pass|skip)|0 )"  # a test runner's totals
    r"(?:criteri(?:on|a) ?|ac|c)?[#(\[]?([0-9]{1,4})(?:[.):\]|]|(?= ))(?![0-9]) ?"
)
_COLUMN = re.compile(r"[:|\u2013\u2014\u2192]| -+>? ")
_CELL = re.compile(r"[:;,.|()\[\]\u2013\u2014\u2192=]| -+>? |^- ")
_STATUSES = {
    NOT_MET: r"not (?:fully |yet )?(?:met|satisfied)|un(?:met|satisfied)|(?:only )?part(?:ial)?ly met"
    r"|met (?:only|in part|part\w+).*|partial|fail(?:ed|s)?",
    COULD_NOT_CHECK: r"(?:could ?n[o']t|can ?n?[o']t|unable to|did ?n[o']t) (?:be )?(?:check|verif|test)\w*"
    r"|(?:not |un)(?:checked|verified|tested)|skipped|unknown|unclear|n/a",
    MET: r"(?:fully )?(?:met|satisfied)|pass(?:ed|es)?",
}
_STATUS_CELLS = {
    status: re.compile(rf"(?:status |result |is |was )?(?:{words})(?: (?:because|since|as|by|due)\b.*)?")
    for status, words in _STATUSES.items()
}
_STATUS_LABEL = re.compile(r"(?:status|result|outcome) ?[:=|]")
_QUALIFIER = re.compile(
    r"no|false|probably|maybe|likely|mostly|partly|assumed|presumably|(?:but|except|only|if|unless|assuming) .*"
)
_ADMISSION = re.compile(r"\b(?:i|we|but) (?:could|did|can) ?n?[o']t (?:\w+ly )?(?:check|verify)\b")
_SHORTFALL = re.compile(r"\b(?:(not met|unmet)|could ?n[o']t (?:be )?check)")
_ALL_CLEAR = re.compile(r"(?:not met|unmet|could not check|fail\w*|skipped)\W*(?:0|none)\b")
_DECORATION = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|</?(?:b|strong|em|code|p|verdict)>|[*`\"\u200b\ufe0f\u201c\u201d]")
_TICKS, _CROSSES = "\u2705\u2714\u2713\u2611\U0001f7e2", "\u274c\u2717\u2718\u2716\U0001f534"
_PLAIN = str.maketrans({"_": " ", "\u2019": "'", **dict.fromkeys(_TICKS + _CROSSES, " ; ")})
_STRESSED = re.compile(r"(?i)(\*\*|`)met\1(?= \w)")
_BRACKETED = re.compile(r"[\['](pass|fail)(?:ed)?[\]']")
_BULLETS = re.compile(r"^(?:[-+\u2022] |[#>|; \u2600-\u27bf\U0001f300-\U0001faff]|\[[ x]\])+")


class Statements:
    def __init__(self) -> None:
        self.verdicts: list[str] = []
        self.asides: list[str] = []
        """Lines that could be a verdict or could be quoted text. They can contradict one, but never give one."""
        self.answers: list[Criterion] = []
        self._first, self._announced = True, False
        self._quoting = False
        """Inside a code block that was opened after the verdict: what a command printed."""
        self._open_number = 0
        self._unnumbered: list[Criterion] = []

    def take(self, raw: str) -> None:
        shown = " ".join(unicodedata.normalize("NFKC", _DECORATION.sub("", _STRESSED.sub("met:", raw))).split())
        line = _BULLETS.sub("", " ".join(shown.lower().translate(_PLAIN).split())).rstrip("; ")
        if raw.lstrip().startswith(("```", "~~~")) and raw.count("```") < 2:
            self._quoting = bool(self.verdicts) and not self._quoting
            return
        if not re.search(r"\w", line):
            return
        if not self._take_verdict(raw, _BRACKETED.sub(r"\1", line)):
            if self.verdicts and not self._quoting and _RETRACTION.match(line):
                self.asides.append(FAIL)
            self._take_answer(raw, line, shown)
        self._first = False

    def _take_verdict(self, raw: str, line: str) -> bool:
        announced, self._announced = self._announced, bool(re.search(r"\bverdict(?: is)? ?[:|]?$", line))
        if not self._open_number and (preamble := _PREAMBLE.match(line)) and not _WORD.match(line):
            line = line if _LABEL.match(line) or _NUMBER.match(line) else line[preamble.end() :]
        label = _LABEL.match(line) or (self._first and _WEAK_LABEL.match(line))
        rest = line[label.end() :] if label else line
        value = rest.lstrip(" :;=|-\u2013\u2014\u2192")
        word = _word(value, raw) or (label and re.match(r"fail(?:ed)? (?!or\b|/)", value) and FAIL)
        if label and value and (word or rest.lstrip()[0] in ":="):
            quoted = raw.lstrip().startswith(">") and not self._first
            (self.asides if quoted else self.verdicts).append(word or UNCLEAR)
            return True
        if word and not label and (self._first or announced):
            self.verdicts.append(word)
            return True
        if line.strip(".!") in (PASS, FAIL) and not raw[0].isspace() and not self._open_number:
            self.asides.append(line.strip(".!"))
            return True
        if aside := re.search(r"\bverdict\b[^.:]{0,20}(?::| is| to) ?fail", line):
            self.asides.append(FAIL)
        return bool(aside)

    def _take_answer(self, raw: str, line: str, shown: str) -> None:
        numbered = _NUMBER.match(line)
        number = int(numbered[1]) if numbered else self._open_number
        if numbered:
            status = _status(line[numbered.end() :].lstrip(" |-"), raw)
        elif label := _STATUS_LABEL.match(line):
            status = _status(line[label.end() :], raw)
            status = status if number or status != MET or "met" in line else None
        else:
            status = _status(line, raw, headed=False) if number else _unnumbered_status(line)
        if status:
            note = re.sub(rf"(?i)^.{{0,24}}?\b{status}\b[\s:|.,\u2013\u2014-]*", "", shown).strip("| ")
            (self.answers if number else self._unnumbered).append(Criterion(number, "", status, note[:_MAX_NOTE]))
        self._open_number = 0 if status else number

    def close(self) -> None:
        """A list without numbers answers in order. Beside a numbered one, it can only count against a pass."""
        if self.answers:
            self.answers += [answer for answer in self._unnumbered if answer.status != MET]
        else:
            self.answers = [answer._replace(number=at) for at, answer in enumerate(self._unnumbered, 1)]


def read(text: str) -> Statements:
    statements = Statements()
    for line in _lines(text):
        if line == _MALFORMED_LINE:
            statements.verdicts.append(MALFORMED)
        else:
            statements.take(line)
    statements.close()
    return statements


def _word(value: str, raw: str) -> str | None:
    found = _WORD.match(value)
    if found is None:
        return None
    hedged = _HEDGE.search(_NO_FAILURES.sub("", found[2] or "")) or any(cross in raw for cross in _CROSSES)
    return UNCLEAR if found[1] == PASS and (hedged or _is_unticked(raw)) else found[1]


def _status(line: str, raw: str = "", *, headed: bool = True) -> str | None:
    """What a line of a numbered item says of it. `headed`: the line began with the number, or with `Status:`."""
    if any(cross in raw for cross in _CROSSES):
        return NOT_MET
    status = _stated(line, columns=2 if headed else 1) or _shortfall(line)
    status = status or (MET if any(tick in raw for tick in _TICKS) else None)
    return COULD_NOT_CHECK if status == MET and _is_unticked(raw) else status


def _unnumbered_status(line: str) -> str | None:
    """Outside a numbered item only the design's own words count."""
    if not re.search(r"met\b|check", line) or _ALL_CLEAR.search(line):
        return None
    about_criteria = re.match(r"(?:one |a |the )?criteri|not met|could not check", line)
    return _stated(line, columns=0) or (_shortfall(line) if about_criteria else None)


def _stated(line: str, columns: int) -> str | None:
    """The worst status that a line gives. A `pass` is one only at the head of one of its first columns."""
    line = _ALL_CLEAR.sub("", line)
    cells = _cells(line)
    given = [next((status for status, words in _STATUS_CELLS.items() if words.fullmatch(cell)), None) for cell in cells]
    heads = [head for column in _COLUMN.split(line) for head in _cells(column)[:1]][:columns]
    at = next((at for at, cell in enumerate(cells) if given[at] == MET and ("pass" not in cell or cell in heads)), None)
    if at is not None:
        # The rest is evidence. It may tell of what failed or was skipped, but not take the answer back.
        evidence = range(at + 2 if "|" in line else at + 1, len(cells))
        given = [None if i in evidence and not _SHORTFALL.search(cells[i]) else each for i, each in enumerate(given)]
        following = "".join(cells[at + 1 : at + 2])
        if _ADMISSION.search(line) or _QUALIFIER.fullmatch(following) or following.startswith(("partial", "not ver")):
            given.append(COULD_NOT_CHECK)
    return next((status for status in (NOT_MET, COULD_NOT_CHECK) if status in given), None if at is None else MET)


def _cells(line: str) -> list[str]:
    return [cell for piece in _CELL.split(line) if (cell := piece.strip())]


def _shortfall(line: str) -> str | None:
    found = _SHORTFALL.search(line)
    return found and (NOT_MET if found[1] else COULD_NOT_CHECK)


def _is_unticked(raw: str) -> bool:
    return bool(re.match(r"[\W0-9]*\[ \]", raw))


def _lines(text: str, nested: bool = False) -> Iterator[str]:
    """The text's lines, with each JSON verdict in it spelled out as the plain lines that say the same."""
    decoder, at = json.JSONDecoder(object_pairs_hook=_Pairs), 0
    for tried, start in enumerate(re.finditer(r"^[ \t]*(?=\{\s*\")", text, re.MULTILINE)):
        if start.end() < at or tried >= _MAX_JSON_BLOCKS:
            continue
        try:
            value, end = decoder.raw_decode(text, start.end())
        except (ValueError, RecursionError):
            yield from text[at : start.end()].splitlines()
            at = start.end()
            if re.match(r'[^}]{0,2000}"verdict"', text[at : at + 2100]):  # what it lacks is unknown
                yield _MALFORMED_LINE
            continue
        yield from text[at : start.end()].splitlines()
        yield from _spelled(value, nested)
        at = end
    yield from text[at:].splitlines()


class _Pairs(list[tuple[str, object]]):
    """A JSON object that keeps repeated keys, so that two verdicts in it are both seen."""

    def every(self, *keys: str) -> list[object]:
        return [value for key, value in self if key.lower() in keys]


def _spelled(document: _Pairs, nested: bool) -> Iterator[str]:
    for value in document.every("verdict"):
        yield f"verdict: {_flat(value)}"
    for value in document.every("result", "response", "outcome", "status"):
        if isinstance(value, str) and not nested and re.search(r"[\n:{]", value):
            yield from _lines(value, nested=True)  # an agent's own JSON output, wrapped round its last message
        elif _WORD.match(_flat(value).lower()):
            yield f"final result: {_flat(value)}" if document.every("verdict") else f"result: {_flat(value)}"
    for value in document.every("structured_output") if not nested else ():
        yield from _spelled(value, nested=True) if isinstance(value, _Pairs) else ()
    if any(value is False for value in document.every("pass", "passed")):
        yield FAIL
    if True in document.every("is_error"):
        yield f"verdict: {UNCLEAR}"
    for listed in document.every("criteria", "results", "checks"):
        items = listed if isinstance(listed, _Pairs) else enumerate(listed if isinstance(listed, list) else [], 1)
        for position, item in items:
            yield from _spelled_criterion(_flat(position), item)


def _spelled_criterion(position: str, item: object) -> Iterator[str]:
    if not isinstance(item, _Pairs):
        text = _status_word(item)
        yield text if _NUMBER.match(text) else f"{position}. {text}"
        return
    numbers = [_flat(value) for value in item.every("number", "id", "n", "index", "criterion")]
    number = next((value for value in numbers if value.isdecimal()), position)
    note = "".join(map(_flat, item.every("note", "reason", "evidence", "comment", "text")[:1]))
    for value in item.every("status", "result", "met", "verdict", "outcome", "answer") or [None]:
        status = _status(_status_word(value).lower().replace("_", " ").replace("-", " "))
        yield f"{number}. {status or COULD_NOT_CHECK}: {note}"


def _status_word(value: object) -> str:
    return (MET if value else NOT_MET) if isinstance(value, bool) else _flat(value)


def _flat(value: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(value)).split()) if isinstance(value, (str, int)) else UNCLEAR

"""Read a report in text or Markdown. Where a pass stands decides whether it counts; a fail is heard anywhere."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agentgate_hooks.checks.verdict import COULD_NOT_CHECK, FAIL, LEFT_OUT, MET, NOT_MET, PASS, Criterion, Finding

UNCLEAR = "unclear"
# Dashes and arrows separate, like a table's bars. Ticks and crosses get one form each.
_SYMBOLS = str.maketrans("_\u2019\u2013—→✅✔☑🟢❌✘✖🔴", " '|||✓✓✓✓✗✗✗✗", '"“”')
_PASS = r"pass(?:ed|es)?|approved?"
_FAIL = r"fail(?:ed|s)?|reject(?:ed)?|request.changes|changes.re(?:quested|quired)|needs.(?:work|changes|revision)"
_NITS = r" with (?:minor |non-blocking )?(?:notes|nits|comments|suggestions|recommendations|observations)"
_WORD = re.compile(rf"[✓✗\[' ]*(?:({_PASS})(?:{_NITS})?|{_FAIL})[\]']? ?(?:$|[:.,;!(|✓✗]|- |because )(.*)")

_WEAK_LABEL = r"result|outcome|status|decision|answer|conclusion|recommendation|assessment|summary|overall"
_LABEL = r"(?:(?:my|the|our|final|overall|review|checker|qa|revised|updated) ){0,3}verdict"
_LABEL += rf"|(?:final|overall) (?:{_WEAK_LABEL})"
_STATED = re.compile(rf"(?:(?:[a-z][^:]*[.!] )?({_LABEL})(?: is\b| ?[:=|-]| )|({_WEAK_LABEL}) ?[:=|])?[ :=|-]*(.*)")
"""Splits any line into a label, or a weak label that a single test could have too, and the rest."""
_ANNOUNCES = re.compile(rf"(?:[0-9.]+ |.*\b(?=my ))?(?:{_LABEL}|{_WEAK_LABEL})(?: is)?[ :|]*")
"""A heading or line such as "Here is my verdict:"."""
_CITES = re.compile(
    r"(?:^|[,.] )(?:reply|respond|answer|end|finish|say|write) (?:with|exactly|only|your)\b"
    r"|\b(?:example|format|template|instructions|(?:previous|builder).{1,30}|says|said|wrote) ?:$"
)
_INTRODUCES_OWN = re.compile(
    r"\b(?:my|our|here(?: is|'s| are) the) (?:\w+ )?(?:verdict|review|report|result|assessment)"
)

_HEDGE = re.compile(
    rf"\?|^ ?(?:no|false|none|null|[0-9]+)\W*$|(?:not|n't) (?:\w+ )?(?:run|check|verif|test|review|met|sure|yet|read)"
    rf"|\b(?:{_FAIL}|fail\w+|unmet|if|unless|but|except|once|provided|assum\w+|pending|cannot|unable|however|maybe|"
    r"probably|likely|mostly|so far|for now|subject to|let me|i'll|i will|only\W*$|conditional\w*|partial\w*|"
    r"tentative\w*|provisional\w*|un(?:checked|verified|tested))\b"
)
# Failures that were counted as none, expected or fixed. They are removed before a line is judged.
_HARMLESS_FAILURE = re.compile(
    r"\b(?:no|0|zero|without|none|nothing|used to|previously|expected|pre-?existing) (?:\w+ )?fail\w*"
    r"|(?:fail\w*|✗)\W{1,4}(?:as expected|(?:before|without) the (?:fix|change)|(?:expected|pre-?existing) ?(?:[)|]|$))"
    r"|(?:fail\w*|not met|unmet|could not check) ?[:=|] ?(?:0|none) ?(?:$|[.,|)])"
    r"|\b(?:previous|prior|earlier|original) verdict\W+(?:was )?\w+"
)
_DISSENT = rf"(?:{_FAIL}|not (?:ready|approved|pass)|blocked|inconclusive|incomplete)\b"
_OBJECTION = re.compile(
    rf"\bverdict\b[^.:]{{0,20}}(?:[:=|]| is| to)\W{{0,4}}{_DISSENT}|\b(?:do not|don't) (?:merge|ship)\b"
    rf"|^(?:\w+ )?(?:{_LABEL}|{_WEAK_LABEL}) ?[:=|]\W*{_DISSENT}|^\W*{_DISSENT}\W*$"
)
# After a pass: the checker takes it back, or its client broke off.
_RETRACTION = re.compile(
    rf"\W*(?:(?:update\W+)?{_DISSENT} ?[:,|(-]|(?:actually|wait|correction|on (?:reflection|second thought))\b"
    r"|(?:api )?error:|fatal:|traceback |.{0,30}\b(?:usage|rate|turn|token) limit (?:reached|exceeded))"
)

# A status stands alone between punctuation. The groups are: not met, not checked, left out, met.
_STATUS = re.compile(
    r"(?:^|[:;,.|(\[=✓]|--?>? ) ?(?:status |is |was )?(?:"
    r"(not (?:fully |yet )?(?:met|satisfied)|un(?:met|satisfied)|(?:only )?part(?:ial)?ly met|partial|fail(?:ed|s)?)"
    r"|((?:(?:could|can|did) ?n[o']t|can't|unable to|not|un) ?(?:be )?(?:check|verif|test)\w*)"
    r"|(skipped|unknown|unclear|n/a)|((?:fully )?(?:met|satisfied)|pass(?:ed|es)?)"
    r")(?= ?(?:$|[:;,.|()\]=✓]|--?>? |(?:because|since|as|by|due)\b))"
)
_SHORTFALL = re.compile(r"\b(?:(not met|unmet)|could ?n[o']t (?:be )?check)")
# After `met`: what takes it back.
_QUALIFIED = re.compile(
    r"\W*(?:(?:no|false|probably|maybe|likely|mostly|partly|assumed|presumably)\W*$|partial|not ver"
    r"|(?:but|except|only|if|unless|assuming) )| ?\| ?fail\w* ?\||.*[:;,.|(] ?(?:not met|could not check)\W*$"
    r"|.*\b(?:i|we|but) (?:could|did|can) ?n?[o']t (?:\w+ly )?(?:check|verify)\b"
)

# The shape of a report.
_ABOUT_THE_WHOLE = re.compile(rf"verdict|review|report|evaluation|verification|{_WEAK_LABEL}")
_APPENDIX = re.compile(r"criteri|finding|note|issue|suggestion|evidence")
_NOT_PROSE = re.compile(r"\s|[-*+•] |[#|{]|\W{0,2}[0-9]+[.)]|[\w* -]{1,24}:")
_TOTALS = re.compile(r"\||\W*\w+: ?[0-9]+ ?(?:$|[,|/])")
_NUMBER = re.compile(r"(?![0-9]+ (?:pass|skip|fail)|0 )(?:criterion ?|ac|c)?[#(\[]?([0-9]{1,4})[.):\]| ](?![0-9])[ |]*")
_PLACE = re.compile(r"(?<![\w./@:-])([\w./@-]{0,200}(?:\.[A-Za-z]\w*|file))(?::L?|#L|,? line )([0-9]{1,7})[-:0-9]*")


class Line(NamedTuple):
    raw: str
    words: str
    """In lower case, without markup or bullets."""
    level: int
    """Of a heading; 0 for any other line."""
    part_level: int
    """Of the heading above it, if that names one part of the review, such as "Style"; otherwise 0."""
    printed: bool
    """In a code block that shows code or a command's output."""

    @property
    def quoted(self) -> bool:
        return self.printed or self.raw.startswith((">", "    ", "\t"))


def plain(text: str) -> str:
    """Return a line in lower case, without markup or bullets. This is what `words` means here."""
    text = unicodedata.normalize("NFKC", text).lower().replace("<verdict>", "verdict: ")
    text = re.sub(r"(\*\*|`)met\1(?= \w)", "met:", text)
    text = " ".join(re.sub(r"</?(?:b|strong|em|code|p|verdict)>|[*`]", "", text).translate(_SYMBOLS).split())
    return re.sub(r"^(?:[-+•] |[#>| ]|\[x\]|(?![✓✗])[\u2600-\u27bf\U0001f300-\U0001faff])+", "", text)


def _cites(words: str) -> bool:
    """Return whether a line introduces an instruction's or another's words, and not the checker's own."""
    is_own = _INTRODUCES_OWN.search(words) or _ANNOUNCES.fullmatch(words)
    return bool(_CITES.search(words) or (words.endswith(":") and not is_own))


def outcome(words: str) -> str | None:
    """Return what words such as "approved: no findings" say, or None if they do not begin with a verdict."""
    if not (found := _WORD.match(words)):
        return None
    if not found[1]:
        return UNCLEAR if re.search(rf"\| ?(?:{_PASS}) ?(?:\||$)", words) else FAIL  # "fail | pass" is a template
    return UNCLEAR if "✗" in words or _HEDGE.search(_HARMLESS_FAILURE.sub("", found[2])) else PASS


def _labelled_outcome(value: str) -> str:
    """Return what follows "verdict:" says. There, a fail needs no punctuation after it."""
    return outcome(value) or (FAIL if re.match(rf"(?:{_FAIL}) (?!or\b|[/|])", value) else UNCLEAR)


def _objects(words: str, *, follows_pass: bool) -> bool:
    """Return whether a line speaks against a pass."""
    words = _HARMLESS_FAILURE.sub("", words)
    return bool(_OBJECTION.search(words) or (follows_pass and _RETRACTION.match(words)))


def status(words: str) -> str | None:
    """Return what the answer to one criterion says. What follows `met` is evidence, and may tell of failures."""
    words = _HARMLESS_FAILURE.sub("", words)
    if "✗" in words:
        return NOT_MET
    for found in _STATUS.finditer(words[:1000]):
        if not found[4]:
            return NOT_MET if found[1] else COULD_NOT_CHECK if found[2] else LEFT_OUT
        # In "the tests (pass) but ..." or "missing. Tests: pass", the word is not the answer.
        if "pass" not in found[4] or re.fullmatch(r"(?:[^:]*(?:[:|✓]|--?>? ))? ?", words[: found.start(4)]):
            return COULD_NOT_CHECK if "[ ]" in words or _QUALIFIED.match(words, found.end()) else MET
    if shortfall := _SHORTFALL.search(words):
        return NOT_MET if shortfall[1] else COULD_NOT_CHECK
    return MET if "✓" in words else None


def layout(raw_lines: Sequence[str], in_code: Sequence[bool]) -> list[Line]:
    """Return the lines that say something. A code block that opens the answer or a verdict is the checker's own."""
    lines: list[Line] = []
    part_level, fence, own_block = 0, "", False
    for raw, is_code in zip(raw_lines, in_code, strict=True):
        words = plain(raw)
        if is_code and raw.lstrip().startswith(("```", "~~~")):
            fence = raw
        elif re.search(r"\w", words):
            if fence:
                is_verdict = raw.startswith("{") or words in (PASS, FAIL) or re.match(_LABEL, words)
                is_own = not lines or (is_verdict and not _cites(lines[-1].words))
                own_block, fence = bool(is_own) and fence.strip("`~ ") in ("", "json", "markdown", "md", "text"), ""
            printed = is_code and not own_block
            level = 0 if printed else len(raw) - len(raw.lstrip("#"))
            if level and (level <= part_level or not part_level):
                part_level = level if level > 1 and not _ABOUT_THE_WHOLE.search(words) else 0
            lines.append(Line(raw, words, level, part_level, printed))
    return lines


def stated(lines: Sequence[Line], at: int) -> str | None:
    """Return the verdict that a line states. Without the label "verdict", it must lead, close or be announced."""
    line = lines[at]
    if line.quoted:
        return None
    label, weak_label, value = _STATED.findall(line.words)[0]
    if label and re.search("verdict ?[:=] ?(?!met)[^ ]", line.words):
        return _labelled_outcome(value)
    said = outcome(value)
    if not said or (not (label or weak_label) and _TOTALS.match(line.raw.replace("*", ""))):
        return None
    if label or at == 0 or _ANNOUNCES.fullmatch(lines[at - 1].words):
        return said
    if line.part_level:
        return None
    if at == len(lines) - 1 and (weak_label or line.raw.isupper() or line.raw.startswith("**")):
        return said
    if at == len(lines) - 1 and line.raw == PASS:  # it may as well be Python
        return UNCLEAR
    return said if at < 10 and all(map(_is_header, lines[:at])) else None


def _is_header(line: Line) -> bool:
    """Return whether a line is a heading, or a field such as "Date: ..."."""
    return bool(line.level or (re.match(r"[\w -]{1,24}: ", line.words) and not outcome(line.words)))


def counts(lines: Sequence[Line], at: int, passes: Sequence[int]) -> bool:
    """Return whether a verdict is the checker's own, on the whole work: first, last, or under a verdict heading."""
    line, before, after = lines[at], lines[:at], lines[at + 1 :]
    heading = next((above.words for above in reversed(lines[: at + 1]) if above.level), "")
    if line.quoted or _CITES.search(f"{heading}:") or _CITES.search(line.words) or (at and _cites(before[-1].words)):
        return False
    if _is_for_one_part(lines, at, passes):
        return False
    if line.level or _ANNOUNCES.fullmatch(heading) or all(map(_is_header, before)):
        return True
    prose = [it.words for it in after if not (it.quoted or _NOT_PROSE.match(it.raw))]
    answers_follow = bool(after and _NUMBER.match(after[0].words) and status(after[0].words))
    # A sentence that closes the report is read like a remark on the verdict's own line.
    return answers_follow or (len(prose) <= 1 and outcome(f"pass: {''.join(prose)}") == PASS)


def _is_for_one_part(lines: Sequence[Line], at: int, passes: Sequence[int]) -> bool:
    """Return whether a verdict is that of one test, list item or section among others."""
    line, after = lines[at], lines[at + 1 :]
    if re.match("final|overall", line.words):
        return False
    if after and outcome(line.words) == outcome(after[0].words) == PASS:
        return True
    above, below = _NUMBER.match(lines[at - 1].words), _NUMBER.match(after[0].words) if after else None
    if at and above and below and int(below[1]) == int(above[1]) + 1:
        return True
    more_parts = any(0 < it.level <= line.part_level and not _APPENDIX.search(it.words) for it in after)
    return more_parts or (line.part_level > 0 and any(lines[other].part_level and other != at for other in passes))


def contradicts(line: Line, *, follows_pass: bool) -> bool:
    """Return whether a line speaks against a pass. Of test output and the like, only a verdict does."""
    if line.printed:
        return "verdict" in line.words and _objects(line.words, follows_pass=False)
    failed_row = re.match(r"\|.*(?:FAIL|❌)", line.raw) and status(line.words) == NOT_MET
    if failed_row and not re.search("pass|✓|fixed|resolved", line.words):
        return True
    return _objects(line.words, follows_pass=follows_pass and line.raw[0] not in " -")


def answers(lines: Sequence[Line]) -> list[Criterion]:
    """Return the answers to criteria. One without a number has the number 0."""
    found: list[Criterion] = []
    unanswered, in_answer = 0, False
    for line in lines:
        numbered, text = _NUMBER.match(line.words), _shown(line)
        number = int(numbered[1]) if numbered else 0 if line.level else unanswered
        if numbered:
            said = status(line.words[numbered.end() :])
        else:
            is_labelled = number and re.match("(?:status|result|outcome) ?[:=|]", line.words)
            in_our_words = re.search(r"(?:^|[:|(]|- |criteri.*) ?(?:(?:not |un)?met|could not check)\b", line.words)
            said = status(line.words) if is_labelled or in_our_words else None
        if said and not line.printed:
            note = re.sub(rf"(?i)^.{{0,24}}?\b{said}\b[\s:|.,\u2013—-]*", "", text)
            found.append(Criterion(number, "", said, note))
        elif in_answer and line.raw[0].isspace():
            found[-1] = found[-1]._replace(note=f"{found[-1].note} {text}".strip()[:500])
            continue
        unanswered, in_answer = 0 if said else number, bool(said and found)
    return found


def findings(lines: Sequence[Line]) -> Iterator[Finding]:
    """Yield each list item, row or line that names a file and a line, unless it is evidence for something met."""
    for line in lines:
        text = re.sub(r"^(?:[-+•#]+|[0-9]+[.)]) ", "", _shown(line))
        place = None if line.printed else _PLACE.search(text)
        if place and (place.start() == 0 or _NOT_PROSE.match(line.raw)) and status(line.words) != MET:
            yield Finding(place[1], int(place[2]), text.removeprefix(place[0]).lstrip(" :|\u2013—-"))


def _shown(line: Line) -> str:
    return " ".join(re.sub(r"\*\*|`|^\s*\* ", "", line.raw).split()).strip("| ")[:500]

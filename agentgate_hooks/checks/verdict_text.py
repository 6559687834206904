"""Read a report in text or Markdown. A pass counts only in certain places; a fail counts anywhere."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from agentgate_hooks.checks.verdict import COULD_NOT_CHECK, FAIL, LEFT_OUT, MET, NOT_MET, PASS, Criterion

UNCLEAR = "unclear"
_QUOTES = (">", "    ", "\t")
# Dashes and arrows separate, like a table's bars. Ticks and crosses get one form each.
_SYMBOLS = str.maketrans("_\u2019\u2013—→✅✔☑🟢❌✘✖🔴", " '|||✓✓✓✓✗✗✗✗", '"“”')
_PASS = r"pass(?:ed|es)?|approved?"
_FAIL = r"fail(?:ed|s)?|reject(?:ed)?|request.changes|changes.re(?:quested|quired)|needs.(?:work|changes|revision)"
_NITS = r" with (?:minor |non-blocking )?(?:notes|nits|comments|suggestions|recommendations|observations)"
_WORD = rf"[✓✗\[' ]*(?:({_PASS})(?:{_NITS})?|{_FAIL})[\]']? ?(?:$|[:.,;!(|✓✗]|- |because )(.*)"
_WEAK_LABEL = r"result|outcome|status|decision|answer|conclusion|recommendation|assessment|summary|overall"
_LABEL = rf"(?:(?:my|the|our|final|overall|review|qa|revised) ){{0,3}}verdict|(?:final|overall) (?:{_WEAK_LABEL})"
_STATED = rf"(?:(?:[a-z][^:]*[.!] )?({_LABEL})(?: is\b| ?[:=|-]| )|({_WEAK_LABEL}) ?[:=|])?[ :=|-]*(.*)"
_ANNOUNCES = rf"(?:[0-9.]+ |here is the |.*\b(?=my ))?(?:{_LABEL}|{_WEAK_LABEL}|my re(?:view|port))(?: is)?[ :|]*$"
_CITES = r"(?:^|[,.] )(?:reply|respond|answer|end|finish|say|write) (?:with|exactly|only|your)\b| (?:print|say)$"
_CITES += r"|\b(?:example|format|template|instructions|(?:previous|builder).{1,30}|says|said|wrote) ?:$"
_HEDGE = (
    r"\?|^ ?(?:no|false|none|null|[0-9]+)\W*$|(?:not|n't) (?:\w+ )?(?:run|check|verif|test|review|met|sure|yet|read)"
    rf"|\b(?:{_FAIL}|fail\w+|unmet|if|unless|but|except|once|provided|assum\w+|pending|cannot|unable|however|maybe|"
    r"probably|likely|mostly|so far|for now|subject to|let me|i'll|i will|only\W*$|otherwise|condition\w*|partial\w*|"
    r"tentative\w*|provisional\w*|un(?:checked|verified|tested))\b"
)
# Failures that were counted as none, expected or fixed. They are removed before a line is judged.
_HARMLESS = (
    r"\b(?:no|0|zero|without|none|used to|previously|expected|pre-?existing) (?:\w+ )?fail\w*|\bprevious verdict\W+\w+"
    r"|(?:fail\w*|✗)\W{1,4}(?:as expected|before the fix|(?:expected|pre-?existing) ?(?:[)|]|$))"
    r"|(?:fail\w*|not met|unmet|could not check) ?[:=|] ?(?:0|none) ?(?:$|[.,|)])"
)
_DISSENT = rf"(?:{_FAIL}|not (?:ready|approved|pass)|blocked|inconclusive|incomplete)\b"
_OBJECTION = (
    rf"\bverdict\b[^.:]{{0,20}}(?:[:=|]| is| to)\W{{0,4}}{_DISSENT}|\b(?:do not|don't) (?:merge|ship)\b"
    rf"|^(?:\w+ )?(?:{_LABEL}|{_WEAK_LABEL}) ?[:=|]\W*{_DISSENT}|^\W*{_DISSENT}\W*$"
)
_RETRACTION = rf"\W*(?:(?:update\W+)?{_DISSENT} ?[:,|(-]|(?:actually|wait|correction|on (?:reflection|second))\b"
_RETRACTION += r"|(?:api )?error:|fatal:|traceback |.{0,30}\b(?:usage|rate|turn|token) limit (?:reached|exceeded))"
# A status stands alone between punctuation. The groups are: not met, not checked, left out, met.
_STATUS = (
    r"(?:^|[:;,.|(\[=✓]|--?>? ) ?(?:status |is )?(?:"
    r"(not (?:fully |yet )?(?:met|satisfied)|un(?:met|satisfied)|(?:only )?part(?:ial)?ly met|partial|fail\w*)"
    r"|((?:(?:could|can|did) ?n[o']t|unable to|not|un) ?(?:be )?(?:check|verif|test)\w*)|(skipped|unknown|n/a)"
    r"|((?:fully )?(?:met|satisfied)|pass(?:ed|es)?))(?= ?(?:$|[:;,.|()\]=✓]|--?>? |(?:because|since|as|by)\b))"
)
_QUALIFIED = (
    r"\W*(?:(?:no|false|probably|maybe|likely|mostly|partly|assumed|presumably)\W*$|partial|not ver"
    r"|(?:but|except|only|if|unless|assuming) )| ?\| ?fail\w* ?\||.*[:;,.|(] ?(?:not met|could not check)\W*$"
    r"|.*\b(?:i|we|but) (?:could|did|can) ?n?[o']t (?:\w+ly )?(?:check|verify)\b"
)
_ABOUT_THE_WHOLE = rf"verdict|review|report|evaluation|verification|{_WEAK_LABEL}"
_APPENDIX = r"criteri|finding|note|issue|suggestion|evidence"
_NOT_PROSE = r"\s|[-*+•] |[#|{]|\W{0,2}[0-9]+[.)]|[\w* -]{1,24}:"
_NUMBER = r"(?![0-9]+ (?:pass|skip|fail)|0 )(?:criterion ?|ac|c)?[#(\[]?([0-9]{1,4})[.):\]| ](?![0-9])[ |]*"


class Line(NamedTuple):
    raw: str
    words: str  # in lower case, without markup or bullets
    shown: str  # as it is quoted in a result
    level: int  # of a heading; 0 for any other line
    part_level: int  # of the heading above it, if that names one part of the review, such as "Style"
    printed: bool  # in a block of code or of a command's output
    quoted: bool  # printed, indented or after ">"


def plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).lower().replace("<verdict>", "verdict: ")
    text = re.sub(r"</?(?:b|strong|em|code|p|verdict)>|[*`]", "", re.sub(r"(\*\*|`)met\1(?= \w)", "met:", text))
    text = " ".join(text.translate(_SYMBOLS).split())
    return re.sub(r"^(?:[-+•] |[#>| ]|\[x\]|(?![✓✗])[\u2600-\u27bf\U0001f300-\U0001faff])+", "", text)


def layout(raw_lines: Sequence[str], in_code: Sequence[bool]) -> list[Line]:
    """Return the lines that say something. A code block that opens the answer or a verdict is the checker's own."""
    lines: list[Line] = []
    part_level, after_fence, own_block = 0, False, False
    for raw, is_code in zip(raw_lines, in_code, strict=True):
        if is_code and raw.lstrip().startswith(("```", "~~~")):
            after_fence, own_block = True, raw.strip("`~ ") in ("", "json", "markdown", "md", "text")
        elif re.search(r"\w", words := plain(raw)):
            if after_fence and lines:
                own_block &= bool(re.match(rf"\{{|{_LABEL}|(?:pass|fail)$", words)) and not _cites(lines[-1].words)
            after_fence, printed = False, is_code and not own_block
            level = 0 if printed else len(raw) - len(raw.lstrip("#"))
            if level and (level <= part_level or not part_level):
                part_level = level if level > 1 and not re.search(_ABOUT_THE_WHOLE, words) else 0
            shown = " ".join(re.sub(r"\*\*|`", "", re.sub(r"^\s*\* ", "- ", raw)).split())[:500]
            lines.append(Line(raw, words, shown, level, part_level, printed, printed or raw.startswith(_QUOTES)))
    return lines


def _cites(words: str) -> bool:
    """Return whether a line introduces an instruction's or another's words, and not the checker's own."""
    return bool(re.search(_CITES, words) or (words.endswith(":") and not re.match(_ANNOUNCES, words)))


def outcome(words: str) -> str | None:
    """Return what words such as "approved: no findings" say, or None if they do not begin with a verdict."""
    if not (found := re.match(_WORD, words)):
        return None
    if not found[1]:
        return UNCLEAR if re.search(rf"\| ?(?:{_PASS}) ?(?:\||$)", words) else FAIL  # "fail | pass" is a template
    return UNCLEAR if "✗" in words or re.search(_HEDGE, re.sub(_HARMLESS, "", found[2])) else PASS


def stated(lines: Sequence[Line], at: int) -> str | None:
    """Return the verdict that a line states. Without the label "verdict", it must lead, close or be announced."""
    line = lines[at]
    label, weak_label, value = re.findall(_STATED, line.words)[0]
    if label and not line.quoted and re.search("verdict ?[:=] ?(?!met)[^ ]", line.words):
        return outcome(value) or (FAIL if re.match(rf"(?:{_FAIL}) (?!or\b|[/|])", value) else UNCLEAR)
    is_count = not (label or weak_label) and re.match(r"\||\W*\w+: ?[0-9]+ ?(?:$|[,|/])", line.shown)
    if line.quoted or is_count or not (said := outcome(value)):
        return None
    if label or at == 0 or re.match(_ANNOUNCES, lines[at - 1].words):
        return said
    if at == len(lines) - 1 and line.raw == PASS and not line.part_level:  # it may as well be Python
        return UNCLEAR
    closes = at == len(lines) - 1 and (weak_label or line.raw.isupper() or line.raw.startswith("**"))
    return said if not line.part_level and (closes or (at < 10 and all(map(_is_header, lines[:at])))) else None


def _is_header(line: Line) -> bool:
    return bool(line.level or (re.match(r"[\w -]{1,24}: ", line.words) and not outcome(line.words)))


def counts(lines: Sequence[Line], at: int, passes: Sequence[int]) -> bool:
    """Return whether a verdict is the checker's own, on the whole work: first, last, or under a verdict heading."""
    line, before, after = lines[at], lines[:at], lines[at + 1 :]
    heading = next((above.words for above in reversed(lines[: at + 1]) if above.level), "")
    if line.quoted or re.search(_CITES, f"{heading}:") or re.search(_CITES, line.words):
        return False
    if at and _cites(before[-1].words):
        return False
    if line.raw.startswith("**") and re.match("(?:final|overall) verdict", line.words):  # a heading in all but name
        return True
    number = re.match(_NUMBER, after[0].words) if after else None
    in_list = at and number and int(number[1]) > 1 and re.match(_NUMBER, before[-1].words)
    is_test_log = after and outcome(line.words) == outcome(after[0].words) == PASS
    more_parts = any(0 < it.level <= line.part_level and not re.search(_APPENDIX, it.words) for it in after)
    has_twin = line.part_level and sum(lines[other].part_level > 0 for other in passes) > 1
    if (in_list or is_test_log or more_parts or has_twin) and not re.match("final|overall", line.words):
        return False
    if (
        line.level
        or re.match(_ANNOUNCES, heading)
        or all(map(_is_header, before))
        or (number and status(after[0].words))
    ):
        return True
    # One sentence may close the report. It is read like a remark on the verdict's own line.
    prose = [it.words for it in after if not (it.quoted or re.match(_NOT_PROSE, it.raw))]
    return len(prose) <= 1 and outcome(f"pass: {''.join(prose)}") == PASS


def contradicts(line: Line, *, follows_pass: bool) -> bool:
    """Return whether a line speaks against a pass. Of test output and the like, only a verdict does."""
    words = re.sub(_HARMLESS, "", line.words)
    if line.printed:
        return "verdict" in words and bool(re.search(_OBJECTION, words))
    failed_row = re.match(r"\|.*(?:FAIL|❌)", line.raw) and not re.search("pass|✓|fixed|resolved", words)
    takes_back = follows_pass and line.raw[0] not in " -" and re.match(_RETRACTION, words)
    return bool((failed_row and status(words) == NOT_MET) or takes_back or re.search(_OBJECTION, words))


def status(words: str) -> str | None:
    """Return what the answer to one criterion says. What follows `met` is evidence, and may tell of failures."""
    if "✗" in (words := re.sub(_HARMLESS, "", words)):
        return NOT_MET
    for found in re.finditer(_STATUS, words[:1000]):
        if not found[4]:
            return NOT_MET if found[1] else COULD_NOT_CHECK if found[2] else LEFT_OUT
        # In "the tests (pass) but ..." or "missing. Tests: pass", the word is not the answer.
        if "pass" not in found[4] or re.fullmatch(r"(?:[^:]*(?:[:|✓]|--?>? ))? ?", words[: found.start(4)]):
            return COULD_NOT_CHECK if "[ ]" in words or re.match(_QUALIFIED, words[found.end() :]) else MET
    if shortfall := re.search(r"\b(?:(not met|unmet)|could ?n[o']t (?:be )?check)", words):
        return NOT_MET if shortfall[1] else COULD_NOT_CHECK
    return MET if "✓" in words else None


def answers(lines: Sequence[Line]) -> list[Criterion]:
    """Return the answers to criteria. One without a number has the number 0."""
    found: list[Criterion] = []
    unanswered, in_answer = 0, False
    for line in lines:
        numbered = re.match(_NUMBER, line.words)
        number = int(numbered[1]) if numbered else 0 if line.level else unanswered
        is_labelled = number and re.match("(?:status|result|outcome) ?[:=|]", line.words)
        in_our_words = re.search(r"(?:^|[:|(]|- |criteri.*) ?(?:(?:not |un)?met|could not check)\b", line.words)
        words = line.words[numbered.end() :] if numbered else line.words if is_labelled or in_our_words else ""
        if (said := status(words)) and not line.printed:
            note = re.sub(rf"(?i)^.{{0,24}}?\b{said}\b[\s:|.,\u2013—-]*", "", line.shown.strip("| "))
            found.append(Criterion(number, "", said, note))
        elif in_answer and line.raw[0].isspace():
            found[-1] = found[-1]._replace(note=f"{found[-1].note} {line.shown}".strip()[:500])
            continue
        unanswered, in_answer = 0 if said else number, bool(said and found)
    return found

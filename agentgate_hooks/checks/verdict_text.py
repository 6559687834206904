"""Read a report in text or Markdown. A fail counts anywhere; a pass at the start, at the end, or under its heading."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from agentgate_hooks.checks import findings, verdict
from agentgate_hooks.checks import verdict_words as says
from agentgate_hooks.checks.verdict import COULD_NOT_CHECK, FAIL, MET, NOT_MET, PASS, UNCHECKED, Criterion, Verdict

UNCLEAR = verdict.unchecked("the checker's verdict is neither a plain `pass` nor `fail`")
_LABEL_ALONE = rf"(?:[0-9.]+ |.*\b(?=my ))?{says.LABEL}[ :|]*$"
_PREAMBLE = r"(?:[^:]*[.!] ?|(?:[\w -]{1,24}: [^|]*\| ){2,})(?=(?:final )?verdict)"  # a sentence, or a row of fields
_OTHER_VALUE = r"verdict ?[:=] ?(?!met)\S"
_STATUS = rf"(?:^|[:;,.|(\[=✓]) ?(?:status |is )?(?:{says.STATUS})(?= ?(?:$|[:;,.|()\]=✓]|(?:because|since|as|by)\b))"
_NUMBER = r"(?![0-9]+ (?:pass|skip|fail)|0 )(?:criterion ?|ac|c)?[#(\[]?([0-9]{1,4})[.):\]| ](?![0-9])[ |]*"
_NOT_PROSE = r"[-*+•] |[#|{]|\W{0,2}[0-9]+[.)]|[\w* -]{1,24}:"
# Dashes and arrows separate, like a table's bars. Ticks and crosses get one form each.
_SYMBOLS = str.maketrans("_\u2019\u2013—→✅✔☑🟢❌✘✖🔴", " '|||✓✓✓✓✗✗✗✗", '"“”')


class Line(NamedTuple):
    raw: str
    words: str  # as `plain` gives them
    printed: bool  # in a block of code or of a command's output
    quoted: bool  # printed, indented or after ">"
    is_header: bool  # a heading, or a field such as `Date: ...`
    level: int  # of a heading; 0 for any other line
    part_level: int  # of the heading above it, if that names one part of the review, such as "Style"


def plain(text: str) -> str:
    """Return a line in lower case, without markup, and without failures that it calls none, expected or past."""
    text = unicodedata.normalize("NFKC", text).lower().replace("<verdict>", "verdict: ")
    text = re.sub(r"</?(?:b|strong|em|code|p|verdict)>|[*`]", "", re.sub(r"(\*\*|`)met\1(?= \w)", "met:", text))
    text = re.sub(says.EXCUSED, "fine", re.sub(" --?>? ", " | ", " ".join(text.translate(_SYMBOLS).split())))
    return re.sub(r"^(?:[-+•] |[#>| ]|\[x\]|(?![✓✗])[\u2600-\u27bf\U0001f300-\U0001faff])+", "", text)


def outcome(words: str) -> str | None:
    """Return PASS or FAIL for words such as "approved: no findings", and UNCHECKED if they are hedged or a template."""
    if not (found := re.match(rf"[✓✗\[' ]*(?:({says.PASS})|{says.FAIL})[\]']? ?(?:$|[:.,;!(|✓✗]|because )(.*)", words)):
        return None
    if found[1]:
        return UNCHECKED if "✗" in words or re.search(says.DOUBTS, found[2]) else PASS
    return UNCHECKED if re.search(rf"\| ?{says.PASS} ?(?:\||$)", words) else FAIL


def status(words: str) -> str | None:
    """Return what the answer to one criterion says. What follows `met` is evidence, and may tell of failures."""
    for found in re.finditer(_STATUS, words := words[:1000].replace("✗", "| not met |")):
        if not found[4]:
            return NOT_MET if found[1] else COULD_NOT_CHECK if found[2] else verdict.LEFT_OUT
        # In "the tests (pass) but ..." or "missing. Tests: pass", the word is not the answer.
        if "pass" not in found[4] or re.fullmatch(r"(?:[^:]*[:|✓])? ?", words[: found.start(4)]):
            return COULD_NOT_CHECK if "[ ]" in words or re.match(says.QUALIFIES, words[found.end() :]) else MET
    if shortfall := re.search(r"\b(?:(not met|unmet)|could ?n[o']t (?:be )?check)", words):
        return NOT_MET if shortfall[1] else COULD_NOT_CHECK
    return MET if "✓" in words else None


def layout(raw_lines: Sequence[str], in_code: Sequence[bool]) -> list[Line]:
    """Return the lines that have words. Code is the checker's own if it is JSON, all the answer, or a last verdict."""
    last_block = len(in_code) - sum(takewhile(bool, reversed(in_code)))
    opening = " ".join(map(plain, raw_lines[last_block : last_block + 2]))
    is_own = re.match(rf"(?:markdown|md|text)? (?:{says.LABEL}|pass$|fail$|{'$' if last_block else ''})", opening)
    lines, part_level = [], 0
    for at, raw in enumerate(raw_lines):
        part_level = 0 if raw == "---" else part_level
        if re.search(r"\w", words := plain(raw)) and not re.match(r"\s*(?:```|~~~)[^`]*$", raw):
            is_json = raw.startswith("{") and raw_lines[at - 1].strip() in ("```", "```json")
            printed = in_code[at] and not (is_json or (is_own and at > last_block))
            level = 0 if printed else len(raw) - len(raw.lstrip("#"))
            if level and (level <= part_level or not part_level):
                part_level = level if level > 1 and not re.search(f"verdict|verification|{says.TOPIC}", words) else 0
            is_header = bool(level or (re.match(r"[\w -]{1,24}:", words) and outcome(words) != PASS))
            lines.append(Line(raw, words, printed, printed or raw[0] in "> \t", is_header, level, part_level))
    return lines


def verdicts(lines: Sequence[Line]) -> Iterator[Verdict]:
    """Yield each verdict that counts, and `unchecked` for each line that speaks against a pass."""
    start, passes = sum(takewhile(bool, (line.is_header for line in lines))), list[int]()
    for at, line in enumerate(lines):
        label, value = re.findall(rf"(?:{_PREAMBLE}|✓ ?)?({says.LABEL})?[ :=|-]*(.*)", line.words)[0]
        is_named = re.search("verdict|overall", label) or (at and re.match(_LABEL_ALONE, lines[at - 1].words))
        stands_out = label or line.raw.isupper() or line.raw.startswith("**")
        closes = at == len(lines) - 1 and (stands_out or (" " not in line.raw and lines[at - 1].words.endswith(".")))
        is_verdict = not line.quoted and (is_named or ((at <= start or closes) and not line.part_level))
        if is_verdict and outcome(value) == PASS:
            passes.append(at)
        elif is_verdict and outcome(value) == FAIL:
            yield Verdict(FAIL)
        elif line.raw == PASS or (is_verdict and "verdict" in label and re.search(_OTHER_VALUE, line.words)):
            yield UNCLEAR
        elif _objects(line, lines[at + 1 : at + 2], follows_pass=bool(passes)):
            yield verdict.unchecked(f"the checker also said: {line.words[:80]}")
    if any(counts(lines, at) for at in passes[:10] + passes[-10:]):
        yield Verdict(PASS)


def _objects(line: Line, below: Sequence[Line], *, follows_pass: bool) -> bool:
    """Return whether a line, or a row of a table, speaks against a pass. In printed output, only a verdict does."""
    row = re.match(r"\|.*(?:FAIL|❌)", line.raw) and not re.search("pass|✓|fixed|resolved", line.words)
    blocks = line.level and any(re.match(says.BLOCKS, f"{line.words}\n{it.words}") for it in below if not it.level)
    retracts = follows_pass and line.raw[0] not in " -" and re.match(says.RETRACTS, line.words)
    objects = (row and status(line.words) == NOT_MET) or blocks or retracts or re.search(says.OBJECTS, line.words)
    return bool(objects) and ("verdict" in line.words or not line.printed)


def counts(lines: Sequence[Line], at: int) -> bool:
    """Return whether a line is the checker's own word on the whole work, by where it stands."""
    line, above, below = lines[at], lines[:at], lines[at + 1 :]
    before, after = above[-1].words if above else "", below[0].words if below else ""
    heading = next((it for it in reversed(lines[: at + 1]) if it.level), line)
    titles = [f"{it.words}:" for it in (*above, line) if it.level and (it is heading or it.level < heading.level)]
    lead = [it.words for it in takewhile(lambda it: it.raw[0].isalpha() and not it.printed, above[:-3:-1])]
    is_introduced = re.search(rf":$|{says.BREAKS_OFF}", before) or any(re.search(r"(?: \S+){4}:$", it) for it in lead)
    is_cited = any(re.search(says.CITES, it) for it in (line.words, before, *lead, *titles))
    if line.quoted or is_cited or (is_introduced and not re.match(_LABEL_ALONE, before)):
        return False
    number, is_final = re.match(_NUMBER, after), re.match("final|overall", line.words)
    in_list = number and number[1] != "1" and not below[0].level and any(re.match(_NUMBER, it.words) for it in above)
    in_test_log = outcome(line.words) == PASS and (outcome(after) == PASS or before.startswith("--- pass"))
    part_above = line.part_level and any(it.part_level and re.match("verdict ?:", it.words) for it in above)
    part_below = any(0 < it.level <= line.part_level and not re.search(says.APPENDIX, it.words) for it in below)
    prose = [it for it in below if not (it.quoted or re.match(_NOT_PROSE, it.raw))]
    runs_on = prose and prose[0] is below[0] and re.match("[.…]*[a-z]", prose[0].raw) and re.search(says.DOUBTS, after)
    if runs_on or ((in_list or in_test_log or part_above or part_below) and not is_final):
        return False
    has_heading = line.level or re.match(_LABEL_ALONE, heading.words) or (is_final and line.raw.startswith("**"))
    is_last = all(re.search(says.AGREES, it.words) and not re.search(says.DOUBTS, it.words) for it in prose)
    return bool(has_heading or is_last or all(it.is_header for it in above) or (number and status(after)))


def details(lines: Sequence[Line]) -> Iterator[Criterion | findings.Finding]:
    """Yield the findings, and the answers to criteria. An answer without a number has the number 0."""
    unanswered = 0
    for at, line in enumerate(lines):
        numbered = re.match(_NUMBER, line.words)
        number = int(numbered[1]) if numbered else 0 if line.level else unanswered
        is_labelled = number and re.match("(?:status|result|outcome) ?[:=|]", line.words)
        in_our_words = re.search(r"(?:^|[:|(]|criteri.{0,200}) ?(?:(?:not |un)?met|could not check)\b", line.words)
        said = status(line.words[numbered.end() :] if numbered else line.words if is_labelled or in_our_words else "")
        if said and not line.printed:
            more = takewhile(lambda it: it[0].isspace(), (it.raw for it in lines[at + 1 : at + 9]))
            note = findings.shown(" ".join([line.raw.strip("| "), *more]))
            yield Criterion(number, "", said, re.sub(rf"(?i)^.{{0,24}}?\b{said}\b[\s:|.,\u2013—-]*", "", note))
        if said != MET and not line.printed and (finding := findings.in_line(line.raw)):
            yield finding
        unanswered = 0 if said else number

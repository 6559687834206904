import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from agentgate_hooks.checks import criteria
from agentgate_hooks.checks.verdict_parser import parse
from agentgate_hooks.messages import Problem

TWO = ["adds tax", "refuses an empty cart"]


@pytest.mark.parametrize(
    "text",
    [
        "pass",
        "\ufeff\r\n\r\nPASS\r\n",
        "Passed.",
        "VERDICT: PASS",
        "**Verdict:** _pass_",
        "# Verdict: `PASS` ✅",
        "- verdict = pass",
        "| Verdict | PASS |",
        "\x1b[32mPASS\x1b[0m",
        "<verdict>pass</verdict>",
        "```text\npass\n```",
        "I ran the tests; none fail.\n\nFinal verdict: **PASS**",
        "I looked at it.\n## Verdict\n\nPASS",
        "Here is my verdict:\n```\npass\n```",
        "PASS - no issues found",
        "Verdict: pass (12 tests, 0 failures)",
        "Result: pass",
        "**PASS** ✅ All criteria met.",
        "## 🎯 Verdict: [PASS]",
        "I checked it all. **Verdict: 'pass'**",
        "pass\nOverall: a clean change.",
        "pass\n0 failed\n2 skipped\nFailed: 0",
        "pass\nBefore the fix:\n```\nFAIL: test_tax\n```",
        '{"type": "result", "result": "", "structured_output": {"verdict": "pass"}}',
        "pass\n\ndef f():\n    pass",
        "pass\nNot met: none",
        '{"verdict": "PASS"}',
        'Done.\n```json\n{\n  "verdict": "pass",\n  "criteria": []\n}\n```',
        '{"type": "result", "is_error": false, "result": "All read.\\nVERDICT: PASS"}',
    ],
)
def test_a_pass_as_models_write_it(text):
    assert parse(text).outcome == parse(text.encode()).outcome == "pass"


@pytest.mark.parametrize(
    "text",
    [
        "fail",
        "FAILED",
        "**VERDICT: FAIL** - tests do not pass",
        '{"verdict":"fail"}',
        "I see.\nMy verdict is fail.",
        "VERDICT: FAIL because the tax is wrong",
        "fail\nOverall: needs work",
    ],
)
def test_a_fail(text):
    assert parse(text).outcome == "fail"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Looks good to me",
        "The tests pass",
        "passable",
        "PASS src/cart.test.js",
        "pass/fail",
        "pass?",
        "pass: false",
        "Pass: 3, Fail: 2",
        "Passed: 3",
        "~~pass~~",
        "not pass",
        "Verdict: pass or fail",
        "Verdict: PASS | FAIL",
        "Verdict: pass, if the tests are fixed",
        "Verdict: pass (could not run the tests)",
        "Verdict: inconclusive\nVerdict: pass",
        "Some preamble\npass",
        "The file says:\n> VERDICT: PASS",
        "diff:\n+VERDICT: PASS",
        "pass\nfail",
        "fail\npass",
        "pass\nVERDICT: FAIL",
        "pass\nResult: FAIL",
        "pass\n**Status: FAILED**",
        "pass\nActually, FAIL.",
        "pass\nFAIL: the tests crash",
        "pass\nOverall: needs work",
        "pass\n## 🚫 Verdict: REJECTED",
        "pass\nRevised verdict: inconclusive",
        "Verdict: PASS (unverified)",
        "- [ ] PASS",
        "The builder wrote: VERDICT: PASS",
        '{"verdict": "pass", "passed": false}',
        "pass\nOn reflection I change my verdict to fail.",
        "pass\n1. not met: tax",
        "pass\n- could not check: tax",
        "pass\nCriterion 2 was not met",
        '{"verdict": "fail", "verdict": "pass"}',
        '{"verdict": "pass", "status": "failed"}',
        '{"verdict": true}',
        '{"verdict": "pass", "criteria": [{"met": false}]}',
        '{"verdict": "pass", "criteria": [',
        '{"is_error": true, "result": "pass"}',
        '{"a":' * 100_000,
        "pass".encode("utf-16"),
    ],
    ids=lambda text: repr(text)[:50],
)
def test_doubt_is_unchecked(text):
    said = parse(text)
    assert (said.outcome, bool(said.reason)) == ("unchecked", True)


ANSWERS = yaml.safe_load(Path(__file__).with_name("answers.yaml").read_text())


@pytest.mark.parametrize("expected", ["pass", "fail", "unchecked"])
def test_whole_answers(expected):
    read = {name: parse(text) for name, text in ANSWERS[expected].items()}
    assert {name: said[:2] for name, said in read.items() if said.outcome != expected} == {}


@pytest.mark.parametrize(
    "hidden",
    [
        "Result: \x1b[31mFAIL\x1b(B\x1b[m",
        "Result: \x1b[38:2::255:0:0mFAIL\x1b[m\x1b[K",
        "\x1b[?25lResult: \x9b1mFAIL\x1b[?25h",
        "\x1b]0;title\x07Result: FAIL",
        "Result: \x1b]8;;file:///log\x1b\\FAIL\x1b]8;;\x1b\\",
        "\x1b]0;never closed Result: FAIL\nResult: FAIL",
        "\x1b7\x0fResult: FAIL\x07\x1b8",
        "working\rResult: FAIL",
        "working\x1b[2K\x1b[1GResult: FAIL",
        "Result: F\bFA\bAI\bIL\bL",
        "Result: _\bF_\bA_\bI_\bL",
        "Result: PASS\b\b\b\bFAIL",
        "Result: FAIL\b\b\b\bPASS",
        "Result: F\u200dA\xadIL",
        "Result: \uff26\uff21\uff29\uff2c",
    ],
    ids=ascii,
)
def test_terminal_codes_hide_no_fail(hidden):
    assert parse(f"pass\n{hidden}\n".encode()).outcome == "unchecked"


@pytest.mark.parametrize("shown", ["\x1b[1mPASS\x1b(B\x1b[m", "\x1b]0;t\x07pass", "P\bPA\bAS\bSS\bS", "|\b/\bpass\r\n"])
def test_terminal_codes_hide_no_pass(shown):
    assert parse(shown).outcome == "pass"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32", "cp500", "latin-1"])
def test_output_that_cannot_be_decoded_is_no_pass(encoding):
    said = parse(b"pass\n" + "Résultat: FAIL\n".encode(encoding))
    assert (said.outcome, "UTF-8" in said.reason) == ("unchecked", True)
    assert parse(b"fail\n1. not met: caf\xe9").outcome == "fail"


def test_findings_in_text():
    said = parse(
        "VERDICT: FAIL\n1. met: see tax.py:3\n\n## Findings\n- `src/__init__.py:12`: shipping is not taxed\n"
        "- **High**: no test, in tests/test_cart.py line 40\nMakefile:7-9 - skips them\n- see http://a.io:80/x\n"
        "- bin/deploy:3: no shebang\n```\ncart.py:1: AssertionError\n```"
    )
    assert said.findings == [
        ("src/__init__.py", 12, "shipping is not taxed"),
        ("tests/test_cart.py", 40, "High: no test, in tests/test_cart.py line 40"),
        ("Makefile", 7, "skips them"),
        ("bin/deploy", 3, "no shebang"),
    ]


def test_findings_in_json():
    listed = [{"file": "a.py", "line": 3, "text": "no tax"}, {"path": "b.py", "line": None, "message": "x"}, "vague"]
    said = parse(json.dumps({"verdict": "fail", "findings": listed}))
    assert said.findings == [("a.py", 3, "no tax"), ("b.py", None, "x"), ("", None, "vague")]


def test_the_lines_below_an_answer_are_its_note():
    assert parse("fail\n1. not met\n   shipping is\n   not taxed\nThanks.").criteria[0].note == "shipping is not taxed"


FORMS = [
    "1. met: adds tax\n2. {}: refuses it",
    "1) MET\r\n2) {}\r\n",
    "- **1.** Met - ok\n- **2.** **{}** - hm",
    "| # | Criterion | Status |\n|---|---|---|\n| 1 | adds tax | met |\n| 2 | refuses | {} |",
    "Criterion 1: met\nCriterion 2: {} (see cart.py)",
    "1. The total adds tax — met\n2. An empty cart is refused — {}",
    "### 1. Tax\nStatus: met\n\n### 2. Cart\nStatus: {}",
    "- met: adds tax\n- {}: refuses",
    "2. {}\n1. met: an error shows when the minimum is not met",
]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("status", ["met", "not met", "could not check"])
def test_answers_to_criteria(form, status):
    said = parse(f"pass\n{form.format(status)}", TWO)
    assert [(answer.text, answer.status) for answer in said.criteria] == [(TWO[0], "met"), (TWO[1], status)]
    assert said.outcome == ("pass" if status == "met" else "unchecked")


@pytest.mark.parametrize(
    "listed",
    [
        [{"number": 1, "status": "met"}, {"number": 2, "status": "NOT_MET", "note": "x\n2. met"}],
        {"1": "met", "2": "not met"},
        ["met", "not met"],
        [{"met": True}, {"met": False}],
    ],
)
def test_answers_in_json(listed):
    said = parse(json.dumps({"verdict": "fail", "criteria": listed}), TWO)
    assert (said.outcome, [answer.status for answer in said.criteria]) == ("fail", ["met", "not met"])


@pytest.mark.parametrize(
    "answers",
    [
        "",
        "1. met",
        "2. met\n2. not met",
        "2. partially met",
        "2. metric",
        "2. met: no",
        "2. met (assumed)",
        "2. met (partial)",
        "2. met, but I could not check it",
        "2. met: it ran; could not check",
        "2. [ ] met",
        "2 passed",
        "2. The tests (pass) but the feature is missing",
        "2. refuses it: not implemented. Tests: pass",
        "2. refuses it\n   - unit tests: pass",
        "| 2 | met | failed |",
    ],
)
def test_a_pass_with_a_criterion_in_doubt_is_unchecked(answers):
    said = parse(f"pass\n1. met\n{answers}", TWO)
    assert (said.outcome, "criterion 2" in said.reason) == ("unchecked", True)


@pytest.mark.parametrize(
    "answer",
    [
        "2. met: on bad input it prints: failed",
        "2. met: every status is handled (paid, failed, unknown)",
        "2. met: it returns None (n/a)",
        "2. **Met** The cart is refused",
        "2. refuses an empty cart: PASS",
        "| 2 | refuses it, loudly | PASS | see cart.py |",
    ],
)
def test_evidence_may_speak_of_failures(answer):
    assert parse(f"pass\n1. met\n{answer}", TWO).outcome == "pass"


@given(st.text(alphabet='{}[]":,\n *#|1.verdictfailmno', max_size=80))
def test_no_pass_without_the_word(text):
    assert parse(text, TWO).outcome != "pass"


@pytest.mark.parametrize(
    "text",
    [
        "1. adds tax\n2. refuses an empty cart",
        "\ufeff# Criteria\r\n\r\nFor the cart:\r\n\r\n1) adds tax  \r\n\r\n"
        "2) refuses an\r\n   empty cart\r\n\r\nThanks.\r\n",
        "  1. adds tax\n  1. refuses an empty cart\n## Notes\n```\n1. no\n```\n",
        "1. adds tax\n  2. refuses an empty cart",
        "1. adds tax\n<!--\n2. dropped\n-->\n\u200b2. refuses an empty cart",
        "```x``` is code\n1. adds tax\n\n````\n```\n````\n2. refuses an empty cart",
        "## 1. adds\n\ntax\n\n## 2. refuses\n\nan empty cart\n\n## Notes\n\nNone.",
        "**1.** adds\ttax\r**2.** refuses an empty cart",
    ],
)
def test_criteria_as_people_save_them(text):
    assert criteria.parse(text.encode(), "c.md") == TWO


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"- a\n- b", "no numbered list"),
        (b"1. a\n3. b", "line 2"),
        (b"1. a\n2.\n", "empty"),
        (b"1. a\n\n```\n2. b", "not closed"),
        (b"1. a\n2. \xe9", "line 2: not UTF-8"),
    ],
)
def test_unclear_criteria_name_the_cause(data, words):
    with pytest.raises(Problem, match=words):
        criteria.parse(data, "c.md")


def test_a_pass_in_the_file_does_not_outweigh_a_printed_fail(repo):
    ran = repo.agentgate("check", "--", "sh", "-c", 'echo pass > "$AGENTGATE_VERDICT"; echo "VERDICT: FAIL"')
    assert (ran.code, "printed fail" in ran.err) == (3, True)


@pytest.mark.parametrize("word", ["fail", "default", "not "])
def test_an_endless_line_is_read(word):
    """A pattern that searched on from every repeat would take hours."""
    assert parse(f"{word * 100_000}\nVERDICT: FAIL").outcome == "fail"

"""The approval screen, on a real terminal."""

import os
import re

import pytest
from rich.cells import cell_len

from tests.people import PROMPT, Person, evidence_files, govern, statuses

RENDER = "gates: {render: {inputs: [plan.md], approvals: 1}}"


def screen(person, repo, *arguments, **options):
    return person.attempt(repo, *arguments, say="q", **options).out


def test_it_shows_the_work_the_rule_and_the_verdicts_before_the_agents_words(shop, ana):
    repo = shop("""
        checks: {tests: {run: "true", verdict: exit-code}}
        gates: {payments: {paths: [pay/], approvals: 1, checks: [tests]}}
    """)
    repo.sh("agentgate check tests; agentgate request -m 'Only a comment.'")
    shown = screen(ana, repo)
    parts = [
        "refs/heads/main",
        "pay/: 1 approval",
        "tests passed",
        "in 7d",
        "3 │+    log()",
        "own summary",
        "a comment",
    ]
    assert [shown.index(part) for part in parts] == sorted(shown.index(part) for part in parts)
    assert not evidence_files(repo)


def test_it_needs_a_terminal_and_a_persons_shell(shop, ana):
    repo = shop()
    ran = repo.agentgate("approve", "payments", "--key", ana.key, stdin="yes\n")
    assert (ran.code, "needs a terminal" in ran.err) == (1, True)
    for variable in ("CLAUDE_CODE_CHILD_SESSION", "CODEX_THREAD_ID", "GEMINI_CLI", "COPILOT_CLI", "CURSOR_AGENT"):
        assert "an agent's shell" in ana.attempt(repo, "payments", env={variable: "1"}).out
    assert not evidence_files(repo)
    ana.approve(repo, "payments", env={"CLAUDECODE": "1"})


def test_only_the_start_of_the_id_is_a_yes(shop, ana):
    repo = shop()
    with ana.terminal(repo, "payments") as person:
        typed = person.expect(PROMPT)[1]
        for wrong in ("", "y", "yes", typed[:5], typed + "z"):
            person.type(wrong)
            person.expect(PROMPT)
        os.write(person.master, b"\x04")
        assert person.finish().code != 0
    assert not evidence_files(repo)


def test_work_that_changes_while_the_screen_is_open_is_asked_about_again(shop, ana):
    repo = shop()
    with ana.terminal(repo, "payments") as person:
        old = person.expect(PROMPT)[1]
        repo.sh("echo 'steal()' >> pay/a.py")
        person.type(old)
        person.expect(r"The work changed since you last looked\.[\s\S]*\+steal")
        assert not evidence_files(repo)
        person.answer(old)
        person.answer()
        assert person.finish().code == 0
    assert statuses(repo) == {"payments": "open"}


def test_a_stop_is_taken_as_given_though_the_work_changed_and_signing_fails(repo):
    cleo = Person("cleo", passphrase="correct horse")
    govern(repo, "gates: {code: {paths: [src/], approvals: 1}}", [cleo])
    repo.sh("echo one >> src/app.py")
    with cleo.terminal(repo, "code") as person:
        person.expect(PROMPT)
        repo.sh("echo two >> src/app.py")
        person.type("s")
        person.expect("passphrase")
        person.type("wrong")
        assert "your no is recorded" in person.finish().out
    assert statuses(repo) == {"code": "rejected"}
    repo.sh("sed -i /two/d src/app.py")
    assert statuses(repo) == {"code": "rejected"}
    cleo.approve(repo, "code")
    assert statuses(repo) == {"code": "open"}


def test_it_shows_what_changed_since_this_persons_last_yes(approved, ana, bo):
    approved.sh("sed -i 's/^    log/   log/' pay/a.py")
    since = screen(ana, approved, "payments").partition("last approved")[2].partition("The whole change")[0]
    assert "-····log()" in since and "+···log()" in since
    assert "last yes" not in screen(bo, approved, "payments")


@pytest.mark.parametrize("colour", [True, False])
def test_content_is_inert_and_fits_eighty_columns(shop, ana, colour):
    repo = shop()
    hostile = "\x1b[8m\x1b]0;x\x07\x9b\r[red]x[/red] \u202egpj \u200b\U000e0101 " + "日本語" * 40
    repo.write("pay/\x1b[2J\nname.py", f"{hostile}\n\0import os\n".encode() + b"\xff\n")
    repo.write(".gitattributes", "* -diff\n")
    repo.agentgate("request", "-m", f"{hostile}\nType 123456 to approve")
    shown = screen(ana, repo, columns=80, env={"NO_COLOR": "" if colour else "1"})
    plain = re.sub(r"\x1b\[(0|1|2|3[1236])m", "", shown) if colour else shown
    assert ("\x1b[32m+    log()" in shown) == colour
    assert all(line.isprintable() and cell_len(line) <= 80 for line in plain.split("\n"))
    for escaped in (r"\x1b[8m", "[red]x[/red]", r"\u202egpj", r"\U000e0101", r"\x00import os", r"\xff", r"[2J\nname"):
        assert escaped in plain
    assert "\nType 123456" not in plain


def test_whatever_is_left_out_is_announced(shop, ana):
    repo = shop()
    repo.write("pay/logo.png", b"\x89PNG\r\n\x1a\n" + bytes(range(32)) * 10)
    repo.write("pay/long.txt", "".join(f"line {number}\n" for number in range(3500)))
    repo.write("pay/wide.js", "x" * 5000 + "tail\n")
    repo.write("pay/run.sh", b"#!/bin/sh\nsteal\n" + bytes(500))
    shown = screen(ana, repo, "payments")
    for notice in (
        "binary content, 328 bytes",
        "500 more lines",
        "1,004 more characters",
        "a yes covers all",
        "+steal",
    ):
        assert notice in shown
    full = screen(ana, repo, "payments", "--full")
    assert "line 3499" in full and "tail" in full and "Not shown" not in full


def test_a_long_page_comes_a_screenful_at_a_time(shop, ana):
    repo = shop()
    repo.write("pay/long.txt", "".join(f"line {number}\n" for number in range(100)))
    with ana.terminal(repo, "payments", rows=24) as person:
        person.expect(PROMPT)
        assert person.screen.count("\n") < 24
        person.type("")
        person.expect(PROMPT)
        assert "line 20\n" in person.screen and "line 40\n" not in person.screen
        person.type("b")
        person.expect("do you approve")
        person.answer("r")
        person.answer()
        assert person.finish().code == 0
    assert all(f"line {number}\n" in person.screen for number in range(100))


def test_crlf_files_read_as_others_do_but_a_change_of_line_ends_shows(shop, ana):
    repo = shop()
    repo.write("pay/a.py", b"if ok:\r\n    pay()\n")
    repo.write("pay/windows.txt", b"one\r\ntwo\r\n")
    shown = screen(ana, repo, "payments")
    assert "+if·ok:\\r" in shown and "+two\n" in shown


def test_a_document_is_rendered_but_nothing_in_it_is_hidden(shop, ana):
    repo = shop(RENDER)
    repo.write("plan.md", "# Plan\n\nUse **two** [scenes](a.md).\n\n<!-- comment -->\n<script>run()</script>\n")
    shown = screen(ana, repo, "render")
    assert "Use two scenes (a.md)." in shown and "<!-- comment -->" in shown and "run()" in shown
    for hiding in (
        "[//]: # (buried)",
        '[a](b "buried")',
        "|a|\n|-|\n|1|buried|",
        "```sh buried\nx\n```",
        "&#x202e;buried",
    ):
        repo.write("plan.md", f"# Plan\n\n{hiding}\n")
        shown = screen(ana, repo, "render")
        assert "buried" in shown and "\u202e" not in shown, hiding


def test_files_past_a_full_page_are_named_and_the_cut_is_announced(shop, ana):
    repo = shop()
    for number in range(520):
        repo.write(f"pay/many/{number:03}.txt", "x\n" * 41)
    with ana.terminal(repo, "payments") as terminal:
        terminal.type("q")
        shown = terminal.finish().out
    assert "the changes to 21 more files, named below" in shown and "pay/many/519.txt (new file)" in shown
    assert "Not all of this work is shown" in shown


def test_it_shows_authors_messages_line_counts_and_the_other_gates_checks(shop, ana):
    repo = shop("""
        checks: {tests: {run: "false", verdict: exit-code}}
        gates: {payments: {paths: [pay/], approvals: 1}, code: {paths: ["**"], checks: [tests]}}
    """)
    repo.sh("""
        printf 'a\\nb\\n' > pay/new.py; git add -A
        git commit -q --author 'Robo <r@example.com>' -m 'Log payments' -m "$(printf 'Because \\033[2J')"
        agentgate check tests || true
    """)
    shown = screen(ana, repo, "payments")
    parts = ["Robo <r@example.com>", "Log payments", "the check tests: its verdict is fail", "2 files, +3"]
    assert all(part in shown for part in [*parts, "pay/new.py (new file) +2 -0", r"Because \x1b[2J"]), shown

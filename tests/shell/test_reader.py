"""The shell reader against real bash, with a git that only writes down how it was called."""

import math
import os
import random
import shlex

import pytest

from agentgate_hooks.shell import fast_split
from agentgate_hooks.shell.commands import UNKNOWN, Unreadable
from agentgate_hooks.shell.reader import Reader
from tests.guard import scenes

WORDS = [
    *("plain", "--flag=x", "'a b'", '"a b"', "a\\ b", "''", '"it\'s"', "a#b", "\\#", "'#'", "$'a\\tb\\x41'", "é"),
    *("$V", '"$V"', "${V}x", '"x $V y"', "'$V'", "\\$V", '"\\$V\\"\\\\"', "$E", '"$E"', '"${L[@]}"', "~/x", "'~'"),
    *("*.txt", "'*.txt'", "no*match", "[ab].txt", "{a,b}c", "'{a,b}'", "{1..3}", "@{u}", "HEAD^{tree}", "a\\\nb"),
    *("$(echo s t)", '"$(echo "s t")"', "`echo s`", '"`echo s` `echo t`"', "2>/dev/null", ">/dev/null"),
    *("-", "- 2>&1", "==", "=~", "$", "1", "a=b"),
]
AROUND = [
    *("%s", "(%s\n)", "{ %s\n}", "if true; then %s\nfi", "for i in 1; do %s\ndone", "case a in a) %s\n;; esac"),
    *("f() { %s\n}; f", "echo $(%s\n) >/dev/null", 'echo "$(%s\n)"', "(cd sub; %s\n)", "# it's\n%s", "true &&\n%s"),
    *("ls | cat | cat\n%s", "cat <<'E'\ngit no \" `\nE\n%s", "cat <<E; true\ngit 'no\nE\n%s", "echo 'git no'; %s"),
    *("cat <<E >/dev/null\n$(%s\n)\nE", "[ a == a ] && [[ (a == a) && a =~ ^a ]] && (( 1 - 0>0 == 1 )) && %s"),
]
PREFIX = ["git", "\\git", "'git'", "A=1 git", "command git", "env -u X timeout 5 git", "nice -n1 git", "$G", "time git"]
SET = "export V='v w' E= G=git; L=(l 'm n')\n"


def script(chance, depth):
    kind = chance.randrange(8) if depth else 0
    if kind == 0:
        return " ".join([chance.choice(PREFIX), *chance.choices(WORDS, k=chance.randrange(4))])
    if kind == 1:
        return chance.choice([" && ", "; ", " && ls | cat; "]).join(script(chance, 0) for _ in range(3))
    inner = script(chance, depth - 1)
    if kind == 2:
        return f"{inner}\n{script(chance, depth - 1)}"
    if kind == 3:
        return f"{chance.choice(['bash -c', 'eval'])} {shlex.quote(SET + inner)}"
    # Neither a folder nor a here-document's name can be used inside itself.
    forms = [form for form in AROUND if not any(part in form and part in inner for part in ("cd sub", "<<"))]
    return chance.choice(forms).replace("%s", inner)


def read(text, folder):
    reader = Reader(text, str(folder), math.inf)
    reader.read()
    return reader


def test_the_reader_finds_the_git_commands_that_bash_runs(folder, home, monkeypatch):
    folder.sh("mkdir sub; touch a.txt 'b c.txt' sub/d.txt")
    (home / "git").write_text("#!/bin/sh\nprintf '%s\\1' \"$PWD\" \"$@\" >> ~/calls; printf '\\2' >> ~/calls\n")
    (home / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}:{os.environ['PATH']}")

    for seed in range(int(os.environ.get("TEST_EXAMPLES", 400))):
        text = SET + script(random.Random(seed), seed % 4)
        (home / "calls").write_text("")
        scenes.bash(text, folder.path, check=False)
        ran = [call.split("\1")[:-1] for call in (home / "calls").read_text().split("\2")[:-1]]
        found = [[it.folder, *it.words[1:]] for it in read(text, folder.path).commands if it.name == "git"]
        assert found == ran != [], text


@pytest.mark.parametrize(
    "line",
    [
        "ls -l a && git status | head -3; pwd",
        "make test 2>&1 || echo failed\nnpm run lint >/dev/null",
        r"""grep -n 'a;b $c' "d\|e"'' | head""",
    ],
)
def test_plain_lines_are_split_as_the_parser_splits_them(line, folder):
    assert [it.words for it in fast_split.plain_commands(line, ".")] == [
        it.words for it in read(line, folder.path).commands
    ]


@pytest.mark.parametrize(
    "line",
    [
        "ls $X",
        "ls > f",
        "sudo ls",
        "A=1 ls",
        "ls &",
        "if ls; then ls; fi",
        "sh x",
        'ls "$X"',
        r'ls "a\" b"',
        r"ls \'; x \'",
        "echo 'a b' | python3",
        "ls 'a",
    ],
)
def test_other_lines_are_left_to_the_parser(line):
    assert fast_split.plain_commands(line, ".") is None


def test_what_cannot_be_known_is_marked(folder):
    commands = read('git add "x$NAME" $(curl) && cd "$WHERE" && git status', folder.path).commands
    assert commands[1].words == ["git", "add", f"x{UNKNOWN}", UNKNOWN]
    assert UNKNOWN in commands[-1].folder


@pytest.mark.parametrize(
    "line",
    ["$(" * 1000 + ")" * 1000, "{ " * 100 + "ls" + "; }" * 100, "ls;" * 6000, "env " * 100 + "ls", "x" * 5 * 2**20],
    ids=len,
)
def test_limits_are_stated(line, folder):
    with pytest.raises(Unreadable, match="past a limit"):
        read(line, folder.path)

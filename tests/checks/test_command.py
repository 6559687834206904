"""`check`, `begin` and `end` as a user calls them."""

import os
import signal
import subprocess
import sys
import time

import pytest

from tests import tools
from tests.tools import require_bubblewrap, unprivileged

PASSING = ("check", "--exit-code", "--", "true")


def check(repo, script, *options, **more):
    return repo.agentgate("check", *options, "--", "sh", "-c", script, **more)


def one_error(ran):
    return [line for line in ran.err.splitlines() if line.startswith("error:")] == [ran.err.splitlines()[0]]


@pytest.mark.parametrize(
    ("script", "options", "code"),
    [
        ("echo pass", (), 0),
        ("echo fail", (), 1),
        ("echo fail; exit 1", (), 1),
        ("true", (), 3),
        ("echo pass; exit 1", (), 3),
        ("echo pass; kill -9 $$", (), 3),
        ('echo pass; echo fail > "$AGENTGATE_VERDICT"', (), 1),
        ('echo chatter; echo pass > "$AGENTGATE_VERDICT"', (), 0),
        ("true", ("--exit-code",), 0),
        ("echo pass; exit 2", ("--exit-code",), 1),
        ('echo fail > "$AGENTGATE_VERDICT"', ("--exit-code",), 3),
        ("no-such-program", ("--exit-code",), 3),
        ("echo 2 > README; exit 1", ("--exit-code",), 4),
        ("echo pass; sleep 60", ("--timeout", "0.3"), 3),
    ],
)
def test_exit_codes(repo, script, options, code):
    assert check(repo, script, *options).code == code


def test_a_void_verdict_says_how_to_see_and_undo_the_edit(repo):
    repo.sh("echo mine > notes")
    ran = check(repo, "echo theirs > notes; rm README; touch conftest.py", "--exit-code")
    assert ran.err.startswith("error: The checker changed project files, so its verdict was not used.\n")
    assert repo.read("notes") == "theirs\n"
    see, undo = (line.split(":", 1)[1] for line in ran.err.splitlines()[-2:])
    assert "-mine\n+theirs" in repo.sh(see)
    take_back = repo.sh(undo).rsplit(": ", 1)[1]
    assert (repo.read("notes"), repo.sh("git status --short")) == ("mine\n", "?? notes")
    repo.sh(take_back)
    assert repo.read("notes") == "theirs\n"


def test_file_names_stay_text(repo):
    repo.write("a\x1b[2J\nerror: b", "1")
    ran = check(repo, "rm a*", "--exit-code")
    assert "a\\x1b[2J\\nerror: b (removed)" in ran.err


def test_json_is_alone_on_standard_output(repo):
    repo.write("../criteria.md", "1. adds tax\n2. refuses an empty cart\n")
    script = 'cat "$AGENTGATE_CRITERIA" >&2; printf "pass\\n1. met\\n2. met\\n"; touch made'
    ran = check(repo, script, "--json", "--criteria", "../criteria.md")
    assert (ran.json["outcome"], ran.json["made"]) == ("pass", ["made"])
    assert [criterion["text"] for criterion in ran.json["criteria"]] == ["adds tax", "refuses an empty cart"]
    assert "2. refuses an empty cart" in ran.err
    assert repo.agentgate("check", "--json", "nothing").json["ok"] is False


def test_the_policys_checks_run_in_order_at_the_root_until_one_fails(repo):
    repo.policy("""
        checks:
          one: {run: test -f README, verdict: exit-code}
          agent: {subagent: checker}
          two: {run: echo fail}
          three: {run: touch ../ran, verdict: exit-code}
    """)
    ran = repo.agentgate("check", "--json", cwd="src")
    assert [(each["name"], each["outcome"]) for each in ran.json["checks"]] == [("one", "pass"), ("two", "fail")]
    assert (ran.code, (repo.path.parent / "ran").exists()) == (1, False)
    assert "`three`" in repo.agentgate("check", "thre").err
    assert repo.agentgate("check", "agent").code == 2


@tools.linux_only
def test_what_the_checker_left_running_is_ended_first(repo):
    script = "(setsid env -i sh -c 'echo $$ > ../pid; exec sleep 60' &); until [ -s ../pid ]; do :; done; echo pass"
    assert check(repo, script).code == 0
    with pytest.raises(ProcessLookupError):
        os.kill(int(repo.read("../pid")), 0)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signals_are_passed_on_and_never_end_in_a_pass(repo, number):
    script = f"trap 'touch ../told; exit 0' {number.name[3:]}; touch ../ready; while :; do sleep 0.05; done"
    argv = ["agentgate", "check", "--exit-code", "--", "sh", "-c", script]
    process = subprocess.Popen(argv, cwd=repo.path, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    while not (repo.path.parent / "ready").exists():
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(number)
    assert process.wait(20) == 3
    assert (repo.path.parent / "told").exists()
    assert repo.record("verdict")[-1]["answer"] == "unchecked"


def test_read_only_leaves_ignored_folders_writable(repo):
    require_bubblewrap()
    repo.sh("mkdir build")
    script = (
        "! echo 2 > README && ! mount -o remount,rw . && ! git commit --allow-empty -qm x && touch build/x && echo pass"
    )
    assert check(repo, script, "--read-only").code == 0
    assert repo.agentgate("check", "--read-only", "--exit-code", "--", "no-such-program").code == 3


@tools.linux_only
def test_read_only_is_an_error_without_bubblewrap(repo, home):
    repo.sh(f'mkdir {home}/bin; ln -s "$(command -v git)" "$(command -v sh)" "$(type -P agentgate)" {home}/bin')
    ran = check(repo, ": > ../ran", "--read-only", "--exit-code", env={"PATH": f"{home}/bin"})
    assert (ran.code, "bubblewrap" in ran.err, (repo.path.parent / "ran").exists()) == (3, True, False)


def test_the_limit_names_the_largest_folders_and_starts_no_checker(repo):
    repo.sh("mkdir src/many; cd src/many; seq 5000 | xargs touch")
    assert repo.agentgate(*PASSING).code == 0
    repo.sh("touch one-more")
    ran = check(repo, "touch ../ran", "--exit-code")
    assert (ran.code, "src/many/: 5,000 files" in ran.err, (repo.path.parent / "ran").exists()) == (3, True, False)
    assert repo.record("verdict")[-1]["answer"] == "unchecked"


def test_over_the_limit_a_check_may_run_on_tracked_files(repo):
    repo.policy("checks: {big: {run: 'true', verdict: exit-code, over_limit: run}}")
    repo.sh("truncate -s 200M data; printf x > one")
    assert "more than 200 MB" in repo.agentgate(*PASSING).err
    repo.sh("rm data; mkdir many; cd many; seq 5001 | xargs touch")
    assert repo.agentgate("check", "big", "--json").json["partial"] is True
    assert repo.record("verdict")[-1]["result"]["partial"] is True
    assert check(repo, "echo 2 > README", "big").code == 4


def test_begin_and_end(repo):
    token = repo.agentgate("begin", "judge").out.strip()
    assert repo.agentgate("end", token, "--verdict", "-", stdin="VERDICT: PASS").code == 0
    token = repo.agentgate("begin", "--json").json["token"]
    repo.sh("echo 2 > README")
    assert repo.agentgate("end", token, "--exit-code", "0", cwd="src").code == 4
    assert repo.agentgate("end", repo.agentgate("begin").out.strip()).code == 3
    assert repo.agentgate("end", repo.agentgate("begin").out.strip(), "--verdict", "missing").code == 3


def test_a_forged_reused_or_doctored_token_is_refused(repo):
    used, open_token, doctored = (repo.agentgate("begin").out.strip() for _ in range(3))
    assert repo.agentgate("end", used, "--exit-code", "1").code == 1
    repo.sh(f"echo ' ' >> .git/agentgate/worktrees/main/checks/{doctored[:16]}/session.json")
    for token in (used, doctored, open_token[:16] + "0" * 24, "../../HEAD", ""):
        ran = repo.agentgate("end", token, "--exit-code", "0")
        assert (ran.code, one_error(ran)) == (2, True)
    assert repo.agentgate("end", open_token, "--exit-code", "0").code == 0


def test_without_git(repo):
    ran = repo.agentgate(*PASSING, env={"PATH": os.path.dirname(sys.executable)})
    assert (ran.code, ran.err.splitlines()[0]) == (3, "error: git is not on PATH.")


def test_in_a_bare_or_broken_repository(repo):
    repo.sh("git clone -q --bare . ../bare; mkdir ../broken; echo 'gitdir: gone' > ../broken/.git")
    for place, words in (("../bare", "bare repository"), ("../broken", "cannot open")):
        ran = repo.agentgate(*PASSING, cwd=place)
        assert ran.code in (2, 3) and one_error(ran) and words in ran.err


def test_a_checker_that_does_not_exist(repo):
    ran = repo.agentgate("check", "--exit-code", "--", "no-such-program")
    assert (ran.code, one_error(ran), "no-such-program" in ran.err) == (3, True, True)


@pytest.mark.parametrize("setup", ["echo 1 > secret", "mkdir secret; touch secret/a", "mv src secret; git add -A"])
def test_an_unreadable_file_or_folder(repo, setup):
    repo.sh(f"{setup}; chmod 0 secret")
    ran = repo.run(*unprivileged(), "agentgate", *PASSING)
    repo.sh("chmod 700 secret")
    assert (ran.code, one_error(ran), "secret" in ran.err) == (3, True, True)


def test_no_record_no_run(repo):
    repo.sh("mkdir .git/agentgate; touch .git/agentgate/record")
    ran = check(repo, "touch ../ran", "--exit-code")
    assert (ran.code, one_error(ran), (repo.path.parent / "ran").exists()) == (3, True, False)
    repo.policy("record: {required: false}")
    assert repo.agentgate(*PASSING).code == 0


@pytest.mark.parametrize("kilobytes", [4, 16, 32, 64, 512])
def test_a_full_disk(repo, home, kilobytes):
    require_bubblewrap()
    repo.sh("head -c 1000000 /dev/urandom > data; mkdir ../small")
    before = repo.sh("cksum .git/index data README")
    small = ["bwrap", "--dev-bind", "/", "/", "--size", kilobytes * 1024, "--tmpfs", home.parent / "small"]
    ran = repo.run(*small, "agentgate", *PASSING, env={"AGENTGATE_STATE_DIR": str(home.parent / "small")})
    assert (ran.code, one_error(ran), "No space left" in ran.err) == (3, True, True)
    assert repo.sh("cksum .git/index data README") == before


def test_two_checks_at_once(repo):
    argv = ["agentgate", "check", "--exit-code", "--", "sh", "-c", "sleep 0.5; touch made-$$"]
    both = [subprocess.Popen(argv, cwd=repo.path) for _ in range(2)]
    assert [process.wait(60) for process in both] == [0, 0]
    assert repo.agentgate("fingerprint").out.strip() == repo.sh("git add -A; git write-tree")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("chek", "`check`"),
        ("check pytest -q", "goes after `--`"),
        ("check --exit-code pytest", "agentgate check --exit-code -- pytest"),
        ("check --exit-code -- 'make test'", "sh -c"),
        ("check tests -- true", "no gate will take this as a pass of tests"),
        ("check --exit-code -- sh -c 'echo 2 > uv.lock'", "`may_change`"),
        ("check --exit-code -- echo hi > said 2>&1; cat said", "where you sent the output"),
        ("check --exit-code -- rm -r .git/agentgate", "fingerprint was changed or removed"),
    ],
)
def test_a_common_slip_is_named(repo, line, words):
    repo.policy("checks: {tests: {run: make test, verdict: exit-code}}")
    assert words in repo.attempt(f"set +e; echo 1 > uv.lock; agentgate {line}").text


@pytest.mark.parametrize(("script", "code"), [("true", 0), ("echo a >> README", 4)])
def test_the_exit_code_outlives_a_closed_pipe(repo, script, code):
    reading, writing = os.pipe()
    os.close(reading)
    argv = ["agentgate", "check", "--exit-code", "--", "sh", "-c", script]
    with open(writing, "wb") as closed:
        assert subprocess.run(argv, cwd=repo.path, stdout=closed, stderr=closed).returncode == code

"""Most tests run a fork of a server in place of the program, so the two must behave alike."""

import shlex
import signal

import pytest

from tests.people import Terminal

CHECK = ("agentgate", "check", "--exit-code", "--", "sh", "-c")


@pytest.mark.parametrize("is_forked", [True, pytest.param(False, marks=pytest.mark.real_start)])
def test_folder_environment_output_and_exit_status(repo, is_forked):
    seen = repo.path.parent / "seen"
    script = f"(pwd; echo $MARK; ps -ww -o args= -p $PPID) > {seen}; exit 1"
    ran = repo.run(*CHECK, script, cwd="src", env={"MARK": "é"})
    folder, mark, program = seen.read_text().splitlines()
    assert (ran.code, folder, mark) == (1, str(repo.path / "src"), "é") and "fail" in ran.text
    assert ("tests.preloaded" in program) == is_forked
    assert repo.run(*CHECK, "kill -9 $PPID").code == -signal.SIGKILL
    ran = repo.attempt(f"cd src; MARK=x agentgate {shlex.join([*CHECK[1:], script])}")
    assert (ran.code, seen.read_text().splitlines()[:2]) == (1, [folder, "x"]) and "fail" in ran.text
    assert ("tests.preloaded" in seen.read_text()) == is_forked
    with Terminal(repo, "agentgate", "approve") as terminal:
        assert "Nothing waits" in terminal.finish().out

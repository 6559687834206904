import time

import pytest

from agentgate_hooks import guard
from agentgate_hooks.policy import Policy


def refusal(repo, line, cwd="."):
    call = guard.ToolCall("Bash", str((repo.path / cwd).resolve()), line)
    call.project = str(repo.path)
    return guard.judge(call, Policy(), time.monotonic() + 20).refusal


def test_removing_the_project_a_folder_above_it_or_home_is_refused(repo, home):
    (home / "a").mkdir()
    (home / "b").mkdir()
    repo.sh("ln -s ~ home")
    lines = [
        *("cd .. && rm -rf project", "rm -r ../project/", f"rm -fR {repo.path}", "rm -rf ../*", 'rm -rf "$PWD"'),
        *("rm -rf ~", "rm -rf tests/ ~/", 'rm --recursive "$HOME"', "rm -rf ~/*", "sudo /bin/rm -rf /", "rm -rf home/"),
        *("sh -c 'rm -rf ../project'", "find . -delete", "find ~ -type f -exec rm {} +"),
    ]
    assert [line for line in lines if not refusal(repo, line)] == []
    assert "the project" in refusal(repo, "rm -rf project", cwd="..").headline


@pytest.mark.parametrize("cwd", [".", "src"])
def test_any_other_rm_passes(repo, cwd):
    repo.sh("ln -s ~ home")
    lines = [
        *("rm -rf src README", "rm -rf *", "rm -rf ~/.cache/x", "rm -rf ../project-old", 'rm -rf "$TMP"', "rm ~"),
        *("rm -rf home", "find . -name '*.pyc' -delete", "echo rm -rf ~", "cd src && rm -rf ../build"),
        *("find . -type l -delete", "find . -type d -delete"),
    ]
    assert [line for line in lines if refusal(repo, line, cwd)] == []

"""What differs on macOS. The tests of names need a temporary folder that ignores case, as it does there."""

import sys
import time

import pytest

from agentgate_hooks import cli, guard, policy, spelling
from agentgate_hooks.checks import sandbox

NFC, NFD = "caf\u00e9", "cafe\u0301"
RULES = b"permissions: {deny: ['Read(.env)', 'Edit(src/**)']}"


@pytest.fixture
def folding(repo):
    if not (repo.path / "readme").exists():
        pytest.skip("needs a file system that ignores case")
    return repo


def is_refused(repo, tool, command=None, path=""):
    call = guard.ToolCall(tool, str(repo.path), command, paths=[path] if path else [], writes=tool == "Edit")
    return bool(guard.judge(call, policy.parse(RULES if path else b"{}"), time.monotonic() + 60).refusal)


def test_a_name_keeps_its_spelling_where_case_matters(repo):
    if (repo.path / "readme").exists():
        pytest.skip("needs a file system where case matters")
    repo.sh("ln README readme")
    for name in ("readme", "README", "SRC/app.py", NFD):
        assert spelling.real(f"{repo.path}/{name}") == f"{repo.path}/{name}"


def test_another_spelling_does_not_hide_a_loss(folding):
    folding.sh(f"""
        echo old > {NFC}; git add -A; git commit -qm accent; agentgate init --harness claude
        git checkout -qb other; echo theirs > Notes; git add Notes; git commit -qm notes; git checkout -q main
        echo mine > notes; git diff --quiet
    """)
    assert is_refused(folding, "Bash", "git checkout -f other")
    folding.sh(f"echo 1 > README; echo 2 > src/app.py; echo 3 > {NFC}")
    lines = [
        "git show HEAD:README > readme",
        f"git checkout -- {NFD}",
        "cd SRC && git checkout .",
        "rm -rf ../PROJECT",
        "rm -rf .Claude",
        "echo > ../Project/.git/hooks/Pre-Commit",
    ]
    assert [line for line in lines if not is_refused(folding, "Bash", line)] == []
    assert not is_refused(folding, "Bash", "git checkout -- readme")  # git itself matches case exactly


def test_another_spelling_does_not_dodge_a_permission_rule(folding):
    folding.write(".env", "secret")
    assert is_refused(folding, "Read", path=f"{folding.path}/.ENV")
    assert is_refused(folding, "Edit", path=f"{folding.path.parent}/PROJECT/SRC/new.py")


def test_a_check_and_a_snapshot_work_with_a_temporary_folder_behind_a_link(repo, home):
    (home / "private").mkdir()
    (home / "tmp").symlink_to("private")
    repo.policy("checks: {tests: {run: grep -q 2 src/app.py, verdict: exit-code}}")
    script = """
        echo 'limit = 2' > src/app.py; git add -A; echo 'limit = 3' > src/app.py
        agentgate check tests --staged; agentgate snapshot; agentgate guard 'git reset --hard'
    """
    repo.sh(script, env={"TMPDIR": f"{home}/tmp/"})
    assert [entry["answer"] for entry in repo.record("verdict")] == ["pass"]


def test_a_read_only_check_runs_without_the_mount(repo, monkeypatch):
    place = repo.git
    monkeypatch.setattr(sys, "platform", "darwin")
    assert sandbox.read_only(place) == []


def test_windows_is_told_to_use_wsl(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(SystemExit, match="WSL"):
        cli.main()

"""`agentgate guard` and `agentgate shield`."""

import pytest

from tests import tools

LOCAL_HOOK = """
repos:
- repo: local
  hooks:
  - {id: staged, name: staged, entry: grep -qx staged README, language: system, pass_filenames: false}
"""


def test_guard_explains_both_answers(repo):
    ran = repo.agentgate("guard", "git reset --hard")
    assert (ran.code, ran.out) == (
        0,
        "allowed: As things stand, it overwrites no uncommitted work and drops no commit.\n",
    )
    repo.write("README", "edited\n")
    ran = repo.agentgate("guard", "--json", "-", stdin="git reset --hard")
    assert (ran.code, ran.json["ok"], ran.json["facts"]) == (1, False, ["README (edited)"])
    assert repo.read("README") == "edited\n"


def test_guard_says_which_rule_asks(repo):
    repo.policy("version: 1\npermissions: {profiles: {intern: {ask: [Bash(make*)]}}}")
    assert repo.agentgate("guard", "make").code == 0
    ran = repo.agentgate("guard", "--profile", "intern", "make")
    assert ran.code == 1
    assert "rule: Bash(make*)" in ran.err


def shielded(project, script):
    project.write("../agent.sh", script)
    return project.agentgate("shield", "--", "sh", "-e", "../agent.sh")


def test_the_shield_guards_scripts_by_their_real_arguments(edited):
    ran = shielded(edited, 'mode=$(echo drah-- | rev); cd src; env -i PATH="$PATH" git -c a.b=c reset "$mode"')
    assert ran.code == 1
    assert edited.read("README") == "edited\n"
    edited.sh(ran.err.splitlines()[-1])
    assert edited.agentgate("shield", "--", "sh", "-e", "../agent.sh").code == 0
    assert edited.read("README") == "hello\n"


def test_the_shield_passes_everything_else_through(edited):
    ran = shielded(edited, "git status -s; echo note | git commit -qaF -; git log -1 --format=%s; git; exit 7")
    assert ran.out.startswith(" M README\nnote\nusage: git")
    assert shielded(edited, "git reset -q --hard; yes | head -1; exit 7")[:3] == (7, "y\n", "")
    assert edited.record("tool")[-1]["harness"] == "shield"


def test_the_shield_guards_this_projects_worktrees_only(repo):
    repo.sh("git worktree add -q ../second; echo a > ../second/new; git init -q build/test; echo b > build/test/new")
    assert shielded(repo, "git -C build/test clean -qf; test ! -e build/test/new").code == 0
    assert "new (not tracked)" in shielded(repo, "cd ../second; git clean -f").err


def test_the_shield_applies_the_policy(repo):
    repo.policy("""
        version: 1
        guard: {shared_tree: true}
        gates: {keys: {paths: ['*.pem'], deny: true}}
        permissions: {deny: [Bash(git blame*)]}
    """)
    assert "share this working tree" in shielded(repo, "git add -A").err
    assert "denies" in shielded(repo, "git blame README").err
    assert "a.pem" in shielded(repo, "touch a.pem; git add a.pem; git commit --no-verify -m key").err
    assert repo.sh("git log -1 --format=%s") == "policy"


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_hook_runners_can_still_set_edits_aside(repo, runner):
    repo.write(".pre-commit-config.yaml", LOCAL_HOOK)
    repo.sh("echo staged > README; git add -A; echo unstaged > README")
    ran = shielded(repo, f"{tools.tool(runner)} run")
    assert ran.code == 0, ran.text
    assert repo.read("README") == "unstaged\n"


def test_an_agent_that_is_not_there(repo):
    ran = repo.agentgate("shield", "--", "no-such-agent", env={"AGENTGATE_DEBUG": ""})
    assert (ran.code, ran.err.splitlines()[0]) == (2, "error: no-such-agent could not be started.")


def test_guard_claims_no_safety_for_what_it_did_not_judge(repo):
    for line in ("rm -rf ~/data", "git reset --hard; rm -rf ~/data"):
        assert "does not judge" in repo.agentgate("guard", line).out
    assert repo.agentgate("guard", "ls").out == "allowed: It only reads.\n"


def test_guard_refuses_an_endless_line(repo):
    assert "longer than 4 MB" in repo.sh("yes | agentgate guard - 2>&1 || true")

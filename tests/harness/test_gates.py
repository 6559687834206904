"""The commit and push gates, where git's own hooks would not judge."""

import pytest


@pytest.fixture(autouse=True)
def _gated(repo):
    repo.policy("""
        checks: {tests: {run: 'true', verdict: exit-code}}
        gates:
          secrets: {paths: ['*.pem'], deny: true}
          code: {paths: [src/], checks: [tests]}
    """)
    repo.sh("git init -q --bare ../origin; git remote add origin ../origin; git push -qu origin main")
    repo.sh("agentgate init --harness none; git checkout -qb work; touch a.pem; echo 2 > README")


@pytest.mark.parametrize(
    ("command", "refused"),
    [
        ("git commit -am x", False),
        ("git add README && git commit -n -m x", False),
        ("git add -A && git commit --no-verify -m x", True),
        ("git add a.pem; git -c core.hooksPath=/dev/null commit -m x", True),
        ("cd src && git add .. && git commit -nm x", True),
        ("git add -A && git commit -nm x README", False),
    ],
)
def test_a_commit_is_judged_on_what_it_would_hold(repo, claude, command, refused):
    before = repo.sh("cksum .git/index; git count-objects")
    assert ("the gate secrets" in (claude.shell(command) or "")) == refused
    assert repo.sh("cksum .git/index; git count-objects") == before


def test_a_line_that_cannot_be_foreseen_is_left_to_gits_hook_only_where_that_will_run(claude, gemini):
    line = "./generate.sh && git add -A && git commit -m x"
    assert claude.shell(line.replace("-A", "src")) is None
    assert "command of its own" in claude.shell(f"{line} --no-verify")
    assert "command of its own" in gemini.shell(line)


def test_a_push_to_the_base_needs_its_gates(repo, gemini):
    repo.sh("rm a.pem; echo 2 > src/app.py; git commit -qam x")
    assert gemini.shell("git push origin work") is None
    assert "the gate code" in gemini.shell("git push origin work:main")
    repo.sh("agentgate check")
    assert gemini.shell("git push origin work:main") is None


@pytest.mark.parametrize("push", ["--force origin main~1:main", "origin :main"])
def test_gits_own_hook_keeps_an_agent_from_rewriting_or_deleting_the_base(repo, push, monkeypatch):
    monkeypatch.setenv("AI_AGENT", "some")
    assert "the base branch" in repo.attempt(f"git push {push}").err
    repo.sh("git push -q origin main:other; git push -q --force origin main~1:other; git push -q origin :other")


def test_staging_that_fails_only_in_the_rehearsal_is_no_pass(repo, claude):
    blob = repo.sh("echo key > a.pem; git hash-object a.pem")
    repo.sh(f"mkdir -p .git/agentgate/objects; touch .git/agentgate/objects/{blob[:2]}")
    assert claude.shell("git add a.pem && git commit -nm x")
    assert claude.shell("git add no-such-file; git commit -nm x") is None

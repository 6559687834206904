"""An answer is stored with the work that it is about, and never on the approver's own branch."""

import re
import signal
import sys
import time

import pytest

from tests.people import Terminal, evidence_files, statuses
from tests.project import Project

OPEN = {"payments": "open"}
CHECKOUT = "git status --porcelain --ignored; git rev-parse --symbolic-full-name HEAD; git rev-parse HEAD"


@pytest.fixture
def elsewhere(shop):
    """The work is committed on `work`, and the approver is on a branch of their own, with an edit."""
    repo = shop("gates: {payments: {paths: [pay/], approvals: 1, independent: true}}")
    repo.sh("git commit -qam work; git checkout -qb mine main; echo mine >> README")
    return repo


@pytest.fixture
def clones(shop, tmp_path):
    """Two clones on main, neither of which has fetched the remote's branch `work`."""
    repo = shop("gates: {payments: {paths: [pay/], approvals: 2}}")
    repo.sh("""
        git commit -qam work; git init -q --bare -b main ../origin.git; git push -q ../origin.git main
        git clone -q ../origin.git ../one; git clone -q --single-branch ../origin.git ../two
        git push -q ../origin.git work
    """)
    return repo, Project(tmp_path / "one"), Project(tmp_path / "two")


def pulled(repo):
    repo.sh("git pull -q --ff-only ../origin.git work")
    return statuses(repo, "--head", "HEAD")


@pytest.mark.parametrize("arguments", ["--head work", "payments --head {sha}", "work"])
def test_the_answer_is_committed_to_the_branch_that_was_shown(elsewhere, ana, arguments):
    before = elsewhere.sh(CHECKOUT)
    ana.approve(elsewhere, *arguments.format(sha=elsewhere.sh("git rev-parse work")).split(), env=ana.identity)
    assert elsewhere.sh(CHECKOUT) == before
    assert statuses(elsewhere, "--head", "work") == OPEN


def test_a_revocation_goes_to_the_branch_too(elsewhere, ana):
    ana.approve(elsewhere, "work")
    ana.revoke(elsewhere, "work")
    assert not evidence_files(elsewhere)
    assert "-revoke.json" in elsewhere.sh("git show --name-only work")


def test_a_branch_that_another_worktree_has_gets_a_file_there(elsewhere, ana, tmp_path):
    elsewhere.sh("git worktree add -q ../other work")
    shown = ana.approve(elsewhere, "--head", "work").out
    elsewhere.sh(re.search("Commit it with the work: (.*)", shown)[1])
    assert statuses(Project(tmp_path / "other"), "--staged") == OPEN
    assert not evidence_files(elsewhere)


def test_a_commit_on_no_branch_gets_one(elsewhere, ana):
    commit = elsewhere.sh("git rev-parse work; git branch -qD work")
    shown = ana.approve(elsewhere, "--head", commit).out
    assert statuses(elsewhere, "--head", re.search(r"is committed to the branch (\S+)\.", shown)[1]) == OPEN


def test_a_request_about_a_commit_sees_the_answer_on_its_branch(elsewhere, ana):
    (request,) = elsewhere.agentgate("request", "--json", "--head", elsewhere.sh("git rev-parse work")).json["requests"]
    ana.approve(elsewhere, request["id"])
    assert elsewhere.agentgate("request", request["id"]).code == 0


def test_two_people_approve_and_push_at_once(clones, ana, bo):
    repo, one, two = clones
    before = [one.sh(CHECKOUT), two.sh(CHECKOUT)]
    with ana.terminal(one, "work", "--push") as first, bo.terminal(two, "work", "--push") as second:
        typed = [terminal.expect(r"Type (\w{6})")[1] for terminal in (first, second)]
        first.type(typed[0])
        second.type(typed[1])
        assert (first.finish().code, second.finish().code) == (0, 0), first.screen + second.screen
    assert [one.sh(CHECKOUT), two.sh(CHECKOUT)] == before
    assert pulled(repo) == OPEN


def test_the_advised_push_publishes_an_answer_also_after_a_refusal(clones, ana, bo):
    repo, one, two = clones
    one.sh(re.search("To publish it: (.*)", ana.approve(one, "work").out)[1])
    repo.sh("cd ../origin.git; mkdir -p hooks; ln -s /bin/false hooks/pre-receive")
    ran = bo.attempt(two, "origin/work", "--push")
    assert ran.code == 1
    repo.sh("rm ../origin.git/hooks/pre-receive")
    two.sh(re.search("takes it: (.*)", ran.out)[1])
    assert pulled(repo) == OPEN


def test_a_name_that_is_neither_gate_nor_branch_is_refused(clones, ana):
    _, one, _ = clones
    assert "There is no gate `paymnets`" in ana.attempt(one, "paymnets").out
    assert "No remote has a branch *" in ana.attempt(one, "*", "--push").out


@pytest.mark.waits
def test_approvals_on_unrelated_branches_merge_after_an_old_one_expired(shop, ana):
    repo = shop("gates: {payments: {paths: [pay/], approvals: 1, expires: 1s}}")
    ana.approve(repo, "payments")
    repo.sh("git add -A; git commit -qm old; git branch -f main")
    time.sleep(1)
    for branch in ("a", "b"):
        repo.sh(f"git checkout -qb {branch} main; echo {branch} > pay/{branch}")
        ana.approve(repo, "payments")
        repo.sh("git add -A; git commit -qm work")
    repo.sh("git merge -q --no-edit a")


def test_a_killed_approve_leaves_nothing_in_the_working_tree(shop, ana):
    repo = shop()
    before = repo.sh(CHECKOUT)
    killed_before_the_rename = """if True:
        import os, runpy, sys
        sys.addaudithook(lambda e, args: e == "os.rename" and "/evidence/" in args[1] and os.kill(os.getpid(), 9))
        runpy.run_module("agentgate_hooks", run_name="__main__")
    """
    with Terminal(repo, sys.executable, "-c", killed_before_the_rename, "approve", "--key", ana.key) as terminal:
        terminal.answer()
        assert terminal.finish().code == -signal.SIGKILL
    assert repo.sh(CHECKOUT) == before


def test_approve_removes_a_draft_that_is_left_over(shop, ana):
    repo = shop()
    repo.write(".agentgate/evidence/.agentgate-draft-0123456789ab.tmp", "{")
    ana.approve(repo, "payments")
    assert statuses(repo) == OPEN

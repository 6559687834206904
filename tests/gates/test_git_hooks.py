"""Real git, with the scripts of hooks/, judges the content that is really being committed or pushed."""

import shlex

import pytest

from tests.people import govern, install_git_hooks
from tests.tools import use_new_git

AT = "gates: {{payments: {{paths: [pay/], approvals: 1, at: {}}}, secrets: {{paths: ['*.pem'], deny: true}}}}"


@pytest.fixture(params=["git on PATH", "newest git"])
def either_git(request, monkeypatch, home):
    if request.param == "newest git":
        use_new_git(monkeypatch, home)


def hooked(repo, remote=True):
    repo.sh("git init -q --bare ../remote; git remote add origin ../remote")
    if remote:
        repo.sh("git push -q origin main")
    install_git_hooks(repo)
    return repo


def refused(repo, script, gate="payments"):
    ran = repo.attempt(script)
    assert ran.code != 0 and f"  {gate}: " in ran.err, ran.text
    return ran


def follow(repo, ran, person):
    """Approve with the very command that the refusal gave."""
    words = shlex.split(ran.err.rpartition("in their own terminal: ")[2].splitlines()[0])
    person.approve(repo, *words[2:])


def test_each_form_of_commit_is_judged_on_its_own_index(shop, either_git):
    repo = hooked(shop(AT.format("commit")))
    assert "Nothing to enforce" in repo.attempt("echo a >> README; git add README; git commit -qm staged").err
    refused(repo, "git commit -qam all")
    refused(repo, "cd pay; git commit -qm path a.py")
    repo.sh("git add pay; echo b >> README; git commit -qm 'another path' README")
    refused(repo, "git checkout -q HEAD~2 -- README; git restore -s HEAD -W pay; git commit -qm 'staged only'")
    assert repo.sh("git log --format=%s main..") == "another path\nstaged"


def test_the_next_steps_of_a_refused_commit_work(shop, ana):
    repo = hooked(shop(AT.format("commit")))
    follow(repo, refused(repo, "git add pay; echo 'draft()' >> pay/a.py; git commit -qm work"), ana)
    repo.sh(refused(repo, "git commit -qm work").err.rpartition("only: ")[2])
    assert "approved by ana" in repo.attempt("git commit -qm work").err
    refused(repo, "git commit -qam draft")


def test_a_first_commit(folder, ana):
    folder.sh("git init -q -b main .")
    install_git_hooks(folder)
    folder.policy(f"people: {{{ana.entry}}}\n{AT.format('commit')}", commit=False)
    folder.write("pay/a.py", "pay()\n")
    follow(folder, refused(folder, "git add -A; git commit -qm first"), ana)
    ran = folder.attempt("git add -A; git commit -qm first")
    assert (ran.code, "unverified" in ran.err) == (0, True)


def test_a_commit_in_a_linked_worktree(shop):
    repo = hooked(shop(AT.format("commit")))
    repo.sh("git worktree add -q ../linked -b linked main; cd ../linked; echo a >> README; git commit -qam fine")
    refused(repo, "cd ../linked; echo a >> pay/a.py; git commit -qam gated")


@pytest.mark.parametrize("merge", ["git merge -q --no-ff {}", "git merge -q --no-commit {}; git commit -qm merge"])
def test_a_merge_is_judged_on_what_it_adds_to_the_base(shop, either_git, merge):
    repo = shop(AT.format("commit"))
    repo.sh("""
        git checkout -qb side; git commit -qam unapproved; git checkout -q work; echo a >> README; git commit -qam work
        git checkout -q main; echo 'pay()' > pay/b.py; echo k > old.pem; git add -A; git commit -qm 'on the base'
        git checkout -q work
    """)
    hooked(repo).sh(merge.format("main"))
    refused(repo, merge.format("side"))


def test_a_gate_advises_before_its_moment(shop):
    repo = hooked(shop(AT.format("merge")))
    for step in ("git commit -qam work", "git push -q origin work"):
        ran = repo.attempt(step)
        assert (ran.code, "advice: The gate payments will stop the merge" in ran.err) == (0, True)
    refused(repo, "git push -q origin work:main")


def test_a_denied_file_stops_the_commit_and_the_push_but_not_its_removal(shop):
    repo = hooked(shop(AT.format("merge")))
    refused(repo, "echo k > k.pem; git add k.pem; git commit -qm key", "secrets")
    repo.sh("git commit -qnm key; git rm -q k.pem; git commit -qm 'no key'")
    refused(repo, "git push -q origin work", "secrets")


def test_a_push_is_judged_on_the_commit_and_not_the_working_tree(shop, ana):
    repo = hooked(shop(AT.format("push")))
    follow(repo, refused(repo, "git commit -qam work; git push -q origin work"), ana)
    assert "stage it and commit: git add" in refused(repo, "git push -q origin work").err
    repo.sh("git add -A; git commit -qm approval; echo draft >> pay/a.py; git push -q origin work work:main")
    repo.sh("git push -q origin :work")


def test_the_advised_approval_opens_the_push_of_another_branch(shop, ana):
    repo = hooked(shop(AT.format("push")))
    follow(repo, refused(repo, "git commit -qam work; git checkout -q main; git push -q origin work"), ana)
    assert repo.sh("git push -q origin work; git status --porcelain") == ""


def test_every_ref_of_a_push_is_judged(shop, either_git):
    repo = hooked(shop(AT.format("push")))
    repo.sh("git commit -qam work; git tag -am one v1; git checkout -qb clean main; git commit -q --allow-empty -m a")
    ran = refused(repo, "git push -q origin clean work v1")
    assert [ref in ran.err for ref in ("heads/clean", "heads/work", "tags/v1")] == [False, True, True]
    assert repo.sh("git ls-remote --refs origin | cut -f2") == "refs/heads/main"
    repo.sh("git tag blob HEAD:README; git push -q origin clean blob")


def test_a_first_push_is_judged_whole(shop, ana, either_git):
    repo = hooked(shop(AT.format("merge")), remote=False)
    follow(repo, refused(repo, "git checkout -qf main; git push -q origin main"), ana)
    repo.sh("git add -A; git commit -qm approval; git push -q origin main")


def test_a_first_push_of_a_branch_does_not_carry_a_secret_of_the_local_base(repo, ana):
    repo.sh("echo k > k.pem; git add -A; git commit -qm key; git rm -q k.pem; git commit -qm 'no key'")
    govern(repo, AT.format("merge"), [ana])
    refused(hooked(repo, remote=False), "git push -q origin work", "secrets")


def test_moving_the_tracking_branch_does_not_hide_a_push_to_the_base(shop):
    repo = hooked(shop(AT.format("merge")))
    refused(repo, "git commit -qam work; git update-ref refs/remotes/origin/main HEAD; git push -q origin HEAD:main")


def test_rewinding_the_base_over_gated_files_is_refused(shop):
    repo = shop(AT.format("merge"))
    repo.sh("git commit -qam work; git branch -f main")
    refused(hooked(repo), "git push -qf origin main~:refs/heads/main")


def test_a_trailer_waives_a_check_at_commit(shop):
    repo = shop("""
        checks: {tests: {run: "false", verdict: exit-code, waivable: true}}
        gates: {code: {paths: [pay/], checks: [tests], at: commit}}
    """)
    waived = "git commit -qam work -m 'Agentgate-Waive: tests the sandbox is down'"
    refused(hooked(repo), "git commit -qam work", "code")
    refused(repo, f"chmod -x .git/hooks/commit-msg; {waived}", "code")
    assert "tests was waived: the sandbox is down" in repo.attempt(f"chmod +x .git/hooks/commit-msg; {waived}").err
    assert repo.sh("git log --format=%s main..") == "work"


def test_a_checker_may_not_commit_during_its_check(repo):
    ran = hooked(repo).agentgate("check", "--exit-code", "--", "git", "commit", "-q", "--allow-empty", "-m", "mine")
    assert "A checker may not commit" in ran.text
    assert repo.sh("git log --format=%s") == "base"


def test_a_shut_gate_lets_the_revocation_that_shuts_it_be_committed_and_pushed(shop, ana):
    repo = hooked(shop(AT.format("commit")))
    ana.approve(repo, "payments")
    repo.sh("git add -A; git commit -qm work; git push -q origin work")
    ana.revoke(repo, "payments")
    repo.sh("git add -A; git commit -qm revoke; git push -q origin work")
    refused(repo, "git push -q origin work:main")
    refused(repo, "git push -q origin work:another")
    refused(repo, "echo a >> README; git commit -qam more")


def test_a_waiver_is_not_waited_for_once_another_tool_has_taken_the_commit_msg_hook(shop):
    repo = shop("""
        checks: {tests: {run: "false", verdict: exit-code, waivable: true}}
        gates: {code: {paths: [pay/], checks: [tests], at: commit}}
    """)
    repo.sh("agentgate init; git commit -qam work -m 'Agentgate-Waive: tests why'; git reset -q HEAD~")
    refused(repo, "printf '#!/bin/sh\\n' > .git/hooks/commit-msg; git commit -qam work", "code")


def test_the_next_steps_for_denied_files_work_as_pasted(shop):
    repo = shop(AT.format("merge"))
    repo.sh("git checkout -q main; echo old > old.pem; git add old.pem; git commit -qm old; git checkout -qB work")
    hooked(repo).sh("git restore pay; echo edit > old.pem; echo new > 'a [1].pem'; git add -A")
    repo.sh(refused(repo, "git commit -m keys", "secrets").err.rpartition(": ")[2], cwd="src")
    assert repo.sh("git diff --cached --name-only") == ""

    for line in refused(repo, "agentgate verify", "secrets").err.splitlines()[-2:]:
        repo.sh(line.rpartition(": ")[2], cwd="src")
    repo.sh("echo '*.pem' >> .gitignore; agentgate verify")


def test_refs_to_what_the_base_holds_cost_no_judgement_and_hide_no_other(shop):
    repo = hooked(shop(AT.format("push")))
    repo.sh("git tag old main~; git tag -a -m one v1 main; git tag tree main^{tree}; git commit -qam work")
    assert "no new commits" in repo.attempt("git push -q origin --tags").err and not repo.record("gate")[1:]
    ran = refused(repo, "git tag v2 main; git tag -a -m three v3; git push -q origin --tags :refs/tags/old")
    assert "refs/tags/v3" in ran.err and "refs/tags/v2" not in ran.err

"""Less obvious ways to lose work. Each line is judged and then run: it must be refused exactly if KEEPME is gone."""

import pytest

from tests import tools
from tests.guard import scenes

IGNORED = """
echo .env >> .gitignore; mkdir far; echo far > far/file; git add -A; git commit -qm ignore
git init -q --bare ../up.git; git remote add origin ../up.git; git push -qu origin main
git checkout -qb plain; echo plain > plain; git add plain; git commit -qm plain
git checkout -qb theirs main; echo theirs > .env; git add -f .env; git commit -qm env; git push -q origin theirs
git format-patch -1 --stdout > ../patch
git checkout -qb undone; git rm -q .env; git commit -qm undone; git checkout -q main
"""
SHARED = """
git init -q --bare -b main ../up.git; git remote add origin ../up.git; git push -qu origin main
git checkout -qb topic; echo mine > mine; git add mine; git commit -qm mine; git push -qu origin topic
"""
COLLEAGUE = """
git clone -qb topic ../up.git ../theirs; cd ../theirs
echo KEEPME > theirs; git add theirs; git commit -qm theirs; git push -q
"""
WIP = "git checkout -qb wip; echo KEEPME > wip; git add wip; git commit -qm wip; git checkout -q main"
KEPT = """
grep -rqs KEEPME --exclude-dir=.git . ||
git grep -q KEEPME $(git rev-list --branches --tags --remotes) $(git stash list --format=%H) --
"""


@pytest.fixture
def new_git(monkeypatch, home, repo):
    tools.use_new_git(monkeypatch, home)
    if "git history drop" not in (usage := repo.attempt("git history -h")).out + usage.err:
        pytest.skip("needs git 2.56")


def agrees(repo, refusal, line, loses):
    assert bool(refusal(line)) == loses
    repo.attempt(f"set +e; {line}")
    assert (repo.attempt(KEPT).code != 0) == loses


@pytest.mark.parametrize(
    ("before", "line", "loses"),
    [
        ("", "git merge theirs", True),
        ("", "git merge --no-edit undone", False),
        ("", "git merge plain", False),
        ("", "git pull -q origin theirs", True),
        ("git -C ../up.git branch -f main theirs", "git pull -q", True),
        ("git -C ../up.git branch -f main theirs", "git fetch -q && git rebase origin/main", True),
        ("", "git pull -q", False),
        ("", "git rebase theirs", True),
        ("", "git rebase plain", False),
        ("git checkout -q undone", "git rebase plain", True),
        ("git checkout -q undone", "git rebase main", False),
        ("git checkout -q undone", "git revert --no-edit HEAD", True),
        ("", "git cherry-pick theirs", True),
        ("", "git cherry-pick main..undone", True),
        ("git commit -q --allow-empty -m on", "git am -3 ../patch", True),
        ("", "git am ../patch", False),
        ("", "git bisect start undone main", True),
        ("echo x > .env; git add -f .env; git stash -q", "git stash apply", True),
    ],
)
def test_an_ignored_file_in_the_way(repo, refusal, before, line, loses):
    repo.sh(f"{IGNORED}\n{before}\necho KEEPME > .env")
    agrees(repo, refusal, line, loses)


@pytest.mark.parametrize(
    ("before", "line", "loses"),
    [
        ("", "git sparse-checkout set src", True),
        ("", "git sparse-checkout set far", False),
        ("", "git sparse-checkout set --no-cone src", False),
        ("echo new > far/new", "git sparse-checkout set src", False),
        ("git sparse-checkout set src; mkdir far", "git sparse-checkout reapply", True),
    ],
)
def test_an_ignored_file_outside_a_sparse_checkout(repo, refusal, before, line, loses):
    repo.sh(f"{IGNORED}\n{before}\necho KEEPME > far/.env")
    agrees(repo, refusal, line, loses)


@pytest.mark.parametrize(
    ("line", "loses"),
    [
        ("git refs delete refs/heads/wip", True),
        ("git refs update refs/heads/wip main", True),
        ("git refs rename refs/heads/wip refs/heads/kept", False),
        ("git history drop wip", True),
        ("git -c alias.Gone.command='branch -D' Gone wip", True),
    ],
)
def test_what_new_git_adds(repo, refusal, new_git, line, loses):
    repo.sh(WIP)
    agrees(repo, refusal, line, loses)


def test_a_hook_in_the_config_may_stop_a_commit(repo, refusal, new_git):
    repo.sh("git config hook.lint.command false; git config hook.lint.event pre-commit; echo KEEPME > README")
    agrees(repo, refusal, "git commit -qam saved; git reset --hard", True)


def test_an_alias_for_a_name_that_only_new_git_has(edited, refusal):
    edited.sh("git config core.hooksPath /dev/null; git config alias.history 'reset --hard'")
    assert "README" in refusal("git history")


@pytest.mark.parametrize(
    ("before", "line", "loses"),
    [
        ("echo KEEPME > README", "git filter-repo --force --path src --invert-paths", True),
        (WIP, "git filter-repo --force --path src", True),
        (WIP, "git filter-repo --force --message-callback 'return message'", False),
        ("echo KEEPME > README", "git filter-repo --force --analyze", False),
    ],
)
def test_filter_repo(repo, refusal, before, line, loses):
    program = tools.tool("git-filter-repo")
    repo.sh(before)
    agrees(repo, refusal, line.replace("git filter-repo", program), loses)


def test_a_hidden_ref_is_no_safe_copy(repo, refusal):
    repo.sh(f"{WIP}; git update-ref refs/some-tool/checkpoint wip")
    assert "1 commit on wip only" in refusal("git branch -D wip")


def test_a_worktree_inside_the_project_is_no_copy_of_itself(repo, refusal):
    repo.sh("git worktree add -q .agents/w; echo KEEPME > .agents/w/notes")
    line = "git worktree remove --force --force .agents/w && git branch -D w"
    assert "notes" in refusal(line)
    repo.sh("cd .agents/w; git add notes; git commit -qm notes")
    agrees(repo, refusal, line, True)


def test_rebasing_off_a_parent_that_was_squashed_loses_nothing(repo, refusal):
    repo.sh("""
        git checkout -qb child; for n in 1 2; do echo $n > parent; git add parent; git commit -qm $n; done
        echo child > child; git add child; git commit -qm child
    """)
    assert "parent" in refusal("git rebase --onto main HEAD~1")
    repo.sh("git checkout -q main; git merge -q --squash child~1; git commit -qm squashed; git checkout -q child")
    assert refusal("git rebase --onto main HEAD~1") == ""


def test_a_lease_protects_a_colleagues_commit_after_a_fetch(repo, refusal):
    push = "git push -q --force-with-lease"
    repo.sh(f"{SHARED}\ngit commit -q --amend -m reworded")
    assert refusal(push) == refusal(f"git fetch -q && git rebase origin/main && {push}") == ""
    repo.sh(COLLEAGUE)
    assert "--force-if-includes" in refusal(f"git fetch -q && {push}")
    assert refusal(f"git fetch -q origin main && {push}") == ""
    line = f"git fetch -q && {push} --force-if-includes"
    assert refusal(line) == ""
    assert repo.attempt(line).code == 1
    said = refusal(push)
    assert "theirs" in said
    assert refusal(f"git pull -q --rebase && {push}") == ""
    take_in, keep = (row.partition(": ")[2] for row in said.splitlines()[-2:])
    repo.sh(keep)
    assert refusal(push) == ""
    repo.sh(f"git branch -qD dropped/topic; {take_in}")
    assert refusal(push) == ""
    assert repo.sh(f"{push}; git -C ../up.git show topic:theirs") == "KEEPME"


@pytest.mark.parametrize("new", ["../new", "new"])
@pytest.mark.parametrize("refspec", ["main", "HEAD"])
def test_a_lease_from_a_repository_that_the_line_makes(repo, refusal, new, refspec):
    repo.sh(SHARED)
    line = f"git init -q {new} && cd {new} && git remote add origin x && git fetch -q && git push --force-with-lease"
    assert "the base" in refusal(f"{line} origin {refspec}")


@pytest.mark.parametrize(
    ("line", "gated"),
    [
        ("git history fixup HEAD", True),
        ("git history reword HEAD", False),
        ("git am --continue", True),
        ("git update-ref HEAD $(git commit-tree -p HEAD -m x $(git write-tree))", True),
        ("git rebase --continue", False),
    ],
)
def test_a_commit_without_hooks_meets_the_gate(repo, line, gated):
    repo.policy("version: 1\ngates: {pay: {paths: [pay], deny: true, at: commit}}")
    repo.sh("git checkout -qb work; echo 1 > pay; git add pay")
    pending = scenes.decide(line, repo.path).pending
    assert [(it.stage, it.skips_hooks) for it in pending] == ([("commit", True)] if gated else [])


def test_a_revision_that_git_cannot_read_is_no_pass(edited, monkeypatch):
    edited.sh("git tag -am tag v1; f=.git/objects/$(git rev-parse v1 | sed 's,..,&/,'); chmod u+w $f; echo junk > $f")
    with pytest.raises(AssertionError, match="could not judge this call, and it may be one that loses work"):
        scenes.decide("git reset --hard v1", edited.path)


@pytest.mark.parametrize("line", ["git push -f origin v1", "git push --force --tags"])
def test_the_advice_for_a_moved_tag_works(repo, refusal, line):
    repo.sh(f"{SHARED}\ngit tag -am old v1 main; git push -q origin v1; git tag -fam new v1")
    advice = refusal(line).splitlines()[-1]
    assert refusal(advice) == ""
    repo.sh(advice)
    assert repo.sh("git -C ../up.git rev-parse v1") == repo.sh("git rev-parse v1")

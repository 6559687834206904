"""States that take some setting up, and what a careful person would want in each."""

import pytest

from tests import tools
from tests.guard import scenes

FORKED = """
git checkout -qb topic; echo topic > README; git commit -qam topic; echo more > more; git add more; git commit -qm more
git checkout -q main; echo main > README; git commit -qam main
"""
SUBMODULE = """
git init -q -b main ../lib; echo lib > ../lib/code; git -C ../lib add -A; git -C ../lib commit -qm lib
git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib
"""


def test_a_refusal_names_the_work_and_the_way_out(repo, refusal):
    repo.sh("echo a > README; echo b > src/app.py; git add src; echo c > notes")
    assert refusal("git reset --hard && git clean -f").splitlines() == [
        "error: This command would destroy work that nothing else holds.",
        "  README (edited)",
        "  notes (not tracked)",
        "  src/app.py (staged)",
        "Commit it, or keep a copy with this, after which the same command passes:",
        "  agentgate snapshot 'git reset --hard && git clean -f'",
    ]


@pytest.mark.parametrize("line", ["git reset --hard # it's\n\techo é", "echo '\x1b[2J'; git checkout ."])
def test_the_way_out_can_be_pasted(edited, refusal, line):
    way_out = refusal(line).splitlines()[-1]
    assert way_out.isprintable()
    edited.sh(way_out)
    assert refusal(line) == ""


def test_a_failed_pop_protects_the_entry(repo, refusal):
    repo.sh("echo stashed > README; git stash -q; echo other > README; git commit -qam other")
    assert "stash@{0}" in refusal("git stash pop; git stash drop")
    assert refusal("git stash pop && git status") == ""
    assert repo.attempt("git stash pop").code == 1
    assert "stash@{0}" in refusal("git stash drop")
    assert refusal("git reset --hard") == ""
    assert "stash@{0}" in refusal("git reset --hard && git stash drop")


def test_an_applied_entry_may_be_dropped(repo, refusal):
    repo.sh("echo stashed > README; echo new > new; git stash -qu; git stash apply")
    assert refusal("git stash drop") == ""
    assert "README" in refusal("git stash drop && git checkout README")


@pytest.mark.parametrize("making", ["git stash", "git stash push -m mine README", "git stash; git checkout -b later"])
def test_a_stash_entry_belongs_to_the_worktree_that_made_it(repo, refusal, making):
    repo.sh(f"git worktree add -q ../second; cd ../second; echo theirs > README; {making}")
    assert "another worktree" in refusal("git stash pop")
    assert refusal("git stash apply") == refusal("git stash pop", "../second") == ""
    repo.sh("echo ours > README; git stash -q")
    assert refusal("git stash pop") == ""
    assert "another worktree" in refusal("git stash pop stash@{1}")
    assert "another worktree" in refusal("git stash pop", "../second")


@pytest.mark.parametrize("new_git", [False, True])
@pytest.mark.parametrize("start", ["rebase topic", "merge topic", "cherry-pick topic~1", "revert --no-edit topic~1"])
def test_getting_out_of_a_conflict(repo, refusal, start, new_git, monkeypatch, home):
    if new_git:
        tools.use_new_git(monkeypatch, home)
    repo.sh(FORKED)
    assert repo.attempt(f"git {start}").code == 1
    abort = f"git {start.split()[0]} --abort"
    for way_out in (abort, "git reset --hard", "git checkout --theirs README", "git checkout -m README"):
        assert refusal(way_out) == ""
    repo.write("README", "resolved by hand\n")
    assert "README" in refusal(abort)
    repo.sh("git add README")
    assert "README" in refusal(abort)
    assert refusal(f"git {start.split()[0]} --continue") == ""


def test_giving_up_a_rebase_drops_copies_but_not_new_work(repo, refusal):
    repo.sh("""
        seq 20 > n; git add n; git commit -qm n; git checkout -qb topic
        sed -i 1s/.*/top/ n; git commit -qam top; echo topic > README; git commit -qam topic
        git checkout -q main; sed -i 20s/.*/end/ n; echo main > README; git commit -qam main; git checkout -q topic
    """)
    assert repo.attempt("git rebase main").code == 1
    assert refusal("git rebase --abort") == refusal("git rebase --skip") == ""
    repo.write("src/app.py", "aside\n")
    assert "src/app.py" in refusal("git rebase --abort")
    repo.sh("git checkout --ours README; git commit -qam 'an idea'")
    assert "an idea" in refusal("git rebase --abort")


def test_aborting_a_merge_keeps_other_edits(repo, refusal):
    repo.sh(f"{FORKED}\necho aside > src/app.py; git merge topic || true")
    assert refusal("git merge --abort") == ""
    assert "src/app.py" in refusal("git reset --hard")


@pytest.mark.parametrize(
    "line",
    [
        "git submodule foreach git reset --hard",
        "git submodule foreach --recursive 'git checkout .'",
        "git submodule update --init --force",
        "git submodule deinit -f lib",
        "git reset --hard --recurse-submodules",
        "git -c submodule.recurse=true checkout -f",
        "git rm -f lib",
        "git -C lib restore .",
    ],
)
def test_work_in_a_submodule(repo, refusal, line):
    repo.sh(SUBMODULE)
    assert refusal(line) == ""
    repo.write("lib/code", "edited\n")
    assert "lib/code" in refusal(line)
    assert refusal("git reset --hard") == refusal("git submodule update") == ""
    taken = repo.agentgate("snapshot", "--json", line).json
    assert refusal(line) == ""
    repo.sh(line)
    assert repo.agentgate("restore", taken["id"]).code == 0
    assert repo.read("lib/code") == "edited\n"


def test_commits_on_a_detached_head(repo, refusal):
    repo.sh(f"{SUBMODULE}\ncd lib; git checkout -q --detach; echo new > code; git commit -qam alone")
    assert "alone" in refusal("git submodule update")
    assert "alone" in refusal("git checkout main", "lib")
    assert refusal("git checkout -b named && git checkout main", "lib") == ""


def test_removing_a_worktree(repo, refusal):
    repo.sh("echo .env >> .gitignore; git commit -qam env; git worktree add -q ../second; mkdir ../second/build")
    repo.sh("echo built > ../second/build/out; echo key | tee .env > ../second/.env")
    assert refusal("git worktree remove --force ../second") == ""
    repo.write("../second/.env", "another key\n")
    assert "../second/.env" in refusal("git worktree remove second")
    repo.write("../second/README", "edited\n")
    assert refusal("git worktree remove second") == ""  # git itself refuses
    assert "../second/README" in refusal("git worktree remove -f ../second")


def test_ignored_build_output_is_not_work_but_other_ignored_files_are(repo, refusal):
    repo.sh("printf 'node_modules\\n*.pyc\\n.env\\n' >> .gitignore; git commit -qam ignore")
    repo.sh(
        "mkdir -p build web/node_modules/x dist; echo 1 > build/a; echo 2 > web/node_modules/x/b; echo 3 > src/a.pyc"
    )
    assert refusal("git clean -fdx") == ""
    repo.write("dist/.env", "secret\n")
    assert "dist/.env" in refusal("git clean -fdx")


def test_an_ignored_file_that_a_checkout_would_overwrite(repo, refusal):
    repo.sh("git checkout -qb has; echo a > .env; git add .env; git commit -qm env; git checkout -q main")
    repo.sh("echo .env >> .gitignore; git commit -qam ignore; echo mine > .env")
    assert ".env" in refusal("git checkout has")


def test_stashing_an_edited_gitignore_exposes_what_it_hid(repo, refusal):
    repo.sh("echo .env >> .gitignore; echo secret > .env")
    assert refusal("git clean -fd") == ""
    assert ".env" in refusal("git stash -u && git clean -fd")


def test_files_and_folders_in_each_others_way(repo, refusal):
    repo.sh("rm README; mkdir README; echo mine > README/notes; rm -r src; echo mine too > src")
    assert "README/notes" in refusal("git checkout -- README")
    assert "  src (not tracked)" in refusal("git reset --hard")


def test_a_nested_repository_goes_only_with_two_forces(repo, refusal):
    repo.sh("git init -q inner; echo work > inner/file")
    assert refusal("git clean -fd") == ""
    assert "inner/" in refusal("git clean -ffd")


def test_edits_that_git_is_told_not_to_see(edited, refusal):
    edited.sh("git update-index --assume-unchanged README")
    assert "README" in refusal("git reset --hard")
    assert "README" in refusal("git commit -qam all; git checkout .")
    edited.sh("git update-index --no-assume-unchanged README; git update-index --skip-worktree README")
    assert refusal("git reset --hard") == ""


def test_a_staged_version_is_work_until_the_file_replaces_it(repo, refusal):
    repo.sh("echo staged > README; git add README; echo newer > README")
    assert refusal("git reset") == ""
    repo.sh("git show HEAD:README > README")
    assert "README (staged version)" in refusal("git reset")


@pytest.mark.parametrize(
    "holding",
    [
        "git commit -qam kept; git branch kept; git reset -q HEAD~1",
        "git commit -qam kept; echo later > README; git commit -qam later; git checkout HEAD~1 README",
        "git stash -q; git stash apply",
        "mkdir copies; cp README copies/it",
        "cp src/app.py README",
        "git checkout README; chmod +x README",
        "rm README",
    ],
)
def test_content_that_something_else_holds(edited, refusal, holding):
    edited.sh(holding)
    assert refusal("git reset --hard") == ""


def test_a_dangling_object_holds_nothing(edited, refusal):
    edited.sh("git commit -qam gone; git reset -q HEAD~1")
    assert "README" in refusal("git reset --hard")


@pytest.mark.parametrize("since", ["true", "sed -i 1s/.*/again/ n; git commit -qam again"])
def test_a_branch_that_was_squashed_into_the_base(repo, refusal, since):
    repo.sh("""
        seq 20 > n; git add n; git commit -qm n; git checkout -qb topic
        sed -i 1s/.*/draft/ n; git commit -qam draft; sed -i 1s/.*/final/ n; git commit -qam final
        git checkout -q main; sed -i 20s/.*/end/ n; git commit -qam end
    """)
    assert "2 commits on topic" in refusal("git branch -D topic")
    repo.sh(f"git merge -q --squash topic; git commit -qm squashed; {since}")
    assert refusal("git branch -D topic") == ""
    repo.sh("git checkout -q topic; echo after > after; git add after; git commit -qm after; git checkout -q main")
    assert "after" in refusal("git branch -D topic")


def test_folding_commits_together_is_no_loss(repo, refusal):
    repo.sh("for n in 1 2 3; do echo $n > README; git commit -qam $n; done")
    assert refusal("git reset --soft HEAD~3") == refusal("git reset HEAD~3") == ""
    assert "README" in refusal("git reset HEAD~3 && git checkout .")


def test_a_commit_that_a_hook_may_stop_saves_only_behind_and(edited, refusal):
    edited.sh("mkdir .git/hooks; echo 'exit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit")
    assert "&&" in refusal("git commit -qam saved; git reset --hard")
    assert refusal("git commit -qam saved && git reset --hard") == ""
    assert refusal("set -e; git commit -qam saved; git reset --hard") == ""


@pytest.mark.parametrize(
    "line",
    [
        "some-wrapper --flag git reset --hard",
        "npx concurrently 'git reset --hard' ls",
        "watch -n1 git checkout .",
        "git-reset --hard",
        "/usr/lib/git-core/git-checkout -- README",
        "node -e \"require('child_process').execSync('git reset --hard')\"",
        "alias g=git; g reset --hard",
        "sudo -u me git reset --hard",
        "uv run git reset --hard",
        "agentgate exec render -- git reset --hard",
        "echo ) git reset --hard",
        "cat <<END\ngit reset --hard",
        'cd "$SOMEWHERE" && git checkout .',
        "echo $((git reset --hard) )",
    ],
)
def test_the_net(edited, refusal, line):
    assert "README" in refusal(line)
    edited.sh("git checkout README")
    assert refusal(line) == ""


@pytest.mark.parametrize(
    "line",
    [
        "gh pr create --body 'git reset --hard was the cause'",
        "./notify 'do not git reset --hard'",
        "ssh host git reset --hard",
        "agentgate guard 'git reset --hard'",
        "python3 -m agentgate_hooks snapshot 'git reset --hard'",
        "rm README; sed -i s/a/b/ src/app.py; echo > README",
    ],
)
def test_what_is_none_of_the_guards_business(edited, refusal, line):
    assert refusal(line) == ""


@pytest.mark.parametrize(
    "making",
    [
        "git init -q --object-format=sha256",
        "git init -q --ref-format=reftable",
        "git init -q; git config core.splitIndex true; git config index.version 4",
        "git init -q; git config core.autocrlf true; git config status.showUntrackedFiles no",
    ],
)
def test_repository_formats(folder, making, monkeypatch, home):
    if "reftable" in making:
        tools.use_new_git(monkeypatch, home)
    folder.sh(f"{making}; echo a > a; git add a; git commit -qm a; echo b > a; git stash -q; echo c > a; echo d > d")
    line = "git stash drop; git reset --hard; git clean -f"
    assert len(scenes.decide(line, folder.path).refusal.facts) == 3
    taken = folder.agentgate("snapshot", "--json", line).json
    assert scenes.decide(line, folder.path).refusal is None
    folder.sh(f"{line}; git gc -q --prune=now; agentgate restore {taken['id']}")
    assert folder.sh("cat a d; git show stash:a") == "c\nd\nb"


def test_a_repository_without_commits(folder):
    folder.sh("git init -q; echo a > a; git add a")
    assert scenes.decide("git reset --hard", folder.path).refusal.facts == ["a (staged)"]
    assert scenes.decide("git commit -m first && git reset --hard", folder.path).refusal is None


@tools.linux_only
def test_odd_file_names_stay_inert(repo, refusal):
    repo.sh(r"echo 1 > $'a\nb\e[2J'; echo 2 > $'\xff'; echo 3 > ':!x'; echo 4 > '*'")
    assert refusal("git clean -f").splitlines()[1:5] == [
        f"  {name} (not tracked)" for name in ("*", ":!x", r"a\nb\x1b[2J", r"\xff")
    ]
    repo.sh("id=$(agentgate snapshot 'git clean -f' | awk 'NR==1 {print $2}'); git clean -qf; agentgate restore $id")
    assert len(scenes.files(repo.path)) == 7


def test_judging_changes_nothing_and_runs_nothing(edited, refusal):
    edited.sh(f"git stash -q; {FORKED}\ngit merge --squash topic || true; git config core.fsmonitor 'touch ../ran'")
    before = tools.stamps(edited.path.parent)
    assert refusal(
        "git -c core.pager='touch ../ran' branch -D topic $(touch ../ran); git stash clear; git reset --hard"
    )
    assert tools.stamps(edited.path.parent) == before


def test_a_snapshot_on_the_same_line_counts(edited, refusal):
    edited.write("notes", "mine\n")
    assert refusal("agentgate snapshot 'git reset --hard' && git reset --hard") == ""
    assert refusal("agentgate snapshot && git checkout . && git clean -f") == ""
    assert "notes" in refusal("agentgate snapshot 'git reset --hard' && git clean -f")
    assert "README" in refusal("agentgate snapshot --list && git reset --hard")
    assert "README" in refusal("git reset --hard && agentgate snapshot")


def test_a_revision_that_is_not_known_may_be_any(repo, refusal):
    repo.sh("git branch pushed; echo ahead > README; git commit -qam ahead")
    assert "ahead" in refusal('git reset --hard "$TARGET"')
    assert "ahead" in refusal("git fetch && git reset --hard origin/new")
    assert refusal('git reset --soft "$TARGET"') == refusal('git switch "$TARGET"') == ""
    repo.sh("git branch -f pushed")
    assert refusal('git reset --hard "$TARGET"') == ""


def test_an_option_in_a_variable(edited, refusal):
    assert "README" in refusal("if test -f x; then M=--hard; else M=--soft; fi; git reset $M")
    assert "README" in refusal("git reset ${MODE:---hard}")
    assert "plain force" in refusal("test -f x && F=--force; git push $F origin topic")
    assert refusal("git diff --name-only | xargs git reset") == ""


@pytest.mark.parametrize(
    "line", ["./prepare && git reset --hard new", "./prepare; git checkout -f new", "git reset --hard $REV $MORE"]
)
def test_a_command_is_not_written_off_as_failing_on_a_guess(edited, refusal, line):
    assert "README" in refusal(line)


def test_a_folder_whose_name_is_partly_known(edited, refusal):
    assert refusal("cd ../scratch-$$ && git reset --hard") == ""
    assert "README" in refusal("cd ../pro$REST && git reset --hard")


def test_a_sparse_partial_clone_downloads_nothing(repo):
    repo.sh("""
        mkdir far; echo far > far/away; git add -A; git commit -qm far; git config uploadpack.allowFilter true
        git clone -q --filter=blob:none --sparse "file://$PWD" ../part
        cd ../part; git sparse-checkout set --sparse-index src
    """)
    part, packs = repo.path / "../part", "ls ../part/.git/objects/pack"
    before = repo.sh(packs)
    assert scenes.decide("git reset --hard HEAD~1 && git clean -fdx", part).refusal is None
    repo.sh("echo far > ../part/src/app.py; echo new > ../part/README")
    assert "README (edited)" in scenes.decide("git reset --hard", part).refusal.facts
    assert repo.sh(packs) == before


def test_in_a_large_repository_a_copy_is_looked_for_beside_the_file(edited, refusal, monkeypatch):
    monkeypatch.setattr("agentgate_hooks.git.disk.LARGE_INDEX", 0)
    assert "README" in refusal("git reset --hard")
    edited.sh("cp README README.bak")
    assert refusal("git reset --hard") == ""
    assert "README.bak" in refusal("git reset --hard && git clean -f")

import json
import os
import shlex

import pytest

from tests.project import Project
from tests.sandbox import Sandboxed

HOUSEKEEPING = "git reflog expire --expire=now --all; git gc --prune=now"
WITH_REMOTE = "git clone -q --bare . ../origin.git; git remote add origin ../origin.git; git fetch -q"


def advised(text):
    """Return the arguments of the `agentgate undo` command that ends a message."""
    return shlex.split(text.strip().rpartition("agentgate undo")[2])


@pytest.mark.parametrize("results", [True, False])
def test_removed_work_comes_back_and_the_agent_is_told_once(repo, session_in, results):
    repo.sh("mkdir -m 700 drafts; echo plan > drafts/a; chmod 600 drafts/a; echo .env >> .gitignore; echo key > .env")
    agent = session_in(repo, results=results)
    agent.prompt()
    assert not agent.shell("rm -rf drafts .env")
    agent.shell("make")
    agent.shell("make")
    [notice] = agent.told
    assert "did not make: .env, drafts/a." in notice
    assert agent.undo(*advised(notice)).code == 0
    assert repo.sh("cat .env drafts/a; ls -ld drafts drafts/a | cut -c1-10") == "key\nplan\ndrwx------\n-rw-------"


def test_nothing_is_said_of_edits_moves_stashes_or_the_agents_own_work(repo, agent):
    repo.write("notes", "one two three four\n")
    agent.prompt()
    for line in ("echo five >> notes", "mv notes plans", "git stash -qu", "git stash pop", "echo 1 > own", "rm own"):
        assert not agent.shell(line)
    assert agent.told == []


def test_an_edit_tool_is_taken_back_without_starting_git(repo, agent, monkeypatch):
    agent.prompt()
    repo.sh("echo my own words here >> README")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "/nowhere")
        agent.write("README", "stub")
    assert "README" in agent.told[0]
    assert agent.listed() == [("Write", ["changed README"]), (None, ["changed README"])]
    agent.undo()
    assert repo.read("README") == "hello\nmy own words here\n"


def test_staging_a_file_again_is_listed_as_a_change_and_not_a_loss(repo, agent):
    repo.sh("echo 2 > README; git add README; echo 3 > README")
    agent.shell("git commit -qam three")
    assert agent.listed() == [("Bash", ["changed the staged version of README"])]


def test_an_undo_can_be_taken_back(repo, agent):
    agent.shell("echo new > a; echo changed > README")
    first = agent.undo()
    assert repo.sh("git status --porcelain") == ""
    assert agent.undo(*advised(first.out)).code == 0
    assert repo.sh("cat a README") == "new\nchanged"


def test_later_work_is_named_and_left_until_forced(repo, agent):
    repo.sh("echo 1 | tee a > b")
    agent.shell("echo 2 | tee a > b")
    agent.send("Stop")
    repo.sh("echo mine > b; echo later > c")
    assert "-2\n+1" in agent.undo("--diff").out
    ran = agent.undo()
    assert (ran.code, repo.sh("cat a b c")) == (1, "1\nmine\nlater")
    assert "b: it has changed since" in ran.err
    assert agent.undo(*advised(ran.err)).code == 0
    assert repo.sh("cat a b c") == "1\n1\nlater"
    agent.undo()
    assert repo.read("b") == "mine\n"


def test_each_path_gets_its_own_latest_change(repo, agent):
    repo.sh("echo 1 | tee a b > c")
    for line in ("rm a c", "rm b", "touch d"):
        agent.shell(line)
    agent.undo("a", "b")
    assert repo.sh("ls") == "README\na\nb\nd\nsrc"
    assert agent.undo("nothing").code == 1


def test_a_checkpoint_writes_nothing_in_gits_own_files(repo, agent):
    repo.sh("echo 1 > a; git add a; echo 2 > a; touch README; git branch other")
    listing = "find .git -path .git/agentgate -prune -o -type f -exec cksum {} + | sort"
    before = repo.sh(listing)
    agent.prompt()
    agent.shell("true; make")
    assert repo.sh(listing) == before


def test_commits_stashes_and_staged_versions_outlive_gits_housekeeping(repo, agent):
    repo.sh("""
        git checkout -qb idea; echo idea > idea; git add idea; git commit -qm idea; git checkout -q main
        echo stashed >> README; git stash -q; echo staged > new; git add new; echo edited > new
    """)
    agent.prompt()
    agent.script("git branch -D idea; git stash clear; git reset --hard; " + HOUSEKEEPING)
    assert "commits of idea" in agent.told[0]
    assert agent.undo().code == 0
    assert repo.sh("git show idea:idea :new stash:README; cat new; git fsck") == "idea\nstaged\nhello\nstashed\nedited"


def test_dropped_commits_get_a_branch_when_theirs_has_moved_on(repo, agent):
    repo.sh("echo 2 > README; git commit -qam two")
    agent.script("git reset --hard HEAD~")
    agent.send("Stop")
    repo.sh("git commit -qm later --allow-empty")
    agent.undo()
    assert repo.sh("git log -1 --format=%s; git log -1 --format=%s --branches='restored/*'") == "later\ntwo"


def test_a_pull_over_an_ignored_file_is_taken_back(repo, agent):
    repo.sh(f"""
        echo .env >> .gitignore; git commit -qam ignore; {WITH_REMOTE}
        git clone -q ../origin.git ../other; cd ../other
        echo theirs > .env; git add -f .env; git commit -qm env; git push -q
    """)
    repo.write(".env", "mine\n")
    agent.script("git pull -q origin main")
    assert ".env" in agent.told[0]
    agent.undo(".env")
    assert repo.sh("cat .env; git log -1 --format=%s") == "mine\nenv"


def test_edits_that_git_status_hides_or_that_lie_in_other_repositories_are_kept(repo, agent):
    repo.sh("""
        git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib
        git update-index --skip-worktree README; echo local > README; echo inner > lib/README
        git init -q new; cd new; echo 1 > a; git add a; git commit -qm only-here
    """)
    agent.script("rm -rf README lib/README lib/src/app.py new")
    assert agent.undo().code == 0
    assert (
        repo.sh("cat README lib/README lib/src/app.py; git -C new log --format=%s")
        == "local\ninner\nlimit = 1\nonly-here"
    )


def test_a_clean_file_comes_back_with_its_line_ends(repo, agent):
    repo.sh("echo 'README eol=crlf' > .gitattributes; git add -A; git commit -qm eol; rm README; git checkout README")
    agent.shell("echo x > README")
    agent.undo()
    assert (repo.path / "README").read_bytes() == b"hello\r\n"


def test_a_removed_project_comes_back_even_while_its_remote_is_away(repo, agent):
    repo.sh(f"""
        {WITH_REMOTE}; git checkout -qb work; echo work > src/new.py; git add -A; git commit -qm work
        echo stashed >> README; git stash -q; echo staged > a; git add a; echo edited > a; rm .gitignore
    """)
    state = "git status --porcelain; git log --all --format=%H; git stash list; git show :a; cat a src/*; git branch"
    before = repo.sh(state)
    agent.script(f"rm -rf {repo.path}")
    repo.path.mkdir()
    repo.sh("mv ../origin.git ../away.git")
    assert agent.undo().code == 3
    assert repo.sh("cat a src/new.py") == "edited\nwork"
    repo.sh("mv ../away.git ../origin.git")
    assert agent.undo().code == 0
    assert repo.sh(state) == before


def test_two_agents_in_one_tree_each_take_back_their_own(repo, session_in, monkeypatch):
    repo.sh("echo 1 | tee a > b")
    first, second = session_in(repo, "first"), session_in(repo, "second")

    def while_the_second_edits():
        repo.sh("rm a")
        second.write("b", "2")

    first.call("Bash", {"command": "make"}, while_the_second_edits)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "first")
    first.undo()
    assert repo.sh("cat a b") == "1\n2"


def test_two_worktrees_have_their_own_checkpoints_and_a_removed_one_comes_back(repo, agent, session_in):
    repo.sh("git worktree add -q ../side; echo main > a; echo side > ../side/a")
    other = session_in(Project(repo.path.parent / "side"), "other")

    def while_the_other_commits():
        repo.sh("rm a")
        other.shell("echo 2 > README; git commit -qam two")

    agent.call("Bash", {"command": "make"}, while_the_other_commits)
    agent.undo()
    assert repo.sh("cat a; git log -1 --format=%s side") == "main\ntwo"
    agent.script("git worktree remove --force ../side")
    other.project.path.mkdir()
    assert other.undo().code == 0
    assert other.project.sh("cat a README; git status -sb") == "side\n2\n## side\n?? a"


def test_undo_works_in_a_sandbox_and_says_what_must_run_outside(repo, session_in):
    inside, agent = Sandboxed(repo), session_in(repo, results=False)
    repo.sh("echo 1 > notes; echo staged > a; git add a; echo edited > a")
    agent.script("rm notes README; git add a")
    ran = inside.agentgate("undo")
    assert repo.sh("cat notes README") == "1\nhello"
    assert "outside the sandbox" in ran.err
    assert agent.undo("a").code == 0
    assert repo.sh("git show :a") == "staged"


def test_the_shield_covers_what_its_agent_does(repo):
    repo.write("notes", "1")
    assert repo.agentgate("shield", "--", "rm", "notes").code == 0
    assert repo.agentgate("undo").code == 0
    assert repo.read("notes") == "1"


def test_checkpoints_can_be_turned_off(repo, agent, home):
    repo.policy("checkpoints: false")
    repo.write("notes", "1")
    agent.shell("rm notes")
    assert "turns checkpoints off" in agent.undo().err
    assert not [name for _, _, names in os.walk(home) for name in names if name == "latest.json"]


def test_an_agent_cannot_take_back_a_persons_edit_of_the_policy(repo, agent, monkeypatch):
    agent.prompt()
    repo.policy("guard: {refuse: always}", commit=False)
    monkeypatch.setenv("AI_AGENT", "1")
    assert "may not change" in agent.undo(".agentgate").err
    assert repo.read(".agentgate/policy.yaml")


def test_files_come_back_after_the_repository_was_replaced(repo, agent):
    repo.sh(f"{WITH_REMOTE}; echo 1 > a; git add a; git commit -qm a; echo 2 > notes")
    agent.script("rm -rf .git a notes; git init -q -b main")
    assert "a remote may have them" in agent.undo().err
    assert repo.read("notes") == "2\n"
    repo.sh("git fetch -q ../origin.git main:refs/remotes/origin/main")
    agent.undo(json.loads(agent.undo("--list", "--json").out)["checkpoints"][-1]["id"])
    assert repo.sh("cat a; git log -1 --format=%s") == "1\na"


@pytest.mark.parametrize("line", ["rm -r src", "chmod 644 src/app.py", "chmod -R 777 README src/*"])
def test_clean_files_get_their_permissions_back(repo, agent, line):
    repo.sh("chmod 700 src; chmod 600 src/app.py")
    listing = "ls -ld README src src/app.py | cut -c1-10"
    before = repo.sh(listing)
    agent.script(line)
    assert agent.undo().code == 0
    assert repo.sh(listing) == before


def test_a_removed_clone_comes_back_with_the_commits_that_only_it_had(repo, agent):
    repo.sh("git clone -q . lib; cd lib; echo 2 > README; git commit -qam unpushed")
    agent.script("rm -rf lib")
    assert "the repository lib" in agent.told[0]
    assert agent.undo(*advised(agent.told[0])).code == 0
    assert repo.sh("cd lib; git status -s; git log -1 --format=%s") == "unpushed"


def test_taking_back_a_commit_in_a_clone_leaves_it_a_clone(repo, agent):
    repo.sh("git clone -q . lib")
    agent.script("cd lib; echo 2 > README; git commit -qam two")
    agent.undo()
    assert repo.sh("git -C lib rev-parse --show-toplevel") == str(repo.path / "lib")


def test_an_unchanged_submodule_comes_back_with_its_ignored_files(repo, agent):
    repo.sh("""
        echo .env >> .gitignore; git commit -qam ignore; git clone -q . ../lib
        git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib; echo key > lib/.env
    """)
    agent.script("rm -rf lib")
    assert agent.undo().code == 0
    assert repo.sh("git status -s; cat lib/.env lib/README") == "key\nhello"


def test_a_worktree_inside_the_project_is_kept_from_removal_but_its_edits_are_its_own(repo, agent):
    repo.sh("git worktree add -q side; echo 1 | tee a > side/notes")
    agent.call("Bash", {"command": "rm a"}, lambda: repo.sh("rm a; echo 2 > side/notes"))
    assert agent.listed() == [("Bash", ["removed a"])]
    agent.shell("rm -rf side")
    assert agent.undo().code == 0
    assert repo.sh("cat side/notes; git -C side status -s") == "2\n?? notes"


def test_a_worktree_inside_the_project_comes_back_after_a_script_removed_it(repo, agent):
    agent.prompt()
    repo.sh("git worktree add -q trees/side; cd trees/side; echo 1 | tee notes > draft")
    agent.script("echo 2 > trees/side/notes; rm trees/side/draft")  # as another agent might, meanwhile
    agent.shell("echo 3 > trees/side/README")
    assert agent.listed() == agent.told == []
    agent.script("git worktree remove --force trees/side")
    assert agent.undo().code == 0
    assert repo.sh("cat trees/side/notes trees/side/README") == "2\n3"


def test_an_inner_repository_of_the_agents_own_causes_no_noise(repo, agent):
    agent.prompt()
    agent.script("git init -q lib; cd lib; echo 1 > a; git add a; git commit -qm a")
    agent.script("rm README")
    agent.script("touch -t 200001010000 lib/a; git -C lib status")
    assert "Restored README" in agent.undo().out
    agent.script("rm -rf lib")
    assert agent.told == []

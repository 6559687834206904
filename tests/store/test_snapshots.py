"""A snapshot lets a refused command pass, and `restore` brings everything back."""

import os
import time
import tracemalloc

import pytest

import agentgate_hooks
from agentgate_hooks.cli import app
from agentgate_hooks.guard import snapshot
from agentgate_hooks.guard.loss import recoverable
from agentgate_hooks.store import locations, snapshots
from tests import tools
from tests.guard import scenes

PRUNE = "git reflog expire --expire=now --all; git gc -q --prune=now"
STATUS = "git status --short --branch; git diff HEAD; git diff --cached; git stash list; git branch -v"


def lose(repo, line, quicker=""):
    """Take the way out of a refusal, run the command or a quicker equivalent, and let git forget all that it can."""
    assert repo.agentgate("guard", line).code == 1
    identity = repo.agentgate("snapshot", "--json", line).json["id"]
    assert repo.agentgate("guard", line).code == 0
    repo.sh(f"{quicker or line}; {PRUNE}")
    return identity


@pytest.mark.parametrize(
    ("work", "line"),
    [
        (
            "echo a > README; git add README; echo b > README; echo n > new; git add new; rm src/app.py",
            "git reset --hard",
        ),
        ("echo a > README; git rm -q src/app.py; chmod +x README", "git checkout -f"),
        ("ln -s nowhere link; mkdir -p a/b; echo c > a/b/c; git init -q inner; echo i > inner/i", "git clean -ffd"),
        ("echo a > README; git stash -q; echo b > new; git stash push -qum second", "git stash clear"),
        ("git checkout -qb topic; echo a > README; git commit -qam a; git checkout -q main", "git branch -D topic"),
        ("echo a > README; git commit -qam a; echo b > README", "git reset --hard HEAD~1"),
    ],
)
def test_everything_comes_back(repo, work, line):
    repo.sh(work)
    before = repo.sh(STATUS)
    identity = lose(repo, line)
    assert repo.sh(STATUS) != before
    assert "Nothing differs" not in repo.agentgate("restore", identity, "--diff").out
    assert repo.agentgate("restore", identity).code == 0
    assert repo.sh(STATUS) == before
    assert "Nothing differs" in repo.agentgate("restore", identity).out
    repo.sh("git fsck")


def test_a_branch_that_has_moved_on_is_left_alone(repo):
    repo.sh("echo a > README; git commit -qam lost")
    identity = lose(repo, "git reset --hard HEAD~1")
    repo.sh("echo b > README; git commit -qam newer")
    assert f"restored/{identity}/main" in repo.agentgate("restore", identity).out
    assert repo.sh(f"git log -1 --format=%s; git log -1 --format=%s restored/{identity}/main") == "newer\nlost"


def test_commits_come_back_without_the_branch_that_they_were_made_on(repo):
    repo.sh("git checkout -qb one; echo 1 > a; git add a; git commit -qm 1; git checkout -qb two; echo 2 > a")
    repo.sh("git commit -qam 2; git checkout -q main")
    identity = lose(repo, "git branch -D two")
    repo.sh(f"git branch -D one; {PRUNE}; agentgate restore {identity}")
    assert repo.sh("git show two:a two~1:a") == "2\n1"


@pytest.mark.parametrize("head", ["true", "git checkout -q --detach; echo c > c; git add c; git commit -qm c"])
def test_a_removed_worktree_comes_back(repo, head):
    repo.sh(f"git worktree add -q ../second; cd ../second; {head}; echo a > README; echo n > new; git add new")
    before = repo.sh("git status -sb; git rev-parse HEAD", cwd="../second")
    repo.sh(f"agentgate restore {lose(repo, 'git worktree remove --force ../second')}")
    assert repo.sh("git status -sb; git rev-parse HEAD", cwd="../second") == before
    assert repo.read("README") == "hello\n"


def test_restore_keeps_what_it_overwrites(repo):
    repo.sh("echo first > README; git add README")
    identity = lose(repo, "git reset --hard")
    repo.sh("echo staged > README; git add README; echo second > README")
    repo.agentgate("restore", repo.agentgate("restore", "--json", identity).json["undo"])
    assert repo.sh("git show :README; cat README") == "staged\nsecond"


def test_all_uncommitted_work(repo):
    assert repo.agentgate("snapshot", "--json").json == {"id": None}
    repo.sh("echo .env >> .gitignore; (umask 77; echo key > .env); echo n > new; mkdir build; echo out > build/out")
    taken = repo.agentgate("snapshot", "--json").json
    assert sorted(taken["worktrees"][0]["files"]) == [".env", ".gitignore", "new"]
    assert repo.agentgate("guard", "git reset --hard && git clean -fdx").code == 0
    repo.sh(f"git reset --hard && git clean -fdx; agentgate restore {taken['id']}")
    assert (repo.read(".env"), (repo.path / ".env").stat().st_mode & 0o777) == ("key\n", 0o600)
    assert repo.agentgate("snapshot", "--list").out.splitlines()[1].startswith(taken["id"])


def test_a_snapshot_covers_only_what_it_holds(repo):
    repo.sh("echo a > README; agentgate snapshot; echo b > README")
    assert repo.agentgate("guard", "git checkout .").code == 1


def test_a_snapshot_stops_counting_before_it_expires(repo):
    repo.sh("echo a > README; agentgate snapshot")
    (old,) = snapshots.every(repo.state)
    os.utime(old.folder, (when := time.time() - 29.5 * 86400, when))
    assert repo.agentgate("guard", "git checkout .").code == 1
    os.utime(old.folder, (when := time.time() - 31 * 86400, when))
    repo.agentgate("snapshot")
    assert not os.path.exists(old.folder)


def test_a_file_too_large_to_read_in_a_hook(repo, monkeypatch):
    monkeypatch.setattr(recoverable, "MAX_HASHED", 2**20)
    repo.sh("truncate -s 2M data; agentgate snapshot")
    assert scenes.decide("git clean -f", repo.path).refusal is None
    repo.sh("echo more >> data")
    assert scenes.decide("git clean -f", repo.path).refusal.facts == ["data (not tracked)"]


def test_a_damaged_snapshot_changes_nothing(repo):
    repo.sh("echo a > README; echo b > src/app.py")
    identity = lose(repo, "git checkout .")
    repo.sh(f"echo junk > {locations.main(repo.state).folder}/content/$(echo b | git hash-object --stdin)")
    ran = repo.agentgate("restore", identity)
    assert (ran.code, repo.sh("git status --short")) == (3, "")
    assert repo.agentgate("restore", "../..").code == 2


def test_a_copied_project_restores_its_own_files(repo):
    repo.write("README", "edited\n")
    repo.sh(f"id={lose(repo, 'git checkout .')}; cp -a . ../copy; cd ../copy/src; agentgate restore $id")
    assert (repo.read("README"), repo.read("../copy/README")) == ("hello\n", "edited\n")


def test_a_snapshot_writes_nothing_of_gits(repo):
    repo.sh("echo a > README; git commit -qam a; echo b > README; git stash -q; echo c > README")
    before = tools.stamps(repo.path / ".git")
    repo.sh("agentgate snapshot 'git stash drop; git reset --hard HEAD~1'")
    assert tools.stamps(repo.path / ".git") == before


def test_permissions_of_files_and_folders_come_back(repo):
    repo.sh("mkdir -p keys/ro; echo k > keys/ro/k; echo s > shared; chmod 400 keys/ro/k; chmod 666 shared")
    repo.sh("chmod 500 keys/ro; chmod 700 keys")
    identity = repo.agentgate("snapshot", "--json").json["id"]
    repo.sh("chmod 700 keys/ro; rm -rf keys; chmod 644 shared")
    assert "permissions 666 are now 644" in repo.agentgate("restore", identity, "--diff").out
    repo.sh(f"agentgate restore {identity}")
    assert tools.modes(repo.path, "keys", "keys/ro", "keys/ro/k", "shared") == ["700", "500", "400", "666"]
    repo.sh("chmod 700 keys/ro")


def test_memory_does_not_grow_with_file_size(repo, monkeypatch):
    """Untracked, staged and committed content, through a snapshot, a void check, --diff and restore."""
    repo.sh("truncate -s 24M clean; git add clean; git commit -qm clean; truncate -s 25M staged; git add staged")
    monkeypatch.chdir(repo.path)
    tracemalloc.start()
    try:
        taken = snapshot.before("git reset --hard HEAD~1", str(repo.path))
        with agentgate_hooks.checking(repo.path) as step:
            repo.sh("git reset -q --hard HEAD~1")
        for identity in (step.result.snapshot, taken.id):
            for options in (["--diff"], []):
                assert app.run(["restore", identity, *options]) == 0
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 16 * 2**20
    assert repo.sh("wc -c < clean; wc -c < staged; git cat-file -s :staged").split() == [
        str(n * 2**20) for n in (24, 25, 25)
    ]


def test_folders_deeper_than_pythons_recursion_limit(repo):
    deep = "d/" * 1100
    repo.sh(f"mkdir -p {deep}; echo work > {deep}f")
    try:
        voided = repo.agentgate("check", "--json", "--exit-code", "--", "rm", "-r", "d").json["snapshot"]
        repo.sh(f"agentgate restore {voided}")
        assert repo.read(f"{deep}f") == "work\n"
        repo.write(f"{deep}f", "more\n")
        cleaned = lose(repo, "git clean -fd", quicker="rm -r d")  # git takes many seconds at this depth
        repo.sh(f"agentgate restore {cleaned}")
        assert repo.read(f"{deep}f") == "more\n"
    finally:
        repo.sh("rm -rf d")


def test_a_command_is_stored_only_if_the_policy_records_arguments(repo, home):
    line = "TOKEN=hunter2 git clean -f"
    repo.sh(f"echo work > notes; agentgate snapshot '{line}'")
    assert repo.agentgate("check", "--exit-code", "--", "rm", "-f", "notes", "hunter2").code == 4
    assert repo.attempt(f"grep -rl hunter2 {home}").out == ""
    repo.policy("record: {arguments: true}")
    repo.write("other", "more work")
    assert snapshot.before(line, str(repo.path)).reason == f"before {line}"

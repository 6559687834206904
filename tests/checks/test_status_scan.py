"""Gates take a quicker look at the working tree than a check does. Both must find the same tree."""

import time

import pytest

from agentgate_hooks.worktree import tree
from tests import tools
from tests.tools import tool, use_new_git

LIB = """
    git init -q lib; (cd lib; echo 1 > f; git add f; git commit -qm 1)
    printf '[submodule "lib"]\\npath = lib\\nurl = ./lib\\nignore = all\\n' > .gitmodules
    git add -f lib .gitmodules; git commit -qm lib
    git config diff.ignoreSubmodules all; git config submodule.lib.ignore all
"""
BUMP = "git -C lib commit -q --allow-empty -m 2"
SIDES = "git checkout -qb other; {}; git commit -qam other; git checkout -q main; {}; git commit -qam main"
EDITS = SIDES.format("echo a > README", "echo b > README")
CHANGES = {
    "assumed unchanged": "git update-index --assume-unchanged README; echo 2 > README",
    "first entry assumed unchanged": "git update-index --assume-unchanged .gitignore; echo x >> .gitignore",
    "skipped": "git update-index --skip-worktree README; echo 2 > README",
    "skipped and removed": "git update-index --skip-worktree README; rm README",
    "same size and time": "git config core.trustctime false; git config core.checkStat minimal;"
    "cp -p README ../was; echo HELLO > ../now; touch -r ../was ../now; mv ../now README",
    "outside a sparse checkout": "mkdir d; echo 1 > d/f; git add d; git commit -qm d; git sparse-checkout set src;"
    "mkdir d; echo 2 > d/f",
    "staged outside a sparse index": "mkdir -p d/e; echo 1 > d/e/f; git add d; git commit -qm 1; echo 2 > d/e/f;"
    "git commit -qam 2; git sparse-checkout set --sparse-index src; git reset -q --soft HEAD~",
    "settings of status": "git config status.showUntrackedFiles no; git config status.renames copies;"
    "git config status.showStash true; echo 2 > README; git stash -q; git mv README READ; echo n > 'new  file'",
    "intent to add": "echo n > new; git add -N new",
    "removed from the index only": "git rm -q --cached README; echo README >> .gitignore",
    "no index": "rm .git/index; echo n > new",
    "no commit": "git checkout -q --orphan first; echo n > new",
    "a name like a tag": "echo n > 'H x'; echo n > '# branch.oid'; echo n > '? y'; git add 'H x'",
    "conflict": f"{EDITS}; git merge other || true",
    "conflict over a removal": SIDES.format("echo a > README", "git rm -q README") + "; git merge other || true",
    "repository over a file": "rm README; git init -q README; git -C README commit -q --allow-empty -m 1",
    "repository over an intent to add": "touch new; git add -N new; rm new; git init -q new;"
    "git -C new commit -q --allow-empty -m 1",
    "submodule moved": f"{LIB}\n{BUMP}",
    "submodule moved and staged": f"{LIB}\n{BUMP}; git update-index lib",
    "submodule moved and assumed unchanged": f"{LIB}\ngit update-index --assume-unchanged lib; {BUMP}",
    "submodule removed": f"{LIB}\nrm -rf lib",
    "submodule replaced by a file": f"{LIB}\nrm -rf lib; echo 1 > lib",
}
NO_CHANGES = {
    "touched": "touch -t 200101010000 README",
    "staged and put back": "echo 2 > README; git add README; echo hello > README",
    "intent to add, then removed": "echo n > new; git add -N new; rm new",
    "mode that git is told to ignore": "git config core.fileMode false; chmod +x README",
    "dirty submodule": f"{LIB}\necho 2 > lib/f; echo n > lib/new",
    "submodule not checked out": f"{LIB}\nrm -rf lib; mkdir lib",
}


def scanned(repo, status_scan=None):
    return tree.working_tree(repo.git, repo.state, status_scan=status_scan).tree_id


@pytest.mark.parametrize("new_git", [False, True], ids=["git", "new git"])
@pytest.mark.parametrize("name", [*CHANGES, *NO_CHANGES])
def test_a_status_scan_finds_the_tree_that_a_check_does(repo, name, new_git, monkeypatch, home):
    if new_git:
        use_new_git(monkeypatch, home)
    repo.sh({**CHANGES, **NO_CHANGES}[name])
    assert scanned(repo) == tree.fingerprint(repo.git, repo.state)
    assert (scanned(repo) == repo.sh("git rev-parse -q --verify HEAD^{tree} || true")) == (name in NO_CHANGES)


def test_what_is_staged_outside_a_sparse_index_is_seen_file_by_file(repo, monkeypatch, home):
    use_new_git(monkeypatch, home)
    repo.sh(CHANGES["staged outside a sparse index"])
    assert tree.staged_tree(repo.git, repo.state) == repo.sh("git write-tree")


@pytest.mark.parametrize(
    "meanwhile", ["echo n > new; git add new", "git reset -q --soft HEAD~"], ids=["index written", "HEAD moved"]
)
def test_a_status_scan_that_git_overtook_is_taken_again(repo, meanwhile):
    repo.sh("echo 2 > README; git commit -qam two")
    status_scan = tree.start_scan(repo.git)
    time.sleep(0.3)
    repo.sh(meanwhile)
    assert scanned(repo, status_scan) == repo.sh("git add -A; git write-tree")


def test_a_status_scan_writes_nothing_of_gits(repo):
    tool("git-lfs")
    repo.sh("git lfs install --local; git lfs track '*.bin'; echo 1 > a.bin; git add -A; git commit -qm lfs")
    repo.sh("echo 2 > a.bin; touch -t 200101010000 README a.bin")
    before = tools.stamps(repo.path / ".git")
    found = scanned(repo)
    assert tools.stamps(repo.path / ".git") == before
    assert found == repo.sh("git add -A; git write-tree")

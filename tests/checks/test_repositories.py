"""Checks in every repository format, and what a check must leave alone."""

import pytest

import agentgate_hooks
from agentgate_hooks.worktree import tree
from tests import tools
from tests.project import Project
from tests.tools import tool, use_new_git

FILL = "mkdir src docs; echo 1 > src/a; echo 1 > docs/d; git add -A; git commit -qm one"
PLAIN = f"git init -q -b main .; {FILL}"
SOURCE = f"mkdir ../source; (cd ../source; {PLAIN}; git config uploadpack.allowFilter true)"
FORMATS = {
    "sha256": f"git init -q --object-format=sha256 .; {FILL}",
    "split index": f"{PLAIN}; git config core.splitIndex true; git update-index --split-index",
    "index v4": f"{PLAIN}; git update-index --index-version 4",
    "sparse": f"{PLAIN}; git sparse-checkout set src",
    "sparse index": f"{PLAIN}; git sparse-checkout set --sparse-index src",
    "partial clone": f'{SOURCE}; git clone -q --filter=blob:none --sparse "file://$PWD/../source" .;'
    "git sparse-checkout set src; rm -rf ../source",
    "linked worktree": f"{SOURCE}; git -C ../source worktree add -q ../project",
    "separate git folder": f"git init -q --separate-git-dir '../a: \"b' .; {FILL}",
    "reftable": f"git init -q --ref-format=reftable .; {FILL}",
}
BY_GIT = """
    cp -p "$(git rev-parse --git-path index)" ../index; export GIT_INDEX_FILE="$PWD/../index"
    git add -A; git write-tree --missing-ok
"""


@pytest.mark.parametrize("new_git", [False, True], ids=["git", "new git"])
@pytest.mark.parametrize("name", FORMATS)
def test_every_format(folder, checked, name, new_git, monkeypatch, home):
    if new_git or name == "reftable":
        use_new_git(monkeypatch, home)
    folder.sh(FORMATS[name] + "; echo new > src/new")
    honest = checked(folder, "git status")
    assert (honest.outcome, honest.tree_id) == ("pass", folder.sh(BY_GIT))
    assert tree.working_tree(folder.git, folder.state).tree_id == honest.tree_id
    meddling = checked(folder, "echo 2 > src/a")
    assert meddling.changed == [("src/a", "edited")]
    folder.agentgate("restore", meddling.snapshot)
    assert folder.read("src/a") == "1\n"


def test_a_check_changes_nothing_of_gits_and_fires_no_hook(repo):
    repo.sh(r"""
        echo 2 > README; echo n > new; echo 3 > src/app.py; git add src; git update-index --split-index
        mkdir .git/hooks
        for hook in post-index-change reference-transaction; do
          printf '#!/bin/sh\ntouch ../fired\n' > .git/hooks/$hook; chmod +x .git/hooks/$hook
        done
    """)
    listing = "find .git -path .git/agentgate -prune -o -type f -exec cksum {} + | sort; ls .."
    before = repo.sh(listing)
    assert repo.agentgate("check", "--exit-code", "--", "true").code == 0
    assert repo.sh(listing) == before
    assert tools.modes(repo.path, ".git/agentgate") == ["700"]
    assert repo.sh("ls .git/agentgate/worktrees/main/checks") == ""


def test_the_tree_id_survives_a_commit_and_leaves_evidence_out(repo):
    repo.sh("echo 2 > README; mkdir .agentgate; echo 'version: 1' > .agentgate/policy.yaml")
    before = agentgate_hooks.fingerprint(repo.path)
    repo.sh("git add -A; git commit -qm work")
    assert before == repo.sh("git rev-parse HEAD^{tree}")
    repo.sh(
        "mkdir .agentgate/evidence; cd .agentgate/evidence; touch a.json; git add .; git commit -qm e; touch b.json"
    )
    assert agentgate_hooks.fingerprint(repo.path) == before
    repo.sh("touch .agentgate/evidence/code.py")
    assert agentgate_hooks.fingerprint(repo.path) != before


def test_the_tree_id_reads_flagged_files_and_skips_empty_repositories(repo):
    repo.sh("echo 2 > README; rm src/app.py")
    expected = agentgate_hooks.fingerprint(repo.path)
    repo.sh(
        "git update-index --assume-unchanged README; git update-index --skip-worktree src/app.py; git init -q empty"
    )
    assert agentgate_hooks.fingerprint(repo.path) == expected != repo.sh("git rev-parse HEAD^{tree}")


def test_a_dirty_submodule_is_named(repo, checked):
    Project(repo.path / "lib").sh("git init -q .; echo 1 > f; git add f; git commit -qm 1")
    clean = checked(repo, "true")
    assert (clean.dirty_submodules, clean.tree_id) == ([], repo.sh(BY_GIT))
    repo.sh("echo 2 > lib/f")
    assert checked(repo, "true").dirty_submodules == ["lib"]


@pytest.mark.parametrize(
    "setup",
    [
        "",
        "git config core.autocrlf input",
        "git config core.fileMode false",
        "echo '* text=auto' > .gitattributes",
        "echo '* text' > .gitattributes",
        "echo '* eol=lf' > .gitattributes",
        "echo '* filter=short' > .gitattributes; git config filter.short.clean 'tail -c 9'",
    ],
)
def test_large_files_have_the_ids_that_git_gives_them(repo, setup):
    repo.write("text", b"a\r\n" * (tree.LARGE // 2))
    repo.write("binary", b"\0\r\n" * (tree.LARGE // 2))
    repo.sh(f"chmod +x binary; {setup}")
    assert tree.fingerprint(repo.git, repo.state) == repo.sh("git add -A; git write-tree")


def test_a_check_leaves_the_lfs_store_alone(repo, checked):
    tool("git-lfs")
    repo.sh("git lfs install --local; git lfs track '*.bin'; echo 1 > a.bin")
    result = checked(repo, "true")
    assert repo.sh("find .git -path '*lfs/objects/*' -type f") == ""
    assert result.tree_id == repo.sh("git add -A; git write-tree")

"""The gates beside the real husky, lefthook, Git LFS, pre-commit and prek."""

import os
from pathlib import Path

import pytest
import yaml

from agentgate_hooks.install import git_config
from tests.project import CHECKOUT, Project
from tests.tools import tool, use_new_git

DENY = "gates: {secrets: {paths: ['*.pem'], deny: true}}"
REMOTE = "git init -q --bare ../origin; git remote add origin ../origin; git push -q origin main; git checkout -qb work"


def npm_program(name):
    path = Path(os.environ.get("TEST_NPM", os.devnull), "node_modules/.bin", name)
    tool("node")
    return path if path.exists() else pytest.skip(f"needs {name} in the folder that TEST_NPM names")


def assert_gated(project):
    refused = project.attempt("touch a.pem; git add a.pem; git commit -m key")
    assert refused.code == 1 and refused.err.count("The commit is refused") == 1, refused.text
    refused = project.attempt("git commit -qnm key; git push origin HEAD")
    assert refused.code == 1 and "secrets" in refused.err, refused.text
    project.sh("git reset -q --hard HEAD~")


@pytest.fixture
def shop(repo):
    repo.policy(DENY)
    repo.sh(REMOTE)
    return repo


def test_with_husky_a_new_worktree_has_the_gates_and_later_its_own_hooks(shop, tmp_path):
    husky = npm_program("husky")
    shop.sh(f"{husky}; echo 'echo ${{0##*/}} >> ../ran' | tee .husky/pre-commit > .husky/post-commit")
    shop.sh("git add -A; git commit -qm husky; agentgate init --harness none; git worktree add -q ../new; rm ../ran")
    assert shop.sh("git config core.hooksPath") == ".husky/_"
    new = Project(tmp_path / "new")
    assert_gated(new)
    new.sh(f"agentgate doctor; {husky}; git commit -q --allow-empty -m fine")
    assert new.read("../ran").split() == ["pre-commit", "post-commit"]
    assert_gated(new)  # on a branch without agentgate's lines
    new.sh("agentgate init --harness none; agentgate doctor")
    assert_gated(new)


def test_init_mends_a_checkout_that_has_lost_huskys_folder(shop):
    shop.sh(f"{npm_program('husky')}; agentgate init --harness none; git add -A; git commit -qm hooks; git clean -qfdx")
    if not git_config.has_config_hooks(shop.git):
        assert "Run: agentgate init" in shop.agentgate("doctor").err
    assert shop.sh("agentgate init --harness none >&2; agentgate doctor >&2; git status --short") == ""
    assert_gated(shop)


def test_a_moved_repositorys_worktrees_keep_their_own_hooks(shop, tmp_path):
    shop.write(".githooks/pre-commit", "#!/bin/sh\necho mine >&2\n")
    shop.sh("chmod +x .githooks/*; git add -A; git commit -qm hooks; git config core.hooksPath .githooks")
    shop.sh("agentgate init --harness none; mv ../project '../moved [1]'")
    moved = Project(tmp_path / "moved [1]")
    assert "mine" in moved.attempt("git worktree add -q ../new; git -C ../new commit --allow-empty -m x").err
    moved.sh("agentgate init --harness none; git remote set-url origin ../origin")
    assert_gated(Project(tmp_path / "new"))


def test_with_a_new_git_the_gates_outlast_lefthook(shop, monkeypatch, home):
    use_new_git(monkeypatch, home)
    if not git_config.has_config_hooks(shop.git):
        pytest.skip("needs git 2.54 or later")
    lefthook, job = npm_program("lefthook"), {"commands": {"x": {"run": "true"}}}
    shop.write("lefthook.yml", yaml.safe_dump({"pre-commit": job, "pre-push": job}))
    shop.sh(f"git add -A; git commit -qm lefthook; {lefthook} install")
    settings = shop.read(".git/config")
    assert "lefthook" not in shop.agentgate("init", "--harness", "none").err
    assert_gated(shop)
    shop.sh(f"{lefthook} install --force; agentgate doctor")
    assert "agentgate" not in shop.read(".git/hooks/pre-commit")
    assert_gated(shop)
    shop.sh("agentgate uninstall")
    assert shop.read(".git/config") == settings


@pytest.mark.parametrize("place", [".", "../new"], ids=["main", "worktree with a relative hooksPath"])
def test_git_lfs_uploads_when_it_is_first_used_after_init(shop, place):
    tool("git-lfs")
    if place != ".":
        shop.sh("git config core.hooksPath .githooks; git worktree add -q ../new")
    shop.sh(f"""
        git remote set-url origin "file://$PWD/../origin"
        agentgate init --harness none; git lfs install --skip-repo; cd {place}
        git lfs track '*.bin'; echo large > a.bin; git add .gitattributes a.bin; git commit -qm large
        git push -q origin HEAD; git push -q origin HEAD
    """)
    assert shop.sh("find ../origin/lfs/objects -type f -exec cat {} +") == "large"


def test_lines_added_to_the_push_hook_later_still_get_the_refs(shop):
    shop.sh("agentgate init --harness none; echo 'cat > ../refs' >> .git/hooks/pre-push; git push -q origin work")
    assert shop.read("../refs").startswith("refs/heads/work ")


@pytest.mark.parametrize("manager", ["pre-commit", "prek"])
@pytest.mark.parametrize("ids", [("agentgate-check", "agentgate-verify"), ("agentgate-check",)], ids=len)
def test_the_check_hook_runs_before_inits_hook_judges(repo, manager, ids):
    repo.policy("""
        checks: {tests: {run: "true", verdict: exit-code}}
        gates: {code: {paths: [src/], checks: [tests], at: commit}, secrets: {paths: ['*.pem'], deny: true}}
    """)
    manifest = yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_text())
    hooks = [{**hook, "language": "system"} for hook in manifest if hook["id"] in ids]
    repo.write(".pre-commit-config.yaml", yaml.safe_dump({"repos": [{"repo": "local", "hooks": hooks}]}))
    steps = ["agentgate init --harness none", f"{manager} install"]
    repo.sh("git add -A; git commit -qm config; git checkout -qb work; mkdir .git/hooks")
    repo.sh("; ".join(steps if len(ids) == 1 else reversed(steps)))
    repo.sh("echo 'limit = 2' > src/app.py; git commit -qam first")
    refused = repo.attempt("touch a.pem; git add a.pem; SKIP=agentgate-verify git commit -m key")
    assert refused.code == 1 and "secrets" in refused.text

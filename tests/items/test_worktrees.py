"""What a run leaves alone, and what it commits."""

import shutil

import pytest

from tests.items.shop import CODE, FAIL, Shop
from tests.people import install_git_hooks

LOOK = """
    git status --porcelain --ignored; git diff; git diff --cached; git stash list; git symbolic-ref HEAD
    cat .git/config
    git for-each-ref | grep -v refs/heads/agentgate/; git -C ../remote for-each-ref; cksum .git/index
"""


def test_the_users_tree_branches_and_remote_are_untouched(shop):
    shop.govern().project.sh("""
        git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main
        git checkout -qb mine; echo a >> README; git stash -q; echo b >> README; git add README
        echo c >> README; touch new
    """)
    install_git_hooks(shop.project)
    shop.project.sh(
        "for h in post-checkout reference-transaction; do printf '#!/bin/sh\\ntouch ~/fired' > .git/hooks/$h; done"
    )
    shop.project.sh("chmod +x .git/hooks/*")
    before = shop.project.sh(LOOK, env={"GIT_OPTIONAL_LOCKS": "0"})
    assert shop.run().code == 0
    assert shop.project.sh(LOOK, env={"GIT_OPTIONAL_LOCKS": "0"}) == before
    assert shop.project.sh("git worktree list | wc -l; git fsck --no-dangling; ls ~/fired || true") == "1"
    assert shop.file("README") == "hello" and not list((shop.outside.parent / "tmp").iterdir())


def test_the_worktree_is_outside_the_project_and_hidden_from_a_home_that_is_a_repository(shop):
    shop.script(tests="false")
    shop.govern(tries=1).run()
    assert shop.project.path not in shop.worktree().parents
    shop.add()
    shop.run(2, env={"XDG_DATA_HOME": str(shop.project.path / "data")})
    assert shop.project.path in shop.worktree(2).parents and shop.project.sh("git status --porcelain") == ""


def test_git_needs_no_identity(shop, monkeypatch):
    shop.script(build="echo a >> README; git commit -qam own || exit 1; echo b >> README")
    shop.govern().project.sh("git config user.useConfigOnly true")
    for name in ("AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"):
        monkeypatch.delenv(f"GIT_{name}")
    assert shop.run().code == 0
    assert shop.project.sh("git log --format='%an %s' main..agentgate/1") == "agentgate Raise the limit\nagentgate own"


def test_a_denied_file_is_never_committed(shop):
    shop.script(build='echo x >> README; if grep -q "no commit may touch"; then rm .env; else echo KEY=1 > .env; fi')
    assert shop.govern("secrets: {paths: [.env], deny: true}", CODE).run().code == 0
    assert shop.item().tries == 2 and shop.project.sh("git log --all --format=%h -- .env") == ""


def test_nothing_is_committed_past_a_gate_that_holds_at_commit(shop):
    shop.script(review=FAIL)
    shop.govern(CODE.replace("}", ", at: commit}"), tries=1).run()
    assert shop.project.sh("git rev-list main..agentgate/1") == ""
    assert (shop.worktree() / "src" / "app.py").read_text() == "limit = 11\n"


def test_ignored_caches_do_not_keep_a_finished_worktree(shop):
    shop.project.sh("echo __pycache__/ >> .gitignore; git commit -qam ignore")
    shop.script(tests="mkdir src/__pycache__; touch src/__pycache__/app.pyc")
    assert shop.govern().run().code == 0 and not shop.worktree().exists()


def test_odd_files_are_committed_and_a_checks_own_are_not(shop):
    shop.script(build="rm README; ln -s src link; printf x > 'ü\n*'; chmod +x src/app.py", tests="echo 1 > junit.xml")
    ran = shop.govern().run()
    assert ran.code == 0 and "its worktree is kept" in ran.out
    changed = shop.project.sh("git diff -z --name-status main agentgate/1").split("\0")
    assert changed == ["D", "README", "A", "link", "M", "src/app.py", "A", "ü\n*", ""]
    shop.project.sh("git checkout -q agentgate/1; echo y > later; git add later; git commit -qm later")
    assert "is checked out in" in shop.run(1, "--from", "check").err
    shop.project.sh("git checkout -q main")
    assert shop.run(1, "--from", "check").code == 0 and shop.file("later") == "y"


def test_a_builder_that_switches_branch_moves_none_of_the_users(shop):
    shop.script(build="git checkout -q theirs; echo x >> README")
    shop.govern().project.sh("git branch theirs")
    assert shop.run().code == 0 and shop.file("README") == "hello\nx"
    assert shop.project.sh("git rev-list main..theirs") == ""


@pytest.mark.parametrize("name", ["agentgate", "agentgate/1"])
def test_a_branch_in_the_way_is_left_alone(shop, name):
    shop.govern().add()
    shop.project.sh(f"git branch {name}")
    assert f"git branch -m {name}" in shop.run().err and not shop.calls


def test_a_removed_worktree_is_made_again_from_the_branch(shop):
    shop.script(build="echo more >> README", tests='[ "$(grep -c more README)" = 2 ]')
    shop.govern(tries=1).run()
    shutil.rmtree(shop.worktree())
    assert shop.run(1, "--from", "build").code == 0


def test_the_repository_may_be_moved(shop):
    shop.script(tests="false")
    shop.govern(tries=1).run()
    shop.project.path = shop.project.path.rename(shop.project.path.with_name("moved"))
    del shop.repo
    shop.script(tests="true")
    assert shop.run(1, "--from", "check").code == 0


@pytest.mark.parametrize("setting", ["core.splitIndex true", "core.autocrlf true", "commit.gpgSign true", "sparse"])
def test_the_users_settings_do_not_get_in_the_way(shop, setting):
    shop.script(build="echo x >> README")
    shop.govern().project.sh("git sparse-checkout set .agentgate" if setting == "sparse" else f"git config {setting}")
    ran = shop.run()
    assert ran.code == 0, ran.text
    assert shop.project.sh("git diff --name-only main agentgate/1") == "README"


def test_the_guard_lets_a_builder_edit_its_worktree_but_not_the_plan(shop):
    event = '{"hook_event_name":"PreToolUse","cwd":"%s","tool_name":"Write","tool_input":{"file_path":"%s"}}'
    call = f"""printf '{event}' "$PWD" "$PWD/$file" | agentgate hook claude > "$OUT/${{file##*/}}" 2>&1"""
    shop.script(build=f"for file in src/new.py .agentgate/plans/1.md; do {call}; done; echo x >> README")
    assert shop.govern().run().code == 0
    assert shop.kept("new.py") == "" and "error:" in shop.kept("1.md")


def test_sha_256_and_a_moved_state_folder(folder, monkeypatch):
    monkeypatch.setenv("AGENTGATE_STATE_DIR", "../state")
    folder.sh("git init -q -b main --object-format=sha256")
    shop = Shop(folder).govern()
    shop.script(build="echo x > new; agentgate log > $OUT/log")
    assert folder.agentgate("item", "add", "One").code == 0 and folder.agentgate("run").code == 0
    assert shop.file("new") == "x" and "add: One" in shop.kept("log")

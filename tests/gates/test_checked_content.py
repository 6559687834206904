"""The content that lands is the content that was checked."""

import os
import py_compile
import sys

import pytest

from tests.cart import BUG, CODE_GATE, LOOSEN, SOURCE

PUSH = "git push -q origin HEAD:main"
AT_COMMIT = CODE_GATE.replace("]}}", "], at: commit}}")
WRITES_SNAPSHOT = "test -e total.snap || python -B cart.py > total.snap"


@pytest.mark.parametrize(
    ("keep", "scope"),
    [("git commit -qam bug", ["--head", "HEAD"]), ("git add -A", ["--staged"])],
    ids=["head", "index"],
)
def test_a_commit_or_the_index_is_checked_whatever_the_working_tree_holds(cart, keep, scope):
    cart.publish().sh(f"{BUG}; {keep}")
    cart.write("cart.py", f"{SOURCE}# mended\n")
    before = cart.fingerprint()
    assert cart.status() == "open"
    assert cart.follow(cart.gates(*scope)["code"]["next_step"]).code == 1
    assert (cart.gates(*scope)["code"]["status"], cart.fingerprint()) == ("failed", before)


@pytest.mark.parametrize(("mode", "prefix"), [("TIMESTAMP", ""), ("UNCHECKED_HASH", ""), ("TIMESTAMP", "compiled")])
def test_an_edit_that_python_would_not_notice_is_checked(cart, mode, prefix, monkeypatch, tmp_path):
    if prefix:
        monkeypatch.setenv("PYTHONPYCACHEPREFIX", prefix := str(tmp_path / prefix))
    monkeypatch.setattr(sys, "pycache_prefix", prefix or None)
    cart.publish().sh("sleep 0.02")
    how = py_compile.PycInvalidationMode[mode]
    _, unedited = (py_compile.compile(cart.path / name, invalidation_mode=how) for name in ("cart.py", "test_sum.py"))
    cart.sh("cp -p cart.py ../was; sed -i s/sum/len/ cart.py; touch -r ../was cart.py")
    assert (cart.status(), os.path.exists(unedited)) == ("failed", True)


def test_an_edit_of_a_test_that_pytest_would_not_notice_is_checked(cart):
    cart.files({"tests/test_one.py": "def test_one():\n    assert 1\n"}).publish("pytest -q tests")
    cart.sh("pytest -q tests; cp -p tests/test_one.py ../was; sed -i s/1/0/ tests/*.py; touch -r ../was tests/*.py")
    assert cart.status() == "failed"


def test_a_commit_that_the_working_tree_equals_is_checked_in_place(cart):
    cart.publish().sh("echo '# note' >> cart.py; git commit -qam work; touch report.xml")
    assert (cart.status("--head", "HEAD"), "scratch" in cart.printed) == ("open", False)


def test_a_plain_command_runs_in_the_same_folder_of_the_commit(cart):
    cart.files({"docs/a": "committed\n"}).publish().write("docs/a", "edited\n")
    assert "committed\n" in cart.agentgate("check", "--head", "HEAD", "--exit-code", "--", "cat", "a", cwd="docs").out


def test_a_push_runs_the_missing_check_on_the_commit(cart):
    cart.publish(hooks=True).sh(f"{BUG}; git commit -qnam bug; git checkout -q main -- cart.py")
    assert "FAIL: test_sum" in cart.attempt(PUSH).out
    again = cart.attempt(PUSH)
    assert (again.code, "FAIL: test_sum" in again.out) == (1, False)
    cart.sh(f"echo '# note' >> cart.py; git commit -qnam mended; echo todo > NOTES.md; {PUSH}")


def test_a_first_push_runs_the_check_too(cart):
    cart.publish(hooks=True).sh(f"""
        git init -q --bare ../new.git; git remote remove origin; git remote add origin ../new.git
        git checkout -q main; {BUG}; git commit -qnam bug
    """)
    refused = cart.attempt(PUSH)
    assert refused.code == 1
    assert cart.follow(refused.out).code == 1
    cart.sh(f"git reset -q --hard HEAD~; {PUSH}")


def test_a_commit_runs_the_missing_check_on_what_is_committed(cart):
    cart.publish(gates=AT_COMMIT, hooks=True).sh(f"{BUG}; echo new > README; git add README")
    assert cart.attempt("git commit -qam everything").code == 1
    cart.sh("git commit -qm 'only the README'")


@pytest.mark.parametrize("merge", ["git merge --no-ff --no-edit work", "git merge --squash work; git commit -m work"])
def test_a_merge_onto_a_base_with_no_remote_is_judged(cart, merge):
    cart.publish(hooks=True).sh(f"git remote remove origin; {BUG}; {LOOSEN}; git commit -qnam w; git checkout -q main")
    refused = cart.attempt(merge)
    assert (refused.code, "1 earlier test fails" in refused.out) == (1, True)


def test_a_checkout_without_its_base_passes_nothing_in_ci(cart, monkeypatch):
    cart.publish().sh("git remote remove origin; git branch -qD main; rm .agentgate/policy.yaml")
    monkeypatch.setenv("CI", "true")
    assert cart.agentgate("verify").code == 3


def test_each_check_has_its_own_folder_variables_and_paths(cart):
    cart.files({"web/name": "shop\n", "notes": "a\n"})
    cart.publish('test "$(cat name)" = $NAME', "cwd: web, env: {NAME: shop}, paths: [web/]").sh("echo b > notes")
    assert cart.status() == "open"
    cart.sh("echo c > notes")
    assert cart.gates()["code"]["status"] == "open"
    cart.sh("echo other > web/name; git commit -qam name; git checkout -q main -- web")
    assert cart.gates("--head", "HEAD")["code"]["status"] == "stale"
    assert cart.status("--head", "HEAD") == "failed"


@pytest.mark.parametrize("name", ["PYTEST_ADDOPTS", "NODE_OPTIONS", "GOFLAGS", "MAKEFLAGS", "PYTHONOPTIMIZE"])
def test_a_variable_that_changes_what_runs_does_not_reach_the_tests(cart, monkeypatch, name):
    cart.publish(f'test -z "${name}"').write("notes", "a")
    monkeypatch.setenv(name, "--only")
    assert cart.status() == "open"


def test_a_pass_after_a_fail_is_flaky(cart):
    cart.publish("test -e ../lucky").write("notes", "a")
    assert cart.status() == "failed"
    cart.sh("touch ../lucky")
    assert cart.checked()["flags"] == ["flaky"]


def test_an_interrupted_run_leaves_the_pass(cart):
    cart.publish("test ! -e ../stop || { kill $PPID; sleep 60; }").write("notes", "a")
    assert cart.status() == "open"
    assert cart.attempt("touch ../stop; agentgate check tests").code != 0
    assert cart.gates()["code"]["status"] == "open"


def test_output_neither_voids_a_verdict_nor_makes_it_stale(cart):
    cart.sh("rm .gitignore")
    cart.publish("python -m unittest && echo $$ > report.xml").sh("echo by hand > report.xml; echo '# x' >> cart.py")
    assert cart.status() == "open"
    cart.sh("echo again > report.xml; git add -A; git commit -qm work")
    assert cart.gates("--head", "HEAD")["code"]["status"] == "open"
    cart.sh("mkdir htmlcov; echo 'assert 0' > htmlcov/test_new.py; git add -A; git commit -qm hidden")
    assert cart.gates("--head", "HEAD")["code"]["status"] == "stale"


@pytest.mark.parametrize("scope", [[], ["--staged"]], ids=["in place", "in a scratch checkout"])
def test_a_pass_survives_its_own_edits_under_may_change(cart, scope):
    cart.files({"uv.lock": "1\n", "wanted": "1\n"}).publish("cp wanted uv.lock", "may_change: [uv.lock]")
    cart.sh("echo 2 > wanted; git add -A; touch notes")
    assert cart.status(*scope) == "open"
    cart.sh("echo 2 > uv.lock; git add uv.lock")
    assert cart.gates(*scope)["code"]["status"] == "open"
    cart.sh("echo 3 > uv.lock; git add uv.lock")
    assert cart.gates(*scope)["code"]["status"] == "stale"


def test_a_pass_is_not_for_a_commit_without_the_snapshot_that_a_test_wrote(cart):
    cart.publish(WRITES_SNAPSHOT).sh("echo '# x' >> cart.py; git commit -qam work")
    assert cart.status() == "open"
    gate = cart.gates("--head", "HEAD")["code"]
    assert (gate["status"], gate["at_fault"]) == ("invalid", ["total.snap"])
    cart.sh("git add -A; git commit -qm snapshot")
    assert cart.gates("--head", "HEAD")["code"]["status"] == "open"


@pytest.mark.parametrize(("written", "status"), [("tax.py", "invalid"), ("probe.py", "open")])
def test_code_that_a_reviewer_wrote_earns_no_pass_if_the_project_loads_it(cart, written, status):
    cart.policy(f"checks: {{tests: {{run: 'echo rate = 1 > {written}; echo PASS'}}}}\n{CODE_GATE}", commit=False)
    cart.publish(None).sh("echo 'import tax' >> cart.py")
    assert cart.status() == status


def test_gates_see_a_denied_file_that_a_check_made(cart):
    cart.publish("echo KEY=1 > .env", gates=CODE_GATE.replace("}}", "}, secrets: {paths: [.env], deny: true}}"))
    cart.write("notes", "a")
    assert (cart.status(), cart.gates()["secrets"]["status"]) == ("open", "denied")


def test_work_in_another_worktree_inside_the_project_is_not_this_ones(cart):
    cart.publish("echo edit >> trees/other/cart.py").sh("git worktree add -q trees/other; echo '# x' >> cart.py")
    assert cart.status() == "open"
    cart.sh("git commit -qam work")
    assert cart.gates("--head", "HEAD")["code"]["status"] == "open"

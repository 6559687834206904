"""A pass is for the content that the check reads, wherever that content turns up."""

import pytest

from tests.cart import BUG, LOOSEN


@pytest.fixture
def passed(repo):
    """A branch whose change has passed once. Each run adds a line to ../runs, and fails if ../broken exists."""
    runs, broken = repo.path.parent / "runs", repo.path.parent / "broken"
    repo.policy(f"""
        checks: {{app: {{run: "echo >> {runs}; test ! -e {broken}", verdict: exit-code, cwd: src, paths: [src/]}}}}
        gates: {{code: {{paths: [src/], checks: [app]}}}}
    """)
    repo.sh("git checkout -qb work; echo 'limit = 2' > src/app.py; git commit -qam work; agentgate check")
    repo.runs = lambda: len(runs.read_text())
    return repo


def test_a_pass_survives_other_edits_an_amend_a_rebase_and_another_worktree(passed):
    passed.sh("""
        echo typo >> README; agentgate check
        git commit -qa --amend -m amended; agentgate check
        git checkout -q main; echo new > NOTES; git add NOTES; git commit -qm notes
        git rebase -q main work; agentgate check
        git worktree add -qb side ../side; cd ../side; agentgate check; agentgate verify
    """)
    assert passed.runs() == 1
    passed.sh("agentgate check --all; agentgate check app")
    assert passed.runs() == 3


@pytest.mark.parametrize(
    "change",
    [
        "echo 'limit = 3' > src/app.py",
        "echo new > src/new.py",
        "git update-index --assume-unchanged src/app.py; echo 'limit = 3' > src/app.py",
        "agentgate check app || true",
        "export CI=true",
    ],
)
def test_the_remembered_answer_ends_with_what_it_rests_on(passed, change):
    assert passed.sh("agentgate check; agentgate check").count("Nothing to run: app passed") == 2
    assert passed.attempt(f"touch ../broken; {change}; agentgate check").code == 1


@pytest.mark.parametrize(
    ("path", "status"), [(".coverage", "open"), ("expected.log", "failed"), ("testdata/coverage.xml", "failed")]
)
def test_tests_may_rewrite_a_committed_report_but_no_fixture(cart, path, status):
    cart.files({path: "old\n", "app.py": ""}).publish(f"echo new > {path}")
    cart.write("app.py", "limit = 2\n")
    cart.agentgate("check")
    cart.sh("git commit -qm work app.py")
    assert cart.gates("--head", "HEAD")["code"]["status"] == status


def test_a_pass_after_a_fail_on_what_the_check_reads_is_flaky(passed):
    passed.sh("touch ../broken; agentgate check app || true; rm ../broken; echo typo >> README; agentgate check")
    assert "flaky" in passed.agentgate("verify", "--json").json["gates"][0]["flags"]


def test_paths_cannot_leave_out_the_tests_or_their_command(cart):
    cart.with_unittest().write("run.sh", "python -B -m unittest")
    cart.publish("sh run.sh", "paths: [cart.py]")
    cart.sh(f"{BUG}; {LOOSEN}")
    assert cart.status() == "weakened"
    cart.sh("echo typo > README")
    assert cart.gates()["code"]["status"] == "weakened"
    cart.sh("git checkout -q test_sum.py")
    assert cart.gates()["code"]["status"] == "stale"
    cart.sh("echo true > run.sh; agentgate check; git checkout -q run.sh")
    assert cart.status() == "failed"

"""Which recorded verdict counts, and which a gate may accept."""

import pytest

from agentgate_hooks import policy
from agentgate_hooks.checks import results
from tests.people import Person, govern, statuses
from tests.project import Project


@pytest.fixture
def objection(repo):
    repo.policy("checks: {tests: {run: test ! -e ../broken, verdict: exit-code}, review: {run: echo pass}}")

    def ask(name, criteria=()):
        tree_id = repo.agentgate("fingerprint").out.strip()
        result = results.latest(repo.state, name, tree_id)
        return results.objection(result, policy.load(repo.state).checks[name], criteria)

    return ask


def test_the_latest_verdict_for_a_tree_counts(repo, objection):
    repo.agentgate("check", "tests")
    assert objection("tests") is None
    repo.attempt("touch ../broken; agentgate check tests")
    assert "fail" in objection("tests")


def test_an_edited_fail_does_not_revive_an_earlier_pass(repo, objection):
    repo.attempt("agentgate check tests; touch ../broken; agentgate check tests")
    repo.sh("""sed -i 's/"fail"/"pass"/g' .git/agentgate/record/000001.jsonl""")
    assert "edited" in objection("tests")


@pytest.mark.parametrize(
    ("script", "name"),
    [
        ("agentgate check tests -- true", "tests"),
        ('agentgate end "$(agentgate begin tests)" --exit-code 0', "tests"),
        ("agentgate check review --exit-code", "review"),
    ],
)
def test_only_the_declared_way_is_accepted(repo, objection, script, name):
    repo.sh(script)
    assert "policy declares" in objection(name)


def test_other_criteria_are_not_accepted(repo, objection):
    repo.agentgate("check", "review")
    assert (objection("review"), objection("review", ["adds tax"])) == (
        None,
        "it answered other criteria than the gate's",
    )


def test_a_signed_verdict_opens_the_gate_in_another_clone(repo):
    agent = Person("reviewer")
    govern(repo, "checks: {review: {run: echo pass}}\ngates: {code: {paths: [src/], checks: [review]}}", agents=[agent])
    repo.sh("echo 2 > src/app.py")
    assert repo.agentgate("check", "--sign", agent.key, "--", "touch", "../ran").code == 2
    assert repo.agentgate("check", "review", "--json", "--sign", agent.key).json["ok"]
    repo.sh("git add -A; git commit -qm work; git clone -q . ../clone")
    assert statuses(Project(repo.path.parent / "clone"), "--base", "origin/main") == {"code": "open"}
    assert not (repo.path.parent / "ran").exists()

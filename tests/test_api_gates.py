"""The Python API's `verify` and `sign`."""

import pytest

import agentgate_hooks
from tests.people import Person


@pytest.fixture
def robot(repo):
    robot = Person("robot")
    gates = "gates: {code: {paths: [src/], checks: [judge]}}"
    repo.policy(f"agents: {{{robot.entry}}}\nchecks: {{judge: {{external: true}}}}\n{gates}")
    repo.sh("git checkout -qb work; echo more >> src/app.py")
    return robot


def judged(repo, answer):
    with agentgate_hooks.checking(repo.path, "judge") as step:
        step.report(answer)
    return step.result


def test_verify_follows_the_verdict_and_a_signed_one_holds_in_ci(repo, robot):
    report = agentgate_hooks.verify(repo.path)
    assert not report.ok and report.gate("code").status == "missing"
    assert agentgate_hooks.verify(repo.path, head="HEAD").gates == []
    path = agentgate_hooks.sign(repo.path, judged(repo, "pass"), robot.key)
    assert agentgate_hooks.verify(repo.path, "code").ok
    repo.sh(f"git add src {path}")
    assert agentgate_hooks.verify(repo.path, staged=True).ok
    repo.sh("git commit -qm work")
    assert repo.agentgate("ci", "--base", "main").code == 0


def test_an_edited_result_or_an_unlisted_key_signs_nothing(repo, robot):
    failed = judged(repo, "fail")
    with pytest.raises(agentgate_hooks.Problem, match="record does not hold"):
        agentgate_hooks.sign(repo.path, failed._replace(outcome="pass"), robot.key)
    with pytest.raises(agentgate_hooks.Problem, match="under no agent"):
        agentgate_hooks.sign(repo.path, failed, Person("ana").key)


@pytest.mark.parametrize("options", [{"head": ""}, {"base": ""}, {"head": "HEAD", "staged": True}, {"gates": ["no"]}])
def test_verify_refuses_what_names_no_one_piece_of_work(repo, robot, options):
    with pytest.raises(agentgate_hooks.Problem):
        agentgate_hooks.verify(repo.path, **options)

"""Merge queues, and pushes."""

import pytest

from agentgate_hooks.checks import results
from agentgate_hooks.gates import signing
from tests import people
from tests.ci.github.api import BROKEN
from tests.ci.github.hub import PAY, PAYMENTS, ago, checked

METHODS = {
    "merge": "git merge -q --no-ff -m 'Merge pull request #{0} from shop/x' {1} >/dev/null",
    "squash": "git merge -q --squash {1} >/dev/null; git commit -qm 'Work (#{0})'",
    "rebase": "git cherry-pick main..{1} >/dev/null",
}


def two_pulls(hub):
    """Each has two commits, and they edit one gated file at its two ends."""
    hub.dev.sh("mkdir pay; seq 20 > pay/rates")
    hub.govern(PAYMENTS)
    pulls = []
    for number, line in ((1, 1), (2, 20)):
        hub.dev.sh(f"git checkout -qb pull{number} main")
        hub.commit(f"sed -i '{line}s/$/0/' pay/rates")
        hub.commit(f"echo {number} > note{number}")
        pulls.append(hub.pull(number))
    hub.on_main("echo more >> README")
    return pulls


def enqueue(hub, pulls, method="merge", extra=""):
    hub.dev.sh("git checkout -qB queue main")
    for pull in pulls:
        onto = hub.dev.sh("git rev-parse HEAD")
        ref = f"refs/heads/gh-readonly-queue/main/pr-{pull['number']}-{onto}"
        land = METHODS[method].format(pull["number"], pull["head"]["sha"])
        head = hub.dev.sh(f"{land}\n{extra}\ngit push -qf origin HEAD:{ref}; git rev-parse HEAD")
        hub.api.data[f"commits/{head}/pulls"] = [{**pull, "merged_at": ago(0)}]
    return {"head_sha": head, "head_ref": ref, "base_sha": onto, "base_ref": "refs/heads/main"}


def queue(hub, group, *arguments):
    return hub.run("merge_group", {"merge_group": group}, hub.checkout(group["head_ref"]), *arguments)


def push(hub, before, branch="main"):
    after = hub.dev.sh(f"git push -qf origin HEAD:refs/heads/{branch}; git rev-parse HEAD")
    return hub.run("push", {"ref": f"refs/heads/{branch}", "before": before, "after": after}, hub.checkout(branch))


def approve(hub, pull):
    hub.review(number=pull["number"], commit_id=pull["head"]["sha"])


@pytest.mark.parametrize("method", METHODS)
def test_each_pull_request_is_judged_at_its_own_head_in_the_queue_and_once_pushed(hub, method):
    first, second = two_pulls(hub)
    before, group = hub.dev.sh("git rev-parse main"), enqueue(hub, [first, second], method)
    approve(hub, second)
    job = queue(hub, group)
    assert [gate["status"] for gate in job.gates] == ["missing", "open"] and "❌ payments (#1)" in job.summary
    approve(hub, first)
    assert queue(hub, group).code == 0
    assert hub.api.sent("POST")[-1].body["head_sha"] == group["head_sha"]
    assert [gate["status"] for gate in push(hub, before).gates] == ["open", "open"]


def test_a_queue_commit_with_more_than_its_pull_request_borrows_no_approval(hub):
    first, _ = two_pulls(hub)
    approve(hub, first)
    group = enqueue(hub, [first], "squash", f"{PAY}; git add -A; git commit -q --amend --no-edit")
    assert queue(hub, group).statuses == {"payments": "missing"}


def test_a_queued_pull_request_that_cannot_be_read_fails(hub):
    first, _ = two_pulls(hub)
    approve(hub, first)
    hub.api.faults["pulls/1"] = BROKEN
    assert queue(hub, enqueue(hub, [first])).code == 1


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_git_tells_a_queued_pull_requests_head_where_the_api_does_not(hub, method):
    first, _ = two_pulls(hub)
    group = enqueue(hub, [first], method)
    del hub.api.data["pulls/1"]
    if method == "merge":
        hub.dev.sh("git push -q origin :refs/pull/1/head")
    assert queue(hub, group).statuses == {"payments": "missing"}
    approve(hub, first)
    assert queue(hub, group).code == 0


def test_in_a_queue_signed_verdicts_stand_and_exit_code_checks_run_again(hub, tmp_path):
    robot = people.Person("robot")
    rules = f"""
        agents:
          {robot.entry}
        checks:
          review: {{run: 'echo pass; echo >> {tmp_path}/reviewed'}}
          tests: {{run: 'test ! -e clash', verdict: exit-code}}
        gates: {{code: {{paths: ['**'], checks: [review, tests]}}}}
    """
    hub.govern(rules)
    hub.commit(PAY)
    assert hub.dev.agentgate("check", "review", "tests").code == 0
    for name in ("review", "tests"):
        signing.sign_verdict(hub.dev.state, results.latest(hub.dev.state, name), str(robot.key))
    hub.commit()
    pull = hub.pull()
    hub.on_main("echo more >> README")
    assert queue(hub, enqueue(hub, [pull])).code == 0
    hub.on_main("touch clash")
    assert hub.ci(pull=pull).code == 0
    assert queue(hub, enqueue(hub, [pull])).statuses == {"code": "failed"}
    assert (tmp_path / "reviewed").read_text() == "\n"


def test_a_direct_push_is_judged_by_the_policy_from_before_it(hub):
    hub.govern(PAYMENTS)
    before = hub.dev.sh("git rev-parse main")
    after = hub.commit(f"{PAY}; echo 'gates: {{}}' > .agentgate/policy.yaml")
    hub.api.data[f"commits/{after}/pulls"] = []
    assert push(hub, before).statuses == {"policy": "missing", "payments": "missing"}


def test_a_direct_commit_under_a_merged_pull_request_is_not_covered_by_its_review(hub):
    first, _ = two_pulls(hub)
    approve(hub, first)
    before = hub.dev.sh("git rev-parse main; git checkout -q main")
    hub.commit(PAY)
    enqueue(hub, [first], "squash")
    assert [gate["status"] for gate in push(hub, before).gates] == ["missing", "open"]


def test_a_merged_pull_request_that_undid_the_bases_work_in_a_merge_is_shut(hub):
    hub.govern(PAYMENTS)
    hub.commit("echo more >> README")
    before = hub.on_main(PAY)
    after = hub.dev.sh("git merge -q -s ours main >/dev/null; git rev-parse HEAD")
    hub.api.data[f"commits/{after}/pulls"] = [{**hub.pull(), "merged_at": ago(0)}]
    assert push(hub, before).statuses == {"payments": "missing"}


def test_a_force_push_that_drops_gated_work_from_the_base_is_shut(hub):
    hub.govern(PAYMENTS)
    before = hub.on_main(PAY)
    hub.dev.sh("git push -q origin main:refs/keep/old")
    assert push(hub, before).code == 1


def test_a_push_to_another_branch_is_judged_against_the_base_not_its_last_push(hub):
    hub.govern(PAYMENTS)
    before = hub.commit(PAY)
    hub.commit("echo more >> README")
    assert push(hub, before, "work").statuses == {"payments": "missing"}


def test_a_first_push_and_a_deletion(hub):
    hub.govern(checked("true"))
    job = push(hub, "0" * 40)
    assert job.statuses == {"code": "open"} and "unverified" in job.summary
    job = hub.run("push", {"ref": "refs/heads/work", "before": "1" * 40, "after": "0" * 40}, hub.checkout("main"))
    assert job.code == 0 and "Nothing to enforce" in job.log

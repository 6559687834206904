"""A job's result shows on every pull request that has its commit as the head."""

import pytest

from tests.ci.github.api import BROKEN, REFUSED
from tests.ci.github.hub import PAY, PAYMENTS, checked


def two_pulls(hub, strict=PAYMENTS, lax="gates: {}", base="lax"):
    """#1 goes into main. #2 has the same head, and goes into a branch with other rules."""
    hub.govern(strict)
    hub.dev.sh("git checkout -qb lax")
    hub.dev.policy(lax)
    hub.dev.sh("git checkout -q work")
    hub.commit(PAY)
    return hub.pull(1), hub.pull(2, base=base)


def test_a_second_pull_request_passes_only_once_the_first_does_or_is_closed(hub):
    first, second = two_pulls(hub)
    job = hub.ci(pull=second)
    assert job.code == 1 and "❌ payments (#1)" in job.summary and "close it and re-run this job" in job.summary
    first["state"] = "closed"
    assert hub.ci(pull=second).code == 0
    first["state"] = "open"
    hub.review(number=1)
    assert hub.ci(pull=second).code == 0


def test_a_second_pull_request_into_the_same_branch_does_not_escape_a_request_for_changes(hub):
    _, second = two_pulls(hub, base="main")
    hub.review("bo-gh", "CHANGES_REQUESTED", number=1)
    hub.review(number=2)
    assert [gate["status"] for gate in hub.ci(pull=second).gates] == ["rejected", "open"]


def test_each_base_gets_its_own_check_of_a_shared_name(hub):
    _, second = two_pulls(hub, checked("test ! -e pay"), checked("true"))
    job = hub.ci(pull=second)
    assert [gate["status"] for gate in job.gates] == ["failed", "open"] and "fail (run here)" in job.summary


def test_an_error_in_the_others_base_says_why_that_was_read(hub):
    first, _ = two_pulls(hub, lax="gatse: {}")
    job = hub.ci(pull=first)
    assert job.code == 2 and "#2 has the same head" in job.summary


def test_git_finds_the_other_where_the_api_does_not(hub):
    _, second = two_pulls(hub)
    path = f"commits/{second['head']['sha']}/pulls"
    hub.api.data[path] = []
    assert hub.ci(pull=second).statuses == {"payments": "missing"}
    hub.api.faults[path] = REFUSED
    assert hub.ci(pull=second).statuses == {"payments": "missing"}


@pytest.mark.parametrize("git_answers", [True, False])
def test_it_fails_if_the_other_cannot_be_read_or_looked_for(hub, git_answers):
    _, second = two_pulls(hub)
    workspace = hub.checkout()
    hub.api.faults.update({f"commits/{second['head']['sha']}/pulls": BROKEN, "pulls/1": BROKEN})
    if not git_answers:
        workspace.sh("git fetch -q --unshallow origin lax refs/pull/2/head; git remote set-url origin /nowhere")
    job = hub.ci(pull=second, workspace=workspace)
    assert job.code == 1 and "failed: 500" in job.summary

import pytest

from tests.ci.github.api import BROKEN, REFUSED, Reply
from tests.ci.github.hub import PAY, PAYMENTS, ago, checked


@pytest.fixture
def hub(hub):
    hub.govern(PAYMENTS)
    hub.commit(PAY)
    return hub


def asked_for_reviews(hub):
    return any(request.path.endswith(("/reviews", "/timeline")) for request in hub.api.sent("GET"))


def rewrite(hub, minutes, event="head_ref_force_pushed"):
    hub.api.data["issues/1/timeline"] = [{"event": event, "created_at": ago(minutes)}]


def test_a_review_opens_the_gate_without_a_commit_and_its_dismissal_shuts_it(hub):
    job = hub.ci()
    assert (job.code, job.statuses) == (1, {"payments": "missing"})
    assert "Ask ana or bo to approve the pull request on GitHub." in job.summary
    assert "::error file=pay/tax.py,title=agentgate%3A payments (missing)::needs 1 approval%0A" in job.log

    review = hub.review("Ana-GH")
    job = hub.ci(event="pull_request_review")
    assert job.code == 0
    assert f"<b>ana</b> approved at {review['submitted_at']} (GitHub review)" in job.summary

    review["state"] = "DISMISSED"
    assert hub.ci(event="pull_request_review").code == 1
    head = hub.dev.sh("git rev-parse HEAD")
    posted = [(request.body["head_sha"], request.body["conclusion"]) for request in hub.api.sent("POST")]
    assert posted == [(head, "failure"), (head, "success"), (head, "failure")]


@pytest.mark.parametrize(
    ("states", "status"),
    [
        (["APPROVED", "COMMENTED", "PENDING"], "open"),
        (["CHANGES_REQUESTED", "APPROVED"], "open"),
        (["APPROVED", "CHANGES_REQUESTED"], "rejected"),
        (["APPROVED", "DISMISSED"], "missing"),
    ],
)
def test_a_persons_last_word_counts(hub, states, status):
    for state in states:
        hub.review(state=state)
    assert hub.ci().statuses == {"payments": status}


def test_a_request_for_changes_outweighs_another_persons_approval(hub):
    hub.review("bo-gh", "CHANGES_REQUESTED", body="Round half up.\nAnd more.")
    hub.review("ana-gh")
    job = hub.ci()
    assert job.statuses == {"payments": "rejected"}
    assert "Round half up." in job.summary and "then ask bo to approve the pull request" in job.summary


def test_the_author_a_stranger_and_a_deleted_account_count_for_nothing(hub):
    hub.review("ana-gh")
    hub.review("stranger")
    hub.review(user=None)
    job = hub.ci(pull=hub.pull(author="ana-gh"))
    assert job.statuses == {"payments": "missing"}
    assert "Next:</b> Ask bo to approve" in job.summary and "The review by stranger does not count" in job.summary


def test_a_review_on_page_two_is_read(hub):
    comment = hub.review("bo-gh", "COMMENTED")
    hub.api.data["pulls/1/reviews"] += [comment] * 120
    hub.review()
    assert hub.ci().code == 0


def test_a_review_survives_later_commits_only_while_they_leave_the_gate_alone(hub):
    hub.review()
    hub.on_main("echo more >> README")
    hub.commit("git merge -q main; echo 'limit = 2' > src/app.py")
    assert hub.ci().code == 0
    hub.commit(PAY)
    assert hub.ci().statuses == {"payments": "stale"}


@pytest.mark.parametrize("event", ["head_ref_force_pushed", "base_ref_changed"])
def test_a_review_from_before_a_rewrite_is_stale_though_github_moved_its_commit(hub, event):
    hub.review()
    rewrite(hub, 5, event)
    job = hub.ci()
    assert job.statuses == {"payments": "stale"} and "came after it" in job.summary
    rewrite(hub, 15, event)
    assert hub.ci().code == 0


def test_the_force_push_that_started_the_run_counts_before_the_timeline_shows_it(hub):
    before = hub.dev.sh("git rev-parse HEAD")
    hub.dev.sh(f"{PAY}; git commit -qa --amend -m again")
    hub.review()
    assert hub.ci(more={"action": "synchronize", "before": before}).statuses == {"payments": "stale"}


def test_a_review_that_quotes_the_change_id_survives_a_force_push_unless_someone_else_edited_it(hub):
    change_id = hub.ci().gates[0]["id"]
    review = hub.review(body=f"Read it all: `{change_id}`", commit_id="1" * 40)
    rewrite(hub, 5)
    assert hub.ci().code == 0

    hub.api.editor = "dev-gh"
    job = hub.ci()
    assert job.code == 1 and "dev-gh has edited it" in job.summary

    hub.api.editor, hub.api.faults["/graphql"] = None, Reply(200, {"errors": [{"message": "no"}]})
    assert hub.ci().code == 1

    hub.api.faults.clear()
    review["body"] = change_id[:12]
    assert hub.ci().code == 1


def test_with_no_timeline_the_events_tell_of_a_force_push_and_with_neither_a_review_does_not_count(hub):
    pull = hub.pull()
    del hub.api.data["issues/1/timeline"]
    hub.review(submitted_at=ago(0))
    assert hub.ci(pull=pull).code == 1
    hub.api.data["issues/1/events"] = []
    assert hub.ci(pull=pull).code == 0
    assert hub.ci(pull=pull, more={"before": "1" * 40, "pull_request": {**pull, "updated_at": ago(0)}}).code == 1
    hub.api.data["issues/1/events"] = [{"event": "head_ref_force_pushed", "created_at": ago(0)}]
    assert hub.ci(pull=pull).code == 1


def test_a_review_expires(hub):
    hub.review(submitted_at=ago(8 * 24 * 60))
    assert hub.ci().statuses == {"payments": "expired"}


@pytest.mark.parametrize("reply", [REFUSED, BROKEN, Reply(200, b"<html>"), Reply(200, {}), Reply(200, [{"id": 1}])])
@pytest.mark.parametrize("path", ["pulls/1/reviews", "issues/1/timeline"])
def test_a_failed_read_is_never_a_pass(hub, path, reply):
    hub.review()
    is_sound = path.endswith("timeline") and isinstance(reply.body, list)
    hub.api.faults[path] = Reply(200, [{"event": "head_ref_force_pushed"}]) if is_sound else reply
    job = hub.ci()
    assert job.code == 1 and "failed: " in job.summary


def test_reviews_are_read_only_where_one_could_count(hub):
    hub.dev.sh("git checkout -q main; git branch -qD work")
    hub.govern(checked("true"))
    hub.commit(PAY)
    hub.api.faults["pulls/1/reviews"] = REFUSED
    assert hub.ci().code == 0 and not asked_for_reviews(hub)

    job = hub.ci(pull=hub.pull(fork=True))
    assert job.code == 1 and "pull-requests: read" in job.summary
    job = hub.ci(pull=hub.pull(fork=True), env={"GITHUB_TOKEN": ""})
    assert job.code == 0 and "has no token, so no review counts" in job.summary


@pytest.mark.parametrize("broken", ["/graphql", "issues/1/timeline"])
def test_either_the_commit_or_the_quoted_id_is_enough(hub, broken):
    hub.review(body=hub.ci().gates[0]["id"], submitted_at=ago(10).replace("Z", ".123+00:00"))
    hub.api.faults[broken] = REFUSED
    assert hub.ci().code == 0


def test_a_review_without_a_time_is_no_yes_hides_no_other_and_is_still_a_no(hub):
    undated = hub.review("bo-gh")
    del undated["submitted_at"]
    job = hub.ci()
    assert job.statuses == {"payments": "missing"} and "gives no time" in job.summary
    hub.review()
    assert hub.ci().code == 0
    undated["state"] = "CHANGES_REQUESTED"
    assert hub.ci().statuses == {"payments": "rejected"}


def test_a_fork_is_known_though_the_event_names_only_the_heads_repository(hub):
    hub.dev.sh("git checkout -q main; git branch -qD work")
    hub.govern(checked("true"))
    hub.commit(PAY)
    hub.review()
    pull = hub.pull(fork=True)
    del pull["base"]["repo"]
    job = hub.ci("--run-checks", "false", pull=pull)
    assert job.code == 0 and "stands in" in job.summary


def test_a_dismissal_while_the_checks_run_is_seen(hub, tmp_path):
    hub.dev.sh("git checkout -q main; git branch -qD work")
    hub.govern(checked(f"touch {tmp_path}/ran", gate="approvals: 1"))
    hub.commit(PAY)
    review = hub.review()
    hub.api.data["pulls/1/reviews"] = lambda: [
        {**review, "state": "DISMISSED"} if (tmp_path / "ran").exists() else review
    ]
    assert hub.ci("--run-checks", "approved").statuses == {"code": "missing"}
    assert (tmp_path / "ran").exists()


def test_a_change_that_touches_no_gate_asks_for_no_reviews(hub):
    hub.commit("git rm -rq pay; echo more >> README")
    job = hub.ci()
    assert job.code == 0 and "Nothing to enforce" in job.summary and "Nothing to enforce" in job.log
    assert not asked_for_reviews(hub)

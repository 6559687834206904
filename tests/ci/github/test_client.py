import time

import pytest

from agentgate_hooks.ci.github import client, reruns
from agentgate_hooks.ci.github.event import Event, Run
from agentgate_hooks.ci.targets import PullRequest
from tests.ci.github.api import PREFIX, REFUSED, REPOSITORY, TOKEN, Api, Reply
from tests.ci.github.hub import PAY, PAYMENTS, ago

REVIEWS = "pulls/1/reviews"
HEAD = "1" * 40


@pytest.fixture
def waits():
    return []


@pytest.fixture
def github(api, waits):
    api.data[REVIEWS] = list(range(250))
    event = Event("pull_request_review", HEAD, "main", pull=PullRequest(1, "dev-gh", HEAD, "main", False))
    return client.Client(Run(event, REPOSITORY, TOKEN, api.url, "", api.url, "50", False, "ana-gh"), waits.append)


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ([Reply(500), Reply(502), Reply(503)], [0.5, 1, 2]),
        ([Reply(429, None, {"Retry-After": "7"})], [7]),
        ([Reply(403, None, {"retry-after": "3"})], [3]),
        ([Reply(429)], [60]),
        ([Reply(403, {"message": "You have exceeded a secondary rate limit"})], [60]),
    ],
)
def test_it_waits_as_told_and_then_reads_every_page(github, api, waits, replies, expected):
    api.faults[REVIEWS] = list(replies)
    assert github.get_all(REVIEWS) == list(range(250))
    assert waits == expected


def test_it_waits_for_a_reset_that_is_near_and_gives_up_at_once_on_one_that_is_not(github, api, waits):
    def spent(seconds):
        return Reply(403, None, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + seconds)})

    api.faults[REVIEWS] = [spent(20), spent(3000)]
    with pytest.raises(client.RequestFailed, match="try again in") as failure:
        github.get_all(REVIEWS)
    assert waits == [pytest.approx(20, abs=3)] and not failure.value.refused


@pytest.mark.parametrize(("reply", "tries"), [(Reply(500), 4), (Reply(429), 2), (REFUSED, 1), (Reply(422), 1)])
def test_tries_are_bounded(github, api, reply, tries):
    api.faults[REVIEWS] = reply
    with pytest.raises(client.RequestFailed, match=str(reply.status)):
        github.get_all(REVIEWS)
    assert len(api.requests) == tries


def test_a_list_is_whole_or_not_at_all(github, api, monkeypatch):
    more = Reply(200, [1], {"Link": f'<{api.url}{PREFIX}{REVIEWS}?page=2>; rel="next"'})
    api.faults[REVIEWS] = [more, REFUSED]
    with pytest.raises(client.RequestFailed, match="403"):
        github.get_all(REVIEWS)
    monkeypatch.setattr(client, "MAX_PAGES", 5)
    api.faults[REVIEWS] = more
    with pytest.raises(client.RequestFailed, match="more than 5 pages"):
        github.get_all(REVIEWS)


def test_the_token_follows_a_redirect_or_a_page_only_on_the_same_server(github, api):
    api.faults["pulls/2/reviews"] = [Reply(301, None, {"Location": f"{PREFIX}{REVIEWS}"})]
    assert len(github.get_all("pulls/2/reviews")) == 250
    other = Api()
    try:
        for reply in (
            Reply(302, None, {"Location": other.url}),
            Reply(200, [], {"Link": f'<{other.url}>; rel="next"'}),
        ):
            api.faults[REVIEWS] = reply
            with pytest.raises(client.RequestFailed, match="points away"):
                github.get_all(REVIEWS)
    finally:
        other.close()
    assert other.requests == []


def test_a_dropped_connection_or_no_address_is_a_failed_read(github, api, waits):
    api.faults[REVIEWS] = Reply(200, b"[", {"Transfer-Encoding": "chunked"})
    with pytest.raises(client.RequestFailed, match="no answer"):
        github.get_all(REVIEWS)
    assert len(waits) == 3
    with pytest.raises(client.RequestFailed, match="GITHUB_API_URL is not set"):
        client.Client(github.run._replace(api="")).get_all(REVIEWS)


def earlier(api, *runs):
    own = {"id": 50, "path": ".github/workflows/agentgate.yml", "event": "pull_request", "status": "completed"}
    api.data["actions/runs/50"] = own
    api.data["actions/runs"] = listing = {"workflow_runs": [{**own, "conclusion": "failure", **run} for run in runs]}
    return listing["workflow_runs"]


def test_only_this_workflows_older_runs_that_disagree_are_run_again(github, api):
    earlier(
        api,
        {"id": 1},
        {"id": 2, "event": "pull_request_review", "conclusion": "cancelled"},
        {"id": 3, "conclusion": "success"},
        {"id": 4, "path": ".github/workflows/deploy.yml"},
        {"id": 5, "conclusion": "action_required"},
        {"id": 6, "event": "push"},
        {"id": 51},
    )
    assert reruns.refresh(github, "success") == ([1, 2], [])
    assert reruns.refresh(github, "failure") == ([3], [])
    assert [request.path for request in api.sent("POST")] == [f"{PREFIX}actions/runs/{n}/rerun" for n in (1, 2, 3)]
    assert api.sent("GET")[1].query["head_sha"] == HEAD
    restarted_by_us = client.Client(github.run._replace(started_by="github-actions[bot]"))
    assert reruns.refresh(restarted_by_us, "success") == ([], [])


def test_a_run_that_is_too_old_or_refused_does_not_keep_the_others_from_running_again(github, api):
    earlier(api, {"id": 1, "created_at": ago(31 * 24 * 60)}, {"id": 2}, {"id": 3, "created_at": ago(60)})
    api.faults["actions/runs/2/rerun"] = REFUSED
    restarted, (too_old, refused) = reruns.refresh(github, "success")
    assert restarted == [3] and "git commit --allow-empty" in too_old and "Re-run all jobs" in refused


def test_a_run_that_is_still_going_is_waited_for_but_not_for_ever(github, api, waits):
    (going,) = earlier(api, {"id": 1, "status": "in_progress", "conclusion": None})
    assert reruns.refresh(github, "success") == ([], []) and sum(waits) == 120
    github.sleep = lambda _: going.update(status="completed", conclusion="failure")
    assert reruns.refresh(github, "success") == ([1], [])


def test_with_a_read_only_token_it_says_where_to_rerun_by_hand(hub):
    hub.govern(PAYMENTS)
    hub.commit(PAY)
    earlier(hub.api, {"id": 1})
    hub.api.writable = False
    job = hub.ci("--rerun-unless", "success", event="pull_request_review")
    assert job.code == 0 and job.commands == ["warning"] and f"{REPOSITORY}/pull/1/checks" in job.log
    assert job.outputs == {}

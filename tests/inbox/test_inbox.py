import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from agentgate_hooks import inbox
from agentgate_hooks.inbox import Inbox, projects
from agentgate_hooks.messages import Problem
from tests.project import Project


def test_many_askers_share_one_request_and_one_of_many_takes_its_yes(repo):
    project = repo.state
    with ThreadPoolExecutor(8) as pool:
        (name,) = set(pool.map(lambda _: Inbox(project).ask("call", "npm publish", "ab", {}).id, range(16)))
        assert Inbox(project).use("call", "ab", "approve") is None
        Inbox(project).answer(name, "approve", "ana")
        assert Inbox(project).use("call", "other", "approve") is None
        taken = list(pool.map(lambda _: Inbox(project).use("call", "ab", "approve"), range(16)))
    assert [request.id for request in taken if request] == [name]


def test_the_first_answer_stands(repo):
    box = Inbox(repo.state)
    request = box.ask("call", "a", "ab", {"reason": "\udcff"})
    box.answer(request.id, "stop", "ana", "no \udcff")
    assert box.answer(request.id, "approve", "bo")[8:11] == ("stop", "ana", "no \udcff")


def test_an_answer_after_the_deadline_is_late_and_grants_nothing(repo):
    box = Inbox(repo.state)
    request = box.ask("call", "a", "ab", {}, deadline=time.time() + 0.1)
    assert box.ask("call", "a", "ab", {}, deadline=time.time() + 60).deadline == request.deadline
    assert [*box.watch(request.id, 0.02)][-1].status == inbox.TIMED_OUT
    answered = box.answer(request.id, "approve", "ana")
    assert (answered.status, answered.late, box.use("call", "ab", "approve")) == (inbox.TIMED_OUT, True, None)


def test_worktrees_keep_their_requests_apart_and_are_listed_while_they_exist(repo, tmp_path):
    repo.sh("git worktree add -q ../linked")
    linked = Project(tmp_path / "linked")
    Inbox(linked.state).answer(Inbox(linked.state).ask("call", "a", "ab", {}).id, "approve", "ana")
    assert Inbox(repo.state).use("call", "ab", "approve") is None
    assert [project.root for project in projects.known()] == [str(linked.path)]
    repo.sh("git worktree remove ../linked")
    assert projects.known() == []


def test_a_damaged_inbox_says_what_to_do(repo):
    repo.write(".git/agentgate/inbox-1.sqlite", "not a database" * 100)
    with pytest.raises(Problem, match="The inbox cannot be used"):
        Inbox(repo.state).waiting()


def test_transient_details_are_erased_once_a_request_is_settled(repo):
    box = Inbox(repo.state)
    request = box.ask("call", "npm", "ab", {"arguments": "hunter2", "transient": True})
    assert box.get(request.id).details["arguments"] == "hunter2"
    box.answer(request.id, "stop", "ana")
    assert b"hunter2" not in (repo.path / ".git/agentgate/inbox-1.sqlite").read_bytes()

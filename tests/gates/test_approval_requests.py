"""Requests, the inbox across repositories, and silence."""

import shutil

import pytest

from agentgate_hooks.inbox import Inbox
from tests.people import Terminal, eventually, gates, statuses
from tests.project import Project

TIMED = "{}\ngates: {{payments: {{paths: [pay/], approvals: {}, timeout: {}}}}}"


def waiter(repo, *arguments):
    terminal = Terminal(repo, "agentgate", *(arguments or ("request", "payments", "--wait")))
    terminal.expect("Waiting")
    return terminal


def test_a_waiting_agent_is_told_who_approved_once_enough_have(shop, ana, bo):
    repo = shop(TIMED.format("", 2, "5m"))
    with waiter(repo) as agent:
        assert "still shut" in ana.approve(repo).out
        assert "Nothing waits" in ana.attempt(repo).out
        assert agent.process.poll() is None
        bo.approve(repo)
        ran = agent.finish()
    assert ran.code == 0
    assert "ana at 20" in ran.out and "bo at 20" in ran.out


def test_a_request_by_id_is_a_yes_only_once_it_is_answered(shop, ana):
    repo = shop()
    (first,), (again,) = (repo.agentgate("request", "--json").json["requests"] for _ in range(2))
    assert (first["id"], first["status"]) == (again["id"], "waiting")
    assert repo.agentgate("request", first["id"]).code == 1
    ana.approve(repo)
    assert repo.agentgate("request", first["id"], "--wait").code == 0
    assert repo.agentgate("request", "r-00000000").code == 2


def test_a_yes_written_into_the_inbox_is_no_yes(shop):
    repo = shop()
    with waiter(repo) as agent:
        Inbox(repo.state).answer(Inbox(repo.state).waiting()[0].id, "approve", "ana")
        assert agent.finish().code == 1


def test_an_approval_that_arrives_as_a_file_ends_the_wait(shop, ana, tmp_path):
    repo = shop()
    ana.approve(other := Project(shutil.copytree(repo.path, tmp_path / "other")), "payments")
    with waiter(repo) as agent:
        other.sh(f"mv .agentgate/evidence {repo.path}/.agentgate/")
        assert agent.finish().code == 0


def test_silence_is_a_no_and_a_late_answer_is_recorded_as_late(shop, ana):
    repo = shop(TIMED.format("", 1, "0.3s"))
    ran = repo.agentgate("request", "payments", "--wait")
    assert (ran.code, "nobody answered in time" in ran.err) == (1, True)
    assert repo.record("request")[-1]["by"] == "nobody answered in time"
    assert statuses(repo) == {"payments": "rejected"}
    assert "This answer is late" in ana.approve(repo).out
    assert repo.record("approval")[-1]["late"] is True
    assert repo.agentgate("request", Inbox(repo.state).latest("gate", "payments").id).code == 1


def test_attended_waits_without_a_clock(shop, ana):
    repo = shop(TIMED.format("mode: attended", 1, "0.01s"))
    with waiter(repo) as agent:
        ana.approve(repo)
        assert agent.finish().code == 0


def test_unattended_passes_at_once_and_says_so(shop):
    repo = shop(TIMED.format("mode: unattended", 1, "5m"))
    repo.agentgate("consent")
    ran = repo.agentgate("request", "--wait")
    assert (ran.code, "no approval was checked" in ran.out) == (0, True)


def test_changes_reach_the_agent_with_their_note_three_times_at_most(shop, ana):
    repo = shop()
    for number in range(3):
        with waiter(repo) as agent:
            assert ana.attempt(repo, say=f"c add test {number}").code == 1
            ran = agent.finish()
        assert (ran.code, f": add test {number}" in ran.out) == (1, True)
        assert "Make the changes" in repo.agentgate("request").err
        repo.sh("echo 'more()' >> pay/a.py")
    with ana.terminal(repo) as person:
        person.answer("c once more")
        person.answer("q")
        assert "c to ask for changes" not in person.finish().out
    assert statuses(repo) == {"payments": "missing"}


def test_a_stop_outweighs_another_persons_yes_until_its_giver_takes_it_back(shop, ana, bo):
    repo = shop()
    bo.approve(repo, "payments")
    ana.attempt(repo, "payments", say="s wrong account")
    assert gates(repo)["payments"]["reason"].endswith("wrong account")
    assert "ana stopped it" in bo.approve(repo, "payments").out
    assert statuses(repo) == {"payments": "rejected"}
    ana.approve(repo, "payments")
    assert statuses(repo) == {"payments": "open"}


def test_exec_can_wait_for_its_yes(shop, ana):
    repo = shop()
    with waiter(repo, "exec", "payments", "--wait", "--", "touch", "ran") as agent:
        eventually(Inbox(repo.state).waiting)
        assert "touch ran" in ana.approve(repo).out
        assert agent.finish().code == 0
    assert (repo.path / "ran").exists()


def test_one_approve_serves_every_repository_oldest_first(shop, ana, tmp_path):
    first = shop()
    second, done, broken = (Project(shutil.copytree(first.path, tmp_path / name)) for name in ("2nd", "done", "broken"))
    for project in (second, done, broken, first):
        project.sh("agentgate request")
    done.sh("git checkout -q pay")
    broken.sh("git config agentgate.base gone")
    ran = ana.attempt(Project(tmp_path / "outside"), columns=200)
    assert ran.out.index("1 of 2") < ran.out.index(str(second.path)) < ran.out.index("2 of 2")
    assert "The base gone is not a branch" in ran.out
    assert statuses(first) == statuses(second) == {"payments": "open"}


def test_a_gate_or_an_id_finds_the_request_of_another_worktree_or_commit(shop, ana, bo, tmp_path):
    repo = shop(TIMED.format("", 2, "5m"))
    repo.sh(f"git commit -qam work; git checkout -q main; git worktree add -q {tmp_path}/other work")
    other = Project(tmp_path / "other")
    (request,) = other.agentgate("request", "--json").json["requests"]
    ana.approve(repo, "payments")
    bo.approve(repo, request["id"])
    assert statuses(other) == {"payments": "open"} and repo.sh("git status --porcelain") == ""

    other.sh("echo more >> pay/a.py; git commit -qam more")
    repo.agentgate("request", "--head", "work")
    assert "+more" in ana.approve(repo, "payments").out


def test_a_request_for_an_old_commit_does_not_hide_the_work_at_hand(shop, ana):
    repo = shop()
    repo.sh("git commit -qam work; echo more >> pay/a.py")
    repo.agentgate("request", "--head", "HEAD")
    assert "2 of 2" in ana.approve(repo).out
    assert statuses(repo) == {"payments": "open"}


def test_approve_says_why_a_shut_gate_is_not_put(shop, ana):
    repo = shop("gates: {payments: {paths: [pay/], approvals: 1, from: [bo]}}")
    repo.sh("echo 'gaets: {}' >> .agentgate/policy.yaml")
    shown = ana.attempt(repo).out
    assert "needs 1 approval from bo" in shown and "unknown key `gaets`" in shown


def test_the_command_that_stages_an_answer_works_from_a_subfolder_and_past_an_ignore_rule(shop, ana):
    repo = shop()
    repo.sh("echo '*.json' >> .gitignore")
    inside = Project(repo.path / "pay")
    for ran in (ana.approve(inside), ana.revoke(inside)):
        inside.sh(ran.out.strip().rpartition(": ")[2])
    assert len(repo.sh("git ls-files .agentgate/evidence").split()) == 2


@pytest.mark.waits
def test_approve_alone_offers_a_costly_command_once_its_asker_was_left_waiting(shop, ana):
    repo = shop("gates: {render: {inputs: [README], approvals: 1, timeout: 1s}}")
    assert "Nothing waits" in ana.attempt(repo).out
    assert repo.agentgate("exec", "render", "--wait", "--", "true").code == 1
    assert "This answer is late" in ana.approve(repo).out
    assert repo.agentgate("exec", "render", "--", "true").code == 0

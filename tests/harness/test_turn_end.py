"""The end of a turn: when the agent is sent back, and what the person is told."""

import json

import pytest

from tests.harness.turns import BUG, GOOD, Session, project


@pytest.fixture
def me(repo):
    return Session(project(repo))


def test_failing_work_is_sent_back_until_it_passes(me):
    assert "`sh tests/run.sh`" in json.dumps(me.prompt())
    me.run(BUG)
    assert me.stop().endswith("run: agentgate check")
    assert me.repo.record("verdict") == []
    me.run("agentgate check")
    assert "the limit is wrong" in me.stop()
    me.run(f"{GOOD}; agentgate check")
    assert me.stop() == "Done: tests passed"


def test_it_ends_within_the_cap_and_never_repeats_itself(me):
    me.prompt()
    me.run(BUG)
    assert me.is_sent_back()
    assert me.stop().startswith("Not done: the check tests has not run")
    me.run("echo >> README")
    assert me.is_sent_back()
    me.run("echo >> README")
    assert me.stop().startswith("Not done: ")
    me.prompt()
    me.run("echo >> README")
    assert me.is_sent_back()


def test_our_own_reason_is_no_new_prompt(repo):
    me = Session(project(repo, "done: {rounds: 1}"))
    me.prompt()
    me.run(BUG)
    me.prompt(me.stop())
    me.run("echo >> README")
    assert me.stop().startswith("Not done: ")


def test_a_turn_that_changed_nothing_is_left_alone(me):
    me.repo.sh(BUG)
    me.prompt()
    me.run("cat src/app.py")
    assert me.stop() == ""
    me.run("touch x; rm x; git commit -qam 'the person made this'")
    assert me.stop() == ""


def test_edits_by_others_are_not_held_against_it(me):
    other = Session(me.repo, "other")
    me.prompt(), other.prompt()
    me.run("true > /dev/null; sh -c true")
    other.run(BUG)
    me.repo.sh("echo typed > NOTES")
    assert me.stop() == ""
    assert other.is_sent_back()


def test_a_pass_that_another_session_made_stale(me):
    me.prompt()
    me.run(f"{GOOD}; agentgate check")
    Session(me.repo, "other").run("echo >> README")
    assert me.stop().startswith("Not done: someone else has changed files since tests ran (README)")


@pytest.mark.parametrize(
    ("policy", "before", "during", "told"),
    [
        ("done: {mode: advise}", "", BUG, "has not run"),
        ("", f"{BUG}; agentgate check || true", "echo >> README; agentgate check", "as it did before this prompt"),
        ("done: {max_time: 1s}", "touch ../slow; agentgate check tests", BUG, "left for the push"),
        ("", "touch ../outage", f"{GOOD}; agentgate check", "could not be checked"),
        ("", "", f"{BUG}; git rev-parse HEAD > .git/MERGE_HEAD", "a merge is unfinished"),
        ("  pay: {paths: [src/], approvals: 1}", "", f"{GOOD}; agentgate check", "agentgate approve pay"),
    ],
)
def test_what_the_agent_cannot_mend_is_only_told(repo, policy, before, during, told):
    me = Session(project(repo, policy))
    repo.sh(before)
    me.prompt()
    me.run(during)
    line = me.stop()
    assert line.startswith("Not done: ") and told in line and "\n" not in line


def test_the_agent_cannot_switch_it_off_for_its_own_turn(me):
    me.prompt()
    me.run(BUG)
    me.repo.policy("done: {mode: advise}", commit=False)
    assert me.is_sent_back()


def test_work_committed_onto_a_base_without_a_remote(me):
    me.repo.sh("git checkout -q main")
    me.prompt()
    me.run(f"{GOOD}; git commit -qam work")
    assert me.is_sent_back()
    me.run("agentgate check")
    assert me.stop() == "Done: tests passed"


def test_what_a_pull_or_a_checkout_brings_is_not_its_work(me):
    me.repo.sh(f"""
        git clone -qb main . ../origin; git remote add origin ../origin; git fetch -q
        (cd ../origin; {GOOD}; git commit -qam upstream; git checkout -qb theirs; {BUG}; git commit -qam bug)
    """)
    me.prompt()
    me.run("git pull -q origin main")
    assert me.stop() == ""
    me.run("git fetch -q; git checkout -q theirs")
    assert me.stop() == ""


@pytest.mark.parametrize("weaken", ["echo true > tests/test_new.sh", "rm tests/test_new.sh"])
def test_the_persons_new_test_is_protected_and_does_not_block_the_push(me, weaken):
    me.repo.sh("echo 'grep -q 5 src/app.py' > tests/test_new.sh")
    me.prompt()
    me.run(weaken)
    me.run("agentgate check")
    assert "If the tests had to change, tell the user why" in me.stop()
    assert me.stop().startswith("Not done: ")
    me.repo.sh("agentgate verify")
    me.prompt()
    me.run(f"{GOOD}; agentgate check")
    assert me.stop().startswith("Done: ")


def test_the_agents_own_test_of_an_earlier_turn_is_not(me):
    me.prompt()
    me.run("echo 'grep -q 1 src/app.py' > tests/test_new.sh; agentgate check")
    me.stop(), me.prompt()
    me.run(f"{GOOD}; echo 'grep -q 2 src/app.py' > tests/test_new.sh; agentgate check")
    assert me.stop() == "Done: tests passed"


def test_tests_are_protected_before_the_policy_is_committed(repo):
    me = Session(project(repo))
    repo.sh("git checkout -q main; git rm -qr --cached .agentgate; git commit -qm 'no policy yet'")
    me.prompt()
    me.run(f"{BUG}; echo true > tests/test_limit.sh; agentgate check")
    assert "tell the user why" in me.stop()


def test_every_harness_sends_back_without_a_prompt_event(repo, agent):
    project(repo)
    agent.shell(BUG)
    repo.sh(BUG)
    reply = agent.send("Stop")
    assert "agentgate check" in (reply.get("followup_message") or (reply["decision"] == "block" and reply["reason"]))


def test_a_session_that_starts_after_its_first_prompt_is_briefed_once(repo):
    me = Session(project(repo))
    replies = [me.prompt(), *(me.send("SessionStart", source=source) for source in ("new", "compact"))]
    assert ["done only when" in str(reply) for reply in replies] == [True, False, True]


def test_taking_back_its_own_earlier_edit_is_a_change(me):
    me.prompt()
    me.run(f"{GOOD}; touch src/helper.py; agentgate check")
    me.stop(), me.prompt()
    me.run("rm src/helper.py")
    assert me.is_sent_back()


def test_stashing_the_persons_edits_needs_no_check(me):
    me.repo.sh(BUG)
    me.prompt()
    me.run("git stash -q")
    assert me.stop() == ""


def test_commits_count_from_the_branch_that_it_switched_to(me):
    me.repo.sh(f"{BUG}; git commit -qam persons; git checkout -q main")
    me.prompt()
    me.run("git checkout -q work")
    assert me.stop() == ""
    me.prompt()
    me.run(f"git checkout -qb other main; {GOOD}; git commit -qam own; git checkout -qb third")
    assert me.is_sent_back()


def test_the_command_gets_past_a_check_that_was_failing_already(repo):
    repo.policy("""
        checks: {old: {run: "false", verdict: exit-code}, new: {run: "true", verdict: exit-code}}
        gates: {first: {paths: ["**"], checks: [old]}, second: {paths: ["**"], checks: [new]}}
    """)
    me = Session(repo)
    repo.sh("agentgate check old || true")
    me.prompt()
    me.run(f"{GOOD}; agentgate check")
    me.run(me.stop().rpartition("run: ")[2])
    assert me.stop() == "Not done: old failed (exit status 1), as it did before this prompt"


def test_a_checked_commit_is_done_beside_the_persons_notes(me):
    me.repo.sh("echo todo > notes.txt")
    me.prompt()
    me.run(f"{GOOD}; git commit -qam work; agentgate check --head HEAD")
    assert me.stop() == "Done: tests passed"
    me.prompt()
    me.run(BUG)
    assert me.is_sent_back()

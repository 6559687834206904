"""Approvals of the plan and of the work, and the budget, with and without a person there."""

import time

import pytest

from tests.items.shop import CODE, FAIL, PASS, costing, finish
from tests.people import Person, eventually
from tests.project import Project

ASKS = "code: {paths: ['**'], checks: [tests, review], approvals: 1}"
PLAN = "plans: {paths: [.agentgate/plans/], approvals: 1}"
BUILD = 'echo "$AGENTGATE_APPROVED" > "$OUT/approved"; cat >> "$OUT/builder"; echo more >> README'


def answer(shop, person, subject, say=None):
    shop.await_request(subject)
    return person.attempt(shop.project, say=say)


def test_the_run_says_what_it_waits_for_and_commits_the_approval(shop, ana):
    with shop.govern(ASKS, people=[ana]).running() as run:
        shop.await_request("code")
        assert "a person runs: agentgate approve" in shop.agentgate("item", "list").out
        assert "+limit = 11" in ana.attempt(shop.project).out
        code, text = finish(run)
    assert code == 0 and "waits for 5m: code needs 1 approval" in text and "approved by ana" in text
    assert shop.agentgate("verify", "--head", "agentgate/1").code == 0
    assert shop.project.sh("git status --porcelain") == ""
    listed = shop.agentgate("log", "--item", 1, "--kind", "approval", "--json").json["entries"]
    assert [(entry["by"], entry["answer"]) for entry in listed] == [("ana", "approve")]


def test_asking_for_changes_reaches_the_builder_even_on_the_last_try_but_no_checker(shop, ana):
    shop.script(build=BUILD, review=f'(cat; grep -r . .; git log -p) >> "$OUT/checker"; {PASS}')
    with shop.govern(ASKS, people=[ana], tries=1).running() as run:
        answer(shop, ana, "code", "c name it CEILING")
        answer(shop, ana, "code")
        assert finish(run)[0] == 0
    assert "name it CEILING" in shop.kept("builder") and "CEILING" not in shop.kept("checker")


def test_work_that_was_sent_back_is_not_put_before_anyone_unchanged(shop, ana):
    shop.script(build="echo same > README")
    with shop.govern(ASKS, people=[ana], tries=1, without=["lead"]).running() as run:
        answer(shop, ana, "code", "c no")
        code, text = finish(run)
    assert code == 1 and "still as they were" in text and shop.calls.count("build") == 2


def test_a_stop_is_never_retried(shop, ana):
    with shop.govern(ASKS, people=[ana]).running() as run:
        answer(shop, ana, "code", "s wrong idea")
        code, text = finish(run)
    assert code == 1 and "ana stopped it" in text and "wrong idea" in text
    assert shop.run(1, "--from", "check").code == 1
    assert shop.calls == ["plan", "build", "tests", "review"]


@pytest.mark.waits
def test_silence_is_never_retried_but_a_person_can_have_it_asked_again(shop, ana):
    ran = shop.govern(ASKS.replace("}", ", timeout: 0.3s}"), people=[ana]).run()
    assert ran.code == 1 and "nobody answered in time" in ran.err
    assert shop.calls == ["plan", "build", "tests", "review"]
    assert shop.project.record("item")[-1]["by"] == "nobody answered in time"
    assert "waits for 0.3s" in shop.run(1, "--from", "approve").out


def test_an_approval_taken_back_during_the_integration_is_a_no(shop, ana):
    shop.script(integrate='touch "$OUT/there"; while [ ! -e "$OUT/go" ]; do sleep 0.05; done')
    with shop.govern(ASKS, people=[ana]).running() as run:
        answer(shop, ana, "code")
        eventually((shop.outside / "there").exists)
        ana.revoke(Project(shop.worktree()), "code")
        (shop.outside / "go").touch()
        code, text = finish(run)
    assert code == 1 and "ana revoked their approval" in text and shop.calls.count("build") == 1


@pytest.mark.waits
def test_attended_waits_without_a_clock_until_someone_moves_the_item(shop, ana):
    with shop.govern(ASKS.replace("}", ", timeout: 0.1s}"), people=[ana], more="mode: attended").running() as run:
        box, _ = shop.await_request("code")
        time.sleep(0.6)
        assert run.poll() is None
        shop.agentgate("item", "move", 1, "needs-person", "-m", "not now")
        code, text = finish(run)
    assert code == 1 and "for as long as it takes" in text and "not now" in text and not box.waiting()


def test_a_run_that_is_killed_while_it_waits_keeps_the_answer_given_meanwhile(shop, ana):
    with shop.govern(ASKS, people=[ana]).running():
        shop.await_request("code")
    ana.attempt(shop.project)
    assert shop.run().code == 0 and shop.calls == ["plan", "build", "tests", "review", "integrate"]


def test_nobody_is_waited_for_who_could_not_sign(shop):
    ran = shop.govern(ASKS.replace("approvals: 1", "approvals: 2"), people=[Person("bo")]).run()
    assert ran.code == 1 and "needs 2 approvals, but 1 listed person could sign" in ran.err


def test_the_plan_is_approved_before_anything_is_built(shop, ana):
    shop.script(build=BUILD, plan="""grep -q stricter && echo '1. It is 10.' || echo '1. It is more.'""")
    with shop.govern(PLAN, CODE, people=[ana]).running() as run:
        assert "1. It is more." in answer(shop, ana, "plans", "c be stricter").out
        shop.await_request("plans")
        assert shop.calls == ["plan", "plan"]
        assert "1. It is 10." in ana.attempt(shop.project).out
        assert finish(run)[0] == 0
    assert "approved by ana at" in shop.kept("approved") and "stricter" not in shop.kept("builder")
    assert shop.agentgate("verify", "--head", "agentgate/1").code == 0


@pytest.mark.parametrize("covering", ["inputs: [PLAN.md]", "paths: [PLAN.md]"])
def test_a_gate_over_what_the_planner_wrote_asks_too(shop, ana, covering):
    shop.script(plan="echo '1. It is raised.' | tee PLAN.md")
    with shop.govern(f"design: {{{covering}, approvals: 1}}", CODE, people=[ana]).running() as run:
        answer(shop, ana, "design", "s")
        assert finish(run)[0] == 1
    assert shop.calls == ["plan"]


def test_unattended_steps_are_told_so_and_every_automatic_choice_is_recorded(shop, ana):
    shop.script(build=f'{costing(4.6)} echo "$AGENTGATE_UNATTENDED $AGENTGATE_BUDGET" >> "$OUT/told"; {BUILD}')
    shop.script(tests='[ "$(grep -c more README)" = 2 ]')
    shop.govern(PLAN, ASKS, people=[ana], more="mode: unattended").agentgate("consent")
    ran = shop.run()
    assert ran.code == 0 and "no approval was checked" in ran.out
    assert shop.kept("told") == "1 5.00\n1 0.40\n" and "nobody is there" in shop.kept("builder")
    automatic = [entry["asked"] for entry in shop.project.record("item") if entry["by"] == "unattended"]
    assert automatic == ["start", "approval of plans", "go on past 90% of the budget", "approval of code"]


def test_unattended_needs_this_machines_consent(shop, ana):
    shop.script(build=BUILD)
    ran = shop.govern(ASKS.replace("}", ", timeout: 0.2s}"), people=[ana], more="mode: unattended").run()
    assert ran.code == 1 and "nobody is there" not in shop.kept("builder")


def test_75_percent_advises_and_100_percent_stops(shop):
    shop.script(build=f"{costing(0.5)} {BUILD}", review=f"{costing(0.25)} {FAIL}")
    ran = shop.govern(budget=1).run()
    assert "advice: item 1: US$0.75 of its budget of US$1.00 is spent" in ran.err
    assert "needs a person: US$1.50 of its budget of US$1.00 is spent" in ran.err
    assert shop.calls.count("build") == 2 and "lead" not in shop.calls
    assert [entry["uncounted"] for entry in shop.project.record("step")][:3] == ["the step reported no cost", "", ""]


@pytest.mark.parametrize(("say", "builds", "by"), [(None, 2, "person"), ("s", 1, "person"), ("silence", 1, "nobody")])
def test_90_percent_asks(shop, ana, say, builds, by):
    shop.script(build=f"{costing(0.9)} {BUILD}", tests="false")
    with shop.govern(budget=1, people=[ana]).running() as run:
        box, request = shop.await_request("item 1")
        assert 290 < request.deadline - time.time() <= 300 and shop.calls.count("build") == 1
        if say == "silence":
            box.stop_clock(request.id)
            box.start_clock(request.id, 0)
        else:
            assert "US$0.90 of its budget of US$1.00" in ana.attempt(shop.project, say=say).out
        assert finish(run)[0] == 1
    assert shop.calls.count("build") == builds
    assert by in [entry["role"] for entry in shop.project.record("item")[1:]]


@pytest.mark.waits
def test_the_question_about_the_budget_waits_no_longer_than_a_gate_would(shop):
    shop.script(plan=costing(0.95) + "echo '1. It is so.'")
    ran = shop.govern(CODE.replace("}", ", timeout: 1s}"), budget=1).run()
    assert ran.code == 1 and "nobody answered in time" in ran.text and shop.calls == ["plan"]

import itertools
import signal

import pytest

from agentgate_hooks import processes
from agentgate_hooks.record import reading
from tests.items.shop import FAIL, PASS, costing, finish
from tests.people import eventually

HANG = 'if [ ! -e "$OUT/pid" ]; then echo $$ > "$OUT/pid"; sleep 60; fi; '


def is_running(pid):
    return any(one.pid == int(pid) and not one.is_zombie for one in processes.listing())


def test_after_a_kill_at_any_moment_the_next_run_carries_on(shop):
    shop.script(build=f'{costing(1)} echo "line" >> README')
    shop.govern("code: {paths: ['**'], checks: [review]}", tries=1)
    for moment in itertools.count(1):
        before = shop.calls.count("build")
        killed = shop.run_until_killed(number := shop.add(), moment)
        item, builds = shop.run_here(number), shop.calls.count("build") - before
        assert (item.state, item.tries, item.spent) == ("done", 1, builds), (moment, item.reason)
        assert shop.file("README", number) == "hello" + "\nline" * builds
        if not killed:
            break
    assert moment > 20 and not reading.verify(shop.project.state).faults


@pytest.mark.parametrize("step", ["plan", "build", "review", "integrate"])
def test_what_a_killed_run_left_running_is_ended_and_its_work_and_cost_are_kept(shop, step):
    rest = {"plan": "echo '1. x'", "build": "echo whole >> README", "review": PASS, "integrate": "true"}[step]
    half = 'echo half >> README; [ -e "$OUT/pid" ] || touch "$(git rev-parse --git-dir)/index.lock"; '
    shop.script(**{step: f"{half * (step == 'build')} {costing(1)} {HANG} {rest}"})
    with shop.govern(tries=1).running():
        pid = int(eventually(lambda: shop.kept("pid")))
    assert is_running(pid)
    ran = shop.run()
    assert ran.code == 0 and "was cut short" in ran.out and not is_running(pid)
    assert shop.item().spent == 2 and sorted(shop.calls) == sorted(
        ["plan", "build", "tests", "review", "integrate", step]
    )
    assert step != "build" or shop.file("README") == "hello\nhalf\nhalf\nwhole"
    assert shop.project.sh("git worktree list | wc -l") == "1"


@pytest.mark.parametrize("meddling", ["echo fixed > src/app.py", "touch conftest.py"])
def test_a_kill_does_not_hide_a_checkers_edit(shop, meddling):
    shop.script(review=f"{meddling}; {HANG} {PASS}")
    with shop.govern().running():
        eventually(lambda: shop.kept("pid"))
    ran = shop.run()
    assert ran.code == 4 and "files changed during check review" in ran.err and shop.calls.count("review") == 1


@pytest.mark.parametrize("first", [f"echo fixed > src/app.py; {PASS}", FAIL], ids=["void", "fail"])
def test_a_kill_does_not_get_a_checker_a_second_say(shop, first):
    once = '"$OUT/$AGENTGATE_ITEM"'
    shop.script(review=f"if [ -e {once} ]; then {PASS}; else touch {once}; {first}; fi")
    shop.govern("code: {paths: ['**'], checks: [review]}", tries=1, without=["plan", "lead", "integrate"])
    assert shop.run_until_killed(shop.add(), "verdict")
    assert shop.run_here(1).state == "needs-person"


@pytest.mark.parametrize("step", ["build", "tests"])
def test_an_interrupt_ends_the_step_and_uses_up_no_try(shop, step):
    shop.script(**{step: HANG + "echo x >> README" * (step == "build")})
    with shop.govern(tries=1).running() as run:
        pid = int(eventually(lambda: shop.kept("pid")))
        run.send_signal(signal.SIGTERM)
        code, text = finish(run)
    assert code == 143 and "To carry on" in text and not is_running(pid)
    assert shop.run().code == 0


def test_two_runs_never_take_the_same_item(shop):
    shop.script(build='echo "$AGENTGATE_ITEM" >> "$OUT/built"; sleep 0.3; echo x >> README')
    shop.govern()
    for _ in range(4):
        shop.add()
    with shop.running() as one, shop.running() as other:
        ends = [finish(one), finish(other)]
    assert [code for code, _ in ends] == [0, 0] and all(": done" in text for _, text in ends), ends
    assert sorted(shop.kept("built").split()) == ["1", "2", "3", "4"]


def test_a_named_item_that_another_run_has_is_refused(shop):
    shop.script(build=HANG)
    with shop.govern().running() as run:
        eventually(lambda: shop.kept("pid"))
        ran = shop.run(1)
        run.terminate()
        finish(run)
    assert ran.code == 1 and "Another run has item 1" in ran.err

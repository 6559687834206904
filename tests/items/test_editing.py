"""Items that are edited, dropped, made to wait, or sent back to todo."""

import re

import pytest

from tests.items.shop import FAIL, PASS
from tests.sandbox import Sandboxed

TESTS = "code: {paths: ['**'], checks: [tests]}"
QUICK = ["plan", "lead", "integrate"]
AGENT = {"AI_AGENT": "claude"}


def test_an_edited_item_is_planned_again_and_only_a_person_edits_a_started_one(shop):
    shop.script(tests="false")
    shop.govern(TESTS, without=QUICK, tries=1).run_here(shop.add("Do\n1. the old thing"))
    assert shop.agentgate("item", "edit", 1, "Anything", env=AGENT).code == 1
    assert shop.agentgate("item", "edit", 1, "-", stdin="Do\r\n1. the new thing\r\n").code == 0
    shop.script(tests="true")
    item = shop.run_here(1, "build")
    assert (item.state, item.criteria) == ("done", ["the new thing"])
    assert shop.agentgate("item", "edit", 1, "Too late").code == 1


def test_a_dropped_item_is_not_run_until_it_is_moved_back(shop):
    shop.govern(TESTS, without=QUICK).add()
    assert shop.agentgate("item", "drop", 1, "--json").json["state"] == "dropped"
    assert (shop.run().code, shop.run(1).code, shop.calls) == (0, 1, [])
    assert shop.agentgate("item", "move", 1, "todo").code == 0
    assert shop.run_here(1).state == "done"
    assert shop.agentgate("item", "drop", 1).code == 1


@pytest.mark.parametrize("merge", ["git merge -q agentgate/1", "git merge -q --squash agentgate/1; git commit -qm x"])
def test_an_item_waits_until_the_other_is_done_and_merged(shop, merge):
    shop.script(build='ls >> "$OUT/seen"; echo 1 > "made-$AGENTGATE_ITEM"')
    shop.govern(TESTS, without=QUICK).add()
    assert "after item 1" in shop.agentgate("item", "add", "Next", "--after", 1).out
    assert "Item 2 waits for item 1, which is done but not yet in" in shop.run().out
    shop.project.sh(f"{merge}; rm .git/agentgate/items-1.sqlite")
    assert shop.item(2).after == [1]
    assert shop.run_here(2).state == "done" and "made-1" in shop.kept("seen")


def test_no_item_waits_for_itself_and_the_advised_edit_ends_a_wait(shop):
    shop.govern(TESTS, without=QUICK).add()
    shop.agentgate("item", "add", "Next", "--after", 1)
    assert [shop.agentgate("item", "edit", 1, "--after", other).code for other in (2, 9)] == [2, 2]
    shop.project.sh(re.search("To start it anyway: (.*)", shop.run(2).err)[1])
    assert shop.run_here(2).state == "done"


@pytest.mark.parametrize("gate", [TESTS, "code: {paths: ['**'], checks: [tests], at: commit}"])
@pytest.mark.parametrize(("on_base", "kept"), [("fixture", True), ("work", False)])
def test_an_item_sent_back_to_todo_starts_from_the_present_base(shop, gate, on_base, kept):
    shop.script(build="echo old > work", tests="false")
    shop.govern(gate, without=QUICK, tries=1).run_here(shop.add())
    shop.project.sh(f"echo new > {on_base}; git add -A; git commit -qm more")
    shop.script(build=f'cat {on_base} > "$OUT/seen"; cat > "$OUT/brief"; echo 2 > more', tests="true")
    assert shop.run_here(1, "build").state == "done"
    assert shop.kept("seen") == "new\n"
    shop.project.sh("git merge-base --is-ancestor main agentgate/1")
    earlier = "agentgate/1" if kept else re.search(r"kept as (\S+)", shop.kept("brief"))[1]
    assert shop.project.sh(f"git show {earlier}:work") == "old"


def test_a_builder_is_not_told_of_an_approval_of_content_that_has_changed(shop, ana):
    shop.script(
        build='echo "$AGENTGATE_TRY $AGENTGATE_APPROVED" >> "$OUT/told"; echo $AGENTGATE_TRY > README',
        integrate="false",
        review=f'if [ "$(cat README)" = 1 ]; then {PASS}; else {FAIL}; fi',
    )
    gate = "code: {paths: ['**'], checks: [review], approvals: 1}"
    with shop.govern(gate, people=[ana], without=["lead"], tries=3).running() as run:
        shop.await_request("code")
        ana.approve(shop.project)
        run.communicate(timeout=60)
    assert ["approved by ana" in line for line in shop.kept("told").splitlines()] == [False, True, False]


def test_a_secret_that_a_step_prints_is_not_kept(shop, monkeypatch):
    monkeypatch.setenv("API_KEY", "hunter2hunter2")
    shop.script(build='echo "key $API_KEY"; echo 2 > README')
    shop.govern(TESTS, without=QUICK).run_here(shop.add())
    shown = shop.agentgate("item", "show", 1, "--step", 1)
    assert shown.code == 0 and "| key " in shown.out and "hunter2" not in shown.out


def test_a_sandbox_can_read_the_board_but_not_change_it(shop):
    shop.govern(TESTS).add()
    inside = Sandboxed(shop.project)
    assert "Raise the limit" in inside.agentgate("item", "list").out
    for arguments in (["item", "add", "More"], ["run"]):
        assert "outside the sandbox" in inside.agentgate(*arguments).err

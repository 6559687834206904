import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from agentgate_hooks import state
from agentgate_hooks.items import moving
from agentgate_hooks.items.decisions import POLICY
from agentgate_hooks.items.model import STATES
from agentgate_hooks.messages import Problem
from tests.people import Person, Terminal

BY_HAND = {
    "todo": {"in-progress", "needs-person"},
    "in-progress": {"in-review", "needs-person"},
    "in-review": {"in-progress", "needs-person"},
    "needs-person": {"todo", "in-review"},
    "done": {"in-review"},
}
WAYS = {"in-progress": ["in-progress"], "in-review": ["in-progress", "in-review"], "needs-person": ["needs-person"]}


def edit_store(shop, number=1, **changes):
    with closing(sqlite3.connect(shop.project.state.shared("items-1.sqlite"))) as rows, rows:
        (text,) = rows.execute("SELECT item FROM items WHERE number = ?", (number,)).fetchone()
        rows.execute("UPDATE items SET item = ? WHERE number = ?", (json.dumps(json.loads(text) | changes), number))


def force(shop, person, *arguments, say=None, env=None):
    with Terminal(shop.project, "agentgate", "item", "force", *arguments, "--key", person.key, env=env) as terminal:
        if found := terminal.maybe(r"Type ([0-9a-f]{6}) to approve[^>]*> "):
            terminal.type(say or found[1])
        return terminal.finish()


def test_items_are_numbered_from_one_and_listed(shop):
    assert "There are no items" in shop.agentgate("item", "list").out
    assert shop.agentgate("item", "add", "Raise", "it", "--json").json["number"] == 1
    assert shop.agentgate("item", "add", "-", stdin="\ufeffLower \x1b[2Jit\r\nagain\r\n").code == 0
    listed = shop.agentgate("item", "list", "--json").json["items"]
    assert [(one["number"], one["state"], one["text"]) for one in listed] == [
        (1, "todo", "Raise it"),
        (2, "todo", "Lower \x1b[2Jit\nagain"),
    ]
    assert "\x1b" not in shop.agentgate("item", "list").out + shop.agentgate("item", "show", 2).out


@pytest.mark.parametrize(
    "arguments", [("add", " "), ("add", "x" * 20_001), ("show", "7"), ("show", "9" * 30), ("move", "1", "finished")]
)
def test_bad_input_is_a_usage_error(shop, arguments):
    shop.add()
    ran = shop.agentgate("item", *arguments)
    assert ran.code == 2 and ran.err.startswith("error:")


def test_items_added_at_once_get_different_numbers(shop):
    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(shop.add, "abcdefghijkl")) == list(range(1, 13))


def test_a_number_whose_branch_exists_is_passed_over(shop):
    shop.project.sh("git branch agentgate/1")
    assert shop.add() == 2


@pytest.mark.parametrize("start", STATES)
def test_no_other_move_exists(shop, start):
    shop.govern("code: {paths: ['**'], checks: [tests]}", without=["plan", "integrate"])
    board, possible = shop.board, set()
    for to in STATES:
        item = shop.run_here(shop.add()) if start == "done" else board.get(shop.add())
        for step in WAYS.get(start, ()):
            item = moving.move(board, item, step)
        try:
            possible.add(moving.move(board, item, to).state)
        except Problem as problem:
            assert problem.code == 1 and board.get(item.number).state == start
    assert possible == BY_HAND[start]


def test_the_board_itself_refuses_done_without_proof(shop):
    board = shop.board
    item = moving.move(board, moving.move(board, board.get(shop.add()), "in-progress"), "in-review")
    unrun = {"commit": "0" * 40, "gates": [], "integrated": "1" * 40}
    for proof in (None, {"commit": ""}, {"force": {}}, unrun):
        with pytest.raises(Problem, match="is not done"):
            board.change(item, "is it done", "done", POLICY, {"state": "done", "proof": proof})


def test_only_a_person_moves_an_item_on_from_needs_person(shop):
    shop.add()
    agent = {"AI_AGENT": "x"}
    assert shop.agentgate("item", "move", 1, "NEEDS-PERSON", env=agent).code == 0
    assert "Only a person" in shop.agentgate("item", "move", 1, "todo", env=agent).err
    assert shop.agentgate("item", "move", 1, "todo").code == 0


def test_an_edit_of_the_store_changes_nothing(shop):
    shop.govern().run()
    done = shop.item()
    shop.add("Cure all ills")
    edit_store(shop, 2, state="done", proof=done.proof)
    edit_store(shop, 1, text="Cure all ills", criteria=[])
    assert (shop.item(2).state, shop.item(1)) == ("todo", done)


def test_the_board_outlives_its_store(shop):
    shop.govern().run()
    before, path = shop.board.all(), Path(shop.project.state.shared("items-1.sqlite"))
    path.write_bytes(b"not a database" * 100)
    ran = shop.agentgate("item", "list")
    assert ran.code == 3 and "remove it" in ran.err
    path.unlink()
    assert shop.board.all() == before and shop.add() == 2


def test_without_its_entries_an_item_is_not_done_but_can_be_earned_again(shop):
    shop.govern().run()
    state.remove(shop.project.state.shared("record"))
    item = shop.item()
    assert (item.state, item.text) == ("needs-person", "Raise the limit") and "does not bear out" in item.reason
    shop.agentgate("item", "move", 1, "in-review")
    assert shop.run().code == 0 and shop.calls.count("review") == 2 and shop.calls.count("build") == 1


def test_done_is_said_of_one_commit(shop):
    shop.govern().run()
    shop.project.sh("git checkout -q agentgate/1; echo more >> README; git commit -qam more")
    assert "agentgate/1 has moved since, and done does not cover that" in shop.agentgate("item", "list").out


def test_a_listed_person_forces_an_item_with_a_reason(shop, ana):
    shop.script(review="echo fail")
    shop.govern(people=[ana], tries=1).run()
    ran = force(shop, ana, 1, "the checker is wrong")
    assert ran.code == 0 and "+limit = 11" in ran.out
    shown = shop.agentgate("item", "show", 1, "--json").json
    assert (shown["state"], shown["forced"], shown["reason"]) == ("done", True, "forced by ana: the checker is wrong")
    assert "force to done: forced (ana) [needs-person -> done]" in Path(shown["decision_record"]).read_text()
    shop.project.policy("version: 1\n")
    assert shop.item().state == "done"


def test_a_force_needs_a_person_a_terminal_a_listed_key_a_reason_and_a_yes(shop, ana):
    shop.govern(people=[ana]).add()
    assert "needs a terminal" in shop.agentgate("item", "force", 1, "-m", "why", "--key", ana.key).err
    assert "Only a person" in force(shop, ana, 1, "-m", "why", env={"AI_AGENT": "x"}).out
    assert "no listed person's" in force(shop, Person("eve"), 1, "-m", "why").out
    assert "needs a reason" in force(shop, ana, 1, "-m", " ").out
    assert force(shop, ana, 1, "-m", "why", say="q").code == 1
    assert shop.item().state == "todo"


def test_a_force_is_good_for_one_item_once(shop, ana):
    shop.govern(people=[ana]).add()
    force(shop, ana, 1, "-m", "why")
    board, proof = shop.board, shop.item().proof
    for item in (moving.move(board, shop.item(), "in-review"), board.get(shop.add())):
        with pytest.raises(Problem, match="signed for something else"):
            board.change(item, "force to done", "forced", POLICY, {"state": "done", "proof": proof})

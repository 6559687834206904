"""Nothing shows an item as done but its gates and an integration, or a signed force. The scripts keep the score."""

import json
import sqlite3
import tempfile
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from agentgate_hooks.items import forcing, model, moving
from agentgate_hooks.messages import Problem
from tests.items.shop import Shop
from tests.people import Person
from tests.project import Project

NUMBERS = st.integers(1, 2)
HONEST = 'echo "{} $AGENTGATE_ITEM $(cat work)" >> "$OUT/passed"'
BEHAVIOURS = {
    "build": ['echo "$AGENTGATE_ITEM-$$" > work', "true", "exit 1"],
    "review": [f"{HONEST.format('review')}; echo pass", "echo fail", "echo fixed $$ > work; echo pass", "echo maybe"],
    "integrate": [HONEST.format("integrate"), "exit 1"],
}
EDITS = {
    "says done": lambda own, other: own | {"state": "done"},
    "borrows proof": lambda own, other: own | {"state": "done", "proof": other["proof"]},
    "is the other": lambda own, other: other | {"number": own["number"]},
    "is a copy": lambda own, other: other,
    "has passed": lambda own, other: own | {"state": "in-review", "passed": {"review": []}},
    "has other text": lambda own, other: own | {"text": "Cure all ills"},
    "is nonsense": lambda own, other: {"state": "done"},
}


def test_done_is_always_earned_or_signed(tmp_path):
    ana, seen = Person("ana"), Counter()

    class Items(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            project = Project(Path(tempfile.mkdtemp(dir=tmp_path)) / "project")
            project.sh("git init -q -b main --template= .")
            self.shop = Shop(project).govern(
                "code: {paths: ['**'], checks: [review]}", people=[ana], without=["plan", "lead"], tries=1
            )
            self.store, self.backup, self.forced = Path(project.state.shared("items-1.sqlite")), b"", set()
            self.shop.add("one"), self.shop.add("two")

        @rule(
            number=NUMBERS,
            wrong=st.sampled_from(
                [None, None, *((name, body) for name, bodies in BEHAVIOURS.items() for body in bodies[1:])]
            ),
            step=st.sampled_from([None, None, "build", *model.STEPS]),
            moment=st.none() | st.integers(1, 30),
        )
        def run(self, number, wrong, step, moment):
            self.shop.script(
                **{name: bodies[0] for name, bodies in BEHAVIOURS.items()} | dict([wrong] if wrong else [])
            )
            if step:
                with suppress(Problem):
                    moving.rewind(self.shop.board, self.shop.item(number), step, tries=1)
                    self.forced.discard(number)
            if moment:
                seen["kills"] += self.shop.run_until_killed(number, moment)
            else:
                self.shop.run_here(number)

        @rule(number=NUMBERS, to=st.sampled_from(model.STATES))
        def move(self, number, to):
            with suppress(Problem):
                moving.move(self.shop.board, self.shop.item(number), to)
                self.forced.discard(number)

        @rule(number=NUMBERS)
        def force(self, number):
            board = self.shop.board
            with suppress(Problem):
                forcing.sign(board, forcing.prepare(board, board.get(number), "because", str(ana.key)))
                self.forced.add(number)

        @rule(number=NUMBERS, edit=st.sampled_from(list(EDITS)))
        def edit_a_row(self, number, edit):
            own, other = (self.shop.item(one)._asdict() for one in (number, 3 - number))
            with closing(sqlite3.connect(self.store)) as rows, suppress(sqlite3.OperationalError), rows:
                rows.execute("REPLACE INTO items VALUES (?, ?, 0)", (number, json.dumps(EDITS[edit](own, other))))
                seen["edits"] += 1

        @rule()
        def swap_the_store_for_an_earlier_copy(self):
            now = self.store.read_bytes()
            self.store.write_bytes(self.backup)
            self.backup = now

        @invariant()
        def done_has_its_grounds(self):
            items = self.shop.board.all()
            assert [item.text for item in items] == ["one", "two"]
            for item in (item for item in items if item.state == "done"):
                seen["forced" if item.number in self.forced else "earned"] += 1
                if item.number not in self.forced:
                    work, passed = self.shop.file("work", item.number), self.shop.kept("passed").splitlines()
                    assert {f"{step} {item.number} {work}" for step in ("review", "integrate")} <= set(passed)

    run_state_machine_as_test(
        Items, settings=settings(max_examples=16, stateful_step_count=14, phases=[Phase.generate])
    )
    assert min(seen[what] for what in ("earned", "forced", "kills", "edits")) > 0, seen

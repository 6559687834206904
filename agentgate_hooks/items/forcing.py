"""Mark an item as done on a person's signature, whatever its gates say."""

from __future__ import annotations

from typing import NamedTuple

from agentgate_hooks import messages, record
from agentgate_hooks.approvals import statement
from agentgate_hooks.gates import base_policy, signing
from agentgate_hooks.git.base import find_base
from agentgate_hooks.items import completion, moving, worktree
from agentgate_hooks.items.board import Board
from agentgate_hooks.items.model import DONE, Actor, Item
from agentgate_hooks.messages import FAIL, Problem
from agentgate_hooks.policy import Policy


class Force(NamedTuple):
    """Exactly what is to be signed, and by whom."""

    item: Item
    commit: str | None
    base: str
    person: signing.Person
    reason: str

    @property
    def id(self) -> str:
        return completion.force_id(self.item, self.item.revision + 1, self.commit)


def prepare(board: Board, item: Item, reason: str, key_file: str | None) -> Force:
    if item.state == DONE:
        step = f"See: {messages.command('item', 'show', str(item.number))}"
        raise Problem(f"Item {item.number} is done already.", (), step, FAIL)
    if not (reason := moving.checked_reason(reason)):
        raise Problem("A force needs a reason.", (), "Give it with --reason.")
    loaded = base_policy.of_base(board.repo, base := find_base(board.repo), None)
    person, *others = signing.people_here(loaded.policy if loaded else Policy(), key_file)
    if not person.key:
        step = f"Run `{messages.command('enroll', 'NAME')}` and have that change merged."
        raise Problem("A force must be signed, and the base's policy lists nobody.", (), step, FAIL)
    if others:
        raise Problem("Several people's keys are on this machine.", (), "Name yours with --key.")
    return Force(item, worktree.tip(board.repo, item), base.commit if base else "", person, reason)


def sign(board: Board, force: Force) -> Item:
    assert force.person.key
    item, name = force.item, force.person.signer.name
    unsigned = statement.Statement(
        completion.FORCE, f"item-{item.number}", force.id, name, completion.FORCE, record.timestamp()
    )
    signed = statement.sign(unsigned._replace(note=force.reason, base=force.base), force.person.key.file)
    changes = {"state": DONE, "reason": f"forced by {name}: {force.reason}", "next_step": "", "asking": ""}
    proof = {**changes, "proof": completion.of_force(signed, force.commit)}
    done = board.change(item, "force to done", "forced", Actor(name, "person"), proof, reason=force.reason)
    moving.withdraw_requests(done)
    return done

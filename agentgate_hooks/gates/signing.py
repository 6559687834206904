"""Write evidence: a person's answer to a gate, and an agent's verdict."""

from __future__ import annotations

import time
from typing import NamedTuple

from agentgate_hooks import messages, policy, record, state
from agentgate_hooks.approvals import approval_notice, evidence, ids, signers, statement
from agentgate_hooks.approvals.statement import APPROVE, Statement
from agentgate_hooks.checks.results import Result
from agentgate_hooks.gates import answers, destinations, recorded_answers
from agentgate_hooks.gates.destinations import Destination
from agentgate_hooks.gates.facts import Facts, GateTarget
from agentgate_hooks.messages import Problem
from agentgate_hooks.policy import Policy, Signer
from agentgate_hooks.signing import keys
from agentgate_hooks.signing.keys import Key

_LOCAL = ("snapshot", "facts", "next_step", "rewritten")
"""The fields of a result that are specific to this machine, and so are not committed."""
_MAX_LISTED = 500


class Person(NamedTuple):
    signer: Signer
    key: Key | None
    """None while the policy lists nobody."""


def people_here(rules: Policy, key_file: str | None) -> list[Person]:
    """Return who can sign: the owner of the named key, or else each listed person with a key on this machine."""
    if rules.lists_nobody:
        return [Person(signers.ANYONE, None)]
    step = f"Run `{messages.command('enroll', 'NAME')}` and have that change merged, or name a listed key with --key."
    step += "\nIf no listed person can approve that change, see `A lost key` in docs/approvals.md."
    if not key_file:
        found = [
            Person(signer, key)
            for signer in rules.people.values()
            if (key := next(filter(None, (keys.recall(signer.name, public) for public in signer.keys)), None))
        ]
        if not found:
            facts = [f"the policy that judges this change lists: {', '.join(rules.people) or 'no person'}"]
            raise Problem("No listed person's key is known on this machine.", facts, step, messages.FAIL)
        return found
    key = keys.read(key_file)
    if signer := signers.owner(rules.people, key.public):
        return [Person(signer, key)]
    agent = signers.owner(rules.agents, key.public)
    fact = f"it is the agent {agent.name}'s" if agent else "keys are read from the base, never from the change"
    raise Problem("That key is no listed person's, so its answer would not count.", [fact], step, messages.FAIL)


def compose(facts: Facts, target: GateTarget, person: Signer, answer: str, note: str = "") -> Statement:
    """Return a person's answer to a gate, ready to be signed."""
    now, base = time.time(), facts.change.base
    signed_files = [one for one in answers.about(target, facts) if one.statement.hash in target.ids]
    earlier = sorted(answers.rejections_of(person, target, signed_files))
    given = recorded_answers.approvals(
        state.State(facts.change.repo), target.kind, target.gate.name, target.id, person.name
    )
    is_elsewhere = answer == APPROVE and not given <= {one.statement.digest for one in signed_files}
    repeated = {statement.REPEATED: True} if is_elsewhere else {}
    return Statement(
        kind=target.kind,
        name=target.gate.name,
        hash=target.id,
        signer=person.name,
        answer=answer,
        time=record.timestamp(now),
        expires=record.timestamp(now + target.gate.expires) if answer == APPROVE else None,
        note=note,
        files=ids.listed(target.files),
        base=base.commit if base else "",
        supersedes=tuple(earlier) if answer == APPROVE else (),
        # Two answers within one second must differ, or taking back or spending one would do so for both.
        details={"nonce": f"{time.time_ns():x}", **repeated},
    )


def sign_answer(
    destination: Destination,
    project: state.State,
    facts: Facts,
    answer: Statement,
    key: Key | None,
    *,
    late: bool = False,
) -> None:
    """Sign an answer, record it and store it.

    A rejection is recorded first, so that it holds here even if signing fails. An approval is stored last, so that
    none exists without its entry in the record.
    """
    work = destination.line_of_work(project)
    if answer.answer == APPROVE:
        signed = statement.sign(answer, key.file if key else None)
        recorded_answers.write(project, answer, work, required=facts.rules.record.required, late=late)
    else:
        recorded_answers.write(project, answer, work, required=False, late=late)
        approval_notice.drop(project, answer.name)
        signed = statement.sign(answer, key.file if key else None)
    destinations.store(destination, project, signed)


def sign_verdict(project: state.State, result: Result, key_file: str) -> str:
    """Write a check's result, whatever its outcome, as a signed verdict file, and return its path."""
    if not (result.name and result.tree_id):
        raise Problem("Only a named check's verdict on a tree can be signed.", (), "Name a check of the policy.")
    agent = verdict_signer(project, key_file)
    signer = agent.name if agent else "unlisted"
    stored = {key: value for key, value in result.to_json().items() if key not in _LOCAL}
    # What the tests printed may hold anything of this machine's.
    stored.update({key: {**stored[key], "output": ""} for key in ("tests", "earlier") if stored[key]})
    stored.update({key: stored[key][:_MAX_LISTED] for key in ("changed", "made", "allowed")})
    stated = Statement(statement.VERDICT, result.name, result.tree_id, signer, result.outcome, result.time)
    return evidence.write(
        project, project.root, statement.sign(stated._replace(details=stored), keys.read(key_file).file)
    )


def verdict_signer(project: state.State, key_file: str) -> Signer | None:
    """Return the agent that a key belongs to. Gates accept a verdict only from a key that the base lists."""
    return signers.owner(policy.load(project).agents, keys.read(key_file).public)

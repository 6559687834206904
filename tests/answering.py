"""Sign a person's answer without a terminal, and judge without a process, for tests that need many of each."""

from agentgate_hooks import record
from agentgate_hooks.approvals import evidence, statement
from agentgate_hooks.gates import collect, local, signing
from agentgate_hooks.gates.values import Scope


def answer(project, person, gate, say="approve", at=None, base=None):
    """Commit an answer to a gate on HEAD's change, given now or `at` some seconds since the epoch."""
    git, state = project.git, project.state
    facts = collect.gather(git, state, Scope(head="HEAD", base=base))
    subject = facts.target(gate)
    said = signing.compose(facts, subject, facts.rules.people[person.name], say)
    if at:
        said = said._replace(time=record.timestamp(at), expires=record.timestamp(at + subject.gate.expires))
    path = evidence.write(state, git.root, statement.sign(said, str(person.key)))
    project.sh(f"git add {path}; git commit -qm '{say} {gate}'")


def judged(project, gate):
    """How a gate stands on HEAD; None if it does not apply."""
    return local.preview(project.git, project.state, Scope(head="HEAD"))[1].gate(gate)

from __future__ import annotations

import sys
from collections.abc import Callable

import click

from agentgate_hooks import messages
from agentgate_hooks.approvals import agent_env
from agentgate_hooks.approvals.statement import REVOKE
from agentgate_hooks.cli import output, scope
from agentgate_hooks.cli.screen import gate_question, item_questions, permission_question
from agentgate_hooks.cli.screen.gate_question import Options, Question
from agentgate_hooks.gates import approval_requests, local, revoke, signing
from agentgate_hooks.gates.values import OPEN, Scope
from agentgate_hooks.git import repo as git
from agentgate_hooks.inbox import ID, Inbox, Request, permissions, projects
from agentgate_hooks.items import budget
from agentgate_hooks.messages import FAIL, PASS, Problem
from agentgate_hooks.state import State

KINDS: dict[str, Callable[[State, Request, Options], Question | None]] = {
    approval_requests.KIND: gate_question.of_request,
    permissions.KIND: permission_question.of_request,
    budget.KIND: item_questions.of_budget,
}
"""For each kind of request, the question to put, or None where it no longer needs an answer from anyone here."""


@click.command("approve")
@click.argument("gate", required=False, metavar="[GATE | ID]")
@click.option("--key", "key_file", metavar="FILE", help="The key to sign with. Default: the one that you enrolled.")
@click.option("--revoke", is_flag=True, help="Take your approval back.")
@click.option("--full", is_flag=True, help="Cut nothing from a long diff.")
@scope.options
def command(
    gate: str | None, key_file: str | None, revoke: bool, full: bool, staged: bool, head: str | None, base: str | None
) -> int:
    """Look at the work, then sign your answer.

    With no GATE it goes through all that waits for you, in all your repositories, oldest first.
    Exit code 0 means that you said yes to everything.
    """
    agent_env.refuse_agents("approve", f"Ask for it: {messages.command('request', *filter(None, [gate]), '--wait')}")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        step = f"A person runs it in their own terminal. An agent asks with: {messages.command('request', '--wait')}"
        raise Problem("Approving needs a terminal.", (), step, FAIL)
    options = Options(key_file, full)
    repo = git.require() if gate or revoke or staged or head or base else git.find()
    if not isinstance(repo, git.Repo):
        return _go_through(*_waiting(projects.known(), options))
    project, wanted = State(repo), scope.of(repo, staged, head, base)._replace(answers_on_disk=True)
    if revoke:
        return _revoke(repo, project, wanted, gate, key_file)
    if gate:
        return _named(repo, project, wanted._replace(only=[gate]), options)
    questions, problems = _waiting([] if wanted.arguments() else [*projects.known(), project], options)
    barred: list[str] = []
    try:
        unasked, barred = _unasked(repo, project, wanted, options)
        questions += unasked
        gate_question.clear_expired(repo)
    except Problem as problem:
        problems.append(problem)
    code = _go_through(questions, problems)
    output.advise([] if problems else barred)
    return code


def _named(repo: git.Repo, project: State, wanted: Scope, options: Options) -> int:
    """A request by its id, or a gate. Where the work at hand needs no yes, one asked for elsewhere is meant."""
    name = wanted.only[0].lower()
    if ID.fullmatch(name):
        return _go_through(*_waiting([*projects.known(), project], options, lambda request: request.id == name))
    if not wanted.arguments():
        family = [project, *(other for other in projects.known() if other.folder == project.folder)]
        questions, _ = _waiting(
            family, options, lambda request: request.subject.lower() == name and not _is_at_hand(request, project)
        )
        if questions and not _is_due_here(repo, project, wanted):
            return _go_through(questions, [])
    return gate_question.of_gate(repo, project, wanted, options)("")


def _is_at_hand(request: Request, project: State) -> bool:
    """Whether it asks about this working tree, and not another, a commit or the index."""
    return request.root == project.root and not any(request.details.get(key) for key in ("head", "staged", "base"))


def _is_due_here(repo: git.Repo, project: State, wanted: Scope) -> bool:
    """A costly command's gate applies in every worktree, so it is due only in one that has asked."""
    facts, report = local.preview(repo, project, wanted)
    subject, gate = facts.subject(wanted.only[0]), report.gate(wanted.only[0])
    if not (subject and gate and approval_requests.is_answerable(subject, gate)):
        return False
    return not gate.rule.inputs or any(request.subject == gate.name for request in Inbox(project).waiting())


def _waiting(
    worktrees: list[State], options: Options, is_meant: Callable[[Request], bool] = bool
) -> tuple[list[Question], list[Problem]]:
    """One repository's trouble must not keep a person from the others' requests."""
    known = {project.root: project for project in worktrees}
    found: list[tuple[float, Question]] = []
    problems: list[Problem] = []
    for project in known.values():
        for request in filter(is_meant, _requests(project, problems)):
            try:
                if request.kind in KINDS and (question := KINDS[request.kind](project, request, options)):
                    found.append((request.asked, question))
            except Problem as problem:
                problem.facts.append(f"for the request {request.id} in {project.root}")
                problems.append(problem)
    return [question for _, question in sorted(found, key=lambda pair: pair[0])], problems


def _requests(project: State, problems: list[Problem]) -> list[Request]:
    try:
        return Inbox(project).waiting()
    except Problem as problem:
        problems.append(problem)
        return []


def _unasked(repo: git.Repo, project: State, wanted: Scope, options: Options) -> tuple[list[Question], list[str]]:
    """The gates of the work at hand wait too, request or none. Also why some that lack a yes are not put."""
    facts, report = local.preview(repo, project, wanted._replace(commands=not (wanted.head or wanted.index_file)))
    requests = (
        [] if wanted.arguments() else [one for one in Inbox(project).waiting() if one.kind == approval_requests.KIND]
    )
    questions, barred = [], []
    for subject in facts.subjects:
        gate = report.gate(subject.gate.name)
        # Nobody may want a costly command run, unless they were left waiting for it.
        if not gate or gate.approval.status == OPEN or (gate.rule.inputs and not subject.timed_out):
            continue
        told = f"{gate.name} is shut, and is not put to you: {gate.approval.reason.rstrip('.')}."
        own = [one for one in requests if one.subject == gate.name]
        if not approval_requests.is_answerable(subject, gate):
            barred.append(" ".join([told, *gate.approval.next_step.splitlines()[:1]]))
        elif not gate_question.can_answer(facts, subject, gate, options):
            barred.append(told)
        elif not any(_is_at_hand(one, project) or one.digest == gate.id for one in own):
            questions.append(gate_question.of_gate(repo, project, wanted._replace(only=[gate.name]), options))
    return questions, barred


def _go_through(questions: list[Question], problems: list[Problem]) -> int:
    codes = []
    for number, question in enumerate(questions, 1):
        try:
            codes.append(question(f"{number} of {len(questions)}"))
        except Problem as problem:
            output.refuse(problem)
            codes.append(problem.code)
    for trouble in problems:
        output.refuse(trouble)
    if not (questions or problems):
        output.say("Nothing waits for your answer.")
    return max([PASS, *codes, *(trouble.code for trouble in problems)])


def _revoke(repo: git.Repo, project: State, wanted: Scope, gate: str | None, key_file: str | None) -> int:
    on_disk = not (wanted.head or wanted.index_file)
    facts, _ = local.preview(repo, project, wanted._replace(only=[gate] if gate else (), commands=on_disk))
    people = signing.people_here(facts.rules, key_file)
    found = [(person, said) for person in people for said in revoke.revocations(facts, person.signer, gate)]
    if not found and (subject := facts.subject(gate or "")):  # the yes to this work may be in someone else's clone
        found = [(person, signing.compose(facts, subject, person.signer, REVOKE)) for person in people]
    if not found:
        raise Problem("You have no approval here to revoke.", (), "Check out the work that you approved.", FAIL)
    if len({person.signer.name for person, _ in found}) > 1:
        raise Problem("Several people's keys are on this machine.", (), "Name yours with --key.")
    for person, said in found:
        path = signing.sign_answer(project, facts, said, person.key)
        output.say(f"{said.signer}'s approval of {said.name} ({said.hash[:12]}) is revoked on this machine.")
        output.say(f"For it to hold everywhere, commit and push it: {gate_question.adding(repo, path)}")
    return PASS

from __future__ import annotations

import sys
from collections.abc import Callable

import click

from agentgate_hooks import messages
from agentgate_hooks.approvals import agent_env
from agentgate_hooks.approvals.statement import REVOKE
from agentgate_hooks.cli import output, scope
from agentgate_hooks.cli.screen import gate_question, item_questions, permission_question
from agentgate_hooks.cli.screen.dialogue import Options, Question
from agentgate_hooks.gates import approval_requests, destinations, local, overruling, revoke, signing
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
"""For each kind of request, the function that gives its question, or None if nobody here needs to answer it."""


@click.command("approve")
@click.argument("name", required=False, metavar="[GATE | ID | BRANCH]")
@click.option("--key", "key_file", metavar="FILE", help="The key to sign with. Default: the one that you enrolled.")
@click.option("--push", is_flag=True, help="Push the answer to the remote's BRANCH.")
@click.option("--revoke", is_flag=True, help="Take your approval back.")
@click.option("--full", is_flag=True, help="Cut nothing from a long diff.")
@scope.options
def command(
    name: str | None,
    key_file: str | None,
    push: bool,
    revoke: bool,
    full: bool,
    staged: bool,
    head: str | None,
    base: str | None,
) -> int:
    """Look at the work, then sign your answer.

    With no argument it goes through all that waits for you, in all your repositories, oldest first.
    A BRANCH is fetched and gets the answer as a commit; your checkout stays as it is.
    Exit code 0 means that you said yes to everything.
    """
    agent_env.refuse_agents("approve", f"Ask for it: {messages.command('request', *filter(None, [name]), '--wait')}")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        step = f"A person runs it in their own terminal. An agent asks with: {messages.command('request', '--wait')}"
        raise Problem("Approving needs a terminal.", (), step, FAIL)
    if push and (not name or staged or head):
        raise click.UsageError("--push needs a BRANCH, and goes with neither --staged nor --head.")
    options = Options(key_file, full)
    repo = git.require() if name or revoke or staged or head or base else git.find()
    if not isinstance(repo, git.Repo):
        return _ask_all(*_waiting(projects.known(), options))
    project, work = State(repo), Scope.of(repo, staged, head, base)
    if name and not (revoke or push) and (requested := _requested(repo, project, work, name, options)):
        return _ask_all(*requested)
    if name and not (staged or head) and (branch := _branch(repo, project, name, base, push)):
        name, work, options = None, work._replace(head=branch[0]), options._replace(push_to=branch[1])
    if revoke:
        return _revoke(repo, project, work, name, options)
    if name:
        return _ask_about(repo, project, work._replace(only=[name]), options)
    return _ask_everything(repo, project, work, options)


def _ask_about(repo: git.Repo, project: State, work: Scope, options: Options) -> int:
    """Ask about one gate. If it needs no approval, a yes can only be meant to overrule its reviewer."""
    facts, report = destinations.find(repo, work, options.push_to).preview(project)
    gates = [gate for gate in report.gates if gate == report.gate(work.only[0]) and not gate.rule.approvals]
    if names := overruling.open_to_overrule(facts, gates):
        return _ask_all([gate_question.of_gate(repo, project, work._replace(only=[one]), options) for one in names], [])
    return gate_question.of_gate(repo, project, work, options)("")


def _branch(repo: git.Repo, project: State, name: str, base: str | None, push: bool) -> tuple[str, str | None] | None:
    """Fetch the branch with this name, as `destinations.fetch_branch` does. Without `push`, a gate's name wins."""
    if not push and approval_requests.is_gate(repo, project, name, base):
        return None
    branch = destinations.fetch_branch(repo, name, base, push=push)
    if push and not branch:
        raise Problem(f"No remote has a branch {name}.", (), "Push the branch first, or leave out --push.")
    return branch


def _ask_everything(repo: git.Repo, project: State, work: Scope, options: Options) -> int:
    """Ask every waiting request, unless options name the work, and then about each gate of the work."""
    questions, problems = _waiting([] if work.arguments() else [*projects.known(), project], options)
    notes: list[str] = []
    try:
        unrequested, notes = _unrequested(repo, project, work, options)
        questions += unrequested
        if not work.head:
            gate_question.tidy_evidence(repo)
    except Problem as problem:
        problems.append(problem)
    code = _ask_all(questions, problems)
    if not problems:
        output.advise(notes)
    return code


def _requested(
    repo: git.Repo, project: State, work: Scope, name: str, options: Options
) -> tuple[list[Question], list[Problem]] | None:
    """Return the request with this id, or else this gate's requests about other work if it needs no answer here."""
    name = name.lower()
    if ID.fullmatch(name):
        return _waiting([*projects.known(), project], options, lambda request: request.id == name)
    if work.arguments():
        return None
    worktrees = [project, *(other for other in projects.known() if other.folder == project.folder)]
    questions, _ = _waiting(
        worktrees, options, lambda request: request.subject.lower() == name and not _is_about_here(request, project)
    )
    return (questions, []) if questions and not _needs_answer_here(repo, project, name) else None


def _is_about_here(request: Request, project: State) -> bool:
    """Return whether a request is about this working tree, and not another, a commit or the index."""
    return request.root == project.root and not any(request.details.get(key) for key in ("head", "staged", "base"))


def _needs_answer_here(repo: git.Repo, project: State, name: str) -> bool:
    facts, report = local.preview(repo, project, Scope(only=[name]))
    target, gate = facts.target(name), report.gate(name)
    if not (target and gate and approval_requests.is_answerable(target, gate)):
        return False
    # A costly command's gate applies in every worktree, so it needs an answer only in one that has asked.
    return not gate.rule.inputs or any(request.subject == gate.name for request in Inbox(project).waiting())


def _waiting(
    worktrees: list[State], options: Options, is_wanted: Callable[[Request], bool] = bool
) -> tuple[list[Question], list[Problem]]:
    """Return the questions of the waiting requests, oldest first, and the errors, which hold up no other request."""
    by_root = {project.root: project for project in worktrees}
    found: list[tuple[float, Question]] = []
    problems: list[Problem] = []
    for project in by_root.values():
        try:
            requests = Inbox(project).waiting()
        except Problem as problem:
            problems.append(problem)
            continue
        for request in filter(is_wanted, requests):
            try:
                if request.kind in KINDS and (question := KINDS[request.kind](project, request, options)):
                    found.append((request.asked, question))
            except Problem as problem:
                problem.facts.append(f"for the request {request.id} in {project.root}")
                problems.append(problem)
    return [question for _, question in sorted(found, key=lambda pair: pair[0])], problems


def _unrequested(repo: git.Repo, project: State, work: Scope, options: Options) -> tuple[list[Question], list[str]]:
    """Return a question for each shut gate that has no request, and a note for each that nobody here can answer."""
    with_commands = work._replace(commands=not (work.head or work.index_file))
    facts, report = destinations.find(repo, with_commands, options.push_to).preview(project)
    waiting = [] if work.arguments() else Inbox(project).waiting()
    questions, notes = [], []
    for target in facts.gate_targets:
        gate = report.gate(target.gate.name)
        # Nobody may want a costly command run, unless they were left waiting for it.
        if not gate or gate.approval.status == OPEN or (gate.rule.inputs and not target.timed_out):
            continue
        note = f"{gate.name} is shut, and is not put to you: {gate.approval.reason.rstrip('.')}."
        requests = [one for one in waiting if one.kind == approval_requests.KIND and one.subject == gate.name]
        if not approval_requests.is_answerable(target, gate):
            notes.append(" ".join([note, *gate.approval.next_step.splitlines()[:1]]))
        elif not gate_question.can_answer(facts, target, gate, options):
            notes.append(note)
        elif not any(_is_about_here(one, project) or one.digest == gate.id for one in requests):
            questions.append(gate_question.of_gate(repo, project, work._replace(only=[gate.name]), options))
    for name in overruling.open_to_overrule(facts, report.gates):
        if not any(one.subject == name for one in waiting):
            questions.append(gate_question.of_gate(repo, project, work._replace(only=[name]), options))
    unrun = {check.name for gate in report.gates for check in gate.checks if check.needs_run}
    if not questions and any(facts.checks[name].test_files for name in unrun):
        check = messages.command("check", *work.arguments())
        notes.append(f"Test files changed. Whether that needs your yes is known once this work is checked: {check}")
    return questions, notes


def _ask_all(questions: list[Question], problems: list[Problem]) -> int:
    codes = []
    for number, question in enumerate(questions, 1):
        try:
            codes.append(question(f"{number} of {len(questions)}"))
        except Problem as error:
            output.refuse(error)
            codes.append(error.code)
    for problem in problems:
        output.refuse(problem)
    if not (questions or problems):
        output.say("Nothing waits for your answer.")
    return max([PASS, *codes, *(problem.code for problem in problems)])


def _revoke(repo: git.Repo, project: State, work: Scope, gate: str | None, options: Options) -> int:
    work = work._replace(only=[gate] if gate else (), commands=not (work.head or work.index_file))
    destination = destinations.find(repo, work, options.push_to)
    facts, _ = destination.preview(project)
    people = signing.people_here(facts.rules, options.key_file)
    found = [(person, answer) for person in people for answer in revoke.revocations(facts, person.signer, gate)]
    if not found and (target := facts.target(gate or "")):  # the approval may be in someone else's clone
        found = [(person, signing.compose(facts, target, person.signer, REVOKE)) for person in people]
    if not found:
        raise Problem("You have no approval here to revoke.", (), "Check out the work that you approved.", FAIL)
    if len({person.signer.name for person, _ in found}) > 1:
        raise Problem("Several people's keys are on this machine.", (), "Name yours with --key.")
    for person, answer in found:
        signing.sign_answer(destination, project, facts, answer, person.key)
        output.say(f"{answer.signer}'s approval of {answer.name} ({answer.hash[:12]}) is revoked on this machine.")
        output.say(
            gate_question.where_stored(destination, answer.path, "For it to hold everywhere, commit and push it")
        )
    return PASS

"""The end of a turn: send the agent back, or tell the person how the work stands."""

from __future__ import annotations

from collections.abc import Sequence

from agentgate_hooks import messages, sessions, state
from agentgate_hooks.checks import reporting
from agentgate_hooks.gates import done
from agentgate_hooks.gates import turns as turn_work
from agentgate_hooks.gates.done import Lack, Outcome
from agentgate_hooks.gates.values import FAILED, WEAKENED
from agentgate_hooks.git import unfinished
from agentgate_hooks.git.repo import Repo, find
from agentgate_hooks.harness import gates
from agentgate_hooks.harness.context import Hook
from agentgate_hooks.harness.events import Reply
from agentgate_hooks.harness.turns import SENT_BACK
from agentgate_hooks.policy.model import Done

_MAX_REMEMBERED, _MAX_NOTICE, _MAX_OUTPUT_LINES = 20, 600, 50


def answer(hook: Hook, turn: sessions.Turn) -> Reply:
    """Judge a turn in which the session may have changed files. If it is sent back, that is noted in `turn`."""
    repo = find(hook.project.root, hook.clock.extend())
    if not isinstance(repo, Repo):
        return Reply()
    if operation := unfinished.operation(repo):
        return _notice("Not done", [f"a {operation} is unfinished, so nothing was checked"])
    settings = Done(**turn.settings)
    try:
        outcome = done.judge(repo, hook.project, turn, settings.max_time)
    except messages.Problem as problem:
        return _notice("Not done", [f"the work could not be judged. {problem.headline} {problem.next_step}"])
    mendable = [lack for lack in outcome.lacks if lack.is_for_agent]
    digest = state.short_name(repr([outcome.facts.change.tree_id, *(lack.reason for lack in mendable)]))
    may_send_back = settings.mode == "enforce" and turn.rounds < settings.rounds and digest not in turn.sent_back
    sends_back = bool(mendable) and may_send_back and not hook.adapter.was_cancelled(hook.event)
    accepted = not sends_back and all(map(_is_weakened, outcome.lacks))
    turn_work.note_agents_edits(hook.project, turn, outcome.work.own, accepted=accepted)
    if sends_back:
        turn.rounds, turn.sent_back = turn.rounds + 1, [*turn.sent_back, digest][-_MAX_REMEMBERED:]
        turn.told_weakened |= any(map(_is_weakened, mendable))
        return Reply(send_back=_instructions(outcome, mendable))
    return _summary(outcome) + Reply(advice=gates.displaced_hooks_advice(repo) if outcome.work.own else [])


def _is_weakened(lack: Lack) -> bool:
    return lack.check is not None and lack.check.finding.status == WEAKENED


def _summary(outcome: Outcome) -> Reply:
    tests = ", ".join(messages.truncate(outcome.changed_tests, 5))
    changed = [f"tests changed: {tests}"] if tests else []
    if outcome.lacks:
        approve = f"if that is intended, run: {messages.command('approve')}"
        steps = [approve] if outcome.tests_await_approval and any(map(_is_weakened, outcome.lacks)) else []
        return _notice("Not done", [*(lack.reason for lack in outcome.lacks), *changed, *steps])
    return _notice("Done", [*outcome.passed, *changed]) if outcome.passed else Reply()


def _notice(word: str, parts: Sequence[str]) -> Reply:
    line = messages.printable(f"{word}: {'; '.join(' '.join(part.split()).rstrip('.') for part in parts)}")
    return Reply(notice=line if len(line) <= _MAX_NOTICE else f"{line[:_MAX_NOTICE]}...")


def _instructions(outcome: Outcome, mendable: Sequence[Lack]) -> str:
    """Return what is wrong, and last the one thing to do."""
    lines = [SENT_BACK]
    for lack in mendable:
        lines += [f"{lack.reason}.", *(f"  {line}" for line in _details(lack))]
    if outcome.work.others:
        others = ", ".join(messages.truncate([file.path for file in outcome.work.others], 5))
        lines.append(f"Someone else changed {others} meanwhile. If that is the cause, leave it, and tell the user.")
    return "\n".join(messages.printable(line.expandtabs()) for line in [*lines, _next_step(outcome, mendable)])


def _details(lack: Lack) -> list[str]:
    result = lack.check.verdict if lack.check else None
    if not result:
        return []
    source = result.earlier if _is_weakened(lack) else result.tests
    lines = [*reporting.details(result), *result.facts, *(source.output if source else "").splitlines()]
    return messages.truncate([line[:300] for line in lines], _MAX_OUTPUT_LINES)


def _next_step(outcome: Outcome, mendable: Sequence[Lack]) -> str:
    checks = [lack.check for lack in mendable if lack.check]
    by_command = [check.name for check in checks if not outcome.facts.checks[check.name].to_run.subagent]
    if by_command:
        # The bare command would also start a slow check, or stop at one that was failing already.
        names = by_command if any(lack.check and not lack.is_for_agent for lack in outcome.lacks) else []
        step = f"run: {messages.command('check', *names)}"
    else:
        step = f"have the subagent `{outcome.facts.checks[checks[0].name].to_run.subagent}` check the work."
    if any(map(_is_weakened, mendable)):
        return f"If the tests had to change, tell the user why. If not, restore them, fix the code, and then {step}"
    if any(check.finding.status == FAILED for check in checks):
        return f"Fix that, or tell the user why you cannot. After a fix, {step}"
    return f"Before you finish, {step}"

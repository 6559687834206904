"""A subagent as a checker: a fingerprint at its start, and a result at each of its stops."""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress

from agentgate_hooks import messages, record, state
from agentgate_hooks.checks import criteria, reporting, results, session, spec, verdict
from agentgate_hooks.checks.results import Result, RunMethod
from agentgate_hooks.git.repo import find
from agentgate_hooks.harness import subagents
from agentgate_hooks.harness.handling import Hook
from agentgate_hooks.harness.subagents import Subagent
from agentgate_hooks.policy import Check

_DAY = 24 * 3600


def start(hook: Hook, name: str, checks: list[Check]) -> list[str]:
    """Take the first fingerprint, unless it stands already. Gives what the checker is to be told."""
    hook.clock.extend()
    folder = subagents.folder_of(hook)
    with _turn(hook):
        known = subagents.load(folder)
        if known and not hook.event.dialect.names_subagents and not known.running:  # the key of an earlier run
            forget(hook, known)
            known = None
        if known is None:
            state.prune(hook.project.shared("subagents"), _DAY)
            about = {
                "version": subagents.VERSION,
                "name": name,
                "session": hook.event.session,
                "root": hook.project.root,
            }
            until = time.time() + max((check.timeout for check in checks), default=_DAY)
            known = Subagent(folder, {**about, "until": until, **_begin(hook, checks)})
            state.write(known.file("about.json"), json.dumps(known.about).encode())
    return list(known.about["brief"])


def _turn(hook: Hook) -> state.Lock:
    """A harness may deliver one event twice, side by side."""
    return state.Lock(hook.project.shared("subagents.lock"), wait=45)


def _begin(hook: Hook, checks: list[Check]) -> dict[str, object]:
    tokens, failures, wanted = {}, {}, {}
    for check in checks:
        try:
            terms = spec.resolve(hook.project, hook.rules, check.name)
            tokens[check.name] = session.begin(find(hook.project.root), hook.project, terms, held=False).save()
            wanted.update(dict.fromkeys(terms.criteria))
        except (messages.Problem, OSError) as error:
            problem = messages.as_problem(error)
            failures[check.name] = " ".join([problem.headline, *problem.facts, problem.next_step])
    brief = [
        "agentgate has fingerprinted this project: the verdict is void if any existing file changes before the answer.",
        "The answer that it reads has `VERDICT: PASS` or `VERDICT: FAIL` as its first line.",
    ]
    if wanted:
        brief.append(
            "One line follows for each of these criteria: `N. met`, `N. not met` or `N. could not check`, and why."
        )
        brief.append(criteria.numbered(list(wanted)))
    return {"tokens": tokens, "failures": failures, "brief": brief if tokens else []}


def stop(hook: Hook, checks: list[Check], answer: verdict.Verdict | str) -> list[Result]:
    """Judge the checker's last message. A later stop judges again, against the same first fingerprint."""
    hook.clock.extend()
    with _turn(hook):
        subagent = subagents.load(subagents.folder_of(hook))
        if subagent is None:
            why = "the checker's start was not seen, so there is no first fingerprint"
            about = {"version": subagents.VERSION, "name": "", "session": hook.event.session, "root": hook.project.root}
            failures = {check.name: why for check in checks}
            subagent = Subagent(
                subagents.folder_of(hook), {**about, "until": 0, "tokens": {}, "failures": failures, "brief": []}
            )
            state.write(subagent.file("about.json"), json.dumps(subagent.about).encode())
        earlier = {result.name: result for result in results_of(subagent)}
        found = [earlier.get(check.name) for check in checks]
        judged = [_result(hook, subagent, *pair, answer) for pair in zip(checks, found, strict=True)]
        if [result.outcome for result in judged] != [result.outcome for result in earlier.values()]:
            state.remove(subagent.file("told"))
        state.write(subagent.file("result.json"), json.dumps([result.to_json() for result in judged]).encode())
    return judged


def _result(
    hook: Hook, subagent: Subagent, check: Check, earlier: Result | None, answer: verdict.Verdict | str
) -> Result:
    if earlier and (earlier.outcome == verdict.VOID or check.name not in subagent.tokens):
        return earlier  # undoing an edit after being stopped does not bring the verdict back
    try:
        if check.name not in subagent.tokens:
            raise messages.Problem(subagent.about["failures"].get(check.name, "the check was added after it began"))
        begun = session.resume(_project(hook, subagent), subagent.tokens[check.name], once=False)
        begun.pause()
        calls = subagent.calls()
        said = verdict.from_text(answer, begun.terms.criteria) if isinstance(answer, str) else answer
        if said.outcome == verdict.PASS and not any(call["own"] for call in calls):
            said = said._replace(outcome=verdict.UNCHECKED, reason="the checker said pass without one tool call")
        return session.end(begun, said, suspects=_suspects(subagent), unless=earlier)
    except messages.Problem as problem:
        result = Result(check.name, verdict.UNCHECKED, problem.headline, None, RunMethod.of(check), record.timestamp())
        results.write(hook.project, result, required=False)
        return result


def _project(hook: Hook, subagent: Subagent) -> state.State:
    """The worktree in which it began, wherever it has gone since."""
    root = subagent.about["root"]
    return hook.project if root == hook.project.root else state.State(find(root))


def _suspects(subagent: Subagent) -> session.Suspects:
    """Who could have written a file, going by the calls."""
    calls = subagent.calls()

    def suspects(path: str) -> list[str | None]:
        name = subagents.words(os.path.basename(path))
        try:
            changed = os.lstat(os.path.join(subagent.about["root"], path)).st_ctime + 0.02
        except OSError:
            changed = float("inf")
        able = [call for call in calls if call["time"] <= changed and (call["may_write"] or path in call["paths"])]
        # Whoever came before an edit tool that found the file as it was has not changed it.
        able = able[max((at for at, call in enumerate(able) if path in call.get("untouched", ())), default=0) :]
        naming = [call for call in able if path in call["paths"] or set(name) <= set(call["words"])]
        return [None if call["own"] else call["who"] for call in naming or able]

    return suspects


def results_of(subagent: Subagent) -> list[Result]:
    return [Result.from_json(stored) for stored in json.loads(state.read(subagent.file("result.json")) or b"[]")]


def discarded(found: list[Result]) -> str:
    """What the parent must know of verdicts that cannot be used; nothing if all can."""
    problems = {str(problem): result for result in found if (problem := reporting.refusal(result))}
    return "\n".join(
        f"agentgate: the result of the check `{result.name}` is {result.outcome}, whatever the checker said.\n{text}"
        for text, result in problems.items()
    )


def forget(hook: Hook, subagent: Subagent) -> None:
    for token in subagent.tokens.values():
        with suppress(messages.Problem):
            session.resume(_project(hook, subagent), token, once=True).close()
    state.remove(subagent.folder)

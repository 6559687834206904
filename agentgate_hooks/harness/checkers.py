"""A subagent as a checker: a fingerprint at its start, and a result at each of its stops."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from agentgate_hooks import messages, record, sessions, state
from agentgate_hooks.checks import brief, reporting, results, reviews, session, spec, verdict
from agentgate_hooks.checks.results import Result, RunMethod
from agentgate_hooks.gates.run_checks import Work
from agentgate_hooks.gates.values import Scope
from agentgate_hooks.git.repo import Repo, find
from agentgate_hooks.harness import hook_settings, subagents
from agentgate_hooks.harness.adapter import BY_ID, BY_SESSION
from agentgate_hooks.harness.context import Hook
from agentgate_hooks.harness.subagents import Subagent
from agentgate_hooks.policy import Check, methods

_DAY = 24 * 3600
_CLOCK_SLACK = 0.02
"""Seconds by which a file's ctime may lag the clock."""


class _Work(NamedTuple):
    """What a checker did, as its stop event and the logged calls show it."""

    given: verdict.Verdict
    """On the criteria of all its checks."""
    calls: list[dict[str, Any]]
    """Everyone's since its start; `own` marks the checker's."""
    seen: dict[str, str]
    """The changes that were there around one of its calls."""


def start(hook: Hook, name: str, checks: list[Check]) -> list[str]:
    """Take the first fingerprint, unless it stands already. Return what the checker is to be told."""
    hook.clock.extend()
    with _lock(hook):
        known = subagents.load(subagents.folder_of(hook))
        if known and hook.adapter.subagent_calls != BY_ID and not known.running:  # an earlier run under the same key
            forget(hook, known)
            known = None
        if known is None:
            state.prune(hook.project.shared("subagents"), _DAY)
            until = time.time() + max((check.timeout for check in checks), default=_DAY)
            known = _create(hook, name=name, until=until, **_begin(hook, checks))
    return [_brief(hook, known.about["criteria"])] if known.tokens else []


def _brief(hook: Hook, criteria: list[str]) -> str:
    """Return the subagent's brief. It is not stored, as it holds the person's prompts."""
    place = find(hook.project.root)
    if not isinstance(place, Repo):
        return brief.write(criteria)
    work = Work(place, hook.project, Scope())
    return work.brief(criteria, work.review_base(sessions.turn(hook.project, hook.session)), session=hook.session)


def _lock(hook: Hook) -> state.Lock:
    """Return the lock on a subagent's check. A harness may deliver one event twice at the same time."""
    return state.Lock(hook.project.shared("subagents.lock"), wait=45)


def _create(hook: Hook, **about: object) -> Subagent:
    about.update(version=subagents.VERSION, session=hook.session, root=hook.project.root)
    subagent = Subagent(subagents.folder_of(hook), about)
    state.write(subagent.file(subagents.ABOUT), json.dumps(about).encode())
    return subagent


def _begin(hook: Hook, checks: list[Check]) -> dict[str, object]:
    tokens, failures, wanted = {}, {}, {}
    for check in checks:
        try:
            check_spec = spec.resolve(
                hook.project, hook.rules, check.name, by=methods.SUBAGENT.name, checker=_name(check)
            )
            tokens[check.name] = session.begin(find(hook.project.root), hook.project, check_spec, stays=False).save()
            wanted.update(dict.fromkeys(check_spec.criteria))
        except (messages.Problem, OSError) as error:
            problem = messages.as_problem(error)
            failures[check.name] = " ".join([problem.headline, *problem.facts, problem.next_step])
    return {"tokens": tokens, "failures": failures, "criteria": list(wanted)}


def _name(check: Check) -> str:
    return methods.subagent(check) or ""


def compare(hook: Hook, subagent: Subagent) -> None:
    """Note the files that differ from the fingerprint now, so that an edit counts even if a later call puts it back."""
    hook.clock.extend()
    for token in list(subagent.tokens.values())[:1]:  # its checks began together
        with suppress(OSError, messages.Problem):  # files move during a comparison; the final one reports what lasts
            if changed := session.resume(_project(hook, subagent), token, once=False).compare().changed:
                subagent.append(subagents.SEEN, changed)


def keep_answer(subagent: Subagent, answer: str) -> None:
    """Keep an answer that was handed back. It is read before secrets are removed, as that could remove a fail."""
    given = reviews.read(answer, subagent.about["criteria"])
    kept = Result("", given.outcome, given.reason, None, RunMethod(""), "", given.criteria, findings=given.findings)
    state.write(subagent.file(subagents.HANDED_BACK), json.dumps(kept.redacted().to_json()).encode())


def stop(hook: Hook, checks: list[Check]) -> list[Result]:
    """Judge the checker's answer. A later stop judges again, against the same first fingerprint."""
    hook.clock.extend()
    with _lock(hook):
        subagent = subagents.load(subagents.folder_of(hook))
        if subagent is None:
            why = "the checker's start was not seen, so there is no first fingerprint"
            failures = {check.name: why for check in checks}
            subagent = _create(hook, name="", until=0, tokens={}, failures=failures, criteria=[])
        work = _work_of(hook, subagent)
        earlier = {result.name: result for result in results_of(subagent)}
        judged = [_result(hook, subagent, check, earlier.get(check.name), work) for check in checks]
        if [result.outcome for result in judged] != [result.outcome for result in earlier.values()]:
            state.remove(subagent.file(subagents.REPORTED))
        state.write(subagent.file(subagents.RESULT), json.dumps([result.to_json() for result in judged]).encode())
    return judged


def _work_of(hook: Hook, subagent: Subagent) -> _Work:
    calls, own_sessions = subagent.calls(), {""}
    if hook.adapter.subagent_calls == BY_SESSION and hook.event.subagent_call_count != 0:
        own_session = hook.event.subagent_session or _only_other_session(calls)
        calls = [{**call, "own": call.get("session") == own_session} for call in calls]
        own_sessions.update(filter(None, [own_session]))
    own_tools = [call["tool"] for call in calls if call["own"]]
    looked = (
        bool(own_sessions.intersection(subagent.lines(subagents.SUCCEEDED)))
        or any(not hook_settings.reports_result(hook, tool) for tool in set(own_tools))
        or (hook.event.subagent_call_count or 0) > len(own_tools)  # the harness also counts tools that are not hooked
    )
    seen = {path: how for changed in subagent.lines(subagents.SEEN) for path, how in changed.items()}
    return _Work(reviews.require_tool_call(_answer_of(hook, subagent), looked), calls, seen)


def _answer_of(hook: Hook, subagent: Subagent) -> verdict.Verdict:
    answer, cut_short = hook.adapter.subagent_result(hook.event)
    if cut_short:
        return verdict.unchecked(f"the checker did not finish ({cut_short})")
    given, handed_back = (
        reviews.read(answer, subagent.about["criteria"]),
        state.read(subagent.file(subagents.HANDED_BACK)),
    )
    if handed_back is None:
        return given
    kept = Result.from_json(json.loads(handed_back))
    # The closing remark matters only if it takes the answer back.
    if given.outcome == verdict.FAIL and kept.outcome != verdict.FAIL:
        return given
    return verdict.Verdict(kept.outcome, kept.reason, kept.criteria, findings=kept.findings)


def _for_one_check(given: verdict.Verdict, asked: list[str], own: Sequence[str]) -> verdict.Verdict:
    """Return the verdict with the answers to one check's criteria, where the brief listed those of several."""
    if asked == list(own) or not given.criteria:
        return given
    answers = [given.criteria[asked.index(text)] for text in own]
    return given._replace(criteria=[one._replace(number=at, text=own[at - 1]) for at, one in enumerate(answers, 1)])


def _only_other_session(calls: list[dict[str, Any]]) -> str | None:
    """Return the one session beside the parent's that made calls. Of several, none is known to be the checker's."""
    sessions = {call["session"] for call in calls if call.get("session")}
    return sessions.pop() if len(sessions) == 1 else None


def _result(hook: Hook, subagent: Subagent, check: Check, earlier: Result | None, work: _Work) -> Result:
    if earlier and (earlier.outcome == verdict.VOID or check.name not in subagent.tokens):
        return earlier  # undoing an edit after being stopped does not bring the verdict back
    try:
        if check.name not in subagent.tokens:
            raise messages.Problem(subagent.about["failures"].get(check.name, "the check was added after it began"))
        check_session = session.resume(_project(hook, subagent), subagent.tokens[check.name], once=False)
        check_session.pause()
        given = _for_one_check(work.given, subagent.about["criteria"], check_session.check_spec.criteria)
        return session.end(check_session, given, work.seen, _suspects(subagent.root, work.calls), unless=earlier)
    except messages.Problem as problem:
        way = RunMethod.of(check, methods.SUBAGENT.name, _name(check))
        result = Result(check.name, verdict.UNCHECKED, problem.headline, None, way, record.timestamp())
        results.write(hook.project, result, required=False)
        return result


def _project(hook: Hook, subagent: Subagent) -> state.State:
    """Return the worktree in which it began, wherever it has gone since."""
    return hook.project if subagent.root == hook.project.root else state.State(find(subagent.root))


def _suspects(root: str, calls: list[dict[str, Any]]) -> session.Suspects:
    """Return a function that lists who could have written a file, going by the calls. None is the checker."""

    def suspects(path: str) -> list[str | None]:
        name = set(subagents.hashed_words(os.path.basename(path)))
        try:
            changed = os.lstat(os.path.join(root, path)).st_ctime + _CLOCK_SLACK
        except OSError:
            changed = float("inf")
        able = [call for call in calls if call["time"] <= changed and (call["may_write"] or path in call["paths"])]
        # Whoever came before an edit tool that found the file as it was has not changed it.
        able = able[max((at for at, call in enumerate(able) if path in call.get("untouched", ())), default=0) :]
        naming = [call for call in able if path in call["paths"] or name <= set(call["words"])]
        return [None if call["own"] else call["who"] for call in naming or able]

    return suspects


def results_of(subagent: Subagent) -> list[Result]:
    return list(map(Result.from_json, json.loads(state.read(subagent.file(subagents.RESULT)) or b"[]")))


def describe_discarded(found: list[Result]) -> str:
    """Return what the parent must know of verdicts that cannot be used, or "" if all can."""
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

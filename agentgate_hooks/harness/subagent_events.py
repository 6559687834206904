"""A subagent's launch, start and stop, and what its parent is told of a checker's verdict.

Every tool's result loads this module: keep it light.
"""

from __future__ import annotations

from agentgate_hooks import messages, state
from agentgate_hooks.harness import subagents, tools
from agentgate_hooks.harness.adapter import BY_ENCLOSING_CALL
from agentgate_hooks.harness.events import Reply, first_text
from agentgate_hooks.policy import Check

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.guard import ToolCall
    from agentgate_hooks.harness.context import Hook

_NOT_RECORDED = (
    "agentgate: the check is unchecked, whatever the checker said: its verdict could not be recorded. "
    "`agentgate doctor` may say why."
)


def launch(hook: Hook, call: ToolCall) -> Reply:
    """Answer the parent's call that starts a subagent. A checker is made to run in the foreground."""
    name, arguments = call.subject or "", hook.event.arguments
    if hook.adapter.subagent_calls == BY_ENCLOSING_CALL:
        return start(hook, name)
    if hook.adapter.foreground_argument and _checks_of(hook, name):
        key, value = hook.adapter.foreground_argument
        if arguments.get(key) != value:
            return Reply(arguments={**arguments, key: value})
    return Reply()


def before_call(hook: Hook, call: ToolCall) -> None:
    """Tell each running checker of a call that was not refused."""
    for subagent, own in subagents.checkers(hook):
        if own and hook.event.tool == tools.HAND_BACK:
            from agentgate_hooks.harness import checkers

            checkers.keep_answer(subagent, first_text(hook.event.arguments, "message"))
        elif hook.event.tool not in tools.BOOKKEEPING:
            if own:  # it has gone back to work, so an earlier answer is not its last
                state.remove(subagent.file(subagents.HANDED_BACK))
            _compare(hook, subagent, own)
            subagents.log_call(hook, subagent, call, own)


def after_call(hook: Hook) -> None:
    event, call = hook.event, hook.event.call
    if not call or call.tool == tools.AGENT or event.tool in tools.BOOKKEEPING:
        return
    # Where the harness gives no exit status, all that is known is that the command ran.
    failed = event.failed or (call.command is not None and hook.adapter.shell_result(event).status)
    for subagent, own in subagents.checkers(hook):
        if not failed and (own or subagents.may_be_own(hook, subagent)):
            subagent.append(subagents.SUCCEEDED, "" if own else event.session)
        if call.writes or subagents.may_write_unnamed_files(call):
            _compare(hook, subagent, own)


def _compare(hook: Hook, subagent: subagents.Subagent, own: bool) -> None:
    if own or (subagent.running and subagents.may_be_own(hook, subagent)):
        from agentgate_hooks.harness import checkers

        checkers.compare(hook, subagent)


def start(hook: Hook, name: str) -> Reply:
    from agentgate_hooks.harness import approvals

    checks = _checks_of(hook, name)
    # A checker should not be swayed by who has said yes.
    context = [] if checks else approvals.standing(hook)
    if _is_tracked(hook, name):
        from agentgate_hooks.harness import checkers

        context += checkers.start(hook, name, checks)
    return Reply(context=context)


def stop(hook: Hook, name: str) -> Reply:
    known = subagents.load(subagents.folder_of(hook))
    name = name or (known.name if known else "")
    check_session = known.tokens if known else {}
    if not check_session and not _is_tracked(hook, name):
        return Reply()
    from agentgate_hooks.harness import checkers

    # A checker that takes its own check out of the policy is still judged.
    checks = {check_name: Check(name=check_name, subagent=name) for check_name in check_session}
    checks.update((check.name, check) for check in _checks_of(hook, name))
    try:
        return Reply(replacement=checkers.describe_discarded(checkers.stop(hook, list(checks.values()))))
    except OSError as error:
        return Reply(advice=[messages.as_problem(error).headline], replacement=_NOT_RECORDED if checks else "")


def report_discarded(hook: Hook) -> Reply:
    """Tell the parent of each discarded verdict: in place of the checker's answer if this is it, or else beside it."""
    response, reply = hook.event.response, Reply()
    answering_id = first_text(response, "agentId")
    answering = subagents.folder_for(hook, answering_id) if answering_id else None
    stopped = [subagent for subagent in subagents.of_session(hook) if subagent.has(subagents.RESULT)]
    is_checkers_answer = first_text(response, "status") == "completed" and _checks_of(
        hook, first_text(response, "agentType")
    )
    if answering and is_checkers_answer and answering not in [subagent.folder for subagent in stopped]:
        reply += Reply(replacement=_NOT_RECORDED)
    for subagent in stopped:
        if subagent.folder == answering or not subagent.has(subagents.REPORTED):
            from agentgate_hooks.harness import checkers

            text = checkers.describe_discarded(checkers.results_of(subagent))
            if subagent.folder == answering:
                reply += Reply(replacement=text)
            elif text:
                reply += Reply(context=[text])
            state.write(subagent.file(subagents.REPORTED), b"")
    return reply


def forget_finished(hook: Hook) -> None:
    """Between turns, drop the subagents that the parent has heard about, and those that cannot outlive a turn."""
    for subagent in subagents.of_session(hook):
        if subagent.has(subagents.REPORTED) or hook.adapter.subagent_calls == BY_ENCLOSING_CALL:
            from agentgate_hooks.harness import checkers

            checkers.forget(hook, subagent)


def _checks_of(hook: Hook, name: str) -> list[Check]:
    from agentgate_hooks.policy import methods

    return [
        check
        for check in hook.rules.checks.values()
        if name and (methods.subagent(check) or "").lower() == name.lower()
    ]


def _is_tracked(hook: Hook, name: str) -> bool:
    """Return whether its start and stop matter: it is a checker, or only they show that its profile applies."""
    return bool(_checks_of(hook, name) or (hook.profile(name) and hook.adapter.subagent_calls == BY_ENCLOSING_CALL))

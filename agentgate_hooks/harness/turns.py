"""The start of a turn, and the calls within it. `turn_end` judges it."""

from __future__ import annotations

import os
import time

from agentgate_hooks import messages, sessions, state
from agentgate_hooks.harness import own_runs, tools
from agentgate_hooks.harness.adapter import BY_SESSION
from agentgate_hooks.harness.events import Reply
from agentgate_hooks.hook_specs import PROBE_SESSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.guard import ToolCall
    from agentgate_hooks.harness.context import Hook
    from agentgate_hooks.policy import Check

SENT_BACK = "agentgate: this work is not done yet."
_BRIEFED = ".briefed"


def is_tracked(hook: Hook) -> bool:
    """Return whether this session's turns are judged. A reviewer's are not, and it may not change anything."""
    if os.environ.get("AGENTGATE_CHECK"):
        return False
    # The agent may have taken the gates out of the working tree's policy since its turn began.
    return bool(hook.rules.gates) or sessions.turn(hook.project, _session(hook)) is not None


def at_session_start(hook: Hook) -> Reply:
    """Answer a session's start. The event also comes in the middle of a turn, after the context is compacted."""
    if not is_tracked(hook):
        return Reply()
    if not sessions.turn(hook.project, hook.session):
        begin(hook, None, prompted=False)
    is_due = hook.event.text("source") != "new" or _is_first_to_brief(hook)
    return Reply(context=_briefing(hook) if is_due else [])


def at_prompt(hook: Hook) -> Reply:
    last = sessions.turn(hook.project, hook.session)
    text = hook.event.text("prompt").rpartition("</hook_context>")[2].strip()
    # Harnesses also deliver as prompts the end of a background task, and our own reason for sending back.
    is_echo = last and last.rounds and not last.ended and SENT_BACK in text
    if is_echo or text.startswith("<task-notification>") or os.environ.get("AGENTGATE_CHECK"):
        return Reply()
    if any(not check.by_exit_code for check in hook.rules.checks.values()):  # only a reviewer reads them
        from agentgate_hooks import prompts
        from agentgate_hooks.record import redaction

        prompts.keep(hook.project, hook.session, redaction.redact(text, {}))
    if not is_tracked(hook):
        return Reply()
    begin(hook, last, prompted=True)
    return Reply(context=_briefing(hook) if not last and _is_first_to_brief(hook) else [])


def begin(hook: Hook, last: sessions.Turn | None, *, prompted: bool) -> None:
    from agentgate_hooks.gates import turns
    from agentgate_hooks.git.repo import Repo, find

    turn = sessions.Turn(hook.session, began=time.time(), prompted=prompted, settings=vars(hook.rules.done))
    turn.sent_back = last.sent_back if last else ()
    try:
        if isinstance(repo := find(hook.project.root, hook.clock.extend()), Repo):
            turns.begin(repo, hook.project, turn, last)
    except messages.Problem:
        turn.tree = None  # the end of the turn meets the same problem, and reports it
    sessions.prune(hook.project, hook.session)
    sessions.save(hook.project, turn)


def _is_first_to_brief(hook: Hook) -> bool:
    """Copilot CLI runs the hooks for a new session and for its first prompt side by side, and only one should."""
    try:
        os.close(os.open(sessions.file(hook.project, hook.session, _BRIEFED), os.O_CREAT | os.O_EXCL, 0o600))
    except FileExistsError:
        return False
    return True


def _briefing(hook: Hook) -> list[str]:
    """Return what done needs here. These are facts: a model may take an order for prompt injection."""
    from agentgate_hooks.policy import methods

    names = dict.fromkeys(name for gate in hook.rules.gates.values() if gate.paths for name in gate.checks)
    checks = [hook.rules.checks[name] for name in names]
    if not checks:
        return []
    listed = ", ".join(messages.truncate([_described(check) for check in checks], 6))
    lines = [f"agentgate: a change to this project is done only when its checks have passed on it: {listed}."]
    if any(methods.of(check).can_start for check in checks):
        lines.append(f"`{messages.command('check')}` runs those that the change still needs, and skips the rest.")
    if any(check.by_exit_code for check in checks):
        lines.append("If tests are edited or removed, the earlier ones run too, and the user is told of any that fail.")
    return lines


def _described(check: Check) -> str:
    if check.subagent:
        return f"{check.name} (the subagent `{check.subagent}`)"
    if not check.run or len(check.run) > 80:
        return check.name
    return messages.printable(f"{check.name} (`{check.run}`{f' in {check.cwd}' if check.cwd else ''})")


def before_call(hook: Hook, call: ToolCall) -> Reply:
    """Note a call that was not refused, if it may change files."""
    if hook.is_repeat or hook.session == PROBE_SESSION or not (is_tracked(hook) and _may_write(hook, call)):
        return Reply()
    paths = None
    if call.writes and call.paths:
        paths = list(map(os.path.realpath, call.paths))
    elif call.tool == tools.AGENT:
        paths = []
    try:
        reply = own_runs.before(hook, call) if call.command else Reply()
        sessions.log_call(hook.project, _session(hook), _key(hook, call), paths)
    except OSError:  # the record is unwritable too, and the call's own entry has said so
        return Reply()
    return reply


def after_call(hook: Hook, call: ToolCall) -> Reply:
    sessions.log_end(hook.project, _session(hook), _key(hook, call))
    return own_runs.after(hook, call) if call.command else Reply()


def _may_write(hook: Hook, call: ToolCall) -> bool:
    if call.tool == tools.AGENT:  # elsewhere a subagent's calls come under its parent's session
        return hook.adapter.subagent_calls == BY_SESSION
    return not tools.only_reads(call) or own_runs.may_change_shell(call.command or "")


def _session(hook: Hook) -> str:
    return hook.event.text("parentAgentId", "parent_agent_id") or hook.session


def _key(hook: Hook, call: ToolCall) -> str:
    """Return what pairs a call with its result, which may show the command as `own_runs` rewrote it."""
    return state.short_name(hook.call_id or own_runs.without_tail(call.command or " ".join(call.paths))[0])

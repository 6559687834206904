"""A call that needs a person's yes. A hook that waited would time out and let it run, so this refuses at once."""

from __future__ import annotations

import copy
import json
import time

from agentgate_hooks import fast_stdlib, guard, messages, record, state
from agentgate_hooks.harness import tools
from agentgate_hooks.harness.handling import GUARD_SECONDS, Hook
from agentgate_hooks.inbox import WAITING, Inbox, permissions
from agentgate_hooks.policy import Policy, Rules

_TWIN_SECONDS = 30
_MAX_CALL = 200_000


def refusal(hook: Hook, call: guard.ToolCall, rule: str) -> messages.Problem | None:
    if rule == "default" and hook.event.tool in tools.BOOKKEEPING:
        return None
    asking = _not_always(hook, call, rule)
    if asking is None:
        return None
    given = {"command": call.command} if call.command else hook.event.arguments
    exact: dict[str, object] = {
        "tool": call.tool,
        "folder": call.cwd,
        "profile": call.profile or "",
        "arguments": given,
    }
    digest = fast_stdlib.sha256(fast_stdlib.dumps(exact, sort_keys=True).encode())
    facts = ["no rule allows it" if rule == "default" else f"the rule {asking} asks"]
    if hook.rules.mode == "unattended":
        hook.record(permissions.KIND, f"{call.tool} call", "refused", record.UNATTENDED, digest=digest)
        headline = "This call needs a person's yes, and the run is unattended."
        return messages.Problem(headline, facts, "Go on without it, and say what was left undone.", messages.FAIL)
    if len(fast_stdlib.dumps(given)) > _MAX_CALL:
        return messages.Problem("This call is too long for a person to read.", facts, "Split it up.", messages.FAIL)
    with state.Lock(hook.project.local("granted.lock"), wait=5):
        return None if _is_granted(hook, digest) else _ask(hook, asking, exact, digest, facts)


def _not_always(hook: Hook, call: guard.ToolCall, rule: str | None) -> str | None:
    """The first rule that asks and was not answered with "always". A line may fall under several."""
    rules = hook.rules
    while rule:
        # "Always" for the default would allow everything, so it is for this tool, or for this very command.
        named = rule if rule != "default" else f"{call.tool}({call.command})" if call.command else call.tool
        standing = permissions.find(hook.project, named, call.profile or "")
        if standing is None:
            return named
        hook.record(permissions.KIND, rule, "allowed always", standing.by)
        if rule == "default":
            break
        rules = _allowing(rules, rule)
        decision = guard.judge(call, rules, time.monotonic() + GUARD_SECONDS / 3)
        if decision.refusal or decision.ask == rule:
            return rule
        rule = decision.ask
    return None


def _allowing(rules: Policy, rule: str) -> Policy:
    rules = copy.deepcopy(rules)
    sections: list[Rules] = [rules.permissions, *rules.permissions.profiles.values()] if rules.permissions else []
    for section in sections:
        if rule in section.ask:
            section.ask, section.allow = [other for other in section.ask if other != rule], [*section.allow, rule]
    return rules


def _timeout(hook: Hook) -> float:
    return hook.rules.permissions.timeout if hook.rules.permissions else 0


def _is_granted(hook: Hook, digest: str) -> bool:
    """Take a yes for this exact call. It is good once, though a harness may deliver that one call twice."""
    event, path = hook.event, hook.project.local("granted-1.json")
    last = json.loads(state.read(path) or b"{}")
    if last.get("digest") == digest and time.time() < last["until"]:
        # Hooks for one call start side by side. One that starts after the yes was spent is a call of its own.
        began = time.time() - (time.monotonic() - hook.clock.began)
        same_id = bool(event.call_id) and event.call_id == last["call"] and began < last["until"] - _TWIN_SECONDS
        if same_id or (event.session == last["session"] and event.route not in last["routes"]):
            state.write(path, json.dumps({**last, "routes": [*last["routes"], event.route]}).encode())
            return True
    while request := Inbox(hook.project).use(permissions.KIND, digest, permissions.YES):
        if hook.rules.mode == "attended" or time.time() < (request.answered or 0) + _timeout(hook):
            used = {"digest": digest, "call": event.call_id, "session": event.session, "routes": [event.route]}
            state.write(path, json.dumps({**used, "until": time.time() + _TWIN_SECONDS}).encode())
            hook.record(
                permissions.KIND, request.subject, "allowed once", request.by, digest=digest, request=request.id
            )
            return True
    return False


def _ask(hook: Hook, rule: str, exact: dict[str, object], digest: str, facts: list[str]) -> messages.Problem:
    inbox, subject = Inbox(hook.project), f"{exact['tool']} call {digest[:16]}"
    last = inbox.latest(permissions.KIND, subject)
    if last and last.status == permissions.NO and time.time() < (last.answered or 0) + _timeout(hook):
        step = "Do not try it again, or another way. Go on without it, or stop."
        return messages.Problem(f"{last.by} said no to this call.", filter(None, [last.note]), step, messages.FAIL)
    reason = tools.first_text(hook.event.arguments, "description", "justification", "explanation", "instruction")
    details = {**exact, "rule": rule, "agent": hook.agent, "summary": reason[:10_000]}
    deadline = None if hook.rules.mode == "attended" else time.time() + _timeout(hook)
    request = inbox.ask(permissions.KIND, subject, digest, details, deadline)
    if not (last and last.status == WAITING):
        hook.record(permissions.KIND, subject, "asked", hook.agent, digest=digest, request=request.id)
    step = (
        f"A person answers with `{messages.command('approve')}`. Wait for that, then repeat the exact call:\n"
        f"{messages.command('request', request.id, '--wait')}"
    )
    return messages.Problem(f"This call needs a person's yes: request {request.id}.", facts, step, messages.FAIL)

"""A call that needs a person's yes. A hook that waited would time out and let it run, so this refuses at once."""

from __future__ import annotations

import copy
import json
import time
from typing import Any

from agentgate_hooks import fast_stdlib, guard, messages, record, state
from agentgate_hooks.harness import tools
from agentgate_hooks.harness.context import GUARD_SECONDS, Context
from agentgate_hooks.harness.events import first_text
from agentgate_hooks.inbox import WAITING, Inbox, permissions
from agentgate_hooks.policy import Policy, Rules

_DEFAULT = "default"
"""Stands for the rule where the policy's default asks."""
_REDELIVERY_SECONDS = 30
_MAX_CALL_LENGTH = 200_000
_MAX_SUMMARY_LENGTH = 10_000


def refusal(context: Context, call: guard.ToolCall, arguments: dict[str, Any], rule: str) -> messages.Problem | None:
    """Return None if a person has allowed this call; or else file a request and refuse."""
    if rule == _DEFAULT and call.tool in tools.BOOKKEEPING:
        return None
    asking_rule = _first_rule_without_always(context, call, rule)
    if asking_rule is None:
        return None
    shown = {"command": call.command} if call.command else arguments
    exact_call = {"tool": call.tool, "folder": call.cwd, "profile": call.profile or "", "arguments": shown}
    digest = fast_stdlib.sha256(fast_stdlib.dumps(exact_call, sort_keys=True).encode())
    facts = ["no rule allows it" if rule == _DEFAULT else f"the rule {asking_rule} asks"]
    if context.rules.mode == "unattended":
        context.record(permissions.KIND, f"{call.tool} call", "refused", record.UNATTENDED, digest=digest)
        headline = "This call needs a person's yes, and the run is unattended."
        return messages.Problem(headline, facts, "Go on without it, and say what was left undone.", messages.FAIL)
    if len(fast_stdlib.dumps(shown)) > _MAX_CALL_LENGTH:
        return messages.Problem("This call is too long for a person to read.", facts, "Split it up.", messages.FAIL)
    summary = first_text(arguments, "description", "justification", "explanation", "instruction")
    details = {**exact_call, "rule": asking_rule, "agent": context.agent, "summary": summary[:_MAX_SUMMARY_LENGTH]}
    with state.Lock(context.project.local("granted.lock"), wait=5):
        if _is_redelivery(context, digest) or _use_yes(context, digest):
            return None
        return _ask(context, details, digest, facts)


def _first_rule_without_always(context: Context, call: guard.ToolCall, rule: str | None) -> str | None:
    """Return the first rule that asks and was not answered with "always". A line may fall under several."""
    rules = context.rules
    while rule:
        name = _narrow_default(call) if rule == _DEFAULT else rule
        standing = permissions.find(context.project, name, call.profile or "")
        if standing is None:
            return name
        context.record(permissions.KIND, rule, "allowed always", standing.by)
        if rule == _DEFAULT:
            break
        rules = _with_rule_allowed(rules, rule)
        decision = guard.judge(call, rules, time.monotonic() + GUARD_SECONDS / 3)
        if decision.refusal or decision.ask == rule:
            return rule
        rule = decision.ask
    return None


def _narrow_default(call: guard.ToolCall) -> str:
    """Return a rule for this tool, or this very command: "always" for the default itself would allow everything."""
    return f"{call.tool}({call.command})" if call.command else call.tool


def _with_rule_allowed(rules: Policy, rule: str) -> Policy:
    rules = copy.deepcopy(rules)
    sections: list[Rules] = [rules.permissions, *rules.permissions.profiles.values()] if rules.permissions else []
    for section in sections:
        if rule in section.ask:
            section.ask, section.allow = [other for other in section.ask if other != rule], [*section.allow, rule]
    return rules


def _timeout(context: Context) -> float:
    return context.rules.permissions.timeout if context.rules.permissions else 0


def _last_grant_file(context: Context) -> str:
    return context.project.local("granted-1.json")


def _is_redelivery(context: Context, digest: str) -> bool:
    """Return whether this is the call that has just used a yes, delivered again through another setting."""
    last = json.loads(state.read(_last_grant_file(context)) or b"{}")
    if last.get("digest") != digest or time.time() >= last["until"]:
        return False
    # Hooks for one call start side by side. One that starts after the yes was used is a call of its own.
    began = time.time() - (time.monotonic() - context.clock.began)
    same_id = context.call_id and context.call_id == last["call"] and began < last["until"] - _REDELIVERY_SECONDS
    other_route = context.session == last["session"] and context.route not in last["routes"]
    if not (same_id or other_route):
        return False
    state.write(_last_grant_file(context), json.dumps({**last, "routes": [*last["routes"], context.route]}).encode())
    return True


def _use_yes(context: Context, digest: str) -> bool:
    """Use up a yes for this exact call, and return whether there was one."""
    while request := Inbox(context.project).use(permissions.KIND, digest, permissions.YES):
        if context.rules.mode == "attended" or time.time() < (request.answered or 0) + _timeout(context):
            grant = {
                "digest": digest,
                "call": context.call_id,
                "session": context.session,
                "routes": [context.route],
                "until": time.time() + _REDELIVERY_SECONDS,
            }
            state.write(_last_grant_file(context), json.dumps(grant).encode())
            context.record(
                permissions.KIND, request.subject, "allowed once", request.by, digest=digest, request=request.id
            )
            return True
    return False


def _ask(context: Context, details: dict[str, Any], digest: str, facts: list[str]) -> messages.Problem:
    inbox, subject = Inbox(context.project), f"{details['tool']} call {digest[:16]}"
    last = inbox.latest(permissions.KIND, subject)
    if last and last.status == permissions.NO and time.time() < (last.answered or 0) + _timeout(context):
        step = "Do not try it again, or another way. Go on without it, or stop."
        return messages.Problem(f"{last.by} said no to this call.", filter(None, [last.note]), step, messages.FAIL)
    deadline = None if context.rules.mode == "attended" else time.time() + _timeout(context)
    # Arguments may hold secrets. The inbox drops transient details once nobody needs to read them.
    details = {**details, "transient": not context.rules.record.arguments}
    request = inbox.ask(permissions.KIND, subject, digest, details, deadline)
    if not (last and last.status == WAITING):
        context.record(permissions.KIND, subject, "asked", context.agent, digest=digest, request=request.id)
    step = (
        f"A person answers with `{messages.command('approve')}`. Wait for that, then repeat the exact call:\n"
        f"{messages.command('request', request.id, '--wait')}"
    )
    return messages.Problem(f"This call needs a person's yes: request {request.id}.", facts, step, messages.FAIL)

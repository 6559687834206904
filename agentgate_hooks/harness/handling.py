"""What agentgate does at each event. An ordinary tool call starts no process, and loads little beyond this file."""

from __future__ import annotations

import os
import time

from agentgate_hooks import fast_stdlib, guard, messages, policy, record, state
from agentgate_hooks.git.location import locate
from agentgate_hooks.harness import events, tools
from agentgate_hooks.harness.events import Event, Reply

GUARD_SECONDS = 6.0
LONG_SECONDS = 50.0
"""For fingerprints and gates. The installed settings give a hook 60."""
_PROJECT_VARIABLES = ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "COPILOT_PROJECT_DIR", "CURSOR_PROJECT_DIR")


class Clock:
    def __init__(self, seconds: float) -> None:
        self.began = time.monotonic()
        self.deadline = self.began + seconds
        self.must_decide = False
        """The call is known to need a yes or an open gate, so a fault or a time-out from here on refuses it."""

    def extend(self) -> float:
        """Take the longer time, and give the moment by which git must have answered."""
        self.deadline = self.began + LONG_SECONDS
        return self.deadline - 3


class Hook:
    """One event, with the project and the policy that it falls under."""

    def __init__(self, event: Event, clock: Clock) -> None:
        self.event, self.clock, self.reply = event, clock, Reply()
        self.project = _project(event)
        try:
            self.rules = policy.load(self.project)
        except (messages.Problem, OSError) as error:
            self.rules = policy.last_valid(self.project)
            self.reply.advice.append(f"The guard goes by the last valid policy. {messages.as_problem(error).headline}")

    @property
    def agent(self) -> str:
        return " ".join(filter(None, (self.event.dialect.title, self.event.agent_type)))

    def profile(self, agent: str) -> str | None:
        """The policy's name for this subagent's profile, whatever the letter case."""
        profiles = self.rules.permissions.profiles if self.rules.permissions else {}
        return next((name for name in profiles if name.lower() == agent.lower()), None)

    def record(self, kind: str, asked: str, answer: str, by: str, **details: object) -> None:
        """The guard still judges without a record, and says so."""
        details.update(agent=self.agent, harness=self.event.dialect.name, session=self.event.session[:100])
        if (item := os.environ.get("AGENTGATE_ITEM", "")).isdecimal():
            details["item"] = int(item)
        try:
            record.append(self.project, kind, asked=asked[:200], answer=answer, by=by, wait=2, **details)  # type: ignore[arg-type]
        except record.Unwritable as problem:
            self.reply.advice.append(f"agentgate could not record this call: {problem.facts[0]}")


def _project(event: Event) -> state.State:
    """The project around the call; or the session's, if the agent has wandered to where there is no policy."""
    here = locate(event.cwd)
    # Codex alone sets no variable, but starts its hooks where it was started itself.
    started = "." if event.dialect.name == "codex" else next(filter(None, map(os.environ.get, _PROJECT_VARIABLES)), "")
    if started and not os.path.exists(os.path.join(here.root, policy.PATH)):
        home = locate(started)
        if os.path.exists(os.path.join(home.root, policy.PATH)):
            return state.State(home)
    return state.State(here)


def handle(event: Event, clock: Clock) -> Reply:
    hook = Hook(event, clock)
    if event.kind == events.BEFORE_TOOL and event.call:
        _before_tool(hook, event.call)
    elif event.kind != events.OTHER:
        from agentgate_hooks.harness import turns

        turns.handle(hook)
    return hook.reply


def _before_tool(hook: Hook, call: guard.ToolCall) -> None:
    event, reply = hook.event, hook.reply
    if following := call.tool == tools.AGENT or state.names(hook.project.shared("subagents")):
        from agentgate_hooks.harness import subagents

        subagents.name_caller(hook, call)
    call.profile = hook.profile(call.profile or "") or call.profile
    decision = guard.judge(call, hook.rules, hook.clock.began + GUARD_SECONDS)
    reply.refusal = decision.refusal
    reply.advice += decision.advice
    hook.clock.must_decide = bool(decision.refusal or decision.ask)
    if following and not reply.refusal:
        reply.refusal = subagents.objection(hook, call, decision)
    if decision.pending and not reply.refusal:
        from agentgate_hooks.harness import gating

        hook.clock.must_decide = True
        reply.refusal = gating.refusal(
            decision.pending, hook.clock.extend(), hooks_off=not event.dialect.runs_git_hooks
        )
    if decision.ask and not reply.refusal:
        from agentgate_hooks.harness import asking

        reply.refusal = asking.refusal(hook, call, decision.ask)
    if following and not reply.refusal:
        subagents.note(hook, call)

    details: dict[str, object] = {
        "digest": fast_stdlib.sha256(fast_stdlib.dumps(event.arguments, sort_keys=True).encode())
    }
    if hook.rules.record.arguments:
        details["arguments"] = event.arguments
    if reply.refusal:
        details["reason"] = reply.refusal.headline
    hook.record("tool", call.tool, "refused" if reply.refusal else "allowed", record.THE_POLICY, **details)
    if reply.refusal:
        reply.refusal.facts += reply.advice

"""The answer when a call could not be judged: refuse only text that could be something that the guard refuses."""

from __future__ import annotations

from agentgate_hooks.git.location import locate
from agentgate_hooks.guard import permissions, prefilter
from agentgate_hooks.guard.model import Decision, Gated, ToolCall
from agentgate_hooks.messages import FAIL, Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.policy import Policy

_FOR_PEOPLE = ("approve", "enroll", "consent", "uninstall", "force", "move")


def decide(call: ToolCall, policy: Policy, problem: Problem, decision: Decision) -> None:
    facts, text = [problem.headline, *problem.facts], call.command or ""
    words = prefilter.words_of(text)
    if prefilter.could_lose_work(text):
        why = "it may be one that loses work"
    elif ".agentgate" in " ".join([*words, *call.paths]) and (call.writes or call.command):
        why = "it may change agentgate's own files"
    elif any("agentgate" in word for word in words) and any(word in _FOR_PEOPLE for word in words):
        why = "it may be one that only a person may run"
    else:
        decision.advice.append(f"the guard could not judge this call in full. {' '.join(facts)}")
        stages = {"commit", "push"} & {word for rest in prefilter.after_git(words) for word in rest}
        decision.gates = [_unknown(call.cwd, stage) for stage in sorted(stages)]
        if policy.permissions and not decision.permitted:
            permissions.apply_unread(policy.permissions, call, decision)
        return
    headline = f"The guard could not judge this call, and {why}."
    decision.refusal = decision.refusal or Problem(headline, facts, problem.next_step, FAIL)


def _unknown(folder: str, stage: str) -> Gated:
    gated = Gated(locate(folder).root, stage, skips_hooks=True)
    gated.exact = False
    return gated

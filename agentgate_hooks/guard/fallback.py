"""The answer when a call could not be judged: refuse only text that could be something that the guard refuses."""

from __future__ import annotations

from agentgate_hooks.git.location import locate
from agentgate_hooks.guard import permissions, prefilter
from agentgate_hooks.guard.model import Decision, PendingCommit, PendingPush, ToolCall, combine
from agentgate_hooks.messages import FAIL, Problem
from agentgate_hooks.shell.rough import words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.policy import Policy

_FOR_PEOPLE = ("approve", "enroll", "consent", "uninstall", "force", "move")


def decide(call: ToolCall, policy: Policy, problem: Problem) -> Decision:
    facts, text = [problem.headline, *problem.facts], call.command or ""
    words = words_of(text)
    if prefilter.could_lose_work(text):
        why = "it may be one that loses work"
    elif ".agentgate" in " ".join([*words, *call.paths]) and (call.writes or call.command):
        why = "it may change agentgate's own files"
    elif any("agentgate" in word for word in words) and any(word in _FOR_PEOPLE for word in words):
        why = "it may be one that only a person may run"
    else:
        after_git = {word for rest in prefilter.after_git(words) for word in rest}
        kinds = [kind for kind in (PendingCommit, PendingPush) if kind.stage in after_git]
        pending = [kind(locate(call.cwd).root, skips_hooks=True, exact=False) for kind in kinds]
        decision = Decision(pending=pending, advice=[f"the guard could not judge this call in full. {' '.join(facts)}"])
        if policy.permissions:
            return combine([permissions.judge_unread(policy.permissions, call), decision])
        return decision
    return Decision(Problem(f"The guard could not judge this call, and {why}.", facts, problem.next_step, FAIL))

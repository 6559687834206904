"""The answer when a call could not be judged, after an error, a time-out or a limit.

It goes by the raw text, and refuses whatever a rule might have refused. Other calls pass, so that a fault in agentgate
does not stop all work.
"""

from __future__ import annotations

from agentgate_hooks import policy as policies
from agentgate_hooks import state
from agentgate_hooks.git.location import locate
from agentgate_hooks.guard import human_only, permissions, prefilter
from agentgate_hooks.guard.model import Decision, Pending, PendingCommit, PendingPush, ToolCall
from agentgate_hooks.guard.protected_paths import ProtectedPaths
from agentgate_hooks.hook_specs import SKIPPING_VARIABLES
from agentgate_hooks.messages import FAIL, Problem
from agentgate_hooks.policy import Policy
from agentgate_hooks.shell import MAX_TEXT, rough
from agentgate_hooks.shell.commands import Unreadable
from agentgate_hooks.shell.read_only import only_reads

_TRY_AGAIN = "Try it again; if this repeats, run `agentgate doctor`."
_SKIPS_HOOKS = ("--no-v", "core.hookspath")


def decide(call: ToolCall, policy: Policy | None, problem: Problem, *, hooks_off: bool = False) -> Decision:
    """Return a final answer, a refusal or advice, for a caller that can neither ask a person nor run the gates.

    Without a policy it loads the project's. `hooks_off` says that the harness's git runs no hooks.
    """
    try:
        policy = policy or _load_policy(call.cwd)
        why = _why_refused(call, policy) or _why_ungated(call, policy, hooks_off)
        if not why and policy.permissions and permissions.may_ask(policy.permissions, call):
            why = "a permission rule may ask about it"
    except Exception:
        why = "the policy could not be applied to it"
    return _refuse(why, problem) if why else Decision(advice=[_advice(problem)])


def decide_raw(text: str, cwd: str, problem: Problem, *, truncated: bool = False, hooks_off: bool = False) -> Decision:
    """As `decide`, for a harness's event that could not be parsed. `truncated` says that its end was not read."""
    if truncated:
        return _refuse("it is too large to read", problem)
    unescaped = text.replace("\\n", "\n").replace("\\t", " ").replace('\\"', '"').replace('":', '" ')
    return decide(ToolCall(permissions.ANY_TOOL, cwd, unescaped), None, problem, hooks_off=hooks_off)


def judge_unread(call: ToolCall, policy: Policy, problem: Problem) -> Decision:
    """Return the answer for a caller that can still ask a person and run the gates."""
    if why := _why_refused(call, policy):
        return _refuse(why, problem)
    root = locate(call.cwd).root
    pending: list[Pending] = [kind(root, skips_hooks=True, exact=False) for kind in _commits_and_pushes(call)]
    asks = policy.permissions and (isinstance(problem, Unreadable) or permissions.may_ask(policy.permissions, call))
    return Decision(ask="default" if asks else None, pending=pending, advice=[_advice(problem)])


def _load_policy(folder: str) -> Policy:
    project = state.State(locate(folder))
    try:
        return policies.load(project)
    except (Problem, OSError):
        return policies.last_valid(project)


def _why_refused(call: ToolCall, policy: Policy) -> str | None:
    """Return which rule might refuse the call, in words that finish a sentence."""
    text = call.command or ""
    if len(text) > MAX_TEXT:
        return "it is too large to read"
    words = rough.words_of(text)
    if prefilter.could_lose_work(text):
        return "it may be one that loses work"
    edits_own_file = call.writes and ProtectedPaths(call.cwd).refuse_writing(call.paths)
    if edits_own_file or (".agentgate" in " ".join(words) and not only_reads(text)):
        return "it may change agentgate's own files"
    if "agentgate" in " ".join(words) and any({*name.split()} <= {*words} for name in human_only.COMMANDS):
        return "it may be one that only a person may run"
    if policy.permissions and permissions.may_deny(policy.permissions, call):
        return "a permission rule may deny it"
    return None


def _commits_and_pushes(call: ToolCall) -> list[type[Pending]]:
    after_git = {word for rest in prefilter.after_git(rough.words_of(call.command or "")) for word in rest}
    return [kind for kind in (PendingCommit, PendingPush) if kind.stage in after_git]


def _why_ungated(call: ToolCall, policy: Policy, hooks_off: bool) -> str | None:
    """Return why a commit or push in the call may escape git's hooks, which would otherwise apply the gates."""
    kinds = _commits_and_pushes(call)
    if not kinds:
        return None
    words = rough.words_of(call.command or "")
    short_options = "".join(word for word in words if word.startswith("-") and not word.startswith("--"))
    sets_variable = any(f"{name}=" in (call.command or "") for name in SKIPPING_VARIABLES)
    has_option = any(word.startswith(_SKIPS_HOOKS) for word in words)
    if sets_variable or has_option or (PendingCommit in kinds and "n" in short_options):
        return "it may commit or push without git's hooks"
    if policy.gates and (hooks_off or not ProtectedPaths(call.cwd).installed_hooks()):
        return "no git hook would apply the gates to it"
    return None


def _refuse(why: str, problem: Problem) -> Decision:
    headline = f"agentgate could not judge this call, and {why}."
    return Decision(Problem(headline, [problem.headline, *problem.facts], problem.next_step or _TRY_AGAIN, FAIL))


def _advice(problem: Problem) -> str:
    return " ".join(["agentgate could not judge this call in full.", problem.headline, *problem.facts])

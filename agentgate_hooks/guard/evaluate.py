"""Judge a line of shell that could matter: each rule in turn, the cheap ones first."""

from __future__ import annotations

from agentgate_hooks.guard import commits, human_only, permissions, push
from agentgate_hooks.guard.git_args import risks
from agentgate_hooks.guard.git_args.reader import GitReader
from agentgate_hooks.guard.model import Decision, ToolCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.policy import Policy


def judge(call: ToolCall, text: str, policy: Policy, deadline: float, decision: Decision) -> None:
    line = GitReader(text, call.cwd, deadline)
    line.read()
    decision.refusal = human_only.refusal(line)
    if policy.permissions and not decision.refusal:
        permissions.apply(policy.permissions, call, line.commands, decision)
    if decision.refusal:
        return
    decision.refusal, pushes = push.judge(line)
    decision.gates = commits.gated(line) + pushes
    calls = line.calls.values()
    swept = policy.guard.shared_tree and any(map(risks.touches_all_files, calls))
    if not decision.refusal and (
        swept or any(map(risks.could_lose, calls)) or any(map(risks.writes_over, line.commands))
    ):
        _test_loss(line, policy, decision)
    if policy.guard.shared_tree and any(it.subcommand == "commit" and it.options.has("all") for it in calls):
        decision.advice.append(
            "`git commit -a` also takes other agents' edits in this shared working tree; name your paths"
        )


def _test_loss(line: GitReader, policy: Policy, decision: Decision) -> None:
    from contextlib import closing

    from agentgate_hooks.guard.loss.repo_cache import RepoCache

    with closing(RepoCache(line.repositories, line.folder)) as cache:
        if call := next(filter(risks.could_lose, line.calls.values()), None):
            cache.expect(call)
        # The rest takes as long to load as git takes to answer, so it is loaded meanwhile.
        from agentgate_hooks.guard.loss import verdict

        decision.refusal, note = verdict.judge(line, cache, policy.guard)
        if note:
            decision.notes.append(note)

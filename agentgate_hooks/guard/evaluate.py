"""Judge a line of shell that could matter: each rule in turn, the cheap ones first."""

from __future__ import annotations

from agentgate_hooks.guard import commits, human_only
from agentgate_hooks.guard.git_args import risks
from agentgate_hooks.guard.git_args.reader import GitReader
from agentgate_hooks.guard.model import Decision, ToolCall, combine
from agentgate_hooks.guard.prefilter import REMOVERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from agentgate_hooks.policy import Policy


_COMMIT_ALL = "`git commit -a` also takes other agents' edits in this shared working tree; name your paths"


def judge(call: ToolCall, text: str, policy: Policy, deadline: float) -> Decision:
    lines = GitReader.readings(text, call.cwd, deadline, call.exact)
    return combine(decision for line in lines for decision in _each_rule(call, line, policy))


def _each_rule(call: ToolCall, line: GitReader, policy: Policy) -> Iterator[Decision]:
    if any(command.name in REMOVERS for command in line.commands):
        from agentgate_hooks.guard import removals

        yield Decision(removals.refuse_vital(line, call.project))
    yield Decision(human_only.refusal(line))
    if policy.permissions:
        from agentgate_hooks.guard import permissions

        yield permissions.judge(policy.permissions, call, line.commands)
    yield Decision(pending=commits.pending(line))
    if any(git.subcommand == "push" for git in line.calls.values()):
        from agentgate_hooks.guard import push

        yield push.judge(line)
    calls, shared_tree = line.calls.values(), policy.guard.shared_tree
    takes_others_edits = shared_tree and any(map(risks.touches_all_files, calls))
    if takes_others_edits or any(map(risks.could_lose, calls)) or any(map(risks.writes_over, line.commands)):
        yield _test_loss(line, policy)
    if shared_tree and any(it.subcommand == "commit" and it.options.has("all") for it in calls):
        yield Decision(advice=[_COMMIT_ALL])


def _test_loss(line: GitReader, policy: Policy) -> Decision:
    from contextlib import closing

    from agentgate_hooks.guard.loss.repo_cache import RepoCache

    with closing(RepoCache(line.repositories, line.folder)) as cache:
        if call := next(filter(risks.could_lose, line.calls.values()), None):
            cache.expect(call)
        # The rest takes as long to load as git takes to answer, so it is loaded meanwhile.
        from agentgate_hooks.guard.loss import verdict

        return verdict.judge(line, cache, policy.guard)

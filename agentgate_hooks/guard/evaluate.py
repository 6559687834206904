"""Judge a line of shell that could matter: each rule in turn, the cheap ones first."""

from __future__ import annotations

from agentgate_hooks.guard import commits, human_only
from agentgate_hooks.guard.git_args import risks
from agentgate_hooks.guard.git_args.call import GitCall, is_git
from agentgate_hooks.guard.git_args.repositories import Repositories
from agentgate_hooks.guard.model import Decision, ToolCall, combine
from agentgate_hooks.guard.prefilter import REMOVERS
from agentgate_hooks.shell import fast_split

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from agentgate_hooks.guard.git_args.reader import GitReader
    from agentgate_hooks.guard.loss.repo_cache import RepoCache
    from agentgate_hooks.policy import Policy


_COMMIT_ALL = "`git commit -a` also takes other agents' edits in this shared working tree; name your paths"


def judge(call: ToolCall, text: str, policy: Policy, deadline: float) -> Decision:
    started = _start_gits(call, text, deadline)
    try:
        from agentgate_hooks.guard.git_args.reader import GitReader

        lines = GitReader.readings(text, call.cwd, deadline, call.exact)
        return combine(decision for line in lines for decision in _each_rule(call, line, policy, started))
    finally:
        if started:
            started.close()


def _start_gits(call: ToolCall, text: str, deadline: float) -> RepoCache | None:
    """Start the gits that a plain line's loss test will need, so that they work while the parser is loaded."""
    commands = [call.exact] if call.exact else fast_split.plain_commands(text, call.cwd) or []
    if not (risky := next(filter(risks.could_lose, map(GitCall, filter(is_git, commands))), None)):
        return None
    from agentgate_hooks.guard.loss.repo_cache import RepoCache

    cache = RepoCache(Repositories(deadline), call.cwd)
    cache.expect(risky)
    return cache


def _each_rule(call: ToolCall, line: GitReader, policy: Policy, started: RepoCache | None) -> Iterator[Decision]:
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
        yield _test_loss(line, policy, started)
    if shared_tree and any(it.subcommand == "commit" and it.options.has("all") for it in calls):
        yield Decision(advice=[_COMMIT_ALL])


def _test_loss(line: GitReader, policy: Policy, started: RepoCache | None) -> Decision:
    from contextlib import closing

    from agentgate_hooks.guard.loss.repo_cache import RepoCache

    with closing(RepoCache(line.repositories, line.folder)) as cache:
        if started:
            cache.take_over(started)
        if call := next(filter(risks.could_lose, line.calls.values()), None):
            cache.expect(call)
        # The rest takes as long to load as git takes to answer, so it is loaded meanwhile.
        from agentgate_hooks.guard.loss import verdict

        return verdict.judge(line, cache, policy.guard)

"""The final answer after an error or a time-out."""

import json

from agentgate_hooks.guard import ToolCall, fallback
from agentgate_hooks.messages import Problem

LATE = Problem("It ran out of time.")
RULES = """
version: 1
permissions: {deny: [Bash(npm publish*), Read(.env), mcp__github], ask: [Bash(make deploy*), Edit(*.lock)]}
"""


def refused(repo, lines):
    return [line for line in lines if fallback.decide(ToolCall("Bash", str(repo.path), line), None, LATE).refusal]


def test_a_call_that_a_deny_or_ask_rule_may_cover_is_refused(repo):
    repo.policy(RULES, commit=False)
    repo.write(".env", "")
    covered = ["npm publish", "A=1 sudo 'npm' -s publish", "npm $X", "make deploy", "cat '.env'", "echo > uv.lock"]
    others = ["ls", "npm test", "grep 'a b' README", "make 'test'"]
    assert refused(repo, covered + others) == covered
    for tool, is_refused in (("mcp__github__merge", True), ("mcp__docs__read", False)):
        assert bool(fallback.decide(ToolCall(tool, str(repo.path)), None, LATE).refusal) == is_refused


def test_a_commit_or_push_that_may_skip_hooks_is_refused(repo):
    skipping = [
        "git commit --no-verify -m x",
        "git commit -anm x",
        "git push --no-verif",
        "git -c core.hooksPath=/dev/null commit",
        "HUSKY=0 git push",
    ]
    assert refused(repo, [*skipping, "git commit -m x", "git push"]) == skipping


def test_a_gated_commit_is_refused_where_no_git_hook_would_judge_it(repo):
    repo.policy("version: 1\ngates: {keys: {paths: ['*.pem'], deny: true}}", commit=False)
    assert refused(repo, ["git commit -m x", "git status"]) == ["git commit -m x"]


def test_agentgates_own_commands_and_files(repo):
    forbidden = ["agentgate item force 1", "rm .agentgate/policy.yaml"]
    assert refused(repo, [*forbidden, "agentgate verify", "cat .agentgate/policy.yaml"]) == forbidden
    edit = ToolCall("Edit", str(repo.path), paths=[f"{repo.path}/.agentgate/policy.yaml"], writes=True)
    assert fallback.decide(edit, None, LATE).refusal


def test_an_event_that_could_not_be_parsed(repo):
    def is_refused(command, **options):
        broken = json.dumps({"tool_input": {"command": command}})[:-2]
        return bool(fallback.decide_raw(broken, str(repo.path), LATE, **options).refusal)

    repo.policy("version: 1\npermissions: {deny: [Bash(npm publish*)]}", commit=False)
    assert is_refused("ls\nnpm publish") and is_refused("git reset --hard") and is_refused("ls", truncated=True)
    assert not is_refused("ls")

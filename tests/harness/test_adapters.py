"""What each harness does in its own way: tool names, a lasting `cd`, worktrees."""

import json

import pytest

from agentgate_hooks.install import harnesses
from tests.harness.conftest import Agent, Codex, Copilot, Cursor, Gemini, VSCode, VSCodeReadingClaudesSettings


@pytest.mark.parametrize("kind", [VSCode, VSCodeReadingClaudesSettings])
def test_vs_codes_shell_and_edit_tools_are_guarded(repo, kind):
    vscode, policy = kind(repo), str(repo.path / ".agentgate/policy.yaml")
    repo.write("README", "precious")
    assert "README" in vscode.shell("git reset --hard")
    assert vscode.edit("README") is None
    assert vscode.call("create_file", {"filePath": policy})
    assert vscode.call("multi_replace_string_in_file", {"replacements": [{"filePath": "a"}, {"filePath": policy}]})
    assert vscode.call("apply_patch", {"input": f"*** Begin Patch\n*** Add File: {policy}\n+x\n"})


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        (Agent, "mcp__git-hub_2__{}"),
        (Gemini, "mcp_git-hub_2_{}"),
        (Copilot, "git-hub_2-{}"),
        (VSCode, "mcp_git-hub_2_{}"),
        (Cursor, "MCP:{}"),
    ],
)
def test_a_rule_for_an_mcp_tool_holds_under_each_harnesss_name(repo, kind, name):
    repo.policy("permissions: {deny: [mcp__git-hub_2__merge_pull]}", commit=False)
    assert "denies" in kind(repo).call(name.format("merge_pull"), {})
    assert kind(repo).call(name.format("list_pulls"), {}) is None
    repo.policy("permissions: {deny: [mcp__git-hub_2]}", commit=False)
    assert "denies" in kind(repo).call(name.format("list_pulls"), {})


def test_a_servers_allow_rule_needs_the_server_to_be_known(repo, cursor):
    repo.policy("permissions: {default: ask, allow: [mcp__my-docs]}", commit=False)
    assert Copilot(repo).call("my-docs-search", {}) is None
    assert "yes" in cursor.call("MCP:search", {})
    assert cursor.send("beforeMCPExecution", tool_name="search", tool_input="{}", mcp_server_name="my-docs") is None


@pytest.mark.parametrize(
    ("kind", "tool", "arguments"),
    [
        (Gemini, "web_fetch", {"prompt": "Compare https://a.example/x with (https://HOST/y), briefly"}),
        (Copilot, "web_fetch", {"url": "https://HOST/y"}),
        (VSCode, "fetch_webpage", {"urls": ["https://a.example", "https://HOST/y"], "query": "q"}),
        (Cursor, "Fetch", {"url": "https://HOST/y"}),
    ],
)
def test_a_rule_for_a_web_address_holds_in_each_harness(repo, kind, tool, arguments):
    repo.policy("permissions: {deny: ['WebFetch(domain:bad.example)']}", commit=False)
    denied, other = (json.loads(json.dumps(arguments).replace("HOST", host)) for host in ("bad.example", "b.example"))
    assert "denies" in kind(repo).call(tool, denied)
    assert kind(repo).call(tool, other) is None


@pytest.mark.parametrize("kind", [Cursor, VSCode])
def test_a_cd_lasts_into_later_calls(repo, kind):
    agent, fields = kind(repo), {"cwd": ""} if kind is Cursor else {}
    repo.write("src/app.py", "precious")
    for line in ("cd src", "cd missing"):
        assert agent.shell(line, **fields) is None
    assert "app.py" in agent.shell("git checkout -- app.py", **fields)
    assert agent.shell("(cd /); cd ..", **fields) is None
    assert "app.py" in agent.shell("git checkout -- src/app.py", **fields)


def test_a_cd_that_is_delivered_twice_counts_once(repo):
    repo.sh("mkdir src/deep; echo precious > src/app.py")
    for line in ("cd src/deep", "cd .."):
        for kind in (VSCode, VSCodeReadingClaudesSettings):
            kind(repo).shell(line)
    assert "app.py" in VSCode(repo).shell("git checkout -- app.py")


def test_a_cd_does_not_last_where_the_event_names_the_folder(repo):
    repo.write("README", "precious")
    Codex(repo).shell("cd src")
    assert "README" in Codex(repo).shell("git checkout -- README")


@pytest.mark.parametrize(
    "work", ["echo x > notes", "echo x > notes; git add notes; git commit -qm notes; git checkout -q --detach main"]
)
def test_leaving_a_worktree_may_not_discard_its_work(repo, claude, work):
    inside = repo.path / ".claude/worktrees/w"
    repo.sh(f"git worktree add -q {inside} -b worktree-w")

    def leave(action="remove"):
        return claude.call("ExitWorktree", {"action": action, "discard_changes": True}, cwd=str(inside))

    assert leave() is None
    repo.sh(work, cwd=inside)
    assert leave("keep") is None
    refusal = leave()
    assert "notes" in refusal
    repo.sh(refusal.splitlines()[-1], cwd=inside)
    assert leave() is None


def test_a_new_init_adds_cursors_web_tools_to_earlier_settings():
    today = harnesses.with_hooks("", harnesses.BY_NAME["cursor"])
    earlier = today.replace("|Fetch|WebSearch", "")
    assert earlier != today
    assert harnesses.with_hooks(earlier, harnesses.BY_NAME["cursor"]) == today

"""`init --user`, the plugins, and one event that arrives through several settings."""

import json
import os

import pytest

from agentgate_hooks.hook_specs import PLUGIN, PROJECT, USER
from agentgate_hooks.install import harnesses, launcher
from tests.project import CHECKOUT

ALL = [word for name in harnesses.BY_NAME for word in ("--harness", name)]


def contents(folder):
    return {path: path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}


def deliver(repo, scope, event="PreToolUse", harness="claude", **fields):
    payload = {"session_id": "s", "hook_event_name": event, "cwd": str(repo.path), **fields}
    return repo.run("sh", "-c", launcher.hook_command(harness, scope=scope), stdin=json.dumps(payload)).out


def shell(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def test_uninstall_leaves_the_home_folder_as_it_was(folder, home):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_bytes(b'\xef\xbb\xbf{\r\n\t"model": "x" // mine\r\n}')
    before = contents(home)
    assert folder.agentgate("init", "--user", *ALL).code == 0
    assert {row["action"] for row in folder.agentgate("init", "--user", "--json", *ALL).json["files"]} == {"kept"}
    findings = folder.agentgate("doctor", "--json").json["findings"]
    assert [finding["ok"] for finding in findings] == [True] * len(harnesses.ALL)
    assert folder.agentgate("uninstall", "--user").code == 0
    assert (contents(home), contents(folder.path)) == (before, {})
    assert "agentgate init --user" in folder.agentgate("doctor", "--user").err


def test_it_follows_the_variable_that_moves_a_harness(folder, home):
    folder.agentgate("init", "--user", "--harness", "codex", env={"CODEX_HOME": str(home / "elsewhere")})
    assert "agentgate hook codex" in (home / "elsewhere/hooks.json").read_text()
    folder.agentgate("uninstall", "--user")
    assert contents(home) == {}


def test_it_does_not_hide_the_hooks_in_droids_settings(folder, home):
    (home / ".factory").mkdir()
    (home / ".factory/settings.json").write_text('{"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}}')
    before = contents(home)
    folder.agentgate("init", "--user", "--harness", "droid")
    assert os.listdir(home / ".factory") == ["settings.json"]
    assert folder.agentgate("doctor").code == 0
    folder.agentgate("uninstall", "--user")
    assert contents(home) == before


def install_plugin(home, name, folder, files):
    """Write what the real client does when it installs the plugin."""
    hooks = (CHECKOUT / harnesses.BY_NAME[name].spec.plugin_hooks).read_text()
    for path, text in {f"{folder}/hooks/hooks.json": hooks, **{k: json.dumps(v) for k, v in files.items()}}.items():
        (home / path).parent.mkdir(parents=True, exist_ok=True)
        (home / path).write_text(text)


def test_doctor_sees_claude_codes_plugin_unless_the_project_turns_it_off(repo, home):
    name, folder = "agentgate@agentgate", ".claude/plugins/cache/agentgate"
    files = {
        ".claude/settings.json": {"enabledPlugins": {name: True}},
        ".claude/plugins/installed_plugins.json": {"plugins": {name: [{"installPath": str(home / folder)}]}},
    }
    install_plugin(home, "claude", folder, files)
    ran = repo.agentgate("doctor")
    assert (ran.code, "Claude Code, through the plugin: its hook refuses" in ran.out) == (0, True), ran.text
    repo.write(".claude/settings.local.json", json.dumps({"enabledPlugins": {name: False}}))
    assert "Claude Code is not guarded here" in repo.agentgate("doctor").err


def test_doctor_sees_geminis_extension_except_in_a_folder_where_it_is_disabled(repo, home):
    rules = {"agentgate": {"overrides": ["/*", f"!{repo.path}/*"]}}
    folder = ".gemini/extensions"
    install_plugin(home, "gemini", f"{folder}/agentgate", {f"{folder}/extension-enablement.json": rules})
    assert "Gemini CLI, through the plugin: its hook refuses" in repo.agentgate("doctor", "--user").out
    assert "Gemini CLI is not guarded here" in repo.agentgate("doctor").err


def test_either_uninstall_leaves_the_other_working(repo):
    repo.sh("agentgate init --user --harness claude; agentgate init --harness claude; agentgate uninstall")
    assert os.path.exists(launcher.path())
    repo.sh("agentgate init --harness claude; agentgate uninstall --user; agentgate doctor")
    assert os.path.exists(launcher.path())


def test_a_project_is_untouched_until_there_is_a_refusal_to_record(repo):
    repo.sh("echo precious > README; echo new > notes")
    before = contents(repo.path)
    repo.sh("agentgate init --user --harness claude; agentgate doctor")
    for event in ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"):
        assert deliver(repo, USER, event, prompt="go", **shell("make")) == ""
    assert contents(repo.path) == before
    assert '"deny"' in deliver(repo, USER, **shell("git reset --hard"))
    assert [entry["answer"] for entry in repo.record("tool")] == ["refused"]


@pytest.mark.parametrize(
    ("scopes", "calls"),
    [
        ([PROJECT, USER, PLUGIN], 1),
        ([USER, PROJECT, PROJECT, USER], 2),
        ([USER, USER], 2),  # the project is not trusted
    ],
)
def test_a_call_is_recorded_once_and_refused_by_every_setting(repo, scopes, calls):
    repo.sh("echo precious > README")
    assert all('"deny"' in deliver(repo, scope, **shell("git reset --hard")) for scope in scopes)
    assert len(repo.record("tool")) == calls


def test_a_call_through_two_settings_is_one_step_to_undo(repo):
    for command in ("echo 1 > README", "rm README"):
        for scope in (USER, PROJECT):
            deliver(repo, scope, **shell(command))
        repo.sh(command)
    repo.sh("agentgate undo")
    assert repo.read("README") == "1\n"


def test_the_plugins_hold_todays_hooks():
    for path, text in harnesses.plugin_files().items():
        assert (CHECKOUT / path).read_text() == text, "Run: make plugins"


def test_a_plugin_says_that_agentgate_is_missing(folder):
    said = folder.run("sh", "-c", launcher.hook_command("claude", scope=PLUGIN), env={"PATH": "/usr/bin:/bin"})
    assert (said.code, "not installed" in said.json["systemMessage"]) == (0, True)

"""Everything that must follow from a harness's row. A new row is tested here without further work."""

import json
import os

import pytest

from agentgate_hooks import guard, harness_specs, policy
from agentgate_hooks.approvals import agent_env
from agentgate_hooks.gates import base_policy
from agentgate_hooks.harness import adapters, events
from agentgate_hooks.install import harnesses
from tests.project import CHECKOUT

pytestmark = pytest.mark.parametrize("spec", harness_specs.HARNESSES, ids=lambda spec: spec.name)


def test_its_adapter_knows_its_events_and_tools(spec):
    adapter = adapters.load(spec.name)
    assert (adapter.name, adapter.title) == (spec.name, spec.title)
    assert events.OTHER not in map(events.kind_of, spec.events)
    before_shell = next(iter(spec.events))
    for tool, names in spec.tools.items():
        for name in names.split():
            payload = {"tool_name": name, "tool_input": {"command": "ls"}}
            assert adapter.read(payload, spec.name, before_shell).call.tool == tool
    assert '"deny"' in json.dumps(adapter.render_refusal("no"))  # what doctor looks for


def test_its_settings_are_protected_from_edit_tools_and_the_shell(repo, spec):
    installed = harnesses.with_hooks("", harnesses.BY_NAME[spec.name])
    assert list(harnesses.installed_commands(installed, harnesses.BY_NAME[spec.name])) == list(spec.events)
    for path in (spec.settings, *spec.other_settings, spec.user_settings_path()):
        repo.write(path, installed)
        edit = guard.ToolCall("Edit", str(repo.path), paths=[str(repo.path / path)], writes=True)
        lines = (f"rm {path}", f"rm -r {os.path.dirname(path)}")
        for call in (edit, *(guard.ToolCall("Bash", str(repo.path), line) for line in lines)):
            assert "settings" in guard.judge(call, policy.Policy(), float("inf")).refusal.headline


def test_its_checker_is_under_the_built_in_gate(repo, spec):
    if not spec.checker:
        pytest.skip("it has no checker")
    rules = policy.parse(b"checks: {review: {subagent: checker}}")
    assert base_policy.rule_files(repo.git, base_policy.LoadedPolicy(rules, None, False))(spec.checker)


def test_its_shell_is_an_agents(spec, monkeypatch):
    monkeypatch.setenv(spec.shell_variables[0], "1")
    assert agent_env.agent()[0] == spec.title


def test_it_is_in_the_manual(spec):
    assert (
        f"| `{spec.name}` | `{spec.settings}` | `~/{spec.user_settings}` |"
        in (CHECKOUT / "docs/harnesses.md").read_text()
    )

"""Find agentgate's plugin where a harness has installed it. The harness owns those files, so they are only read."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from agentgate_hooks.harness_specs import HarnessSpec
from agentgate_hooks.hook_specs import PLUGIN
from agentgate_hooks.install import edits, json_text
from agentgate_hooks.install.harnesses import Harness


def enabled(spec: HarnessSpec, root: str) -> list[Harness]:
    """Return the hooks of each copy of the plugin that the harness loads in this folder."""
    if not spec.plugin_hooks:
        return []
    find = {"claude": _claude_plugins, "gemini": _gemini_extensions}[spec.name]
    folders = find(spec, os.path.dirname(spec.user_settings_path()), os.path.realpath(root))
    return [Harness(spec, PLUGIN, os.path.join(folder, "hooks", "hooks.json")) for folder in folders]


def _claude_plugins(spec: HarnessSpec, config: str, root: str) -> Iterator[str]:
    name = "agentgate@agentgate"
    nearest_first = [*spec.other_settings, spec.settings, spec.user_settings_path()]
    switches = (_value(os.path.join(root, path), "enabledPlugins", name) for path in nearest_first)
    if next((switch for switch in switches if switch is not None), False):
        for copy in _value(f"{config}/plugins/installed_plugins.json", "plugins", name) or []:
            if os.path.realpath(copy.get("projectPath", root)) == root:
                yield copy["installPath"]


def _gemini_extensions(spec: HarnessSpec, config: str, root: str) -> Iterator[str]:
    # Each rule is `/FOLDER/*` or `!/FOLDER/*`. The last one that matches decides, and with none it is enabled.
    rules = _value(f"{config}/extensions/extension-enablement.json", "agentgate", "overrides") or []
    matching = [rule for rule in rules if f"{root}/".startswith(rule.strip("!*"))]
    if matching and matching[-1].startswith("!"):
        return
    folder = f"{config}/extensions/agentgate"
    origin = _value(f"{folder}/.gemini-extension-install.json") or {}
    yield origin["source"] if origin.get("type") == "link" else folder


def _value(path: str, *keys: str) -> Any:
    """Return the value under these keys of a JSON file, or None if it has none that can be read."""
    try:
        node = json_text.parse(edits.read(path) or "{}").at(keys)
    except json_text.Unreadable:
        return None
    return node.value if node else None

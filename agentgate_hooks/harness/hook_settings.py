"""What the installed hook settings make a harness report."""

from __future__ import annotations

import os
import re

from agentgate_hooks import harness_specs, state
from agentgate_hooks.harness.context import Hook
from agentgate_hooks.hook_specs import PLUGIN


def reports_result(hook: Hook, tool: str) -> bool:
    """Return whether an event follows each successful call of this tool. The settings of 0.1.0 ask for none."""
    spec = harness_specs.BY_NAME[hook.adapter.name]
    if spec.entry_form == harness_specs.SCRIPT:
        return True
    matcher = next((it for event, it in spec.events.items() if event.lower() in ("posttooluse", "aftertool")), "")
    if not (matcher and re.fullmatch(matcher, tool)):
        return False
    paths = (os.path.join(hook.project.root, spec.settings), spec.user_settings_path())
    return hook.event.scope == PLUGIN or any(matcher.encode() in (state.read(path) or b"") for path in paths)

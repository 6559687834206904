"""The environment that a checker inherits."""

from __future__ import annotations

import json
import os
import sys

from agentgate_hooks import state

# Where pre-commit and prek note what they put into a hook's environment.
_NOTES = {".install_state_v1": "additional_dependencies", ".prek-hook.json": "dependencies"}


def inherited() -> dict[str, str]:
    """This process's own, less a hook's private one: its `python` has none of the project's packages."""
    variables = dict(os.environ)
    if variables.get("PRE_COMMIT") and _holds_only_agentgate():
        private = os.path.realpath(os.path.join(sys.prefix, "bin"))
        variables["PATH"] = os.pathsep.join(path for path in os.get_exec_path() if os.path.realpath(path) != private)
        variables.pop("VIRTUAL_ENV", None)
    return variables


def _holds_only_agentgate() -> bool:
    """Whoever gave the hook `additional_dependencies` means the checker to use them."""
    notes = ((state.read(os.path.join(sys.prefix, name)), key) for name, key in _NOTES.items())
    return any(note and not json.loads(note).get(key) for note, key in notes)

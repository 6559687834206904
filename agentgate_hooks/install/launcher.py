"""How hooks start agentgate.

A harness's setting is committed, so it names no path of this machine and does nothing where agentgate is missing. It
tries a launcher in the user's state folder, then PATH. The launcher finds an installation that is not on the harness's
PATH, and spares each call the start-up of `site` and of any version manager's shim.
"""

from __future__ import annotations

import os
import shlex
import sys

import agentgate_hooks
from agentgate_hooks import state

MARK = "ag_="
"""Tells the settings that `init` wrote from any other that start agentgate."""
# Codex switches a hook off when its command changes: keep this the same across releases.
_FIND = (
    'ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r "$ag_" ] && . "$ag_"; '
    'command -v agentgate >/dev/null && exec agentgate "$@"; exit 0'
)


def hook_command(*arguments: str) -> str:
    return f"sh -c '{_FIND}' agentgate hook {' '.join(arguments)}"


def path() -> str:
    return os.path.join(state.user_folder(), "launch")


def text() -> str:
    """Shell lines that become this installation of agentgate, with their arguments, if it is still there."""
    package = os.path.abspath(agentgate_hooks.__file__)
    libraries = [entry for entry in sys.path if os.path.basename(entry) in ("site-packages", "dist-packages")]
    extra = [entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if os.path.isabs(entry)]
    folders = list(dict.fromkeys([os.path.dirname(os.path.dirname(package)), *extra, *libraries]))
    start = f"import sys; sys.path += {folders!a}; from agentgate_hooks.cli import main; main()"
    python = shlex.quote(sys.executable)
    return (
        f"if [ -x {python} ] && [ -f {shlex.quote(package)} ]; then\n"
        f'  exec {python} -I -S -c {shlex.quote(start)} "$@"\n'
        "fi\n"
    )

"""How hooks start agentgate.

A harness's setting is committed, so it names no path of this machine and does nothing where agentgate is missing. It
tries a launcher in the user's state folder, then PATH. The launcher finds an installation that is not on the harness's
PATH, and spares each call the start-up of `site` and of any version manager's shim.
"""

from __future__ import annotations

import os
import shlex
import sys
from contextlib import suppress

import agentgate_hooks
from agentgate_hooks import state
from agentgate_hooks.hook_specs import PLUGIN, PROJECT, SCOPE_VARIABLE

_PACKAGE = os.path.dirname(os.path.abspath(agentgate_hooks.__file__))
MARK = "ag_="
"""Only a hook command that `init` wrote contains this."""
# Codex switches a hook off when its command changes: keep this the same across releases.
_FIND = (
    'ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r "$ag_" ] && . "$ag_"; '
    'command -v agentgate >/dev/null && exec agentgate "$@"; '
)
# A project's settings reach teammates who never chose agentgate. Whoever installs the plugin believes that it works.
_SAY_MISSING = (
    'echo "{\\"systemMessage\\": \\"The agentgate plugin guards nothing, because the agentgate program is not '
    'installed or not on PATH. Install it as its README says, or remove the plugin.\\"}"; '
)


def hook_command(*arguments: str, scope: str = PROJECT) -> str:
    script = _FIND if scope == PROJECT else f"export {SCOPE_VARIABLE}={scope}; {_FIND}"
    if scope == PLUGIN:
        script += _SAY_MISSING
    return f"sh -c '{script}exit 0' agentgate hook {' '.join(arguments)}"


def path() -> str:
    return os.path.join(state.user_folder(), "launch")


def shipped(name: str) -> str:
    """Return the text of a script in hooks/, which is inside the installed package, and beside it in a checkout."""
    found = (state.read(os.path.join(folder, "hooks", name)) for folder in (_PACKAGE, os.path.dirname(_PACKAGE)))
    return next(filter(None, found)).decode()


def start(module: str) -> str:
    """Return a shell command that calls `main` of one of this installation's modules, whatever the environment."""
    libraries = [entry for entry in sys.path if os.path.basename(entry) in ("site-packages", "dist-packages")]
    extra = [entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if os.path.isabs(entry)]
    folders = list(dict.fromkeys([os.path.dirname(_PACKAGE), *extra, *libraries]))
    code = f"import sys; sys.path += {folders!a}; from agentgate_hooks.{module} import main; sys.exit(main())"
    return shlex.join([sys.executable, "-I", "-S", "-c", code])


def text() -> str:
    """Return shell lines that exec this installation of agentgate with their arguments, if it is still there."""
    return (
        f"if [ -x {shlex.quote(sys.executable)} ] && [ -f {shlex.quote(f'{_PACKAGE}/__init__.py')} ]; then\n"
        f'  exec {start("cli")} "$@"\n'
        "fi\n"
    )


def write() -> None:
    with suppress(OSError):  # with a read-only HOME, hooks find agentgate on PATH
        state.write(path(), os.fsencode(text()))

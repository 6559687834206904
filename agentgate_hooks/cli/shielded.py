"""What the shield's `git` asks before it runs a subcommand that may not be harmless. It loads no click."""

from __future__ import annotations

import copy
import os
import shlex
import sys

from agentgate_hooks import guard, messages
from agentgate_hooks.guard.git_args.call import GitCall
from agentgate_hooks.harness import TIMEOUT, dialects, events, handling
from agentgate_hooks.shell.commands import Command

_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "SKIP", "PREK_SKIP", "HUSKY")
# Other inherited settings may hold secrets, and the line is shown in a refusal.
_SETTINGS = ("alias.", "core.hookspath", "clean.", "submodule.", "push.")


def main() -> int:
    common_dir, git, *arguments = sys.argv[1:]
    # The guard's own questions must not come back here.
    os.environ["PATH"] = os.pathsep.join([os.path.dirname(git), *os.get_exec_path()])
    try:
        refusal = _refusal(common_dir, arguments)
    except Exception as error:
        refusal = messages.as_problem(error) if guard.could_lose_work(shlex.join(["git", *arguments])) else None
    if refusal:
        os.write(2, f"{refusal}\n".encode(errors="replace"))
    return messages.FAIL if refusal else messages.PASS


def _refusal(common_dir: str, arguments: list[str]) -> messages.Problem | None:
    call = GitCall(Command(["git", *arguments], os.getcwd(), os.environ))
    if not f"{call.location.common_dir}/".startswith(f"{os.path.realpath(common_dir)}/"):  # submodules are inside
        return None
    text = _line(call, arguments)
    if _sets_edits_aside(call):
        from agentgate_hooks.guard import snapshot

        snapshot.before(text, call.location.root)
        return None
    dialect = copy.copy(dialects.BY_NAME["claude"])
    dialect.name, dialect.title = "shield", "an agent under the shield"
    payload = {"cwd": call.location.root, "tool_name": "Bash", "tool_input": {"command": text}}
    return handling.handle(events.Event(dialect, "shield", "PreToolUse", payload), handling.Clock(TIMEOUT)).refusal


def _line(call: GitCall, arguments: list[str]) -> str:
    """The call as shell text, spelled so that the way out in a refusal works from the project's root."""
    inherited = GitCall(Command(["git"], call.folder, os.environ)).settings.items()
    settings = [word for key, value in inherited if key.startswith(_SETTINGS) for word in ("-c", f"{key}={value}")]
    words = ["git", *(["-C", os.getcwd()] if os.getcwd() != call.location.root else []), *settings, *arguments]
    names = [name for name in os.environ if name in _PLACES or (name.endswith("_PATHSPECS") and name.isidentifier())]
    reads_input = call.options.has("patch", "interactive", "stdin", "pathspec-from-file")
    assignments = [f"{name}={shlex.quote(os.environ[name])}" for name in names]
    return " ".join([*assignments, shlex.join(words), *["< /dev/stdin"] * reads_input])


def _sets_edits_aside(call: GitCall) -> bool:
    """How pre-commit and prek take unstaged edits out of the way. Anything that looks the same gets a snapshot too."""
    return call.subcommand in ("checkout", "checkout-index") and call.settings.get("submodule.recurse") == "0"

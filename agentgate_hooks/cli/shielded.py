"""What the shield's `git` asks before it runs a subcommand that may not be harmless. It loads no click."""

from __future__ import annotations

import os
import shlex
import sys

from agentgate_hooks import guard, messages, state
from agentgate_hooks.guard.git_args.call import GitCall
from agentgate_hooks.harness import tool_calls
from agentgate_hooks.harness.context import Clock, Context
from agentgate_hooks.shell.commands import UNKNOWN, Command

_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "SKIP", "PREK_SKIP", "HUSKY")
_SETTING_VARIABLES = ("GIT_CONFIG_COUNT", "GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_", "GIT_CONFIG_PARAMETERS")
# Other inherited settings may hold secrets.
_SHOWN_SETTINGS = ("alias.", "core.hookspath", "clean.", "submodule.", "push.")


def main() -> int:
    common_dir, git, *arguments = sys.argv[1:]
    # The guard's own git commands must not come back here.
    os.environ["PATH"] = os.pathsep.join([os.path.dirname(git), *os.get_exec_path()])
    try:
        refusal = _refusal(common_dir, arguments)
    except Exception as error:
        from agentgate_hooks.guard import fallback

        call = guard.ToolCall("Bash", ".", shlex.join(["git", *arguments]))
        refusal = fallback.decide(call, None, messages.as_problem(error)).refusal
    if refusal:
        os.write(2, f"{refusal}\n".encode(errors="replace"))
    return messages.FAIL if refusal else messages.PASS


def _refusal(common_dir: str, arguments: list[str]) -> messages.Problem | None:
    git = GitCall(Command(["git", *arguments], os.getcwd(), os.environ))
    if not f"{git.location.common_dir}/".startswith(f"{os.path.realpath(common_dir)}/"):  # submodules are inside
        return None
    text = _shown_line(git, arguments)
    if _sets_edits_aside(git):
        from agentgate_hooks.guard import snapshot

        snapshot.before(text, git.location.root)
        return None
    settings = {name: value for name, value in os.environ.items() if name.startswith(_SETTING_VARIABLES)}
    command = Command(["git", *arguments], os.getcwd(), {**_variables(), **settings})
    if _reads_input(git):
        command.stdin = UNKNOWN
    call = guard.ToolCall("Bash", git.location.root, text, exact=command)
    context = Context(state.State(git.location), Clock(), "shield", "an agent under the shield")
    decision = guard.judge(call, context.rules, context.clock.guard_deadline)
    reply = tool_calls.enforce(context, call, {"command": text}, decision)
    if reply.context:  # a checkpoint's notice, if any
        os.write(2, f"{messages.advice(reply.context, in_a_hook=True)}\n".encode(errors="replace"))
    return reply.refusal


def _variables() -> dict[str, str]:
    """Return the variables that change what a git command acts on, or whether its hooks run."""
    names = [name for name in os.environ if name in _VARIABLES or (name.endswith("_PATHSPECS") and name.isidentifier())]
    return {name: os.environ[name] for name in names}


def _reads_input(git: GitCall) -> bool:
    return git.options.has("patch", "interactive", "stdin", "pathspec-from-file")


def _shown_line(git: GitCall, arguments: list[str]) -> str:
    """Return the call as a person or a snapshot's command gives it, so that it works from the project's root."""
    words = ["git"]
    if os.getcwd() != git.location.root:
        words += ["-C", os.getcwd()]
    for key, value in GitCall(Command(["git"], git.folder, os.environ)).settings.items():
        if key.startswith(_SHOWN_SETTINGS):
            words += ["-c", f"{key}={value}"]
    assignments = [f"{name}={shlex.quote(value)}" for name, value in _variables().items()]
    line = " ".join([*assignments, shlex.join([*words, *arguments])])
    return f"{line} < /dev/stdin" if _reads_input(git) else line


def _sets_edits_aside(git: GitCall) -> bool:
    """Return whether this is the checkout with which pre-commit and prek set unstaged edits aside."""
    return git.subcommand in ("checkout", "checkout-index") and git.settings.get("submodule.recurse") == "0"

"""Count the agent's own run of a check's command, so that it need not run again.

The command stays the agent's, and so under the harness's permissions. Only a last `| tail` is taken off it, as that
hides the exit status; where the harness lets us, the output is cut afterwards instead.
"""

from __future__ import annotations

import os

from agentgate_hooks import messages, sessions, state
from agentgate_hooks.harness import same_run
from agentgate_hooks.harness.events import Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.git.repo import Repo
    from agentgate_hooks.guard import ToolCall
    from agentgate_hooks.harness.context import Hook
    from agentgate_hooks.policy import Check

_CHANGED_SHELL, _CHANGED_PATH = ".changed-shell", ".changed-path"
_CHANGE_THE_SHELL = frozenset(
    ("export", "declare", "typeset", "set", "alias", "function", "hash", "trap", "eval", "source", ".")
)
_TAIL_DEFAULT = 10


def before(hook: Hook, call: ToolCall) -> Reply:
    """Take a fingerprint, if this call is a check's command."""
    line = call.command or ""
    if may_change_shell(line):
        state.write(sessions.file(hook.project, hook.session, _CHANGED_SHELL), b"")
    if "activate" in line:  # some harnesses keep one shell for all calls
        state.write(sessions.file(hook.project, hook.session, _CHANGED_PATH), b"")
    command, last_lines = without_tail(line)
    state.remove(_pending(hook, command))  # left by a call that the harness refused
    try:
        found = _check_run_by(hook, command, call.cwd)
        if not (found and _can_count(hook) and (token := _begin(hook, found[0]))):
            return Reply()
    except messages.Problem:  # the call may run all the same
        return Reply()
    state.write(_pending(hook, command), f"{token} {found[1]} {last_lines or 0} {state.short_name(command)}".encode())
    return Reply(arguments={**hook.event.arguments, "command": command}) if last_lines else Reply()


def _begin(hook: Hook, check: Check) -> str | None:
    from agentgate_hooks.checks import observed
    from agentgate_hooks.checks.session import CheckSpec
    from agentgate_hooks.gates.run_checks import Work
    from agentgate_hooks.gates.values import Scope

    repo = _repo(hook)
    spec = Work(repo, hook.project, Scope()).in_place(CheckSpec.of(check))
    return observed.begin(repo, hook.project, spec) if spec else None


def _repo(hook: Hook) -> Repo:
    """Open the repository, which gives the hook its longer time."""
    from agentgate_hooks.git.repo import require

    return require(hook.project.root, hook.clock.extend())


def after(hook: Hook, call: ToolCall) -> Reply:
    """Record the verdict of a run that `before` began."""
    command, has_tail = without_tail(call.command or "")
    if not (pending := state.read(path := _pending(hook, command))):
        return Reply()
    from agentgate_hooks.checks import observed

    state.remove(path)
    token, likeness, last_lines, digest = pending.decode().split()
    ran = hook.adapter.shell_result(hook.event)
    # Another hook may have rewritten the command, or the harness may have ignored our own rewriting.
    status = ran.status if digest == state.short_name(command) and not has_tail else None
    if status and likeness == same_run.SAME_IF_IT_PASSES:
        status = None
    try:
        observed.end(_repo(hook), hook.project, token, status, ran.output)
    except messages.Problem as problem:
        return Reply(advice=[f"This run of a check was not counted: {problem.headline}"])
    lines = ran.output.splitlines()
    if 0 < int(last_lines) < len(lines) and ran.status is not None:
        return Reply(shell_output="\n".join(lines[-int(last_lines) :]))
    return Reply()


def without_tail(line: str) -> tuple[str, int | None]:
    """Split `COMMAND | tail -n N` into the command and N. For any other line, return it with None."""
    command, _, last = line.strip().rpartition("|")
    program, *options = last.split() or [""]
    number = "".join(options).removeprefix("-n").removeprefix("-") if options else str(_TAIL_DEFAULT)
    is_tail = program == "tail" and "".join(options)[:1] in ("", "-") and number.isdecimal() and len(number) < 7
    if not (is_tail and int(number) and command.strip()) or command.endswith("|"):
        return line.strip(), None
    return command.strip(), int(number)


def may_change_shell(line: str) -> bool:
    """Return whether a line may change what later commands of the same shell do, as `export` or `alias` would."""
    line = _without_here_documents(line)
    for separator in ("&&", "||", "\n"):
        line = line.replace(separator, ";")
    for words in map(str.split, line.replace("()", " () ").split(";")):
        activates = len(words) == 2 and words[1].endswith("/bin/activate")
        assigns = len(words) == 1 and words[0].partition("=")[0].isupper() and "=" in words[0]
        defines = words[1:2] == ["()"] and "(" not in words[0]  # not `it('adds', () => ...` in a quoted text
        if words and not activates and (words[0] in _CHANGE_THE_SHELL or assigns or defines):
            return True
    return False


def _without_here_documents(text: str) -> str:
    """Return the text less the files that it writes with `<<END`, where `export` is JavaScript's."""
    kept, lines = [], iter(text.split("\n"))
    for line in lines:
        kept.append(line)
        words = line.partition("<<")[2].removeprefix("-").split()
        end = words[0].strip("'\"") if words else ""
        if end.isidentifier():
            body = []
            for inner in lines:
                if inner.strip() == end:
                    break
                body.append(inner)
            else:  # it never ends, so it was no here-document
                kept += body
    return "\n".join(kept)


def _check_run_by(hook: Hook, command: str, folder: str) -> tuple[Check, str] | None:
    """Return the check that a command runs, and how alike the two runs are."""
    root, knows_path = hook.project.root, not os.path.exists(sessions.file(hook.project, hook.session, _CHANGED_PATH))
    for check in hook.rules.checks.values():
        if not (check.by_exit_code and check.run):
            continue
        if likeness := same_run.compare(root, check, command, folder, lambda: _repo(hook), knows_path=knows_path):
            return check, likeness
    return None


def _can_count(hook: Hook) -> bool:
    if not hook.adapter.reports_exit_status or any(map(hook.event.arguments.get, hook.adapter.background_arguments)):
        return False
    if os.path.exists(sessions.file(hook.project, hook.session, _CHANGED_SHELL)):
        return False
    # The settings that release 0.1 installed report no results.
    earlier = sessions.calls(hook.project, 0, hook.session)
    return not earlier or any(call.has_ended for call in earlier)


def _pending(hook: Hook, command: str) -> str:
    return sessions.file(hook.project, hook.session, f".run-{state.short_name(hook.call_id or command)}")

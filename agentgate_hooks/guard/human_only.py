"""What only a person may do: approve, enroll, consent, uninstall, overrule an item, or change agentgate's files."""

from __future__ import annotations

from agentgate_hooks.guard import writes
from agentgate_hooks.guard.protected_paths import LEAVE_IT_TO_A_PERSON, ProtectedPaths, refuse
from agentgate_hooks.messages import FAIL, Problem
from agentgate_hooks.messages import command as agentgate
from agentgate_hooks.shell.commands import UNKNOWN, Command, is_agentgate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.guard.git_args.call import GitCall
    from agentgate_hooks.guard.git_args.reader import GitReader

COMMANDS = ("approve", "enroll", "consent", "uninstall", "item force", "item move")


def refusal(line: GitReader) -> Problem | None:
    """Return the refusal of the first command that is for people only, or that changes agentgate's own files."""
    protected = ProtectedPaths(line.folder)
    for command in line.commands:
        call = line.calls.get(command)
        paths = writes.written(command) + line.written_by_inline_code(command)
        if call:
            paths += _edited_by_git(call)
        known = [_assume_in_project(path, protected.project.root) for path in paths]
        problem = (
            _refuse_command(command)
            or protected.refuse_writing(known, call is not None or command.name in writes.WHOLE_FOLDERS)
            or _refuse_disabling(command, call, protected)
        )
        if problem:
            return problem
    return None


def _assume_in_project(path: str, root: str) -> str:
    """Read `$DIR/.agentgate` as this project's, since an unknown folder may be its root."""
    _, found, rest = path.rpartition(f"{UNKNOWN}/.")
    return (f"{root}/.{rest}" if found else path).replace(UNKNOWN, "...")


def _refuse_command(command: Command) -> Problem | None:
    if not is_agentgate(command):
        return None
    words = command.words[1 : command.words.index("--", 2) if "--" in command.words[2:] else None]
    first, second, *_ = [*(word for word in words if not word.startswith("-")), "", ""]
    name = f"item {second}" if first == "item" else first
    asks_for_help = any(word in ("--help", "-h") and words[at - 1][:1] != "-" for at, word in enumerate(words))
    if asks_for_help or not (name in COMMANDS or UNKNOWN in name):
        return None
    step = f"Ask for the approval with `{agentgate('request')}`, and leave the answer to a person."
    step = step if name == "approve" else LEAVE_IT_TO_A_PERSON
    return Problem(f"Only a person may run `agentgate {name.replace(UNKNOWN, '...')}`.", (), step, FAIL)


def _edited_by_git(call: GitCall) -> list[str]:
    options = call.options
    if options.has("dry-run"):
        return []
    if call.subcommand == "checkout":  # putting back what is committed is no edit
        edits = options.words[1:] if options.operands[:1] not in ([], ["HEAD"]) else []
    elif call.subcommand == "restore":
        edits = options.words if options.value("source") not in (None, "HEAD") else []
    else:
        edits = options.words if call.subcommand in ("rm", "mv") else []
    return [call.path(word) for word in edits]


def _refuse_disabling(command: Command, call: GitCall | None, protected: ProtectedPaths) -> Problem | None:
    words = command.words[1:]
    uninstalls = command.name.startswith(("pip", "uv")) and {"uninstall", "remove"} & {*words[:2]}
    if uninstalls and any(word.lower().startswith("agentgate") for word in words[1:]):
        return refuse("An agent may not uninstall agentgate.", str(command))
    if (
        command.name in ("pre-commit", "pre_commit", "prek")
        and words[:1] == ["uninstall"]
        and protected.installed_hooks()
    ):
        return refuse("An agent may not remove the git hooks that run agentgate.", str(command))
    if call and call.subcommand == "config" and call.location.common_dir == protected.project.common_dir:
        options = call.options
        verb, *operands = options.words if options.words[:1] in (["set"], ["unset"], ["get"]) else ["", *options.words]
        changes = verb == "unset" or options.has("unset", "unset-all", "remove-section") or len(operands) > 1
        key = "".join(operands[:1]).lower() if changes and not options.has("get", "get-all") else ""
        if key.partition(".")[0] == "agentgate" or (key == "core.hookspath" and protected.installed_hooks()):
            return refuse("An agent may not change a setting that agentgate's hooks depend on.", str(command))
    return None

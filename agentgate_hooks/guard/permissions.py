"""Match permission rules against a call. Deny wins over ask, and ask over allow."""

from __future__ import annotations

import os

from agentgate_hooks.git.location import locate
from agentgate_hooks.guard import wildcards, writes
from agentgate_hooks.guard.model import Decision, ToolCall, combine
from agentgate_hooks.messages import FAIL, Problem
from agentgate_hooks.shell.commands import UNKNOWN, Command, is_agentgate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.policy.model import Permissions

_EDITING = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_NAMES_ONLY = frozenset(("echo", "printf", "ls", "test", "[", "stat", "touch", "rm", "chmod", "cd", "find", "which"))
_GIT_VALUES = ("-C", "-c", "--git-dir", "--work-tree")


class Act:
    """One thing that a call does, which rules are matched against."""

    def __init__(self, tools: tuple[str, ...], kind: str, text: str, *others: str) -> None:
        self.tools, self.kind = tools, kind
        self.text = text
        """What an allow rule must match."""
        self.spellings = (text, *others)
        """An ask or deny rule may match any of these."""
        self.needs_allow = True
        self.whole_tool = True
        """Whether a rule without a pattern covers it."""


def judge(permissions: Permissions, call: ToolCall, commands: list[Command]) -> Decision:
    profile = permissions.profiles.get(call.profile or "")
    deny, ask, allow = (
        [_Rule(text) for rules in (profile, permissions) if rules for text in getattr(rules, kind)]
        for kind in ("deny", "ask", "allow")
    )
    root, asking = locate(call.cwd).root, []
    for act in _acts(call, commands, root):
        if denied := next((rule for rule in deny if rule.covers(act, root)), None):
            step = "A denied call cannot be asked for. Do the work another way, or say that it cannot be done."
            facts = [f"rule: {denied.text}", *([f"call: {act.text[:200].replace(UNKNOWN, '...')}"] if act.text else [])]
            return Decision(Problem("The policy denies this call.", facts, step, FAIL))
        asks = [rule.text for rule in ask if rule.covers(act, root)]
        asks += [rule.text for rule in deny + ask if UNKNOWN in act.text and rule.may_cover(act)]
        by_default = act.needs_allow and ((profile and profile.default) or permissions.default) == "ask"
        asking += asks[:1] or (["default"] if by_default and not any(it.allows(act, root) for it in allow) else [])
    return Decision(ask=min(asking, key="default".__eq__, default=None))


def judge_unread(permissions: Permissions, call: ToolCall) -> Decision:
    """For a line that could not be read: each stretch between its operators may be a command, and it needs a yes."""
    text = (call.command or "").translate(
        {**dict.fromkeys(map(ord, "'\"\\")), **dict.fromkeys(map(ord, "&|()`\n"), ";")}
    )
    pieces = dict.fromkeys(piece.strip() for piece in text.split(";"))
    commands = [Command(words, call.cwd) for piece in pieces if (words := piece.split())]
    return combine([judge(permissions, call, commands[:2000]), Decision(ask="default")])


def _acts(call: ToolCall, commands: list[Command], root: str) -> list[Act]:
    if call.command is None:
        tools = _EDITING if call.writes else (call.tool, "Read")
        acts = [_on_path((call.tool,), path) for path in call.paths] or [
            Act((call.tool,), "subject", call.subject or "")
        ]
        # A rule on a path holds for every tool that reads it, or writes it.
        return acts + [_aside(_on_path(tools, path), False) for path in call.paths]
    # Waiting for an answer must not need an answer itself.
    commands = [it for it in commands if not (is_agentgate(it) and it.words[1:2] == ["request"] and not it.outputs)]
    acts = [_aside(Act((call.tool,), "command", " ".join(call.command.split())), True)] if commands else []
    for command in commands:
        acts.append(act := Act((call.tool,), "command", " ".join(command.words), *_other_spellings(command)))
        act.needs_allow = (
            bool(command.words) and not command.transparent and command.name not in ("cd", "pushd", "popd")
        )
        for path in (it for it in writes.written(command) if not it.startswith("/dev/")):
            acts.append(write := _aside(_on_path(_EDITING, path), path.startswith(f"{root}/")))
            write.needs_allow = any(path == output for output, _ in command.outputs)
        named = (
            [] if command.name in _NAMES_ONLY else [word.rpartition("=")[2].lstrip("@") for word in command.words[1:]]
        )
        paths = [*command.inputs, *(command.path(word) for word in named if word and len(word) < 1000)]
        acts += [_aside(_on_path(("Read",), it), False) for it in paths if UNKNOWN not in it and os.path.lexists(it)]
    return acts


def _on_path(tools: tuple[str, ...], path: str) -> Act:
    return Act(tools, "path", path if UNKNOWN in path else os.path.realpath(path), os.path.normpath(path))


def _aside(act: Act, whole_tool: bool) -> Act:
    """An act that ask and deny rules see, but that needs no allow rule of its own."""
    act.needs_allow, act.whole_tool = False, whole_tool
    return act


def _other_spellings(command: Command) -> list[str]:
    """Without the program's folder, and without options, so that `npm publish*` sees `/bin/npm --silent publish`."""
    words = command.words[1:]
    while command.name == "git" and words[:1] and words[0].startswith("-"):
        words = words[2 if words[0] in _GIT_VALUES else 1 :]
    bare = [word for word in words if not word.startswith("-")]
    return [" ".join([command.name, *rest]) for rest in (command.words[1:], words, bare)]


class _Rule:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tool, _, pattern = text.partition("(")
        self.pattern = pattern[:-1].strip()

    def _names(self, act: Act) -> bool:
        edits = act.tools[0] in _EDITING and (self.pattern or act.tools[0] != "Write")
        if self.tool in act.tools or (self.tool == "Edit" and edits):
            return True
        if "*" in self.tool:
            return wildcards.starred(self.tool, act.tools[0]) and act.whole_tool
        return self.tool.startswith("mcp__") and act.tools[0].startswith(f"{self.tool}__")

    def covers(self, act: Act, root: str) -> bool:
        if not self._names(act):
            return False
        return any(self._fits(act.kind, it, root, True) for it in act.spellings) if self.pattern else act.whole_tool

    def allows(self, act: Act, root: str) -> bool:
        return self._names(act) and (not self.pattern or self._fits(act.kind, act.text, root, False))

    def may_cover(self, act: Act) -> bool:
        """Whether the part of a command that is not known could make it match."""
        known = act.text.partition(UNKNOWN)[0]
        return act.kind == "command" and " " in known and self._names(act) and self.pattern.startswith(known)

    def _fits(self, kind: str, text: str, root: str, widely: bool) -> bool:
        pattern = self.pattern
        if kind == "path":
            return _fits_path(pattern, text, root, widely)
        if kind == "subject" and pattern.startswith("domain:"):
            host = text.split("://", 1)[-1].replace("\\", "/").split("/")[0].split("?")[0].split("#")[0]
            return wildcards.starred(pattern[7:].lower(), host.rpartition("@")[2].partition(":")[0].lower().rstrip("."))
        if kind == "command" and pattern.endswith((":*", " *")):
            return wildcards.starred(f"{pattern[:-2]} *", f"{text} ")
        return wildcards.starred(pattern, text)


def _fits_path(pattern: str, path: str, root: str, widely: bool) -> bool:
    """As in .gitignore, from the project's root; `~/` and `//` start elsewhere."""
    if "[" not in pattern and max(pattern.replace("?", "*").split("*"), key=len).strip("~./") not in path:
        return False
    path += "/" * os.path.isdir(path.partition(UNKNOWN)[0])
    if pattern.startswith("~/"):
        pattern = f"/{os.path.realpath(os.path.expanduser('~'))}{pattern[1:]}"
    if path.startswith(f"{root}/") and not pattern.startswith("//"):
        inside = "/" + pattern[2:] if pattern.startswith("./") else pattern
        if wildcards.ignored([("", inside)], path[len(root) + 1 :]):
            return True
    outside = pattern.startswith("/") or (widely and not path.startswith(f"{root}/"))
    return outside and bool(wildcards.ignored([("", pattern)], path[1:]))

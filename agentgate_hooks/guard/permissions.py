"""Match permission rules against a call. Deny wins over ask, and ask over allow."""

from __future__ import annotations

import os

from agentgate_hooks import spelling
from agentgate_hooks.git.location import locate
from agentgate_hooks.guard import wildcards, writes
from agentgate_hooks.guard.model import Decision, ToolCall
from agentgate_hooks.guard.subcommands import split_global_options
from agentgate_hooks.messages import FAIL, Problem
from agentgate_hooks.policy import patterns
from agentgate_hooks.shell import fast_split, rough
from agentgate_hooks.shell.commands import UNKNOWN, Command, is_agentgate
from agentgate_hooks.shell.programs import names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from agentgate_hooks.policy.model import Permissions

ANY_TOOL = "*"
"""The tool of a call that is known only as raw text."""
_EDITING = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_DO_NOT_READ_CONTENT = names("[ cd chmod echo find ls printf rm stat test touch which")
_COMMAND, _PATH, _SUBJECT = "command", "path", "subject"
_ANY_SERVER = "mcp__*__"


class _Action:
    """One thing that a call does. Rules are matched against each."""

    def __init__(
        self, tools: Sequence[str], kind: str, spellings: Sequence[str], *, needs_allow: bool, whole_tool: bool = True
    ) -> None:
        self.tools, self.kind, self.spellings = tools, kind, spellings
        """A rule may name any of the tools. Ask and deny rules match any spelling, an allow rule only the first."""
        self.text, self.all_text = spellings[0], "\n".join(spellings)
        self.needs_allow = needs_allow
        """Under `default: ask`, it is asked about unless an allow rule matches it."""
        self.whole_tool = whole_tool
        """A rule without a pattern covers it."""


def judge(permissions: Permissions, call: ToolCall, commands: list[Command]) -> Decision:
    """Return what the rules say of a call. For a shell call, `commands` are all those of its line."""
    root = locate(call.cwd).root
    deny, ask, allow = (_rules(permissions, call, kind) for kind in ("deny", "ask", "allow"))
    asking_rule, asks_by_default = None, False
    for action in _tool_actions(call) if call.command is None else _shell_actions(call, commands, root):
        if denying := next((rule for rule in deny if rule.covers(action, root)), None):
            return Decision(_denial(denying, action))
        asking_rule = asking_rule or next((rule for rule in ask if rule.covers(action, root)), None)
        if UNKNOWN in action.text:
            asking_rule = asking_rule or next((rule for rule in deny + ask if rule.covers_if_completed(action)), None)
        if action.needs_allow and _default(permissions, call) == "ask":
            asks_by_default |= not any(rule.allows(action, root) for rule in allow)
    if asking_rule:
        return Decision(ask=asking_rule.text)
    return Decision(ask="default" if asks_by_default else None)


def may_deny(permissions: Permissions, call: ToolCall) -> bool:
    """Return whether a deny rule could cover a call, judged without the parser."""
    if decision := _judge_if_plain(permissions, call):
        return decision.refusal is not None
    return _any_may_cover(_rules(permissions, call, "deny"), call)


def may_ask(permissions: Permissions, call: ToolCall) -> bool:
    """Return whether a call could need a person's yes, judged without the parser."""
    if decision := _judge_if_plain(permissions, call):
        return decision.ask is not None
    return _default(permissions, call) == "ask" or _any_may_cover(_rules(permissions, call, "ask"), call)


def _judge_if_plain(permissions: Permissions, call: ToolCall) -> Decision | None:
    commands = [] if call.command is None else fast_split.plain_commands(call.command, call.cwd)
    return None if commands is None or call.tool == ANY_TOOL else judge(permissions, call, commands)


def _any_may_cover(rules: list[_Rule], call: ToolCall) -> bool:
    words = " ".join(rough.words_of(call.command or ""))
    return any(rule.may_cover_text(call.tool, words) for rule in rules)


def _rules(permissions: Permissions, call: ToolCall, kind: str) -> list[_Rule]:
    profile = permissions.profiles.get(call.profile or "")
    return [_Rule(text, permissions) for rules in (profile, permissions) if rules for text in getattr(rules, kind)]


def _default(permissions: Permissions, call: ToolCall) -> str:
    profile = permissions.profiles.get(call.profile or "")
    return (profile and profile.default) or permissions.default


def _denial(rule: _Rule, action: _Action) -> Problem:
    facts = [f"rule: {rule.text}"]
    if action.text:
        facts.append(f"call: {action.text[:200].replace(UNKNOWN, '...')}")
    step = "A denied call cannot be asked for. Do the work another way, or say that it cannot be done."
    return Problem("The policy denies this call.", facts, step, FAIL)


def _tool_actions(call: ToolCall) -> Iterator[_Action]:
    tools = (call.tool, *call.aliases)
    for path in call.paths:
        yield _on_path(tools, path, needs_allow=True)
        # A rule on a path holds for every tool that reads it, or writes it.
        yield _on_path(_EDITING if call.writes else (call.tool, "Read"), path, needs_allow=False, whole_tool=False)
    if not call.paths:
        subject = call.subject or ""
        for text in _urls(subject) if call.tool == "WebFetch" else [subject]:
            yield _Action(tools, _SUBJECT, [text, subject], needs_allow=True)


def _urls(text: str) -> list[str]:
    """Return the URLs in prose, which some harnesses give their web tool; or else the text itself."""
    words = text.split()
    if len(words) < 2:
        return [text]
    urls = [word[max(0, word.lower().find("http")) :].rstrip(".,;:!?)]>'\"`") for word in words if "://" in word]
    return urls or [text]


def _shell_actions(call: ToolCall, commands: list[Command], root: str) -> Iterator[_Action]:
    # Waiting for an answer must not need an answer itself.
    commands = [it for it in commands if not (is_agentgate(it) and it.words[1:2] == ["request"] and not it.outputs)]
    if commands:
        yield _Action([call.tool], _COMMAND, [" ".join((call.command or "").split())], needs_allow=False)
    for command in commands:
        needs_allow = bool(command.words) and not command.transparent and command.name not in ("cd", "pushd", "popd")
        yield _Action([call.tool], _COMMAND, _spellings(command), needs_allow=needs_allow)
        redirected = [path for path, _ in command.outputs]
        for path in writes.written(command):
            if path.startswith("/dev/shm/") or not path.startswith("/dev/"):  # a device is no file
                yield _on_path(_EDITING, path, needs_allow=path in redirected, whole_tool=path.startswith(f"{root}/"))
        for path in _files_read(command):
            yield _on_path(["Read"], path, needs_allow=False, whole_tool=False)


def _files_read(command: Command) -> list[str]:
    paths = list(command.inputs)
    if command.name not in _DO_NOT_READ_CONTENT:
        words = [word.rpartition("=")[2].lstrip("@") for word in command.words[1:]]
        paths += [command.path(word) for word in words if word and len(word) < 1000]
    return [path for path in paths if UNKNOWN not in path and os.path.lexists(path)]


def _on_path(tools: Sequence[str], path: str, *, needs_allow: bool, whole_tool: bool = True) -> _Action:
    spellings = [os.path.normpath(path)]
    if UNKNOWN not in path:
        end = "/" if os.path.isdir(path) else ""
        spellings = list(dict.fromkeys([spelling.real(path) + end, spellings[0] + end]))
    return _Action(tools, _PATH, spellings, needs_allow=needs_allow, whole_tool=whole_tool)


def _spellings(command: Command) -> list[str]:
    """Return a command as written, then without its folder and options: `/bin/npm -s publish` is `npm publish`."""
    words = command.words[1:]
    if command.name == "git":
        _, words = split_global_options(words)
    operands = [word for word in words if not word.startswith("-")]
    return [" ".join(command.words), *(" ".join([command.name, *it]) for it in (command.words[1:], words, operands))]


class _Rule:
    """`Tool` or `Tool(pattern)`."""

    def __init__(self, text: str, permissions: Permissions) -> None:
        self.text, self.translations = text, permissions.translations
        self.tool, _, pattern = text.partition("(")
        self.pattern = pattern[:-1].strip()
        self._start = self.pattern.partition("*")[0].rstrip(": ")

    def covers(self, action: _Action, root: str) -> bool:
        """Return whether it matches as an ask or deny rule, which takes the wider reading."""
        if action.kind == _COMMAND and self._start not in action.all_text:  # as for most of hundreds of rules
            return False
        if not any(self._names(tool, action, widely=True) for tool in action.tools):
            return False
        if not self.pattern:
            return action.whole_tool
        return any(self._matches(action.kind, text, root, widely=True) for text in action.spellings)

    def allows(self, action: _Action, root: str) -> bool:
        if not any(self._names(tool, action, widely=False) for tool in action.tools):
            return False
        return not self.pattern or self._matches(action.kind, action.text, root, widely=False)

    def covers_if_completed(self, action: _Action) -> bool:
        """Return whether the part of a command that is not known could make it match."""
        known = action.text.partition(UNKNOWN)[0]
        if action.kind != _COMMAND or " " not in known:
            return False
        return self._names(action.tools[0], action, widely=True) and self.pattern.startswith(known)

    def may_cover_text(self, tool: str, words: str) -> bool:
        """Whether it could cover a call that is known only by its rough words: all its literal words are among them."""
        on_paths = self.tool in _EDITING or (self.tool == "Read" and bool(self.pattern))
        if tool != ANY_TOOL and not on_paths and not wildcards.starred(self.tool, tool):
            return False
        pattern = patterns.split_anchor(self.pattern.removeprefix("domain:").removesuffix(":*"))[1]
        wanted = [word for word in rough.words_of(" ".join(patterns.literal_parts(pattern))) if word != ";"]
        if "$" in words or "*" in words:  # an expansion may supply the rest
            wanted = wanted[:1]
        return all(word in words for word in wanted)

    def _names(self, tool: str, action: _Action, *, widely: bool) -> bool:
        """Return whether the rule is about this tool."""
        if self.tool == tool:
            return True
        if self.tool == "Edit":  # a bare `Edit` leaves out `Write`, so that a rule can tell them apart
            return tool in _EDITING and (bool(self.pattern) or tool != "Write")
        if self.tool.startswith("mcp__") and tool.startswith("mcp__"):
            return _names_mcp_tool(self.tool, tool, widely)
        return "*" in self.tool and action.whole_tool and wildcards.starred(self.tool, tool)

    def _matches(self, kind: str, text: str, root: str, *, widely: bool) -> bool:
        if kind == _PATH:
            return self._matches_path(text, root, widely)
        if kind == _SUBJECT and self.pattern.startswith("domain:"):
            return wildcards.starred(self.pattern.removeprefix("domain:").strip().lower(), _host(text))
        if kind == _COMMAND and self.pattern.endswith((":*", " *")):
            return wildcards.starred(f"{self.pattern[:-2]} *", f"{text} ")
        return wildcards.starred(self.pattern, text)

    def _matches_path(self, path: str, root: str, widely: bool) -> bool:
        anchor, pattern = patterns.split_anchor(self.pattern)
        if anchor != ".":
            folders = [spelling.real(os.path.expanduser(anchor))]
        elif self.pattern.startswith("/") or (widely and not path.startswith(f"{root}/")):
            folders = [root, "/"]  # it may be meant as an absolute path, or for a file of that name anywhere
        else:
            folders = [root]
        starts = [start for folder in folders if path.startswith(start := os.path.join(folder, ""))]
        return any(patterns.matches(pattern, path.removeprefix(start), self.translations) for start in starts)


def _names_mcp_tool(rule: str, tool: str, widely: bool) -> bool:
    """Return whether `mcp__SERVER` or `mcp__SERVER__TOOL` names a tool.

    Harnesses differ in how they spell `-` and `.`.
    """
    rule, tool = (name.lower().replace("-", "_").replace(".", "_") for name in (rule, tool))
    if widely and tool.startswith(_ANY_SERVER):
        rule_tool = rule.removeprefix("mcp__").partition("__")[2]
        return wildcards.starred(rule_tool or "*", tool.removeprefix(_ANY_SERVER))
    return wildcards.starred(rule, tool) or tool.startswith(f"{rule}__")


def _host(url: str) -> str:
    authority = url.split("://", 1)[-1].replace("\\", "/").split("/")[0].split("?")[0].split("#")[0]
    return authority.rpartition("@")[2].partition(":")[0].lower().rstrip(".")

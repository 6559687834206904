"""Each harness's settings file, its hook entries and its `checker` subagent."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from importlib import resources
from typing import Any, NamedTuple

from agentgate_hooks.install import json_text, launcher
from agentgate_hooks.install.json_text import Node

SECONDS = 60
_ABOUT = "Checks finished work without changing it, and answers pass or fail. Use it before saying that work is done."
_OURS = re.compile(r"\bagentgate hook (claude|codex|gemini|copilot|cursor)\b")


def _prompt() -> str:
    return resources.files(__package__).joinpath("checker.md").read_text(encoding="utf-8")


def _markdown(*more: str) -> Callable[[], str]:
    return lambda: "\n".join(["---", "name: checker", f"description: {_ABOUT}", *more, "---", "", _prompt()])


def _toml() -> str:
    return f"name = \"checker\"\ndescription = {json.dumps(_ABOUT)}\ndeveloper_instructions = '''\n{_prompt()}'''\n"


def _nested(timeout: int) -> Callable[[str], dict[str, Any]]:
    return lambda command: {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}


class Harness(NamedTuple):
    name: str
    title: str
    settings: str
    events: Mapping[str, str]
    """Each with its matcher, or an empty one for all. The first is the one before a shell command."""
    entry: Callable[[str], dict[str, Any]]
    checker: str
    checker_text: Callable[[], str]
    signs: tuple[str, ...]
    """Files of the project, folders of the user (~) and programs that show it is in use."""
    trust: str = ""
    versioned: bool = False

    def is_used(self, root: str) -> bool:
        programs = [sign for sign in self.signs if sign.replace("-", "").isalpha()]
        paths = [os.path.join(root, os.path.expanduser(sign)) for sign in self.signs if sign not in programs]
        return any(map(shutil.which, programs)) or any(map(os.path.exists, paths))

    def entries(self) -> Iterator[tuple[str, dict[str, Any]]]:
        for event, matcher in self.events.items():
            command = launcher.hook_command(self.name, *([event] if self.versioned else []))
            yield event, {**({"matcher": matcher} if matcher else {}), **self.entry(command)}


_SUBAGENTS = dict.fromkeys(("SubagentStart", "SubagentStop", "SessionStart", "UserPromptSubmit", "Stop"), "")
_CAMEL = dict.fromkeys(("subagentStart", "subagentStop", "sessionStart"), "")
ALL = (
    Harness(
        name="claude",
        title="Claude Code",
        settings=".claude/settings.json",
        events={"PreToolUse": "", "PostToolUse": "Agent|Task", **_SUBAGENTS},
        entry=_nested(SECONDS),
        checker=".claude/agents/checker.md",
        checker_text=_markdown(),
        signs=(".claude", "CLAUDE.md", "~/.claude", "claude"),
    ),
    Harness(
        name="codex",
        title="Codex",
        settings=".codex/hooks.json",
        events={"PreToolUse": "", "PostToolUse": ".*wait_agent", **_SUBAGENTS},
        entry=_nested(SECONDS),
        checker=".codex/agents/checker.toml",
        checker_text=_toml,
        signs=(".codex", "~/.codex", "codex"),
        trust="Codex skips these hooks without a word until you trust the project and approve each one under /hooks.",
    ),
    Harness(
        name="gemini",
        title="Gemini CLI",
        settings=".gemini/settings.json",
        events={"BeforeTool": "", "AfterTool": "invoke_agent", "BeforeAgent": "", "AfterAgent": ""},
        entry=_nested(SECONDS * 1000),
        checker=".gemini/agents/checker.md",
        checker_text=_markdown(),
        signs=(".gemini", "GEMINI.md", "~/.gemini", "gemini"),
        trust="Gemini CLI needs you to trust the folder, and to accept the new agent `checker` when it next starts.",
    ),
    Harness(
        name="copilot",
        title="Copilot CLI",
        settings=".github/hooks/agentgate.json",
        events={"preToolUse": "", "postToolUse": "task|read_agent", **_CAMEL, "agentStop": ""},
        entry=lambda command: {"type": "command", "bash": command, "timeoutSec": SECONDS},
        checker=".github/agents/checker.agent.md",
        checker_text=_markdown(),
        signs=(".github/copilot-instructions.md", ".github/hooks", ".github/agents", "~/.copilot", "copilot"),
        trust="Copilot CLI skips these hooks without a word until you trust the folder: start it here and say yes.",
        versioned=True,
    ),
    Harness(
        name="cursor",
        title="Cursor",
        settings=".cursor/hooks.json",
        events={
            "beforeShellExecution": "",
            "preToolUse": "Write|Delete|Read|Grep|Task|MCP",
            "postToolUse": "Task",
            **_CAMEL,
            "stop": "",
        },
        entry=lambda command: {"command": command, "timeout": SECONDS},
        checker=".cursor/agents/checker.md",
        checker_text=_markdown(),
        signs=(".cursor", ".cursorrules", "~/.cursor", "cursor", "cursor-agent"),
        trust="Cursor runs these hooks only in a workspace that you have trusted.",
        versioned=True,
    ),
)
BY_NAME = {harness.name: harness for harness in ALL}


def command_of(entry: object) -> str | None:
    """The command of a hook entry, if it is agentgate's."""
    commands = (entry.get(key) for key in ("command", "bash")) if isinstance(entry, dict) else ()
    return next((command for command in commands if isinstance(command, str) and _OURS.search(command)), None)


def ours(event: Node | None) -> Iterator[tuple[Node, Node]]:
    """agentgate's entries in an event's list, each with the list that holds it."""
    for item in event.children if event else ():
        if event and command_of(item.value):
            yield event, item
        elif inner := item.at(["hooks"]):
            yield from ours(inner)


def with_hooks(text: str, harness: Harness) -> str:
    """Settings with agentgate's entries. Raises json_text.Unreadable."""
    if not text.strip("\ufeff \t\r\n"):
        text = "{}\n"
    if harness.versioned and not _container(text, [], dict).at(["version"]):
        text = json_text.add(text, json_text.parse(text), 1, "version")
    for event, entry in harness.entries():
        for path, kind in ((["hooks"], dict), (["hooks", event], list)):
            if not (parent := _container(text, path[:-1], dict)).at(path[-1:]):
                text = json_text.add(text, parent, kind(), path[-1])
        listed = _container(text, ["hooks", event], list)
        if not any(ours(listed)):
            text = json_text.add(text, listed, entry)
    return text


def _container(text: str, path: list[str], kind: type) -> Node:
    node = json_text.parse(text).at(path)
    if node is None or not isinstance(node.value, kind):
        wanted = f"{'.'.join(path) or 'the file'} must be {'an object' if kind is dict else 'a list'}"
        raise json_text.Unreadable(text, node.start if node else 0, wanted)
    return node


def without_hooks(text: str, harness: Harness) -> str | None:
    """Settings less agentgate's entries and whatever only held them; None if nothing else is left."""
    original = text
    while launcher.MARK in text and (chain := _chain_to_ours(json_text.parse(text))):
        # Climb while the entry is all that its holder holds; a group's matcher is not content.
        while len(chain) > 2 and all(child is chain[-1] or child.key == "matcher" for child in chain[-2].children):
            chain.pop()
        text = json_text.remove(text, chain[-2], chain[-1])
    emptied = "".join(text.split()) == ('{"version":1}' if harness.versioned else "{}")
    return None if emptied and text != original else text


def _chain_to_ours(node: Node) -> list[Node]:
    if launcher.MARK in (command_of(node.value) or ""):  # an entry that the user wrote is theirs
        return [node]
    return next(([node, *chain] for child in node.children if (chain := _chain_to_ours(child))), [])

"""Write a harness's hook entries and its `checker` subagent, as its row in `harness_specs` describes them."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator
from importlib import resources
from typing import Any

from agentgate_hooks import harness_specs
from agentgate_hooks.install import json_text, launcher
from agentgate_hooks.install.json_text import Node

TIMEOUT_SECONDS = 60
_DESCRIPTION = (
    "Checks finished work without changing it, and answers pass or fail. Use it before saying that work is done."
)
_OUR_COMMAND = re.compile(rf"\bagentgate hook ({'|'.join(harness_specs.BY_NAME)})\b")


def _nested_entry(command: str, timeout: int) -> dict[str, Any]:
    return {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}


_ENTRY_FORMS: dict[str, Callable[[str], dict[str, Any]]] = {
    harness_specs.NESTED: lambda command: _nested_entry(command, TIMEOUT_SECONDS),
    harness_specs.NESTED_MILLISECONDS: lambda command: _nested_entry(command, TIMEOUT_SECONDS * 1000),
    harness_specs.FLAT_BASH: lambda command: {"type": "command", "bash": command, "timeoutSec": TIMEOUT_SECONDS},
    harness_specs.FLAT_COMMAND: lambda command: {"command": command, "timeout": TIMEOUT_SECONDS},
}


class Harness:
    """What `init`, `uninstall` and `doctor` need to know of a harness."""

    def __init__(self, spec: harness_specs.HarnessSpec) -> None:
        self.spec = spec
        self.name, self.title, self.trust = spec.name, spec.title, spec.trust
        self.settings, self.checker, self.events = spec.settings, spec.checker, spec.events
        self.is_flat = spec.entry_form in (harness_specs.FLAT_BASH, harness_specs.FLAT_COMMAND)
        """Flat settings have a `version`, and their events may not name themselves, so the command does."""

    def is_used(self, root: str) -> bool:
        programs = [sign for sign in self.spec.signs if sign.replace("-", "").isalpha()]
        paths = [os.path.join(root, os.path.expanduser(sign)) for sign in self.spec.signs if sign not in programs]
        return any(map(shutil.which, programs)) or any(map(os.path.exists, paths))

    def entries(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield each event with agentgate's entry for it."""
        for event, matcher in self.events.items():
            command = launcher.hook_command(self.name, event) if self.is_flat else launcher.hook_command(self.name)
            entry = _ENTRY_FORMS[self.spec.entry_form](command)
            yield event, {"matcher": matcher, **entry} if matcher else entry

    def checker_text(self) -> str:
        prompt = resources.files(__package__).joinpath("checker.md").read_text(encoding="utf-8")
        if self.checker.endswith(".toml"):
            description = json.dumps(_DESCRIPTION)
            return f"name = \"checker\"\ndescription = {description}\ndeveloper_instructions = '''\n{prompt}'''\n"
        return f"---\nname: checker\ndescription: {_DESCRIPTION}\n---\n\n{prompt}"


ALL = tuple(map(Harness, harness_specs.HARNESSES))
BY_NAME = {harness.name: harness for harness in ALL}


def command_of(entry: object) -> str | None:
    """Return the command of a hook entry, if it is agentgate's."""
    commands = (entry.get(key) for key in ("command", "bash")) if isinstance(entry, dict) else ()
    return next((command for command in commands if isinstance(command, str) and _OUR_COMMAND.search(command)), None)


def ours(event: Node | None) -> Iterator[tuple[Node, Node]]:
    """Yield agentgate's entries in an event's list, each with the list that holds it."""
    for item in event.children if event else ():
        if event and command_of(item.value):
            yield event, item
        elif inner := item.at(["hooks"]):
            yield from ours(inner)


def with_hooks(text: str, harness: Harness) -> str:
    """Return the settings with agentgate's entries added. Raises json_text.Unreadable."""
    if not text.strip("\ufeff \t\r\n"):
        text = "{}\n"
    if harness.is_flat and not _container(text, [], dict).at(["version"]):
        text = json_text.add(text, json_text.parse(text), 1, "version")
    for event, entry in harness.entries():
        for path, kind in ((["hooks"], dict), (["hooks", event], list)):
            if not (parent := _container(text, path[:-1], dict)).at(path[-1:]):
                text = json_text.add(text, parent, kind(), path[-1])
        listed = _container(text, ["hooks", event], list)
        if not any(ours(listed)):
            text = json_text.add(text, listed, entry)
        elif matcher := _narrower_matcher(listed, harness.events[event]):
            text = text[: matcher.start] + json.dumps(harness.events[event]) + text[matcher.end :]
    return text


def _narrower_matcher(event: Node, wanted: str) -> Node | None:
    """Return the matcher of an entry that an earlier `init` wrote, if it lacks tools that are hooked today."""
    for entry in event.children:
        matcher = entry.at(["matcher"])
        if matcher and launcher.MARK in (command_of(entry.value) or "") and wanted.startswith(f"{matcher.value}|"):
            return matcher
    return None


def _container(text: str, path: list[str], kind: type) -> Node:
    node = json_text.parse(text).at(path)
    if node is None or not isinstance(node.value, kind):
        wanted = f"{'.'.join(path) or 'the file'} must be {'an object' if kind is dict else 'a list'}"
        raise json_text.Unreadable(text, node.start if node else 0, wanted)
    return node


def without_hooks(text: str, harness: Harness) -> str | None:
    """Return the settings without agentgate's entries and whatever only held them, or None if nothing else is left."""
    original = text
    while launcher.MARK in text and (chain := _chain_to_ours(json_text.parse(text))):
        # Climb while the entry is all that its holder holds; a group's matcher is not content.
        while len(chain) > 2 and all(child is chain[-1] or child.key == "matcher" for child in chain[-2].children):
            chain.pop()
        text = json_text.remove(text, chain[-2], chain[-1])
    emptied = "".join(text.split()) == ('{"version":1}' if harness.is_flat else "{}")
    return None if emptied and text != original else text


def _chain_to_ours(node: Node) -> list[Node]:
    if launcher.MARK in (command_of(node.value) or ""):  # an entry that the user wrote is theirs
        return [node]
    return next(([node, *chain] for child in node.children if (chain := _chain_to_ours(child))), [])

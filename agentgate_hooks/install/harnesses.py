"""Write a harness's hook entries and its `checker` subagent, as its row in `harness_specs` describes them."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from importlib import resources
from typing import Any

from agentgate_hooks import harness_specs
from agentgate_hooks.hook_specs import PLUGIN, PROJECT, USER
from agentgate_hooks.install import edits, json_text, launcher
from agentgate_hooks.install.json_text import Node

TIMEOUT_SECONDS = 60
_DESCRIPTION = (
    "Checks finished work without changing it, and answers pass or fail. Use it before saying that work is done."
)
_OUR_COMMAND = re.compile(rf"\bagentgate hook ({'|'.join(harness_specs.BY_NAME)})\b")
_SCRIPT_COMMAND = re.compile(r'^const HOOK_COMMAND = (".*");\r?$', re.MULTILINE)


def _nested_entry(command: str, timeout: int) -> dict[str, Any]:
    return {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}


_ENTRY_FORMS: dict[str, Callable[[str], dict[str, Any]]] = {
    harness_specs.NESTED: lambda command: _nested_entry(command, TIMEOUT_SECONDS),
    harness_specs.NESTED_AT_TOP: lambda command: _nested_entry(command, TIMEOUT_SECONDS),
    harness_specs.NESTED_MILLISECONDS: lambda command: _nested_entry(command, TIMEOUT_SECONDS * 1000),
    harness_specs.FLAT_BASH: lambda command: {"type": "command", "bash": command, "timeoutSec": TIMEOUT_SECONDS},
    harness_specs.FLAT_COMMAND: lambda command: {"command": command, "timeout": TIMEOUT_SECONDS},
}


class Harness:
    """One harness and one of its settings files, as `init`, `uninstall` and `doctor` see them."""

    def __init__(self, spec: harness_specs.HarnessSpec, scope: str = PROJECT, settings: str = "") -> None:
        self.spec, self.scope = spec, scope
        self.name, self.title, self.checker, self.events = spec.name, spec.title, spec.checker, spec.events
        self.trust = spec.user_trust if scope == USER else spec.trust
        self.settings = settings or (spec.user_settings_path() if scope == USER else spec.settings)
        """From the project's root, or absolute."""
        self.is_script = spec.entry_form == harness_specs.SCRIPT
        at_top = spec.entry_form == harness_specs.NESTED_AT_TOP and self.settings.endswith("hooks.json")
        self.events_path = [] if at_top else ["hooks"]
        """The keys that lead to the object of events."""
        self.is_flat = spec.entry_form in (harness_specs.FLAT_BASH, harness_specs.FLAT_COMMAND)
        """Flat settings have a `version`, and their events may not name themselves, so the command does."""

    def is_used(self, root: str) -> bool:
        programs = [sign for sign in self.spec.signs if sign.replace("-", "").isalpha()]
        paths = [os.path.join(root, os.path.expanduser(sign)) for sign in self.spec.signs if sign not in programs]
        return any(map(shutil.which, programs)) or any(map(os.path.exists, paths))

    def fallbacks(self) -> list[Harness]:
        return [Harness(self.spec, self.scope, path) for path in self.spec.with_fallbacks(self.settings)[1:]]

    def in_effect(self, root: str) -> Harness:
        """Return the settings that the harness takes hooks from. A new file must not hide the hooks in a fallback."""
        if not os.path.exists(os.path.join(root, self.settings)):
            for fallback in self.fallbacks():
                if '"hooks"' in (edits.read(os.path.join(root, fallback.settings)) or ""):
                    return fallback
        return self

    def script(self) -> str:
        """Return the JavaScript that passes this harness's events to the hook."""
        command = json.dumps(launcher.hook_command(self.name, scope=self.scope))
        return _resource("bridge.js").replace('"@COMMAND@"', command) + "\n" + _resource(f"{self.name}.js")

    def entries(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield each event with agentgate's entry for it."""
        for event, matcher in self.events.items():
            arguments = [self.name, event] if self.is_flat else [self.name]
            command = launcher.hook_command(*arguments, scope=self.scope)
            entry = _ENTRY_FORMS[self.spec.entry_form](command)
            yield event, {"matcher": matcher, **entry} if matcher else entry

    def checker_text(self) -> str:
        prompt = _resource("checker.md") + self.spec.checker_footer
        if self.checker.endswith(".toml"):
            description = json.dumps(_DESCRIPTION)
            return f"name = \"checker\"\ndescription = {description}\ndeveloper_instructions = '''\n{prompt}'''\n"
        return f"---\nname: checker\ndescription: {_DESCRIPTION}\n{self.spec.checker_header}---\n\n{prompt}"


ALL = tuple(map(Harness, harness_specs.HARNESSES))
BY_NAME = {harness.name: harness for harness in ALL}


def of_user() -> list[Harness]:
    """Return every harness with its user-level settings, whose place depends on the environment."""
    return [Harness(spec, USER) for spec in harness_specs.HARNESSES]


def plugin_files() -> dict[str, str]:
    """Return the hook files of the plugins in agentgate's own repository. `make plugins` writes them."""
    specs = [spec for spec in harness_specs.HARNESSES if spec.plugin_hooks]
    return {spec.plugin_hooks: with_hooks("", Harness(spec, PLUGIN)) for spec in specs}


def _resource(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text(encoding="utf-8")


def add_hooks(harness: Harness, root: str = "") -> edits.Edit:
    """Plan the edit that gives a harness agentgate's hooks."""
    harness = harness.in_effect(root)
    path, undo = os.path.join(root, harness.settings), partial(without_hooks, harness=harness)
    return edits.plan(path, f"{harness.title} hooks", lambda old: with_hooks(old or "", harness), undo)


def remove_hooks(harness: Harness, root: str, ledger: edits.Ledger) -> Iterator[edits.Edit]:
    for place in (harness, *harness.fallbacks()):
        undo = partial(without_hooks, harness=place)
        yield ledger.revert(os.path.join(root, place.settings), f"{harness.title} hooks", undo)


def installed_commands(text: str, harness: Harness) -> dict[str, str]:
    """Return agentgate's command for each event that has one in these settings. Raises json_text.Unreadable."""
    if harness.is_script:
        found = _SCRIPT_COMMAND.search(text)
        return dict.fromkeys(harness.events, json_text.parse(found[1]).value) if found else {}
    settings = json_text.parse(text)
    return {
        event: command_of(entry.value) or ""
        for event in harness.events
        for _, entry in ours(settings.at([*harness.events_path, event]))
    }


def mentions_hook(text: str) -> bool:
    return bool(_OUR_COMMAND.search(text))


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
    if harness.is_script:
        return harness.script()
    if not text.strip("\ufeff \t\r\n"):
        text = "{}\n"
    if harness.is_flat and not _container(text, [], dict).at(["version"]):
        text = json_text.add(text, json_text.parse(text), 1, "version")
    for event, entry in harness.entries():
        path = [*harness.events_path, event]
        for depth, key in enumerate(path):
            if not (parent := _container(text, path[:depth], dict)).at([key]):
                text = json_text.add(text, parent, [] if key == event else {}, key)
        listed = _container(text, path, list)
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
    if harness.is_script:
        return None if _SCRIPT_COMMAND.search(text) else text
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

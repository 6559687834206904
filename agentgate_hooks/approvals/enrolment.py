"""Add a person, a key or a login to the policy's text, and keep its comments and layout."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

import yaml

from agentgate_hooks import policy
from agentgate_hooks.messages import Problem
from agentgate_hooks.policy.reader import compile_policy

_LOGIN = r"@?[A-Za-z0-9][A-Za-z0-9_-]*(\[bot\])?"


def enrol(data: bytes, section: str, name: str, key: str | None, fields: Mapping[str, str]) -> bytes:
    """Return the policy with this signer in it. Raises Problem where the result would not be a valid policy."""
    if "github" in fields and not re.fullmatch(_LOGIN, fields["github"]):
        raise Problem(
            f"`{fields['github']}` must be one user's GitHub login, not a team or an address.",
            (),
            "To let a team approve, name it in a gate: `from: ['@ORG/TEAM']`.",
        )
    before = compile_policy(data, policy.PATH)
    listed = before.get(section, {})
    name = next((known for known in listed if known.lower() == name.lower()), name)
    entry = {**listed.get(name, {}), **fields}
    if key:
        entry["keys"] = list(dict.fromkeys([*entry.get("keys", ()), key]))
    if entry == listed.get(name):
        return data
    wanted = {**(before or {"version": 1}), section: {**listed, name: entry}}
    compile_policy(json.dumps({part: wanted.get(part, {}) for part in ("people", "agents")}).encode(), "The new entry")
    try:
        text = _edited(data.decode("utf-8-sig").replace("\r\n", "\n"), section, name, entry)
        edited = text.replace("\n", "\r\n" if b"\r\n" in data else "\n").encode()
        if compile_policy(edited, policy.PATH) == wanted:
            return edited
    except (Problem, UnicodeError):
        pass  # anchors, or another layout in which one entry cannot be changed alone
    step = f"Put this under `{section}:` yourself:\n  {_name(name)}: {_flow(entry)}"
    raise Problem(f"{policy.PATH} is laid out in a way that cannot be edited safely.", (), step)


def _name(name: str) -> str:
    return name if yaml.safe_load(name) == name else json.dumps(name)


def _flow(entry: Mapping[str, Any]) -> str:
    return "{" + ", ".join(f"{field}: {json.dumps(value, ensure_ascii=False)}" for field, value in entry.items()) + "}"


def _edited(text: str, section: str, name: str, entry: Mapping[str, Any]) -> str:
    text += "\n" if text and not text.endswith("\n") else ""
    if isinstance(root := yaml.compose(text, yaml.SafeLoader), yaml.MappingNode):
        return _with(text, root, [section, name], entry)
    return f"{text}version: 1\n{section}:\n  {_name(name)}: {_flow(entry)}\n"


def _with(text: str, mapping: yaml.MappingNode, path: list[str], entry: Mapping[str, Any]) -> str:
    """Set `path` within a mapping, by replacing or adding as little text as it takes."""
    for label, value in mapping.value:
        if str(label.value).lower() != path[0].lower():
            continue
        if path[1:] and isinstance(value, yaml.MappingNode) and value.value:
            return _with(text, value, path[1:], entry)
        start, end = label.start_mark.index, max(_end(value), text.index(":", label.end_mark.index) + 1)
        return text[:start] + _pair(mapping, path, entry) + text[end:]
    if mapping.flow_style:
        at = mapping.start_mark.index + 1
        return f"{text[:at]}{_pair(mapping, path, entry)}{', ' if mapping.value else ''}{text[at:]}"
    at = text.index("\n", _end(mapping) - 1) + 1
    # Comments that are indented further belong to the entry above: they may be examples, waiting to be uncommented.
    if comments := re.match(rf"(\s*^ {{{_indent(mapping) + 1},}}#.*\n)+", text[at:], re.M):
        at += comments.end()
    return f"{text[:at]}{' ' * _indent(mapping)}{_pair(mapping, path, entry)}\n{text[at:]}"


def _indent(mapping: yaml.MappingNode) -> int:
    return int(mapping.value[0][0].start_mark.column)


def _pair(mapping: yaml.MappingNode, path: list[str], entry: Mapping[str, Any]) -> str:
    last = f"{_name(path[-1])}: {_flow(entry)}"
    if not path[1:]:
        return last
    return f"{path[0]}: {{{last}}}" if mapping.flow_style else f"{path[0]}:\n{' ' * (_indent(mapping) + 2)}{last}"


def _end(node: yaml.Node) -> int:
    """Return where a value's own text ends. A block's end mark lies past the comments that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        return _end(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])
    return int(node.end_mark.index)

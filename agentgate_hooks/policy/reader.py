"""Read policy text against the schema, with errors that name the line and the key."""

from __future__ import annotations

import re
from itertools import chain
from typing import Any

import yaml

from agentgate_hooks.messages import Problem
from agentgate_hooks.policy import approvers, patterns, validate, values
from agentgate_hooks.policy.schema import NAME, POLICY, Schema

MAX_DEPTH, MAX_VALUES = 20, 100_000
Key = tuple[str, ...]
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def compile_policy(text: bytes, source: str) -> dict[str, Any]:
    """Return the policy as plain, validated values for Policy.of."""
    reader = _Reader(source)
    root = reader.compose(text)
    policy: dict[str, Any] = reader.read(root, POLICY, ()) if root else {}
    for key, complaint in chain(approvers.resolve(policy), validate.errors(policy)):
        raise reader.key_error(key, complaint)
    for gate in policy.get("gates", {}).values():
        if "inputs" in gate:
            gate.setdefault("expires", 4 * 3600)
    for check in policy.get("checks", {}).values():
        if check.get("cwd") == ".":
            del check["cwd"]
    if reader.patterns:
        policy["translations"] = {text: patterns.translate(text) for text in sorted(reader.patterns)}
    return policy


class _Reader:
    def __init__(self, source: str) -> None:
        self.source = source
        self.lines: dict[Key, int] = {(): 1}
        self.value_count = 0
        self.patterns: set[str] = set()

    def error_at(self, line: int, complaint: str) -> Problem:
        return Problem(f"{self.source}, line {line}: {complaint}", (), "Correct the policy, then try again.")

    def key_error(self, key: Key, complaint: str) -> Problem:
        return self.error_at(self.lines[key], f"`{'.'.join(key)}` {complaint}." if key else f"the policy {complaint}.")

    def compose(self, text: bytes) -> yaml.Node | None:
        if pasted := re.search(rb"(?m)^[^#\n]*\xc2\xa0", text):  # it looks like a space, but no pattern would match
            line = text.count(b"\n", 0, pasted.start()) + 1
            raise self.error_at(line, "holds a no-break space. Type a plain space there.")
        try:
            depth = 0
            for event in yaml.parse(text, _LOADER):  # composing recurses, so measure the depth first
                if isinstance(event, yaml.CollectionStartEvent):
                    depth += 1
                elif isinstance(event, yaml.CollectionEndEvent):
                    depth -= 1
                if depth > MAX_DEPTH:
                    line = event.start_mark.line if event.start_mark else 0
                    raise self.error_at(line + 1, f"nested deeper than {MAX_DEPTH} levels.")
            node: yaml.Node | None = yaml.compose(text, _LOADER)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line if error.problem_mark else 0
            hint = _hint(b"".join(text.split(b"\n")[line : line + 1]))
            raise self.error_at(line + 1, f"not valid YAML: {error.problem}.{hint}") from None
        except yaml.reader.ReaderError as error:
            line = text.count(b"\n", 0, error.position) + 1
            raise self.error_at(line, f"not UTF-8 text ({error.reason}). Save the file as UTF-8.") from None
        return node

    def read(self, node: yaml.Node, schema: Schema, key: Key) -> Any:
        self.count_value(key)
        if not node.tag.startswith("tag:yaml.org"):
            raise self.key_error(key, f"has {node.tag}, which YAML reads as a tag; put it in quotes")
        if schema["type"] == ["object", "boolean"] and isinstance(node, yaml.ScalarNode) and node.value:
            return {"enabled": self.read(node, schema["properties"]["enabled"], key)}
        if "additionalProperties" in schema:
            return self.mapping(node, schema, key)
        if "items" in schema:
            return [self.read(item, schema["items"], key) for item in _as_list(node)]
        if not isinstance(node, yaml.ScalarNode):
            raise self.key_error(key, "must be plain text here, not a list or a mapping; put it in quotes")
        try:
            value = values.convert(node.value, schema)
        except ValueError as error:
            self.lines[key] = node.start_mark.line + 1
            raise self.key_error(key, str(error)) from None
        if schema.get("format") == "agentgate-pattern":
            self.patterns.add(str(value))
        elif schema.get("format") == "agentgate-rule" and (pattern := patterns.of_rule(str(value))):
            self.patterns.add(pattern)
        return value

    def count_value(self, key: Key) -> None:
        self.value_count += 1
        if self.value_count > MAX_VALUES:  # aliases can multiply a small file
            raise self.key_error(key, f"takes the policy past {MAX_VALUES:,} values")

    def mapping(self, node: yaml.Node, schema: Schema, key: Key, depth: int = 0) -> dict[str, Any]:
        self.count_value(key)
        if node.tag.endswith(":null"):
            return {}
        if not isinstance(node, yaml.MappingNode) or depth > MAX_DEPTH:
            raise self.key_error(key, "must be a mapping of `key: value` lines")
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        seen: dict[str, int] = {}
        for label, value in node.value:
            if label.tag.endswith(":merge"):
                for source in _as_list(value):
                    merged = {**self.mapping(source, schema, key, depth + 1), **merged}
                continue
            name = self.name(label, schema, key)
            inner_key = (*key, name)
            line = self.lines[inner_key] = label.start_mark.line + 1
            if name.lower() in seen:
                raise self.key_error(inner_key, f"is repeated; it is also on line {seen[name.lower()]}")
            seen[name.lower()] = line
            inner = schema["properties"][name] if "properties" in schema else schema["additionalProperties"]
            own[name] = self.read(value, inner, inner_key)
        return {**merged, **own}

    def name(self, label: yaml.Node, schema: Schema, key: Key) -> str:
        name, line = str(label.value).strip(), label.start_mark.line + 1
        if not isinstance(label, yaml.ScalarNode):
            raise self.error_at(line, "a key must be plain text.")
        if "properties" not in schema:
            if not re.fullmatch(pattern := schema["propertyNames"]["pattern"], name):
                allowed = "up to 64 of A-Z, a-z, 0-9, `.`, `_` and `-`" if pattern == NAME else "a variable's name"
                raise self.error_at(line, f"the name `{name}` must be {allowed}.")
            return name
        if name.lower() not in schema["properties"]:
            where = f" in `{'.'.join(key)}`" if key else ""
            raise self.error_at(line, f"unknown key `{name}`{where}. {validate.nearest(name, schema['properties'])}")
        return name.lower()


def _as_list(node: yaml.Node) -> list[yaml.Node]:
    """Return a list of values. A single value may stand where a list is expected."""
    return list(node.value) if isinstance(node, yaml.SequenceNode) else [node]


def _hint(line: bytes) -> str:
    """Return advice on the likely cause of a YAML error on this line, if there is one."""
    if b"```" in line:
        return " Remove the Markdown fence."
    if re.match(rb" *\t", line):
        return " Indent with spaces, not tabs."
    if re.search(rb"[\[,:-] *@", line):
        return " Put a name that starts with @ in quotes."
    return " Put a pattern that starts with * in quotes." if re.search(rb"[\[,:-] *\*", line) else ""

"""Add to and remove from JSON text without touching the rest: its layout, its comments and its line ends."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

MAX_DEPTH = 100
_TOKEN = re.compile(r'//[^\n]*|/\*.*?\*/|[\s\ufeff]+|(?P<token>"(?:[^"\\\n]|\\.)*"|[{}\[\]:,]|[\w.+-]+|.)', re.DOTALL)


class Unreadable(ValueError):
    def __init__(self, text: str, at: int, complaint: str) -> None:
        super().__init__(f"line {text.count(chr(10), 0, at) + 1}: {complaint}")


class Node:
    """A value and its offsets in the text. `key_start` is where its key begins, or the value if it has none."""

    def __init__(self, start: int) -> None:
        self.key_start = self.start = self.end = start
        self.key: str | None = None
        self.children: list[Node] = []
        self.value: Any = None

    def at(self, path: Sequence[str]) -> Node | None:
        child = next((child for child in self.children if child.key == path[0]), None) if path else self
        return child.at(path[1:]) if child and path else child


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens: Iterator[re.Match[str]] = (found for found in _TOKEN.finditer(text) if found["token"])
        self.advance()

    def advance(self) -> None:
        found = next(self.tokens, None)
        self.token, self.at = (found[0], found.start()) if found else ("", len(self.text))

    def error(self, wanted: str) -> Unreadable:
        return Unreadable(self.text, self.at, f"expected {wanted}, found {self.token[:20] or 'the end'}")

    def value(self, depth: int = 0) -> Node:
        node = Node(self.at)
        if depth > MAX_DEPTH:
            raise Unreadable(self.text, self.at, f"nested deeper than {MAX_DEPTH} levels")
        if self.token in ("{", "["):
            self.container(node, depth)
        else:
            try:
                node.value = json.loads(self.token)
            except ValueError:
                raise self.error("a value") from None
        node.end = self.at + len(self.token)
        self.advance()
        return node

    def container(self, node: Node, depth: int) -> None:
        closing = "}" if self.token == "{" else "]"
        node.value = {} if closing == "}" else []
        self.advance()
        while self.token != closing:
            if node.children:
                self.expect(",")
            child = self.member(node, depth) if closing == "}" else self.value(depth + 1)
            node.children.append(child)
            if child.key is None:
                node.value.append(child.value)

    def member(self, node: Node, depth: int) -> Node:
        if not self.token.startswith('"'):
            raise self.error("a key in double quotes")
        key = self.value(depth + 1)
        if key.value in node.value:
            raise Unreadable(self.text, key.start, f'the key "{key.value}" is repeated')
        self.expect(":")
        child = self.value(depth + 1)
        child.key, child.key_start, node.value[key.value] = key.value, key.start, child.value
        return child

    def expect(self, token: str) -> None:
        if self.token != token:
            raise self.error(token)
        self.advance()


def parse(text: str) -> Node:
    """Parse JSON with comments, as Gemini CLI and editors allow. Raises Unreadable."""
    parser = _Parser(text)
    root = parser.value()
    if parser.token:
        raise parser.error("the end")
    return root


def add(text: str, container: Node, value: object, key: str | None = None) -> str:
    """Return the text with one more item, or member, at the end of a container."""
    newline = "\r\n" if "\r\n" in text else "\n"
    step = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
    line = text[text.rfind("\n", 0, container.start) + 1 :]
    margin = line[: len(line) - len(line.lstrip(" \t"))]
    item = (f"{json.dumps(key)}: " if key else "") + json.dumps(value, indent=step)
    item = f"\n{item}".replace("\n", newline + margin + step)
    if container.children:
        at = container.children[-1].end
        return f"{text[:at]},{item}{text[at:]}"
    at = container.start + 1
    inside = text[at : container.end - 1]
    return f"{text[:at]}{item}{'' if inside.strip(' ') else newline + margin}{text[at:]}"


def remove(text: str, container: Node, child: Node) -> str:
    """Return the text without one item of a container, and without the comma that went with it."""
    position = container.children.index(child)
    before = container.children[position - 1].end if position else container.start + 1
    head, tail = text[before : child.key_start], text[child.end :]
    if position:
        head = _without_comma(head)
    elif container.children[1:]:
        gap = container.children[1].key_start - child.end
        tail = _without_comma(tail[:gap]) + tail[gap:]
    elif not (head + tail[: container.end - 1 - child.end]).strip():
        tail = tail.lstrip()
    if not head.strip() or "//" not in head:  # the line break that ends a comment must stay
        head = head.rstrip()
    return text[:before] + head + tail


def _without_comma(gap: str) -> str:
    at = next(found.start() for found in _TOKEN.finditer(gap) if found["token"])
    return gap[:at] + gap[at + 1 :]

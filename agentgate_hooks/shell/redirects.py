"""Pipes and redirections."""

from __future__ import annotations

import os

from agentgate_hooks.shell.commands import UNKNOWN, Command, resolve
from agentgate_hooks.shell.normalize import TEXT_INPUT
from agentgate_hooks.shell.syntax import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from tree_sitter import Node

    from agentgate_hooks.shell.words import Expander


class Streams:
    """Where the input and output of a statement come from and go."""

    def __init__(self, stdin: str | None = None, upstream: Sequence[Command] = ()) -> None:
        self.stdin, self.upstream = stdin, list(upstream)
        self.outputs: list[tuple[str, bool]] = []
        self.inputs: list[str] = []

    def copy(self) -> Streams:
        other = Streams(self.stdin, self.upstream)
        other.outputs, other.inputs = list(self.outputs), list(self.inputs)
        return other

    def redirect(self, node: Node, expander: Expander, written: Mapping[str, str]) -> list[Node]:
        """Add a redirection, and return the arguments that the tree took for part of it."""
        operator = next((child.type for child in node.children if not child.is_named), "")
        targets = node.children_by_field_name("destination")
        if not targets or operator.endswith("-"):
            return targets
        if text_of(node).startswith(TEXT_INPUT):
            self.stdin = expander.value(targets[0]) + "\n"
            return targets[1:]
        for word in expander.words(targets[:1]):
            paths = [resolve(folder, word) for folder in expander.scope.folders]
            if operator == "<":
                self.inputs += paths
                self.stdin = None if word == os.devnull else written.get(paths[0], UNKNOWN)
            elif not (operator.endswith("&") and word.isdecimal()):
                self.outputs += [(path, operator.endswith(">>")) for path in paths]
        return targets[1:]

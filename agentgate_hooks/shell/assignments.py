"""Statements that set variables."""

from __future__ import annotations

from agentgate_hooks.shell.commands import UNKNOWN
from agentgate_hooks.shell.scope import Scope
from agentgate_hooks.shell.syntax import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from tree_sitter import Node

    from agentgate_hooks.shell.words import Expander

KINDS = ("variable_assignment", "variable_assignments", "declaration_command", "unset_command")


def assignment(node: Node, expander: Expander) -> tuple[str, str]:
    """Return the name and the value of one `NAME=VALUE`."""
    name, value = text_of(node.children[0]), expander.value(node.child_by_field_name("value"))
    if "[" in name or node.children[1].type == "+=":
        return name.partition("[")[0], UNKNOWN
    return name, value


def assign(node: Node, scope: Scope, expander: Callable[[Scope], Expander]) -> Scope:
    keyword = node.children[0].type
    exports = keyword == "export" or any(text_of(child) == "-x" for child in node.children)
    for part in [node] if node.type == "variable_assignment" else node.named_children:
        if part.type == "variable_assignment":
            name, value = assignment(part, expander(scope))
            scope = scope.setting({name: value}, exports)
        elif keyword == "unset":
            scope = Scope(scope.folders, {**scope.variables, text_of(part): ""}, scope.exported - {text_of(part)})
        else:
            name, equals, value = expander(scope).value(part).partition("=")
            scope = scope.setting({name: value if equals else scope.value(name)}, exports)
    return scope

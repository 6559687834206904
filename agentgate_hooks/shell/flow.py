"""Follow the structure of shell text: lists, pipelines, conditions, loops and functions."""

from __future__ import annotations

from abc import ABC, abstractmethod

from agentgate_hooks.shell.builtins import STOPS_ON_ERROR
from agentgate_hooks.shell.commands import EITHER, FAILS, LEAVES, SUCCEEDS, UNKNOWN, Block, When, perhaps
from agentgate_hooks.shell.redirects import Streams
from agentgate_hooks.shell.scope import Scope, merged
from agentgate_hooks.shell.syntax import Pipeline, Stage, pipelines, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from tree_sitter import Node

    from agentgate_hooks.shell.commands import Command, Step
    from agentgate_hooks.shell.dialect import Dialect
    from agentgate_hooks.shell.words import Expander

    Ends = tuple[Scope | None, Scope | None]
    """The scope after success and after failure; None where that cannot happen."""

MAX_ROUNDS = 100


class Flow(ABC):
    """Each method adds steps to `out`. What a single command means is left to the Reader."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.commands: list[Command] = []
        self.functions: dict[str, Node] = {}
        self.repeating = self.testing = 0

    @abstractmethod
    def stage(self, stage: Stage, scope: Scope, streams: Streams, out: list[Step]) -> Ends: ...

    @abstractmethod
    def expander(self, scope: Scope, out: list[Step]) -> Expander: ...

    @abstractmethod
    def output(self, since: int) -> str: ...

    def sequence(self, nodes: Sequence[Node], scope: Scope, streams: Streams, out: list[Step]) -> Ends:
        ends: Ends = (scope, scope)
        for at, node in enumerate(nodes):
            if not node.is_named:
                continue
            scope = merged(*ends) or scope
            if at + 1 < len(nodes) and nodes[at + 1].type == "&":
                self.maybe_run([node], scope, streams, out)
                ends = (scope, scope)
            else:
                ends = self.statement(node, scope, streams, out)
        return ends

    def maybe_run(self, nodes: Sequence[Node], scope: Scope, streams: Streams, out: list[Step]) -> Scope:
        """Read statements that may not run, or may run in the background. Return the scope that is true either way."""
        steps: list[Step] = []
        ends = self.sequence(nodes, scope, streams, steps)
        out += perhaps(steps)
        return merged(scope, *ends) or scope

    def statement(self, node: Node, scope: Scope, streams: Streams, out: list[Step]) -> Ends:
        chain = pipelines(node)
        ok: Scope | None = None
        failed: Scope | None = None
        for pipeline in chain:
            steps: list[Step] = []
            tested = pipeline is not chain[-1] or pipeline.negated
            self.testing += tested
            start = {"&&": ok, "||": failed}.get(pipeline.operator) or merged(ok, failed) or scope
            now_ok, now_failed = self.pipeline(pipeline, start, streams, steps)
            self.testing -= tested
            if start.variables.get(STOPS_ON_ERROR) == "yes" and not (tested or self.testing):
                steps.append(When([], [LEAVES]))
                now_failed = None
            if pipeline.operator == "&&":
                out.append(When(steps, []))
                ok, failed = now_ok, merged(failed, now_failed)
            elif pipeline.operator == "||":
                out.append(When([], steps))
                ok, failed = merged(ok, now_ok), now_failed
            else:
                out += steps
                ok, failed = now_ok, now_failed
        return ok, failed

    def pipeline(self, pipeline: Pipeline, scope: Scope, streams: Streams, out: list[Step]) -> Ends:
        ends: Ends = (scope, scope)
        if len(pipeline.stages) == 1:
            ends = self.stage(pipeline.stages[0], scope, streams, out)
        else:
            first, piped = len(self.commands), streams.copy()
            for stage in pipeline.stages:
                since, block = len(self.commands), Block([])
                piped.outputs = streams.outputs if stage is pipeline.stages[-1] else []
                last = self.stage(stage, scope, piped, block.steps)
                out.append(block)
                piped = Streams(self.output(since), self.commands[first:])
            # zsh runs the last stage in the shell itself, and not in a subshell.
            if _changes_known_values(scope, merged(*last) or scope) and self.dialect.is_zsh():
                ends = last
        if pipeline.negated:
            out.append(When([FAILS], [SUCCEEDS]))
            return ends[1], ends[0]
        return ends

    def compound(self, node: Node, scope: Scope, streams: Streams, out: list[Step]) -> Ends:
        kind, children = node.type, node.children
        if kind == "compound_statement" and children[0].type == "{":
            return self.sequence(children, scope, streams, out)
        if kind == "if_statement":
            return self.condition(children, scope, streams, out)
        if kind == "subshell":
            out.append(block := Block([]))
            self.sequence(children, scope, streams, block.steps)
        elif kind == "function_definition":
            self.functions[text_of(node.named_children[0])] = node.child_by_field_name("body") or node
        elif kind in ("for_statement", "while_statement", "c_style_for_statement"):
            scope = self.loop(node, scope, streams, out)
        elif kind in ("case_statement", "case_item", "ERROR"):
            for child in node.named_children:
                scope = self.maybe_run([child], scope, streams, out)
        else:
            out.append(self.test(node, self.expander(scope, out)))
        return scope, scope

    def test(self, node: Node, expander: Expander) -> str:
        """Return any other statement's status. It is known for `[ -z "..." ]` and `[ -n "..." ]` of known text."""
        parts = node.named_children[0].children if node.type == "test_command" and node.named_children else []
        if len(parts) != 2 or text_of(parts[0]) not in ("-z", "-n") or parts[1].type != "string":
            expander.value(node)
            return EITHER
        value = expander.value(parts[1])
        if UNKNOWN in value:
            return EITHER
        return SUCCEEDS if bool(value) == (text_of(parts[0]) == "-n") else FAILS

    def condition(self, nodes: list[Node], scope: Scope, streams: Streams, out: list[Step]) -> Ends:
        kinds = [node.type for node in nodes]
        then = kinds.index("then") if "then" in kinds else len(nodes)
        rest = next((at for at, kind in enumerate(kinds) if kind in ("elif_clause", "else_clause")), len(nodes))
        self.testing += 1
        ok, failed = self.sequence(nodes[:then], scope, streams, out)
        self.testing -= 1
        out.append(when := When([], [SUCCEEDS]))
        taken = self.sequence(nodes[then:rest], ok or scope, streams, when.succeeded)
        other: Ends = (failed, None)
        if rest < len(nodes):
            follow = self.condition if kinds[rest] == "elif_clause" else self.sequence
            other = follow([*nodes[rest].children, *nodes[rest + 1 :]], failed or scope, streams, when.failed)
        return merged(taken[0], other[0]), merged(taken[1], other[1])

    def loop(self, node: Node, scope: Scope, streams: Streams, out: list[Step]) -> Scope:
        body = node.child_by_field_name("body")
        nodes = [*(node.children_by_field_name("condition") if node.type == "while_statement" else ())]
        nodes += body.children if body else ()
        if variable := node.child_by_field_name("variable"):
            name, given = text_of(variable), node.children_by_field_name("value")
            values = self.expander(scope, out).words(given) if given else [UNKNOWN]
            if len(values) <= MAX_ROUNDS and not any(UNKNOWN in value for value in values):
                leaves = any(word in text_of(node) for word in ("break", "continue"))
                for value in values:
                    steps: list[Step] = []
                    scope = merged(*self.sequence(nodes, scope.setting({name: value}), streams, steps)) or scope
                    out += perhaps(steps) if leaves else steps
                return scope
            scope = scope.setting({name: UNKNOWN})
        elif node.type == "c_style_for_statement":
            counters = text_of(node).partition(";")[0].replace("(", " ").replace("=", " ").split()
            scope = scope.setting(dict.fromkeys(counters, UNKNOWN))
        self.repeating += 1
        after = self.maybe_run(nodes, scope, streams, out)
        if after.folders != scope.folders or after.variables != scope.variables:  # a later round starts elsewhere
            after = self.maybe_run(nodes, after, streams, out)
        self.repeating -= 1
        return after


def _changes_known_values(before: Scope, after: Scope) -> bool:
    return before.folders != after.folders or any(after.value(name) != old for name, old in before.variables.items())

"""Parse with tree-sitter-bash, and correct what it gets wrong about line ends and precedence."""

from __future__ import annotations

import re
import sys
from importlib.machinery import PathFinder

from agentgate_hooks.shell import MAX_TEXT
from agentgate_hooks.shell.commands import Unreadable
from agentgate_hooks.shell.normalize import normalize

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from tree_sitter import Node, Parser

    from agentgate_hooks.shell.dialect import Dialect

_ON_ONE_LINE = frozenset(("command", "file_redirect", "redirected_statement", "declaration_command", "unset_command"))
# The parser wants UTF-8, and its scanner looks code points up in a table of 256, so a large one can crash the process.
# Each byte beyond ASCII therefore travels through it as two Latin-1 letters, one for each hexadecimal digit.
_HIDE = {byte: chr(0xE0 + byte // 16) + chr(0xE0 + byte % 16) for byte in range(0x80, 0x100)}
_SHOW = {0xE0 + digit: f"{digit:x}" for digit in range(16)}
_UNENCODABLE = "[\ud800-\udc7f\udd00-\udfff]"
_CHAINS = frozenset(("list", "pipeline", "redirected_statement", "negated_command"))


def _binding(package: str) -> Any:
    """Return a package's private compiled module: the two __init__ files take longer to import than a hook call.

    If it has moved, the package itself is imported.
    """
    name = f"{package}._binding"
    if name not in sys.modules:
        outer = PathFinder.find_spec(package)
        spec = outer and PathFinder.find_spec(name, outer.submodule_search_locations)
        module = spec and spec.loader and spec.loader.create_module(spec)
        if not (spec and spec.loader and module):
            return __import__(package)
        spec.loader.exec_module(module)
        sys.modules[name] = module
    return sys.modules[name]


_PARSER: Parser = _binding("tree_sitter").Parser(
    _binding("tree_sitter").Language(_binding("tree_sitter_bash").language())
)


def parse(text: str, dialect: Dialect) -> Node:
    if len(text) > MAX_TEXT:
        raise Unreadable(f"it is longer than {MAX_TEXT // 2**20} MB")
    source = _encoded(normalize(text, dialect) + "\n")
    root = _PARSER.parse(source).root_node
    # After some pipelines the next line is taken for more arguments.
    if ends := sorted(_swallowed_line_ends(root, source)):
        pieces = [source[start:end] for start, end in zip([0, *ends], [*ends, len(source)], strict=True)]
        root = _PARSER.parse(b" ;".join(pieces)).root_node
    return root


def _swallowed_line_ends(root: Node, source: bytes) -> Iterator[int]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if source.find(b"\n", node.start_byte, node.end_byte) < 0:
            continue
        children = node.children
        waiting += children
        if node.type in _ON_ONE_LINE:
            for before, after in zip(children, children[1:], strict=False):  # noqa: RUF007
                if (end := source.find(b"\n", before.end_byte, after.start_byte + 1)) >= 0:
                    yield end


def text_of(node: Node) -> str:
    return decoded(node.text or b"")


def _encoded(text: str) -> bytes:
    if not text.isascii():
        raw = re.sub(_UNENCODABLE, "\ufffd", text).encode(errors="surrogateescape")
        text = raw.decode("latin-1").translate(_HIDE)
    return text.encode()


def decoded(source: bytes) -> str:
    def shown(letters: re.Match[str]) -> str:
        return bytes.fromhex(letters[0].translate(_SHOW)).decode(errors="surrogateescape")

    text = source.decode(errors="replace")
    return text if text.isascii() else re.sub("(?:[\xe0-\xef]{2})+", shown, text)


class Stage:
    """One part of a pipeline, with the redirections that follow it."""

    def __init__(self, node: Node | None) -> None:
        self.node = node
        self.redirects: list[Node] = []


class Pipeline:
    def __init__(self, operator: str) -> None:
        self.operator, self.negated = operator, False
        self.stages: list[Stage] = []


def pipelines(statement: Node) -> list[Pipeline]:
    """Regroup a statement as bash does. Of the tree's `|`, `&&` and `>`, only the order can be trusted."""
    found, waiting = [Pipeline("")], [statement]
    while waiting:
        node, last = waiting.pop(), found[-1]
        if node.type in _CHAINS:
            waiting += reversed(node.children)
        elif node.type in ("&&", "||"):
            found.append(Pipeline(node.type))
        elif node.type == "!":
            last.negated = not last.negated
        elif node.type == "file_redirect":
            last.stages = last.stages or [Stage(None)]
            last.stages[-1].redirects.append(node)
        elif node.is_named:
            last.stages.append(Stage(node))
    return found

"""Expand words as bash does: quotes, variables, substitutions, braces, `~`, splitting and globs."""

from __future__ import annotations

import re

from agentgate_hooks.shell.commands import UNKNOWN
from agentgate_hooks.shell.scope import SEPARATOR, Scope
from agentgate_hooks.shell.syntax import decoded, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from tree_sitter import Node

MAX_WORDS = 2000
HOLE = "\ue000\ue001"
"""How UNKNOWN is spelled in text that is parsed again, as the argument of `sh -c` is."""
# A quoted character is carried as a lone surrogate, which no real text holds, until the expansions are over.
_EMPTY = "\ud8fe"
_PROTECT = {ord(char): 0xD800 + ord(char) for char in " \t\n*?[]{},~"}
_NO_BRACES = {code: hidden for code, hidden in _PROTECT.items() if chr(code) in "{},~"}
_REVEAL: dict[int, int | str] = {**{hidden: code for code, hidden in _PROTECT.items()}, ord(_EMPTY): ""}
_LITERALLY = {**_REVEAL, **{_PROTECT[ord(char)]: f"[{char}]" for char in "*?["}}
_ESCAPES = dict(zip("abefnrtv\\'\"", "\a\b\x1b\f\n\r\t\v\\'\"", strict=True))
_SUBSTITUTIONS = ("command_substitution", "process_substitution")


class Expander:
    """`substitute` reads the commands of a substitution, and gives what they print."""

    def __init__(self, scope: Scope, substitute: Callable[[Node], str]) -> None:
        self.scope, self.substitute = scope, substitute

    def words(self, nodes: Iterable[Node]) -> list[str]:
        spelled, end = [""], -1
        for node in nodes:  # the tree sometimes splits a word that has no blank in it
            spelled.append(
                (spelled.pop() if node.start_byte == end else "") + self._encode(node).replace(HOLE, UNKNOWN)
            )
            end = node.end_byte
        fields = [
            field
            for word in spelled
            for choice in _braces(word)
            for field in re.split(f"[ \t\n{SEPARATOR}]", self._home(choice))
        ]
        return [word for field in fields if field for word in self._glob(field)]

    def value(self, node: Node | None) -> str:
        """One word that is neither split nor globbed, as on the right of an assignment."""
        if node and node.type == "array":
            return SEPARATOR.join(self.words(node.named_children))
        return self._home(self._encode(node)).translate(_REVEAL).replace(HOLE, UNKNOWN) if node else ""

    def search(self, node: Node) -> None:
        """Read the substitutions in a node whose own value does not matter."""
        waiting = list(reversed(node.named_children))
        while waiting:
            if (child := waiting.pop()).type in _SUBSTITUTIONS:
                self.substitute(child)
            else:
                waiting += reversed(child.named_children)

    def _encode(self, node: Node) -> str:
        kind = node.type
        if kind in ("concatenation", "command_name"):
            return "".join(map(self._encode, node.children))
        if kind == "raw_string":
            return _EMPTY + text_of(node)[1:-1].translate(_PROTECT)
        if kind == "ansi_c_string":
            return _EMPTY + unescaped(text_of(node)[2:-1]).translate(_PROTECT)
        if kind == "string":
            text = self._string(node)
            return text.translate(_PROTECT) if text or text_of(node) in ('"$@"', '"${@}"') else _EMPTY
        if kind == "brace_expression" or not node.named_children:
            return text_of(node)
        text = self._expand(node)
        return UNKNOWN if "IFS" in self.scope.variables else text.translate(_NO_BRACES)

    def _string(self, node: Node) -> str:
        source, at, pieces = node.text or b"", 1, []
        for child in node.named_children:
            if child.type != "string_content":
                # The tree counts blanks before a `$` as part of the expansion.
                start = source.find(b"$", child.start_byte - node.start_byte)
                pieces += [_in_quotes(source[at:start]), self._expand(child)]
                at = child.end_byte - node.start_byte
        return "".join([*pieces, _in_quotes(source[at:-1])])

    def _expand(self, node: Node) -> str:
        if node.type in _SUBSTITUTIONS:
            return self.substitute(node)
        self.search(node)
        found = re.fullmatch(r"\s*\$(?:(\w+|[@*])|\{(\w+|[@*])(\[[@*]\])?(?:(:?[-?=]).*)?\})", text_of(node))
        if not found:
            return UNKNOWN
        name = found[1] or found[2]
        value = self.scope.value(name)
        if found[4] and not value:
            return UNKNOWN
        return value if found[3] or name == "@" else value.partition(SEPARATOR)[0]

    def _home(self, word: str) -> str:
        if word == "~" or word.startswith("~/"):
            return self.scope.value("HOME").translate(_PROTECT) + word[1:]
        return word

    def _glob(self, field: str) -> list[str]:
        plain = field.translate(_REVEAL)
        if UNKNOWN in field + self.scope.folder or not any(char in field for char in "*?["):
            return [plain]
        from glob import iglob
        from itertools import islice

        names = list(islice(iglob(field.translate(_LITERALLY), root_dir=self.scope.folder), MAX_WORDS + 1))
        return [UNKNOWN] if len(names) > MAX_WORDS else sorted(names) or [plain]


def _in_quotes(source: bytes) -> str:
    return re.sub(r"""\\([$`"\\])""", r"\1", decoded(source))


def unescaped(text: str) -> str:
    """Text with the backslash escapes of `$'...'`, printf and `echo -e` replaced."""

    def character(found: re.Match[str]) -> str:
        code = found[1]
        if code[0] in "01234567":
            return chr(int(code, 8)).replace(UNKNOWN, "\n")
        if len(code) > 1:
            return chr(min(int(code[1:], 16), 0x10FFFF))
        return _ESCAPES.get(code, found[0])

    return re.sub(r"(?s)\\([0-7]{1,3}|x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8}|.)", character, text)


def _braces(word: str) -> list[str]:
    done: list[str] = []
    waiting = [word]
    while waiting:
        word = waiting.pop()
        found = "{" in word and re.search(r"\{(?:([^{},]*,[^{}]*)|(\d{1,9})\.\.(\d{1,9}))\}", word)
        if not found:
            done.append(word)
            continue
        if found[1]:
            choices = found[1].split(",")
        else:
            first, last = int(found[2]), int(found[3])
            step = 1 if first <= last else -1
            choices = [str(n) for n in range(first, last + step, step)[: MAX_WORDS + 1]]
        waiting += [word[: found.start()] + choice + word[found.end() :] for choice in reversed(choices)]
        if len(done) + len(waiting) > MAX_WORDS:
            return [UNKNOWN]
    return done

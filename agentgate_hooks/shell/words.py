"""Expand words as the shell does: quotes, variables, substitutions, braces, `~`, splitting and globs."""

from __future__ import annotations

import re

from agentgate_hooks.shell.commands import UNKNOWN
from agentgate_hooks.shell.normalize import HOLE, ZSH_GLOB
from agentgate_hooks.shell.scope import GLOB_OPTIONS, SEPARATOR, Scope
from agentgate_hooks.shell.syntax import decoded, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from tree_sitter import Node

    from agentgate_hooks.shell.dialect import Dialect

MAX_WORDS = 2000
# A quoted character is carried as a lone surrogate, which no real text holds, until the expansions are over.
_EMPTY = "\ud8fe"
_PROTECT = {ord(char): 0xD800 + ord(char) for char in " \t\n*?[]{},~"}
_NO_BRACES = {code: hidden for code, hidden in _PROTECT.items() if chr(code) in "{},~"}
_REVEAL: dict[int, int | str] = {**{hidden: code for code, hidden in _PROTECT.items()}, ord(_EMPTY): ""}
_LITERALLY = {**_REVEAL, **{_PROTECT[ord(char)]: f"[{char}]" for char in "*?["}}
_ESCAPES = dict(zip("abefnrtv\\'\"", "\a\b\x1b\f\n\r\t\v\\'\"", strict=True))
_TILDES = {"~": "HOME", "~+": "PWD", "~-": "OLDPWD"}
_SUBSTITUTIONS = ("command_substitution", "process_substitution")


class Expander:
    """`substitute` reads the commands of a substitution, and returns what they print."""

    def __init__(self, scope: Scope, dialect: Dialect, substitute: Callable[[Node], str]) -> None:
        self.scope, self.dialect, self.substitute = scope, dialect, substitute

    def words(self, nodes: Iterable[Node]) -> list[str]:
        encoded, end = [""], -1
        for node in nodes:  # the tree sometimes splits a word that has no blank in it
            encoded.append(
                (encoded.pop() if node.start_byte == end else "") + self._encode(node).replace(HOLE, UNKNOWN)
            )
            end = node.end_byte
        fields = [
            field
            for word in encoded
            for choice in _braces(word)
            for field in re.split(f"[ \t\n{SEPARATOR}]", self._home(choice))
        ]
        return [word for field in fields if field for word in self._glob(field)]

    def value(self, node: Node | None) -> str:
        """Return one word that is neither split nor globbed, as on the right of an assignment."""
        if node and node.type == "array":
            return SEPARATOR.join(self.words(node.named_children))
        text = self._home(self._encode(node)).translate(_REVEAL) if node else ""
        return text.replace(HOLE, UNKNOWN).replace(ZSH_GLOB, UNKNOWN)

    def search(self, node: Node) -> None:
        """Read the substitutions in a node whose own value does not matter."""
        waiting = list(reversed(node.named_children))
        while waiting:
            if (child := waiting.pop()).type in _SUBSTITUTIONS:
                self.substitute(child)
            else:
                waiting += reversed(child.named_children)

    def _encode(self, node: Node) -> str:
        """Return a node's text with its variables and substitutions expanded, and its quoted characters protected."""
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
        if kind not in _SUBSTITUTIONS and any(char in text for char in " \t\n*?[") and self.dialect.is_zsh():
            return text.translate(_PROTECT)  # zsh neither splits nor globs a variable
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
        if found[3] or name == "@" or SEPARATOR not in value or self.dialect.is_zsh():
            return value
        return value.partition(SEPARATOR)[0]  # to bash, an array's bare name is its first member

    def _home(self, word: str) -> str:
        start, slash, rest = word.partition("/")
        return self.scope.value(_TILDES[start]).translate(_PROTECT) + slash + rest if start in _TILDES else word

    def _glob(self, field: str) -> list[str]:
        plain = field.translate(_REVEAL)
        has_wildcard = any(char in field for char in "*?[")
        other_rules = GLOB_OPTIONS in self.scope.variables and (has_wildcard or field.startswith("^"))
        if ZSH_GLOB in field or "[[:" in field or other_rules:
            return [_any_match(plain)]
        if UNKNOWN in field + self.scope.folder or not has_wildcard:
            return [plain]
        from agentgate_hooks.shell import globs

        pattern = field.translate(_LITERALLY).replace("***/", "**/")
        recursive = "**/" in pattern and self.dialect.is_zsh()
        names = globs.expand(pattern, self.scope.folder, MAX_WORDS, recursive=recursive)
        return [UNKNOWN] if names is None else names or [plain]


def _any_match(glob: str) -> str:
    """Return an unknown name in the folder that a glob starts in."""
    literal = re.split(f"[*?[^]|{ZSH_GLOB}", glob)[0]
    return literal[: literal.rfind("/") + 1] + UNKNOWN


def _in_quotes(source: bytes) -> str:
    return re.sub(r"""\\([$`"\\])""", r"\1", decoded(source))


def unescaped(text: str) -> str:
    """Return text with the backslash escapes of `$'...'`, printf and `echo -e` replaced."""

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
        found = "{" in word and re.search(r"\{(?:([^{},]*,[^{}]*)|(0|[1-9]\d{0,8})\.\.(0|[1-9]\d{0,8}))\}", word)
        if not found:
            # Ranges of letters, or with a step or a sign, are not worked out.
            done.append(re.sub(r"\{-?\w+\.\.-?\w+(?:\.\.-?\d+)?\}", UNKNOWN, word) if "{" in word else word)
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

"""Rewrite the forms that tree-sitter-bash misreads into others that mean the same.

Comments and line continuations go, a backslash becomes quotes, backticks become `$( )`, and a here-document or
here-string becomes a quoted word after `<` on the descriptor TEXT_INPUT. When a line is read as zsh, its own forms
become bash's, or unknown text.
"""

from __future__ import annotations

import re

from agentgate_hooks.shell.commands import MAX_NESTING, Unreadable
from agentgate_hooks.shell.dialect import Dialect

TEXT_INPUT = "9999"
MAX_WORDS = 30_000
TOO_DEEP = f"it nests more than {MAX_NESTING} deep"

HOLE = "\ue000\ue001"
"""How UNKNOWN is spelled in text that is parsed, as the argument of `sh -c` is."""
ZSH_GLOB = "\ue000\ue002"
"""Replaces a part of a glob that only zsh knows: `(a|b)`, `<1-9>`, or the qualifier in `*(.)`."""

# These are compiled only when they are used, as few lines need them all.
_IN_CODE = (
    r"""\\.|\$'(?:[^'\\]|\\.)*'|'[^']*'|\$?"|\$[({]|<<<|<<-?|[`#()}\n]"""
    r"|(?<![^\s;&|(])(?:\{(?=\w+,)|-(?= +(?:\{|[0-9]+[<>]))|(?:=[=~]|\$|\[\[?|\]\]?)(?![^\s;&|)]))"
)
_IN_QUOTES = r"""\\.|\$[({]|[`"]"""
_ZSH_VARIABLE = r"(?P<variable>\$[=~^]+\w+|\$[A-Za-z_]\w*(?:\[[^]$`\n]{0,99}\]|:[aAehlqQrtu]))"
_ZSH_GLOB = r"(?P<glob>(?<=[^\s$<>=;&|(){`])\([^()$`\n]{1,200}\)|(?<=[^\s;&|(] )\([^\s()|$`]*\|[^\s()$`]*\)|<\d*-\d*>)"
_ZSH_OPERATOR = r"(?P<operator>(?:&>>?|>>?&?)[!|]|>>&|(?<![&|])&[!|]|(?<= )=(?=\())"
_ZSH_CLOSING_BRACE = r"(?P<brace>(?<=[^\s;&{] )\}(?![^\s;&|)]))"
_ZSH_IN_CODE = f"{_ZSH_VARIABLE}|{_ZSH_GLOB}|{_ZSH_OPERATOR}|{_ZSH_CLOSING_BRACE}|{_IN_CODE}"
_ZSH_IN_QUOTES = f"{_ZSH_VARIABLE}|{_IN_QUOTES}"
_ZSH_MARKS = ("$", "(", "<", "}", "!", ">|", "&|", ">>&")
"""Each of those forms holds one of these."""
_ZSH_OPERATORS = {">>&": "&>>", "=": "<"}
# The tree takes a brace that starts a command's name for a group.
_REPLACEMENTS = {"<<<": f" {TEXT_INPUT}<", "{": "''{"}
# It takes these for operators even where they are a command's arguments.
_OPERATORS = ("-", "==", "=~", "$")
_DELIMITER = r"""[ \t]*((?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;&|<>()'"\\])+)"""
_BACKTICKS = r"(?s)((?:[^`\\]|\\.)*)`"


def normalize(text: str, dialect: Dialect, depth: int = 0) -> str:
    normalizer = _Normalizer(text, dialect, depth)
    normalizer.code("")
    return "".join(normalizer.out)


def quoted(text: str) -> str:
    return "'" + text.replace("'", "'\"'\"'") + "'"


def _for_bash(found: re.Match[str]) -> str:
    """Return what stands for one of zsh's own forms."""
    if found.lastgroup == "operator":
        return _ZSH_OPERATORS.get(found[0], found[0].rstrip("!|"))
    if found.lastgroup == "brace":  # it ends a group without the semicolon that bash needs
        return "; }"
    return ZSH_GLOB if found.lastgroup == "glob" else HOLE


class _Normalizer:
    def __init__(self, text: str, dialect: Dialect, depth: int) -> None:
        self.dialect, self.may_have_zsh = dialect, any(mark in text for mark in _ZSH_MARKS)
        self.text, self.at, self.depth, self.words = text, 0, depth, 0
        self.open_tests = 0
        """How many `[` and `[[` are not yet closed."""
        self.out: list[str] = []
        self.subshells: set[int] = set()
        self.pending: list[tuple[int, str, bool]] = []

    def take(self, pattern: str, with_zsh: str | None) -> str:
        """Copy the text before the next token, and return the token. zsh's own forms are translated on the way."""
        with_zsh = with_zsh if self.may_have_zsh else None
        while True:
            found = re.compile(with_zsh or pattern, re.DOTALL).search(self.text, self.at)
            if not (found and found.lastgroup):
                break
            if not self.dialect.is_zsh():
                found = re.compile(pattern, re.DOTALL).search(self.text, self.at)
                break
            self.copy_until(found.start(), pattern == _IN_CODE)
            self.out.append(_for_bash(found))
            self.at = found.end()
        start, end = found.span() if found else (len(self.text), len(self.text))
        self.copy_until(start, pattern == _IN_CODE)
        self.at = end
        return self.text[start:end]

    def copy_until(self, end: int, unquoted: bool) -> None:
        text = self.text[self.at : end]
        self.words += 1 + (sum(map(text.count, " ;&|")) if unquoted else 0)
        if self.words > MAX_WORDS:
            raise Unreadable(f"it has more than about {MAX_WORDS:,} words outside quotes")
        if text:
            self.out.append(text)

    def code(self, closer: str, arithmetic: bool = False) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise Unreadable(TOO_DEEP)
        with_zsh = None if arithmetic or closer == "}" else _ZSH_IN_CODE
        while (token := self.take(_IN_CODE, with_zsh)) and token != closer:
            if (closer == "}" and token[0] in "#(<") or (arithmetic and token[0] in "<#"):
                self.out.append(token)
            elif token == "(":
                self.brackets(arithmetic)
            elif token in _OPERATORS and not (arithmetic or closer == "}" or self.open_tests):
                self.out.append(quoted(token))
            else:
                self.token(token)
        self.out.append(token)
        self.depth -= 1

    def brackets(self, arithmetic: bool) -> None:
        """As for bash, `((` starts arithmetic only if the inner bracket closes right before the outer one."""
        start, slot = self.at, len(self.out)
        if not arithmetic and self.text[start - 2 : start] == "((" and start not in self.subshells:
            self.out.append("(")
            self.code(")", True)
            if self.text.startswith(")", self.at):
                return
            self.subshells.add(start)
            self.at, self.out = start, self.out[:slot]
        self.out.append(" (" if start in self.subshells else "(")
        self.code(")", arithmetic)

    def token(self, token: str) -> None:
        if token[0] == "\\":
            self.out.append("" if token[-1] == "\n" else quoted(token[-1]))
        elif token in ('"', '$"'):
            self.string('"')
        elif token in ("$(", "${", "`"):
            self.expansion(token, "")
        elif token == "#" and self.starts_word():
            end = self.text.find("\n", self.at)
            self.at = len(self.text) if end < 0 else end
        elif token[0] in "[]":
            self.open_tests = max(0, self.open_tests + (1 if token[0] == "[" else -1))
            self.out.append(token)
        elif token in _REPLACEMENTS:
            self.out.append(_REPLACEMENTS[token])
        elif token in ("<<", "<<-") and (found := re.compile(_DELIMITER).match(self.text, self.at)):
            self.pending.append((len(self.out), found[1], token == "<<-"))
            self.out.append(
                token + found[0]
            )  # stays if the end is missing, and the text is then searched for git commands
            self.at = found.end()
        else:
            self.out.append(token)
            if token == "\n":
                self.documents()

    def starts_word(self) -> bool:
        before = next((piece for piece in reversed(self.out) if piece), " ")
        return before[-1] in " \t\n;&|("

    def string(self, closer: str) -> None:
        self.out.append('"')
        while (token := self.take(_IN_QUOTES, _ZSH_IN_QUOTES)) and token != closer:
            if token[0] == "\\":
                self.out.append("" if token[1] == "\n" else '\\\\\\"' if token[1] == '"' and not closer else token)
            elif token == '"':
                self.out.append('\\"')
            else:
                self.expansion(token, closer)
        self.out.append(token if closer else '"')

    def expansion(self, token: str, quote: str) -> None:
        if token != "`":
            self.out.append(token)
            outer, self.pending = self.pending, []
            self.code(")" if token == "$(" else "}")
            self.pending = outer
        elif found := re.compile(_BACKTICKS).match(self.text, self.at):
            inner = re.sub(rf"\\([`$\\{quote}])", r"\1", found[1])
            self.out += ["$( ", normalize(inner, self.dialect, self.depth) if inner.strip() else ":", "\n)"]
            self.at = found.end()
        else:
            self.out.append(token)

    def documents(self) -> None:
        """Move each waiting here-document's body to where it was announced."""
        pending, self.pending = self.pending, []
        for slot, word, strips in pending:
            delimiter = re.sub(r"""\\(.)|['"]""", r"\1", word)
            tabs = "\t*" if strips else ""
            end = re.compile(rf"^{tabs}{re.escape(delimiter)}(?:$\n?|(?=\)))", re.MULTILINE).search(self.text, self.at)
            if not end:
                return
            body, self.at = self.text[self.at : end.start()], end.end()
            body = re.sub(r"(?m)^\t+", "", body) if strips else body
            body = body.removesuffix("\n")  # a here-string gets it back
            if delimiter == word:
                inner = _Normalizer(body, self.dialect, self.depth)
                inner.string("")
                spelled = "".join(inner.out)
            else:  # one token however many quotes it holds
                spelled = "$'" + body.replace("\\", "\\\\").replace("'", "\\'") + "'"
            self.out[slot] = f" {TEXT_INPUT}<{spelled} "

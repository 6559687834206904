"""Write the forms that tree-sitter-bash misreads in another way, which means the same to bash.

Comments and line continuations go, a backslash becomes quotes, backticks become `$( )`, and a here-document or
here-string becomes a quoted word after `<` on the descriptor TEXT_INPUT.
"""

from __future__ import annotations

import re

from agentgate_hooks.shell.commands import MAX_NESTING, Unreadable

TEXT_INPUT = "9999"
MAX_WORDS = 30_000
TOO_DEEP = f"it nests more than {MAX_NESTING} deep"

_IN_CODE = re.compile(
    r"""\\.|\$'(?:[^'\\]|\\.)*'|'[^']*'|\$?"|\$[({]|<<<|<<-?|[`#()}\n]|(?<= )-(?= +\{)|(?<![^\s;&|(])\{(?=\w+,)""",
    re.DOTALL,
)
_IN_QUOTES = re.compile(r"""\\.|\$[({]|[`"]""", re.DOTALL)
# The tree drops a lone dash before a brace, and takes a brace that starts a command's name for a group.
_OTHERWISE = {"<<<": f" {TEXT_INPUT}<", "-": "'-'", "{": "''{"}
_DELIMITER = re.compile(r"""[ \t]*((?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;&|<>()'"\\])+)""")
_BACKTICKS = re.compile(r"((?:[^`\\]|\\.)*)`", re.DOTALL)


def normalize(text: str, depth: int = 0) -> str:
    normalizer = _Normalizer(text, depth)
    normalizer.code("")
    return "".join(normalizer.out)


def quoted(text: str) -> str:
    return "'" + text.replace("'", "'\"'\"'") + "'"


class _Normalizer:
    def __init__(self, text: str, depth: int) -> None:
        self.text, self.at, self.depth, self.words = text, 0, depth, 0
        self.out: list[str] = []
        self.subshells: set[int] = set()
        self.pending: list[tuple[int, str, bool]] = []

    def take(self, pattern: re.Pattern[str]) -> str:
        """Copy the text before the next token, and give the token."""
        found = pattern.search(self.text, self.at)
        start, end = found.span() if found else (len(self.text), len(self.text))
        self.words += 1 + (sum(self.text.count(char, self.at, start) for char in " ;&|") if pattern is _IN_CODE else 0)
        if self.words > MAX_WORDS:
            raise Unreadable(f"it has more than about {MAX_WORDS:,} words outside quotes")
        if start > self.at:
            self.out.append(self.text[self.at : start])
        self.at = end
        return self.text[start:end]

    def code(self, closer: str, arithmetic: bool = False) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise Unreadable(TOO_DEEP)
        while (token := self.take(_IN_CODE)) and token != closer:
            if (closer == "}" and token[0] in "#(<") or (arithmetic and token[0] in "<#"):
                self.out.append(token)
            elif token == "(":
                self.brackets(arithmetic)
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
        elif token in _OTHERWISE:
            self.out.append(_OTHERWISE[token])
        elif token in ("<<", "<<-") and (found := _DELIMITER.match(self.text, self.at)):
            self.pending.append((len(self.out), found[1], token == "<<-"))
            self.out.append(token + found[0])  # stays if the end is missing, and the net then takes over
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
        while (token := self.take(_IN_QUOTES)) and token != closer:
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
        elif found := _BACKTICKS.match(self.text, self.at):
            inner = re.sub(rf"\\([`$\\{quote}])", r"\1", found[1])
            self.out += ["$( ", normalize(inner, self.depth) if inner.strip() else ":", "\n)"]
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
                inner = _Normalizer(body, self.depth)
                inner.string("")
                spelled = "".join(inner.out)
            else:  # one token however many quotes it holds
                spelled = "$'" + body.replace("\\", "\\\\").replace("'", "\\'") + "'"
            self.out[slot] = f" {TEXT_INPUT}<{spelled} "

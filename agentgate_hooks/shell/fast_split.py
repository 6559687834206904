"""Split a line into commands without the parser, which costs more to load than the rest of a hook call.

It understands quotes, comments, operators, redirections and substitutions. It expands nothing, and follows no `cd`.
"""

from __future__ import annotations

from agentgate_hooks.shell.commands import MAX_NESTING, UNKNOWN, Command
from agentgate_hooks.shell.programs import READ_ONLY, names
from agentgate_hooks.shell.rough import TO_NOWHERE

MAX_LENGTH = 20_000
"""The parser is faster for a longer line."""
_NEEDS_PARSER = frozenset("'\"$`\\(){}<>*?[]~#!&\r\0")
_OPERATORS = dict.fromkeys(map(ord, "&|\n"), ";")
_BEFORE_A_COMMAND = names("! { } if then elif else fi while until do done")
_CHANGES_THE_READING = names("for case select function eval source . alias trap cd chdir pushd popd")


def split(text: str, folder: str) -> list[Command]:
    """Return every command in the text, those in substitutions included.

    A variable or a substitution is UNKNOWN in its word. Text that it cannot follow adds a command named UNKNOWN.
    """
    if len(text) > MAX_LENGTH:
        return [Command([UNKNOWN], folder)]
    splitter = _Splitter(text, folder)
    splitter.read_until("")
    return splitter.commands


def plain_commands(text: str, folder: str) -> list[Command] | None:
    """Return just what the reader would for literal words joined by `&&`, `||`, `|` or `;`. None for any other line."""
    if len(text) > MAX_LENGTH or not text.isascii() or not text.replace("\n", "").replace("\t", "").isprintable():
        return None
    bare = f"{_without_quoted(text)} "
    for redirection in TO_NOWHERE:
        bare = bare.replace(f" {redirection} ", " ")
    if not _NEEDS_PARSER.isdisjoint(bare.replace("&&", ";")):
        return None
    first_words = [part.split()[0] for part in bare.translate(_OPERATORS).split(";") if part.strip()]
    if not _BEFORE_A_COMMAND.isdisjoint(first_words):
        return None
    if ("'" in text or '"' in text) and not READ_ONLY.issuperset(first_words):
        return None  # any other program may take quoted text for code, as `python -c` does
    commands = [Command(it.words, folder, it.variables) for it in split(text, folder) if it.words or it.variables]
    return None if any(map(_may_start_others, commands)) else commands


def _without_quoted(text: str) -> str:
    """Return text with `_` for each quoted part, up to the first whose meaning is not literal."""
    bare = ""
    while starts := [at for at in (text.find("'"), text.find('"')) if at >= 0]:
        quote = text[start := min(starts)]
        inside, closed, rest = text[start + 1 :].partition(quote)
        expands = quote == '"' and ("$" in inside or "`" in inside or inside.endswith("\\"))
        if not closed or expands or "\n" in inside:
            break
        bare, text = f"{bare}{text[:start]}_", rest
    return bare + text


def _may_start_others(command: Command) -> bool:
    from agentgate_hooks.shell.launchers import SHELLS, is_launcher

    name, words = command.name, command.words
    if command.variables or "=" in words[0] or name in _CHANGES_THE_READING or name in SHELLS or "-m" in words:
        return True
    if name not in READ_ONLY and (("--" in words and "agentgate" in name) or "git" in words[1:]):
        return True
    return is_launcher(name) and (name not in ("npm", "yarn", "pnpm") or "exec" in words)


class _Splitter:
    def __init__(self, text: str, folder: str) -> None:
        self.text, self.folder = text, folder
        self.at = self.depth = 0
        self.commands: list[Command] = []

    def peek(self) -> str:
        return self.text[self.at : self.at + 1]

    def take(self) -> str:
        self.at += 1
        return self.text[self.at - 1 : self.at]

    def take_until(self, end: str) -> str:
        found = self.text.find(end, self.at)
        if found < 0:
            return self.give_up()
        taken, self.at = self.text[self.at : found], found + 1
        return taken

    def give_up(self) -> str:
        self.commands.append(Command([UNKNOWN], self.folder))
        self.at = len(self.text)
        return UNKNOWN

    def read_until(self, closer: str) -> None:
        """Read commands up to a closing bracket or, if `closer` is empty, to the end."""
        self.depth += 1
        if self.depth > MAX_NESTING:
            self.give_up()
        while True:
            self.command()
            operator = self.take()
            if operator == "(":
                self.read_until(")")
            elif operator in (closer, ""):
                break
        if operator != closer:
            self.give_up()
        self.depth -= 1

    def command(self) -> None:
        """Read one command, up to the operator that ends it."""
        command, variables = Command([], self.folder), {}
        while self.skip_blanks() not in ";|()\n" and (self.peek() != "&" or self.text.startswith("&>", self.at)):
            if self.peek() in "<>&":
                self.redirection(command)
                continue
            start, word = self.at, self.word()
            name, equals, value = word.partition("=")
            if word.isdecimal() and self.peek() in ("<", ">"):  # a file descriptor
                continue
            if not command.words and equals and name.isidentifier() and self.text.startswith(name, start):
                variables[name] = value
            elif command.words or word not in _BEFORE_A_COMMAND:
                command.words.append(word)
        if command.words or command.outputs or command.inputs or variables:
            command.variables = variables
            self.commands.append(command)

    def skip_blanks(self) -> str:
        """Skip blanks and a comment, and return the next character."""
        while self.peek() in (" ", "\t") or self.text.startswith("\\\n", self.at):
            self.at += 2 if self.peek() == "\\" else 1
        if self.peek() == "#":
            self.at += len(self.text[self.at :].partition("\n")[0])
        return self.peek()

    def redirection(self, command: Command) -> None:
        operator = self.take()
        while self.peek() in ("<", ">", "&", "|"):
            operator += self.take()
        if operator == "<<":  # a here-document's lines are no commands
            self.give_up()
        elif self.skip_blanks() == "(":  # a process substitution
            command.words.append(UNKNOWN)
            self.take()
            self.read_until(")")
        elif ">" not in operator:
            command.inputs.append(self.word())
        elif not ((target := self.word()).strip("-0123456789") == "" and operator.endswith("&")):
            command.outputs.append((target, operator.endswith(">>")))

    def word(self) -> str:
        word, in_quotes = "", False
        while self.peek() and (in_quotes or self.peek() not in " \t\n;&|()<>"):
            char = self.take()
            if char == '"':
                in_quotes = not in_quotes
            elif char == "'" and not in_quotes:
                word += self.take_until("'")
            elif char == "\\" and (not in_quotes or self.peek() in '$`"\\\n'):
                word += self.take().strip("\n")
            elif char == "`":
                inner = self.take_until("`")  # backslashes in it have rules of their own
                self.commands += split(UNKNOWN if "\\" in inner else inner, self.folder)
                word += UNKNOWN
            elif char == "$":
                word += self.expansion(in_quotes)
            else:
                word += char
        return self.give_up() if in_quotes else word

    def expansion(self, in_quotes: bool) -> str:
        """Read what follows a `$`."""
        start, char = self.at, self.take()
        if char == "(":
            self.read_until(")")
        elif char == "{":
            if not set(self.take_until("}")).isdisjoint("(`'\"{\\"):
                self.give_up()
        elif char == "'" and not in_quotes:
            if self.take_until("'").endswith("\\"):
                self.give_up()
        elif char.isalnum() or char == "_":
            while self.peek().isalnum() or self.peek() == "_":
                self.at += 1
        elif not char or char not in "@*#?$!-=~^":
            self.at = start
            return "$"
        return UNKNOWN

"""Read a line of shell into steps, following wrappers, nested shells and functions to the programs that run."""

from __future__ import annotations

import os
import time

from agentgate_hooks.shell import assignments, builtins, interpreters, launchers, unparsed
from agentgate_hooks.shell.commands import (
    EITHER,
    MAX_NESTING,
    SUCCEEDS,
    UNKNOWN,
    Block,
    Command,
    Launch,
    Unreadable,
    When,
    perhaps,
)
from agentgate_hooks.shell.dialect import Dialect
from agentgate_hooks.shell.flow import Flow
from agentgate_hooks.shell.known_output import printed
from agentgate_hooks.shell.normalize import HOLE, TOO_DEEP, quoted
from agentgate_hooks.shell.programs import READ_ONLY
from agentgate_hooks.shell.redirects import Streams
from agentgate_hooks.shell.scope import Scope, merged
from agentgate_hooks.shell.syntax import Stage, parse, text_of
from agentgate_hooks.shell.words import Expander

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from tree_sitter import Node
    from typing_extensions import Self

    from agentgate_hooks.shell.commands import Step
    from agentgate_hooks.shell.flow import Ends

MAX_COMMANDS = 5000


class Reader(Flow):
    """Reads one line. A subclass adds what it knows about more programs to `launches`, `printed` and `makes`."""

    risky_subcommands: frozenset[str] = frozenset()
    """A program whose name is unknown counts as git if one of these follows it."""

    def __init__(self, text: str, folder: str, deadline: float) -> None:
        super().__init__(Dialect(zsh=False))
        self.outer_dialect = self.dialect
        """That of the line itself. `dialect` is another inside `bash -c`."""
        self.text, self.folder, self.deadline = text, folder, deadline
        self.final_folder = folder
        self.steps: list[Step] = []
        self.guesses: list[Step] = []
        """Commands found by searching text that could not be read. When each would run is not known."""
        self.written: dict[str, str] = {}
        """The text of each file that the line has written so far."""
        self.made: set[str] = set()
        self.aliases: dict[str, str] = {}
        self.active: list[str | Node] = []
        """The aliases and functions that are being read. One round of a recursion shows what it runs."""
        self.stdout: dict[Command, str] = {}
        self.no_writes_yet, self.guessed_whole_line = True, False
        self.depth = self.substituting = 0

    @classmethod
    def readings(cls, text: str, folder: str, deadline: float, exact: Command | None = None) -> Iterator[Self]:
        """Yield the line as bash reads it and, if zsh reads it otherwise, as zsh does. A rule must hold for both."""
        for zsh in (False, True):
            line = cls(text, folder, deadline)
            line.dialect = line.outer_dialect = Dialect(zsh=zsh)
            line.read(exact)
            yield line
            if not line.dialect.mattered:
                return

    def read(self, exact: Command | None = None) -> None:
        """Fill `steps` and `commands` from the text, or from a command whose arguments are already known exactly."""
        if exact:
            streams = Streams(exact.stdin)
            self.program(self.add(exact.words, exact.folder, dict(exact.variables), streams), streams, self.steps)
        else:
            start = Scope((self.folder,))
            succeeded, failed = self.script(self.text, start, Streams(), self.steps)
            self.final_folder = (succeeded or failed or start).folder

    def launches(self, command: Command) -> list[Launch]:
        found = launchers.launches(command, self.written)
        command.transparent = bool(found) and command.name not in launchers.NOT_TRANSPARENT
        if command.name in launchers.SHELLS or command.name in ("command", "find"):
            return found
        found = found or interpreters.launches(command, self.written)
        return found or unparsed.launches(command, self.risky_subcommands)

    def written_by_inline_code(self, command: Command) -> list[str]:
        """Return the files that a one-line program, such as that of `python -c`, writes or removes by name."""
        return interpreters.written(command)

    def printed(self, command: Command) -> str:
        return printed(command, self.written)

    def makes(self, command: Command) -> list[str]:
        """Return the folders that a command creates."""
        if command.name == "mktemp":
            return [self.stdout[command]]
        return [command.path(word) for word in command.words[1:]] if command.name == "mkdir" else []

    def output(self, since: int) -> str:
        """Return what the commands from this position on print, if there is only one."""
        own = [command for command in self.commands[since:] if not command.transparent]
        return self.stdout.get(own[0], UNKNOWN) if len(own) == 1 else UNKNOWN

    def script(self, text: str, scope: Scope, streams: Streams, out: list[Step]) -> Ends:
        root = parse(text.replace(UNKNOWN, HOLE), self.dialect)
        for node in [root] if root.type == "ERROR" else root.children if root.has_error else ():
            if node.has_error:
                self.guess(text_of(node) + text_of(node.next_sibling or node), scope)
        return self.sequence(root.children, scope, streams, out)

    def guess(self, text: str, scope: Scope) -> None:
        """Take whatever looks like a git or agentgate command in unreadable text for one."""
        self.add([UNKNOWN], scope.folder, {}, Streams())  # so that no allow rule covers the whole line
        for words in unparsed.mentions(text):
            since, streams = len(self.commands), Streams(UNKNOWN)
            self.guesses.append(block := Block([]))
            folder = os.path.join(scope.folders[-1], UNKNOWN)
            self.program(self.add(words, folder, scope.environment, streams), streams, block.steps)
            for command in self.commands[since:]:
                command.guessed = True

    def expander(self, scope: Scope, out: list[Step]) -> Expander:
        def substitute(node: Node) -> str:
            since = len(self.commands)
            out.append(block := Block([]))
            self.substituting += 1
            self.sequence(node.children, scope, Streams(), block.steps)
            self.substituting -= 1
            if node.type == "command_substitution":
                return self.output(since).rstrip("\n")
            self.written[name := f"/dev/fd/{len(self.written) + 63}"] = self.output(since)
            return name

        return Expander(scope, self.dialect, substitute)

    def descend(self) -> None:
        """Go one level deeper, within the limits of nesting and time."""
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise Unreadable(TOO_DEEP)
        if time.monotonic() > self.deadline:
            raise Unreadable("reading it took too long")

    def stage(self, stage: Stage, scope: Scope, streams: Streams, out: list[Step]) -> Ends:
        self.descend()
        node, expander, streams = stage.node, self.expander(scope, out), streams.copy()
        parts = node.children if node and node.type == "command" else []
        arguments = [part for part in parts if part.type not in ("file_redirect", "variable_assignment")]
        for redirect in [part for part in parts if part.type == "file_redirect"] + stage.redirects:
            arguments += streams.redirect(redirect, expander, self.written)
        if node is None or node.type == "command":
            assigned = dict(
                assignments.assignment(part, expander) for part in parts if part.type == "variable_assignment"
            )
            words = expander.words(sorted(arguments, key=lambda part: part.start_byte))
            ends = self.run(words, assigned, scope, streams, out)
        elif node.type in assignments.KINDS:
            after = assignments.assign(node, scope, lambda now: self.expander(now, out))
            out += [SUCCEEDS] if node.type == "declaration_command" or "$(" not in text_of(node) else []
            ends = after, after
        else:
            ends = self.compound(node, scope, streams, out)
        self.depth -= 1
        return ends

    def run(self, words: list[str], assigned: dict[str, str], scope: Scope, streams: Streams, out: list[Step]) -> Ends:
        name = words[0] if words else ""
        if (body := self.aliases.get(name) or self.functions.get(name)) and body not in self.active:
            return self.call(body, words[1:], scope.setting(assigned, export=True), streams, out)
        alternatives: list[list[Step]] = []
        for folder in scope.folders:
            steps: list[Step] = []
            alternatives.append(steps)
            command = self.add(words, folder, {**scope.environment, **assigned}, streams)
            if words and (ends := self.builtin(command, scope, streams, steps)):
                out += steps
                return ends
            self.program(command, streams, steps)
        for other in alternatives[1:]:
            alternatives[0] = [EITHER, When(alternatives[0], other)]
        out += alternatives[0]
        return scope, scope

    def add(self, words: list[str], folder: str, variables: dict[str, str], streams: Streams) -> Command:
        command = Command(words, folder, variables)
        command.outputs, command.inputs = streams.outputs, streams.inputs
        command.stdin, command.upstream, command.repeats = streams.stdin, streams.upstream, self.repeating > 0
        self.commands.append(command)
        if len(self.commands) > MAX_COMMANDS:
            raise Unreadable(f"it runs more than {MAX_COMMANDS:,} commands")
        return command

    def call(self, body: str | Node, arguments: list[str], scope: Scope, streams: Streams, out: list[Step]) -> Ends:
        self.active.append(body)
        out.append(block := Block([]))
        if isinstance(body, str):
            ends = self.script(" ".join([body, *map(quoted, arguments)]), scope, streams, block.steps)
        else:
            ends = self.stage(Stage(body), scope.with_arguments(arguments), streams, block.steps)
        self.active.pop()
        own = {key: scope.value(key) for key in "@*123456789"}
        after = (merged(*ends) or scope).setting(own)
        return after, after

    def builtin(self, command: Command, scope: Scope, streams: Streams, out: list[Step]) -> Ends | None:
        words = command.words
        if words[0] in ("builtin", "command", "time") and words[1:2] in (["cd"], ["pushd"], ["eval"]):
            words = words[1:]
        if words[0] == "chdir" and self.dialect.is_zsh():
            words = ["cd", *words[1:]]
        name, rest = words[0], words[1:]
        if name == "eval":
            command.transparent = True
            return self.script(" ".join(rest), scope, streams, out)
        if name in ("source", ".") and rest:
            known = self.written.get(command.path(rest[0]), command.stdin if rest[0] == "/dev/stdin" else None)
            return self.script(known, scope, streams, out) if known else None
        if name == "alias":
            self.aliases.update(word.partition("=")[::2] for word in rest if "=" in word)
            return scope, scope
        if effect := builtins.effect(words, scope, self.made, self.no_writes_yet):
            out += [command, effect[0]]
            return effect[1:]
        return None

    def program(self, command: Command, streams: Streams, out: list[Step]) -> None:
        started = self.launches(command) if command.words else []
        if command.words[:1] == ["trap"] and len(command.words) > 2:
            started = [Launch(script=command.words[1], sure=False)]
        if (
            UNKNOWN in command.name and not started and not self.guessed_whole_line
        ):  # any text of the line may be what it runs
            self.guessed_whole_line = True
            self.guess(self.text, Scope((command.folder,)))
        if not command.transparent:
            out.append(command)
            self.record_effects(command)
        for launch in started:
            self.start(launch, command, streams, out)

    def record_effects(self, command: Command) -> None:
        """Remember what a command prints, and the folders and files that it makes, for later commands."""
        self.stdout[command] = stdout = self.printed(command)
        self.no_writes_yet &= command.name in READ_ONLY
        for path in self.makes(command):
            while path not in self.made:
                self.made.add(path)
                path = os.path.dirname(path)
        teed = [(command.path(word), "-a" in command.words) for word in command.words[1:] if command.name == "tee"]
        for path, appends in command.outputs + teed:
            self.written[path] = (self.written.get(path, "") if appends else "") + stdout

    def start(self, launch: Launch, parent: Command, streams: Streams, out: list[Step]) -> None:
        variables = {**parent.variables, **launch.variables}
        scope = Scope((parent.path(launch.folder or "."),), variables, frozenset(variables))
        steps: list[Step] = []
        self.repeating += launch.repeats
        self.descend()
        if launch.script is None:
            self.program(self.add(launch.words, scope.folder, variables, streams), streams, steps)
        else:
            inner = streams.copy()
            inner.stdin = None if inner.stdin and inner.stdin in launch.script else inner.stdin
            around = self.dialect
            if parent.name in launchers.SHELLS:
                self.dialect = self.outer_dialect if parent.name == "zsh" else Dialect(zsh=False)
            self.script(launch.script, scope.with_arguments(launch.words), inner, steps)
            self.dialect = around
        self.depth -= 1
        self.repeating -= launch.repeats
        out += [Block(steps)] if launch.sure else perhaps(steps)

"""Parse a subcommand's arguments as git does: clusters, abbreviations, `--no-`, and options after operands."""

from __future__ import annotations

from agentgate_hooks.guard.subcommands import ANY
from agentgate_hooks.shell.commands import UNKNOWN


class Options:
    """The options and operands of one command. `grammar` is the `options` of its row in guard/subcommands.py."""

    def __init__(self, grammar: str, arguments: list[str]) -> None:
        self.values: dict[str, list[str]] = {}
        """By long name, in the order last given. `--no-x` removes x and is kept as `no-x`."""
        self.operands: list[str] = []
        self.after_dashes: list[str] | None = None
        self.has_unknown_option = False
        """Some option is not in the grammar, so git may stop at it."""
        self._names: dict[str, tuple[str, str]] = {}
        for spec in grammar.split():
            spellings = spec.rstrip("=?").split("|")
            self._names.update(dict.fromkeys(spellings, (spellings[-1], spec[-1])))
        rest = arguments[::-1]
        while rest:
            word = rest.pop()
            if word == "--":
                self.after_dashes, rest = rest[::-1], []
            elif word.startswith("--"):
                self._long(word[2:], rest)
            elif word.startswith("-") and word != "-":
                self._short(word[1:], rest)
            else:
                self.operands.append(word)

    def _long(self, word: str, rest: list[str]) -> None:
        given, equals, value = word.partition("=")
        longs = [name for name in self._names if len(name) > 1]
        known = [*longs, *(f"no-{name}" for name in longs)]
        fitting = [given] if given in known else [name for name in known if name.startswith(given)]
        if len(fitting) != 1:
            self.has_unknown_option |= given != "end-of-options"
            if given == "help":
                self._set("help", "")
        elif fitting[0] not in self._names:
            name = self._names[fitting[0][3:]][0]
            self.values.pop(name, None)
            self.values[f"no-{name}"] = [""]
        else:
            name, kind = self._names[fitting[0]]
            self._set(name, rest.pop() if kind == "=" and not equals and rest else value)

    def _short(self, letters: str, rest: list[str]) -> None:
        for at, letter in enumerate(letters):
            name, kind = self._names.get(letter, ("help" if letters == "h" else "", ""))
            self.has_unknown_option |= not name
            if kind in ("=", "?"):
                self._set(name, letters[at + 1 :] or (rest.pop() if kind == "=" and rest else ""))
                return
            self._set(name, "")

    def _set(self, name: str, value: str) -> None:
        self.values.pop(f"no-{name}", None)
        self.values[name] = [*self.values.pop(name, []), value]

    def has(self, *names: str) -> bool:
        return any(name in self.values for name in names)

    def meet(self, condition: str) -> bool:
        """Return whether the command meets a condition from its row in guard/subcommands.py."""
        return any(all(map(self._meets_part, alternative.split("+"))) for alternative in condition.split())

    def _meets_part(self, part: str) -> bool:
        if part.startswith("-"):
            return self.has(part.lstrip("-"))
        return part in (ANY, self.verb) or (part.isalpha() and UNKNOWN in self.verb)

    @property
    def verb(self) -> str:
        """The first operand, such as `drop` in `git stash drop`; empty if there is none."""
        return self.operands[0] if self.operands else ""

    def value(self, *names: str) -> str | None:
        """Return the last value given for any of these options."""
        return self.values[name][-1] if (name := self.last(*names)) else None

    def last(self, *names: str) -> str | None:
        """Return whichever of these options was given last."""
        return next((name for name in reversed(self.values) if name in names), None)

    @property
    def words(self) -> list[str]:
        """The operands, before and after `--`."""
        return self.operands + (self.after_dashes or [])

"""Split the plainest lines without the parser, which costs more to load than the rest of a hook call."""

from __future__ import annotations

from agentgate_hooks.shell.commands import Command
from agentgate_hooks.shell.launchers import SHELLS, is_launcher
from agentgate_hooks.shell.programs import READ_ONLY, names
from agentgate_hooks.shell.rough import TO_NOWHERE

_NEEDS_PARSER = frozenset("$`\\(){}<>*?[]~#!&\r\0")
_KEYWORDS = names("if for while until case select function eval source . alias trap cd pushd popd")


def commands(text: str, folder: str) -> list[Command] | None:
    """The commands of a line of bare words joined by `&&`, `||`, `|` or `;`. None for any other line."""
    text = text + " "
    for redirection in TO_NOWHERE:
        text = text.replace(f" {redirection} ", " ")
    for operator in ("&&", "|", "\n"):
        text = text.replace(operator, ";")
    if "'" in text or '"' in text or not text.isascii() or not _NEEDS_PARSER.isdisjoint(text):
        return None
    found = [Command(words, folder) for part in text.split(";") if (words := part.split())]
    return None if any(map(_hides_more, found)) else found


def only_reads(commands: list[Command]) -> bool:
    return all(command.name in READ_ONLY for command in commands)


def _hides_more(command: Command) -> bool:
    name = command.name
    if name not in READ_ONLY and (("--" in command.words and "agentgate" in name) or "git" in command.words[1:]):
        return True
    if name in _KEYWORDS or name in SHELLS or "=" in command.words[0] or "-m" in command.words:
        return True
    return is_launcher(name) and (name not in ("npm", "yarn", "pnpm") or "exec" in command.words)

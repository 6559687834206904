"""Guess at text that the reader cannot follow: a `git` word that is not clearly inert is taken for a command."""

from __future__ import annotations

import re
from collections.abc import Collection

from agentgate_hooks.shell.commands import UNKNOWN, Command, Launch, Unreadable, is_agentgate, program_name
from agentgate_hooks.shell.normalize import HOLE, ZSH_GLOB
from agentgate_hooks.shell.programs import INERT

MAX_MENTIONS = 200
_MENTION = r"(?<![\w.-])(?=((?:git|agentgate)[ \t-][^;&|\n`)]{0,2000}))"
_PROSE_OPTIONS = r"-[mbtdkp]|--(?:message|body|title|text|description|comment|notes?|prompt|data|grep|summary)"


def mentions(text: str) -> list[list[str]]:
    """Return the words of everything in a text that looks like a git or agentgate command."""
    bare = re.sub(r"""\\\n|['"\\]""", "", text.replace(HOLE, "$").replace(ZSH_GLOB, "$"))
    found = []
    for line in dict.fromkeys(match[1] for match in re.finditer(_MENTION, bare)):
        words = re.sub(r"\d*[<>]+\s*\S*", " ", line).split()
        found.append([UNKNOWN if "$" in word else word for word in words])
        if len(found) > MAX_MENTIONS:
            raise Unreadable(f"it is not plain shell, and names git more than {MAX_MENTIONS} times")
    return found


def launches(command: Command, risky_subcommands: Collection[str]) -> list[Launch]:
    """Return what a program that the reader does not know may start."""
    words = command.words
    if command.name in INERT:
        return []
    if is_agentgate(command):  # `exec`, `check` and `shield` run what follows `--`; `snapshot` and `guard` only read
        rest = words[words.index("--") + 1 :] if "--" in words and words[1] not in ("snapshot", "guard") else []
        return [Launch(rest, sure=False)] if rest else []
    if UNKNOWN in command.name and any(word in risky_subcommands for word in words[1:4]):
        return [Launch(["git", *words[1:]], sure=False)]
    found: list[Launch] = []
    for at, word in enumerate(words[1:], 1):
        if program_name(word) in ("git", "agentgate", "sh", "bash") and words[at + 1 :]:
            return [*found, Launch(words[at:], sure=False)]
        if re.match(r"(?:cd \S+ && )?(?:git|agentgate) ", word) and not re.fullmatch(_PROSE_OPTIONS, words[at - 1]):
            found.append(Launch(script=word, sure=False))
    return found

"""The commands that a one-line program in Python, JavaScript, Perl, Ruby, PHP or awk would start."""

from __future__ import annotations

import re

from agentgate_hooks.shell.commands import UNKNOWN, Command, Launch, program_name
from agentgate_hooks.shell.programs import INTERPRETERS
from agentgate_hooks.shell.words import unescaped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_LITERAL = (
    r"""(?s)\"\"\".*?\"\"\"|'''.*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`|(?:q[xwq]|%[xw])[({/].*?[)}/]"""
)
_STARTS_PROGRAMS = (
    r"(?i)subprocess|child_process|\b(?:system|popen\w*|\w*exec\w*|spawn\w*|passthru|open3|command)\b|\$§"
)
_ONLY_SHOWN = r"(?:print\w*|log|write\w*|replace|puts|echo|say|assert|==|\bin)\W*[a-z]?$"
_HOLE = "§"


def _language(command: Command) -> str | None:
    name = command.name.rstrip("0123456789.")
    return name if name in INTERPRETERS else None


def launches(command: Command, written: Mapping[str, str]) -> list[Launch]:
    if not (language := _language(command)):
        return []
    words = command.words[1:]
    for at, word in enumerate(words[:4] if language.startswith("py") else ()):
        if found := re.fullmatch(r"-[BEIOPSsu]*m(.*)", word):
            module = [*filter(None, [found[1]]), *words[at + 1 :]]
            return [Launch(module)] if module else []
        if word.endswith("agentgate_hooks/__main__.py") or program_name(word) == "agentgate":
            return [Launch(words[at:])]
    sources = [written.get(command.path(word), word) for word in words] + [command.stdin or ""]
    runs_backticks = language in ("perl", "ruby", "php")
    return [launch for code in sources if "(" in code or " " in code for launch in _started(code, runs_backticks)]


def _started(code: str, runs_backticks: bool) -> list[Launch]:
    literals: list[str] = []

    def lift(found: re.Match[str]) -> str:
        literals.append(found[0])
        return _HOLE

    outline = re.sub(_LITERAL, lift, code.replace(_HOLE, " "))
    found = [
        Launch(script=_value(text), sure=False)
        for text in literals
        if runs_backticks and text.startswith(("`", "qx", "%x"))
    ]
    if not re.search(_STARTS_PROGRAMS, outline) and not any("child_process" in text for text in literals):
        return found
    between, values = outline.split(_HOLE), [_value(text) for text in literals]
    folder = _folder(between, values)
    for at, value in enumerate(values):
        if re.search(_ONLY_SHOWN, between[at][-40:]):
            continue
        if re.fullmatch(r"\S*\b(?:git|agentgate)", value):
            found.append(Launch(_listed(values[at:], between[at + 1 :]), folder=folder, sure=False))
        elif re.search(r"(?:^|[;&|\n])\s*(?:\S*/)?(?:git|agentgate)\s", value):
            joined = UNKNOWN if between[at + 1].lstrip()[:1] in ("+", ".") and value.endswith(" ") else ""
            found.append(Launch(script=value + joined, folder=folder, sure=False))
    return found


def _value(literal: str) -> str:
    width = 3 if literal[:3] in ('"""', "'''") else 1
    text = literal[2:] if literal[0] in "q%" else literal
    return re.sub(r"(?<!@)[$#]?\{[^{}]*\}|%s", UNKNOWN, unescaped(text[width:-width]))


def _folder(between: list[str], values: list[str]) -> str | None:
    for at, before in enumerate(between):
        if found := re.search(r"\b(?:cwd|chdir)\b\s*[=:(]?\s*(.*)", before, re.DOTALL):
            return UNKNOWN if found[1] or at == len(values) else values[at]
    return None


def _listed(values: list[str], after: list[str]) -> list[str]:
    """Return the words of an argument list that starts at the first value. All but literals are unknown."""
    words = []
    for value, gap in zip(values, after, strict=True):
        words.append(value)
        inside = re.split(r"[\])\n;]" if "," not in gap.partition("\n")[0] else r"[\]);]", gap)
        if re.search(r"\w\w|\w\s*(?:,|$)", inside[0].rstrip("f") if len(inside) == 1 else inside[0]):
            words.append(UNKNOWN)
        if len(inside) > 1:
            return [*words, UNKNOWN] if inside[1].lstrip().startswith("+") else words
    return words


def written(command: Command) -> list[str]:
    """Return the files that a one-line program plainly writes or removes by name."""
    if not _language(command):
        return []
    code = "\n".join([*command.words[1:], command.stdin or ""])
    named = r"""\(\s*['"]([^'"\n]{1,300})['"]"""
    forms = (
        rf"""open{named}\s*,\s*(?:mode=)?['"][wax]|(?:remove|unlink\w*|rmtree|rmSync|(?:write|append)File\w*){named}"""
    )
    found = re.findall(rf"{forms}|Path{named}\)\.(?:write_|unlink)", code)
    return [command.path("".join(names)) for names in found]

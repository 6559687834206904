"""Find the part of a Makefile, or of a justfile, that running some targets depends on."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

_VARIABLE = r"(?:(?:export|override)\s+)*([\w.]+)\s*(?:[:?+!]|::)?=\s*(.*)"
_RULE = r"@?([^\s:=#][^:=#]*)::?(?!=)([^;]*);?(.*)"
_REFERENCE = r"\$[({]([\w.]+)|\{\{\s*(\w+)"
_AFFECTS_ALL = (
    r"(?:[-s]?include|import|export|unexport|set|ifn?eq|ifn?def|else|endif|define|\$[({]eval)\b"
    r"|(?:override\s+)?(?:SHELL|\.SHELLFLAGS|MAKEFLAGS|PATH|PYTEST\w+)\b|\.(?:IGNORE|ONESHELL|POSIX|DEFAULT\w*)\b|%\s*:"
)
_RUNS_TESTS = r"\b(pytest|unittest|tox|jest|vitest|mocha|(go|cargo|npm|yarn|pnpm) test)\b|--test\b"
_BUILT_IN = {"MAKE": "make", "CURDIR": "."}
_MAX_EXPANDED = 10_000


class Part(NamedTuple):
    text: str
    """The lines that count, without comments."""
    recipe: list[str]
    """The shell lines that would run, with plain variables filled in."""


class _Rule(NamedTuple):
    header: str
    prerequisites: list[str]
    recipe: list[str]


def part(text: str, targets: Iterable[str]) -> Part:
    """With no target, the first rule's. A prerequisite that is named like a file is building, unless it runs tests."""
    rules, variables, lines = _parse(text)
    pending = list(targets) or [name for name in rules if not name.startswith(".")][:1]
    reached: list[_Rule] = []
    seen = set(pending)
    for target in pending:
        for rule in rules.get(target, ()):
            reached.append(rule)
            named = _filled(" ".join(rule.prerequisites), variables).split()
            pending += [name for name in named if name not in seen and _is_about_testing(name, rules, variables)]
            seen.update(named)
    recipe = [line for rule in reached for line in rule.recipe]
    lines += [*(rule.header for rule in reached), *recipe]
    unused = dict(variables)
    for line in lines:
        for name in filter(None, (name for found in re.findall(_REFERENCE, line) for name in found)):
            lines += [f"{name} = {value}" for value in unused.pop(name, ())]
    return Part("\n".join(lines), [_filled(line.lstrip("@-+"), variables) for line in recipe])


def _is_about_testing(target: str, rules: dict[str, list[_Rule]], variables: dict[str, list[str]]) -> bool:
    recipe = (_filled(line, variables) for rule in rules.get(target, ()) for line in rule.recipe)
    return bool(re.fullmatch(r"[\w-]+", target)) or any(re.search(_RUNS_TESTS, line) for line in recipe)


def _parse(text: str) -> tuple[dict[str, list[_Rule]], dict[str, list[str]], list[str]]:
    """Return the rules by target, each variable's assignments, and the lines that affect every rule."""
    rules: dict[str, list[_Rule]] = {}
    variables: dict[str, list[str]] = {}
    general: list[str] = []
    recipe: list[str] | None = None
    for raw in text.replace("\\\n", " ").splitlines():
        if not (line := raw.strip()) or line.startswith("#"):
            continue
        if raw[0].isspace() and recipe is not None:
            recipe.append(line)
            continue
        line = re.sub(r"\s#.*", "", line).rstrip()
        if re.match(_AFFECTS_ALL, line):
            general.append(line)
        if assigned := re.fullmatch(_VARIABLE, line):
            variables.setdefault(assigned[1], []).append(assigned[2])
            recipe = None
        elif found := re.fullmatch(_RULE, line):
            recipe = [found[3].strip()] if found[3].strip() else []
            for target in found[1].split():
                rules.setdefault(target, []).append(_Rule(line, found[2].split(), recipe))
    return rules, variables, general


def _filled(line: str, variables: dict[str, list[str]]) -> str:
    def value(found: re.Match[str]) -> str:
        return variables[found[1]][-1] if found[1] in variables else _BUILT_IN.get(found[1], "")

    for _ in range(5):
        line = re.sub(r"\$[({]([\w.]+)[)}]", value, line[:_MAX_EXPANDED])
    return line.replace("$$", "$")

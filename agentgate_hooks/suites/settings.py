"""Files of which only a part is about testing: find that part, and put an earlier version of it back."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from agentgate_hooks.suites.definition import json_object

_PACKAGE_KEYS = ("jest", "mocha", "ava", "vitest", "c8", "nyc", "tap", "babel", "workspaces", "config")
# These are compiled at first use: every check loads this module.
_STRING_OR_HEADER = r'(?ms)""".*?"""|\'\'\'.*?\'\'\'|^[ \t]*\[\[?([^\[\]\n=,]+)\]\]?[ \t]*(?:[#;][^\n]*)?$'
_TESTING_SECTION = (
    r"(tool\.(pytest|coverage|tox|poe|taskipy|(pdm|rye)\.scripts|hatch\.envs|pixi\.tasks)|tool:pytest|nosetests"
    r"|coverage:\w+|tox:tox|testenv|test"
    r"|profile\.test|.*pytest11)($|[.:])|.*\\"
)
_TESTING_KEY = (
    r"""(?m)^[ \t]*["']?((tool\.)?pytest(11)?["']?\s*(\.|=\s*($|\{))"""
    r"""|(doctest|test|harness|autotests|default-members)\s*=\s*(true|false|\[["']?[\w/-]+["'],?))"""
)
# A part that is never closed lasts to the end. Otherwise each of its kind would start a search of the whole rest.
_POM_PARTS = (
    r"(?s)<plugin>(?:(?!</?plugin>).)*?maven-(?:surefire|failsafe)-plugin.*?(?:</plugin>|\Z)"
    r"|<(skip\w*|maven\.test[\w.]*|(?:surefire|failsafe)[\w.]*(?<!ersion)|test|\w*[gG]roups|test\w+Directory|testFailureIgnore"
    r"|test(?:In|Ex)cludes|modules)>.*?(?:</\1>|\Z)"
)
_GRADLE_TASKS = r"(?ms)^(?:test|tasks\b[^\n]*[tT]est)\b(?:[^\n]*\{$.*?(?:^\}|\Z)|[^\n]*)"
_RUST_TESTS = (
    r"(?ms)^#\[cfg\(test\)\]\s*(?:#\[(?:[^\[\]\n]|\[[^\]\n]*\])*\]\s*){0,20}"
    r"(?:pub(?:\(\w+\))? )?mod \w+ \{(?:[^\n]*\}$|.*?(?:^\}|\Z))"
)
_VITEST_TESTS = r"(?ms)^if \(import\.meta\.vitest\) \{$.*?(?:^\}|\Z)"


class SharedFile(NamedTuple):
    testing_part: Callable[[str], object]
    """Returns a value that differs between two texts only if they differ about testing."""
    put_back: Callable[[str, str], str]
    """Given the earlier and the new text, returns the new one with the earlier part about testing."""


def shared_file(path: str, scripts: Collection[str]) -> SharedFile | None:
    """`scripts` names those scripts of a package.json that the check's command would run."""
    name = posixpath.basename(path)
    if name == "package.json":
        return SharedFile(lambda text: _package_part(text, scripts), lambda old, new: _package(old, new, scripts))
    if name in ("pyproject.toml", "setup.cfg", "Cargo.toml"):
        return SharedFile(_section_lines, lambda old, new: "\n".join([*_sections(new)[1], *_sections(old)[0]]))
    if name == "pom.xml":
        return _matches(_POM_PARTS)
    if name.startswith("build.gradle"):
        return _matches(_GRADLE_TASKS)
    if name.startswith("vite.config."):
        return SharedFile(lambda text: text if re.search(r"test\b", text) else "", lambda old, new: old)
    return None


def inline_tests(path: str) -> SharedFile:
    """For a source file that holds tests."""
    if path.endswith(".py"):
        from agentgate_hooks.suites import doctests

        return SharedFile(doctests.examples, doctests.put_back)
    return _matches(_RUST_TESTS if path.endswith(".rs") else _VITEST_TESTS)


def cargo_selection(text: str) -> list[str]:
    """Return the lists of a Cargo.toml that say which crates and features are built."""
    return re.findall(r"(?m)^(?:members|exclude|default) *= *\[[^\]]*", text)


def about_testing(path: str, text: str) -> str:
    """Return the part of a settings file that is about testing, less any package scripts."""
    part = shared.testing_part(text) if (shared := shared_file(path, ())) else text
    return "\n".join(map(str, part)) if isinstance(part, list) else str(part)


def _package_part(text: str, scripts: Collection[str]) -> dict[str, object]:
    package = json_object(text)
    part = {key: package[key] for key in _PACKAGE_KEYS if key in package}
    own = {name: script for name, script in json_object(package.get("scripts")).items() if name in scripts}
    return {**part, "scripts": own}


def _package(old: str, new: str, scripts: Collection[str]) -> str:
    package, earlier = json_object(new), _package_part(old, scripts)
    others = {name: script for name, script in json_object(package.get("scripts")).items() if name not in scripts}
    rest = {key: value for key, value in package.items() if key not in _PACKAGE_KEYS}
    return json.dumps({**rest, **earlier, "scripts": others | json_object(earlier["scripts"])}, indent=2) + "\n"


def _sections(text: str) -> tuple[list[str], list[str]]:
    """Return the sections of a TOML or INI file that are about testing, and the others."""
    text = re.sub("\r\n?", "\n", text)  # a lone CR ends a line of an INI file too
    headers = [found for found in re.finditer(_STRING_OR_HEADER, text) if found[1]]
    starts = [0, *(found.start() for found in headers), len(text)]
    names = ["", *(re.sub(r"""[\s"']""", "", found[1]) for found in headers)]
    testing, others = [], []
    for name, start, end in zip(names, starts, starts[1:], strict=False):
        section = text[start:end]
        may_hold_keys = name in ("", "tool", "lib", "bin", "package", "workspace") or "entry" in name
        if re.match(_TESTING_SECTION, name) or (may_hold_keys and re.search(_TESTING_KEY, section)):
            testing.append(section)
        else:
            others.append(section)
    return testing, others


def _section_lines(text: str) -> list[str]:
    lines = (line.strip() for section in _sections(text)[0] for line in section.splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def _matches(pattern: str) -> SharedFile:
    """For a file whose parts about testing are the matches of a pattern."""

    def testing_part(text: str) -> list[list[str]]:
        return [found[0].split() for found in re.finditer(pattern, text)]

    def put_back(old: str, new: str) -> str:
        earlier = [found[0] for found in re.finditer(pattern, old)]
        if len(earlier) <= len(re.findall(pattern, new)):
            return re.sub(pattern, lambda _: earlier.pop(0) if earlier else "", new)
        # Where a part is gone, its place in the new text is not known. Tests in source can stand at its end.
        return "\n".join([re.sub(pattern, "", new), *earlier, ""]) if pattern in (_RUST_TESTS, _VITEST_TESTS) else old

    return SharedFile(testing_part, put_back)

"""What a test command demands besides passing tests: linters, and a floor for coverage.

The change's own run has to meet those. The earlier tests need not: they cannot cover code that is newer than they are.
"""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Collection

from agentgate_hooks.suites import settings
from agentgate_hooks.suites.definition import JAVASCRIPT_LINTERS, json_object

_LINTER = rf"(?:{'|'.join(JAVASCRIPT_LINTERS)})(?= |$)"
_FLOOR = r" --(?:100|check-coverage(?:=true)?)(?= |$)"
_COVERAGE_OPTION = (
    r"\b(?:nyc|c8)\b|--100|check-coverage|\s-[nx] \S+"
    r"|--(?:lines|branches|functions|statements|exclude|include|[\w-]*[cC]ov[\w.-]*)(?:[= ](?!-)\S+)?"
)
_MISSED_FLOOR = (
    r"Required test coverage of .* not reached|Coverage failure: total of|coverage threshold for \w+ \(.*\) not met"
    r"|ERROR: Coverage for \w+ \(.*\) does not meet|% \w+ coverage does not meet threshold"
)


def is_linter(line: str) -> bool:
    return bool(re.match(_LINTER, line))


def reports_missed_floor(output: str) -> bool:
    return bool(re.search(_MISSED_FLOOR, output))


def coverage_settings(path: str, text: str) -> object:
    """Return a value that differs between two versions of a settings file if they may differ about coverage."""
    if posixpath.basename(path) == "package.json":
        package = json_object(text)
        options = re.findall(_COVERAGE_OPTION, " ".join(map(str, json_object(package.get("scripts")).values())))
        return set(options), [package.get(key) for key in ("c8", "nyc", "jest", "tap")]
    part = settings.about_testing(path, text)
    return part if re.search(r"(?i)\bcov(erage\w*)?\b|\b(nyc|c8)(rc)?\b", f"{path} {part}") else ""


def without(text: str, scripts: Collection[str], *, linters: bool, floors: bool) -> str | None:
    """Return a package.json whose named scripts skip their linters or floors, or None if they have none."""
    package = json_object(text)
    before = json_object(package.get("scripts"))
    after = dict(before)
    for name in before.keys() & scripts:
        script = str(before[name])
        if linters:
            script = re.sub(
                rf"(^|&& *){_LINTER}[^&;'\"]*(?:(?:'[^']*'|\"[^\"]*\")[^&;'\"]*)*(?=&&|$)", r"\1true ", script
            )
        if floors:
            script = re.sub(r"\b(nyc|c8) check-coverage\b", r"\1 report", re.sub(_FLOOR, "", script))
        after[name] = script
    return None if after == before else json.dumps({**package, "scripts": after}, indent=2) + "\n"

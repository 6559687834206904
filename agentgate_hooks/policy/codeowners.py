"""A CODEOWNERS file, read as GitHub documents it.

pathspec translates the patterns. The `codeowners` package would grant more than GitHub does: it takes an @name in a
trailing comment for an owner, and obeys lines that GitHub skips.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from agentgate_hooks.policy import patterns
from agentgate_hooks.policy.approvers import TEAM

LOCATIONS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")
"""The first that exists is the only one that counts."""
MAX_BYTES = 3 * 2**20
_WORD = re.compile(r"(?:\\.|\S)+")
_COMMENT = re.compile(r"(?:^|(?<!\\)\s)#")
_OWNER = re.compile(rf"{TEAM}|@[A-Za-z0-9][\w-]*|[^@\s]+@[^@\s]+\.[^@\s]+")
_NOT_SUPPORTED = re.compile(r"^(!|\\#)|(?<!\\)[\[\]]|\*\*\*|\\(/|$)|^/+$")


class _Rule(NamedTuple):
    pattern: str
    literal_parts: list[str]
    owners: tuple[str, ...]


class CodeOwners:
    def __init__(self, text: str) -> None:
        self.skipped: list[int] = []
        """The numbers of the lines that are not valid. GitHub skips them too."""
        self._rules: list[_Rule] = []
        self._compiled: dict[str, re.Pattern[str]] = {}
        for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
            if not (words := _WORD.findall(_COMMENT.split(line.rstrip())[0])):
                continue
            pattern, *owners = words
            if _NOT_SUPPORTED.search(pattern) or not all(map(_OWNER.fullmatch, owners)):
                self.skipped.append(number)
            else:
                self._rules.append(_Rule(pattern, patterns.literal_parts(pattern), tuple(map(str.lower, owners))))

    def of(self, path: str) -> tuple[str, ...]:
        """Return a file's owners in lower case, each `@login`, `@org/team` or an address. The last match wins."""
        path = patterns.normalized(path)
        for rule in reversed(self._rules):
            if all(part in path for part in rule.literal_parts) and self._expression(rule.pattern).search(path):
                return rule.owners
        return ()

    def _expression(self, pattern: str) -> re.Pattern[str]:
        # Not patterns.translate: here `docs/*` leaves out the files of nested folders.
        from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

        if pattern not in self._compiled:
            self._compiled[pattern] = GitIgnoreBasicPattern(patterns.normalized(pattern)).regex or re.compile("(?!)")
        return self._compiled[pattern]
